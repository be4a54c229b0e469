/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "spill/lookahead.h"

#include "spill/spool.h"

#define MAX_WEIGHT ((gsize) 8 << 20)
#define SPOOL_MEMORY ((guint64) 1 << 20)

typedef struct {
  GstRowStream parent;
  GstRowStream *input;
  GQueue batches;
  gsize weight;
  GstRowBatch *last;  /* that was looked at */
  GstRowSpool *spool; /* the rows after @batches */
  GstRowSpoolCursor cursor;
  GError *error; /* of the spool */
} Lookahead;

GstRowBatch *
gst_row_lookahead_peek (GstRowStream *stream, guint max_rows, GCancellable *cancellable)
{
  Lookahead *self = (Lookahead *) stream;
  g_autoptr (GError) later = NULL;
  g_autoptr (GstRowBatch) batch = self->error == NULL
      ? gst_row_stream_next (self->input, max_rows, cancellable, &later)
      : NULL;

  if (batch == NULL)
    return NULL;
  if (self->weight <= MAX_WEIGHT) {
    self->weight += batch->owner.weight;
    g_queue_push_tail (&self->batches, gst_row_batch_ref (batch));
  } else if (!gst_row_spool_add (
                 self->spool, batch->records, batch->n_rows, &self->error)) {
    return NULL;
  }
  g_clear_pointer (&self->last, gst_row_batch_unref);
  self->last = gst_row_batch_ref (batch);
  return g_steal_pointer (&batch);
}

static GstRowBatch *
lookahead_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Lookahead *self = (Lookahead *) stream;
  GstRowBatch *batch = g_queue_pop_head (&self->batches);

  if (batch != NULL)
    return batch;
  if (self->error != NULL) {
    g_propagate_error (error, g_steal_pointer (&self->error));
    return NULL;
  }
  if (self->last != NULL) {
    batch = gst_row_spool_read (self->spool, &self->cursor, self->last->schema, error);
    if (batch != NULL)
      batch->never_waits = self->last->never_waits;
    if (batch != NULL || *error != NULL)
      return batch;
    g_clear_pointer (&self->last, gst_row_batch_unref);
    g_clear_pointer (&self->spool, gst_row_spool_free);
  }
  return gst_row_stream_next (self->input, max_rows, cancellable, error);
}

static void
lookahead_close (GstRowStream *stream)
{
  gst_row_stream_close (((Lookahead *) stream)->input);
}

static void
lookahead_clear (GstRowStream *stream)
{
  Lookahead *self = (Lookahead *) stream;

  gst_row_stream_free (self->input);
  g_queue_clear_full (&self->batches, gst_row_owner_unref);
  g_clear_pointer (&self->last, gst_row_batch_unref);
  g_clear_pointer (&self->spool, gst_row_spool_free);
  g_clear_error (&self->error);
}

GstRowStream *
gst_row_lookahead_new (GstRowStream *input, const char *temp_dir)
{
  static const GstRowStreamClass klass = { lookahead_next, lookahead_close,
    lookahead_clear };
  Lookahead *self = gst_row_stream_new (&klass, sizeof *self);

  self->input = input;
  self->spool = gst_row_spool_new ((GstRowBudget){ SPOOL_MEMORY, temp_dir });
  return &self->parent;
}
