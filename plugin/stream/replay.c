/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stream/replay.h"

typedef struct {
  GstRowStream parent;
  GQueue batches;
  GstRowStream *rest;
} Replay;

static GstRowBatch *
replay_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Replay *self = (Replay *) stream;
  const GstRowBatch *last = g_queue_peek_tail (&self->batches);
  g_autoptr (GstRowBatch) first = g_queue_pop_head (&self->batches);
  GstRowBatch *batch;

  if (first == NULL)
    return gst_row_stream_next (self->rest, max_rows, cancellable, error);
  batch = gst_row_batch_slice (first, 0, first->n_rows);
  gst_row_schema_replace (&batch->schema, last->schema);
  return batch;
}

static void
replay_close (GstRowStream *stream)
{
  gst_row_stream_close (((Replay *) stream)->rest);
}

static void
replay_clear (GstRowStream *stream)
{
  g_queue_clear_full (&((Replay *) stream)->batches, gst_row_owner_unref);
  gst_row_stream_free (((Replay *) stream)->rest);
}

GstRowStream *
gst_row_replay_new (GQueue *batches, GstRowStream *rest)
{
  static const GstRowStreamClass klass = { replay_next, replay_close, replay_clear };
  Replay *self = gst_row_stream_new (&klass, sizeof *self);

  self->batches = *batches;
  g_queue_init (batches);
  self->rest = rest;
  return &self->parent;
}

GstRowStream *
gst_row_replay_rows (GstRowBatch *batch, guint start, guint n_rows, GstRowStream *rest)
{
  GQueue batches = G_QUEUE_INIT;

  g_queue_push_tail (&batches, gst_row_batch_slice (batch, start, n_rows));
  return gst_row_replay_new (&batches, rest);
}
