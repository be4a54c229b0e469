/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* ClickHouse has no transactions, and turns a value that does not fit its type into
 * another without a word. So the rows go as text to a table of their own, with the
 * columns c0, c1 and so on, and move on only when each value has been seen to survive its
 * cast.
 *
 * A new table is built beside the old one and takes its name. An append is one INSERT. */
#include <errno.h>
#include <math.h>

#include "db/clickhouse/clickhouse.h"
#include "row/batch-builder.h"

#define INSERT_SIZE ((gsize) 8 << 20)

#define A_DAY_AGO "now() - 86400"

/* With one thread, rows keep their order from table to table. */
#define ENGINE "ENGINE = MergeTree() ORDER BY tuple()"
#define IN_ORDER "SETTINGS max_threads = 1"

static char *
name_staging (const GstRowDbLoad *load, const char *suffix)
{
  g_autofree char *name = g_strconcat (load->staging.name, suffix, NULL);

  return gst_row_db_quote_table (
      load->db, &(GstRowDbTable){ load->staging.schema, name });
}

/* Drops the staging tables that killed loads have left, as far as this user may. One that
 * ends in _old may be all that is left of a table, and one has the time 0 while another
 * load creates it. */
static void
drop_stale_staging (GstRowDbLoad *load, GCancellable *cancellable)
{
  g_autofree char *database = gst_row_clickhouse_name_database (&load->table);
  g_autofree char *sql = g_strdup_printf (
      "SELECT name FROM system.tables WHERE database = %s "
      "AND match(name, '^" GST_ROW_DB_STAGING_PREFIX "[0-9a-f_]{36}(_text|_rows)?$') "
      "AND metadata_modification_time > toDateTime(0) "
      "AND metadata_modification_time < " A_DAY_AGO " AND name NOT IN (SELECT table "
      "FROM system.parts WHERE database = %s AND modification_time >= " A_DAY_AGO ")",
      database, database);
  g_autoptr (GPtrArray) rows =
      gst_row_clickhouse_fetch ((GstRowClickhouse *) load->db, sql, cancellable, NULL);

  for (guint i = 0; rows != NULL && i < rows->len; i++) {
    g_autofree char *name = gst_row_db_quote_table (
        load->db, &(GstRowDbTable){ load->table.schema, *(GStrv) rows->pdata[i] });

    gst_row_db_executef (load->db, cancellable, NULL, "DROP TABLE IF EXISTS %s", name);
  }
}

static gboolean
begin (GstRowDbLoad *load, GCancellable *cancellable, GError **error)
{
  drop_stale_staging (load, cancellable);
  ((GstRowClickhouse *) load->db)->insert = gst_row_block_new (0);
  return TRUE;
}

static gboolean
add_columns (GstRowDbLoad *load, guint first, GCancellable *cancellable, GError **error)
{
  g_autofree char *texts = name_staging (load, "_text");
  g_autoptr (GString) list = g_string_new (NULL);

  for (guint i = first; i < load->columns->n_columns; i++)
    g_string_append_printf (list, "%s%sc%u Nullable(String)", i > first ? ", " : "",
        first > 0 ? "ADD COLUMN " : "", i);
  return gst_row_db_executef (load->db, cancellable, error,
      first > 0 ? "ALTER TABLE %s %s" : "CREATE TABLE %s (%s) " ENGINE, texts, list->str);
}

static gboolean
start_rows (GstRowDbLoad *load, GCancellable *cancellable, GError **error)
{
  GstRowClickhouse *self = (GstRowClickhouse *) load->db;
  g_autofree char *texts = name_staging (load, "_text");
  g_autoptr (GString) sql = g_string_new (NULL);

  /* Without a header, current servers take a first row that looks like one for it. */
  g_string_printf (sql, "INSERT INTO %s FORMAT TabSeparatedWithNames\n", texts);
  for (guint i = 0; i < load->columns->n_columns; i++)
    g_string_append_printf (
        sql, "c%u%c", i, i + 1 < load->columns->n_columns ? '\t' : '\n');
  self->insert->size = 0;
  gst_row_block_append (&self->insert, sql->str, sql->len);
  self->insert_start = self->insert->size;
  return TRUE;
}

