/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stream/read-ahead.h"

#include "base/wait.h"
#include "stream/prefetch.h"

#define MAX_BATCHES 8
#define MAX_WEIGHT ((gsize) 16 << 20)

/* A small input ends within these requests, and is not worth a thread. */
#define REQUESTS_BEFORE_THREAD 2

typedef struct {
  GstRowStream parent;
  GstRowStream *input; /* the thread's, while there is one */
  GstRowReadAheadFunc start_own;
  guint64 n_bulk_requests;
  gboolean has_started;
  GThread *thread;
  GCancellable *stop; /* with the thread */

  GMutex lock;
  GCond changed;
  GQueue batches;   /* lock */
  gsize weight;     /* lock */
  gboolean is_over; /* lock */
  GError *error;    /* lock */
} ReadAhead;

/* Waking a thread is costly, so after filling the queue it sleeps until half is taken. */
static gboolean
has_room_locked (gpointer data)
{
  ReadAhead *self = data;

  return self->batches.length <= MAX_BATCHES / 2 && self->weight <= MAX_WEIGHT / 2;
}

static gpointer
read_batches (gpointer data)
{
  ReadAhead *self = data;
  GError *error = NULL;
  GstRowBatch *batch;

  while ((batch = gst_row_stream_next (self->input, G_MAXUINT, self->stop, &error))) {
    g_mutex_lock (&self->lock);
    g_queue_push_tail (&self->batches, batch);
    self->weight += batch->owner.weight;
    g_cond_broadcast (&self->changed);
    if (self->batches.length >= MAX_BATCHES || self->weight >= MAX_WEIGHT)
      gst_row_wait_locked (
          &self->changed, &self->lock, has_room_locked, self, self->stop, NULL);
    g_mutex_unlock (&self->lock);
  }

  g_mutex_lock (&self->lock);
  self->is_over = TRUE;
  self->error = error;
  g_cond_broadcast (&self->changed);
  g_mutex_unlock (&self->lock);
  return NULL;
}

static gboolean
has_answer_locked (gpointer data)
{
  ReadAhead *self = data;

  return self->batches.length > 0 || self->is_over;
}

static GstRowBatch *
take_batch (ReadAhead *self, GCancellable *cancellable, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  GstRowBatch *batch;

  if (!gst_row_wait_locked (
          &self->changed, &self->lock, has_answer_locked, self, cancellable, error))
    return NULL;

  batch = g_queue_pop_head (&self->batches);
  if (batch != NULL)
    self->weight -= batch->owner.weight;
  else if (self->error != NULL)
    g_propagate_error (error, g_steal_pointer (&self->error));
  if (has_room_locked (self))
    g_cond_broadcast (&self->changed);
  return batch;
}

static GstRowBatch *
read_ahead_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  ReadAhead *self = (ReadAhead *) stream;

  self->n_bulk_requests += max_rows >= GST_ROW_READ_AHEAD_DEMAND;
  if (!self->has_started && self->n_bulk_requests > REQUESTS_BEFORE_THREAD &&
      gst_row_may_read_ahead (max_rows)) {
    self->has_started = TRUE;
    /* If no thread can be had, reading goes on without. */
    if (!self->start_own (self->input)) {
      self->stop = g_cancellable_new ();
      self->thread = g_thread_try_new ("row-read-ahead", read_batches, self, NULL);
    }
  }
  if (self->thread == NULL)
    return gst_row_stream_next (self->input, max_rows, cancellable, error);
  return take_batch (self, cancellable, error);
}

static void
stop_thread (ReadAhead *self)
{
  g_cancellable_cancel (self->stop);
  if (self->thread != NULL)
    g_thread_join (g_steal_pointer (&self->thread));
  g_queue_clear_full (&self->batches, gst_row_owner_unref);
}

static void
read_ahead_close (GstRowStream *stream)
{
  ReadAhead *self = (ReadAhead *) stream;

  stop_thread (self);
  gst_row_stream_close (self->input);
}

static void
read_ahead_clear (GstRowStream *stream)
{
  ReadAhead *self = (ReadAhead *) stream;

  stop_thread (self);
  gst_row_stream_free (self->input);
  g_clear_object (&self->stop);
  g_clear_error (&self->error);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->changed);
}

GstRowStream *
gst_row_read_ahead_new (GstRowStream *input, GstRowReadAheadFunc start_own)
{
  static const GstRowStreamClass klass = { read_ahead_next, read_ahead_close,
    read_ahead_clear };
  ReadAhead *self = gst_row_stream_new (&klass, sizeof *self);

  self->input = input;
  self->start_own = start_own;
  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  return &self->parent;
}
