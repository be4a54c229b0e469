/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "pads/fetcher.h"

#include "base/wait.h"
#include "pads/element-private.h"
#include "pads/task-pool.h"

/* Rows, an error, or with neither the end. Only rows are used up by being given. */
typedef struct {
  gboolean is_set;
  GstRowBatch *batch;
  guint next_row;
  GError *error;
  guint n_restarts; /* of the sink, when the answer was made */
} Answer;

struct _GstRowFetcher {
  GstRowElement *sink;
  GMutex *lock; /* the sink's object lock; guards all that follows */
  GCond changed;
  GstTaskPool *thread; /* made for the first fetch */
  guint demand;        /* of the fetch under way, or 0 */
  gboolean is_closed;  /* during a fetch of this run, so no flush undoes the end */
  Answer answer;
  GPtrArray *waiters; /* a Waiter for each asynchronous pull */
};

/* It takes its rows only in the caller's main context, just before the callback, so that
 * a cancellation or a seek there always comes wholly before or after that. */
typedef struct {
  GSource parent;
  GstRowFetcher *fetcher;
  GTask *task;
  guint max_rows;
} Waiter;

static guint
count_restarts_locked (GstRowFetcher *self)
{
  return gst_row_element_get_private (self->sink)->n_restarts;
}

static void
clear_answer (Answer *answer)
{
  g_clear_pointer (&answer->batch, gst_row_batch_unref);
  g_clear_error (&answer->error);
  *answer = (Answer){ FALSE };
}

static void
announce_locked (GstRowFetcher *self)
{
  g_cond_broadcast (&self->changed);
  for (guint i = 0; i < self->waiters->len; i++)
    g_source_set_ready_time (self->waiters->pdata[i], 0);
}

/* Takes @batch and @error. */
static void
set_answer_locked (
    GstRowFetcher *self, GstRowBatch *batch, GError *error, guint n_restarts)
{
  clear_answer (&self->answer);
  self->answer = (Answer){ TRUE, batch, 0, error, n_restarts };
  announce_locked (self);
}

/* Drops an answer from before a flush. */
static gboolean
has_answer_locked (GstRowFetcher *self)
{
  if (!self->is_closed && self->answer.n_restarts != count_restarts_locked (self))
    clear_answer (&self->answer);
  return self->answer.is_set;
}

static GstRowBatch *
take_answer_locked (GstRowFetcher *self, guint max_rows, GError **error)
{
  Answer *answer = &self->answer;
  GstRowBatch *rows;

  if (answer->error != NULL)
    g_propagate_error (error, g_error_copy (answer->error));
  if (answer->batch == NULL)
    return NULL;
  rows = gst_row_batch_slice (answer->batch, answer->next_row,
      MIN (max_rows, answer->batch->n_rows - answer->next_row));
  answer->next_row += rows->n_rows;
  if (answer->next_row == answer->batch->n_rows)
    clear_answer (answer);
  return rows;
}

static void
fetch (gpointer data)
{
  GstRowFetcher *self = data;
  GError *error = NULL;
  guint demand, n_restarts;
  GstRowBatch *batch;

  g_mutex_lock (self->lock);
  demand = self->demand;
  g_mutex_unlock (self->lock);
  batch = gst_row_element_pull (self->sink, demand, &n_restarts, NULL, &error);

  g_mutex_lock (self->lock);
  if (batch != NULL && self->is_closed) {
    g_mutex_unlock (self->lock);
    gst_row_batch_unref (batch);
    gst_row_element_close (self->sink);
    g_mutex_lock (self->lock);
  } else {
    set_answer_locked (self, batch, error, n_restarts);
  }
  self->demand = 0;
  announce_locked (self);
  g_mutex_unlock (self->lock);
}

/* Returns whether there is an answer. If not, a fetch is under way. */
static gboolean
ask_locked (GstRowFetcher *self, guint max_rows)
{
  GError *error = NULL;

  if (has_answer_locked (self) || self->demand > 0)
    return self->answer.is_set;
  if (self->thread == NULL && (self->thread = gst_row_task_pool_new (&error)) == NULL) {
    set_answer_locked (self, NULL, error, count_restarts_locked (self));
    return TRUE;
  }
  self->demand = max_rows;
  gst_task_pool_push (self->thread, fetch, self, NULL);
  return FALSE;
}

static gboolean
is_settled_locked (gpointer data)
{
  GstRowFetcher *self = data;

  return has_answer_locked (self) || self->demand == 0;
}