static gboolean
send_rows (GstRowDbLoad *load, GCancellable *cancellable, GError **error)
{
  GstRowClickhouse *self = (GstRowClickhouse *) load->db;

  if (self->insert->size == self->insert_start)
    return TRUE;
  gst_row_clickhouse_post (
      self, self->insert->data, self->insert->size, GST_ROW_CLICKHOUSE_INSERT);
  self->insert->size = self->insert_start;
  return gst_row_clickhouse_complete (self, cancellable, error);
}

/* The server's reading of a float can be off in the last digits, so it gets the bits. */
static gboolean
spell_bits (GstRowCell *cell, GstRowBlock **scratch)
{
  char *text = gst_row_block_reserve (scratch, cell->size + 2 * sizeof (double)), *end;
  gsize size = gst_row_cell_unescape (*cell, text);
  double number;
  guint64 bits;

  text[size] = '\0';
  number = g_ascii_strtod (text, &end);
  if (size == 0 || end != text + size || (errno == ERANGE && isinf (number)))
    return FALSE;
  memcpy (&bits, &number, sizeof bits);
  size = g_snprintf (
      text, 2 * sizeof bits + 1, "%016" G_GINT64_MODIFIER "x", GUINT64_SWAP_LE_BE (bits));
  *cell = (GstRowCell){ text, size, GST_ROW_SPELLING_TEXT };
  return TRUE;
}

static gboolean
fail_on_value (const GstRowDbLoad *load, const GstRowColumn *column, const char *value,
    GError **error)
{
  g_autofree char *name = gst_row_quote (column->name, -1);
  g_autofree char *type = gst_row_clickhouse_dialect.name_type (column);

  gst_row_set_error (error, VALUE,
      "{input:%s}: the column %s, of type %s, cannot hold %s.", load->db->name, name,
      type, value);
  return gst_row_db_load_advise (load, error);
}

static GstRowBatch *
respell_cells (const GstRowDbLoad *load, GstRowBatch *batch, GError **error)
{
  g_autoptr (GstRowBuilder) builder = gst_row_builder_new ();
  g_autoptr (GstRowBlock) scratch = gst_row_block_new (0);
  const GstRowColumn *columns = load->columns->columns;

  for (guint row = 0; row < batch->n_rows; row++) {
    for (guint i = 0; i < batch->schema->n_columns; i++) {
      GstRowCell cell = gst_row_batch_cell (batch, row, i);

      if (cell.size == 0 && gst_row_db_takes_empty_for_null (&columns[i]))
        cell = GST_ROW_CELL_NULL;
      if (columns[i].type == GST_ROW_COLUMN_TYPE_FLOAT && !gst_row_cell_is_null (cell) &&
          !spell_bits (&cell, &scratch)) {
        g_autofree char *value = gst_row_cell_describe (cell);

        fail_on_value (load, &columns[i], value, error);
        return NULL;
      }
      gst_row_builder_set (builder, i, cell);
    }
    gst_row_builder_end_row (builder);
  }
  return gst_row_builder_finish (builder, batch->schema);
}

static gboolean
needs_respelling (const GstRowSchema *schema)
{
  for (guint i = 0; i < schema->n_columns; i++)
    if (schema->columns[i].type == GST_ROW_COLUMN_TYPE_FLOAT ||
        gst_row_db_takes_empty_for_null (&schema->columns[i]))
      return TRUE;
  return FALSE;
}

static gboolean
put_rows (
    GstRowDbLoad *load, GstRowBatch *batch, GCancellable *cancellable, GError **error)
{
  GstRowClickhouse *self = (GstRowClickhouse *) load->db;
  g_autoptr (GstRowBatch) rows = needs_respelling (load->columns)
      ? respell_cells (load, batch, error)
      : gst_row_batch_ref (batch);

  return rows != NULL && gst_row_db_format_rows (rows, &self->insert, error) &&
      (self->insert->size < INSERT_SIZE || send_rows (load, cancellable, error));
}

