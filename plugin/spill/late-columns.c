/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "spill/late-columns.h"

#include "spill/spool.h"
#include "stream/materialize.h"

#define HELD_IN_MEMORY "1M"

typedef struct {
  GstRowStream parent;
  GstRowStream *input;
  GstRowSchema *schema;
  GstRowSpool *spool;
  GstRowSpoolCursor cursor;
} Hold;

static gboolean
spool_all (Hold *self, GCancellable *cancellable, GError **error)
{
  self->input = gst_row_flat_new (self->input, "the input");
  for (;;) {
    g_autoptr (GstRowBatch) batch =
        gst_row_stream_next (self->input, GST_ROW_BULK_DEMAND, cancellable, error);

    if (batch == NULL)
      return *error == NULL;
    gst_row_schema_replace (&self->schema, batch->schema);
    if (!gst_row_spool_add (self->spool, batch->records, batch->n_rows, error))
      return FALSE;
  }
}

static GstRowBatch *
hold_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Hold *self = (Hold *) stream;
  GstRowBatch *batch;

  if (self->schema != NULL)
    return gst_row_spool_read (self->spool, &self->cursor, self->schema, error);

  batch = gst_row_stream_next (self->input, max_rows, cancellable, error);
  if (batch == NULL || !batch->schema->is_open)
    return batch;

  gst_row_stream_put_back (self->input, batch);
  return spool_all (self, cancellable, error) ? gst_row_batch_new (self->schema, NULL, 0)
                                              : NULL;
}

static void
hold_close (GstRowStream *stream)
{
  gst_row_stream_close (((Hold *) stream)->input);
}

static void
hold_clear (GstRowStream *stream)
{
  Hold *self = (Hold *) stream;

  gst_row_stream_free (self->input);
  gst_row_spool_free (self->spool);
  g_clear_pointer (&self->schema, gst_row_schema_unref);
}

GstRowStream *
gst_row_hold_new (GstRowStream *input, const char *temp_dir)
{
  static const GstRowStreamClass klass = { hold_next, hold_close, hold_clear };
  Hold *self = gst_row_stream_new (&klass, sizeof *self);
  GstRowBudget budget;

  gst_row_budget_parse (
      &budget, &(GstRowMemoryOptions){ HELD_IN_MEMORY, (char *) temp_dir }, NULL);
  self->input = input;
  self->spool = gst_row_spool_new (budget);
  return &self->parent;
}
