/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stream/row-queue.h"

#include "base/error.h"
#include "base/wait.h"
#include "row/batch-builder.h"
#include "row/given-rows.h"

struct _GstRowQueue {
  GMutex lock; /* guards all that follows */
  GCond changed;
  GstRowSchema *schema;
  gboolean is_schema_shared; /* a batch has it, so it must not change */
  GstRowBuilder *builder;
  GQueue batches;      /* the rows before the builder's */
  guint64 n_rows;      /* of those and the builder */
  gboolean is_awaited; /* a request waits; waking none would still be a system call */
  gboolean has_ended;
  GError *error;
};

static void
start (GstRowQueue *self)
{
  self->schema = gst_row_schema_new (TRUE);
  self->builder = gst_row_builder_new ();
  self->n_rows = 0;
  self->is_schema_shared = self->has_ended = FALSE;
}

static void
clear (GstRowQueue *self)
{
  gst_row_schema_unref (self->schema);
  gst_row_builder_free (self->builder);
  g_queue_clear_full (&self->batches, gst_row_owner_unref);
  g_clear_error (&self->error);
}

GstRowQueue *
gst_row_queue_new (void)
{
  GstRowQueue *self = g_new0 (GstRowQueue, 1);

  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  start (self);
  return self;
}

void
gst_row_queue_free (GstRowQueue *self)
{
  clear (self);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->changed);
  g_free (self);
}

static void
finish_batch_locked (GstRowQueue *self)
{
  g_queue_push_tail (
      &self->batches, gst_row_builder_finish (self->builder, self->schema));
  self->is_schema_shared = TRUE;
}

static void
end_locked (GstRowQueue *self, GError *error)
{
  if (self->has_ended) {
    g_clear_error (&error);
    return;
  }
  if (gst_row_builder_count_rows (self->builder) > 0 ||
      (!self->is_schema_shared && !self->schema->is_open))
    finish_batch_locked (self);
  self->has_ended = TRUE;
  self->error = error;
  g_cond_broadcast (&self->changed);
}

void
gst_row_queue_end (GstRowQueue *self, GError *error)
{
  g_mutex_lock (&self->lock);
  end_locked (self, error);
  g_mutex_unlock (&self->lock);
}

void
gst_row_queue_set_columns (GstRowQueue *self, const char *const *names,
    const GstRowColumnType *types, guint n_types)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  GError *error = NULL;

  if (self->is_schema_shared || self->schema->n_columns > 0) {
    end_locked (self,
        g_error_new_literal (GST_ROW_ERROR, GST_ROW_ERROR_SETTINGS,
            "the columns can be set only once, before the first row."));
    return;
  }
  self->schema->is_open = FALSE;
  for (guint i = 0; names[i] != NULL && error == NULL; i++)
    gst_row_schema_add (
        self->schema, (GstRowColumn){ names[i], i < n_types ? types[i] : 0 }, &error);
  if (error != NULL)
    end_locked (self, error);
}

static gboolean
find_column_locked (GstRowQueue *self, GstRowColumn given, guint *column, GError **error)
{
  const char *name = given.name;

  /* Rows mostly have their fields in the same order. */
  if (*column < self->schema->n_columns &&
      g_str_equal (self->schema->columns[*column].name, name))
    return TRUE;
  *column = gst_row_schema_find (self->schema, name);
  if (*column != GST_ROW_NO_COLUMN)
    return TRUE;
  if (!self->schema->is_open)
    return gst_row_schema_fail_unknown (
        self->schema, name, "the application's rows", error);

  if (self->is_schema_shared) {
    g_autoptr (GstRowSchema) shared = self->schema;

    self->schema = gst_row_schema_copy (shared);
    self->is_schema_shared = FALSE;
  }
  *column = self->schema->n_columns;
  return gst_row_schema_add (self->schema, given, error);
}

static void
end_row_locked (GstRowQueue *self)
{
  gst_row_builder_end_row (self->builder);
  self->n_rows++;
  if (gst_row_builder_is_full (self->builder))
    finish_batch_locked (self);
}

static gboolean
add_locked (GstRowQueue *self, const char *const *names, const GstRowCell *cells,
    guint n_cells, GError **error)
{
  guint n_names = names != NULL ? g_strv_length ((GStrv) names) : self->schema->n_columns;
  gsize size = 0;

  if (n_cells != n_names)
    return gst_row_fail (error, FORMAT,
        "the application gave a row of %u cells for %u columns.", n_cells, n_names);

  for (guint i = 0; i < n_cells; i++) {
    guint column = i;

    if (!gst_row_given_add_size (&size, cells[i], error) ||
        (names != NULL &&
            !find_column_locked (self, (GstRowColumn){ names[i] }, &column, error)))
      return FALSE;
    gst_row_builder_set (self->builder, column, cells[i]);
  }
  end_row_locked (self);
  return TRUE;
}

/* After rows were given. Takes @error, and returns whether more are wanted. */
static gboolean
announce_locked (GstRowQueue *self, GError *error)
{
  if (error != NULL)
    end_locked (self, error);
  else if (self->is_awaited)
    g_cond_broadcast (&self->changed);
  return !self->has_ended;
}