/* A float goes as its bits, as in spell_bits(). */
static gboolean
copy_rows (GstRowDbLoad *load, const GstRowSchema *columns, GCancellable *cancellable,
    GError **error)
{
  g_autofree char *texts = name_staging (load, "_text");
  g_autofree char *derived = gst_row_db_quote_table (load->db, &load->derived);
  g_autoptr (GString) list = g_string_new (NULL);

  for (guint i = 0; i < columns->n_columns; i++) {
    g_autofree char *name = gst_row_db_quote_name (load->db, columns->columns[i].name);
    g_autofree char *text = load->columns->columns[i].type == GST_ROW_COLUMN_TYPE_FLOAT
        ? g_strdup_printf ("hex(reinterpretAsFixedString(toFloat64(%s)))", name)
        : gst_row_db_spell (load->db, name, &columns->columns[i]);

    g_string_append_printf (
        list, "%s%s AS %s%u", i > 0 ? ", " : "", text, load->staging.name, i);
  }
  return gst_row_db_executef (load->db, cancellable, error,
      "INSERT INTO %s SELECT %s FROM %s " IN_ORDER, texts, list->str, derived);
}

/* Whether @column has to keep the type that it has in the table. */
static gboolean
has_old_type (const GstRowDbLoad *load, const GstRowColumn *column)
{
  return load->existing != NULL ||
      (load->old != NULL && column->native_type != NULL &&
          g_strcmp0 (column->native_type,
              gst_row_schema_describe (load->old, column->name)->native_type) == 0);
}

/* Adds the cast of column @index to @casts, and its definition to @definitions if the
 * table is new. */
static gboolean
plan_column (GstRowDbLoad *load, guint index, GString *casts, GString *definitions,
    GCancellable *cancellable, GError **error)
{
  const GstRowColumn *column = &load->columns->columns[index];
  g_autofree char *texts = name_staging (load, "_text");
  g_auto (GstRowClickhouseFit) fit = { 0 };
  const char *comma = index > 0 ? ", " : "";

  if (!gst_row_clickhouse_fit (&fit, (GstRowClickhouse *) load->db, texts, index, column,
          !has_old_type (load, column), cancellable, error))
    return FALSE;
  if (fit.misfit != NULL)
    return fail_on_value (load, column, fit.misfit, error);
  g_string_append_printf (casts, "%s%s AS v%u", comma, fit.cast, index);
  g_string_append_printf (definitions, "%s%s", comma, fit.definition);
  return TRUE;
}

/* Some settings make the server leave rows out without an error. */
static gboolean
check_count (
    GstRowDbLoad *load, const char *table, GCancellable *cancellable, GError **error)
{
  g_autofree char *sql = g_strconcat ("SELECT count() FROM ", table, NULL);
  g_autoptr (GPtrArray) rows =
      gst_row_clickhouse_fetch ((GstRowClickhouse *) load->db, sql, cancellable, error);
  guint64 count;

  if (rows == NULL)
    return FALSE;
  count = rows->len > 0 ? g_ascii_strtoull (*(GStrv) rows->pdata[0], NULL, 10) : 0;
  return count == load->n_rows ||
      gst_row_fail (error, DATABASE,
          "{input:%s}: the server has %" G_GUINT64_FORMAT " of the %" G_GUINT64_FORMAT
          " rows that were sent.\n"
          "Check the settings of the URI and the user, and that the URI leads to one server.",
          load->db->name, count, load->n_rows);
}

static gboolean
appends (const GstRowDbLoad *load)
{
  return load->existing != NULL && !load->replaces;
}

static gboolean
finish (GstRowDbLoad *load, GCancellable *cancellable, GError **error)
{
  GstRowDb *db = load->db;
  g_autoptr (GString) casts = g_string_new (NULL), definitions = g_string_new (NULL);
  g_autofree char *texts = name_staging (load, "_text"), *typed = name_staging (load, "");
  g_autofree char *table = gst_row_db_quote_table (db, &load->table);
  g_autofree char *names =
      gst_row_db_list_names (load->columns, gst_row_clickhouse_dialect.quote_name);
  g_autofree char *insert = NULL, *create = NULL;

  if (load->columns->n_columns == 0)
    return TRUE;
  if (!check_count (load, texts, cancellable, error))
    return FALSE;
  for (guint i = 0; i < load->columns->n_columns; i++)
    if (!plan_column (load, i, casts, definitions, cancellable, error))
      return FALSE;

  /* A replicated table would drop rows that are like those of an earlier load. */
  insert = g_strdup_printf ("INSERT INTO %s (%s) SELECT %s FROM %s " IN_ORDER
                            ", insert_distributed_sync = 1, insert_deduplicate = 0",
      appends (load) ? table : typed, names, casts->str, texts);
  if (appends (load)) {
    ((GstRowClickhouse *) db)->append = g_steal_pointer (&insert);
    return TRUE;
  }
  create = load->existing != NULL
      ? g_strdup_printf ("CREATE TABLE %s AS %s", typed, table)
      : g_strdup_printf ("CREATE TABLE %s (%s) " ENGINE, typed, definitions->str);
  if (!gst_row_db_execute (db, create, cancellable, error))
    return FALSE;
  /* Constraints refuse rows, and some engines fold those that have one key. */
  if (gst_row_db_execute (db, insert, cancellable, error) &&
      check_count (load, typed, cancellable, error))
    return TRUE;
  return load->dependents != NULL && gst_row_db_load_advise (load, error);
}

