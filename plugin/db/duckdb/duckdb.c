/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* DuckDB, within the process. Every value crosses as text, which SQL casts. */
#include "db/duckdb/duckdb.h"

#include <unistd.h>

#include "io/duckdb-library.h"

typedef struct {
  GstRowDb parent;
  const GstRowDuckdbLibrary *duck;
  DuckDatabase *database;
  DuckConnection *connection;
  GstRowDuckdbLock *lock;
  char *why_read_only; /* if the file could not be opened for writing */
  DuckResult result;
  DuckAppender *appender;
} Duckdb;

/* The texts of one column of a chunk. */
typedef struct {
  const DuckString *strings;
  const guint64 *validity; /* a bit a row, or NULL if none is null */
} Texts;

/* The C interface gives most errors as text only, which starts with their type. */
static GstRowReason
find_reason (const char *message)
{
  if (g_str_has_prefix (message, "Conversion Error:") ||
      g_str_has_prefix (message, "Out of Range Error:"))
    return GST_ROW_REASON_SERVER_VALUE;
  if (g_str_has_prefix (message, "Invalid Input Error: Cannot execute statement of type"))
    return GST_ROW_REASON_DENIED;
  return g_str_has_prefix (message, "Catalog Error:") ? GST_ROW_REASON_NO_SUCH_TABLE
                                                      : GST_ROW_REASON_OTHER;
}

static gboolean
fail (Duckdb *self, const char *message, GCancellable *cancellable, GError **error)
{
  /* The excerpt that follows is of SQL that the user did not write. */
  g_auto (GStrv) parts = g_strsplit (message != NULL ? message : "failed", "\nLINE ", 2);
  const char *cause = parts[0] != NULL ? parts[0] : "";

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;
  gst_row_db_fail (&self->parent, cause, error);
  return gst_row_error_set_reason (error, find_reason (cause));
}

static void
interrupt (GCancellable *cancellable, gpointer data)
{
  Duckdb *self = data;

  self->duck->interrupt (self->connection);
}

static gulong
watch (Duckdb *self, GCancellable *cancellable)
{
  return cancellable != NULL
      ? g_cancellable_connect (cancellable, G_CALLBACK (interrupt), self, NULL)
      : 0;
}

/* Leaves a result to destroy, also on a failure. */
static gboolean
run (Duckdb *self, const char *sql, gboolean streams, GCancellable *cancellable,
    GError **error)
{
  const GstRowDuckdbLibrary *duck = self->duck;
  DuckStatement *statement = NULL;
  DuckPending *pending = NULL;
  gboolean is_ok;

  if (duck->prepare (self->connection, sql, &statement) != DUCK_SUCCESS) {
    is_ok = fail (self, duck->prepare_error (statement), cancellable, error);
  } else if ((streams ? duck->pending_prepared_streaming : duck->pending_prepared) (
                 statement, &pending) != DUCK_SUCCESS) {
    is_ok = fail (self, duck->pending_error (pending), cancellable, error);
  } else {
    /* Only from here on does DuckDB keep an interrupt in mind. */
    gulong handler = watch (self, cancellable);

    is_ok = duck->execute_pending (pending, &self->result) == DUCK_SUCCESS ||
        fail (self, duck->result_error (&self->result), cancellable, error);
    g_cancellable_disconnect (cancellable, handler);
  }
  duck->destroy_pending (&pending);
  duck->destroy_prepare (&statement);
  return is_ok;
}

static void
stop_query (GstRowDb *db)
{
  Duckdb *self = (Duckdb *) db;

  self->duck->interrupt (self->connection);
  self->duck->destroy_result (&self->result);
}

static gboolean
execute (GstRowDb *db, const char *sql, GCancellable *cancellable, GError **error)
{
  Duckdb *self = (Duckdb *) db;
  gboolean is_ok = run (self, sql, FALSE, cancellable, error);

  self->duck->destroy_result (&self->result);
  return is_ok;
}

/* DuckDB fails, or crashes, if it opens a file while its last connection to it closes. */
static GMutex files_lock;

