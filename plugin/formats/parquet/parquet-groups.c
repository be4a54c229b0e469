/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/parquet/parquet-groups.h"

#include "spill/late-columns.h"

/* A group is held about four times over: gathered, scanned, copied and encoded. */
#define GROUP_BYTES ((gsize) 4 << 20)
#define MIN_GROUP_SIZE 2048
#define MAX_GROUP_SIZE 122880

/* The rows of a join's table lie anywhere, so they are loaded this many ahead. */
#define PREFETCH_ROWS 8

/* What DuckDB needs for a cell beside its text. */
#define CELL_BYTES 16

/* Rows are sampled up to any of these limits. Even a batch of one row pins its blocks. */
#define SAMPLE_BATCHES 128
#define SAMPLE_ROWS 10000
#define SAMPLE_BYTES ((gsize) 32 << 20)

/* A batch, and how the file's columns are found in it. */
typedef struct {
  GstRowBatch *batch;
  GstRowView *view;
  guint next_row;
} Portion;

static void
free_portion (gpointer data)
{
  Portion *portion = data;

  gst_row_batch_unref (portion->batch);
  gst_row_view_unref (portion->view);
  g_free (portion);
}

gboolean
gst_row_parquet_groups_init (GstRowParquetGroups *self, GstRowStream *rows,
    const GstRowWriteOptions *options, GError **error)
{
  self->rows = options->encoder.late_columns == GST_ROW_LATE_COLUMNS_SPOOL
      ? gst_row_late_columns_new (rows, options->encoder.temp_dir)
      : rows;
  self->scratch = gst_row_block_new (0);
  return gst_row_output_header_init (&self->header, options->csv.columns, error);
}

void
gst_row_parquet_groups_clear (GstRowParquetGroups *self)
{
  for (guint i = 0; self->schema != NULL && i < self->schema->n_columns; i++)
    gst_row_parquet_column_clear (&self->columns[i]);
  g_free (self->columns);
  g_queue_clear_full (&self->portions, free_portion);
  gst_row_stream_free (self->rows);
  gst_row_output_header_clear (&self->header);
  g_clear_pointer (&self->schema, gst_row_schema_unref);
  g_clear_pointer (&self->view, gst_row_view_unref);
  gst_row_owner_unref (self->scratch);
}

static gboolean
follow_view (GstRowParquetGroups *self, const GstRowBatch *batch, GError **error)
{
  if (batch->view != NULL ? batch->view == self->view
                          : self->is_flat && batch->schema == self->view->schema)
    return TRUE;
  g_clear_pointer (&self->view, gst_row_view_unref);
  self->is_flat = batch->view == NULL;
  self->view = self->is_flat ? gst_row_view_new (batch->schema, 1, NULL)
                             : gst_row_view_ref (batch->view);
  return gst_row_output_header_set_view (&self->header, self->view, error);
}

/* Queues the next batch. NULL at the end, or on a failure. */
static Portion *
read_portion (GstRowParquetGroups *self, GCancellable *cancellable, GError **error)
{
  g_autoptr (GstRowBatch) batch = NULL;
  Portion *portion;

  do {
    g_clear_pointer (&batch, gst_row_batch_unref);
    if ((batch = gst_row_stream_next (
             self->rows, GST_ROW_BULK_DEMAND, cancellable, error)) == NULL)
      return NULL;
  } while (batch->n_rows == 0 && batch->schema->n_columns == 0);
  if (!follow_view (self, batch, error))
    return NULL;
  portion = g_new (Portion, 1);
  *portion = (Portion){ g_steal_pointer (&batch), gst_row_view_ref (self->header.view) };
  g_queue_push_tail (&self->portions, portion);
  return portion;
}

static inline const GstRowRecord *
get_parts (const Portion *portion, guint row)
{
  return portion->batch->records + (gsize) row * portion->view->n_parts;
}

/* A string of JSON Lines is a document itself, not the text of one. */
static GstRowCell
restore_quotes (GstRowCell string, GstRowBlock **scratch)
{
  char *text = gst_row_block_reserve (scratch, string.size + 2);

  text[0] = text[string.size + 1] = '"';
  memcpy (text + 1, string.bytes, string.size);
  return (GstRowCell){ text, string.size + 2, GST_ROW_SPELLING_JSON };
}

static inline GstRowCell
get_cell (GstRowParquetGroups *self, const GstRowView *view, const GstRowRecord *parts,
    guint column)
{
  GstRowCell cell = gst_row_view_cell (view, parts, column);

  if (G_UNLIKELY (self->columns[column].type == GST_ROW_COLUMN_TYPE_JSON) &&
      (cell.spelling == GST_ROW_SPELLING_JSON_STRING ||
          cell.spelling == GST_ROW_SPELLING_JSON_ESCAPED))
    return restore_quotes (cell, &self->scratch);
  return gst_row_cell_plain (cell, &self->scratch);
}

