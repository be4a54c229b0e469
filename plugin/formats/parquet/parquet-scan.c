/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/parquet/parquet-scan.h"

#include "formats/arrow/arrow-table.h"

#define EXTENSION_KEY "ARROW:extension:name"
#define JSON_EXTENSION "arrow.json"

static const struct {
  gint32 n_pairs, key_size;
#if __has_attribute(nonstring)
  __attribute__ ((nonstring))
#endif
  char key[sizeof EXTENSION_KEY - 1];
  gint32 value_size;
  char value[sizeof JSON_EXTENSION];
} json_metadata = { 1, sizeof EXTENSION_KEY - 1, EXTENSION_KEY, sizeof JSON_EXTENSION - 1,
  JSON_EXTENSION };

struct _GstRowParquetScan {
  GArray *fields;
  ArrowArray array; /* until DuckDB takes it */
};

/* What a column's array points into. */
typedef struct {
  const void *buffers[3];
  GstRowBlock *blocks[3];
} Child;

static int
get_schema (ArrowArrayStream *stream, ArrowSchema *out)
{
  gst_row_arrow_table_describe (
      ((GstRowParquetScan *) stream->private_data)->fields, out);
  return 0;
}

static void
release_child (ArrowArray *self)
{
  g_autofree Child *child = self->private_data;

  for (guint i = 0; i < self->n_buffers; i++)
    gst_row_owner_unref (child->blocks[i]);
  self->release = NULL;
}

static void
share_column (const GstRowParquetColumn *column, ArrowArray *array)
{
  Child *child = g_new (Child, 1);

  *child = (Child){ .blocks = { column->validity, column->values, column->bytes } };
  *array = (ArrowArray){ column->n_rows, column->n_nulls,
    .n_buffers = column->bytes != NULL ? 3 : 2, .buffers = child->buffers,
    .release = release_child, .private_data = child };
  for (guint i = 0; i < array->n_buffers; i++)
    child->buffers[i] = ((GstRowBlock *) gst_row_owner_ref (child->blocks[i]))->data;
}

static int
get_next (ArrowArrayStream *stream, ArrowArray *out)
{
  GstRowParquetScan *self = stream->private_data;

  *out = self->array;
  self->array = (ArrowArray){ 0 };
  return 0;
}

static const char *
get_last_error (ArrowArrayStream *stream)
{
  return NULL;
}

static void
release_stream (ArrowArrayStream *stream)
{
  stream->release = NULL;
}

GstRowParquetScan *
gst_row_parquet_scan_new (const GstRowParquetGroups *groups)
{
  const guint n_columns = groups->schema->n_columns;
  GstRowParquetScan *self = g_new (GstRowParquetScan, 1);

  *self = (GstRowParquetScan){ gst_row_arrow_fields_new (),
    gst_row_arrow_table_make (groups->columns->n_rows, n_columns) };
  for (guint i = 0; i < n_columns; i++) {
    const GstRowParquetColumn *column = &groups->columns[i];
    GstRowArrowField field = { g_strdup (groups->schema->columns[i].name),
      g_strdup (column->format), FALSE,
      g_bytes_new_static (&json_metadata,
          column->type == GST_ROW_COLUMN_TYPE_JSON ? sizeof json_metadata : 0) };

    g_array_append_val (self->fields, field);
    share_column (column, self->array.children[i]);
  }
  return self;
}

void
gst_row_parquet_scan_free (GstRowParquetScan *self)
{
  gst_row_arrow_release (&self->array);
  g_array_unref (self->fields);
  g_free (self);
}

gboolean
gst_row_parquet_scan_run (GstRowParquetScan *self, GstRowParquetSession *session,
    const char *sql, GError **error)
{
  ArrowArrayStream stream = { get_schema, get_next, get_last_error, release_stream,
    self };

  /* If this fails, so does the statement. */
  session->duck->arrow_scan (session->connection, "source", &stream);
  return gst_row_parquet_session_run (session, sql, error);
}
