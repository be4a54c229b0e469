/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/csv/csv-spans.h"

static gboolean
is_null_text (const GstRowCsvCellRules *self, const GstRowRecord *line, guint cell)
{
  gsize size = line->bounds[cell + 1] - line->bounds[cell] - 1;

  return self->null_text != NULL && size == strlen (self->null_text) &&
      memcmp (line->bytes + line->bounds[cell], self->null_text, size) == 0;
}

static gboolean
needs_spans (const GstRowCsvCellRules *self, const GstRowRecord *line)
{
  gsize size;
  const char *start = gst_row_record_extent (line, &size);

  for (guint i = 0; i < line->shape.n_cells; i++)
    if (is_null_text (self, line, i))
      return TRUE;
  return (self->may_have_cr && memchr (start, '\r', size) != NULL) ||
      (self->quoting == GST_ROW_QUOTING_NONE && memchr (start, '"', size) != NULL) ||
      (self->quoting == GST_ROW_QUOTING_BACKSLASH && memchr (start, '\\', size) != NULL);
}

/* Moves the rows to a copy of their text, in which cells can be unescaped. */
static void
copy_text (GstRowBatch *batch, gsize size)
{
  g_autoptr (GstRowBlock) copy = gst_row_block_new (size);

  batch->origin.text = memcpy (copy->data, batch->origin.text, size);
  for (guint i = 0; i < batch->n_rows; i++)
    batch->records[i].bytes = copy->data;
  gst_row_batch_pin (batch, copy);
}

/* Unescapes a quoted cell in place. A backslash before anything but a quote or a
 * backslash is text. */
static GstRowCell
unescape (GstRowCell cell)
{
  char *bytes = (char *) cell.bytes;
  guint32 size = 0;

  for (guint32 i = 0; i < cell.size; i++) {
    i += bytes[i] == '"' ||
        (bytes[i] == '\\' && (bytes[i + 1] == '"' || bytes[i + 1] == '\\'));
    bytes[size++] = bytes[i];
  }
  /* A line end left over here would be counted twice. */
  memset (bytes + size, ' ', cell.size - size);
  return (GstRowCell){ bytes, size, GST_ROW_SPELLING_TEXT };
}

static GstRowCell
read_cell (const GstRowCsvCellRules *self, const GstRowRecord *line, guint index)
{
  if (index >= line->shape.n_cells || is_null_text (self, line, index))
    return (GstRowCell){ line->bytes + line->bounds[0], 0, GST_ROW_SPELLING_NULL };
  if (self->quoting == GST_ROW_QUOTING_BACKSLASH &&
      line->bytes[line->bounds[index]] == '"')
    return unescape (gst_row_record_cell (line, index));
  return gst_row_csv_get_cell (line, index, self->quoting);
}

void
gst_row_csv_convert_to_spans (
    const GstRowCsvCellRules *self, GstRowBatch *batch, guint n_columns, gsize size)
{
  g_autoptr (GstRowBlock) block =
      gst_row_block_new ((gsize) batch->n_rows * n_columns * 2 * sizeof (guint32));
  guint32 *spans = (guint32 *) block->data;

  if (self->quoting == GST_ROW_QUOTING_BACKSLASH)
    copy_text (batch, size);
  for (guint row = 0; row < batch->n_rows; row++) {
    GstRowRecord *line = &batch->records[row];
    gsize line_size;
    const char *start = gst_row_record_extent (line, &line_size);

    if (!needs_spans (self, line))
      continue;
    for (guint i = 0; i < n_columns; i++) {
      GstRowCell cell = read_cell (self, line, i);

      gst_row_span_set (spans, i, cell.bytes - start, cell.size, cell.spelling);
    }
    *line = (GstRowRecord){ start, spans, { n_columns, GST_ROW_FORM_SPANS }, line_size };
    spans += 2 * n_columns;
  }
  gst_row_batch_pin (batch, block);
}
