/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The columns that a select list computes. Their cells are one more record of each row.
 */
#pragma once

#include "expr/evaluator.h"
#include "row/batch.h"

/* Fills in the last part of the view of @batch, which nobody else has seen and whose rows
 * lack that part so far. Cell i is the value of the GstRowEvaluator i. On an error, the
 * batch ends before the bad row. */
gboolean gst_row_compute_columns (
    GstRowBatch *batch, const GPtrArray *evaluators, GError **error);
