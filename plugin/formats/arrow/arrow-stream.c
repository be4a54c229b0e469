/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/arrow/arrow-stream.h"

#include "formats/arrow/arrow-cell.h"
#include "formats/arrow/arrow-rows.h"
#include "formats/arrow/arrow-table.h"
#include "row/stage.h"
#include "stream/parallel-map.h"

/* A task is given as many rows as are likely to take the first of these. What it leaves
 * at the second is done by the thread that asks for rows. */
#define USUAL_WEIGHT ((gsize) 512 << 10)
#define MAX_WEIGHT ((gsize) 4 << 20)
#define FIRST_ROWS 256

/* A record batch. Only the thread that asks for rows holds references. */
typedef struct {
  GstRowOwner owner;
  ArrowArray array;
  GstRowArrowSpellings **spellings; /* for each column, or NULL */
} Table;

typedef struct {
  GstRowStream parent;
  ArrowArrayStream source;
  GstRowArrowRows *rows;
  char *name; /* a GRefString */
  GstRowStageList *stages;
  GstRowMap *map;

  Table *table;
  gint64 row; /* the next of the table */
  guint64 n_rows;
  gsize row_weight;  /* in the latest batch; 0 before the first */
  struct Task *task; /* that has rows left, or NULL */
  gboolean has_ended;
  GError *error; /* follows the tasks */
} Reader;

typedef struct Task {
  GstRowTask parent;
  const Reader *reader;
  Table *table;
  gint64 row, end; /* those of the table that are left */
  GstRowOrigin origin;
  gboolean is_bulk;
  GstRowBatch *batch;
  GError *error;
} Task;

static void
free_table (GstRowOwner *owner)
{
  Table *self = (Table *) owner;

  for (gint64 i = 0; i < self->array.n_children; i++)
    g_clear_pointer (&self->spellings[i], gst_row_owner_unref);
  g_free (self->spellings);
  gst_row_arrow_release (&self->array);
  g_free (self);
}

/* Where rows are null as a whole, their cells are absent. Ends @end with the run. */
static gboolean
starts_null_rows (const ArrowArray *array, gint64 row, gint64 *end)
{
  const guint8 *validity = gst_row_arrow_get_validity (array);
  gboolean is_valid;

  if (validity == NULL)
    return FALSE;
  is_valid = gst_row_arrow_get_bit (validity, array->offset + row);
  while (row < *end && gst_row_arrow_get_bit (validity, array->offset + row) == is_valid)
    row++;
  *end = row;
  return !is_valid;
}

static void
run_task (GstRowTask *parent)
{
  Task *self = (Task *) parent;
  const ArrowArray *array = &self->table->array;
  g_autofree GstRowArrowSlice *slices = g_new0 (GstRowArrowSlice, array->n_children + 1);
  gint64 end = self->end;

  if (!starts_null_rows (array, self->row, &end))
    for (gint64 i = 0; i < array->n_children; i++)
      slices[i] = (GstRowArrowSlice){ array->children[i], array->offset + self->row,
        self->table->spellings[i] };
  self->batch = gst_row_arrow_rows_make_batch (self->reader->rows, slices,
      end - self->row, MAX_WEIGHT, &self->origin, &self->error);
  self->row += self->batch->n_rows;
  self->origin.first += self->batch->n_rows;
  if (self->is_bulk)
    gst_row_stage_list_run (self->reader->stages, self->batch);
}

static void
free_task (GstRowTask *parent)
{
  Task *self = (Task *) parent;

  gst_row_owner_unref (self->table);
  g_clear_pointer (&self->batch, gst_row_batch_unref);
  g_clear_error (&self->error);
  g_free (self);
}

static gboolean
fail_on_source (Reader *self, int code, GError **error)
{
  const char *told = self->source.get_last_error (&self->source);
  g_autofree char *text = g_utf8_make_valid (told != NULL ? told : g_strerror (code), -1);

  return gst_row_fail (
      error, FAILED, "The frame's Arrow stream failed: %s", g_strchomp (text));
}

/* Returns FALSE at the end too. */
static gboolean
take_table (Reader *self, GError **error)
{
  const guint n_columns = gst_row_arrow_rows_get_schema (self->rows)->n_columns;
  ArrowArray array = { 0 };
  int code;

  g_clear_pointer (&self->table, gst_row_owner_unref);
  if ((code = self->source.get_next (&self->source, &array)) != 0)
    return fail_on_source (self, code, error);
  if (array.release == NULL)
    return FALSE;
  if (array.n_children != n_columns) {
    gst_row_arrow_release (&array);
    return gst_row_fail (error, FORMAT, "A batch of the Arrow stream has other columns.");
  }
  self->row = 0;
  self->table = g_new (Table, 1);
  *self->table = (Table){ .array = array,
    .spellings = g_new0 (GstRowArrowSpellings *, n_columns + 1) };
  gst_row_owner_init (&self->table->owner, 0, free_table);
  for (guint i = 0; i < n_columns; i++) {
    const ArrowArray *values = array.children[i]->dictionary;

    if (values != NULL && values->n_children == 0 && values->length <= array.length / 2)
      self->table->spellings[i] =
          gst_row_arrow_rows_spell_dictionary (self->rows, i, values);
  }
  return TRUE;
}