GstRowBatch *
gst_row_fetcher_pull (
    GstRowFetcher *self, guint max_rows, GCancellable *cancellable, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (self->lock);
  GError *failure = NULL;
  GstRowBatch *batch;
  guint n_restarts;

  if (self->answer.error == NULL &&
      g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;
  if (!gst_row_wait_locked (
          &self->changed, self->lock, is_settled_locked, self, cancellable, error)) {
    g_clear_pointer (&locker, g_mutex_locker_free);
    gst_row_element_interrupt (self->sink);
    return NULL;
  }
  if (self->answer.is_set)
    return take_answer_locked (self, max_rows, error);

  g_clear_pointer (&locker, g_mutex_locker_free);
  batch = gst_row_element_pull (self->sink, max_rows, &n_restarts, cancellable, &failure);
  if (failure != NULL)
    g_propagate_error (error, failure);
  return batch;
}

GstRowBatch *
gst_row_fetcher_try_pull (
    GstRowFetcher *self, guint max_rows, GstClockTime timeout, GError **error)
{
  /* GST_CLOCK_TIME_NONE comes to centuries. */
  const gint64 deadline = g_get_monotonic_time () + (gint64) (timeout / GST_USECOND);
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (self->lock);

  while (!ask_locked (self, max_rows)) {
    if (g_get_monotonic_time () >= deadline) {
      g_set_error_literal (
          error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT, "No rows came in time");
      return NULL;
    }
    g_cond_wait_until (&self->changed, self->lock, deadline);
  }
  return take_answer_locked (self, max_rows, error);
}

static gboolean
dispatch_waiter (GSource *source, GSourceFunc callback, gpointer data)
{
  Waiter *waiter = (Waiter *) source;
  GstRowFetcher *self = waiter->fetcher;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (self->lock);
  GstRowBatch *batch = NULL;
  GError *error = NULL;

  g_source_set_ready_time (source, -1);
  if (!g_cancellable_set_error_if_cancelled (
          g_task_get_cancellable (waiter->task), &error)) {
    if (!ask_locked (self, waiter->max_rows))
      return G_SOURCE_CONTINUE;
    batch = take_answer_locked (self, waiter->max_rows, &error);
  }
  g_ptr_array_remove (self->waiters, source);
  g_clear_pointer (&locker, g_mutex_locker_free);

  if (error != NULL)
    g_task_return_error (waiter->task, error);
  else
    g_task_return_pointer (waiter->task, batch, batch ? gst_row_owner_unref : NULL);
  g_clear_object (&waiter->task);
  return G_SOURCE_REMOVE;
}

void
gst_row_fetcher_pull_async (GstRowFetcher *self, guint max_rows, GTask *task)
{
  static GSourceFuncs functions = { .dispatch = dispatch_waiter };
  g_autoptr (GSource) source = g_source_new (&functions, sizeof (Waiter));
  g_autoptr (GSource) cancelled =
      g_cancellable_source_new (g_task_get_cancellable (task));
  Waiter *waiter = (Waiter *) source;

  waiter->fetcher = self;
  waiter->task = task;
  waiter->max_rows = max_rows;
  /* Rows that have been taken reach the caller, whatever is cancelled afterwards. */
  g_task_set_check_cancellable (task, FALSE);
  g_source_set_dummy_callback (cancelled);
  g_source_add_child_source (source, cancelled);
  g_source_set_ready_time (source, 0);

  g_mutex_lock (self->lock);
  g_ptr_array_add (self->waiters, g_source_ref (source));
  g_source_attach (source, g_task_get_context (task));
  g_mutex_unlock (self->lock);
}

void
gst_row_fetcher_close (GstRowFetcher *self)
{
  gboolean is_fetching;

  g_mutex_lock (self->lock);
  is_fetching = self->demand > 0;
  self->is_closed |= is_fetching;
  if (is_fetching)
    set_answer_locked (self, NULL, NULL, count_restarts_locked (self));
  else if (self->answer.batch != NULL)
    clear_answer (&self->answer);
  g_mutex_unlock (self->lock);
  if (!is_fetching)
    gst_row_element_close (self->sink);
}

void
gst_row_fetcher_start (GstRowFetcher *self)
{
  g_mutex_lock (self->lock);
  self->is_closed = FALSE;
  clear_answer (&self->answer);
  g_mutex_unlock (self->lock);
}

void
gst_row_fetcher_stop (GstRowFetcher *self, GError *failure)
{
  g_autoptr (GstTaskPool) thread = NULL;

  if (failure == NULL)
    failure = g_error_new_literal (
        G_IO_ERROR, G_IO_ERROR_CANCELLED, "The pipeline is not running");

  g_mutex_lock (self->lock);
  while (self->demand > 0)
    g_cond_wait (&self->changed, self->lock);
  set_answer_locked (self, NULL, failure, count_restarts_locked (self));
  thread = g_steal_pointer (&self->thread);
  g_mutex_unlock (self->lock);
  if (thread != NULL)
    gst_task_pool_cleanup (thread);
}

GstRowFetcher *
gst_row_fetcher_new (GstRowElement *sink)
{
  GstRowFetcher *self = g_new0 (GstRowFetcher, 1);

  self->sink = sink;
  self->lock = GST_OBJECT_GET_LOCK (sink);
  g_cond_init (&self->changed);
  self->waiters = g_ptr_array_new_with_free_func ((GDestroyNotify) g_source_unref);
  gst_row_fetcher_stop (self, NULL);
  return self;
}

void
gst_row_fetcher_free (GstRowFetcher *self)
{
  gst_clear_object (&self->thread);
  clear_answer (&self->answer);
  g_ptr_array_unref (self->waiters);
  g_cond_clear (&self->changed);
  g_free (self);
}
