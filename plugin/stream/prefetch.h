/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A stream whose start another thread reads before its turn. It then gives the batches,
 * warnings and error in their order, and passes further requests on to its input. */
#pragma once

#include "base/warning.h"
#include "row/stage.h"
#include "stream/stream.h"

/* How many bytes of rows are read ahead, roughly. */
#define GST_ROW_PREFETCH_SIZE ((gsize) 512 << 10)

/* Whether a stream that is asked for @max_rows may start work on other threads. Within a
 * prefetch it may not, or each of many inputs would have its own tasks in flight. */
gboolean gst_row_may_read_ahead (guint max_rows);

/* Opens the input, which warns through @warnings. */
typedef GstRowStream *(*GstRowPrefetchOpen) (
    gpointer data, GstRowWarnings warnings, GError **error);

/* The input is opened on first use. */
GstRowStream *gst_row_prefetch_new (
    GstRowPrefetchOpen open, gpointer data, GstRowWarnings warnings);

/* Opens the input now. */
gboolean gst_row_prefetch_open (GstRowStream *stream, GError **error);

/* Whether an input that has given @batch has shown its columns. */
static inline gboolean
gst_row_batch_shows_columns (const GstRowBatch *batch)
{
  return batch->n_rows > 0 || (batch->schema->n_columns > 0 && !batch->schema->is_open);
}

/* The next two are for any thread, while no other uses the stream. */

/* Reads until the input has shown its columns. Unless it @stays_open, the input is then
 * freed, and the stream has only a batch without rows. */
void gst_row_prefetch_columns (
    GstRowStream *stream, gboolean stays_open, GCancellable *cancellable);

/* Reads rows, and runs @stage on them, which may be NULL. Returns their weight. */
gsize gst_row_prefetch_rows (
    GstRowStream *stream, GstRowStage *stage, GCancellable *cancellable);
