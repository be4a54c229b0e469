/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The sorter as a stream. */
#include "ops/sort/sort.h"

#include "spill/sorter.h"
#include "stream/materialize.h"

typedef struct {
  GstRowStream parent;
  GstRowStream *input;
  GstRowKeyer *keyer;
  GstRowSorter *sorter;
  GstRowSchema *schema;
  gboolean has_read_input;
} Sort;

static gboolean
read_input (Sort *self, GCancellable *cancellable, GError **error)
{
  for (;;) {
    g_autoptr (GstRowBatch) batch =
        gst_row_stream_next (self->input, GST_ROW_BULK_DEMAND, cancellable, error);

    if (batch == NULL)
      return *error == NULL && gst_row_keyer_finish (self->keyer, error);
    gst_row_schema_replace (&self->schema, batch->schema);
    if (!gst_row_keyer_read (self->keyer, batch, error) ||
        !gst_row_keyer_check_rows (self->keyer, error) ||
        !gst_row_sorter_add (self->sorter, batch->records, self->keyer->keys,
            batch->n_rows, cancellable, error))
      return FALSE;
  }
}

static GstRowBatch *
sort_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Sort *self = (Sort *) stream;

  if (self->has_read_input)
    return gst_row_sorter_read (self->sorter, self->schema, max_rows, cancellable, error);

  self->has_read_input = TRUE;
  if (!read_input (self, cancellable, error) || self->schema == NULL)
    return NULL;
  return gst_row_batch_new (self->schema, NULL, 0);
}

static void
sort_close (GstRowStream *stream)
{
  Sort *self = (Sort *) stream;

  gst_row_stream_close (self->input);
  g_clear_pointer (&self->sorter, gst_row_sorter_free);
}

static void
sort_clear (GstRowStream *stream)
{
  Sort *self = (Sort *) stream;

  gst_row_stream_free (self->input);
  gst_row_keyer_free (self->keyer);
  g_clear_pointer (&self->sorter, gst_row_sorter_free);
  g_clear_pointer (&self->schema, gst_row_schema_unref);
}

GstRowStream *
gst_row_sort_new (GstRowStream *input, GstRowKeyer *keyer, GstRowBudget budget)
{
  static const GstRowStreamClass klass = { sort_next, sort_close, sort_clear };
  Sort *self = gst_row_stream_new (&klass, sizeof *self);

  self->input = gst_row_materialize_new (input, "the input");
  self->keyer = keyer;
  self->sorter = gst_row_sorter_new (budget);
  return &self->parent;
}
