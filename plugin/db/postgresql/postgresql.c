/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* PostgreSQL through libpq. Rows travel as COPY's text, in both directions.
 *
 * Behind a pooler, a session is ours only for one transaction. So settings are local to
 * a transaction, and whatever depends on them runs in one. */
#include "db/postgresql/postgresql.h"

/* Types from this number on were made by users, and other databases do not have them. */
#define FIRST_USER_TYPE 16384

static const GstRowTypeName type_names[] = {
  { ".*\\[]$", GST_ROW_COLUMN_TYPE_TEXT },
  { "boolean$", GST_ROW_COLUMN_TYPE_BOOLEAN },
  { "(smallint|integer|bigint|oid)$", GST_ROW_COLUMN_TYPE_INTEGER },
  { "(real|double precision)$", GST_ROW_COLUMN_TYPE_FLOAT },
  { "numeric", GST_ROW_COLUMN_TYPE_DECIMAL },
  { "date$", GST_ROW_COLUMN_TYPE_DATE },
  { "timestamp.* without ", GST_ROW_COLUMN_TYPE_TIMESTAMP },
  { "timestamp", GST_ROW_COLUMN_TYPE_TIMESTAMP_TZ },
  { "bytea$", GST_ROW_COLUMN_TYPE_BINARY },
  { "jsonb?$", GST_ROW_COLUMN_TYPE_JSON },
  { NULL, GST_ROW_COLUMN_TYPE_TEXT },
};

#define SETTINGS \
  "SET LOCAL DateStyle = ISO; SET LOCAL IntervalStyle = postgres; " \
  "SET LOCAL TimeZone = 'UTC'; SET LOCAL extra_float_digits = 3; " \
  "SET LOCAL bytea_output = hex; " /* A reader may pause after the server has sent its \
                                      last row. */ \
  "SET LOCAL idle_in_transaction_session_timeout = 0; " /* Otherwise the scan of a large \
                                                           table starts where another \
                                                           one is, or stopped. */ \
  "SET LOCAL synchronize_seqscans = off; "

/* A cancel is lost if it overtakes its statement. With this, which some servers lack, the
 * statement still ends when the connection does. */
#define CHECK_CLIENT "SELECT set_config('client_connection_check_interval', '1s', true)"

/* Outside a transaction there is no such check, so a cancel is sent until it is answered.
 */
#define MAX_CANCELS 10
#define CANCEL_INTERVAL_US (G_USEC_PER_SEC / 5)

/* Cancels the statement, if one runs. A server that waits to send notices that only when
 * the connection closes. */
static void
abandon (GstRowDb *db)
{
  GstRowPostgresql *self = (GstRowPostgresql *) db;
  PGcancel *request;
  char ignored[256];

  if (self->state == GST_ROW_POSTGRESQL_IDLE)
    return;
  request = PQgetCancel (self->connection);
  for (guint n_sent = 1; request != NULL && PQcancel (request, ignored, sizeof ignored);
       n_sent++)
    if (n_sent == MAX_CANCELS || self->state != GST_ROW_POSTGRESQL_ASKED ||
        gst_row_postgresql_wait (self, G_IO_IN, CANCEL_INTERVAL_US, NULL, NULL))
      break;
  PQfreeCancel (request);
  g_clear_pointer (&self->connection, PQfinish);
  self->state = GST_ROW_POSTGRESQL_IDLE;
}

static gboolean
fail_on_connection (GstRowPostgresql *self, GError **error)
{
  return gst_row_db_fail (&self->parent,
      self->connection != NULL ? PQerrorMessage (self->connection)
                               : "the connection was closed to cancel a statement.",
      error);
}

/* Class 22 is "data exception"; then come an undefined table or schema, a missing
 * privilege and a read-only transaction. */
