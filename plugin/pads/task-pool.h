/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Threads for the elements' tasks. GStreamer's own pool counts on idle threads, which a
 * forked child does not have, so this one starts a thread for each task. */
#pragma once

#include <gst/gst.h>

GstTaskPool *gst_row_task_pool_new (void);
