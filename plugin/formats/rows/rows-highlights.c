/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A file's records are flat, so a row's highlights are written anew for the cells' new
 * places, and become a last column. */
#include "formats/rows/rows-layout.h"
#include "row/batch-builder.h"
#include "row/highlights.h"

typedef struct {
  GstRowStream parent;
  GstRowStream *input;
  GstRowRowsExtras *extras;
  GstRowView *given; /* the latest with highlights, or NULL */
  GstRowView *view;  /* the same with the last column */
  GstRowHighlights highlights;
  GstRowBuilder *builder;
  GString *cell;
} Keeper;

static gboolean
follow_view (Keeper *self, GstRowView *given, GError **error)
{
  const guint n_columns = given->schema->n_columns;
  g_autoptr (GstRowSchema) schema = NULL;
  g_autofree GstRowPick *picks = NULL;

  if (!gst_row_view_replace (&self->given, given))
    return TRUE;
  schema = gst_row_schema_copy (given->schema);
  if (!gst_row_schema_add (schema, (GstRowColumn){ "highlights" }, error))
    return FALSE;
  picks = g_new (GstRowPick, n_columns + 1);
  memcpy (picks, given->picks, n_columns * sizeof *picks);
  picks[n_columns] = (GstRowPick){ { given->n_parts, 0 }, GST_ROW_NO_SOURCE, TRUE };
  g_clear_pointer (&self->view, gst_row_view_unref);
  self->view = gst_row_view_new (schema, given->n_parts + 1, picks);
  return TRUE;
}

static void
add_cell (Keeper *self, const GstRowRecord *parts)
{
  g_string_append_c (g_string_truncate (self->cell, 0),
      (char) gst_row_highlights_read (&self->highlights, self->given, parts));
  for (guint i = 0; i < self->given->schema->n_columns; i++)
    if (self->highlights.marks[i].kind != GST_ROW_MARK_NONE)
      gst_row_highlights_append (
          self->cell, (GstRowSource){ 0, i }, self->highlights.marks[i]);
  gst_row_builder_set (self->builder, 0,
      (GstRowCell){ self->cell->str, self->cell->len, GST_ROW_SPELLING_TEXT });
  gst_row_builder_end_row (self->builder);
}

static GstRowBatch *
add_column (Keeper *self, GstRowBatch *given)
{
  const gsize n_parts = self->given->n_parts;
  GstRowBatch *batch = gst_row_batch_new (self->view->schema, self->view, given->n_rows);
  g_autoptr (GstRowBatch) cells = NULL;

  for (guint row = 0; row < given->n_rows; row++)
    add_cell (self, given->records + row * n_parts);
  cells = gst_row_builder_finish (self->builder, self->view->schema);
  for (guint row = 0; row < given->n_rows; row++) {
    GstRowRecord *parts = batch->records + row * (n_parts + 1);

    memcpy (parts, given->records + row * n_parts, n_parts * sizeof *parts);
    parts[n_parts] = cells->records[row];
  }
  batch->n_rows = given->n_rows;
  gst_row_batch_inherit (batch, given, 0);
  gst_row_batch_pin (batch, cells);
  return batch;
}

static GstRowBatch *
keeper_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Keeper *self = (Keeper *) stream;
  g_autoptr (GstRowBatch) batch =
      gst_row_stream_next (self->input, max_rows, cancellable, error);

  if (batch == NULL || batch->view == NULL ||
      batch->view->highlights.part == GST_ROW_NO_PART)
    return g_steal_pointer (&batch);
  self->extras->has_highlights = TRUE;
  if (batch->summary != NULL && self->extras->summary == NULL)
    self->extras->summary = gst_row_batch_ref (batch->summary);
  return follow_view (self, batch->view, error) ? add_column (self, batch) : NULL;
}

static void
keeper_close (GstRowStream *stream)
{
  gst_row_stream_close (((Keeper *) stream)->input);
}

static void
keeper_clear (GstRowStream *stream)
{
  Keeper *self = (Keeper *) stream;

  gst_row_stream_free (self->input);
  g_clear_pointer (&self->given, gst_row_view_unref);
  g_clear_pointer (&self->view, gst_row_view_unref);
  gst_row_highlights_clear (&self->highlights);
  gst_row_builder_free (self->builder);
  g_string_free (self->cell, TRUE);
}

GstRowStream *
gst_row_rows_keep_highlights (GstRowStream *rows, GstRowRowsExtras *extras)
{
  static const GstRowStreamClass klass = { keeper_next, keeper_close, keeper_clear };
  Keeper *self = gst_row_stream_new (&klass, sizeof *self);

  self->input = rows;
  self->extras = extras;
  self->builder = gst_row_builder_new ();
  self->cell = g_string_new (NULL);
  return &self->parent;
}

GstRowView *
gst_row_rows_view_highlights (const GstRowSchema *stored)
{
  g_autoptr (GstRowSchema) schema = gst_row_schema_new (FALSE);
  GstRowView *view;

  for (guint i = 0; i + 1 < stored->n_columns; i++)
    gst_row_schema_add (schema, stored->columns[i], NULL);
  view = gst_row_view_new (schema, 1, NULL);
  view->highlights = (GstRowSource){ 0, schema->n_columns };
  return view;
}
