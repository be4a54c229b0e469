/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds how the old and the new record of each of a join's rows differ. */
#pragma once

#include "ops/diff/cell-comparer.h"
#include "ops/diff/diff-output.h"

typedef struct {
  guint pair;
  guint cells[2];
  gboolean reads_sides_apart;
  gboolean is_key;
  gboolean is_chosen;
  GstRowCellRule rule;
} GstRowComparedColumn;

typedef struct {
  guint row;
  guint column; /* among the compared ones */
} GstRowCellPosition;

/* The outcome for one batch. */
typedef struct {
  GstRowOwner owner;
  guint n_rows[GST_ROW_N_CHANGES];
  GArray *changed;   /* a GstRowCellPosition for each cell that differs, in order */
  GstRowBatch *rows; /* of the output; whoever gives them has them pin that batch */

  /* A cell that cannot be compared, before whose row the comparison has stopped. */
  GError *error;
  GstRowCellPosition bad_cell;
  GstRowSide bad_side;
} GstRowDifferences;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowDifferences, gst_row_owner_unref)

typedef struct _GstRowComparer GstRowComparer;

/* Copies @columns, which are GstRowComparedColumn. @schemas hold their evidence. Takes
 * @output. */
GstRowComparer *gst_row_comparer_new (
    const GArray *columns, GstRowSchema *const schemas[2], GstRowDiffOutput *output);
void gst_row_comparer_free (GstRowComparer *self);

GstRowDifferences *gst_row_comparer_compare (
    GstRowComparer *self, const GstRowBatch *pairs);

/* A batch of the output without rows. */
GstRowBatch *gst_row_comparer_make_empty_batch (GstRowComparer *self);
