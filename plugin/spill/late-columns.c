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
  GstRowOrigin origin; /* of the next row out; the lines are not kept */
} LateColumns;

static gboolean
spool_all (LateColumns *self, GCancellable *cancellable, GError **error)
{
  self->input = gst_row_materialize_new (self->input, "the input");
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
place (LateColumns *self, GstRowBatch *batch)
{
  if (batch != NULL) {
    gst_row_batch_set_origin (batch, &self->origin);
    self->origin.first += batch->n_rows;
  }
  return batch;
}

static GstRowBatch *
late_columns_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  LateColumns *self = (LateColumns *) stream;
  GstRowBatch *batch;

  if (self->schema != NULL)
    return place (
        self, gst_row_spool_read (self->spool, &self->cursor, self->schema, error));

  batch = gst_row_stream_next (self->input, max_rows, cancellable, error);
  if (batch == NULL || !batch->schema->is_open)
    return batch;

  if (batch->origin.name != NULL)
    self->origin =
        (GstRowOrigin){ g_ref_string_acquire (batch->origin.name), .first = 1 };
  gst_row_stream_put_back (self->input, batch);
  return spool_all (self, cancellable, error)
      ? place (self, gst_row_batch_new (self->schema, NULL, 0))
      : NULL;
}

static void
late_columns_close (GstRowStream *stream)
{
  gst_row_stream_close (((LateColumns *) stream)->input);
}

static void
late_columns_clear (GstRowStream *stream)
{
  LateColumns *self = (LateColumns *) stream;

  gst_row_stream_free (self->input);
  gst_row_spool_free (self->spool);
  g_clear_pointer (&self->origin.name, g_ref_string_release);
  g_clear_pointer (&self->schema, gst_row_schema_unref);
}

GstRowStream *
gst_row_late_columns_new (GstRowStream *input, const char *temp_dir)
{
  static const GstRowStreamClass klass = { late_columns_next, late_columns_close,
    late_columns_clear };
  LateColumns *self = gst_row_stream_new (&klass, sizeof *self);
  GstRowBudget budget;

  gst_row_budget_parse (
      &budget, &(GstRowMemoryOptions){ HELD_IN_MEMORY, (char *) temp_dir }, NULL);
  self->input = input;
  self->spool = gst_row_spool_new (budget);
  return &self->parent;
}
