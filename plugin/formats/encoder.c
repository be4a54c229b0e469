/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/encoder.h"

#include "base/error.h"
#include "io/encoding.h"
#include "spill/late-columns.h"
#include "stream/stage-runner.h"

#define MAX_BATCH_SIZE (1 << 20)

/* A stage starts no block past this size, however wide its rows are. */
#define MAX_STAGED_SIZE (3 * GST_ROW_OUTPUT_SIZE)

/* As much of a batch's text as is written. */
typedef struct {
  GstRowOwner owner;
  guint n_rows;
  gsize size;
  GQueue blocks;
} Text;

typedef struct {
  GstRowStage parent;
  GstRowFormatter *model;
  guint n_parts;
} Stage;

typedef struct {
  GstRowOutput parent;
  GstRowStream *rows;
  GstRowFormatter *formatter;
  guint batch_size;
  GstRowView *view;
  gboolean is_flat;   /* the view is the encoder's own, made for flat batches */
  GstRowStage *stage; /* for that view, or NULL */

  Text *text;         /* that is going out, or NULL */
  GstRowBatch *batch; /* its rows, until all are written */
  GError *error;      /* follows them */
} Encoder;

static void
free_text (GstRowOwner *owner)
{
  g_queue_clear_full (&((Text *) owner)->blocks, gst_row_owner_unref);
  g_free (owner);
}

static Text *
new_text (void)
{
  Text *self = g_new0 (Text, 1);

  gst_row_owner_init (&self->owner, 0, free_text);
  return self;
}

/* A few rows should not tie up a whole block while they wait in a queue. */
static GstRowBlock *
new_block (const Text *text, const GstRowBatch *batch)
{
  const gsize row_size = text->n_rows > 0 ? text->size / text->n_rows * 5 / 4 + 1
                                          : (gsize) batch->schema->n_columns * 64;

  return gst_row_block_new (
      MIN ((batch->n_rows - text->n_rows) * row_size, GST_ROW_OUTPUT_SIZE));
}

static void
write_block (Text *text, const GstRowBatch *batch, GstRowFormatter *formatter)
{
  GstRowBlock *out = new_block (text, batch);

  text->n_rows += formatter->write (formatter,
      batch->records + (gsize) text->n_rows * gst_row_batch_count_parts (batch),
      batch->n_rows - text->n_rows, &out);
  text->size += out->size;
  text->owner.weight += out->capacity;
  g_queue_push_tail (&text->blocks, out);
}

/* The stage */

static gpointer
run_stage (const GstRowStage *stage, const GstRowBatch *batch, gconstpointer unused)
{
  const Stage *self = (const Stage *) stage;
  g_autoptr (GError) error = NULL;
  GstRowFormatter *formatter;
  Text *text = NULL;

  if (gst_row_batch_count_parts (batch) != self->n_parts)
    return NULL;
  formatter = self->model->copy (self->model);
  if (formatter->check != NULL)
    formatter->check (formatter, batch->records, batch->n_rows, &error);
  if (error == NULL)
    for (text = new_text ();
         text->n_rows < batch->n_rows && text->size < MAX_STAGED_SIZE;)
      write_block (text, batch, formatter);
  formatter->free (formatter);
  return text;
}

static void
clear_stage (gpointer stage)
{
  GstRowFormatter *model = ((Stage *) stage)->model;

  model->free (model);
}

/* NULL if the formatter cannot be copied. */
static GstRowStage *
new_stage (const GstRowFormatter *formatter, guint n_parts)
{
  GstRowFormatter *model = formatter->copy != NULL ? formatter->copy (formatter) : NULL;
  Stage *self;

  if (model == NULL)
    return NULL;
  self = gst_row_stage_new (
      (GstRowStage){ .run = run_stage, .reads_all = TRUE }, sizeof *self, clear_stage);
  self->model = model;
  self->n_parts = n_parts;
  return &self->parent;
}

static Text *
take_staged_text (Encoder *self, const GstRowBatch *batch)
{
  if (self->batch_size < GST_ROW_READ_AHEAD_DEMAND ||
      !gst_row_batch_has_stage_list (batch))
    return NULL;
  if (self->stage == NULL)
    self->stage = new_stage (self->formatter, self->view->n_parts);
  return self->stage != NULL ? gst_row_batch_use_stage (batch, self->stage) : NULL;
}

/* The output */

static gboolean
has_view_of (const Encoder *self, const GstRowBatch *batch)
{
  return batch->view != NULL ? batch->view == self->view
                             : self->is_flat && batch->schema == self->view->schema;
}

static gboolean
follow_view (Encoder *self, const GstRowBatch *batch, GstRowBlock **header)
{
  G_GNUC_UNUSED g_autoptr (GstRowView) old = self->view;

  g_clear_pointer (&self->stage, gst_row_owner_unref);
  self->is_flat = batch->view == NULL;
  self->view = self->is_flat ? gst_row_view_new (batch->schema, 1, NULL)
                             : gst_row_view_ref (batch->view);
  *header = gst_row_block_new (0);
  return self->formatter->set_view (self->formatter, self->view, header, &self->error);
}

static gboolean
read_batch (Encoder *self, GCancellable *cancellable)
{
  GstRowFormatter *formatter = self->formatter;
  g_autoptr (GstRowBlock) header = NULL;
  g_autoptr (GstRowBatch) batch =
      gst_row_stream_next (self->rows, self->batch_size, cancellable, &self->error);

  if (batch == NULL ||
      (!has_view_of (self, batch) && !follow_view (self, batch, &header)))
    return FALSE;
  self->parent.never_waits = batch->never_waits;
  self->text = take_staged_text (self, batch);

  /* The rows before one that the formatter refuses are the last. */
  self->batch = self->text == NULL && formatter->check != NULL
      ? gst_row_batch_slice (batch, 0,
            formatter->check (formatter, batch->records, batch->n_rows, &self->error))
      : g_steal_pointer (&batch);
  if (self->text == NULL)
    self->text = new_text ();
  if (header != NULL)
    g_queue_push_head (&self->text->blocks, g_steal_pointer (&header));
  return TRUE;
}

static GstRowBlock *
encoder_next (GstRowOutput *output, GCancellable *cancellable, GError **error)
{
  Encoder *self = (Encoder *) output;

  while (!g_cancellable_set_error_if_cancelled (cancellable, error)) {
    g_autoptr (GstRowBlock) block = NULL;

    if (self->text == NULL && (self->error != NULL || !read_batch (self, cancellable))) {
      if (self->error != NULL)
        g_propagate_error (error, g_error_copy (self->error));
      break;
    }
    if (self->batch != NULL && self->text->blocks.length == 0 &&
        self->text->n_rows < self->batch->n_rows)
      write_block (self->text, self->batch, self->formatter);
    if (self->batch != NULL && self->text->n_rows == self->batch->n_rows)
      g_clear_pointer (&self->batch, gst_row_batch_unref);

    block = g_queue_pop_head (&self->text->blocks);
    if (block == NULL)
      g_clear_pointer (&self->text, gst_row_owner_unref);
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

  g_clear_pointer (&self->text, gst_row_owner_unref);
  g_clear_pointer (&self->batch, gst_row_batch_unref);
  g_clear_pointer (&self->stage, gst_row_owner_unref);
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
  self->rows = gst_row_stage_runner_new (rows);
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
      options->bom, error);
}
