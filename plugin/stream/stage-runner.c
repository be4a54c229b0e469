/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stream/stage-runner.h"

#include "stream/parallel-map.h"
#include "stream/prefetch.h"

typedef struct {
  GstRowTask task;
  GstRowBatch *batch;
} Task;

typedef struct {
  GstRowStream parent;
  GstRowStream *input;
  GstRowStageList *stages; /* for batches that carry none */
  GstRowMap *map;
  guint n_tasks;
  GstRowSchema *schema; /* of the latest batch that was read */
  gboolean reads_ahead;
  gboolean has_ended;
  GError *error; /* follows the tasks */
} Runner;

static void
run_task (GstRowTask *task)
{
  GstRowBatch *batch = ((Task *) task)->batch;

  gst_row_stage_list_run (gst_row_batch_get_stage_list (batch), batch);
  task->weight = batch->owner.weight;
}

static void
free_task (GstRowTask *task)
{
  g_clear_pointer (&((Task *) task)->batch, gst_row_batch_unref);
  g_free (task);
}

/* The input's next batch, which carries a list if stages may still be run on it. */
static GstRowBatch *
read_batch (Runner *self, guint max_rows, GCancellable *cancellable)
{
  g_autoptr (GstRowBatch) given =
      gst_row_stream_next (self->input, max_rows, cancellable, &self->error);
  gboolean has_new_columns;
  GstRowBatch *batch;

  self->reads_ahead = FALSE;
  self->has_ended = given == NULL;
  if (self->has_ended)
    return NULL;
  has_new_columns = gst_row_schema_replace (&self->schema, given->schema);
  if (!given->never_waits || gst_row_batch_is_staged (given))
    return g_steal_pointer (&given);

  batch = gst_row_batch_slice (given, 0, given->n_rows);
  if (!gst_row_batch_has_stage_list (batch))
    gst_row_stage_list_attach (self->stages, batch);
  /* New columns need a new stage, and the consumer may refuse them. */
  self->reads_ahead = !has_new_columns &&
      gst_row_stage_list_reads_all (gst_row_batch_get_stage_list (batch));
  return batch;
}

/* Takes @batch, the latest that was read. */
static void
add_task (Runner *self, GstRowBatch *batch)
{
  Task *task = g_new (Task, 1);

  *task = (Task){ { NULL, free_task, batch->owner.weight }, batch };
  if (self->reads_ahead && batch->n_rows >= GST_ROW_MIN_STAGED_ROWS)
    task->task.run = run_task;
  gst_row_map_add (self->map, &task->task);
  self->n_tasks++;
}

static GstRowBatch *
runner_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Runner *self = (Runner *) stream;
  const gboolean is_bulk =
      gst_row_may_read_ahead (max_rows) && gst_row_count_threads () > 1;
  GstRowBatch *batch;
  Task *task;

  if (!self->has_ended && self->n_tasks == 0) {
    if (!is_bulk)
      return gst_row_stream_next (self->input, max_rows, cancellable, error);
    if ((batch = read_batch (self, max_rows, cancellable)) != NULL && !self->reads_ahead)
      return batch;
    if (batch != NULL)
      add_task (self, batch);
  }
  while (is_bulk && self->reads_ahead && gst_row_map_has_room (self->map) &&
      (batch = read_batch (self, max_rows, cancellable)) != NULL)
    add_task (self, batch);

  if ((task = gst_row_map_take (self->map)) == NULL) {
    if (self->error != NULL)
      g_propagate_error (error, g_steal_pointer (&self->error));
    return NULL;
  }
  self->n_tasks--;
  batch = g_steal_pointer (&task->batch);
  free_task (&task->task);
  return batch;
}

static void
runner_close (GstRowStream *stream)
{
  Runner *self = (Runner *) stream;

  g_clear_pointer (&self->map, gst_row_map_free);
  gst_row_stream_close (self->input);
}

static void
runner_clear (GstRowStream *stream)
{
  Runner *self = (Runner *) stream;

  g_clear_pointer (&self->map, gst_row_map_free);
  gst_row_stream_free (self->input);
  gst_row_owner_unref (self->stages);
  g_clear_pointer (&self->schema, gst_row_schema_unref);
  g_clear_error (&self->error);
}

GstRowStream *
gst_row_stage_runner_new (GstRowStream *input)
{
  static const GstRowStreamClass klass = { runner_next, runner_close, runner_clear };
  Runner *self = gst_row_stream_new (&klass, sizeof *self);

  self->input = input;
  self->stages = gst_row_stage_list_new ();
  self->map = gst_row_map_new ();
  return &self->parent;
}
