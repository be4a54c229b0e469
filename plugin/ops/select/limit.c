/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/select/limit.h"

typedef struct {
  GstRowStream parent;
  GstRowStream *input;
  guint64 n_wanted;
  gboolean has_given_batch;
} Limit;

static GstRowBatch *
limit_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Limit *self = (Limit *) stream;
  g_autoptr (GstRowBatch) batch = NULL;
  GstRowBatch *rows;

  if (self->n_wanted == 0 && self->has_given_batch)
    return NULL;
  batch = gst_row_stream_next (
      self->input, CLAMP (self->n_wanted, 1, max_rows), cancellable, error);
  if (batch == NULL)
    return NULL;
  self->has_given_batch = TRUE;
  rows =
      gst_row_batch_slice (batch, 0, batch->n_rows > self->n_wanted ? 0 : batch->n_rows);
  self->n_wanted -= rows->n_rows;
  /* A consumer that takes all of these rows must not have the input read ahead. */
  rows->staged = NULL;
  return rows;
}

static void
limit_close (GstRowStream *stream)
{
  gst_row_stream_close (((Limit *) stream)->input);
}

static void
limit_clear (GstRowStream *stream)
{
  gst_row_stream_free (((Limit *) stream)->input);
}

GstRowStream *
gst_row_limit_new (GstRowStream *input, guint64 n_rows)
{
  static const GstRowStreamClass klass = { limit_next, limit_close, limit_clear };
  Limit *self = gst_row_stream_new (&klass, sizeof *self);

  self->input = input;
  self->n_wanted = n_rows;
  return &self->parent;
}
