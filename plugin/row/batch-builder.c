/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "row/batch-builder.h"

#define FULL_SIZE (200 << 10)
#define FIRST_CAPACITY 256

/* A record as offsets, since the blocks may move while they grow. */
typedef struct {
  gsize text_start;
  gsize bounds_start;
  GstRowShape shape;
  guint32 size;
} Draft;

struct _GstRowBuilder {
  GstRowBlock *text;
  GstRowBlock *bounds;
  GArray *drafts;
  Draft row; /* the one under way */
};

static void
start_row (GstRowBuilder *self)
{
  self->row = (Draft){ self->text->size, self->bounds->size, { 0, GST_ROW_FORM_SPANS } };
}

/* The next batch is likely to be as large as the last. */
static void
start_batch (GstRowBuilder *self, gsize text_size, gsize bounds_size)
{
  self->text = gst_row_block_new (CLAMP (text_size, FIRST_CAPACITY, FULL_SIZE));
  self->bounds = gst_row_block_new (CLAMP (bounds_size, FIRST_CAPACITY, FULL_SIZE));
  g_array_set_size (self->drafts, 0);
  start_row (self);
}

GstRowBuilder *
gst_row_builder_new (void)
{
  GstRowBuilder *self = g_new0 (GstRowBuilder, 1);

  self->drafts = g_array_new (FALSE, FALSE, sizeof (Draft));
  start_batch (self, 0, 0);
  return self;
}

void
gst_row_builder_free (GstRowBuilder *self)
{
  gst_row_owner_unref (self->text);
  gst_row_owner_unref (self->bounds);
  g_array_unref (self->drafts);
  g_free (self);
}

void
gst_row_builder_set (GstRowBuilder *self, guint column, GstRowCell cell)
{
  if (column >= self->row.shape.n_cells) {
    gsize added = (column + 1 - self->row.shape.n_cells) * 2 * sizeof (guint32);
    char *spans = gst_row_block_reserve (&self->bounds, added);

    if (column > self->row.shape.n_cells)
      memset (spans, 0, added);
    self->bounds->size += added;
    self->row.shape.n_cells = column + 1;
  }
  gst_row_span_set ((guint32 *) (self->bounds->data + self->row.bounds_start), column,
      self->text->size - self->row.text_start, cell.size, cell.spelling);
  gst_row_block_append (&self->text, cell.bytes, cell.size);
}

void
gst_row_builder_end_row (GstRowBuilder *self)
{
  self->row.size = self->text->size - self->row.text_start;
  g_array_append_val (self->drafts, self->row);
  start_row (self);
}

void
gst_row_builder_leave_word (GstRowBuilder *self)
{
  gst_row_block_append (&self->bounds, &(guint32){ 0 }, sizeof (guint32));
  start_row (self);
}

static void
splice_lines (GstRowBuilder *self, const GstRowView *view, const GstRowRecord *parts,
    char delimiter)
{
  guint n_cells = view->schema->n_columns;
  gsize bounds_size = (n_cells + 1) * sizeof (guint32);
  guint32 *bounds = (guint32 *) gst_row_block_reserve (&self->bounds, bounds_size);

  bounds[0] = 0;
  for (const GstRowRun *run = view->runs; run < view->runs + view->n_runs; run++) {
    const GstRowRecord *record = &parts[run->start.part];
    const guint32 *source = record->bounds + run->start.cell;
    gsize size = source[run->n_columns] - source[0];
    char *out = gst_row_block_reserve (&self->text, size);

    *gst_row_copy_padded (out, record->bytes + source[0], size - 1) = delimiter;
    self->text->size += size;
    for (guint i = 1; i <= run->n_columns; i++)
      bounds[run->column + i] = bounds[run->column] + (source[i] - source[0]);
  }
  self->bounds->size += bounds_size;
  self->row.shape = (GstRowShape){ n_cells, GST_ROW_FORM_DELIMITED, delimiter };
}

void
gst_row_builder_add_viewed (
    GstRowBuilder *self, const GstRowView *view, const GstRowRecord *parts)
{
  char delimiter = gst_row_view_find_delimiter (view, parts);

  if (delimiter != 0)
    splice_lines (self, view, parts, delimiter);
  else
    for (guint i = 0; i < view->schema->n_columns; i++)
      gst_row_builder_set (self, i, gst_row_view_cell (view, parts, i));
  gst_row_builder_end_row (self);
}

guint
gst_row_builder_count_rows (const GstRowBuilder *self)
{
  return self->drafts->len;
}

gboolean
gst_row_builder_is_full (const GstRowBuilder *self)
{
  return self->text->size >= FULL_SIZE || self->bounds->size >= FULL_SIZE;
}

GstRowBatch *
gst_row_builder_finish (GstRowBuilder *self, GstRowSchema *schema)
{
  GstRowBatch *batch = gst_row_batch_new (schema, NULL, self->drafts->len);
  g_autoptr (GstRowBlock) text = self->text;
  g_autoptr (GstRowBlock) bounds = self->bounds;

  for (; batch->n_rows < self->drafts->len; batch->n_rows++) {
    const Draft *draft = &g_array_index (self->drafts, Draft, batch->n_rows);

    batch->records[batch->n_rows] = (GstRowRecord){ text->data + draft->text_start,
      (const guint32 *) (bounds->data + draft->bounds_start), draft->shape, draft->size };
  }
  gst_row_batch_pin (batch, text);
  gst_row_batch_pin (batch, bounds);
  start_batch (self, text->size, bounds->size);
  return batch;
}