/* A batch's weight will not do, since it counts a join's whole table. */
static gsize
measure_rows (const Portion *portion)
{
  gsize total = 0, size;

  for (gsize i = 0; i < (gsize) portion->batch->n_rows * portion->view->n_parts; i++) {
    gst_row_record_extent (&portion->batch->records[i], &size);
    total += size;
  }
  return total;
}

/* Shows the first rows to the columns, and sizes the groups by them. */
static void
sample (GstRowParquetGroups *self)
{
  gsize n_rows = 0, size = 1;

  for (const GList *link = self->portions.head; link != NULL; link = link->next) {
    const Portion *portion = link->data;

    for (guint row = 0; row < portion->batch->n_rows && n_rows < SAMPLE_ROWS;
         row++, n_rows++) {
      for (guint i = 0; i < self->schema->n_columns; i++) {
        GstRowCell cell = get_cell (self, portion->view, get_parts (portion, row), i);

        gst_row_parquet_column_sample (&self->columns[i], cell);
        size += cell.size + CELL_BYTES;
      }
    }
  }
  self->group_size = CLAMP (GROUP_BYTES * n_rows / size, MIN_GROUP_SIZE, MAX_GROUP_SIZE);
}

gboolean
gst_row_parquet_groups_start (
    GstRowParquetGroups *self, GCancellable *cancellable, GError **error)
{
  gsize n_rows = 0, size = 0;
  const Portion *portion;

  while (n_rows < SAMPLE_ROWS && size < SAMPLE_BYTES &&
      self->portions.length < SAMPLE_BATCHES &&
      (portion = read_portion (self, cancellable, error)) != NULL) {
    n_rows += portion->batch->n_rows;
    size += measure_rows (portion);
  }
  if (*error != NULL)
    return FALSE;
  if (self->header.view == NULL || self->header.view->schema->n_columns == 0)
    return gst_row_fail (
        error, COLUMN, "the rows have no columns, and a Parquet file needs one.");

  self->schema = gst_row_schema_ref (self->header.view->schema);
  self->columns = g_new (GstRowParquetColumn, self->schema->n_columns);
  for (guint i = 0; i < self->schema->n_columns; i++)
    gst_row_parquet_column_init (&self->columns[i], &self->schema->columns[i]);
  sample (self);
  return TRUE;
}

static gboolean
locate (const GstRowParquetGroups *self, const Portion *portion, guint row, guint column,
    GError **error)
{
  const GstRowPick *pick = &portion->view->picks[column];
  const GstRowRecord *parts = get_parts (portion, row),
                     *record = &parts[pick->first.part];
  GstRowPlace place;

  if (record->shape.form == GST_ROW_FORM_PADDING)
    record = &parts[pick->fallback.part];
  if (!gst_row_batch_trace (portion->batch, record, 1, &place))
    place = (GstRowPlace){ "the output", self->n_rows + 1 };
  gst_row_error_name_column (error, self->schema->columns[column].name);
  return gst_row_error_locate (error, place, ", ");
}

/* Adds rows of @portion until it ends or the group is full, and counts their bytes. */
static gboolean
add_rows (GstRowParquetGroups *self, Portion *portion, gsize *size, GError **error)
{
  const guint n_columns = self->schema->n_columns;

  for (; portion->next_row < portion->batch->n_rows &&
       self->columns->n_rows < self->group_size;
       portion->next_row++, self->n_rows++) {
    const GstRowRecord *parts = get_parts (portion, portion->next_row);

    if (portion->next_row + PREFETCH_ROWS < portion->batch->n_rows)
      for (guint i = 0; i < portion->view->n_parts; i++)
        gst_row_record_prefetch (
            get_parts (portion, portion->next_row + PREFETCH_ROWS) + i);
    for (guint i = 0; i < n_columns; i++)
      if (!gst_row_parquet_column_add (
              &self->columns[i], get_cell (self, portion->view, parts, i), error))
        return locate (self, portion, portion->next_row, i, error);
  }
  *size = 0;
  for (guint i = 0; i < n_columns; i++)
    *size += self->columns[i].bytes != NULL ? self->columns[i].bytes->size : 0;
  return TRUE;
}

gboolean
gst_row_parquet_groups_fill (
    GstRowParquetGroups *self, GCancellable *cancellable, GError **error)
{
  gsize size = 0;

  for (guint i = 0; i < self->schema->n_columns; i++)
    gst_row_parquet_column_start (&self->columns[i], self->group_size);
  while (self->columns->n_rows < self->group_size && size < 2 * GROUP_BYTES) {
    Portion *portion = g_queue_peek_head (&self->portions);

    if (portion == NULL && (portion = read_portion (self, cancellable, error)) == NULL)
      return *error == NULL;
    if (!add_rows (self, portion, &size, error))
      return FALSE;
    if (portion->next_row == portion->batch->n_rows)
      free_portion (g_queue_pop_head (&self->portions));
  }
  return TRUE;
}
