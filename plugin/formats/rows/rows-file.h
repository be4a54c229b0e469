/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A rows file: records as they are in memory, with their schema. Only the process that
 * wrote one reads it, so it is not in the table of formats, and any release may change
 * it. */
#pragma once

#include "base/byte-stream.h"
#include "stream/stream.h"

/* A rowfilesrc or rowfilesink with any data under this key has a rows file. */
#define GST_ROW_ROWS_FILE_KEY "gst-row-rows-file"

/* The bytes of the file. Takes @rows, and asks it for @batch_size rows at a time. */
GstRowOutput *gst_row_rows_file_write (GstRowStream *rows, guint batch_size);

/* Writes all of @rows, which it takes, to a file that appears only if that succeeds. */
gboolean gst_row_rows_file_save (
    GstRowStream *rows, const char *path, GCancellable *cancellable, GError **error);

/* Flat batches, which all have the last schema that was written. Takes @file. Nothing is
 * read before the first request. */
GstRowStream *gst_row_rows_file_read (GstRowReader *file);
