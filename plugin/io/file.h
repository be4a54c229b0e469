/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Files, pipes and devices, with "-" for the standard streams. Opening never blocks, and
 * every wait can be cancelled. */
#pragma once

#include "base/byte-stream.h"

GstRowReader *gst_row_file_reader_new (const char *location, GError **error);

/* A regular file is replaced on commit, and until then nothing of the new one is seen.
 * Anything else is written directly. */
typedef struct _GstRowFileWriter GstRowFileWriter;

GstRowFileWriter *gst_row_file_writer_new (const char *location, GError **error);

/* Writes all of @output. A pipe that has lost its reader gives G_IO_ERROR_BROKEN_PIPE
 * rather than a signal. */
gboolean gst_row_file_writer_write (GstRowFileWriter *self, GstRowOutput *output,
    GCancellable *cancellable, GError **error);

gboolean gst_row_file_writer_commit (GstRowFileWriter *self, GError **error);

/* Discards what has not been committed. */
void gst_row_file_writer_free (GstRowFileWriter *self);
