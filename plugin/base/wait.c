/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/wait.h"

typedef struct {
  GCond *changed;
  GMutex *lock;
} Waiter;

static void
wake (GCancellable *cancellable, gpointer data)
{
  Waiter *waiter = data;

  g_mutex_lock (waiter->lock);
  g_cond_broadcast (waiter->changed);
  g_mutex_unlock (waiter->lock);
}

gboolean
gst_row_wait_locked (GCond *changed, GMutex *lock, gboolean (*is_ready) (gpointer),
    gpointer data, GCancellable *cancellable, GError **error)
{
  return gst_row_wait_until_locked (
      changed, lock, is_ready, data, GST_ROW_WAIT_FOR_EVER, cancellable, error);
}

gboolean
gst_row_wait_until_locked (GCond *changed, GMutex *lock, gboolean (*is_ready) (gpointer),
    gpointer data, gint64 end_time, GCancellable *cancellable, GError **error)
{
  gboolean has_time = TRUE;
  Waiter waiter = { changed, lock };

  while (!is_ready (data)) {
    gulong handler = 0;

    if (g_cancellable_set_error_if_cancelled (cancellable, error) || !has_time)
      return FALSE;

    /* Connecting may call wake(), and disconnecting waits for it. */
    g_mutex_unlock (lock);
    if (cancellable != NULL)
      handler = g_cancellable_connect (cancellable, G_CALLBACK (wake), &waiter, NULL);
    g_mutex_lock (lock);

    while (has_time && !is_ready (data) && !g_cancellable_is_cancelled (cancellable))
      if (end_time == GST_ROW_WAIT_FOR_EVER)
        g_cond_wait (changed, lock);
      else
        has_time = g_cond_wait_until (changed, lock, end_time);

    g_mutex_unlock (lock);
    g_cancellable_disconnect (cancellable, handler);
    g_mutex_lock (lock);
  }
  return TRUE;
}
