/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* sqlsink: rows to a table, which changes only if the run succeeds. */
#include "elements/sql-options.h"

G_DECLARE_FINAL_TYPE (GstRowSqlSink, gst_row_sql_sink, GST, ROW_SQL_SINK, GstRowElement)

struct _GstRowSqlSink {
  GstRowElement parent;
  GstRowSqlOptions sql;
  GstRowIfExists if_exists;
};

G_DEFINE_FINAL_TYPE (GstRowSqlSink, gst_row_sql_sink, GST_TYPE_ROW_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (
    sqlsink, "sqlsink", GST_RANK_NONE, gst_row_sql_sink_get_type ());

static GType gst_row_if_exists_get_type (void);

G_DEFINE_ENUM_TYPE (GstRowIfExists, gst_row_if_exists,
    G_DEFINE_ENUM_VALUE (GST_ROW_IF_EXISTS_FAIL, "fail"),
    G_DEFINE_ENUM_VALUE (GST_ROW_IF_EXISTS_APPEND, "append"),
    G_DEFINE_ENUM_VALUE (GST_ROW_IF_EXISTS_REPLACE, "replace"))

static const GstRowOption options[] = {
  GST_ROW_OPTION_ENUM ("if-exists", GstRowSqlSink, if_exists, gst_row_if_exists_get_type,
      GST_ROW_IF_EXISTS_FAIL, "What to do if the table exists"),
  { NULL },
};

typedef struct {
  GstRowTarget parent;
  char *uri;
  GstRowDbTable *table;
  GstRowIfExists if_exists;
  GstRowStream *rows;
  GstRowDbLoad *load; /* between writing and committing */
} Target;

static gboolean
target_write (GstRowTarget *target, GCancellable *cancellable, GError **error)
{
  Target *self = (Target *) target;
  g_autoptr (GstRowDb) db = gst_row_db_connect (self->uri, cancellable, error);
  g_autoptr (GstRowDbLoad) load = db != NULL
      ? gst_row_db_load_begin (db, self->table, self->if_exists, cancellable, error)
      : NULL;

  while (*error == NULL) {
    g_autoptr (GstRowBatch) batch =
        gst_row_stream_next (self->rows, GST_ROW_BULK_DEMAND, cancellable, error);

    if (batch == NULL)
      break;
    gst_row_db_load_write (load, batch, cancellable, error);
  }
  if (*error != NULL || !gst_row_db_load_finish (load, cancellable, error))
    return FALSE;
  self->load = g_steal_pointer (&load);
  return TRUE;
}

static gboolean
target_commit (GstRowTarget *target, GError **error)
{
  g_autoptr (GstRowDbLoad) load = g_steal_pointer (&((Target *) target)->load);

  return gst_row_db_load_commit (load, NULL, error);
}

static void
target_free (GstRowTarget *target)
{
  Target *self = (Target *) target;

  g_clear_pointer (&self->load, gst_row_db_load_free);
  gst_row_stream_free (self->rows);
  gst_row_db_table_free (self->table);
  g_free (self->uri);
  g_free (self);
}

static GstRowTarget *
open_target (GstRowElement *element, GError **error)
{
  GstRowSqlSink *self = GST_ROW_SQL_SINK (element);
  g_autofree char *uri = NULL;
  GstRowDbTable *table = NULL;
  Target *target;

  if (!gst_row_sql_options_settle (&self->sql, &uri, &table, error))
    return NULL;
  if (table == NULL) {
    g_set_error (error, GST_ROW_ERROR, GST_ROW_ERROR_SETTINGS,
        "No table is named to write to.\nSet table=...");
    return NULL;
  }

  target = g_new (Target, 1);
  *target =
      (Target){ { target_write, target_commit, target_free }, g_steal_pointer (&uri),
        table, self->if_exists, gst_row_element_read_rows (element, "sink") };
  return &target->parent;
}

static void
gst_row_sql_sink_class_init (GstRowSqlSinkClass *sql_class)
{
  GstRowElementClass *klass = GST_ROW_ELEMENT_CLASS (sql_class);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "SQL sink",
      "Sink/Database/Rows", "Loads rows into PostgreSQL, DuckDB or ClickHouse",
      GST_ROW_AUTHOR);
  gst_row_element_class_add_pad (
      klass, "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_ROW_CAPS);
  gst_row_element_class_add_options (klass, options, 0);
  gst_row_element_class_add_sql_options (klass, G_STRUCT_OFFSET (GstRowSqlSink, sql));
  klass->open_target = open_target;
}

static void
gst_row_sql_sink_init (GstRowSqlSink *self)
{
}
