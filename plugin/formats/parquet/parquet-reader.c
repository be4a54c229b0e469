/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The tasks are a chain. Each decodes a slice of rows, which is quick, and then adds the
 * next task, so that decoding is in order without a lock. The slow work follows side by
 * side: it spells the slice, runs the stages, and unpacks pages for later tasks.
 *
 * The pool must not wait for a remote file, so there the thread that asks for rows
 * decodes each slice before it adds the task. */
#include "formats/parquet/parquet-reader.h"

#include "base/setting-parse.h"
#include "formats/parquet/group-bounds.h"
#include "formats/parquet/slice-reader.h"
#include "formats/whole-file.h"
#include "row/stage.h"
#include "stream/parallel-map.h"
#include "stream/prefetch.h"

#define BATCH_SIZE ((gsize) 1 << 20)
/* A slice that is far longer as text is finished as its rows are asked for. */
#define WEIGHT_A_TASK ((gsize) 2 << 20)

typedef struct _Task Task;

typedef struct {
  GstRowStream parent;
  GstRowReader *file;
  GStrv columns; /* or NULL */
  const char *temp_dir;
  GstRowReadHints *hints; /* or NULL */

  GstRowParquetSource source;
  GstRowParquetSpares spares;
  guint64 n_expected_rows;
  GstRowStageList *stages;
  GstRowMap *map;                   /* NULL before the first request */
  GstRowParquetSliceReader *slices; /* for the chain's last task */
  gint is_halted;                   /* atomic; that task has added no next one */
  Task *task;                       /* whose batches are being given, or NULL */
} Reader;

struct _Task {
  GstRowTask task;
  Reader *reader;
  gboolean is_bulk;
  GstRowParquetSlice slice; /* the rows that are in no batch yet */
  GSList *pages;            /* to unpack for later tasks */
  GQueue batches;
  GError *error; /* follows them */
};

/* On the pool */

static void
add_batch (Task *self)
{
  const Reader *reader = self->reader;
  GstRowParquetSlice *slice = &self->slice;
  GstRowBatch *batch = gst_row_arrow_rows_make_batch (reader->source.rows, slice->columns,
      slice->n_rows, BATCH_SIZE,
      &(GstRowOrigin){ reader->source.name, NULL, slice->first_row + 1 }, &self->error);

  slice->first_row += batch->n_rows;
  slice->n_rows -= batch->n_rows;
  if (slice->n_rows == 0 || self->error != NULL)
    gst_row_parquet_slice_clear (slice);
  for (guint i = 0; i < slice->n_columns; i++)
    slice->columns[i].start += batch->n_rows;
  if (batch->n_rows == 0) {
    gst_row_batch_unref (batch);
    return;
  }
  batch->never_waits = TRUE;
  batch->n_expected_rows = reader->n_expected_rows;
  if (self->is_bulk)
    gst_row_stage_list_run (reader->stages, batch);
  self->task.weight += batch->owner.weight;
  g_queue_push_tail (&self->batches, batch);
}

static void
load_page (gpointer page)
{
  gst_row_parquet_page_load (page);
  gst_row_owner_unref (page);
}

static void add_task (Reader *self, gboolean is_bulk);

/* FALSE at the end and on an error. */
static gboolean
decode (Task *self)
{
  Reader *reader = self->reader;

  if (!gst_row_parquet_slice_reader_read (reader->slices, &self->slice, &self->error)) {
    gst_row_parquet_slice_clear (&self->slice);
    return FALSE;
  }
  if (self->is_bulk && gst_row_count_threads () > 1)
    self->pages = gst_row_parquet_slice_reader_look_ahead (
        reader->slices, gst_row_get_max_in_flight ());
  return TRUE;
}

static void
finish_task (GstRowTask *task)
{
  Task *self = (Task *) task;
  const Reader *reader = self->reader;

  if (!gst_row_parquet_slice_assemble (&self->slice, &reader->source, &self->error))
    gst_row_parquet_slice_clear (&self->slice);
  while (self->slice.n_rows > 0 && task->weight < WEIGHT_A_TASK)
    add_batch (self);
  task->weight += self->slice.scratch.weight;
  g_slist_free_full (g_steal_pointer (&self->pages), load_page);
}

