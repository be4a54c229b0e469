/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/encoder.h"

#include "base/error.h"
#include "io/encoding.h"
#include "spill/late-columns.h"

#define MAX_BATCH_SIZE (1 << 20)

typedef struct {
  GstRowOutput parent;
  GstRowStream *rows;
  GstRowFormatter *formatter;
  guint batch_size;
  GstRowView *view;
  gboolean is_flat; /* the view is the encoder's own, made for flat batches */
  GstRowBatch *batch;
  guint next_row;
} Encoder;

static gboolean
follow_view (Encoder *self, GstRowBlock **out, GError **error)
{
  GstRowBatch *batch = self->batch;
  G_GNUC_UNUSED g_autoptr (GstRowView) old = NULL;

  if (batch->view != NULL ? batch->view == self->view
                          : self->is_flat && batch->schema == self->view->schema)
    return TRUE;

  old = self->view;
  self->is_flat = batch->view == NULL;
  self->view = self->is_flat ? gst_row_view_new (batch->schema, 1, NULL)
                             : gst_row_view_ref (batch->view);
  return self->formatter->set_view (self->formatter, self->view, out, error);
}

/* A few rows should not tie up a whole block while they wait in a queue. */
static GstRowBlock *
new_block (Encoder *self)
{
  gsize n_cells =
      (gsize) (self->batch->n_rows - self->next_row) * self->batch->schema->n_columns;

  return gst_row_block_new (MIN (n_cells * 64, GST_ROW_OUTPUT_SIZE));
}

static GstRowBlock *
encoder_next (GstRowOutput *output, GCancellable *cancellable, GError **error)
{
  Encoder *self = (Encoder *) output;

  for (;;) {
    g_autoptr (GstRowBlock) out = NULL;

    if (self->batch == NULL) {
      self->batch =
          gst_row_stream_next (self->rows, self->batch_size, cancellable, error);
      self->next_row = 0;
    }
    if (self->batch == NULL || g_cancellable_set_error_if_cancelled (cancellable, error))
      return NULL;

    out = new_block (self);
    if (!follow_view (self, &out, error))
      return NULL;
    if (self->next_row < self->batch->n_rows)
      self->next_row += self->formatter->write (self->formatter,
          self->batch->records + (gsize) self->next_row * self->view->n_parts,
          self->batch->n_rows - self->next_row, &out);
    if (self->next_row == self->batch->n_rows)
      g_clear_pointer (&self->batch, gst_row_batch_unref);
    if (out->size > 0)
      return g_steal_pointer (&out);
  }
}

static void
encoder_close (GstRowOutput *output)
{
  gst_row_stream_close (((Encoder *) output)->rows);
}

static void
encoder_free (GstRowOutput *output)
{
  Encoder *self = (Encoder *) output;

  gst_row_stream_free (self->rows);
  self->formatter->free (self->formatter);
  g_clear_pointer (&self->view, gst_row_view_unref);
  g_clear_pointer (&self->batch, gst_row_batch_unref);
  g_free (self);
}

GstRowOutput *
gst_row_encoder_new (GstRowStream *rows, GstRowFormatter *formatter, guint batch_size)
{
  Encoder *self = g_new0 (Encoder, 1);

  self->parent = (GstRowOutput){ encoder_next, encoder_close, encoder_free };
  self->rows = rows;
  self->formatter = formatter;
  self->batch_size = batch_size;
  return &self->parent;
}

GstRowOutput *
gst_row_encode (GstRowStream *rows, GstRowFormatter *formatter,
    const GstRowEncoderOptions *options, GError **error)
{
  if (formatter != NULL &&
      (options->batch_size < 1 || options->batch_size > MAX_BATCH_SIZE)) {
    gst_row_set_error (error, SETTINGS,
        "{batch-size=%" G_GINT64_FORMAT "} is not from 1 to %d.", options->batch_size,
        MAX_BATCH_SIZE);
    formatter->free (formatter);
    formatter = NULL;
  }
  if (formatter == NULL) {
    gst_row_stream_free (rows);
    return NULL;
  }
  if (options->late_columns == GST_ROW_LATE_COLUMNS_SPOOL)
    rows = gst_row_late_columns_new (rows, options->temp_dir);
  return gst_row_encoding_output_new (
      gst_row_encoder_new (rows, formatter, options->batch_size), options->encoding,
      error);
}
