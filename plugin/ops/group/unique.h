/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the two ways to keep one row for each key share: by a table in unique-hash.c, and
 * by order in unique-sorted.c. */
#pragma once

#include "ops/group/group-keys.h"
#include "ops/group/row-log.h"
#include "ops/sort/order-survey.h"

/* The first member of both streams. */
typedef struct {
  GstRowStream parent;
  GstRowStream *input; /* flat */
  GstRowGroupKeys keys;
  GstRowKeep keep;
  GstRowKeyer *latest;       /* or NULL; the measure keyer of the keys */
  GstRowOrderSurvey *survey; /* with that */
  GstRowBudget budget;
  GstRowGroupListener listener;
  GstRowGroupStats stats;

  /*< private >*/
  gboolean warns_of_nulls;
  guint64 n_skipped_keys, n_empty_keys;
  GstRowSchema *given_schema;
} GstRowUnique;

/* Zeroed but for their own members. */
GstRowUnique *gst_row_unique_hash_new (void);
GstRowUnique *gst_row_unique_sorted_new (void);

void gst_row_unique_close (GstRowStream *stream);
void gst_row_unique_clear (GstRowUnique *self);

/* Whether a key's first row is the one, so that no row has to wait. */
static inline gboolean
gst_row_unique_keeps_first (const GstRowUnique *self)
{
  return self->keep == GST_ROW_KEEP_FIRST && self->latest == NULL;
}

/* Counts the first @n_rows rows whose keys have just been read. */
void gst_row_unique_count (GstRowUnique *self, guint n_rows);

/* Whether a row replaces an earlier one, by their keys in the column of latest. */
gboolean gst_row_unique_prefers (
    const GstRowUnique *self, const GstRowKey *later, const GstRowKey *earlier);

/* At the input's end: fails if a column never appeared or cannot be ordered, and says
 * whether that of latest has turned out to be in another order. */
gboolean gst_row_unique_finish (
    GstRowUnique *self, gboolean *has_other_order, GError **error);

/* Hands on the dropped ones of the first @n_rows rows, and returns the kept ones. NULL on
 * an error, or if they have neither a row nor a new column. */
GstRowBatch *gst_row_unique_split (GstRowUnique *self, GstRowBatch *batch,
    const char *is_kept, guint n_rows, GError **error);

/* The same for the next rows of *@log, which is freed after its last. */
GstRowBatch *gst_row_unique_split_log (
    GstRowUnique *self, GstRowLog **log, GError **error);
