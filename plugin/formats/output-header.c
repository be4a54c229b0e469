/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/output-header.h"

#include "base/error.h"
#include "base/setting-parse.h"

gboolean
gst_row_output_header_init (GstRowOutputHeader *self, const char *columns, GError **error)
{
  *self = (GstRowOutputHeader){ 0 };
  return columns == NULL ||
      (self->wanted = gst_row_parse_names (columns, "columns", error));
}

void
gst_row_output_header_clear (GstRowOutputHeader *self)
{
  g_clear_pointer (&self->view, gst_row_view_unref);
  g_clear_pointer (&self->wanted, g_strfreev);
}

static GstRowView *
pick_wanted (GstRowOutputHeader *self, const GstRowView *view, GError **error)
{
  guint n_columns = g_strv_length (self->wanted);
  g_autoptr (GstRowSchema) schema = gst_row_schema_new (FALSE);
  g_autofree GstRowPick *picks = g_new (GstRowPick, n_columns);
  GstRowView *picked;

  for (guint i = 0; i < n_columns; i++) {
    GstRowColumn named = *gst_row_schema_describe (view->schema, self->wanted[i]);
    guint column;

    named.name = self->wanted[i];
    if (!gst_row_schema_resolve (
            view->schema, self->wanted[i], "the output", &column, error) ||
        !gst_row_schema_add (schema, named, error))
      return NULL;
    picks[i] = column != GST_ROW_NO_COLUMN
        ? view->picks[column]
        : (GstRowPick){ GST_ROW_NO_SOURCE, GST_ROW_NO_SOURCE };
  }
  picked = gst_row_view_new (schema, view->n_parts, picks);
  picked->highlights = view->highlights;
  return picked;
}

static gboolean
check_no_late_column (
    GstRowOutputHeader *self, const GstRowSchema *schema, GError **error)
{
  guint n_written = self->view != NULL ? self->view->schema->n_columns : 0;
  g_autofree char *name = NULL;

  if ((self->view == NULL && !self->has_passed_rows) || schema->n_columns <= n_written)
    return TRUE;
  name = gst_row_quote (schema->columns[n_written].name, -1);
  return gst_row_fail (error, COLUMN,
      "the column %s first appears after the header has been written.\n"
      "Set {late-columns=spool}, which holds the rows on disk and writes them at the end.",
      name);
}

gboolean
gst_row_output_header_set_view (
    GstRowOutputHeader *self, GstRowView *view, GError **error)
{
  GstRowView *shown = NULL;

  if (self->wanted != NULL)
    shown = pick_wanted (self, view, error);
  else if (check_no_late_column (self, view->schema, error))
    shown = gst_row_view_ref (view);
  if (shown == NULL)
    return FALSE;

  g_clear_pointer (&self->view, gst_row_view_unref);
  self->view = shown;
  return TRUE;
}

guint
gst_row_output_header_pass_rows (GstRowOutputHeader *self, guint n_rows)
{
  self->has_passed_rows = TRUE;
  return n_rows;
}
