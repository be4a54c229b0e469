/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A user's query. A second run could be slow, or give other rows. So its rows wait in a
 * temporary table, where their types are found. */
#include "db/sqlite/sqlite.h"

/* Only a SELECT can stand in brackets. It then runs without them, which keeps its order
 * and the names of its columns. */
sqlite3_stmt *
gst_row_sqlite_query_prepare (GstRowSqlite *self, const char *query, const char *from,
    GCancellable *cancellable, GError **error)
{
  g_autofree char *sql = g_strconcat ("SELECT * FROM ", from, NULL);
  g_autoptr (sqlite3_stmt) bracketed =
      gst_row_sqlite_prepare (self, sql, cancellable, error);
  g_autoptr (sqlite3_stmt) statement = NULL;

  if (bracketed != NULL &&
      (statement = gst_row_sqlite_prepare (self, query, cancellable, error)) != NULL) {
    /* In brackets, a word such as VACUUM may name a table. */
    if (sqlite3_column_count (statement) > 0)
      return g_steal_pointer (&statement);
    gst_row_db_fail (&self->parent, "this gives no rows", error);
  }
  if (sqlite3_errcode (gst_row_sqlite_use (self, NULL)) <= SQLITE_ERROR)
    gst_row_error_advise (error, "Correct the query, which has to be one SELECT.");
  return NULL;
}

/* Columns without a declared type change no value. */
static sqlite3_stmt *
prepare_insert (GstRowSqlite *self, int count, GCancellable *cancellable, GError **error)
{
  g_autoptr (GString) create =
      g_string_new ("CREATE TABLE " GST_ROW_SQLITE_QUERY_ROWS " (c0");
  g_autoptr (GString) insert =
      g_string_new ("INSERT INTO " GST_ROW_SQLITE_QUERY_ROWS " VALUES (?");

  for (int i = 1; i < count; i++) {
    g_string_append_printf (create, ", c%d", i);
    g_string_append (insert, ", ?");
  }
  g_string_append_c (create, ')');
  g_string_append_c (insert, ')');
  return gst_row_db_execute (&self->parent, create->str, cancellable, error)
      ? gst_row_sqlite_prepare (self, insert->str, cancellable, error)
      : NULL;
}

gboolean
gst_row_sqlite_query_store (
    GstRowSqlite *self, sqlite3_stmt *query, GCancellable *cancellable, GError **error)
{
  const int count = sqlite3_column_count (query);
  g_autoptr (sqlite3_stmt) insert = prepare_insert (self, count, cancellable, error);
  int code;

  if (insert == NULL)
    return FALSE;
  while ((code = sqlite3_step (query)) == SQLITE_ROW) {
    for (int i = 0; i < count; i++)
      if (sqlite3_bind_value (insert, i + 1, sqlite3_column_value (query, i)) !=
          SQLITE_OK)
        return gst_row_sqlite_fail (self, error);
    if (sqlite3_step (insert) != SQLITE_DONE)
      return gst_row_sqlite_fail (self, error);
    sqlite3_reset (insert);
  }
  return code == SQLITE_DONE || gst_row_sqlite_fail (self, error);
}
