/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads known ranges of a file whose reader waits, as for a network. It fetches each byte
 * once, in large blocks, and several of those ahead, on threads of its own. */
#pragma once

#include "base/byte-stream.h"

/* The ranges of one round are read side by side, each from its start to its end, and the
 * rounds in order. */
typedef struct {
  guint64 offset, end;
  guint round;
} GstRowByteRange;

typedef struct _GstRowPrefetcher GstRowPrefetcher;

/* @file has read_at(), and must outlive the result. Sorts @ranges, which lie within it.
 * @n_abreast is how many a round has. A file that never waits is read directly. */
GstRowPrefetcher *gst_row_prefetcher_new (
    GstRowReader *file, GstRowByteRange *ranges, guint n_ranges, guint n_abreast);

void gst_row_prefetcher_free (GstRowPrefetcher *self);

/* As read_at(), but for one thread at a time if the file waits. Bytes that are in no
 * range, or were released, cost a request of their own. */
gboolean gst_row_prefetcher_read (GstRowPrefetcher *self, guint64 offset, char *buffer,
    gsize size, GCancellable *cancellable, GError **error);

/* These bytes are no longer needed. Call it once for each byte of each range. */
void gst_row_prefetcher_release (GstRowPrefetcher *self, guint64 offset, guint64 end);
