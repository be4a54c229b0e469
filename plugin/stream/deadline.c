/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stream/deadline.h"

#include "base/error.h"
#include "base/wait.h"

/* A live input may give a batch for each row, so their number has no limit of its own. */
#define MAX_WEIGHT ((gsize) 16 << 20)
#define MIN_BATCH_WEIGHT ((gsize) 1 << 10)

typedef struct {
  GstRowBatch *batch; /* NULL at the end and on an error */
  GError *error;
  gint64 time;
  gsize weight;
} Arrival;

typedef struct {
  GstRowStream parent;
  GstRowStream *input; /* the thread's, while there is one */
  GstRowDeadline *deadline;
  gboolean is_awaited;
  gboolean resets_time; /* with each batch */
  gboolean has_started;
  GstRowSchema *schema; /* of the latest batch */
  GThread *thread;
  GCancellable *stop;

  GMutex lock;
  GCond changed;
  GQueue arrivals; /* lock */
  gsize weight;    /* lock */
} Reader;

static void
free_arrival (Arrival *self)
{
  g_clear_pointer (&self->batch, gst_row_batch_unref);
  g_clear_error (&self->error);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Arrival, free_arrival)

static gboolean
has_room_locked (gpointer data)
{
  return ((Reader *) data)->weight < MAX_WEIGHT;
}

static gboolean
has_arrival_locked (gpointer data)
{
  return ((Reader *) data)->arrivals.length > 0;
}

static gpointer
read_input (gpointer data)
{
  Reader *self = data;
  gboolean goes_on = TRUE;

  while (goes_on) {
    Arrival *arrival = g_new0 (Arrival, 1);

    arrival->batch = gst_row_stream_next (
        self->input, GST_ROW_BULK_DEMAND, self->stop, &arrival->error);
    arrival->time = g_get_monotonic_time ();
    goes_on = arrival->batch != NULL;
    arrival->weight = goes_on ? MAX (arrival->batch->owner.weight, MIN_BATCH_WEIGHT) : 0;

    g_mutex_lock (&self->lock);
    g_queue_push_tail (&self->arrivals, arrival);
    self->weight += arrival->weight;
    g_cond_broadcast (&self->changed);
    gst_row_wait_locked (
        &self->changed, &self->lock, has_room_locked, self, self->stop, NULL);
    g_mutex_unlock (&self->lock);
  }
  return NULL;
}

/* NULL without @error if none has come by @end_time. */
static Arrival *
take_arrival (Reader *self, gint64 end_time, GCancellable *cancellable, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  Arrival *arrival;

  if (!gst_row_wait_until_locked (&self->changed, &self->lock, has_arrival_locked, self,
          end_time, cancellable, error))
    return NULL;
  arrival = g_queue_pop_head (&self->arrivals);
  self->weight -= arrival->weight;
  g_cond_broadcast (&self->changed);
  return arrival;
}

static gboolean
start (Reader *self, GError **error)
{
  g_autoptr (GError) cause = NULL;

  self->has_started = TRUE;
  if (!self->deadline->is_live (self->deadline->data, TRUE))
    return TRUE;
  self->resets_time =
      !self->is_awaited || !self->deadline->is_live (self->deadline->data, FALSE);
  self->thread = g_thread_try_new ("row-deadline", read_input, self, &cause);
  return self->thread != NULL ||
      gst_row_fail (error, FAILED, "{latency} needs a thread: %s.", cause->message);
}

static GstRowBatch *
reader_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Reader *self = (Reader *) stream;
  GstRowDeadline *deadline = self->deadline;
  g_autoptr (Arrival) arrival = NULL;

  if (!self->has_started && !start (self, error))
    return NULL;
  if (self->thread == NULL)
    return gst_row_stream_next (self->input, max_rows, cancellable, error);

  arrival = take_arrival (self,
      self->is_awaited && deadline->is_armed ? deadline->arrival + deadline->latency
                                             : GST_ROW_WAIT_FOR_EVER,
      cancellable, error);
  if (*error != NULL)
    return NULL;
  if (arrival == NULL) {
    deadline->is_armed = FALSE;
    return gst_row_batch_new (self->schema, NULL, 0);
  }
  if (self->resets_time)
    deadline->arrival = MAX (deadline->arrival, arrival->time);
  if (arrival->batch != NULL)
    gst_row_schema_replace (&self->schema, arrival->batch->schema);
  *error = g_steal_pointer (&arrival->error);
  return g_steal_pointer (&arrival->batch);
}

static void
stop_thread (Reader *self)
{
  g_cancellable_cancel (self->stop);
  if (self->thread != NULL)
    g_thread_join (g_steal_pointer (&self->thread));
  g_queue_clear_full (&self->arrivals, (GDestroyNotify) free_arrival);
}

static void
reader_close (GstRowStream *stream)
{
  stop_thread ((Reader *) stream);
  gst_row_stream_close (((Reader *) stream)->input);
}

static void
reader_clear (GstRowStream *stream)
{
  Reader *self = (Reader *) stream;

  stop_thread (self);
  gst_row_stream_free (self->input);
  gst_row_schema_unref (self->schema);
  g_object_unref (self->stop);
  g_cond_clear (&self->changed);
  g_mutex_clear (&self->lock);
}

static GstRowStream *
wrap (GstRowDeadline *deadline, GstRowStream *input, gboolean is_awaited)
{
  static const GstRowStreamClass klass = { reader_next, reader_close, reader_clear };
  Reader *self = gst_row_stream_new (&klass, sizeof *self);

  self->input = input;
  self->deadline = deadline;
  self->is_awaited = is_awaited;
  self->schema = gst_row_schema_new (TRUE);
  self->stop = g_cancellable_new ();
  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  return &self->parent;
}

GstRowStream *
gst_row_deadline_wrap_waiting (GstRowDeadline *self, GstRowStream *input)
{
  return wrap (self, input, FALSE);
}

GstRowStream *
gst_row_deadline_wrap_awaited (GstRowDeadline *self, GstRowStream *input)
{
  return wrap (self, input, TRUE);
}
