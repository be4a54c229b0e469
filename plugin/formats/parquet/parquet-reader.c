/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* DuckDB decodes the file on the thread that asks for rows, and starts none of its own.
 * The pool turns its chunks into text. */
#include "formats/parquet/parquet-reader.h"

#include "base/setting-parse.h"
#include "formats/parquet/parquet-chunk.h"
#include "formats/parquet/parquet-footer.h"
#include "formats/whole-file.h"
#include "row/stage.h"
#include "spill/budget.h"
#include "stream/parallel-map.h"

#define COPY_SIZE ((gsize) 256 << 10)

typedef struct {
  GstRowStream parent;
  GstRowReader *file;
  char *name;    /* a GRefString */
  GStrv columns; /* or NULL */
  const char *temp_dir;
  GstRowWarnings warnings;

  GstRowTempFile *copy; /* with new labels, or NULL */
  GstRowParquetSession session;
  GstRowParquetFields fields;
  GstRowStageList *stages;
  GstRowMap *map;     /* NULL before the first request */
  gsize chunk_weight; /* of the latest batch */
  guint64 n_rows;
  gboolean has_ended;
  GError *error; /* follows the chunks */
} Reader;

typedef struct {
  GstRowTask task;
  const Reader *reader;
  DuckChunk *chunk;
  GstRowOrigin origin;
  gboolean is_bulk;
  GstRowBatch *batch;
  GError *error;
} Task;

static void
run_task (GstRowTask *task)
{
  Task *self = (Task *) task;
  const Reader *reader = self->reader;

  self->batch = gst_row_parquet_chunk_to_batch (
      reader->session.duck, self->chunk, &reader->fields, &self->origin, &self->error);
  if (self->batch == NULL)
    return;
  self->batch->never_waits = TRUE;
  self->batch->n_expected_rows = reader->fields.n_rows;
  if (self->is_bulk)
    gst_row_stage_list_run (reader->stages, self->batch);
}

static void
free_task (GstRowTask *task)
{
  Task *self = (Task *) task;

  self->reader->session.duck->destroy_data_chunk (&self->chunk);
  g_clear_pointer (&self->batch, gst_row_batch_unref);
  g_clear_error (&self->error);
  g_free (self);
}

static void
add_task (Reader *self, gboolean is_bulk)
{
  DuckChunk *chunk = gst_row_parquet_session_fetch (&self->session, &self->error);
  Task *task;

  self->has_ended = chunk == NULL;
  if (self->has_ended) {
    if (self->error == NULL && self->n_rows != self->fields.n_rows)
      gst_row_set_error (&self->error, FORMAT,
          "{input:%s} is damaged: it has %" G_GUINT64_FORMAT
          " rows, and says that it has %" G_GUINT64_FORMAT ".",
          self->name, self->n_rows, self->fields.n_rows);
    return;
  }
  task = g_new (Task, 1);
  *task = (Task){ { run_task, free_task, self->chunk_weight }, self, chunk,
    { self->name, NULL, self->n_rows + 1 }, is_bulk };
  self->n_rows += self->session.duck->data_chunk_get_size (chunk);
  gst_row_map_add (self->map, &task->task);
}

static gboolean
copy_with_new_labels (Reader *self, GCancellable *cancellable, GError **error)
{
  g_autofree char *buffer = g_malloc (COPY_SIZE);
  guint64 size;
  gssize count;

  self->copy = gst_row_temp_file_new (self->temp_dir);
  do {
    count = self->file->read (self->file, buffer, COPY_SIZE, cancellable, error);
    if (count < 0 || g_cancellable_set_error_if_cancelled (cancellable, error) ||
        !gst_row_temp_file_extend (self->copy, count, &size, error) ||
        !gst_row_temp_file_write (self->copy, size, buffer, count, error))
      return FALSE;
  } while (count > 0);
  return gst_row_parquet_relabel_nanoseconds (
      self->copy, size, self->fields.new_labels, error);
}