static GstRowReason
find_reason (const char *sqlstate)
{
  if (sqlstate != NULL && g_str_has_prefix (sqlstate, "22"))
    return GST_ROW_REASON_SERVER_VALUE;
  if (g_strcmp0 (sqlstate, "42P01") == 0 || g_strcmp0 (sqlstate, "3F000") == 0)
    return GST_ROW_REASON_NO_SUCH_TABLE;
  if (g_strcmp0 (sqlstate, "42501") == 0 || g_strcmp0 (sqlstate, "25006") == 0)
    return GST_ROW_REASON_DENIED;
  return GST_ROW_REASON_OTHER;
}

static gboolean
fail_on_result (GstRowPostgresql *self, const PGresult *result, GError **error)
{
  static const char fields[] = { PG_DIAG_MESSAGE_DETAIL, PG_DIAG_CONTEXT,
    PG_DIAG_MESSAGE_HINT };
  const char *primary = PQresultErrorField (result, PG_DIAG_MESSAGE_PRIMARY);
  g_autoptr (GString) cause = g_string_new (primary);

  if (primary == NULL)
    return fail_on_connection (self, error);
  for (guint i = 0; i < G_N_ELEMENTS (fields); i++)
    if (PQresultErrorField (result, fields[i]) != NULL)
      g_string_append_printf (cause, " (%s)", PQresultErrorField (result, fields[i]));
  gst_row_db_fail (&self->parent, cause->str, error);
  return gst_row_error_set_reason (
      error, find_reason (PQresultErrorField (result, PG_DIAG_SQLSTATE)));
}

static gboolean
exchange (GstRowPostgresql *self, GIOCondition condition, GCancellable *cancellable,
    GError **error)
{
  if (gst_row_postgresql_wait (self, condition, -1, cancellable, error) &&
      (PQconsumeInput (self->connection) || fail_on_connection (self, error)))
    return TRUE;
  abandon (&self->parent);
  return FALSE;
}

/* Sees through a call to libpq that queues something to send, and gave @is_queued. */
static gboolean
flush (
    GstRowPostgresql *self, gboolean is_queued, GCancellable *cancellable, GError **error)
{
  int status = -1;

  if (is_queued && self->state == GST_ROW_POSTGRESQL_IDLE)
    self->state = GST_ROW_POSTGRESQL_ASKED;
  while (is_queued && (status = PQflush (self->connection)) > 0)
    if (!exchange (self, G_IO_IN | G_IO_OUT, cancellable, error))
      return FALSE;
  return status == 0 || fail_on_connection (self, error);
}

/* The outcome of the statement that was sent, which may be that a copy has begun. */
static PGresult *
await_result (GstRowPostgresql *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (PGresult) first = NULL;

  for (self->state = GST_ROW_POSTGRESQL_ASKED; self->state == GST_ROW_POSTGRESQL_ASKED;) {
    g_autoptr (PGresult) next = NULL;
    gboolean has_failed = first != NULL && PQresultStatus (first) == PGRES_FATAL_ERROR;

    while (PQisBusy (self->connection)) {
      if (exchange (self, G_IO_IN, cancellable, has_failed ? NULL : error))
        continue;
      /* A server's last words say more than that it has gone. */
      if (has_failed)
        fail_on_result (self, first, error);
      return NULL;
    }
    next = PQgetResult (self->connection);
    if (next == NULL)
      self->state = GST_ROW_POSTGRESQL_IDLE;
    else if (PQresultStatus (next) == PGRES_COPY_IN ||
        PQresultStatus (next) == PGRES_COPY_OUT)
      self->state = GST_ROW_POSTGRESQL_COPYING;
    if (first == NULL ||
        (!has_failed && next != NULL && PQresultStatus (next) == PGRES_FATAL_ERROR)) {
      PQclear (first);
      first = g_steal_pointer (&next);
    }
  }

  if (PQresultStatus (first) != PGRES_FATAL_ERROR)
    return g_steal_pointer (&first);
  fail_on_result (self, first, error);
  return NULL;
}

static gboolean
await_success (GstRowPostgresql *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (PGresult) result = await_result (self, cancellable, error);

  return result != NULL;
}

