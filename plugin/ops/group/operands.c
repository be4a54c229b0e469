/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/group/operands.h"

#include "base/error.h"

const GstRowCell *
gst_row_vector_read_cells (
    const GstRowVector *self, const GstRowOperand *operand, gboolean by_value)
{
  GstRowEvaluation *evaluation = self->evaluation;
  GstRowScratch *scratch = &evaluation->frame.scratch;
  GstRowCell *cells;

  if (by_value || operand->column == GST_ROW_NO_COLUMN)
    return gst_row_evaluation_make_cells (
        evaluation, operand->what, operand->what.program->root);
  cells = gst_row_scratch_allocate (scratch, evaluation->count * sizeof *cells);
  for (guint i = 0; i < evaluation->count; i++) {
    cells[i] = gst_row_batch_cell (self->batch, self->first + i, operand->column);
    if (G_UNLIKELY (gst_row_cell_is_escaped (cells[i]))) {
      char *text = gst_row_scratch_allocate (scratch, cells[i].size);

      cells[i] = (GstRowCell){ text, gst_row_cell_unescape (cells[i], text),
        GST_ROW_SPELLING_TEXT };
    }
  }
  return cells;
}

static void
free_operands (GstRowOwner *owner)
{
  gst_row_scratch_clear (&((GstRowOperands *) owner)->kept);
  g_free (owner);
}

GstRowOperands *
gst_row_operands_read (const GstRowAggregate *items, const GstRowOperand *operands,
    guint count, GstRowVector *vector, guint *failed, GError **error)
{
  const GstRowBatch *batch = vector->batch;
  const guint n_parts = gst_row_batch_count_parts (batch);
  GstRowOperands *self = g_malloc (sizeof *self + count * sizeof *self->items);
  gsize size = 0;
  char *memory;

  gst_row_scratch_init (vector->kept = &self->kept);
  for (guint i = 0; i < count; i++)
    size += (items[i].klass->item_size * batch->n_rows + 7) & -8;
  memory = gst_row_scratch_allocate (&self->kept, size);
  for (guint i = 0; i < count; i++) {
    self->items[i] = memory;
    memory += (items[i].klass->item_size * batch->n_rows + 7) & -8;
  }

  while (vector->first < batch->n_rows) {
    gst_row_evaluation_start (vector->evaluation,
        batch->records + (gsize) vector->first * n_parts, n_parts,
        batch->n_rows - vector->first, error);
    for (*failed = 0; *failed < count; ++*failed) {
      const GstRowAggregate *item = &items[*failed];

      if (item->klass->read != NULL &&
          !item->klass->read (item, &operands[*failed], vector,
              self->items[*failed] + vector->first * item->klass->item_size))
        break;
    }
    if (*failed == count)
      vector->first += vector->evaluation->count;
    else if (!gst_row_evaluation_retry (vector->evaluation))
      break;
  }
  gst_row_owner_init (&self->owner, self->kept.size, free_operands);
  return self;
}

void
gst_row_operand_locate (
    const GstRowBatch *batch, guint row, const GstRowOperand *operand, GError **error)
{
  const guint n_parts = gst_row_batch_count_parts (batch);
  const GstRowRecord *parts = &batch->records[(gsize) row * n_parts];
  const GstRowErrorParts *known = gst_row_error_get_parts (*error);
  GstRowPlace place;
  guint own = 0, column = operand->column;

  if (known != NULL && known->column != NULL)
    gst_row_schema_try_resolve (batch->schema, known->column, "", &column, NULL);
  if (batch->view != NULL && column != GST_ROW_NO_COLUMN)
    own = MIN (batch->view->picks[column].first.part, n_parts - 1);
  for (guint i = 0; n_parts > 1 && i < n_parts; i++) {
    if (!gst_row_batch_trace (batch, &parts[(own + i) % n_parts], 1, &place))
      continue;
    gst_row_error_locate (error, place, ", ");
    if (i > 0)
      gst_row_error_prepend (error, "in a pair with ");
    return;
  }
  gst_row_error_locate (error, gst_row_batch_locate (batch, row), ", ");
}
