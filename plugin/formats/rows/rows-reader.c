/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A task reads a piece, points a record at each row, and runs the consumer's stages. */
#include "formats/rows/rows-file.h"
#include "formats/rows/rows-layout.h"
#include "row/stage.h"
#include "stream/parallel-map.h"
#include "stream/prefetch.h"

typedef struct {
  GstRowStream parent;
  GstRowReader *file;
  char *name; /* a GRefString */
  GstRowStageList *stages;
  GstRowMap *map;

  /* From the footer. */
  GstRowSchema *schema;
  GArray *pieces;
  guint64 n_rows;
  GstRowRowsExtras extras;
  GstRowView *view; /* NULL without highlights */

  /* Of the first piece that has no task yet. */
  guint next_piece;
  guint64 next_offset, next_row;
} Reader;

typedef struct {
  GstRowTask task;
  const Reader *reader;
  GstRowRowsPiece piece;
  guint64 offset, first_row;
  GstRowBatch *batch; /* or else there is an error */
  GError *error;
} Task;

static gboolean
fail_as_damaged (const Reader *self, GError **error)
{
  return gst_row_fail (error, FORMAT,
      "the temporary file of {input:%s} is cut off or damaged.\nMake the dataset again.",
      self->name);
}

static gboolean
read_at (const Reader *self, guint64 offset, void *to, gsize size, GError **error)
{
  GstRowReader *file = self->file;

  if (offset > file->file_size || size > file->file_size - offset)
    return fail_as_damaged (self, error);
  return file->read_at (file, offset, to, size, NULL, error);
}

static GstRowBlock *
read_block (const Reader *self, guint64 offset, gsize size, GError **error)
{
  g_autoptr (GstRowBlock) block = gst_row_block_new (size);

  block->size = size;
  return read_at (self, offset, block->data, size, error) ? g_steal_pointer (&block)
                                                          : NULL;
}

/* On the pool */

static void
read_piece (Task *task)
{
  const Reader *self = task->reader;
  g_autoptr (GstRowBlock) bytes =
      read_block (self, task->offset, task->piece.size, &task->error);
  g_autoptr (GstRowBatch) batch =
      gst_row_batch_new (self->schema, self->view, task->piece.n_rows);

  if (bytes == NULL)
    return;
  if (!gst_row_rows_blocks_read (batch, bytes, task->piece.n_rows)) {
    fail_as_damaged (self, &task->error);
    return;
  }
  gst_row_batch_set_origin (
      batch, &(GstRowOrigin){ .name = self->name, .first = task->first_row + 1 });
  batch->never_waits = TRUE;
  batch->n_expected_rows = self->n_rows;
  task->batch = g_steal_pointer (&batch);
}

static void
run_task (GstRowTask *base)
{
  Task *task = (Task *) base;

  read_piece (task);
  if (task->batch != NULL) {
    gst_row_stage_list_run (task->reader->stages, task->batch);
    base->weight = task->batch->owner.weight;
  }
}

static void
free_task (GstRowTask *base)
{
  Task *task = (Task *) base;

  g_clear_pointer (&task->batch, gst_row_batch_unref);
  g_clear_error (&task->error);
  g_free (task);
}

/* The stream */

static gboolean
read_footer (Reader *self, GError **error)
{
  g_autoptr (GstRowBlock) footer = NULL;
  guint64 end = self->file->file_size, size = 0;
  GstRowSeal seal;

  if (self->file->read_at == NULL || end < sizeof seal)
    return fail_as_damaged (self, error);
  end -= sizeof seal;
  if (!read_at (self, end, &seal, sizeof seal, error))
    return FALSE;
  if (seal.size > end || seal.n_rows != 0)
    return fail_as_damaged (self, error);
  end -= seal.size;
  if ((footer = read_block (self, end, seal.size, error)) == NULL)
    return FALSE;
  if (seal.checksum != gst_row_seal_compute (&seal, footer->data))
    return fail_as_damaged (self, error);

  self->schema = gst_row_rows_footer_read (footer, self->pieces, &self->extras);
  if (self->extras.has_highlights) {
    self->view = gst_row_rows_view_highlights (self->schema);
    gst_row_schema_replace (&self->schema, self->view->schema);
  }
  for (guint i = 0; i < self->pieces->len; i++) {
    size += g_array_index (self->pieces, GstRowRowsPiece, i).size;
    self->n_rows += g_array_index (self->pieces, GstRowRowsPiece, i).n_rows;
  }
  /* An empty piece gives the batch that tells the columns. */
  if (self->schema != NULL && self->pieces->len == 0)
    g_array_set_size (self->pieces, 1);
  return size == end || fail_as_damaged (self, error);
}

