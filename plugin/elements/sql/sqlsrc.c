/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* sqlsrc: the rows of a table or a query, sorted by the server if need be. */
#include "base/setting-parse.h"
#include "elements/join-properties.h"
#include "elements/sql/sql-options.h"
#include "ops/explode/explode.h"
#include "pads/input-explode.h"
#include "pads/input-rename.h"
#include "pads/input-watch.h"
#include "row/renames.h"
#include "stream/stored-columns.h"

G_DECLARE_FINAL_TYPE (GstRowSqlSrc, gst_row_sql_src, GST, ROW_SQL_SRC, GstRowElement)

struct _GstRowSqlSrc {
  GstRowElement parent;
  GstRowSqlOptions sql;
  char *query;
  char *order_by;
  char *rename;
  char *explode;
  GstRowKeyOptions keys;
  gint64 limit;
  gboolean is_read_only;
};

G_DEFINE_FINAL_TYPE (GstRowSqlSrc, gst_row_sql_src, GST_TYPE_ROW_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (
    sqlsrc, "sqlsrc", GST_RANK_NONE, gst_row_sql_src_get_type ());

static const GstRowOption options[] = {
  GST_ROW_OPTION_STRING (
      "query", GstRowSqlSrc, query, NULL, "A SELECT statement, instead of a table"),
  GST_ROW_OPTION_STRING ("order-by", GstRowSqlSrc, order_by, NULL,
      "Columns by which the server sorts, in the order that mergejoin needs"),
  GST_ROW_OPTION_INT64 ("limit", GstRowSqlSrc, limit, -1,
      "The server sends at most this many rows, so 0 gives just the columns; -1: all"),
  GST_ROW_OPTION_BOOLEAN ("read-only", GstRowSqlSrc, is_read_only, FALSE,
      "Share a DuckDB file with other processes that read it; this one cannot then write it"),
  { NULL },
};

/* It connects on the first request, since opening must not block. */
typedef struct {
  GstRowStream parent;
  GstRowSqlSrc *element;
  char *uri;
  GstRowDbTable *table;
  GStrv order_by;
  GStrv exploded; /* the columns that have the lists */
  GstRowStream *rows;
} Query;

static GstRowDb *
open_db (const Query *self, GCancellable *cancellable, GError **error)
{
  if (self->element->is_read_only)
    return gst_row_db_connect_read_only (self->uri, cancellable, error);
  /* A query can change its session in any way, so it shares none. */
  if (self->table == NULL)
    return gst_row_db_connect_existing (self->uri, cancellable, error);
  return gst_row_sql_connect (
      GST_ELEMENT (self->element), self->uri, FALSE, cancellable, error);
}

static const char *
name_input (const Query *self)
{
  return self->table != NULL ? self->table->name : "the query";
}

static gboolean
find_exploded (
    Query *self, const GstRowSchema *old, const GstRowSchema *renamed, GError **error)
{
  g_auto (GStrv) names = gst_row_parse_names (self->element->explode, "explode", NULL);
  guint count = 0, column;
  gsize unused;

  self->exploded = g_new0 (char *, g_strv_length (names) + 1);
  for (GStrv name = names; *name != NULL; name++) {
    if (!gst_row_explode_find_column (
            renamed, *name, name_input (self), &column, &unused, error))
      return FALSE;
    if (column != GST_ROW_NO_COLUMN)
      self->exploded[count++] = g_strdup (old->columns[column].name);
  }
  return TRUE;
}

/* A name that is no column is left for the reader to explain. */
static gboolean
find_old_key (const Query *self, const GstRowSchema *old, const GstRowSchema *renamed,
    char **key, GError **error)
{
  g_autofree char *quoted = gst_row_quote (*key, -1);
  guint column;

  if (!(self->element->rename != NULL ? gst_row_schema_resolve
                                      : gst_row_schema_try_resolve) (
          renamed, *key, name_input (self), &column, error))
    return FALSE;
  if (column == GST_ROW_NO_COLUMN)
    return TRUE;
  g_free (*key);
  *key = g_strdup (old->columns[column].name);
  return self->exploded == NULL ||
      !g_strv_contains ((const char *const *) self->exploded, *key) ||
      gst_row_fail (error, UNSUPPORTED,
          "{input:%s}: the database cannot sort by %s, whose elements {explode} takes only later.\n"
          "{unsorted:Leave the sorting to rowsort}.",
          name_input (self), quoted);
}

/* The server knows the columns by their old names. */
static gboolean
find_old_names (Query *self, GstRowDb *db, GCancellable *cancellable, GError **error)
{
  const GstRowSqlSrc *element = self->element;
  const GstRowDbSource source = { self->table, element->query, .needs_no_types = TRUE };
  g_autoptr (GstRowSchema) old = NULL, renamed = NULL;
  g_autoptr (GArray) renames = NULL;

  if (element->explode == NULL && (self->order_by == NULL || element->rename == NULL))
    return TRUE;
  if ((old = gst_row_db_describe (db, &source, cancellable, error)) == NULL)
    return FALSE;
  if (element->rename != NULL)
    renames = gst_row_renames_parse (element->rename, NULL);
  renamed = renames != NULL
      ? gst_row_renames_apply (renames, old, name_input (self), error)
      : gst_row_schema_ref (old);
  if (renamed == NULL ||
      (element->explode != NULL && !find_exploded (self, old, renamed, error)))
    return FALSE;
  for (GStrv key = self->order_by; key != NULL && *key != NULL; key++)
    if (!find_old_key (self, old, renamed, key, error))
      return FALSE;
  return TRUE;
}

static GstRowBatch *
query_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Query *self = (Query *) stream;

  if (self->rows == NULL) {
    g_autoptr (GstRowDb) db = open_db (self, cancellable, error);
    GstRowDbSource source = { self->table, self->element->query,
      (const char *const *) self->order_by, &self->element->keys,
      self->element->limit >= 0 ? &self->element->limit : NULL };

    if (db == NULL || !find_old_names (self, db, cancellable, error))
      return NULL;
    source.as_json = (const char *const *) self->exploded;
    if ((self->rows = gst_row_db_read (db, &source, cancellable, error)) == NULL)
      return NULL;
  }
  return gst_row_stream_next (self->rows, max_rows, cancellable, error);
}

