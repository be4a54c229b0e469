/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Carries out the edits in a join's rows, each of which has a base row, an edit or both.
 */
#pragma once

#include "ops/apply/apply-columns.h"
#include "ops/apply/version.h"

/* A base row that has an edit. */
typedef struct {
  guint pair;     /* its row in the join's batch */
  guint n_before; /* the result's rows before it */
  guint32 number; /* the edit's */
} GstRowEditMatch;

/* The outcome for one batch. */
typedef struct {
  GstRowOwner owner;
  guint n_rows[GST_ROW_N_EFFECTS];
  GArray *matches;   /* of GstRowEditMatch, in order */
  GstRowBatch *rows; /* of the result; whoever gives them has them pin that batch */

  /* Without a place. The editing has stopped before that row. */
  GError *error;
  guint bad_pair;
  GstRowSide bad_side;
  guint32 bad_change; /* if that is the changes' side, the row there */
} GstRowEditing;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowEditing, gst_row_owner_unref)

typedef struct _GstRowEditor GstRowEditor;

/* Once all changes have been read. */
GstRowEditor *gst_row_editor_new (
    const GstRowApplyColumns *columns, const GstRowVersions *versions);
void gst_row_editor_free (GstRowEditor *self);

GstRowEditing *gst_row_editor_edit (GstRowEditor *self, const GstRowBatch *pairs);