/* Unlike PQsendQuery(), this takes one statement only. */
static gboolean
send_statement (
    GstRowPostgresql *self, const char *sql, GCancellable *cancellable, GError **error)
{
  return flush (self,
      PQsendQueryParams (self->connection, sql, 0, NULL, NULL, NULL, NULL, 0),
      cancellable, error);
}

static gboolean
execute (GstRowDb *db, const char *sql, GCancellable *cancellable, GError **error)
{
  GstRowPostgresql *self = (GstRowPostgresql *) db;

  return send_statement (self, sql, cancellable, error) &&
      await_success (self, cancellable, error);
}

static gboolean
open_session (GstRowDb *db, const GstRowDbAddress *address, GCancellable *cancellable,
    GError **error)
{
  GstRowPostgresql *self = (GstRowPostgresql *) db;

  if (!gst_row_postgresql_log_in (self, address, cancellable, error))
    return FALSE;
  self->can_check_client = execute (db, CHECK_CLIENT, cancellable, NULL);
  self->is_utf8 =
      g_strcmp0 (PQparameterStatus (self->connection, "server_encoding"), "UTF8") == 0;
  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}

/* A firewall that has dropped the connection gives no answer at all. */
static gboolean
execute_in_time (GstRowPostgresql *self, const char *sql, GCancellable *cancellable)
{
  gboolean is_ok = send_statement (self, sql, cancellable, NULL) &&
      gst_row_postgresql_wait (self, G_IO_IN,
          (gint64) GST_ROW_DB_CONNECT_SECONDS * G_USEC_PER_SEC, cancellable, NULL) &&
      await_success (self, cancellable, NULL);

  self->state = GST_ROW_POSTGRESQL_IDLE; /* there is nothing worth cancelling */
  return is_ok;
}

static gboolean
is_in_transaction (const GstRowPostgresql *self)
{
  PGTransactionStatusType status = PQtransactionStatus (self->connection);

  return status == PQTRANS_INTRANS || status == PQTRANS_INERROR;
}

static gboolean
begin_transaction (
    GstRowPostgresql *self, const char *mode, GCancellable *cancellable, GError **error)
{
  g_autofree char *sql = g_strdup_printf (
      "BEGIN %s; " SETTINGS "%s", mode, self->can_check_client ? CHECK_CLIENT : "");

  return flush (self, PQsendQuery (self->connection, sql), cancellable, error) &&
      await_success (self, cancellable, error);
}

/* A load reads within its own transaction. */
static gboolean
begin_reading (GstRowPostgresql *self, GCancellable *cancellable, GError **error)
{
  self->is_reading = !is_in_transaction (self);
  return !self->is_reading || begin_transaction (self, "", cancellable, error);
}

static void
end_reading (GstRowDb *db)
{
  GstRowPostgresql *self = (GstRowPostgresql *) db;

  abandon (db);
  if (self->is_reading && is_in_transaction (self))
    execute_in_time (self, "COMMIT", NULL);
  self->is_reading = FALSE;
}

static gboolean
resume (GstRowDb *db, GCancellable *cancellable)
{
  GstRowPostgresql *self = (GstRowPostgresql *) db;

  return PQtransactionStatus (self->connection) == PQTRANS_IDLE &&
      execute_in_time (self, "SELECT 1", cancellable);
}

static void
clear (GstRowDb *db)
{
  abandon (db);
  PQfinish (((GstRowPostgresql *) db)->connection);
}

/* A row with the name of each column's type. */
static PGresult *
name_types (GstRowPostgresql *self, const PGresult *columns, GCancellable *cancellable,
    GError **error)
{
  g_autoptr (GString) sql = g_string_new ("SELECT ");

  for (int i = 0; i < PQnfields (columns); i++)
    g_string_append_printf (sql, "%sformat_type(%u, %d)", i > 0 ? ", " : "",
        PQftype (columns, i), PQfmod (columns, i));
  return send_statement (self, sql->str, cancellable, error)
      ? await_result (self, cancellable, error)
      : NULL;
}

