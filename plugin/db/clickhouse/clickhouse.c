/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* ClickHouse through its HTTP interface, with rows as TabSeparated.
 *
 * An error in the middle of a result is plain text after the rows, under the status 200,
 * and could pass for a row. So every row gets a last column with a random mark, and a
 * line without the mark starts the error. */
#include "db/clickhouse/clickhouse.h"

#include "formats/pgcopy/pgcopy-cell.h"
#include "simd/simd.h"

#define MAX_ERROR_SIZE ((gsize) 64 << 10)

/* With more threads, the server would shuffle the parts of a table. */
#define IN_ORDER " SETTINGS max_threads = 1"

/* Of the cells that DESCRIBE gives for a column. */
enum {
  NAME_CELL = 0,
  TYPE_CELL = 1,
  KIND_CELL = 2,
  COMMENT_CELL = 4,
};

static const GstRowTypeName type_names[] = {
  { "Bool$|\\Q" GST_ROW_CLICKHOUSE_BOOLEAN "\\E$", GST_ROW_COLUMN_TYPE_BOOLEAN },
  { "(U?Int(8|16|32)|Int64)$", GST_ROW_COLUMN_TYPE_INTEGER },
  { "Float", GST_ROW_COLUMN_TYPE_FLOAT },
  { "Decimal|U?Int\\d", GST_ROW_COLUMN_TYPE_DECIMAL },
  { "Date(32)?$", GST_ROW_COLUMN_TYPE_DATE },
  { "DateTime.*'", GST_ROW_COLUMN_TYPE_TIMESTAMP_TZ },
  { "DateTime", GST_ROW_COLUMN_TYPE_TIMESTAMP },
  { NULL, GST_ROW_COLUMN_TYPE_TEXT },
};

static gboolean
execute (GstRowDb *db, const char *sql, GCancellable *cancellable, GError **error)
{
  GstRowClickhouse *self = (GstRowClickhouse *) db;

  gst_row_clickhouse_post (self, sql, strlen (sql), GST_ROW_CLICKHOUSE_STATEMENT);
  return gst_row_clickhouse_complete (self, cancellable, error);
}

static GStrv
split_row (const char *line)
{
  /* The tab gives an empty line its one cell. */
  g_autofree char *ended = g_strconcat (line, "\t", NULL);
  GStrv cells = g_strsplit (ended, "\t", -1);

  g_clear_pointer (&cells[g_strv_length (cells) - 1], g_free);
  for (GStrv cell = cells; *cell != NULL; cell++) {
    gssize size = gst_row_pgcopy_unescape (*cell, strlen (*cell), FALSE);

    (*cell)[MAX (size, 0)] = '\0';
  }
  return cells;
}

GPtrArray *
gst_row_clickhouse_fetch (
    GstRowClickhouse *self, const char *sql, GCancellable *cancellable, GError **error)
{
  g_auto (GStrv) lines = NULL;
  GPtrArray *rows;

  if (!gst_row_db_executef (
          &self->parent, cancellable, error, "%s FORMAT TabSeparated", sql))
    return NULL;
  rows = g_ptr_array_new_with_free_func ((GDestroyNotify) g_strfreev);
  lines = g_strsplit (self->response->str, "\n", -1);
  for (GStrv line = lines; line[0] != NULL && line[1] != NULL; line++)
    g_ptr_array_add (rows, split_row (*line));
  return rows;
}

static gboolean
open_session (GstRowDb *db, const GstRowDbAddress *address, GCancellable *cancellable,
    GError **error)
{
  GstRowClickhouse *self = (GstRowClickhouse *) db;
  g_autoptr (GError) failure = NULL;

  if (!gst_row_clickhouse_http_init (self, address, error) ||
      !gst_row_clickhouse_demand_all_rows (self, cancellable, error))
    return FALSE;
  self->may_set = execute (
      db, "SELECT timezone()" IN_ORDER " FORMAT TabSeparated", cancellable, &failure);
  if (self->may_set) {
    db->in_order = IN_ORDER;
  } else if (!gst_row_error_has_reason (failure, GST_ROW_REASON_DENIED)) {
    g_propagate_error (error, g_steal_pointer (&failure));
    return FALSE;
  } else if (!execute (db, "SELECT timezone() FORMAT TabSeparated", cancellable, error)) {
    return FALSE;
  }
  self->is_in_utc = g_str_has_suffix (self->response->str, "UTC\n");
  return TRUE;
}

static void
clear (GstRowDb *db)
{
  gst_row_clickhouse_http_clear ((GstRowClickhouse *) db);
}

static GstRowColumnType
find_type (const GstRowClickhouse *self, const GstRowColumn *column, const char *comment)
{
  g_autofree char *base = gst_row_clickhouse_get_base_type (column);
  g_autofree char *word = g_strndup (comment, strcspn (comment, " "));
  GstRowColumnType type = gst_row_find_type (type_names, base);

  if (g_str_has_prefix (word, GST_ROW_CLICKHOUSE_COMMENT))
    for (guint i = 0; gst_row_clickhouse_comments[i] != NULL; i++)
      if (g_str_equal (
              word + strlen (GST_ROW_CLICKHOUSE_COMMENT), gst_row_clickhouse_comments[i]))
        return i;
  /* A DateTime is an instant. In most zones, the clock's time is two instants at times.
   */
  return type == GST_ROW_COLUMN_TYPE_TIMESTAMP && !self->is_in_utc
      ? GST_ROW_COLUMN_TYPE_TIMESTAMP_TZ
      : type;
}

