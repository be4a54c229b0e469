/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* sqlsink: rows to a table, which changes only if the run succeeds. */
#include "elements/join-properties.h"
#include "elements/sql/sql-target.h"

G_DECLARE_FINAL_TYPE (GstRowSqlSink, gst_row_sql_sink, GST, ROW_SQL_SINK, GstRowElement)

struct _GstRowSqlSink {
  GstRowElement parent;
  GstRowSqlTargetOptions target;
  GstRowNotation notation;
};

G_DEFINE_FINAL_TYPE (GstRowSqlSink, gst_row_sql_sink, GST_TYPE_ROW_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (
    sqlsink, "sqlsink", GST_RANK_NONE, gst_row_sql_sink_get_type ());

static gboolean
fill (GstRowElement *element, gpointer rows, GstRowDbLoad *load,
    GCancellable *cancellable, GError **error)
{
  if (!gst_row_db_load_set_notation (load, GST_ROW_SQL_SINK (element)->notation, error))
    return FALSE;
  while (*error == NULL) {
    g_autoptr (GstRowBatch) batch =
        gst_row_stream_next (rows, GST_ROW_BULK_DEMAND, cancellable, error);

    if (batch == NULL)
      break;
    gst_row_db_load_write (load, batch, cancellable, error);
  }
  return *error == NULL;
}

static GstRowTarget *
open_target (GstRowElement *element, GError **error)
{
  GstRowSqlSink *self = GST_ROW_SQL_SINK (element);

  return gst_row_sql_target_new (element, &self->target,
      (GstRowSqlFiller){ fill, gst_row_element_read_rows (element, "sink"),
          (GDestroyNotify) gst_row_stream_free },
      error);
}

static void
gst_row_sql_sink_class_init (GstRowSqlSinkClass *sql_class)
{
  GstRowElementClass *klass = GST_ROW_ELEMENT_CLASS (sql_class);

  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "SQL sink",
      "Sink/Database/Rows", "Loads rows into PostgreSQL, DuckDB, SQLite or ClickHouse",
      GST_ROW_AUTHOR);
  gst_row_element_class_add_pad (
      klass, "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_ROW_CAPS);
  gst_row_element_class_add_options (
      klass, gst_row_load_notation_options, G_STRUCT_OFFSET (GstRowSqlSink, notation));
  gst_row_element_class_add_sql_target_options (
      klass, G_STRUCT_OFFSET (GstRowSqlSink, target));
  gst_row_element_class_add_if_exists_options (
      klass, G_STRUCT_OFFSET (GstRowSqlSink, target));
  klass->open_target = open_target;
}

static void
gst_row_sql_sink_init (GstRowSqlSink *self)
{
}
