/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stream/stream.h"

gpointer
gst_row_stream_new (const GstRowStreamClass *klass, gsize size)
{
  GstRowStream *self = g_malloc0 (size);

  self->klass = klass;
  return self;
}

void
gst_row_stream_free (GstRowStream *self)
{
  self->klass->clear (self);
  g_clear_pointer (&self->surplus, gst_row_batch_unref);
  g_clear_error (&self->error);
  g_free (self);
}

static GstRowBatch *
take_surplus (GstRowStream *self, guint max_rows)
{
  guint n_rows = MIN (max_rows, self->surplus->n_rows - self->surplus_start);
  GstRowBatch *slice = gst_row_batch_slice (self->surplus, self->surplus_start, n_rows);

  self->surplus_start += n_rows;
  if (self->surplus_start == self->surplus->n_rows)
    g_clear_pointer (&self->surplus, gst_row_batch_unref);
  return slice;
}

GstRowBatch *
gst_row_stream_next (
    GstRowStream *self, guint max_rows, GCancellable *cancellable, GError **error)
{
  g_return_val_if_fail (max_rows > 0, NULL);

  if (self->is_closed || g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;

  if (self->surplus == NULL && self->error == NULL) {
    GError *failure = NULL;
    GstRowBatch *batch = self->klass->next (self, max_rows, cancellable, &failure);

    if (failure != NULL)
      gst_row_stream_fail_later (self, failure);
    if (batch != NULL && batch->n_rows <= max_rows)
      return batch;
    self->surplus = batch;
    self->surplus_start = 0;
  }

  if (self->surplus != NULL)
    return take_surplus (self, max_rows);
  if (self->error != NULL)
    g_propagate_error (error, g_error_copy (self->error));
  else
    gst_row_stream_close (self);
  return NULL;
}

void
gst_row_stream_put_back (GstRowStream *self, GstRowBatch *batch)
{
  if (self->surplus != NULL) {
    self->surplus_start -= batch->n_rows;
    gst_row_batch_unref (batch);
  } else {
    self->surplus = batch;
    self->surplus_start = 0;
  }
}

void
gst_row_stream_close (GstRowStream *self)
{
  if (self->is_closed)
    return;
  self->is_closed = TRUE;
  g_clear_pointer (&self->surplus, gst_row_batch_unref);
  if (self->klass->close != NULL)
    self->klass->close (self);
}

void
gst_row_stream_fail_later (GstRowStream *self, GError *error)
{
  g_clear_error (&self->error);
  self->error = error;
}
