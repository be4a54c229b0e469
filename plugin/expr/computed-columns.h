/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The columns that a select list computes. Their cells are one more record of each row.
 */
#pragma once

#include "expr/evaluation.h"
#include "row/batch.h"

typedef struct {
  GstRowEvaluation *evaluation;
  const GstRowEvaluable *columns;
  guint n_columns;
  gsize max_bytes; /* no row follows the one that reaches this */
} GstRowComputeTask;

/* Makes the rows of @batch, which nobody else has seen, from the first of @n_rows @rows.
 * Those lack the last part of its view. If a row fails, the batch ends before it, and the
 * error has no place. */
gboolean gst_row_compute_columns (const GstRowComputeTask *task, GstRowBatch *batch,
    const GstRowRecord *rows, guint n_rows, GError **error);
