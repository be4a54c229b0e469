/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A load. Its rows wait in a temporary table, so the file is neither locked nor created
 * until the whole run has gone well, and may be an input. */
#include "base/count.h"
#include "db/sqlite/sqlite.h"

#define OF_THE_TABLE "FROM sqlite_schema WHERE tbl_name = ?1 COLLATE NOCASE AND type = "

/* Names and texts in quotes, and comments. */
#define NO_KEYWORDS "\"[^\"]*\"|'[^']*'|`[^`]*`|\\[[^]]*]|--[^\n]*|/\\*.*?\\*/"

#define LOCK_WRITER(load) \
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = \
      g_mutex_locker_new (gst_row_sqlite_writer_get_lock (load))

static char *
ask (GstRowDbLoad *load, const char *sql, GCancellable *cancellable, GError **error)
{
  return gst_row_sqlite_ask_about (
      (GstRowSqlite *) load->db, &load->table, sql, cancellable, error);
}

/* The table's CREATE statement, which alone tells of checks, collations and the like. */
static char *
read_keywords (GstRowDbLoad *load, GCancellable *cancellable, GError **error)
{
  g_autofree char *sql =
      ask (load, "SELECT sql " OF_THE_TABLE "'table'", cancellable, error);
  g_autoptr (GRegex) others =
      g_regex_new (NO_KEYWORDS, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);

  return sql != NULL ? g_regex_replace_literal (others, sql, -1, 0, " ", 0, NULL) : NULL;
}