/* Returns why it failed, or NULL. */
static char *
open_file_locked (Duckdb *self, const char *path, gboolean writes)
{
  const GstRowDuckdbLibrary *duck = self->duck;
  DuckConfig *config = NULL;
  char *cause = NULL, *failure = NULL;

  duck->create_config (&config);
  /* A query must not download an extension by itself. */
  duck->set_config (config, "autoinstall_known_extensions", "false");
  if (!writes)
    duck->set_config (config, "access_mode", "read_only");
  if (duck->get_or_create_from_cache (
          duck->cache, path, &self->database, config, &cause) == DUCK_SUCCESS &&
      duck->connect (self->database, &self->connection) == DUCK_SUCCESS)
    self->lock = gst_row_duckdb_lock_acquire (path, writes);
  else
    failure = g_strdup (cause != NULL ? cause : "failed");
  duck->free (cause);
  duck->destroy_config (&config);
  return failure;
}

static gboolean
fail_opening (Duckdb *self, const char *cause, GError **error)
{
  return gst_row_db_fail_connecting (&self->parent, cause,
      "Check the path, and that no other process has the file open.", error);
}

/* The other mode may be the only one to be had: the file may be protected, have readers
 * in other processes, or be open in that mode here. */
static gboolean
open_file (Duckdb *self, const char *path, gboolean writes, GError **error)
{
  g_autofree char *first = NULL, *second = NULL;

  g_mutex_lock (&files_lock);
  if ((first = open_file_locked (self, path, writes)) != NULL)
    second = open_file_locked (self, path, !writes);
  g_mutex_unlock (&files_lock);
  if (second != NULL)
    return fail_opening (self, first, error);
  if (writes)
    self->why_read_only = g_steal_pointer (&first);
  return TRUE;
}

/* Without a path, or with that of a CSV or Parquet file, DuckDB works in memory, where a
 * loaded table would be gone with the run. */
static gboolean
check_is_stored (GstRowDb *db, GCancellable *cancellable, GError **error)
{
  return execute (db,
      "SELECT error('this is no database file, so nothing would be kept. "
      "Name one, as in duckdb:shop.duckdb.') FROM duckdb_databases() "
      "WHERE database_name = current_database() AND path IS NULL",
      cancellable, error);
}

static gboolean
open_session (GstRowDb *db, const GstRowDbAddress *address, GCancellable *cancellable,
    GError **error)
{
  Duckdb *self = (Duckdb *) db;
  const char *path = address->uri + strlen (GST_ROW_DUCKDB_PREFIX);

  if (g_str_has_prefix (path, "//"))
    path += strlen ("//");
  if (!address->may_create && *path != '\0' && !g_str_has_prefix (path, ":memory:") &&
      access (path, F_OK) != 0)
    return gst_row_db_fail_connecting (
        db, "there is no such file.", "Check the path.", error);

  self->duck = gst_row_duckdb_library_get (GST_ROW_ERROR_DATABASE, error);
  if (self->duck == NULL || !open_file (self, path, !address->is_read_only, error))
    return FALSE;
  if (gst_row_duckdb_lock_is_stale (self->lock))
    return gst_row_db_fail_connecting (db,
        "another connection has had the file open since before it was replaced, or the process forked.",
        "Close that connection first.", error);
  /* This fails in a library without time zones, which is in UTC anyway. */
  execute (db, "SET TimeZone = 'UTC'", NULL, NULL);
  return !address->may_create || g_str_has_prefix (path, ":memory:") ||
      check_is_stored (db, cancellable, error);
}

/* After a fatal error, DuckDB refuses every statement until the file is opened anew. */
static gboolean
resume (GstRowDb *db, GCancellable *cancellable)
{
  return !gst_row_duckdb_lock_is_stale (((Duckdb *) db)->lock) &&
      execute (db, "SELECT 1", cancellable, NULL);
}

