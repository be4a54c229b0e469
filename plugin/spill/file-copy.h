/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Keeps the bytes of a small remote file on disk, so that it is fetched only once. */
#pragma once

#include "base/byte-stream.h"
#include "spill/temp-file.h"

/* The whole file passes through memory. */
#define GST_ROW_MAX_FILE_COPY_SIZE ((guint64) 1 << 20)

typedef struct {
  GstRowTempFile *store; /* which many copies may share */
  guint64 size;          /* that the file is known to have */

  /*< private >*/
  gboolean is_made;
  guint64 offset;
} GstRowFileCopy;

/* Takes @file. The first read makes the copy, unless an earlier reader has, and no other
 * read waits. @self outlives the reader. */
GstRowReader *gst_row_file_copy_open (GstRowFileCopy *self, GstRowReader *file);