static void
add_task (Reader *self, gboolean is_bulk)
{
  gint64 n_rows = self->row_weight > 0
      ? (gint64) CLAMP (USUAL_WEIGHT / self->row_weight, 1, GST_ROW_BULK_DEMAND)
      : FIRST_ROWS;
  Task *task;

  if (self->table == NULL || self->row == self->table->array.length) {
    self->has_ended = !take_table (self, &self->error);
    return;
  }
  n_rows = MIN (n_rows, self->table->array.length - self->row);
  task = g_new (Task, 1);
  *task = (Task){ { run_task, free_task, n_rows * self->row_weight }, self,
    gst_row_owner_ref (self->table), self->row, self->row + n_rows,
    { self->name, NULL, self->n_rows + 1 }, is_bulk };
  self->row += n_rows;
  self->n_rows += n_rows;
  gst_row_map_add (self->map, &task->parent);
}

static GstRowBatch *
finish (Reader *self, GError **error)
{
  GstRowBatch *batch;

  if ((*error = g_steal_pointer (&self->error)) != NULL || self->row_weight > 0)
    return NULL;
  batch = gst_row_batch_new (gst_row_arrow_rows_get_schema (self->rows), NULL, 0);
  gst_row_batch_set_origin (batch, &(GstRowOrigin){ self->name, NULL, 1 });
  self->row_weight = 1;
  return batch;
}

static GstRowBatch *
reader_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Reader *self = (Reader *) stream;
  const gboolean is_bulk = max_rows >= GST_ROW_READ_AHEAD_DEMAND;
  Task *task = g_steal_pointer (&self->task);
  GstRowBatch *batch;

  /* The first task goes alone, since only it tells what a row weighs. */
  while (!self->has_ended &&
      ((task == NULL && gst_row_map_is_empty (self->map)) ||
          (is_bulk && self->row_weight > 0 && gst_row_map_has_room (self->map))))
    add_task (self, is_bulk);
  if (task != NULL)
    run_task (&task->parent);
  else if ((task = gst_row_map_take (self->map)) == NULL)
    return finish (self, error);

  batch = g_steal_pointer (&task->batch);
  self->row_weight = batch->owner.weight / MAX (batch->n_rows, 1) + 1;
  if (task->error == NULL && task->row < task->end) {
    self->task = task;
    return batch;
  }
  if (task->error != NULL)
    gst_row_stream_fail_later (stream, g_steal_pointer (&task->error));
  free_task (&task->parent);
  return batch;
}

static void
reader_clear (GstRowStream *stream)
{
  Reader *self = (Reader *) stream;

  gst_row_map_free (self->map);
  if (self->task != NULL)
    free_task (&self->task->parent);
  g_clear_pointer (&self->table, gst_row_owner_unref);
  gst_row_arrow_release (&self->source);
  g_clear_pointer (&self->rows, gst_row_owner_unref);
  gst_row_owner_unref (self->stages);
  g_ref_string_release (self->name);
  g_clear_error (&self->error);
}

static gboolean
read_schema (Reader *self, GError **error)
{
  ArrowSchema schema = { 0 };
  const int code = self->source.get_schema (&self->source, &schema);
  g_autoptr (GArray) fields = NULL;

  if (code != 0)
    return fail_on_source (self, code, error);
  fields = gst_row_arrow_table_read_fields (&schema, error);
  gst_row_arrow_release (&schema);
  return fields != NULL && (self->rows = gst_row_arrow_rows_new (fields, error)) != NULL;
}

GstRowStream *
gst_row_arrow_stream_new (ArrowArrayStream *stream, const char *input, GError **error)
{
  static const GstRowStreamClass klass = { reader_next, NULL, reader_clear };
  Reader *self = gst_row_stream_new (&klass, sizeof *self);

  self->source = *stream;
  stream->release = NULL;
  self->name = g_ref_string_new (input);
  self->stages = gst_row_stage_list_new ();
  self->map = gst_row_map_new ();
  if (read_schema (self, error))
    return &self->parent;
  gst_row_stream_free (&self->parent);
  return NULL;
}

GstRowSchema *
gst_row_arrow_stream_get_schema (const GstRowStream *stream)
{
  return gst_row_arrow_rows_get_schema (((const Reader *) stream)->rows);
}
