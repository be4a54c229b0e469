/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <gio/gio.h>

/* Waits on @changed until @is_ready says so, or fails once @cancellable is cancelled. The
 * caller holds @lock, and so does @is_ready. */
gboolean gst_row_wait_locked (GCond *changed, GMutex *lock,
    gboolean (*is_ready) (gpointer), gpointer data, GCancellable *cancellable,
    GError **error);
