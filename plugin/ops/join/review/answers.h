/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading the answers that a person has put into a review file. */
#pragma once

#include <gio/gio.h>

#include "row/batch.h"

#define GST_ROW_ACCEPT_COLUMN "accept"
#define GST_ROW_PAIR_ID_COLUMN "pair_id"

typedef struct {
  guint64 fingerprints[2];
  gboolean is_yes;
  const GstRowBatch *batch; /* has its whole row of the file */
  guint row;
} GstRowAnswer;

/* It counts lines, and so is for messages. */
static inline GstRowPlace
gst_row_answer_locate (const GstRowAnswer *self)
{
  return gst_row_batch_locate (self->batch, self->row);
}

typedef struct {
  GPtrArray *list;      /* GstRowAnswer, one for a pair, in the file's order */
  GstRowSchema *schema; /* NULL if the file is empty */
  char *name;
  gboolean has_rows;

  /*< private >*/
  GHashTable *by_pair;
  GPtrArray *batches;
  gboolean is_review;
} GstRowAnswers;

/* Fails on a cell that is no answer, and on a pair that has both. Only with
 * @needs_text are the other cells fit to be copied, and then CSV has to be Unicode. */
GstRowAnswers *gst_row_answers_read (
    const char *location, gboolean needs_text, GCancellable *cancellable, GError **error);
void gst_row_answers_free (GstRowAnswers *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowAnswers, gst_row_answers_free)

/* NULL if that pair has none. */
const GstRowAnswer *gst_row_answers_find (
    const GstRowAnswers *self, const guint64 fingerprints[2]);

/* Fails if the file at @path, which a new review is to replace, has answers that are not
 * among those of @kept. That may be NULL. */
gboolean gst_row_answers_check_replacing (const GstRowAnswers *kept, const char *path,
    GCancellable *cancellable, GError **error);

/* Sets the error for two answers of which only one can hold. Returns FALSE. */
gboolean gst_row_answers_fail_on_conflict (const GstRowAnswer *earlier,
    const GstRowAnswer *later, const char *cause, GError **error);