static Task *
new_task (Reader *self)
{
  const GstRowRowsPiece piece =
      g_array_index (self->pieces, GstRowRowsPiece, self->next_piece++);
  Task *task = g_new (Task, 1);

  *task = (Task){ { run_task, free_task, piece.size }, self, piece, self->next_offset,
    self->next_row };
  self->next_offset += piece.size;
  self->next_row += piece.n_rows;
  return task;
}

/* The first piece is read alone, so that its consumer's stages are there for the others.
 */
static Task *
take_task (Reader *self, guint max_rows)
{
  Task *task;

  while (gst_row_may_read_ahead (max_rows) && self->next_piece > 0 &&
      self->next_piece < self->pieces->len && gst_row_map_has_room (self->map))
    gst_row_map_add (self->map, &new_task (self)->task);
  if ((task = gst_row_map_take (self->map)) != NULL ||
      self->next_piece == self->pieces->len)
    return task;

  read_piece (task = new_task (self));
  if (task->batch != NULL)
    gst_row_stage_list_attach (self->stages, task->batch);
  return task;
}

/* As from a diff, the last batch has no rows, and carries the summary. */
static GstRowBatch *
give_summary (Reader *self)
{
  g_autoptr (GstRowBatch) summary = g_steal_pointer (&self->extras.summary);
  GstRowBatch *batch;

  if (summary == NULL)
    return NULL;
  batch = gst_row_batch_new (self->schema, self->view, 0);
  gst_row_batch_set_origin (
      batch, &(GstRowOrigin){ .name = self->name, .first = self->n_rows + 1 });
  gst_row_batch_pin (batch, batch->summary = summary);
  return batch;
}

static GstRowBatch *
reader_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Reader *self = (Reader *) stream;
  GstRowBatch *batch;
  Task *task;

  if (self->schema == NULL && !read_footer (self, error))
    return NULL;
  if ((task = take_task (self, max_rows)) == NULL)
    return give_summary (self);
  if ((batch = g_steal_pointer (&task->batch)) == NULL)
    g_propagate_error (error, g_steal_pointer (&task->error));
  free_task (&task->task);
  return batch;
}

static void
reader_close (GstRowStream *stream)
{
  Reader *self = (Reader *) stream;

  g_clear_pointer (&self->map, gst_row_map_free);
  gst_row_reader_close (self->file);
}

static void
reader_clear (GstRowStream *stream)
{
  Reader *self = (Reader *) stream;

  g_clear_pointer (&self->map, gst_row_map_free);
  gst_row_reader_free (self->file);
  g_ref_string_release (self->name);
  gst_row_owner_unref (self->stages);
  g_clear_pointer (&self->schema, gst_row_schema_unref);
  g_clear_pointer (&self->view, gst_row_view_unref);
  g_clear_pointer (&self->extras.summary, gst_row_batch_unref);
  g_array_unref (self->pieces);
}

GstRowStream *
gst_row_rows_file_read (GstRowReader *file)
{
  static const GstRowStreamClass klass = { reader_next, reader_close, reader_clear };
  Reader *self = gst_row_stream_new (&klass, sizeof *self);

  self->file = file;
  self->name = g_ref_string_new (file->name);
  self->stages = gst_row_stage_list_new ();
  self->map = gst_row_map_new ();
  self->pieces = g_array_new (FALSE, TRUE, sizeof (GstRowRowsPiece));
  return &self->parent;
}
