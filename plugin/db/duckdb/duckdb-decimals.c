/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* No type of DuckDB holds any number exactly. So decimals of an unknown size are kept as
 * VARCHAR, with a comment on the column that says what they are. */
#include "db/duckdb/duckdb.h"

gboolean
gst_row_duckdb_is_varchar (const GstRowColumn *column)
{
  return g_strcmp0 (column->native_type, GST_ROW_DUCKDB_PREFIX "VARCHAR") == 0;
}

gboolean
gst_row_duckdb_note_decimals (
    GstRowDbLoad *load, GCancellable *cancellable, GError **error)
{
  g_autofree char *table = gst_row_db_quote_table (load->db, &load->staging);

  for (guint i = 0; load->existing == NULL && i < load->columns->n_columns; i++) {
    const GstRowColumn *column = &load->columns->columns[i];
    g_autofree char *name = gst_row_db_quote_name (load->db, column->name);

    if (column->type == GST_ROW_COLUMN_TYPE_DECIMAL &&
        gst_row_db_have_one_type (load->db, column, &(GstRowColumn){ 0 }) &&
        !gst_row_db_executef (load->db, cancellable, error,
            "COMMENT ON COLUMN %s.%s IS " GST_ROW_DUCKDB_DECIMAL_COMMENT, table, name))
      return FALSE;
  }
  return TRUE;
}

static gboolean
has_varchar (const GstRowSchema *schema)
{
  for (guint i = 0; i < schema->n_columns; i++)
    if (gst_row_duckdb_is_varchar (&schema->columns[i]))
      return TRUE;
  return FALSE;
}

gboolean
gst_row_duckdb_find_decimals (GstRowDb *db, const GstRowDbTable *table,
    GstRowSchema *schema, GCancellable *cancellable, GError **error)
{
  g_autofree char *test = gst_row_duckdb_match_table (table);
  g_autofree char *query =
      g_strdup_printf ("SELECT column_name FROM information_schema.columns "
                       "WHERE %s AND column_comment = " GST_ROW_DUCKDB_DECIMAL_COMMENT,
          test);
  g_autoptr (GPtrArray) rows = NULL;

  if (!has_varchar (schema))
    return TRUE;
  rows = gst_row_db_fetch (db, query, cancellable, error);
  for (guint i = 0; rows != NULL && i < rows->len; i++) {
    int found = gst_row_schema_find (schema, *(GStrv) rows->pdata[i]);

    if (found >= 0 && gst_row_duckdb_is_varchar (&schema->columns[found]))
      schema->columns[found].type = GST_ROW_COLUMN_TYPE_DECIMAL;
  }
  return rows != NULL;
}
