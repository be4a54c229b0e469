/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a regular file was like when it was opened, to tell later whether the bytes that
 * were read belong together. A file that has only grown, as a log does, is unchanged. */
#pragma once

#include <glib.h>
#include <time.h>

typedef struct {
  goffset size; /* 0 if there is nothing to compare: no regular file, or an empty one */
  struct timespec modified;
  guint64 digest; /* of bytes from the start, the middle and the end */
} GstRowFileStamp;

/* Neither function moves the position of @fd. */
void gst_row_file_stamp_init (GstRowFileStamp *self, int fd);

/* Fails if the file has shrunk or was rewritten. @name is for the message. */
gboolean gst_row_file_stamp_check (
    const GstRowFileStamp *self, int fd, const char *name, GError **error);
