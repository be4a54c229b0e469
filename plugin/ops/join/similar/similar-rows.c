/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading a partition's rows: an extent in each task of the pool, or a right row by its
 * number. */
#include "ops/join/similar/similar.h"

#define WORDS_OFFSET ((gsize) G_STRUCT_OFFSET (GstRowStoredRight, words))

static void
run_task (GstRowTask *task)
{
  GstRowExtentTask *self = (GstRowExtentTask *) task;
  const GstRowExtentJob *job = self->job;

  self->scratch = gst_row_block_new (0);
  if (gst_row_partition_read (job->partition->rows[job->side],
          &job->partition->join->parent->formats[job->side], self->extent, &self->rows,
          &self->error))
    job->run (self, &self->error);
}

static void
free_task (GstRowTask *task)
{
  GstRowExtentTask *self = (GstRowExtentTask *) task;

  if (self->job->clear != NULL)
    self->job->clear (self);
  gst_row_partition_rows_clear (&self->rows);
  g_clear_pointer (&self->scratch, gst_row_owner_unref);
  for (guint i = 0; i < G_N_ELEMENTS (self->field_scratches); i++)
    g_clear_pointer (&self->field_scratches[i], gst_row_owner_unref);
  g_clear_pointer (&self->room.keeper, gst_row_batch_unref);
  g_clear_error (&self->error);
  g_free (self);
}

static gboolean
take_task (GstRowExtentJob *self, GstRowExtentTask *task, GError **error)
{
  if (task->error != NULL) {
    g_propagate_error (error, g_steal_pointer (&task->error));
    return FALSE;
  }
  return !g_cancellable_set_error_if_cancelled (
             self->partition->join->parent->joiner->cancellable, error) &&
      (self->take == NULL || self->take (task, error));
}

gboolean
gst_row_extent_job_run (GstRowExtentJob *self, GError **error)
{
  const GArray *extents = self->partition->rows[self->side]->frames.extents;
  g_autoptr (GstRowMap) map = gst_row_map_new ();
  gboolean is_well = TRUE;

  self->is_full = FALSE;
  for (guint n_added = self->next; is_well && self->next < extents->len && !self->is_full;
       self->next++) {
    GstRowExtentTask *task;

    for (; n_added < extents->len && gst_row_map_has_room (map); n_added++) {
      task = g_malloc0 (self->task_size);
      /* Rows take several times more in memory than on disk. */
      *task = (GstRowExtentTask){
        { run_task, free_task, 4 * g_array_index (extents, GstRowExtent, n_added).size },
        self, n_added
      };
      if (self->prepare != NULL)
        self->prepare (task);
      gst_row_map_add (map, &task->task);
    }
    task = gst_row_map_take (map);
    is_well = take_task (self, task, error);
    free_task (&task->task);
  }
  return is_well;
}

void
gst_row_extent_task_read_words (GstRowExtentTask *self, guint row, GstRowWords *words)
{
  const GPtrArray *columns = self->job->partition->join->columns[self->job->side];
  GstRowCell cells[GST_ROW_MAX_SIMILAR_COLUMNS];

  for (guint i = 0; i < columns->len; i++) {
    if (self->field_scratches[i] == NULL)
      self->field_scratches[i] = gst_row_block_new (0);
    cells[i] = gst_row_field_peek (columns->pdata[i], GST_ROW_NO_COLUMN, self->rows.batch,
        row, &self->field_scratches[i]);
  }
  gst_row_words_init (words, cells, columns->len, &self->scratch);
}

void
gst_row_stored_right_put (
    GstRowBlock **bytes, const GstRowStoredRight *start, const GstRowRecord *record)
{
  char *to =
      gst_row_block_reserve (bytes, sizeof *start + gst_row_record_measure (record));

  to = mempcpy (to, start, WORDS_OFFSET + gst_row_words_size (&start->words));
  (*bytes)->size = gst_row_record_put (to, record) - (*bytes)->data;
}

gboolean
gst_row_extent_task_read_right (GstRowExtentTask *self, guint32 number,
    GstRowStoredRight *start, GstRowRecord *record, GError **error)
{
  const GstRowSimilarPartition *partition = self->job->partition;
  const GstRowRightState *state = &partition->rights[number];
  const gsize start_size = MIN (state->size, sizeof *start);
  char *bytes = record != NULL ? gst_row_block_reserve (&self->scratch, state->size)
                               : (char *) start;

  if (!gst_row_temp_file_read (partition->join->parent->file, state->offset, bytes,
          record != NULL ? state->size : start_size, error))
    return FALSE;
  if (record != NULL) {
    const char *from;

    memcpy (start, bytes, start_size);
    from = bytes + WORDS_OFFSET + gst_row_words_size (&start->words);
    *record = gst_row_record_take (
        &from, gst_row_bounds_room_reuse (&self->room, self->rows.batch->schema), 0);
  }
  return TRUE;
}
