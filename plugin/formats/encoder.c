/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/encoder.h"

#include "base/error.h"
#include "io/encoding.h"
#include "spill/late-columns.h"
#include "stream/parallel-map.h"

#define MAX_BATCH_SIZE (1 << 20)

/* Fewer rows are not worth waking a thread. */
#define MIN_POOLED_ROWS 64

/* The pool writes no more of a batch, however wide its rows are. */
#define MAX_POOLED_BLOCKS 4

/* A batch, and as much of its text as is written. */
typedef struct {
  GstRowTask task;
  GstRowFormatter
      *formatter;     /* a copy, or NULL if the encoder's own has the batch's view */
  GstRowBatch *batch; /* NULL once all of it is written */
  guint next_row;
  GQueue blocks;
} Portion;

typedef struct {
  GstRowOutput parent;
  GstRowStream *rows;
  GstRowFormatter *formatter;
  guint batch_size;
  GstRowView *view;
  gboolean is_flat; /* the view is the encoder's own, made for flat batches */

  GstRowMap *portions;
  Portion *portion; /* that is going out, or NULL */
  gboolean reads_ahead;
  gboolean has_ended;
  GError *error; /* follows the portions */
} Encoder;

/* A few rows should not tie up a whole block while they wait in a queue. */
static GstRowBlock *
new_block (const Portion *self)
{
  gsize n_cells =
      (gsize) (self->batch->n_rows - self->next_row) * self->batch->schema->n_columns;

  return gst_row_block_new (MIN (n_cells * 64, GST_ROW_OUTPUT_SIZE));
}

static void
write_block (Portion *self, GstRowFormatter *formatter)
{
  const GstRowBatch *batch = self->batch;
  GstRowBlock *out = new_block (self);

  if (self->next_row < batch->n_rows)
    self->next_row += formatter->write (formatter,
        batch->records + (gsize) self->next_row * gst_row_batch_count_parts (batch),
        batch->n_rows - self->next_row, &out);
  g_queue_push_tail (&self->blocks, out);
  if (self->next_row == batch->n_rows)
    g_clear_pointer (&self->batch, gst_row_batch_unref);
}

static void
run_portion (GstRowTask *task)
{
  Portion *self = (Portion *) task;

  while (self->batch != NULL && self->blocks.length < MAX_POOLED_BLOCKS)
    write_block (self, self->formatter);
}

static void
free_portion (GstRowTask *task)
{
  Portion *self = (Portion *) task;

  if (self->formatter != NULL)
    self->formatter->free (self->formatter);
  g_clear_pointer (&self->batch, gst_row_batch_unref);
  g_queue_clear_full (&self->blocks, gst_row_owner_unref);
  g_free (self);
}

static gboolean
follow_view (Encoder *self, Portion *portion)
{
  const GstRowBatch *batch = portion->batch;
  G_GNUC_UNUSED g_autoptr (GstRowView) old = NULL;
  GstRowBlock *header;
  gboolean is_set;

  if (batch->view != NULL ? batch->view == self->view
                          : self->is_flat && batch->schema == self->view->schema)
    return TRUE;

  old = self->view;
  self->is_flat = batch->view == NULL;
  self->view = self->is_flat ? gst_row_view_new (batch->schema, 1, NULL)
                             : gst_row_view_ref (batch->view);
  header = gst_row_block_new (0);
  is_set = self->formatter->set_view (self->formatter, self->view, &header, &self->error);
  g_queue_push_tail (&portion->blocks, header);
  return is_set;
}

/* The rows before one that the formatter refuses are the last. */
static void
check_rows (Encoder *self, Portion *portion)
{
  g_autoptr (GstRowBatch) whole = portion->batch;
  guint n_good = self->formatter->check (
      self->formatter, whole->records, whole->n_rows, &self->error);

  portion->batch = gst_row_batch_slice (whole, 0, n_good);
  self->has_ended = self->error != NULL;
}

static void
add_portion (Encoder *self, GCancellable *cancellable)
{
  Portion *portion = g_new0 (Portion, 1);
  const GstRowBatch *batch = portion->batch =
      gst_row_stream_next (self->rows, self->batch_size, cancellable, &self->error);

  self->has_ended = batch == NULL || !follow_view (self, portion);
  if (self->has_ended) {
    free_portion (&portion->task);
    return;
  }

  if (self->formatter->check != NULL) {
    check_rows (self, portion);
    batch = portion->batch;
  }

  self->parent.never_waits = batch->never_waits;
  portion->task = (GstRowTask){ NULL, free_portion, batch->owner.weight };
  if (batch->never_waits && self->batch_size >= GST_ROW_READ_AHEAD_DEMAND &&
      self->formatter->copy != NULL && gst_row_count_threads () > 1)
    portion->formatter = self->formatter->copy (self->formatter);
  self->reads_ahead = portion->formatter != NULL;
  if (self->reads_ahead && batch->n_rows >= MIN_POOLED_ROWS)
    portion->task.run = run_portion;
  gst_row_map_add (self->portions, &portion->task);
}

static Portion *
take_portion (Encoder *self, GCancellable *cancellable)
{
  if (!self->has_ended && gst_row_map_is_empty (self->portions))
    add_portion (self, cancellable);
  while (!self->has_ended && self->reads_ahead && gst_row_map_has_room (self->portions))
    add_portion (self, cancellable);
  return gst_row_map_take (self->portions);
}

static GstRowBlock *
encoder_next (GstRowOutput *output, GCancellable *cancellable, GError **error)
{
  Encoder *self = (Encoder *) output;

  while (!g_cancellable_set_error_if_cancelled (cancellable, error)) {
    g_autoptr (GstRowBlock) block = NULL;
    Portion *portion;

    if (self->portion == NULL &&
        (self->portion = take_portion (self, cancellable)) == NULL) {
      if (self->error != NULL)
        g_propagate_error (error, g_error_copy (self->error));
      break;
    }
    portion = self->portion;
    if (portion->blocks.length == 0 && portion->batch != NULL)
      write_block (
          portion, portion->formatter != NULL ? portion->formatter : self->formatter);
    block = g_queue_pop_head (&portion->blocks);
    if (block == NULL)
      free_portion (&g_steal_pointer (&self->portion)->task);
    else if (block->size > 0)
      return g_steal_pointer (&block);
  }
  return NULL;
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

  gst_row_map_free (self->portions);
  if (self->portion != NULL)
    free_portion (&self->portion->task);
  gst_row_stream_free (self->rows);
  self->formatter->free (self->formatter);
  g_clear_pointer (&self->view, gst_row_view_unref);
  g_clear_error (&self->error);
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
  self->portions = gst_row_map_new ();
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
      options->bom, error);
}
