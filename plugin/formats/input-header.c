/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/input-header.h"

static GStrv
read_names (const GstRowRecord *header, guint n_cells, GError **error)
{
  g_auto (GStrv) names = g_new0 (char *, n_cells + 1);

  for (guint i = 0; i < n_cells; i++) {
    GstRowCell cell = gst_row_record_cell (header, i);

    names[i] = g_malloc0 (cell.size + 1);
    if (gst_row_cell_unescape (cell, names[i]) > strlen (names[i])) {
      gst_row_set_error (error, ENCODING,
          "a column's name contains a NUL byte.\n"
          "If this is text at all, name its encoding, as in {encoding=utf-16le}.");
      return NULL;
    }
  }
  return g_steal_pointer (&names);
}

/* Reserves all names in the file before it makes up names for empty and repeated ones, so
 * that in a,a,a_1 the third column keeps a_1. */
static GstRowSchema *
name_columns (const char *const *names, guint margin, GError **error)
{
  g_autoptr (GstRowSchema) taken = gst_row_schema_new (FALSE);
  g_autoptr (GstRowSchema) schema = gst_row_schema_new (FALSE);

  for (guint i = 0; names[i] != NULL; i++)
    if (*names[i] != '\0' && gst_row_schema_find (taken, names[i]) < 0 &&
        !gst_row_schema_add (taken, (GstRowColumn){ names[i] }, error))
      return NULL;

  for (guint i = 0; names[i] != NULL; i++) {
    g_autofree char *place = g_strdup_printf ("column_%u", margin + i + 1);
    GstRowColumn column = { *names[i] != '\0' ? names[i] : place };

    if (*names[i] == '\0' || gst_row_schema_find (schema, names[i]) >= 0) {
      if (!gst_row_schema_add (taken, column, error))
        return NULL;
      column = taken->columns[taken->n_columns - 1];
    }
    if (!gst_row_schema_add (schema, column, error))
      return NULL;
  }
  return g_steal_pointer (&schema);
}

GstRowSchema *
gst_row_header_new_schema (GstRowPlace place, const char *const *names,
    const GstRowRecord *header, guint n_cells, guint margin, GError **error)
{
  g_auto (GStrv) own_names = NULL;
  GstRowSchema *schema = NULL;

  if (names != NULL || (own_names = read_names (header, n_cells, error)) != NULL)
    schema = name_columns (
        names != NULL ? names : (const char *const *) own_names, margin, error);
  if (schema == NULL)
    gst_row_error_locate (error, place, ": ");
  return schema;
}

gboolean
gst_row_header_fail_skipping (GstRowPlace place, GError **error)
{
  gst_row_set_error (
      error, FORMAT, "the input ends before the lines to skip do.\nLower {skip-lines}.");
  return gst_row_error_locate (error, place, ": ");
}
