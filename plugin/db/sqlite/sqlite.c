/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "db/sqlite/sqlite.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/database-uri.h"

static char *
quote_text (const char *string)
{
  return gst_row_db_enclose (string, '\'', "'");
}

static char *
find_table (const GstRowDb *db, const GstRowDbTable *table)
{
  g_autofree char *name = quote_text (table->name);

  return g_strdup_printf ("SELECT 1 FROM sqlite_schema "
                          "WHERE type IN ('table', 'view') AND name = %s COLLATE NOCASE",
      name);
}

sqlite3_stmt *
gst_row_sqlite_prepare (
    GstRowSqlite *self, const char *sql, GCancellable *cancellable, GError **error)
{
  sqlite3 *handle = gst_row_sqlite_use (self, cancellable);
  g_autoptr (sqlite3_stmt) statement = NULL;
  const char *rest;

  if (sqlite3_prepare_v2 (handle, sql, -1, &statement, &rest) != SQLITE_OK)
    gst_row_sqlite_fail (self, error);
  else if (statement == NULL || rest[strspn (rest, "; \t\r\n")] != '\0')
    gst_row_db_fail (&self->parent, "this is not one statement", error);
  else
    return g_steal_pointer (&statement);
  return NULL;
}

char *
gst_row_sqlite_ask_about (GstRowSqlite *self, const GstRowDbTable *table, const char *sql,
    GCancellable *cancellable, GError **error)
{
  g_autoptr (sqlite3_stmt) statement =
      gst_row_sqlite_prepare (self, sql, cancellable, error);
  const char *text = NULL;
  int code;

  if (statement == NULL)
    return NULL;
  sqlite3_bind_text (statement, 1, table->name, -1, SQLITE_STATIC);
  if ((code = sqlite3_step (statement)) == SQLITE_ROW) {
    text = (const char *) sqlite3_column_text (statement, 0);
  } else if (code != SQLITE_DONE) {
    gst_row_sqlite_fail (self, error);
    return NULL;
  }
  return g_strdup (text != NULL ? text : "");
}

static gboolean
execute (GstRowDb *db, const char *sql, GCancellable *cancellable, GError **error)
{
  GstRowSqlite *self = (GstRowSqlite *) db;

  return sqlite3_exec (gst_row_sqlite_use (self, cancellable), sql, NULL, NULL, NULL) ==
      SQLITE_OK ||
      gst_row_sqlite_fail (self, error);
}

static GstRowSchema *
describe_source (GstRowDb *db, const GstRowDbSource *source, const char *from,
    GCancellable *cancellable, GError **error)
{
  GstRowSqlite *self = (GstRowSqlite *) db;
  g_autofree char *sql = g_strconcat ("SELECT * FROM ", from, NULL);
  g_autoptr (sqlite3_stmt) statement =
      gst_row_sqlite_prepare (self, sql, cancellable, error);

  return statement != NULL
      ? gst_row_sqlite_describe (self, source, from, statement, FALSE, cancellable, error)
      : NULL;
}

/* It only reads. A load gets a connection of its own, and creates the file at its end. */
static gboolean
open_session (GstRowDb *db, const GstRowDbAddress *address, GCancellable *cancellable,
    GError **error)
{
  GstRowSqlite *self = (GstRowSqlite *) db;
  const char *path = address->uri + strlen (GST_ROW_SQLITE_PREFIX);
  g_autofree char *here = g_get_current_dir ();
  struct stat status;
  gboolean exists;

  if (g_str_has_prefix (path, "//"))
    path += strlen ("//");
  if (*path == '\0' || g_str_has_prefix (path, ":memory:"))
    return gst_row_db_fail_connecting (
        db, "this names no file.", "Name one, as in sqlite:shop.db.", error);
  self->path = g_build_filename (g_path_is_absolute (path) ? "/" : here, path, NULL);
  exists = stat (self->path, &status) == 0;
  if (!exists && (errno != ENOENT || !address->may_create))
    return gst_row_db_fail_connecting (db,
        errno == ENOENT ? "there is no such file." : g_strerror (errno),
        "Check the path.", error);
  if (exists && !S_ISREG (status.st_mode))
    return gst_row_db_fail_connecting (
        db, "this is no regular file.", "Check the path.", error);
  if (!gst_row_sqlite_claim (self, error))
    return FALSE;
  self->connection =
      gst_row_sqlite_connect (db, exists ? self->path : NULL, FALSE, error);
  return self->connection != NULL;
}

/* Opening costs little, and the file may have been created or replaced. */
static gboolean
resume (GstRowDb *db, GCancellable *cancellable)
{
  return FALSE;
}

static void
clear (GstRowDb *db)
{
  GstRowSqlite *self = (GstRowSqlite *) db;

  g_clear_pointer (&self->connection, gst_row_sqlite_disconnect);
  gst_row_sqlite_unclaim (self);
  g_free (self->path);
}

static const GstRowDbDialect dialect = {
  .quote_name = gst_row_db_quote_standard_name,
  .quote_text = quote_text,
  .find_table = find_table,
  .name_type = gst_row_sqlite_name_type,
};

const GstRowDbClass gst_row_sqlite_class = {
  .kind = GST_ROW_DB_SQLITE,
  .size = sizeof (GstRowSqlite),
  .dialect = &dialect,
  .loader = &gst_row_sqlite_loader,
  .connect = open_session,
  .resume = resume,
  .clear = clear,
  .execute = execute,
  .describe_source = describe_source,
  .read_source = gst_row_sqlite_read,
};
