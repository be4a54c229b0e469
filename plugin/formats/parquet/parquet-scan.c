/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/parquet/parquet-scan.h"

/* Arrow's C stream interface. */

typedef struct ArrowSchema ArrowSchema;
struct ArrowSchema {
  const char *format, *name, *metadata;
  gint64 flags, n_children;
  ArrowSchema **children, *dictionary;
  void (*release) (ArrowSchema *self);
  void *private_data;
};

typedef struct ArrowArray ArrowArray;
struct ArrowArray {
  gint64 length, null_count, offset, n_buffers, n_children;
  const void **buffers;
  ArrowArray **children, *dictionary;
  void (*release) (ArrowArray *self);
  void *private_data;
};

typedef struct ArrowArrayStream ArrowArrayStream;
struct ArrowArrayStream {
  int (*get_schema) (ArrowArrayStream *self, ArrowSchema *out);
  int (*get_next) (ArrowArrayStream *self, ArrowArray *out);
  const char *(*get_last_error) (ArrowArrayStream *self);
  void (*release) (ArrowArrayStream *self);
  void *private_data;
};

#define ARROW_FLAG_NULLABLE 2

#define EXTENSION_KEY "ARROW:extension:name"
#define JSON_EXTENSION "arrow.json"

static const struct {
  gint32 n_pairs, key_size;
  __attribute__ ((nonstring)) char key[sizeof EXTENSION_KEY - 1];
  gint32 value_size;
  char value[sizeof JSON_EXTENSION];
} json_metadata = { 1, sizeof EXTENSION_KEY - 1, EXTENSION_KEY, sizeof JSON_EXTENSION - 1,
  JSON_EXTENSION };

struct _GstRowParquetScan {
  const GstRowParquetGroups *groups;
  ArrowArray array; /* until DuckDB takes it */
};

/* A column's array, with the blocks that it points into. */
typedef struct {
  ArrowArray array;
  const void *buffers[3];
  GstRowBlock *blocks[3];
} Child;

static void
release_schema (ArrowSchema *self)
{
  g_free (self->children);
  g_free (self->private_data);
  self->release = NULL;
}

static int
get_schema (ArrowArrayStream *stream, ArrowSchema *out)
{
  const GstRowParquetGroups *groups =
      ((GstRowParquetScan *) stream->private_data)->groups;
  const guint n_columns = groups->schema->n_columns;
  ArrowSchema *children = g_new (ArrowSchema, n_columns);

  *out = (ArrowSchema){ "+s", "", .n_children = n_columns,
    .children = g_new (ArrowSchema *, n_columns), .release = release_schema,
    .private_data = children };
  for (guint i = 0; i < n_columns; i++) {
    const GstRowParquetColumn *column = &groups->columns[i];

    children[i] = (ArrowSchema){ column->format, groups->schema->columns[i].name,
      column->type == GST_ROW_COLUMN_TYPE_JSON ? (const char *) &json_metadata : NULL,
      ARROW_FLAG_NULLABLE, .release = release_schema };
    out->children[i] = &children[i];
  }
  return 0;
}

static void
release_child (ArrowArray *self)
{
  Child *child = self->private_data;

  for (guint i = 0; i < self->n_buffers; i++)
    gst_row_owner_unref (child->blocks[i]);
  self->release = NULL;
}

static void
release_array (ArrowArray *self)
{
  for (guint i = 0; i < self->n_children; i++)
    if (self->children[i]->release != NULL)
      release_child (self->children[i]);
  g_free (self->children);
  g_free (self->private_data);
  self->release = NULL;
}

static ArrowArray *
share_column (Child *child, const GstRowParquetColumn *column)
{
  *child = (Child){
    { column->n_rows, column->n_nulls, .n_buffers = column->bytes != NULL ? 3 : 2,
        .buffers = child->buffers, .release = release_child, .private_data = child },
    .blocks = { column->validity, column->values, column->bytes }
  };
  for (guint i = 0; i < child->array.n_buffers; i++)
    child->buffers[i] = ((GstRowBlock *) gst_row_owner_ref (child->blocks[i]))->data;
  return &child->array;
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
  static const void *no_validity[] = { NULL };
  const guint n_columns = groups->schema->n_columns;
  GstRowParquetScan *self = g_new (GstRowParquetScan, 1);
  Child *children = g_new (Child, n_columns);

  *self = (GstRowParquetScan){ groups,
    { groups->columns->n_rows, .n_buffers = 1, .n_children = n_columns,
        .buffers = no_validity, .children = g_new (ArrowArray *, n_columns),
        .release = release_array, .private_data = children } };
  for (guint i = 0; i < n_columns; i++)
    self->array.children[i] = share_column (&children[i], &groups->columns[i]);
  return self;
}

void
gst_row_parquet_scan_free (GstRowParquetScan *self)
{
  if (self->array.release != NULL)
    release_array (&self->array);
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