static void
run_task (GstRowTask *task)
{
  Task *self = (Task *) task;
  Reader *reader = self->reader;

  if (!decode (self))
    return;
  if (self->is_bulk && gst_row_map_has_room (reader->map))
    add_task (reader, TRUE);
  else
    g_atomic_int_set (&reader->is_halted, TRUE);
  finish_task (task);
}

static void
free_task (GstRowTask *task)
{
  Task *self = (Task *) task;

  gst_row_parquet_slice_clear (&self->slice);
  g_slist_free_full (self->pages, gst_row_owner_unref);
  g_queue_clear_full (&self->batches, gst_row_owner_unref);
  g_clear_error (&self->error);
  g_free (self);
}

static void
add_task (Reader *self, gboolean is_bulk)
{
  Task *task = g_new (Task, 1);

  *task = (Task){ { run_task, free_task }, self, is_bulk };
  if (self->source.is_remote) {
    self->is_halted = decode (task);
    task->task.run = self->is_halted ? finish_task : NULL;
  }
  gst_row_map_add (self->map, &task->task);
}

/* The stream */

static gboolean
rename_columns (Reader *self, GError **error)
{
  GArray *fields = self->source.file->layout->declared_fields;

  if (g_strv_length (self->columns) != fields->len)
    return gst_row_fail (error, SETTINGS,
        "{columns} has %u names, and {input:%s} has %u columns.\n"
        "Name them all, or pick some with {select}.",
        g_strv_length (self->columns), self->source.name, fields->len);
  for (guint i = 0; i < fields->len; i++) {
    GstRowArrowField *field = &g_array_index (fields, GstRowArrowField, i);

    g_free (field->name);
    field->name = g_strdup (self->columns[i]);
  }
  return TRUE;
}

static gboolean
needs_group (const Reader *self, const GstRowParquetRowGroup *group)
{
  g_autoptr (GstRowBatch) bounds = NULL;

  if (group->n_rows == 0)
    return FALSE;
  if (self->hints != NULL)
    bounds = gst_row_parquet_make_bounds (&self->source, group);
  return bounds == NULL || self->hints->needs_rows (self->hints, bounds);
}

static void
choose_parts (Reader *self)
{
  GstRowParquetSource *source = &self->source;
  const GstRowSchema *schema = gst_row_arrow_rows_get_schema (source->rows);

  source->needs_column = g_new (gboolean, schema->n_columns);
  for (guint i = 0; i < schema->n_columns; i++)
    source->needs_column[i] = self->hints == NULL ||
        self->hints->needs_column (self->hints, schema->columns[i].name);
  source->needs_group = g_new (gboolean, source->file->n_groups);
  for (guint i = 0; i < source->file->n_groups; i++) {
    source->needs_group[i] = needs_group (self, &source->file->groups[i]);
    if (source->needs_group[i])
      self->n_expected_rows += source->file->groups[i].n_rows;
  }
  if (self->hints != NULL)
    self->hints->has_ruled_out_rows = self->n_expected_rows < source->file->n_rows;
}

static gboolean
start (Reader *self, GCancellable *cancellable, GError **error)
{
  GstRowParquetSource *source = &self->source;

  self->file = gst_row_whole_file_new (self->file, self->temp_dir, cancellable, error);
  if (self->file == NULL)
    return FALSE;
  source->spares = &self->spares;
  source->file = gst_row_parquet_file_read (self->file, cancellable, error);
  if (source->file == NULL || (self->columns != NULL && !rename_columns (self, error)))
    return FALSE;
  source->rows = gst_row_arrow_rows_new_declared (
      source->file->layout->fields, source->file->layout->declared_fields, error);
  if (source->rows == NULL)
    return gst_row_error_prepend (error, "{input:%s}, ", source->name);
  return TRUE;
}

static void
start_rows (Reader *self)
{
  GstRowParquetSource *source = &self->source;

  choose_parts (self);
  gst_row_parquet_source_open (source, self->file);
  self->slices = gst_row_parquet_slice_reader_new (source);
  self->map = gst_row_map_new ();
  self->is_halted = TRUE;
}