static gboolean
describe (GstRowDb *db, const char *from, GstRowSchema *schema, GCancellable *cancellable,
    GError **error)
{
  GstRowClickhouse *self = (GstRowClickhouse *) db;
  g_autofree char *sql = g_strconcat ("DESCRIBE TABLE ", from, NULL);
  g_autoptr (GPtrArray) rows = gst_row_clickhouse_fetch (self, sql, cancellable, error);

  for (guint i = 0; rows != NULL && i < rows->len; i++) {
    GStrv cells = rows->pdata[i];
    g_autofree char *native =
        g_strconcat (GST_ROW_CLICKHOUSE_PREFIX, cells[TYPE_CELL], NULL);
    GstRowColumn column = { cells[NAME_CELL], .native_type = native };

    /* Such a column is not stored, and cannot be selected. */
    if (g_strcmp0 (cells[KIND_CELL], "EPHEMERAL") == 0)
      continue;
    column.type = find_type (
        self, &column, g_strv_length (cells) > COMMENT_CELL ? cells[COMMENT_CELL] : "");
    if (!gst_row_schema_add (schema, column, error))
      return FALSE;
  }
  return rows != NULL;
}

static gboolean
start_query (GstRowDb *db, const char *columns, const char *rest,
    GCancellable *cancellable, GError **error)
{
  GstRowClickhouse *self = (GstRowClickhouse *) db;
  guint32 mark = g_random_int ();
  g_autofree char *sql =
      g_strdup_printf ("SELECT %s, '%08x' %s FORMAT TabSeparated", columns, mark, rest);

  self->row_end = g_strdup_printf ("\t%08x\n", mark);
  gst_row_clickhouse_post (self, sql, strlen (sql), GST_ROW_CLICKHOUSE_STREAM);
  self->spool = gst_row_clickhouse_spool_new (self->multi);
  return TRUE;
}

/* Moves the whole rows from the response to @out. Returns whether a line is no row. */
static gboolean
take_rows (GstRowClickhouse *self, GstRowBlock **out)
{
  const char *at = self->response->str, *limit = at + self->response->len, *end;
  gsize mark_size = strlen (self->row_end);

  while ((end = memchr (at, '\n', limit - at)) != NULL &&
      (gsize) (end + 1 - at) >= mark_size &&
      memcmp (end + 1 - mark_size, self->row_end, mark_size) == 0) {
    gst_row_block_append (out, at, end + 1 - mark_size - at);
    gst_row_block_append_byte (out, '\n');
    at = end + 1;
  }
  g_string_erase (self->response, 0, at - self->response->str);
  return end != NULL;
}

static gboolean
fail_midway (GstRowClickhouse *self, GCancellable *cancellable, GError **error)
{
  gsize enough = self->response->len + MAX_ERROR_SIZE;

  while (self->query_id != NULL && self->response->len < enough)
    if (!gst_row_clickhouse_receive (self, cancellable, error))
      return FALSE;
  return gst_row_clickhouse_fail (self, error);
}

static gboolean
receive_rows (
    GstRowClickhouse *self, GstRowBlock **out, GCancellable *cancellable, GError **error)
{
  const GString *response = self->response;

  /* A long row is searched for its end only once. */
  for (gsize searched = 0;;) {
    if (memchr (response->str + searched, '\n', response->len - searched) != NULL) {
      if (take_rows (self, out) && (*out)->size == 0)
        return fail_midway (self, cancellable, error);
      break;
    }
    if (self->query_id == NULL)
      return response->len == 0 ? gst_row_clickhouse_complete (self, cancellable, error)
                                : gst_row_clickhouse_fail (self, error);
    searched = response->len;
    if (!gst_row_clickhouse_receive (self, cancellable, error))
      return FALSE;
  }

  return gst_row_simd_list ()[0]->is_utf8 ((*out)->data, (*out)->size) ||
      gst_row_fail (error, ENCODING,
          "{input:%s}: a String holds bytes that are not UTF-8.\n"
          "Read it as hex(name) in a view[, or with {query}].",
          self->parent.name);
}

static gboolean
read_rows (GstRowDb *db, GstRowBlock **out, GCancellable *cancellable, GError **error)
{
  GstRowClickhouse *self = (GstRowClickhouse *) db;
  gboolean is_ok;

  gst_row_clickhouse_spool_hold (self->spool);
  is_ok = receive_rows (self, out, cancellable, error);
  gst_row_clickhouse_spool_release (self->spool);
  return is_ok;
}

static void
stop_query (GstRowDb *db)
{
  GstRowClickhouse *self = (GstRowClickhouse *) db;

  g_clear_pointer (&self->spool, gst_row_clickhouse_spool_free);
  gst_row_clickhouse_abandon (self);
  g_clear_pointer (&self->row_end, g_free);
}

const GstRowDbClass gst_row_clickhouse_class = {
  .kind = GST_ROW_DB_CLICKHOUSE,
  .size = sizeof (GstRowClickhouse),
  .dialect = &gst_row_clickhouse_dialect,
  .loader = &gst_row_clickhouse_loader,
  .planner = &gst_row_clickhouse_planner,
  .connect = open_session,
  .clear = clear,
  .execute = execute,
  .describe = describe,
  .start_query = start_query,
  .read_rows = read_rows,
  .stop_query = stop_query,
};
