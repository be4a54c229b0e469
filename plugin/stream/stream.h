/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A stream answers "give me at most N rows" with a batch, the end or an error. Every
 * decoder and operator is one, and owns the streams that it reads.
 *
 * A stream asks its inputs only while it serves a request, and returns the rows that it
 * has before it asks again, since asking may block. If it knows its columns it gives at
 * least one batch, which may have no rows. One thread uses it at a time.
 */
#pragma once

#include <gio/gio.h>

#include "row/batch.h"

/* The demand of a consumer that reads all rows. */
#define GST_ROW_BULK_DEMAND 4096

/* From this demand on, a stream may read ahead on another thread. */
#define GST_ROW_READ_AHEAD_DEMAND 1024

typedef struct _GstRowStream GstRowStream;

typedef struct {
  /* Returns NULL at the end or on an error, and is then not called again. Rows past
   * @max_rows are kept for the following requests. */
  GstRowBatch *(*next) (
      GstRowStream *self, guint max_rows, GCancellable *cancellable, GError **error);
  /* Optional. The stream has ended well or is no longer needed: close the inputs. */
  void (*close) (GstRowStream *self);
  /* Frees what the stream holds, but not the stream. */
  void (*clear) (GstRowStream *self);
} GstRowStreamClass;

struct _GstRowStream {
  /*< private >*/
  const GstRowStreamClass *klass;
  GstRowBatch *surplus;
  guint surplus_start;
  GError *error;
  gboolean is_closed;
};

/* A zeroed stream of @size bytes, whose first member is a GstRowStream. */
gpointer gst_row_stream_new (const GstRowStreamClass *klass, gsize size);
void gst_row_stream_free (GstRowStream *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowStream, gst_row_stream_free)

/* At most @max_rows rows, or NULL at the end, or NULL with @error set on a failure. Later
 * calls give the same end or error. @error must not be NULL. */
GstRowBatch *gst_row_stream_next (
    GstRowStream *self, guint max_rows, GCancellable *cancellable, GError **error);

/* Takes the batch that was just returned, to return it again. */
void gst_row_stream_put_back (GstRowStream *self, GstRowBatch *batch);

/* Says that no more rows are needed. */
void gst_row_stream_close (GstRowStream *self);

/* For next(): takes @error, and reports it after the batch that is being returned. */
void gst_row_stream_fail_later (GstRowStream *self, GError *error);