static gboolean
has_keyword (const char *keywords, const char *pattern)
{
  g_autofree char *whole = g_strdup_printf ("\\b(%s)\\b", pattern);

  return g_regex_match_simple (whole, keywords, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

static char *
list_dependents (GstRowDbLoad *load, GCancellable *cancellable, GError **error)
{
  static const struct {
    const char *pattern, *words;
  } parts[] = {
    { "PRIMARY|UNIQUE|CHECK|REFERENCES", "constraints" },
    { "NOT\\s+NULL", "not-null columns" },
    { "DEFAULT", "defaults" },
    { "COLLATE", "collations" },
    { "AS", "generated columns" },
    { "STRICT(?=\\s*(,|$))", "strict types" },
    { "CREATE\\s+VIRTUAL", "its module" },
  };
  g_autofree char *keywords = read_keywords (load, cancellable, error);
  g_autofree char *objects = keywords == NULL
      ? NULL
      : ask (load,
            "SELECT group_concat(words, ', ') FROM (SELECT 'indexes' AS words " OF_THE_TABLE
            "'index' AND sql NOT NULL UNION SELECT 'triggers' " OF_THE_TABLE "'trigger')",
            cancellable, error);
  GString *list;

  if (objects == NULL)
    return NULL;
  list = g_string_new (objects);
  for (guint i = 0; i < G_N_ELEMENTS (parts); i++)
    if (has_keyword (keywords, parts[i].pattern))
      g_string_append_printf (list, "%s%s", list->len > 0 ? ", " : "", parts[i].words);
  return g_string_free (list, FALSE);
}

static gboolean
begin (GstRowDbLoad *load, GCancellable *cancellable, GError **error)
{
  g_autofree char *quoted = gst_row_quote (load->table.name, -1), *view = NULL;

  if (load->table.schema != NULL && g_ascii_strcasecmp (load->table.schema, "main") != 0)
    return gst_row_fail (error, SETTINGS,
        "{input:%s}: SQLite has no schemas.\n"
        "Name the table alone, with backticks around a name that has a dot.",
        load->db->name);
  if ((view = ask (load, "SELECT 1 " OF_THE_TABLE "'view'", cancellable, error)) == NULL)
    return FALSE;
  if (*view != '\0')
    return gst_row_fail (error, DATABASE, "{input:%s}: %s is a view.\nWrite to a table.",
        load->db->name, quoted);
  load->staging.schema = NULL;
  ((GstRowSqlite *) load->db)->binder = gst_row_sqlite_binder_new (load);
  return gst_row_sqlite_writer_join (load, error);
}

static gboolean
add_columns (GstRowDbLoad *load, guint first, GCancellable *cancellable, GError **error)
{
  LOCK_WRITER (load);
  guint count = load->columns->n_columns, step = first == 0 ? count : 1;

  for (guint i = first; i < count; i += step) {
    g_autofree char *list = gst_row_db_transaction_define_columns (load, i, i + step);

    if (!gst_row_db_executef (load->db, cancellable, error,
            first > 0 ? "ALTER TABLE temp.%s ADD %s" : "CREATE TABLE temp.%s (%s)",
            load->staging.name, list))
      return FALSE;
  }
  return TRUE;
}

static gboolean
start_rows (GstRowDbLoad *load, GCancellable *cancellable, GError **error)
{
  LOCK_WRITER (load);
  GstRowSqlite *self = (GstRowSqlite *) load->db;
  g_autoptr (GString) sql = g_string_new (NULL);

  g_string_printf (sql, "INSERT INTO temp.%s VALUES (?", load->staging.name);
  for (guint i = 1; i < load->columns->n_columns; i++)
    g_string_append (sql, ", ?");
  self->insert = gst_row_sqlite_prepare (
      self, g_string_append_c (sql, ')')->str, cancellable, error);
  return self->insert != NULL;
}

/* A transaction for each batch, since other loads use the connection in between. */
static gboolean
put_rows (
    GstRowDbLoad *load, GstRowBatch *batch, GCancellable *cancellable, GError **error)
{
  LOCK_WRITER (load);
  GstRowSqlite *self = (GstRowSqlite *) load->db;
  gboolean is_ok = gst_row_db_execute (load->db, "BEGIN", NULL, error);

  gst_row_sqlite_binder_follow (self->binder, batch->schema);
  for (guint row = 0; is_ok && row < batch->n_rows; row++) {
    is_ok = gst_row_sqlite_bind_row (self->binder, self->insert, batch, row, error) &&
        (sqlite3_step (self->insert) == SQLITE_DONE || gst_row_sqlite_fail (self, error));
    sqlite3_reset (self->insert);
  }
  return gst_row_db_execute (load->db, "COMMIT", NULL, is_ok ? error : NULL) && is_ok;
}

static gboolean
end_rows (GstRowDbLoad *load, GCancellable *cancellable, GError **error)
{
  LOCK_WRITER (load);

  g_clear_pointer (&((GstRowSqlite *) load->db)->insert, sqlite3_finalize);
  return TRUE;
}

/* A table's ON CONFLICT could drop rows, new or old, and so could a trigger. OR ABORT
 * would also override the statements of triggers, so it is said only where needed. */
static gboolean
change_rows (GstRowDbLoad *load, const char *sql, guint64 n_rows,
    GCancellable *cancellable, GError **error)
{
  g_autofree char *keywords = read_keywords (load, cancellable, error);
  g_autofree char *table = gst_row_quote (load->table.name, -1), *count = NULL;
  const int verb_size = (int) strcspn (sql, " ");
  guint64 n_changed;

  if (keywords == NULL)
    return FALSE;
  if (!gst_row_db_executef (load->db, cancellable, error, "%.*s%s%s", verb_size, sql,
          has_keyword (keywords, "ON\\s+CONFLICT") ? " OR ABORT" : "", sql + verb_size))
    return gst_row_error_has_reason (*error, GST_ROW_REASON_SERVER_VALUE) &&
        gst_row_db_load_advise (load, error);
  n_changed = sqlite3_changes64 (gst_row_sqlite_use ((GstRowSqlite *) load->db, NULL));
  count = gst_row_count_describe (n_rows, "row");
  return n_changed == n_rows ||
      gst_row_fail (error, DATABASE,
          "{input:%s}: the table %s took only %" G_GUINT64_FORMAT " of %s.\n"
          "Look for a trigger that skips rows.",
          load->db->name, table, n_changed, count);
}

static gboolean
append_rows (GstRowDbLoad *load, GCancellable *cancellable, GError **error)
{
  g_autofree char *target = gst_row_db_transaction_name_target (load);
  g_autofree char *sql = g_strdup_printf (
      "INSERT INTO %s SELECT * FROM temp.%s", target, load->staging.name);

  return load->n_rows == 0 || change_rows (load, sql, load->n_rows, cancellable, error);
}

/* @table is quoted. */
static gboolean
delete_rows (
    GstRowDbLoad *load, const char *table, GCancellable *cancellable, GError **error)
{
  g_autofree char *sql = g_strconcat ("SELECT ?1 FROM ", table, NULL), *left = NULL;
  g_autofree char *quoted = gst_row_quote (load->table.name, -1);

  return gst_row_db_executef (load->db, cancellable, error, "DELETE FROM %s", table) &&
      (left = ask (load, sql, cancellable, error)) != NULL &&
      (*left == '\0' ||
          gst_row_fail (error, DATABASE,
              "{input:%s}: the table %s keeps old rows.\nLook for a trigger that skips or adds rows.",
              load->db->name, quoted));
}

static gboolean
apply (GstRowDbLoad *load, GCancellable *cancellable, GError **error)
{
  LOCK_WRITER (load);
  GstRowDb *db = load->db;
  const char *schema = gst_row_sqlite_writer_begin_locked (load, cancellable, error);
  g_autofree char *name = gst_row_db_quote_name (db, load->table.name);
  g_autofree char *columns =
      gst_row_db_transaction_define_columns (load, 0, load->columns->n_columns);

  if (schema == NULL ||
      (load->replaces &&
          !(load->existing != NULL ? delete_rows (load, name, cancellable, error)
                                   : gst_row_db_executef (db, cancellable, error,
                                         "DROP TABLE %s", name))) ||
      (load->key != NULL && !gst_row_db_upsert (load, cancellable, error)))
    return FALSE;
  if (load->existing != NULL)
    return load->key != NULL || append_rows (load, cancellable, error);
  return gst_row_db_executef (db, cancellable, error,
      "CREATE TABLE %s.%s (%s); INSERT INTO %s.%s SELECT * FROM temp.%s", schema, name,
      columns, schema, name, load->staging.name);
}

static void
discard (GstRowDbLoad *load)
{
  LOCK_WRITER (load);

  g_clear_pointer (&((GstRowSqlite *) load->db)->insert, sqlite3_finalize);
  if (!load->is_committed)
    gst_row_db_execute (load->db, "ROLLBACK", NULL, NULL);
}

/* The temporary tables go with the connection. */
static void
clean_up (GstRowDbLoad *load)
{
  GstRowSqlite *self = (GstRowSqlite *) load->db;

  g_clear_pointer (&self->binder, gst_row_sqlite_binder_free);
  if (self->writer == NULL)
    return;
  discard (load);
  gst_row_sqlite_writer_leave (load);
}

static char *
list_primary_key (const GstRowDbLoad *load)
{
  g_autofree char *name = gst_row_db_quote_text (load->db, load->table.name);

  return g_strdup_printf (
      "SELECT name FROM pragma_table_info(%s) WHERE pk > 0 ORDER BY pk", name);
}

static char *
write_collation (const GstRowDbLoad *load, const char *column)
{
  const char *collation = NULL;
  g_autofree char *name = NULL;

  sqlite3_table_column_metadata (gst_row_sqlite_use ((GstRowSqlite *) load->db, NULL),
      NULL, load->table.name, column, NULL, &collation, NULL, NULL, NULL);
  name = gst_row_db_quote_name (load->db, collation != NULL ? collation : "BINARY");
  return g_strconcat (" COLLATE ", name, NULL);
}

static const GstRowDbUpserter upserter = {
  .list_primary_key = list_primary_key,
  .write_collation = write_collation,
  .change_rows = change_rows,
  .insert_options = "",
  .truncate = "DELETE FROM",
};

const GstRowDbLoader gst_row_sqlite_loader = {
  .upserter = &upserter,
  .list_dependents = list_dependents,
  .begin = begin,
  .add_columns = add_columns,
  .start_rows = start_rows,
  .put_rows = put_rows,
  .end_rows = end_rows,
  .apply = apply,
  .commit = gst_row_sqlite_writer_commit,
  .clean_up = clean_up,
};
