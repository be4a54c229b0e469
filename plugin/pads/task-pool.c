/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "pads/task-pool.h"

G_DECLARE_FINAL_TYPE (GstRowTaskPool, gst_row_task_pool, GST, ROW_TASK_POOL, GstTaskPool)

struct _GstRowTaskPool {
  GstTaskPool parent;
};

G_DEFINE_FINAL_TYPE (GstRowTaskPool, gst_row_task_pool, GST_TYPE_TASK_POOL)

typedef struct {
  GstTaskPoolFunction function;
  gpointer data;
} Call;

static gpointer
run (gpointer data)
{
  g_autofree Call *call = data;

  call->function (call->data);
  return NULL;
}

/* Gives no handle to join: gst_task_join() itself waits for the task to end. */
static gpointer
push (GstTaskPool *pool, GstTaskPoolFunction function, gpointer data, GError **error)
{
  g_thread_unref (g_thread_new (
      "row-task", run, g_memdup2 (&(Call){ function, data }, sizeof (Call))));
  return NULL;
}

static void
gst_row_task_pool_class_init (GstRowTaskPoolClass *klass)
{
  GST_TASK_POOL_CLASS (klass)->push = push;
}

static void
gst_row_task_pool_init (GstRowTaskPool *self)
{
}

GstTaskPool *
gst_row_task_pool_new (void)
{
  return gst_object_ref_sink (g_object_new (gst_row_task_pool_get_type (), NULL));
}
