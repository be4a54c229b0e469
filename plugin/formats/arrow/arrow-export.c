/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/arrow/arrow-export.h"

#include "formats/arrow/arrow-column.h"
#include "formats/arrow/arrow-parse.h"
#include "formats/arrow/arrow-table.h"
#include "row/native-type.h"
#include "stream/parallel-map.h"

/* A record batch ends once it has so many rows, or they tie up so many bytes. With more,
 * one task would fill the pool's map, and the other threads would have none. */
#define FULL_ROWS 15000
#define FULL_WEIGHT (2 << 20)

struct _GstRowArrowExport {
  GArray *fields;
  GstRowArrowType *types;
  char *input;
  GstRowMap *map;
  guint64 n_rows; /* that were pulled */
  gboolean has_ended;
};

typedef struct {
  GstRowTask parent;
  const GstRowArrowExport *export;
  GPtrArray *batches;
  guint64 first_row;
  gsize n_rows;
  ArrowArray array;
  GError *error;
} Task;

static const GstRowArrowField *
get_field (const GstRowArrowExport *self, guint column)
{
  return &g_array_index (self->fields, GstRowArrowField, column);
}

void
gst_row_arrow_export_describe (const GstRowArrowExport *self, ArrowSchema *schema)
{
  gst_row_arrow_table_describe (self->fields, schema);
}

static void
fail_on_cell (Task *task, GstRowCell cell, guint column, guint64 row)
{
  const GstRowArrowExport *self = task->export;
  g_autofree char *quoted = gst_row_cell_describe (cell);

  g_clear_error (&task->error);
  gst_row_set_error (&task->error, VALUE,
      "Arrow's type %s cannot hold %s.\n"
      "Correct the value, leave the column out, or take it as text.",
      gst_row_arrow_type_get_name (&self->types[column]), quoted);
  gst_row_error_name_column (&task->error, get_field (self, column)->name);
  gst_row_error_locate (&task->error, (GstRowPlace){ self->input, row + 1 }, ", ");
}

/* Names the first bad row, so that the error does not depend on where batches end. */
static gboolean
add_batch (
    Task *task, GstRowArrowColumn **columns, const GstRowBatch *batch, guint64 first)
{
  guint n_good = batch->n_rows;

  for (guint i = 0; i < task->export->fields->len; i++) {
    guint column = gst_row_schema_find (batch->schema, get_field (task->export, i)->name);
    const char *native =
        column != GST_ROW_NO_COLUMN ? batch->schema->columns[column].native_type : NULL;
    guint n_added;

    /* Arrow has no infinite dates, but what was read as one goes back as it came. */
    if (native == NULL || !g_str_has_prefix (native, GST_ROW_ARROW_PREFIX))
      gst_row_arrow_column_refuse_infinity (columns[i]);
    n_added = gst_row_arrow_column_add (columns[i], batch, column, NULL, NULL);
    if (n_added < n_good) {
      n_good = n_added;
      fail_on_cell (task, gst_row_batch_cell (batch, n_good, column), i, first + n_good);
    }
  }
  return n_good == batch->n_rows;
}

static void
run_task (GstRowTask *parent)
{
  Task *task = (Task *) parent;
  const GstRowArrowExport *self = task->export;
  guint n_columns = self->fields->len;
  g_autofree GstRowArrowColumn **columns = g_new0 (GstRowArrowColumn *, n_columns);
  guint64 row = task->first_row;

  for (guint i = 0; i < n_columns; i++)
    columns[i] = gst_row_arrow_column_new (get_field (self, i), task->n_rows);
  for (guint i = 0; i < task->batches->len; i++) {
    const GstRowBatch *batch = task->batches->pdata[i];

    if (!add_batch (task, columns, batch, row))
      break;
    row += batch->n_rows;
  }
  g_ptr_array_set_size (task->batches, 0);

  task->array = gst_row_arrow_table_make (task->n_rows, n_columns);
  for (guint i = 0; i < n_columns; i++)
    gst_row_arrow_column_finish (columns[i], task->array.children[i]);
}

static void
free_task (GstRowTask *parent)
{
  Task *task = (Task *) parent;

  gst_row_arrow_release (&task->array);
  g_ptr_array_unref (task->batches);
  g_clear_error (&task->error);
  g_free (task);
}

/* A bad cell among the rows replaces the error that the input gave after them. */
static void
add_task (GstRowArrowExport *self, GstRowArrowPull pull, gpointer data)
{
  Task *task = g_new0 (Task, 1);

  *task = (Task){ { run_task, free_task }, self,
    g_ptr_array_new_with_free_func (gst_row_owner_unref), self->n_rows };
  while (task->n_rows < FULL_ROWS && task->parent.weight < FULL_WEIGHT) {
    GstRowBatch *batch = pull (data, &task->error);

    if ((self->has_ended = batch == NULL))
      break;
    g_ptr_array_add (task->batches, batch);
    task->n_rows += batch->n_rows;
    task->parent.weight += batch->owner.weight;
  }
  self->n_rows += task->n_rows;
  if (task->n_rows > 0 || task->error != NULL)
    gst_row_map_add (self->map, &task->parent);
  else
    free_task (&task->parent);
}

gboolean
gst_row_arrow_export_next (GstRowArrowExport *self, GstRowArrowPull pull, gpointer data,
    ArrowArray *array, GError **error)
{
  gboolean is_good;
  Task *task;

  while (!self->has_ended && gst_row_map_has_room (self->map))
    add_task (self, pull, data);
  if ((task = gst_row_map_take (self->map)) == NULL)
    return FALSE;
  if ((is_good = task->error == NULL)) {
    *array = task->array;
    task->array.release = NULL;
  } else {
    g_propagate_error (error, g_steal_pointer (&task->error));
  }
  free_task (&task->parent);
  return is_good;
}

GstRowArrowExport *
gst_row_arrow_export_new (GArray *fields, const char *input, GError **error)
{
  g_autofree GstRowArrowType *types = g_new (GstRowArrowType, fields->len);
  GstRowArrowExport *self;

  for (guint i = 0; i < fields->len; i++) {
    const GstRowArrowField *field = &g_array_index (fields, GstRowArrowField, i);

    if (!gst_row_arrow_field_check (field, error)) {
      gst_row_error_name_column (error, field->name);
      return NULL;
    }
    gst_row_arrow_type_parse (&types[i], field->format, field->metadata);
  }
  self = g_new (GstRowArrowExport, 1);
  *self = (GstRowArrowExport){ g_array_ref (fields), g_steal_pointer (&types),
    g_strdup (input), gst_row_map_new () };
  return self;
}

void
gst_row_arrow_export_free (GstRowArrowExport *self)
{
  gst_row_map_free (self->map);
  g_array_unref (self->fields);
  g_free (self->types);
  g_free (self->input);
  g_free (self);
}
