/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "expr/evaluation.h"

/* For the values of a vector of several rows. */
#define BUDGET ((gsize) 256 << 10)

void
gst_row_evaluation_init (GstRowEvaluation *self, gboolean is_tentative)
{
  *self = (GstRowEvaluation){ .max_count = GST_ROW_VECTOR_LENGTH,
    .is_tentative = is_tentative };
  gst_row_scratch_init (&self->frame.scratch);
}

void
gst_row_evaluation_clear (GstRowEvaluation *self)
{
  gst_row_scratch_clear (&self->frame.scratch);
}

void
gst_row_evaluation_start (GstRowEvaluation *self, const GstRowRecord *rows, guint n_parts,
    guint n_rows, GError **error)
{
  GstRowFrame *frame = &self->frame;

  if (self->count == self->max_count && frame->scratch.size <= BUDGET / 3)
    self->max_count = MIN (2 * self->max_count, GST_ROW_VECTOR_LENGTH);
  self->count = MIN (n_rows, self->max_count);
  gst_row_scratch_reset (&frame->scratch, self->count > 1 ? BUDGET : G_MAXSIZE);
  frame->records[0] = rows;
  frame->records[1] = rows + (n_parts > 1);
  frame->stride = n_parts;
  frame->error = self->count == 1 && !self->is_tentative ? error : NULL;
  frame->failed_sides = 0;
}

gboolean
gst_row_evaluation_retry (GstRowEvaluation *self)
{
  self->max_count = 1;
  return self->count > 1;
}

const GstRowValue *
gst_row_evaluation_try (
    GstRowEvaluation *self, GstRowEvaluable what, const GstRowInstruction *instruction)
{
  const guint n_conventions = what.program->n_conventions;
  GstRowConvention *copies =
      gst_row_scratch_allocate (&self->frame.scratch, n_conventions * sizeof *copies);
  const GstRowValue *values;

  for (guint i = 0; i < n_conventions; i++) {
    copies[i] = what.conventions[i];
    copies[i].is_tentative = TRUE;
  }
  self->frame.conventions = copies;
  values = gst_row_interpret (&self->frame, instruction, self->count);
  for (guint i = 0; i < n_conventions; i++)
    if (!copies[i].is_tentative ||
        !gst_row_conventions_agree (&copies[i], &what.conventions[i]))
      return NULL;
  return values;
}

const GstRowCell *
gst_row_evaluation_make_cells (
    GstRowEvaluation *self, GstRowEvaluable what, const GstRowInstruction *instruction)
{
  GstRowScratch *scratch = &self->frame.scratch;
  const GstRowValue *values = gst_row_evaluation_run (self, what, instruction);
  GstRowCell *cells;

  if (values == NULL)
    return NULL;
  cells = gst_row_scratch_allocate (scratch, self->count * sizeof *cells);
  return gst_row_values_write (values, self->count, instruction->type, scratch, cells)
      ? cells
      : NULL;
}
