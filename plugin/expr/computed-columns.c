/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "expr/computed-columns.h"

#include "row/batch-builder.h"

/* A row that a join has copied into its table has no line, but its partner may. */
static gboolean
locate (const GstRowBatch *batch, const GstRowRecord *parts,
    const GstRowEvaluator *evaluator, GError **error)
{
  guint side = evaluator->failed_sides == 1U << 1;
  GstRowPlace place;

  if (gst_row_batch_trace (batch, &parts[side], &place))
    return gst_row_error_locate (error, place, ", ");
  if (evaluator->expression->n_sides == 1 ||
      !gst_row_batch_trace (batch, &parts[!side], &place))
    return gst_row_error_prepend (error, "{input:%s}, ",
        evaluator->inputs[side] != NULL ? evaluator->inputs[side] : "the input");
  gst_row_error_locate (error, place, ", ");
  return gst_row_error_prepend (error, "in a pair with ");
}

static gboolean
compute_row (const GstRowBatch *batch, const GstRowRecord *parts,
    const GPtrArray *evaluators, GstRowBuilder *builder, GError **error)
{
  const GstRowRecord *const records[] = { parts, parts + 1 };
  gsize size = 0;

  for (guint i = 0; i < evaluators->len; i++) {
    GstRowEvaluator *evaluator = evaluators->pdata[i];
    GstRowCell cell;

    if (!gst_row_evaluator_make_cell (
            evaluator, evaluator->expression->root, records, &cell, error))
      return locate (batch, parts, evaluator, error);
    if ((size += cell.size) > GST_ROW_MAX_ROW_SIZE) {
      gst_row_set_error (error, LIMIT,
          "{select} makes a row larger than %zu MiB, which is the limit.",
          GST_ROW_MAX_ROW_SIZE >> 20);
      return locate (batch, parts, evaluator, error);
    }
    gst_row_builder_set (builder, i, cell);
  }
  gst_row_builder_end_row (builder);
  return TRUE;
}

gboolean
gst_row_compute_columns (GstRowBatch *batch, const GPtrArray *evaluators, GError **error)
{
  const gsize n_given = batch->view->n_parts - 1;
  g_autoptr (GstRowBuilder) builder = gst_row_builder_new ();
  g_autoptr (GstRowBlock) block =
      gst_row_block_new (sizeof (GstRowRecord) * (n_given + 1) * batch->n_rows);
  g_autoptr (GstRowBatch) computed = NULL;
  GstRowRecord *next = (GstRowRecord *) block->data;
  gboolean is_good = TRUE;

  for (guint row = 0; is_good && row < batch->n_rows; row++)
    is_good =
        compute_row (batch, &batch->records[row * n_given], evaluators, builder, error);

  computed = gst_row_builder_finish (builder, batch->schema);
  for (guint row = 0; row < computed->n_rows; row++) {
    for (gsize part = 0; part < n_given; part++)
      *next++ = batch->records[row * n_given + part];
    *next++ = computed->records[row];
  }
  batch->records = (GstRowRecord *) block->data;
  batch->n_rows = computed->n_rows;
  gst_row_batch_pin (batch, block);
  gst_row_batch_pin (batch, computed);
  return is_good;
}