static gboolean
add_described (GstRowPostgresql *self, const char *from, GstRowSchema *schema,
    GCancellable *cancellable, GError **error)
{
  g_autofree char *sql = g_strdup_printf ("SELECT * FROM %s AS q", from);
  g_autoptr (PGresult) columns = NULL, types = NULL;

  if (!flush (
          self, PQsendPrepare (self->connection, "", sql, 0, NULL), cancellable, error) ||
      !await_success (self, cancellable, error) ||
      !flush (self, PQsendDescribePrepared (self->connection, ""), cancellable, error) ||
      !(columns = await_result (self, cancellable, error)) ||
      !(types = name_types (self, columns, cancellable, error)))
    return FALSE;

  for (int i = 0; i < PQnfields (columns); i++) {
    const char *type = PQgetvalue (types, 0, i);
    g_autofree char *native = g_strconcat (GST_ROW_POSTGRESQL_PREFIX, type, NULL);
    GstRowColumn column = { PQfname (columns, i), GST_ROW_COLUMN_TYPE_TEXT };

    if (PQftype (columns, i) < FIRST_USER_TYPE)
      column = (GstRowColumn){ column.name, gst_row_find_type (type_names, type),
        .native_type = native };
    if (!gst_row_schema_add (schema, column, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
describe (GstRowDb *db, const char *from, GstRowSchema *schema, GCancellable *cancellable,
    GError **error)
{
  GstRowPostgresql *self = (GstRowPostgresql *) db;
  gboolean is_ok = begin_reading (self, cancellable, error) &&
      add_described (self, from, schema, cancellable, error);

  end_reading (db);
  return is_ok;
}

static gboolean
start_query (GstRowDb *db, const char *columns, const char *rest,
    GCancellable *cancellable, GError **error)
{
  g_autofree char *sql = g_strdup_printf ("COPY (SELECT %s %s) TO STDOUT", columns, rest);

  return begin_reading ((GstRowPostgresql *) db, cancellable, error) &&
      send_statement ((GstRowPostgresql *) db, sql, cancellable, error);
}

static gboolean
read_rows (GstRowDb *db, GstRowBlock **out, GCancellable *cancellable, GError **error)
{
  GstRowPostgresql *self = (GstRowPostgresql *) db;
  gboolean has_looked = FALSE; /* for more, since the last row */

  if (self->state == GST_ROW_POSTGRESQL_ASKED &&
      !await_success (self, cancellable, error))
    return FALSE;

  while (
      self->state == GST_ROW_POSTGRESQL_COPYING && (*out)->size < GST_ROW_DB_READ_SIZE) {
    char *row;
    int size = PQgetCopyData (self->connection, &row, TRUE);

    if (size > 0) {
      gst_row_block_append (out, row, size);
      PQfreemem (row);
      has_looked = FALSE;
    } else if (size < 0) {
      return await_success (self, cancellable, error);
    } else if ((*out)->size == 0) {
      if (!exchange (self, G_IO_IN, cancellable, error))
        return FALSE;
    } else if (has_looked) {
      break;
    } else if (!(has_looked = PQconsumeInput (self->connection))) {
      return fail_on_connection (self, error);
    }
  }
  return TRUE;
}

static gboolean
check_name (const GstRowDb *db, const char *name, GError **error)
{
  g_autofree char *quoted = gst_row_quote (name, -1);

  return strlen (name) <= GST_ROW_POSTGRESQL_MAX_NAME_SIZE ||
      gst_row_fail (error, LIMIT,
          "{input:%s}: the name %s is longer than PostgreSQL's %d bytes.\nChoose a shorter one.",
          db->name, quoted, GST_ROW_POSTGRESQL_MAX_NAME_SIZE);
}

/* The search path may find a table in another schema than the one where it puts new ones.
 */
static gboolean
find_schema (GstRowDbLoad *load, GCancellable *cancellable, GError **error)
{
  GstRowPostgresql *self = (GstRowPostgresql *) load->db;
  g_autofree char *name = gst_row_db_quote_name (load->db, load->table.name);
  g_autofree char *text = gst_row_db_quote_text (load->db, name);
  g_autofree char *sql = g_strdup_printf (
      "SELECT nspname FROM pg_namespace "
      "WHERE oid = (SELECT relnamespace FROM pg_class WHERE oid = %s::regclass)",
      text);
  g_autoptr (PGresult) result = NULL;

  if (!send_statement (self, sql, cancellable, error) ||
      !(result = await_result (self, cancellable, error)))
    return FALSE;
  load->staging.schema = load->table.schema = g_strdup (PQgetvalue (result, 0, 0));
  return TRUE;
}

static gboolean
begin (GstRowDbLoad *load, GCancellable *cancellable, GError **error)
{
  /* Once an upsert has its lock, it has to see the rows of the one that it waited for. */
  const char *mode = load->key != NULL ? "ISOLATION LEVEL READ COMMITTED" : "";

  /* That needs no right to create tables beside one that exists. */
  load->derived.schema = "pg_temp";
  return check_name (load->db, load->table.name, error) &&
      (!load->replaces || load->table.schema != NULL ||
          find_schema (load, cancellable, error)) &&
      begin_transaction ((GstRowPostgresql *) load->db, mode, cancellable, error) &&
      (!load->replaces || gst_row_postgresql_find_dependents (load, cancellable, error));
}

static gboolean
add_columns (GstRowDbLoad *load, guint first, GCancellable *cancellable, GError **error)
{
  g_autofree char *staging = gst_row_db_quote_table (load->db, &load->staging);

  for (guint i = first; i < load->columns->n_columns; i++)
    if (!check_name (load->db, load->columns->columns[i].name, error))
      return FALSE;
  /* A publication of all tables would send the staged rows to subscribers, which stop at
   * a table that they lack. It leaves out unlogged ones. */
  return gst_row_db_transaction_add_columns (load, first, cancellable, error) &&
      (first > 0 || load->dependents == NULL ||
          gst_row_db_executef (
              load->db, cancellable, error, "ALTER TABLE %s SET UNLOGGED", staging));
}

/* The temporary table that an append goes through, or NULL if no cell needs a check. */
static char *
name_temporary (const GstRowDbLoad *load)
{
  for (guint i = 0; gst_row_db_load_is_direct (load) && i < load->columns->n_columns; i++)
    if (load->columns->columns[i].has_untyped_cells)
      return gst_row_db_quote_table (
          load->db, &(GstRowDbTable){ "pg_temp", load->staging.name });
  return NULL;
}

static gboolean
start_rows (GstRowDbLoad *load, GCancellable *cancellable, GError **error)
{
  g_autofree char *target = name_temporary (load), *columns = NULL;

  if (target == NULL) {
    target = gst_row_db_transaction_name_target (load);
  } else {
    columns = gst_row_db_transaction_define_columns (load, 0, load->columns->n_columns);
    if (!gst_row_db_executef (
            load->db, cancellable, error, "CREATE TABLE %s (%s)", target, columns))
      return FALSE;
  }
  return gst_row_db_executef (load->db, cancellable, error, "COPY %s FROM STDIN", target);
}

static gboolean
put_rows (
    GstRowDbLoad *load, GstRowBatch *batch, GCancellable *cancellable, GError **error)
{
  GstRowPostgresql *self = (GstRowPostgresql *) load->db;
  g_autoptr (GstRowBlock) rows = gst_row_block_new (GST_ROW_DB_READ_SIZE);

  return gst_row_db_format_rows (batch, &rows, error) &&
      flush (self, PQputCopyData (self->connection, rows->data, (int) rows->size) > 0,
          cancellable, error);
}

static gboolean
await_insertion (GstRowPostgresql *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (PGresult) result = await_result (self, cancellable, error);

  if (result != NULL)
    self->n_inserted += g_ascii_strtoull (PQcmdTuples (result), NULL, 10);
  return result != NULL;
}

gboolean
gst_row_postgresql_insert (
    GstRowPostgresql *self, const char *sql, GCancellable *cancellable, GError **error)
{
  return send_statement (self, sql, cancellable, error) &&
      await_insertion (self, cancellable, error);
}

static gboolean
end_rows (GstRowDbLoad *load, GCancellable *cancellable, GError **error)
{
  GstRowPostgresql *self = (GstRowPostgresql *) load->db;
  g_autofree char *temporary = name_temporary (load), *insert = NULL;
  gboolean is_direct = gst_row_db_load_is_direct (load) && temporary == NULL;

  if (!flush (self, PQputCopyEnd (self->connection, NULL) > 0, cancellable, error) ||
      !(is_direct ? await_insertion : await_success) (self, cancellable, error))
    return FALSE;
  if (temporary == NULL)
    return TRUE;
  insert = gst_row_postgresql_plan_insert (load, temporary, NULL, cancellable, error);
  return insert != NULL && gst_row_postgresql_insert (self, insert, cancellable, error) &&
      gst_row_db_executef (load->db, cancellable, error, "DROP TABLE %s", temporary);
}

/* A subquery gives the rows in the types that COPY would have read them as. */
static gboolean
copy_rows (GstRowDbLoad *load, const GstRowSchema *columns, GCancellable *cancellable,
    GError **error)
{
  g_autofree char *derived = gst_row_db_quote_table (load->db, &load->derived);
  g_autofree char *target = gst_row_db_transaction_name_target (load), *insert = NULL;
  g_autoptr (GString) rows = g_string_new ("(SELECT ");

  for (guint i = 0; i < columns->n_columns; i++) {
    const GstRowColumn *column = &load->columns->columns[i];
    g_autofree char *text = gst_row_db_spell_column (load->db, &columns->columns[i]);
    g_autofree char *type = gst_row_db_transaction_name_type (load, column);
    g_autofree char *name = gst_row_db_quote_name (load->db, column->name);

    g_string_append_printf (
        rows, "%sCAST(%s AS %s) AS %s", i > 0 ? ", " : "", text, type, name);
  }
  g_string_append_printf (rows, " FROM %s) AS derived", derived);
  if (!gst_row_db_load_is_direct (load))
    return gst_row_db_executef (load->db, cancellable, error,
        "INSERT INTO %s SELECT * FROM %s", target, rows->str);
  insert = gst_row_postgresql_plan_insert (load, rows->str, NULL, cancellable, error);
  return insert != NULL &&
      gst_row_postgresql_insert (
          (GstRowPostgresql *) load->db, insert, cancellable, error);
}

static void
clean_up (GstRowDbLoad *load)
{
  GstRowPostgresql *self = (GstRowPostgresql *) load->db;

  self->n_inserted = 0;
  g_clear_pointer (&self->refill, g_free);
  g_clear_pointer (&self->after_refill, g_ptr_array_unref);
  abandon (load->db);
  if (is_in_transaction (self))
    execute (load->db, "ROLLBACK", NULL, NULL);
}

static const GstRowDbLoader loader = {
  .stages_text = TRUE,
  .upserter = &gst_row_postgresql_upserter,
  .begin = begin,
  .add_columns = add_columns,
  .start_rows = start_rows,
  .put_rows = put_rows,
  .end_rows = end_rows,
  .copy_rows = copy_rows,
  .finish = gst_row_postgresql_finish,
  .comment = gst_row_db_transaction_comment,
  .commit = gst_row_postgresql_commit,
  .clean_up = clean_up,
};

const GstRowDbClass gst_row_postgresql_class = {
  .kind = GST_ROW_DB_POSTGRESQL,
  .size = sizeof (GstRowPostgresql),
  .dialect = &gst_row_postgresql_dialect,
  .loader = &loader,
  .planner = &gst_row_db_standard_planner,
  .connect = open_session,
  .resume = resume,
  .clear = clear,
  .execute = execute,
  .describe = describe,
  .start_query = start_query,
  .read_rows = read_rows,
  .stop_query = end_reading,
};
