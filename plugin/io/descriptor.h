/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Helpers for file descriptors, shared by the file reader and writer. */
#pragma once

#include <gio/gio.h>

/* The descriptor that @location stands for, as /dev/fd/3 does, or -1. "-" is @standard.
 */
int gst_row_descriptor_from_name (const char *location, int standard);

/* Waits until @fd, which may be -1, meets @condition, or @timeout milliseconds are over.
 * Fails if it is cancelled. */
gboolean gst_row_descriptor_wait (int fd, GIOCondition condition, int timeout,
    GCancellable *cancellable, GError **error);

/* As a reader's read_at(), for the regular file @fd. @name is for messages. */
gboolean gst_row_descriptor_read_at (
    int fd, const char *name, guint64 offset, char *buffer, gsize size, GError **error);

/* Closes *@fd unless it is -1, and sets it to -1. Returns FALSE if close() failed. */
gboolean gst_row_descriptor_close (int *fd);
