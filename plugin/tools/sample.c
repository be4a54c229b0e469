/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/sample.h"

#include <gst/row/sink.h>

#include "stream/stream.h"

Sample *
sample_new (guint max_rows)
{
  Sample *self = g_new0 (Sample, 1);

  self->rows = g_ptr_array_new_with_free_func ((GDestroyNotify) g_ptr_array_unref);
  self->row_highlights = g_string_new (NULL);
  self->marks = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  self->max_rows = max_rows;
  return self;
}

void
sample_free (Sample *self)
{
  g_clear_pointer (&self->schema, gst_row_schema_unref);
  g_ptr_array_unref (self->rows);
  gst_row_highlights_clear (&self->highlights);
  g_string_free (self->row_highlights, TRUE);
  g_ptr_array_unref (self->marks);
  g_free (self);
}

static GString *
copy_cell (GstRowCell cell)
{
  GString *text;

  if (gst_row_cell_is_null (cell))
    return NULL;
  text = g_string_new_len (cell.bytes, cell.size);
  return gst_row_cell_is_escaped (cell)
      ? g_string_truncate (text, gst_row_cell_unescape (cell, text->str))
      : text;
}

static void
free_cell (gpointer text)
{
  if (text != NULL)
    g_string_free (text, TRUE);
}

static void
clear_mark (gpointer mark)
{
  free_cell (((SampleMark *) mark)->value);
}

static void
keep_highlights (Sample *self, const GstRowBatch *batch, gsize row)
{
  const GstRowHighlight highlight = batch->view != NULL
      ? gst_row_highlights_read (
            &self->highlights, batch->view, batch->records + row * batch->view->n_parts)
      : GST_ROW_HIGHLIGHT_NONE;
  GArray *marks = g_array_new (FALSE, FALSE, sizeof (SampleMark));

  g_array_set_clear_func (marks, clear_mark);
  for (guint i = 0; highlight != GST_ROW_HIGHLIGHT_NONE && i < batch->schema->n_columns;
       i++) {
    const GstRowMark *mark = &self->highlights.marks[i];

    g_array_append_vals (
        marks, &(SampleMark){ mark->kind, copy_cell (mark->value), mark->is_key }, 1);
  }
  g_string_append_c (self->row_highlights, (char) highlight);
  g_ptr_array_add (self->marks, marks);
}

static void
keep_rows (Sample *self, const GstRowBatch *batch)
{
  for (guint row = 0; row < batch->n_rows && self->rows->len < self->max_rows; row++) {
    GPtrArray *cells = g_ptr_array_new_with_free_func (free_cell);

    for (guint i = 0; i < batch->schema->n_columns; i++)
      g_ptr_array_add (cells, copy_cell (gst_row_batch_cell (batch, row, i)));
    g_ptr_array_add (self->rows, cells);
    keep_highlights (self, batch, row);
  }
}

/* The end and any error reach the run on the bus. */
static gpointer
take_rows (gpointer data)
{
  Sample *self = data;
  GstRowBatch *batch;

  while ((batch = gst_row_sink_pull (
              GST_ROW_SINK (self->sink), GST_ROW_BULK_DEMAND, NULL, NULL)) != NULL) {
    gst_row_schema_replace (&self->schema, batch->schema);
    keep_rows (self, batch);
    self->n_rows += batch->n_rows;
    gst_row_batch_unref (batch);
  }
  return NULL;
}

void
sample_start (Sample *self, GstElement *sink)
{
  self->sink = sink;
  self->thread = g_thread_new ("sample", take_rows, self);
}

void
sample_finish (Sample *self)
{
  g_clear_pointer (&self->thread, g_thread_join);
  gst_clear_object (&self->sink);
}

const GString *
sample_get (const Sample *self, guint row, guint column)
{
  const GPtrArray *cells = self->rows->pdata[row];

  /* A later row may have brought more columns. */
  return column < cells->len ? cells->pdata[column] : NULL;
}

GstRowHighlight
sample_get_highlight (const Sample *self, guint row)
{
  return (GstRowHighlight) self->row_highlights->str[row];
}

const SampleMark *
sample_get_mark (const Sample *self, guint row, guint column)
{
  return &g_array_index ((GArray *) self->marks->pdata[row], SampleMark, column);
}