gboolean
gst_row_queue_add (
    GstRowQueue *self, const char *const *names, const GstRowCell *cells, guint n_cells)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  GError *error = NULL;

  if (!self->has_ended)
    add_locked (self, names, cells, n_cells, &error);
  return announce_locked (self, error);
}

/* Whether the stream can go on with @schema as it is. */
static gboolean
can_adopt_locked (const GstRowQueue *self, const GstRowSchema *schema)
{
  const GstRowSchema *own = self->schema;

  if (own->is_open && own->n_columns == 0 && !self->is_schema_shared && self->n_rows == 0)
    return TRUE;
  return schema->is_open == own->is_open && gst_row_given_may_follow (schema, own);
}

static void
share_batch_locked (GstRowQueue *self, GstRowBatch *batch)
{
  GstRowBatch *rows = gst_row_batch_slice (batch, 0, batch->n_rows);

  /* These speak of the stream that the batch came from. */
  rows->never_waits = FALSE;
  rows->n_expected_rows = 0;
  rows->skipped = (GstRowSkipped){ 0 };
  rows->summary = NULL;

  if (gst_row_builder_count_rows (self->builder) > 0)
    finish_batch_locked (self);
  gst_row_schema_replace (&self->schema, batch->schema);
  self->is_schema_shared = TRUE;
  self->n_rows += rows->n_rows;
  g_queue_push_tail (&self->batches, rows);
}

static gboolean
copy_batch_locked (GstRowQueue *self, const GstRowBatch *batch, GError **error)
{
  const GstRowColumn *given = batch->schema->columns;
  const guint n_columns = batch->schema->n_columns;
  g_autofree guint *columns = g_new0 (guint, n_columns);

  for (guint i = 0; i < n_columns; i++)
    if (!find_column_locked (self, given[i], &columns[i], error) ||
        !gst_row_given_check_type (&self->schema->columns[columns[i]], &given[i], error))
      return FALSE;

  for (guint row = 0; row < batch->n_rows; row++) {
    gsize size = 0;

    for (guint i = 0; i < n_columns; i++) {
      GstRowCell cell = gst_row_batch_cell (batch, row, i);

      if (!gst_row_given_add_size (&size, cell, error))
        return FALSE;
      gst_row_builder_set (self->builder, columns[i], cell);
    }
    end_row_locked (self);
  }
  /* A batch of no rows answers a request too. */
  if (batch->n_rows == 0)
    finish_batch_locked (self);
  return TRUE;
}

gboolean
gst_row_queue_add_batch (GstRowQueue *self, GstRowBatch *batch)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  GError *error = NULL;

  if (self->has_ended)
    return FALSE;
  if (can_adopt_locked (self, batch->schema))
    share_batch_locked (self, batch);
  else
    copy_batch_locked (self, batch, &error);
  return announce_locked (self, error);
}

guint64
gst_row_queue_count_rows (GstRowQueue *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->n_rows;
}

typedef struct {
  GstRowStream parent;
  GstRowQueue *queue;
  void (*ask) (gpointer data, guint n_rows);
  gpointer data;
} Stream;

static gboolean
has_answer_locked (gpointer data)
{
  GstRowQueue *self = data;

  return self->batches.length > 0 || gst_row_builder_count_rows (self->builder) > 0 ||
      self->has_ended;
}

static GstRowBatch *
stream_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Stream *self = (Stream *) stream;
  GstRowQueue *queue = self->queue;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&queue->lock);
  gboolean has_answer;
  GstRowBatch *batch;

  if (!has_answer_locked (queue)) {
    g_mutex_unlock (&queue->lock);
    self->ask (self->data, max_rows);
    g_mutex_lock (&queue->lock);
  }
  queue->is_awaited = TRUE;
  has_answer = gst_row_wait_locked (
      &queue->changed, &queue->lock, has_answer_locked, queue, cancellable, error);
  queue->is_awaited = FALSE;
  if (!has_answer)
    return NULL;

  if (queue->batches.length == 0 && !queue->has_ended)
    finish_batch_locked (queue);
  if (queue->batches.length == 0 && queue->error != NULL)
    g_propagate_error (error, g_steal_pointer (&queue->error));
  batch = g_queue_pop_head (&queue->batches);
  if (batch != NULL)
    queue->n_rows -= batch->n_rows;
  return batch;
}

static void
stream_close (GstRowStream *stream)
{
  gst_row_queue_end (((Stream *) stream)->queue, NULL);
}

static void
stream_clear (GstRowStream *stream)
{
  GstRowQueue *queue = ((Stream *) stream)->queue;

  g_mutex_lock (&queue->lock);
  clear (queue);
  start (queue);
  g_mutex_unlock (&queue->lock);
}

GstRowStream *
gst_row_queue_open (
    GstRowQueue *self, void (*ask) (gpointer data, guint n_rows), gpointer data)
{
  static const GstRowStreamClass klass = { stream_next, stream_close, stream_clear };
  Stream *stream = gst_row_stream_new (&klass, sizeof *stream);

  stream->queue = self;
  stream->ask = ask;
  stream->data = data;
  return &stream->parent;
}