static void
query_close (GstRowStream *stream)
{
  g_clear_pointer (&((Query *) stream)->rows, gst_row_stream_free);
}

static void
query_clear (GstRowStream *stream)
{
  Query *self = (Query *) stream;

  query_close (stream);
  g_free (self->uri);
  g_clear_pointer (&self->table, gst_row_db_table_free);
  g_strfreev (self->order_by);
  g_strfreev (self->exploded);
}

static GstRowStream *
watch_rows (Query *self)
{
  g_autofree char *identity = gst_row_sql_identify_table (self->uri, self->table);
  GstRowInputWatch *watch = gst_row_input_watch_new (
      &self->element->parent, name_input (self), -1, self->element->limit == 0);

  gst_row_input_watch_set (watch, GST_ROW_FACT_TABLE, identity);
  return gst_row_input_watch_wrap (watch, &self->parent);
}

static GstRowStream *
open_rows (GstRowElement *element, GError **error)
{
  static const GstRowStreamClass klass = { query_next, query_close, query_clear };
  GstRowSqlSrc *self = GST_ROW_SQL_SRC (element);
  g_autoptr (GstRowStream) stream = gst_row_stream_new (&klass, sizeof (Query));
  Query *query = (Query *) stream;
  GstRowInputRename *rename = NULL;
  GstRowInputExplode *explode = NULL;
  GstRowStream *rows;

  query->element = self;
  if (!gst_row_sql_options_settle (&self->sql, &query->uri, &query->table, error))
    return NULL;
  if ((query->table == NULL) == (self->query == NULL)) {
    gst_row_set_error (
        error, SETTINGS, "It is unclear what to read.\nSet either {table} or {query}.");
    return NULL;
  }
  if (self->order_by != NULL &&
      !(query->order_by = gst_row_parse_names (self->order_by, "order-by", error)))
    return NULL;
  if (self->rename != NULL &&
      (rename = gst_row_input_rename_new (element, self->rename, element, 0, error)) ==
          NULL)
    return NULL;
  if (self->explode != NULL &&
      (explode = gst_row_input_explode_new (
           (GstRowSharer){ element, element }, self->explode, error)) == NULL)
    return gst_row_input_rename_wrap (rename, NULL);
  rows = gst_row_input_rename_wrap (rename,
      gst_row_stored_columns_new (watch_rows ((Query *) g_steal_pointer (&stream)),
          g_object_get_data (G_OBJECT (element), GST_ROW_STORED_COLUMNS_KEY)));
  return gst_row_input_explode_wrap (explode, rows);
}

static void
gst_row_sql_src_class_init (GstRowSqlSrcClass *sql_class)
{
  GstRowElementClass *klass = GST_ROW_ELEMENT_CLASS (sql_class);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "SQL source",
      "Source/Database/Rows", "Reads rows from PostgreSQL, DuckDB, SQLite or ClickHouse",
      GST_ROW_AUTHOR);
  gst_row_element_class_add_pad (klass, "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_ROW_CAPS);
  gst_row_element_class_add_options (klass, options, 0);
  gst_row_element_class_add_options (
      klass, gst_row_rename_options, G_STRUCT_OFFSET (GstRowSqlSrc, rename));
  gst_row_element_class_add_options (
      klass, gst_row_explode_options, G_STRUCT_OFFSET (GstRowSqlSrc, explode));
  gst_row_element_class_add_options (
      klass, gst_row_key_options, G_STRUCT_OFFSET (GstRowSqlSrc, keys));
  gst_row_element_class_add_sql_options (klass, G_STRUCT_OFFSET (GstRowSqlSrc, sql));
  klass->open_rows = open_rows;
}

static void
gst_row_sql_src_init (GstRowSqlSrc *self)
{
}
