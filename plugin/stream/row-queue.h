/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The queue behind rowsrc: rows are added singly or in batches, from any thread, and read
 * as a stream. */
#pragma once

#include "stream/stream.h"

typedef struct _GstRowQueue GstRowQueue;

GstRowQueue *gst_row_queue_new (void);
void gst_row_queue_free (GstRowQueue *self);

/* Fixes the columns. Otherwise they are the names that the rows bring. */
void gst_row_queue_set_columns (GstRowQueue *self, const char *const *names,
    const GstRowColumnType *types, guint n_types);

/* Copies a row. Without @names its cells are the first columns. A bad row fails the
 * stream. Returns whether more rows are wanted. */
gboolean gst_row_queue_add (
    GstRowQueue *self, const char *const *names, const GstRowCell *cells, guint n_cells);

/* The same for the rows of @batch, by its columns' names. They are copied only if these
 * differ from the queue's. A queue without columns takes those of @batch. */
gboolean gst_row_queue_add_batch (GstRowQueue *self, GstRowBatch *batch);

/* The rows that the stream has not taken yet. */
guint64 gst_row_queue_count_rows (GstRowQueue *self);

/* Ends the stream after the rows so far: with @error, which it takes, unless that is
 * NULL. */
void gst_row_queue_end (GstRowQueue *self, GError *error);

/* The stream calls @ask whenever it has no rows for a request, and then waits for some.
 * Freeing the stream resets the queue. */
GstRowStream *gst_row_queue_open (
    GstRowQueue *self, void (*ask) (gpointer data, guint n_rows), gpointer data);
