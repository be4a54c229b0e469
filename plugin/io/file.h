/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Files, pipes and devices, with "-" for the standard streams. Opening never blocks, and
 * every wait can be cancelled. */
#pragma once

#include "base/byte-stream.h"
#include "base/warning.h"

/* A regular file that has shrunk or was rewritten is an error at its end. If the reader
 * is closed before that, the error goes to @failures. @location may be a URL. */
GstRowReader *gst_row_file_reader_new (
    const char *location, GstRowWarnings failures, GError **error);

/* -1 for a URL. */
int gst_row_file_reader_get_fd (GstRowReader *reader);

/* A regular file is replaced on commit, and until then nothing of the new one is seen.
 * Anything else is written directly. */
typedef struct _GstRowFileWriter GstRowFileWriter;

GstRowFileWriter *gst_row_file_writer_new (const char *location, GError **error);

gboolean gst_row_file_writer_is_direct (const GstRowFileWriter *self);

/* The descriptor of an output that is written directly, or -1. */
int gst_row_file_writer_get_direct_fd (const GstRowFileWriter *self);

/* Until it is prepared: the descriptor of a file that awaits its commit, which can be
 * read too. */
int gst_row_file_writer_get_new_fd (const GstRowFileWriter *self);

/* The name of the file if a commit would replace one that has bytes, or NULL. */
const char *gst_row_file_writer_get_replaced (const GstRowFileWriter *self);

/* The same text for all names that lead to this output, or NULL for a device or a
 * descriptor. Hard links are separate outputs, since a commit parts them. */
char *gst_row_file_writer_identify (const GstRowFileWriter *self);

/* Writes all of @output. A pipe that has lost its reader gives G_IO_ERROR_BROKEN_PIPE
 * rather than a signal. */
gboolean gst_row_file_writer_write (GstRowFileWriter *self, GstRowOutput *output,
    GCancellable *cancellable, GError **error);

/* After writing. The first does all that is likely to fail, and the second renames. */
gboolean gst_row_file_writer_prepare (GstRowFileWriter *self, GError **error);
gboolean gst_row_file_writer_commit (GstRowFileWriter *self, GError **error);

/* Discards what has not been committed. */
void gst_row_file_writer_free (GstRowFileWriter *self);
