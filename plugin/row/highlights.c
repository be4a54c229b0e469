/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "row/highlights.h"

/* The value's bytes follow. Nothing is aligned. */
typedef struct {
  guint32 size;
  guint16 cell;
  guint8 part;
  guint8 kind : 3;
  guint8 is_key : 1;
  guint8 spelling : 4;
} Header;

static gpointer
make_key (guint part, guint cell)
{
  return GUINT_TO_POINTER (part << 16 | cell);
}

void
gst_row_highlights_append (GString *cell, GstRowSource source, GstRowMark mark)
{
  const Header header = { mark.value.size, source.cell, source.part, mark.kind,
    mark.is_key, mark.value.spelling };

  g_string_append_len (cell, (const char *) &header, sizeof header);
  if (header.size > 0)
    g_string_append_len (cell, mark.value.bytes, header.size);
}

void
gst_row_highlights_clear (GstRowHighlights *self)
{
  g_clear_pointer (&self->marks, g_free);
  g_clear_pointer (&self->view, gst_row_view_unref);
  g_clear_pointer (&self->columns, g_hash_table_unref);
}

static void
follow_view (GstRowHighlights *self, GstRowView *view)
{
  gst_row_highlights_clear (self);
  self->view = gst_row_view_ref (view);
  self->marks = g_new0 (GstRowMark, view->schema->n_columns + 1);
  self->columns =
      g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_ptr_array_unref);
  for (guint i = 0; i < view->schema->n_columns; i++) {
    const GstRowSource source = view->picks[i].first;
    gpointer key = make_key (source.part, source.cell);

    if (source.part == GST_ROW_NO_PART)
      continue;
    /* A select list may show one cell in several columns. */
    if (!g_hash_table_contains (self->columns, key))
      g_hash_table_insert (self->columns, key, g_ptr_array_new ());
    g_ptr_array_add (g_hash_table_lookup (self->columns, key), &self->marks[i]);
  }
}

GstRowHighlight
gst_row_highlights_read (
    GstRowHighlights *self, GstRowView *view, const GstRowRecord *parts)
{
  GstRowCell cell;

  if (view != self->view)
    follow_view (self, view);
  if (view->highlights.part == GST_ROW_NO_PART)
    return GST_ROW_HIGHLIGHT_NONE;

  memset (self->marks, 0, view->schema->n_columns * sizeof *self->marks);
  cell = gst_row_record_cell (&parts[view->highlights.part], view->highlights.cell);
  for (const char *at = cell.bytes + 1; at < cell.bytes + cell.size;) {
    const GPtrArray *marks;
    Header header;

    memcpy (&header, at, sizeof header);
    at += sizeof header;
    marks = g_hash_table_lookup (self->columns, make_key (header.part, header.cell));
    for (guint i = 0; marks != NULL && i < marks->len; i++)
      *(GstRowMark *) marks->pdata[i] = (GstRowMark){ header.kind,
        { at, header.size, header.spelling }, header.is_key };
    at += header.size;
  }
  return (GstRowHighlight) *cell.bytes;
}
