/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads a side of a merge one row at a time, and checks its order. */
#pragma once

#include "ops/join/hash/line-map.h"
#include "ops/join/joiner.h"

typedef struct {
  /* The current row, while has_row. Its key and value are not skipped. */
  gboolean has_row;
  gboolean has_ended;
  GstRowRecord record;
  GstRowKey key;
  GstRowMeasure value; /* 0 without an as-of column */
  gboolean starts_key; /* where the rows are by key */
  GstRowBatch *batch;
  guint next_row;
  GstRowLineMap lines; /* for validate */

  /* Set these first. */
  GstRowSide side;
  gboolean is_by_key;
  gboolean checks_order;

  /*< private >*/
  gboolean has_had_row;
  GstRowBlock *kept; /* the current row, once its batch is gone */
} GstRowOrderedInput;

void gst_row_ordered_input_clear (GstRowOrderedInput *self);

/* The number of the current row in @lines. */
static inline guint64
gst_row_ordered_input_get_number (const GstRowOrderedInput *self)
{
  return self->lines.n_rows - self->batch->n_rows + self->next_row - 1;
}

/* Gives the side's input back its current row and those after that, and starts anew. */
void gst_row_ordered_input_put_back (GstRowOrderedInput *self, GstRowJoiner *joiner);

/* Reads the next batch, once the last is used up. */
GstRowStep gst_row_ordered_input_feed (
    GstRowOrderedInput *self, GstRowJoiner *joiner, guint demand, GError **error);

/* One step toward a current row or the end, which may settle a row that matches nothing.
 * Needs room for one. */
GstRowStep gst_row_ordered_input_advance (
    GstRowOrderedInput *self, GstRowJoiner *joiner, guint demand, GError **error);