static void
clear (GstRowDb *db)
{
  Duckdb *self = (Duckdb *) db;

  if (self->duck == NULL)
    return;
  g_free (self->why_read_only);
  g_mutex_lock (&files_lock);
  self->duck->disconnect (&self->connection);
  self->duck->close (&self->database);
  g_clear_pointer (&self->lock, gst_row_duckdb_lock_release);
  g_mutex_unlock (&files_lock);
}

/* Sets *@chunk to NULL at the end. */
static gboolean
fetch (Duckdb *self, DuckChunk **chunk, GCancellable *cancellable, GError **error)
{
  gulong handler = watch (self, cancellable);
  const char *cause;

  *chunk = self->duck->fetch_chunk (self->result);
  g_cancellable_disconnect (cancellable, handler);
  cause = *chunk == NULL ? self->duck->result_error (&self->result) : NULL;
  return cause == NULL || fail (self, cause, cancellable, error);
}

static Texts
get_texts (const Duckdb *self, DuckChunk *chunk, guint column)
{
  DuckVector *vector = self->duck->data_chunk_get_vector (chunk, column);

  return (Texts){ self->duck->vector_get_data (vector),
    self->duck->vector_get_validity (vector) };
}

static gboolean
add_described (const Duckdb *self, DuckChunk *chunk, GstRowSchema *schema, GError **error)
{
  const DuckString *names = get_texts (self, chunk, 0).strings;
  const DuckString *types = get_texts (self, chunk, 1).strings;

  for (guint i = 0; i < self->duck->data_chunk_get_size (chunk); i++) {
    g_autofree char *name =
        g_strndup (gst_row_duckdb_get_bytes (&names[i]), names[i].inside.size);
    g_autofree char *type =
        g_strndup (gst_row_duckdb_get_bytes (&types[i]), types[i].inside.size);
    g_autofree char *native = g_strconcat (GST_ROW_DUCKDB_PREFIX, type, NULL);

    if (!gst_row_schema_add (schema,
            (GstRowColumn){
                name, gst_row_duckdb_find_type (type), .native_type = native },
            error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
describe (GstRowDb *db, const char *from, GstRowSchema *schema, GCancellable *cancellable,
    GError **error)
{
  Duckdb *self = (Duckdb *) db;
  g_autofree char *sql = g_strconcat ("DESCRIBE SELECT * FROM ", from, NULL);
  gboolean is_ok = run (self, sql, FALSE, cancellable, error);
  DuckChunk *chunk;

  while (is_ok && (is_ok = fetch (self, &chunk, cancellable, error)) && chunk != NULL) {
    is_ok = add_described (self, chunk, schema, error);
    self->duck->destroy_data_chunk (&chunk);
  }
  self->duck->destroy_result (&self->result);
  return is_ok;
}

static gboolean
start_query (GstRowDb *db, const char *columns, const char *rest,
    GCancellable *cancellable, GError **error)
{
  g_autofree char *sql = g_strdup_printf ("SELECT %s %s", columns, rest);

  if (run ((Duckdb *) db, sql, TRUE, cancellable, error))
    return TRUE;
  stop_query (db);
  return FALSE;
}

static inline void
append_cell (GstRowBlock **out, Texts texts, guint row, char end)
{
  static const char escapes[256] = {
    ['\\'] = '\\', ['\t'] = 't', ['\n'] = 'n', ['\r'] = 'r'
  };
  gboolean is_null = gst_row_duckdb_is_null (texts.validity, row);
  gsize size = is_null ? 0 : texts.strings[row].inside.size;
  const char *from = is_null ? NULL : gst_row_duckdb_get_bytes (&texts.strings[row]);
  char *to = gst_row_block_reserve (out, 2 * size + sizeof "\\N");

  if (is_null)
    to = stpcpy (to, "\\N");
  for (gsize i = 0; i < size; i++) {
    char escape = escapes[(guchar) from[i]];

    if (G_UNLIKELY (escape != 0))
      *to++ = '\\';
    *to++ = escape != 0 ? escape : from[i];
  }
  *to++ = end;
  (*out)->size = to - (*out)->data;
}

static void
append_chunk (const Duckdb *self, DuckChunk *chunk, GstRowBlock **out)
{
  guint n_columns = self->duck->data_chunk_get_column_count (chunk);
  guint n_rows = self->duck->data_chunk_get_size (chunk);
  g_autofree Texts *columns = g_new (Texts, n_columns);

  for (guint i = 0; i < n_columns; i++)
    columns[i] = get_texts (self, chunk, i);
  for (guint row = 0; row < n_rows; row++)
    for (guint i = 0; i < n_columns; i++)
      append_cell (out, columns[i], row, i + 1 < n_columns ? '\t' : '\n');
}

static gboolean
read_rows (GstRowDb *db, GstRowBlock **out, GCancellable *cancellable, GError **error)
{
  Duckdb *self = (Duckdb *) db;
  DuckChunk *chunk;

  while ((*out)->size == 0) {
    if (!fetch (self, &chunk, cancellable, error))
      return FALSE;
    if (chunk == NULL)
      break;
    append_chunk (self, chunk, out);
    self->duck->destroy_data_chunk (&chunk);
  }
  return TRUE;
}

static gboolean
begin (GstRowDbLoad *load, GCancellable *cancellable, GError **error)
{
  Duckdb *self = (Duckdb *) load->db;

  if (self->why_read_only == NULL)
    return (load->key == NULL || gst_row_duckdb_await_turn (load, cancellable, error)) &&
        gst_row_db_transaction_begin (load, cancellable, error);
  fail_opening (self, self->why_read_only, error);
  return gst_row_error_set_reason (error, GST_ROW_REASON_DENIED);
}

/* A table is emptied only now, since a join on the server may have read it. */
static gboolean
add_columns (GstRowDbLoad *load, guint first, GCancellable *cancellable, GError **error)
{
  return (first > 0 || gst_row_duckdb_empty_kept_table (load, cancellable, error)) &&
      gst_row_db_transaction_add_columns (load, first, cancellable, error);
}

/* @from has texts in the columns col1, col2 and so on. */
static char *
write_insert (const GstRowDbLoad *load, const char *from)
{
  g_autofree char *target = gst_row_db_transaction_name_target (load);
  GString *sql = g_string_new (NULL);

  g_string_printf (sql, "INSERT INTO %s SELECT ", target);
  for (guint i = 0; i < load->columns->n_columns; i++) {
    g_autofree char *text = g_strdup_printf ("col%u", i + 1);
    g_autofree char *value = gst_row_duckdb_cast (load, text, &load->columns->columns[i]);

    g_string_append_printf (sql, "%s%s", i > 0 ? ", " : "", value);
  }
  g_string_append_printf (sql, " FROM %s", from);
  return g_string_free (sql, FALSE);
}

static gboolean
copy_rows (GstRowDbLoad *load, const GstRowSchema *columns, GCancellable *cancellable,
    GError **error)
{
  g_autofree char *derived = gst_row_db_quote_table (load->db, &load->derived);
  g_autoptr (GString) from = g_string_new ("(SELECT ");
  g_autofree char *insert = NULL;

  for (guint i = 0; i < columns->n_columns; i++) {
    g_autofree char *text = gst_row_db_spell_column (load->db, &columns->columns[i]);

    g_string_append_printf (from, "%s%s AS col%u", i > 0 ? ", " : "", text, i + 1);
  }
  g_string_append_printf (from, " FROM %s)", derived);
  insert = write_insert (load, from->str);
  return execute (load->db, insert, cancellable, error) ||
      gst_row_db_load_advise (load, error);
}

static gboolean
check_appender (GstRowDbLoad *load, DuckState state, GError **error)
{
  Duckdb *self = (Duckdb *) load->db;
  DuckError *cause;

  if (state == DUCK_SUCCESS)
    return TRUE;
  cause = self->duck->appender_error_data (self->appender);
  fail (self, self->duck->error_data_message (cause), NULL, error);
  self->duck->destroy_error_data (&cause);
  return gst_row_db_load_advise (load, error);
}

/* The appender gathers texts as appended_data, with the columns col1, col2 and so on, and
 * runs the statement whenever it has enough. */
static gboolean
start_rows (GstRowDbLoad *load, GCancellable *cancellable, GError **error)
{
  Duckdb *self = (Duckdb *) load->db;
  guint n_columns = load->columns->n_columns;
  g_autofree char *sql = write_insert (load, "appended_data");
  g_autofree DuckType **types = g_new (DuckType *, n_columns);
  DuckType *varchar = self->duck->create_logical_type (DUCK_TYPE_VARCHAR);
  DuckState state;

  for (guint i = 0; i < n_columns; i++)
    types[i] = varchar;
  state = self->duck->appender_create_query (
      self->connection, sql, n_columns, types, NULL, NULL, &self->appender);
  self->duck->destroy_logical_type (&varchar);
  return check_appender (load, state, error);
}

static gboolean
put_rows (
    GstRowDbLoad *load, GstRowBatch *batch, GCancellable *cancellable, GError **error)
{
  Duckdb *self = (Duckdb *) load->db;
  const GstRowDuckdbLibrary *duck = self->duck;
  g_autoptr (GstRowBlock) scratch = gst_row_block_new (0);
  DuckState state = DUCK_SUCCESS;

  for (guint row = 0; row < batch->n_rows && state == DUCK_SUCCESS; row++) {
    for (guint i = 0; i < batch->schema->n_columns && state == DUCK_SUCCESS; i++) {
      GstRowCell cell = gst_row_cell_plain (gst_row_batch_cell (batch, row, i), &scratch);

      state = gst_row_cell_is_null (cell)
          ? duck->append_null (self->appender)
          : duck->append_varchar_length (self->appender, cell.bytes, cell.size);
    }
    if (state == DUCK_SUCCESS)
      state = duck->appender_end_row (self->appender);
  }
  return check_appender (load, state, error);
}

static gboolean
end_rows (GstRowDbLoad *load, GCancellable *cancellable, GError **error)
{
  Duckdb *self = (Duckdb *) load->db;

  if (!check_appender (load, self->duck->appender_flush (self->appender), error))
    return FALSE;
  self->duck->appender_destroy (&self->appender);
  return TRUE;
}

/* An index finds some repeated keys only now. */
static gboolean
commit (GstRowDbLoad *load, GCancellable *cancellable, GError **error)
{
  return gst_row_db_transaction_commit (load, cancellable, error) ||
      (load->dependents != NULL && gst_row_db_load_advise (load, error));
}

/* An appender flushes as it goes, so it has to go within the transaction. */
static void
clean_up (GstRowDbLoad *load)
{
  Duckdb *self = (Duckdb *) load->db;

  self->duck->appender_destroy (&self->appender);
  if (!load->is_committed)
    execute (load->db, "ROLLBACK", NULL, NULL);
  gst_row_duckdb_end_turn (load);
}

static const GstRowDbLoader loader = {
  .upserter = &gst_row_duckdb_upserter,
  .list_dependents = gst_row_duckdb_list_dependents,
  .begin = begin,
  .add_columns = add_columns,
  .start_rows = start_rows,
  .put_rows = put_rows,
  .end_rows = end_rows,
  .copy_rows = copy_rows,
  .finish = gst_row_duckdb_note_decimals,
  .comment = gst_row_db_transaction_comment,
  .commit = commit,
  .clean_up = clean_up,
};

const GstRowDbClass gst_row_duckdb_class = {
  .kind = GST_ROW_DB_DUCKDB,
  .size = sizeof (Duckdb),
  .dialect = &gst_row_duckdb_dialect,
  .loader = &loader,
  .planner = &gst_row_db_standard_planner,
  .connect = open_session,
  .resume = resume,
  .clear = clear,
  .execute = execute,
  .describe = describe,
  .refine = gst_row_duckdb_find_decimals,
  .start_query = start_query,
  .read_rows = read_rows,
  .stop_query = stop_query,
};
