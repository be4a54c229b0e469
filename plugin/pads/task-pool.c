/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "pads/task-pool.h"

#include "base/error.h"

G_DECLARE_FINAL_TYPE (GstRowTaskPool, gst_row_task_pool, GST, ROW_TASK_POOL, GstTaskPool)

struct _GstRowTaskPool {
  GstTaskPool parent;
  GAsyncQueue *calls;
  GThread *thread; /* until it is joined */
};

G_DEFINE_FINAL_TYPE (GstRowTaskPool, gst_row_task_pool, GST_TYPE_TASK_POOL)

typedef struct {
  GstTaskPoolFunction function; /* NULL ends the thread */
  gpointer data;
} Call;

static gpointer
run (gpointer data)
{
  g_autoptr (GAsyncQueue) calls = data;

  for (;;) {
    g_autofree Call *call = g_async_queue_pop (calls);

    if (call->function == NULL)
      return NULL;
    call->function (call->data);
  }
}

/* Gives no handle to join: gst_task_join() itself waits for the task to end. */
static gpointer
push (GstTaskPool *pool, GstTaskPoolFunction function, gpointer data, GError **error)
{
  g_async_queue_push (GST_ROW_TASK_POOL (pool)->calls,
      g_memdup2 (&(Call){ function, data }, sizeof (Call)));
  return NULL;
}

static void
cleanup (GstTaskPool *pool)
{
  push (pool, NULL, NULL, NULL);
  g_clear_pointer (&GST_ROW_TASK_POOL (pool)->thread, g_thread_join);
}

static void
finalize (GObject *object)
{
  GstRowTaskPool *self = GST_ROW_TASK_POOL (object);

  push (&self->parent, NULL, NULL, NULL);
  g_clear_pointer (&self->thread, g_thread_unref);
  g_async_queue_unref (self->calls);
  G_OBJECT_CLASS (gst_row_task_pool_parent_class)->finalize (object);
}

static void
gst_row_task_pool_class_init (GstRowTaskPoolClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = finalize;
  GST_TASK_POOL_CLASS (klass)->push = push;
  GST_TASK_POOL_CLASS (klass)->cleanup = cleanup;
}

static void
gst_row_task_pool_init (GstRowTaskPool *self)
{
  self->calls = g_async_queue_new_full (g_free);
}

GstTaskPool *
gst_row_task_pool_new (GError **error)
{
  g_autoptr (GstTaskPool) pool =
      gst_object_ref_sink (g_object_new (gst_row_task_pool_get_type (), NULL));
  GAsyncQueue *calls = g_async_queue_ref (GST_ROW_TASK_POOL (pool)->calls);
  GThread *thread = g_thread_try_new ("row-task", run, calls, NULL);

  if (thread == NULL) {
    g_async_queue_unref (calls);
    gst_row_set_error (error, LIMIT,
        "Cannot start a thread.\n"
        "Raise the limit on memory (ulimit -v) or on processes (ulimit -u).");
    return NULL;
  }
  GST_ROW_TASK_POOL (pool)->thread = thread;
  return g_steal_pointer (&pool);
}
