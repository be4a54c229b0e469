/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Dropping a table would take along what belongs to it. So a table that has anything of
 * the kind stays, and the load's transaction deletes its rows before it adds the new. */
#include "db/duckdb/duckdb.h"

#define ANY(catalog, test, words) \
  "CASE WHEN EXISTS (FROM " catalog "() AS c WHERE c.database_oid = t.database_oid " \
  "AND c.table_oid = t.table_oid AND " test ") THEN '" words "' END, "

/* clang-format off */
#define LIST_DEPENDENTS \
  "SELECT concat_ws(', ', " \
  ANY ("duckdb_constraints", "constraint_type <> 'NOT NULL'", "constraints") \
  ANY ("duckdb_indexes", "TRUE", "indexes") \
  ANY ("duckdb_columns", "NOT is_nullable", "not-null columns") \
  ANY ("duckdb_columns", "column_default IS NOT NULL", "defaults") \
  ANY ("duckdb_columns", "c.comment <> " GST_ROW_DUCKDB_DECIMAL_COMMENT, "comments on columns") \
  "CASE WHEN NOT starts_with(t.comment, '" GST_ROW_DB_MARK "') THEN 'a comment' END, " \
  "CASE WHEN contains(t.sql, ' COLLATE ') THEN 'collations' END) AS dependents " \
  "FROM (SELECT *, database_name AS table_catalog, schema_name AS table_schema " \
  "FROM duckdb_tables()) AS t WHERE "
/* clang-format on */

char *
gst_row_duckdb_list_dependents (
    GstRowDbLoad *load, GCancellable *cancellable, GError **error)
{
  g_autofree char *test = gst_row_duckdb_match_table (&load->table);
  g_autofree char *sql = g_strconcat (LIST_DEPENDENTS, test, NULL);
  g_autoptr (GPtrArray) rows = gst_row_db_fetch (load->db, sql, cancellable, error);

  if (rows == NULL)
    return NULL;
  return g_strdup (rows->len > 0 ? *(GStrv) rows->pdata[0] : "");
}

gboolean
gst_row_duckdb_empty_kept_table (
    GstRowDbLoad *load, GCancellable *cancellable, GError **error)
{
  g_autofree char *table = gst_row_db_quote_table (load->db, &load->table);

  return load->dependents == NULL ||
      gst_row_db_executef (load->db, cancellable, error, "DELETE FROM %s", table) ||
      gst_row_db_load_advise (load, error);
}