static GstRowBatch *
new_empty_batch (const Reader *self)
{
  GstRowBatch *batch =
      gst_row_batch_new (gst_row_arrow_rows_get_schema (self->source.rows), NULL, 0);

  gst_row_batch_set_origin (batch, &(GstRowOrigin){ self->source.name, NULL, 1 });
  batch->never_waits = TRUE;
  return batch;
}

static void
resume_chain (Reader *self, gboolean is_bulk)
{
  while (
      (is_bulk ? gst_row_map_has_room (self->map) : gst_row_map_is_empty (self->map)) &&
      g_atomic_int_compare_and_exchange (&self->is_halted, TRUE, FALSE))
    add_task (self, is_bulk);
}

static void
drop_task (Reader *self)
{
  if (self->task != NULL)
    free_task (&g_steal_pointer (&self->task)->task);
}

/* NULL at the end or on an error. */
static GstRowBatch *
take_batch (Reader *self, gboolean is_bulk, GError **error)
{
  while (self->task == NULL || self->task->batches.head == NULL) {
    if (self->task != NULL && self->task->error != NULL) {
      g_propagate_error (error, g_steal_pointer (&self->task->error));
      return NULL;
    }
    if (self->task != NULL && self->task->slice.n_rows > 0) {
      add_batch (self->task);
      continue;
    }
    drop_task (self);
    resume_chain (self, is_bulk);
    if ((self->task = gst_row_map_take (self->map)) == NULL)
      return NULL;
    if (is_bulk)
      resume_chain (self, TRUE);
  }
  return g_queue_pop_head (&self->task->batches);
}

static GstRowBatch *
reader_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Reader *self = (Reader *) stream;
  const gboolean is_first = self->map == NULL;
  GstRowBatch *batch;

  /* The columns come alone, since a stack needs those of all files before any rows. */
  if (self->source.rows == NULL)
    return start (self, cancellable, error) ? new_empty_batch (self) : NULL;
  if (is_first)
    start_rows (self);
  if (self->source.is_remote)
    self->source.cancellable = cancellable;
  /* The first slice comes alone: it tells what one weighs, and brings the stages. */
  batch = take_batch (self, !is_first && gst_row_may_read_ahead (max_rows), error);
  if (is_first && batch != NULL)
    gst_row_stage_list_attach (self->stages, batch);
  return batch;
}

/* Frees the pages and the footer, whose memory a join that holds these rows can use. */
static void
stop (Reader *self)
{
  GstRowParquetSource *source = &self->source;

  drop_task (self);
  /* Running tasks still add to the map. */
  if (self->map != NULL)
    gst_row_map_free (self->map);
  self->map = NULL;
  g_clear_pointer (&self->slices, gst_row_parquet_slice_reader_free);
  g_clear_pointer (&source->bytes, gst_row_prefetcher_free);
  gst_row_parquet_spares_clear (&self->spares);
  g_clear_pointer (&source->rows, gst_row_owner_unref);
  g_clear_pointer (&source->file, gst_row_parquet_file_free);
  g_clear_pointer (&source->needs_column, g_free);
  g_clear_pointer (&source->needs_group, g_free);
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
  g_clear_pointer (&self->file, gst_row_reader_free);
  gst_row_owner_unref (self->stages);
  g_strfreev (self->columns);
  g_ref_string_release (self->source.name);
}

GstRowStream *
gst_row_parquet_read (
    GstRowReader *bytes, const GstRowReadOptions *options, GError **error)
{
  static const GstRowStreamClass klass = { reader_next, reader_close, reader_clear };
  Reader *self = gst_row_stream_new (&klass, sizeof *self);

  self->file = bytes;
  self->source.name = g_ref_string_new (bytes->name);
  self->temp_dir = options->temp_dir;
  self->hints = options->hints;
  self->stages = gst_row_stage_list_new ();
  if (options->csv.columns == NULL ||
      (self->columns = gst_row_parse_names (options->csv.columns, "columns", error)) !=
          NULL)
    return &self->parent;
  gst_row_stream_free (&self->parent);
  return NULL;
}
