/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "codec/heading.h"

static gboolean
add_column (GstRowSchema *schema, GstRowCell cell, const GstRowText *text, GError **error)
{
  g_autofree char *name = g_malloc0 (cell.size + 1);
  g_autoptr (GError) failure = NULL;

  if (gst_row_cell_unescape (cell, name) > strlen (name))
    return gst_row_text_fail (text, 0, error, GST_ROW_ERROR_ENCODING,
        "a column's name contains a NUL byte.\n"
        "If this is text at all, name its encoding, as in encoding=utf-16le.");
  if (*name == '\0') {
    g_free (name);
    name = g_strdup_printf ("column_%u", schema->n_columns + 1);
  }
  return gst_row_schema_add (schema, (GstRowColumn){ name }, &failure) ||
      gst_row_text_fail (text, 0, error, failure->code, "%s", failure->message);
}

GstRowSchema *
gst_row_text_new_schema (const GstRowText *text, const char *const *names,
    const GstRowRecord *header, guint n_cells, GError **error)
{
  g_autoptr (GstRowSchema) schema = gst_row_schema_new (FALSE);

  for (guint i = 0; names != NULL ? names[i] != NULL : i < n_cells; i++) {
    GstRowCell name = names != NULL
        ? (GstRowCell){ names[i], strlen (names[i]), GST_ROW_SPELLING_TEXT }
        : gst_row_record_cell (header, i);

    if (!add_column (schema, name, text, error))
      return NULL;
  }
  return g_steal_pointer (&schema);
}

void
gst_row_text_fail_skipping (const GstRowText *text, GError **error)
{
  gst_row_text_fail (text, 0, error, GST_ROW_ERROR_FORMAT,
      "the input ends before the lines to skip do.\nLower skip-lines=...");
}
