/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Threads for the elements' tasks. GStreamer's own pool counts on idle threads, which a
 * forked child does not have, so this one has a thread of its own, for one task. */
#pragma once

#include <gst/gst.h>

/* Starts the thread at once, since a GstTask that fails to get one cannot be joined.
 * gst_task_pool_cleanup() joins the thread: one that is ending takes locks of GLib's,
 * which a child that is forked just then would never see released. */
GstTaskPool *gst_row_task_pool_new (GError **error);