static gboolean
start (Reader *self, GCancellable *cancellable, GError **error)
{
  if (!gst_row_parquet_session_open (&self->session, self->name, error) ||
      (self->file = gst_row_whole_file_new (
           self->file, self->temp_dir, cancellable, error)) == NULL ||
      !gst_row_parquet_fields_inspect (&self->fields, &self->session,
          *self->file->file_fd, self->name, &self->warnings, error) ||
      (self->fields.needs_new_labels &&
          !copy_with_new_labels (self, cancellable, error)) ||
      !gst_row_parquet_fields_select (&self->fields, &self->session,
          self->copy != NULL ? gst_row_temp_file_get_fd (self->copy)
                             : *self->file->file_fd,
          self->columns, error))
    return FALSE;
  self->map = gst_row_map_new ();
  return TRUE;
}

static GstRowBatch *
new_empty_batch (const Reader *self)
{
  GstRowBatch *batch = gst_row_batch_new (self->fields.schema, NULL, 0);

  gst_row_batch_set_origin (batch, &(GstRowOrigin){ self->name, NULL, 1 });
  return batch;
}

static GstRowBatch *
reader_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Reader *self = (Reader *) stream;
  const gboolean is_first = self->map == NULL,
                 is_bulk = max_rows >= GST_ROW_READ_AHEAD_DEMAND;
  GstRowBatch *batch;
  Task *task;

  if (is_first && !start (self, cancellable, error))
    return NULL;
  /* The first chunk comes alone, since only it tells what one weighs. */
  while (!self->has_ended &&
      (gst_row_map_is_empty (self->map) ||
          (is_bulk && !is_first && gst_row_map_has_room (self->map))))
    add_task (self, is_bulk);

  if ((task = gst_row_map_take (self->map)) == NULL) {
    *error = g_steal_pointer (&self->error);
    return is_first && *error == NULL ? new_empty_batch (self) : NULL;
  }
  *error = g_steal_pointer (&task->error);
  if ((batch = g_steal_pointer (&task->batch)) != NULL)
    self->chunk_weight = batch->owner.weight;
  free_task (&task->task);
  return batch;
}

/* Frees DuckDB's memory, which a join that holds these rows has better use for. */
static void
stop (Reader *self)
{
  g_clear_pointer (&self->map, gst_row_map_free);
  gst_row_parquet_session_clear (&self->session);
  g_clear_pointer (&self->copy, gst_row_temp_file_unref);
}

static void
reader_close (GstRowStream *stream)
{
  Reader *self = (Reader *) stream;

  stop (self);
  if (self->file != NULL)
    gst_row_reader_close (self->file);
}

static void
reader_clear (GstRowStream *stream)
{
  Reader *self = (Reader *) stream;

  stop (self);
  gst_row_parquet_fields_clear (&self->fields);
  g_clear_pointer (&self->file, gst_row_reader_free);
  gst_row_owner_unref (self->stages);
  g_strfreev (self->columns);
  g_ref_string_release (self->name);
  g_clear_error (&self->error);
}

GstRowStream *
gst_row_parquet_read (
    GstRowReader *bytes, const GstRowReadOptions *options, GError **error)
{
  static const GstRowStreamClass klass = { reader_next, reader_close, reader_clear };
  Reader *self = gst_row_stream_new (&klass, sizeof *self);

  self->file = bytes;
  self->name = g_ref_string_new (bytes->name);
  self->temp_dir = gst_row_choose_temp_dir (options->temp_dir);
  self->warnings = options->warnings;
  self->stages = gst_row_stage_list_new ();
  if (options->csv.columns == NULL ||
      (self->columns = gst_row_parse_names (options->csv.columns, "columns", error)) !=
          NULL)
    return &self->parent;
  gst_row_stream_free (&self->parent);
  return NULL;
}
