/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Waiting on a GCond in a way that a GCancellable can interrupt. */
#pragma once

#include <gio/gio.h>

/* Waits on @changed until @is_ready says so, or fails once @cancellable is cancelled. The
 * caller holds @lock, and @is_ready is called with it held. */
gboolean gst_row_wait_locked (GCond *changed, GMutex *lock,
    gboolean (*is_ready) (gpointer), gpointer data, GCancellable *cancellable,
    GError **error);

#define GST_ROW_WAIT_FOR_EVER G_MAXINT64

/* The same, but returns FALSE without @error at @end_time, which is a monotonic time. */
gboolean gst_row_wait_until_locked (GCond *changed, GMutex *lock,
    gboolean (*is_ready) (gpointer), gpointer data, gint64 end_time,
    GCancellable *cancellable, GError **error);
