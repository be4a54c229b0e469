/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stream/materialize.h"

#include "base/error.h"
#include "row/batch-builder.h"

typedef struct {
  GstRowStream parent;
  GstRowStream *input;
  GstRowOrigin origin; /* of the next row */
  GstRowBuilder *builder;
  GstRowBatch *viewed; /* copied piece by piece, since its rows may repeat large cells */
  guint next_row;
} Materializer;

static gboolean
check_size (Materializer *self, const GstRowRecord *parts, GError **error)
{
  const GstRowView *view = self->viewed->view;
  gsize size = 0;

  for (guint i = 0; i < view->schema->n_columns; i++)
    size += gst_row_view_cell (view, parts, i).size;
  return size <= GST_ROW_MAX_ROW_SIZE ||
      gst_row_fail (error, LIMIT,
          "{input:%s}: a row is larger than %zu MiB, which is the limit.",
          self->origin.name, GST_ROW_MAX_ROW_SIZE >> 20);
}

/* A bound on the size of a row that needs no look at its cells. */
static gboolean
is_surely_small (const GstRowView *view, const GstRowRecord *parts)
{
  gsize total = 0, size;

  for (guint i = 0; i < view->n_parts; i++) {
    gst_row_record_extent (&parts[i], &size);
    total += size;
  }
  return total * view->schema->n_columns <= GST_ROW_MAX_ROW_SIZE;
}

static GstRowBatch *
copy_some (Materializer *self)
{
  const GstRowView *view = self->viewed->view;
  const gboolean is_first = self->next_row == 0;
  GError *error = NULL;
  GstRowBatch *batch;

  while (
      self->next_row < self->viewed->n_rows && !gst_row_builder_is_full (self->builder)) {
    const GstRowRecord *parts =
        &self->viewed->records[(gsize) self->next_row * view->n_parts];

    if (!is_surely_small (view, parts) && !check_size (self, parts, &error)) {
      gst_row_stream_fail_later (&self->parent, error);
      break;
    }
    gst_row_builder_add_viewed (self->builder, view, parts);
    self->next_row++;
  }

  batch = gst_row_builder_finish (self->builder, view->schema);
  batch->never_waits = self->viewed->never_waits;
  if (is_first)
    batch->skipped = self->viewed->skipped;
  if (self->next_row == self->viewed->n_rows)
    g_clear_pointer (&self->viewed, gst_row_batch_unref);
  return batch;
}

static GstRowBatch *
give_origin (Materializer *self, GstRowBatch *batch)
{
  if (batch->origin.name == NULL)
    gst_row_batch_set_origin (batch, &self->origin);
  self->origin.first += batch->n_rows;
  return batch;
}

static GstRowBatch *
materializer_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Materializer *self = (Materializer *) stream;

  if (self->viewed == NULL) {
    g_autoptr (GstRowBatch) given =
        gst_row_stream_next (self->input, max_rows, cancellable, error);

    if (given == NULL)
      return NULL;
    if (given->view == NULL && given->origin.name != NULL)
      return give_origin (self, g_steal_pointer (&given));
    if (given->view == NULL)
      return give_origin (self, gst_row_batch_slice (given, 0, given->n_rows));
    self->viewed = g_steal_pointer (&given);
    self->next_row = 0;
  }
  return give_origin (self, copy_some (self));
}

static void
materializer_close (GstRowStream *stream)
{
  gst_row_stream_close (((Materializer *) stream)->input);
}

static void
materializer_clear (GstRowStream *stream)
{
  Materializer *self = (Materializer *) stream;

  gst_row_stream_free (self->input);
  gst_row_builder_free (self->builder);
  g_clear_pointer (&self->viewed, gst_row_batch_unref);
  g_ref_string_release (self->origin.name);
}

GstRowStream *
gst_row_materialize_new (GstRowStream *input, const char *name)
{
  static const GstRowStreamClass klass = { materializer_next, materializer_close,
    materializer_clear };
  Materializer *self = gst_row_stream_new (&klass, sizeof *self);

  self->input = input;
  self->origin = (GstRowOrigin){ .name = g_ref_string_new (name), .first = 1 };
  self->builder = gst_row_builder_new ();
  return &self->parent;
}
