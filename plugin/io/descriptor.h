/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What reading and writing files share. */
#pragma once

#include <gio/gio.h>

/* The descriptor that @location stands for, as /dev/fd/3 does, or -1. "-" is @standard.
 */
int gst_row_descriptor_from_name (const char *location, int standard);

/* Waits until @fd, which may be -1, meets @condition, or @timeout milliseconds are over.
 * Fails if it is cancelled. */
gboolean gst_row_descriptor_wait (int fd, GIOCondition condition, int timeout,
    GCancellable *cancellable, GError **error);

/* Closes *@fd unless it is -1, and makes it so. Returns whether all went well. */
gboolean gst_row_descriptor_close (int *fd);
