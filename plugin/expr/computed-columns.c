/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "expr/computed-columns.h"

#include "base/error.h"

#define SPAN_SIZE (2 * sizeof (guint32))
#define SHORT_CELL 16 /* one move copies it */

/* A guess at the text of a cell, so that the block seldom grows. */
#define USUAL_CELL_SIZE 8

typedef struct {
  const GstRowComputeTask *task;
  guint n_given;      /* records of a row */
  gsize row_overhead; /* its bytes beside the text */
  GstRowBlock *records, *spans, *text;
  guint n_rows;

  /* Of the vector under way. */
  const GstRowCell **cells; /* by column */
  gsize sizes[GST_ROW_VECTOR_LENGTH];
} Output;

/* A field alone keeps its spelling. */
static const GstRowCell *
find_fields (GstRowEvaluation *evaluation, const GstRowProgram *program)
{
  GstRowFrame *frame = &evaluation->frame;
  GstRowCell *cells =
      gst_row_scratch_allocate (&frame->scratch, evaluation->count * sizeof *cells);

  frame->program = program;
  for (guint i = 0; i < evaluation->count; i++)
    if (!gst_row_frame_find_field (frame, program->root, i, &cells[i]))
      return NULL;
  return cells;
}

static gboolean
evaluate_vector (Output *self)
{
  GstRowEvaluation *evaluation = self->task->evaluation;
  const guint count = evaluation->count;

  memset (self->sizes, 0, count * sizeof *self->sizes);
  for (guint column = 0; column < self->task->n_columns; column++) {
    const GstRowEvaluable what = self->task->columns[column];
    const GstRowCell *cells = what.program->root->field != NULL
        ? find_fields (evaluation, what.program)
        : gst_row_evaluation_make_cells (evaluation, what, what.program->root);

    if ((self->cells[column] = cells) == NULL)
      return FALSE;
    for (guint i = 0; i < count; i++)
      if ((self->sizes[i] += cells[i].size) > GST_ROW_MAX_ROW_SIZE)
        return gst_row_fail (evaluation->frame.error, LIMIT,
            "{select} makes a row larger than %zu MiB, which is the limit.",
            GST_ROW_MAX_ROW_SIZE >> 20);
  }
  return TRUE;
}

/* Whether it would be, with @n_rows more that have @text_size. */
static inline gboolean
is_full (const Output *self, guint n_rows, gsize text_size)
{
  return (self->n_rows + n_rows) * self->row_overhead + self->text->size + text_size >=
      self->task->max_bytes;
}

/* The records lack their bytes, since the text may still move. */
static void
add_vector (Output *self, const GstRowRecord *parts, guint count)
{
  const guint n_columns = self->task->n_columns, n_given = self->n_given;
  const GstRowCell *const *cells = self->cells;
  GstRowRecord *record =
      (GstRowRecord *) self->records->data + (gsize) self->n_rows * (n_given + 1);
  guint32 *spans = (guint32 *) (self->spans->data + SPAN_SIZE * n_columns * self->n_rows);
  gsize text_size = 0;
  guint n_taken = 0;
  char *text;

  do
    text_size += self->sizes[n_taken++];
  while (n_taken < count && !is_full (self, n_taken, text_size));
  text = gst_row_block_reserve (&self->text, text_size);
  self->text->size += text_size;
  self->n_rows += n_taken;

  for (guint i = 0; i < n_taken; i++, spans += 2 * n_columns) {
    guint32 size = 0;

    gst_row_prefetch_for_writing (record);
    gst_row_prefetch_for_writing (spans);
    gst_row_prefetch_for_writing (text);
    for (guint column = 0; column < n_columns; column++) {
      const GstRowCell cell = cells[column][i];

      gst_row_span_set (spans, column, size, cell.size, cell.spelling);
      if (cell.size <= SHORT_CELL)
        memcpy (text + size, cell.bytes, SHORT_CELL);
      else
        gst_row_copy_padded (text + size, cell.bytes, cell.size);
      size += cell.size;
    }
    for (guint part = 0; part < n_given; part++)
      *record++ = *parts++;
    *record++ = (GstRowRecord){ NULL, spans, { n_columns, GST_ROW_FORM_SPANS }, size };
    text += size;
  }
}

static gboolean
add_rows (Output *self, const GstRowRecord *rows, guint n_rows, GError **error)
{
  GstRowEvaluation *evaluation = self->task->evaluation;

  while (self->n_rows < n_rows && (self->n_rows == 0 || !is_full (self, 0, 0))) {
    const GstRowRecord *first = rows + (gsize) self->n_rows * self->n_given;

    gst_row_evaluation_start (
        evaluation, first, self->n_given, n_rows - self->n_rows, error);
    if (evaluate_vector (self))
      add_vector (self, first, evaluation->count);
    else if (!gst_row_evaluation_retry (evaluation))
      return FALSE;
  }
  return TRUE;
}

static void
hand_over (Output *self, GstRowBatch *batch)
{
  GstRowBlock *const blocks[] = { self->records, self->spans, self->text };
  const char *text = self->text->data;

  batch->records = (GstRowRecord *) self->records->data;
  batch->n_rows = self->n_rows;
  for (gsize row = 0; row < self->n_rows; row++) {
    GstRowRecord *record = &batch->records[row * (self->n_given + 1) + self->n_given];

    record->bytes = text;
    text += record->size;
  }
  for (guint i = 0; i < G_N_ELEMENTS (blocks); i++) {
    gst_row_batch_pin (batch, blocks[i]);
    gst_row_owner_unref (blocks[i]);
  }
}

gboolean
gst_row_compute_columns (const GstRowComputeTask *task, GstRowBatch *batch,
    const GstRowRecord *rows, guint n_rows, GError **error)
{
  const gsize records_size = sizeof (GstRowRecord) * batch->view->n_parts;
  const gsize spans_size = SPAN_SIZE * task->n_columns;
  g_autofree const GstRowCell **cells = g_new (const GstRowCell *, task->n_columns);
  Output self = { task, batch->view->n_parts - 1, records_size + spans_size,
    .cells = cells };
  gboolean is_good;

  n_rows = MIN (n_rows, task->max_bytes / self.row_overhead + 1);
  self.records = gst_row_block_new (records_size * n_rows);
  self.spans = gst_row_block_new (spans_size * n_rows);
  self.text = gst_row_block_new ((gsize) USUAL_CELL_SIZE * task->n_columns * n_rows);
  is_good = add_rows (&self, rows, n_rows, error);
  hand_over (&self, batch);
  return is_good;
}