/* Old servers have comments only on columns, so the first one's stands for the table's.
 */
static gboolean
comment (GstRowDbLoad *load, const char *text, GCancellable *cancellable, GError **error)
{
  const GstRowColumn *column = &load->columns->columns[0];
  g_autofree char *table = name_staging (load, "");
  g_autofree char *name = gst_row_db_quote_name (load->db, column->name);
  g_autofree char *whole = g_strdup_printf (GST_ROW_CLICKHOUSE_COMMENT "%s %s",
      gst_row_clickhouse_comments[MAX (column->type, GST_ROW_COLUMN_TYPE_TEXT)], text);
  g_autofree char *quoted = gst_row_db_quote_text (load->db, whole);

  return gst_row_db_executef (load->db, cancellable, error,
      "ALTER TABLE %s COMMENT COLUMN %s %s", table, name, quoted);
}

/* Whether the last exception says that the server, the database's engine or its file
 * system lacks a statement. */
static gboolean
is_unsupported (const GstRowClickhouse *self)
{
  return self->code == 1 /* UNSUPPORTED_METHOD */ ||
      self->code == 48 /* NOT_IMPLEMENTED */ || self->code == 62 /* SYNTAX_ERROR */;
}

/* Once begun it is not cancelled, which would leave it half done. */
static gboolean
commit (GstRowDbLoad *load, GCancellable *cancellable, GError **error)
{
  GstRowClickhouse *self = (GstRowClickhouse *) load->db;
  g_autofree char *typed = name_staging (load, ""), *old = name_staging (load, "_old");
  g_autofree char *table = gst_row_db_quote_table (load->db, &load->table);
  g_autoptr (GError) failure = NULL;

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;
  if (appends (load))
    return self->append == NULL ||
        gst_row_db_execute (load->db, self->append, NULL, error);
  if (!load->replaces)
    return gst_row_db_executef (
        load->db, NULL, error, "RENAME TABLE %s TO %s", typed, table);
  if (gst_row_db_executef (
          load->db, NULL, &failure, "EXCHANGE TABLES %s AND %s", typed, table))
    return TRUE;
  if (!is_unsupported (self)) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return FALSE;
  }
  return gst_row_db_executef (
      load->db, NULL, error, "RENAME TABLE %s TO %s, %s TO %s", table, old, typed, table);
}

static void
drop_staging (GstRowDbLoad *load, const char *suffix)
{
  g_autofree char *name = name_staging (load, suffix);

  gst_row_db_executef (load->db, NULL, NULL, "DROP TABLE IF EXISTS %s", name);
}

static void
clean_up (GstRowDbLoad *load)
{
  GstRowClickhouse *self = (GstRowClickhouse *) load->db;

  if (load->columns->n_columns > 0) {
    drop_staging (load, "_text");
    drop_staging (load, "");
    if (!load->is_committed)
      drop_staging (load, "_rows");
    /* After a rename that failed halfway, the old table is all that there is. */
    if (load->replaces && load->is_committed)
      drop_staging (load, "_old");
  }
  g_clear_pointer (&self->insert, gst_row_owner_unref);
  g_clear_pointer (&self->append, g_free);
}

const GstRowDbLoader gst_row_clickhouse_loader = {
  .list_dependents = gst_row_clickhouse_list_dependents,
  .begin = begin,
  .add_columns = add_columns,
  .start_rows = start_rows,
  .put_rows = put_rows,
  .end_rows = send_rows,
  .copy_rows = copy_rows,
  .finish = finish,
  .comment = comment,
  .commit = commit,
  .clean_up = clean_up,
};
