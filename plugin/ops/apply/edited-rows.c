/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/apply/edited-rows.h"

#include "row/batch-builder.h"

struct _GstRowEditedRows {
  GstRowBatch *batch;
  const GstRowView *view;
  gboolean is_json;
  GstRowBuilder *builder;
  GArray *places; /* guint: the batch's row for each of the builder's */
  GstRowBlock *texts[2];

  /* Of the row under way. */
  gboolean *is_changed;
  guint32 *bounds;
  GstRowBlock *line;
};

GstRowEditedRows *
gst_row_edited_rows_new (GstRowBatch *batch, const GstRowView *view, gboolean is_json)
{
  GstRowEditedRows *self = g_new (GstRowEditedRows, 1);
  const guint n_columns = view->schema->n_columns;

  *self = (GstRowEditedRows){ batch, view, is_json, gst_row_builder_new (),
    g_array_new (FALSE, FALSE, sizeof (guint)),
    { gst_row_block_new (0), gst_row_block_new (0) }, g_new0 (gboolean, n_columns + 1),
    g_new0 (guint32, n_columns + 1), gst_row_block_new (0) };
  return self;
}

static gboolean
has_empty_for_null (const GstRowEditedRows *self, guint column)
{
  return (self->view->schema->columns[column].traits & GST_ROW_TRAIT_EMPTY_FOR_NULL) != 0;
}

gboolean
gst_row_edited_rows_are_same (
    GstRowEditedRows *self, guint column, GstRowCell before, GstRowCell after)
{
  if (before.size == 0 || after.size == 0)
    return before.size == after.size &&
        (gst_row_cell_is_null (before) == gst_row_cell_is_null (after) ||
            has_empty_for_null (self, column));
  if (self->is_json &&
      (before.spelling == GST_ROW_SPELLING_JSON) !=
          (after.spelling == GST_ROW_SPELLING_JSON))
    return FALSE;
  before = gst_row_cell_plain (before, &self->texts[0]);
  after = gst_row_cell_plain (after, &self->texts[1]);
  return before.size == after.size &&
      memcmp (before.bytes, after.bytes, before.size) == 0;
}

static void
append_cell (GstRowEditedRows *self, GstRowCell cell, char delimiter, gboolean is_quoted)
{
  char *to;

  cell = gst_row_cell_plain (cell, &self->texts[0]);
  for (const char *at = cell.bytes; at < cell.bytes + cell.size; at++)
    is_quoted |= *at == delimiter || *at == '"' || *at == '\n' || *at == '\r';
  if (!is_quoted) {
    gst_row_block_append (&self->line, cell.bytes, cell.size);
    return;
  }
  to = gst_row_block_reserve (&self->line, 2 * (gsize) cell.size + 2);
  *to++ = '"';
  for (const char *at = cell.bytes; at < cell.bytes + cell.size; at++)
    if ((*to++ = *at) == '"')
      *to++ = '"';
  *to++ = '"';
  self->line->size = to - self->line->data;
}

/* Returns FALSE if the row has a null, which a line cannot hold. */
static gboolean
build_line (GstRowEditedRows *self, const GstRowRecord *base, const GstRowCell *cells)
{
  const guint n_columns = self->view->schema->n_columns;

  self->line->size = 0;
  for (guint i = 0; i < n_columns; i++) {
    const char *before = base->bytes + base->bounds[i];
    const gsize size = base->bounds[i + 1] - base->bounds[i] - 1;

    if (!self->is_changed[i])
      gst_row_block_append (&self->line, before, size);
    else if (!gst_row_cell_is_null (cells[i]) || has_empty_for_null (self, i))
      append_cell (self, cells[i], base->shape.delimiter, size > 0 && *before == '"');
    else
      return FALSE;
    gst_row_block_append_byte (&self->line, base->shape.delimiter);
    self->bounds[i + 1] = self->line->size;
  }
  gst_row_builder_add_viewed (self->builder, self->view,
      &(GstRowRecord){ self->line->data, self->bounds,
          { n_columns, GST_ROW_FORM_DELIMITED, base->shape.delimiter } });
  return TRUE;
}

gboolean
gst_row_edited_rows_add (
    GstRowEditedRows *self, const GstRowRecord *base, const GstRowCell *cells)
{
  const guint n_columns = self->view->schema->n_columns;
  const gboolean is_new = base->shape.form == GST_ROW_FORM_PADDING;
  gboolean differs = is_new;

  for (guint i = 0; i < n_columns; i++)
    differs |= self->is_changed[i] = is_new ||
        !gst_row_edited_rows_are_same (self, i, gst_row_record_cell (base, i), cells[i]);
  if (!differs) {
    self->batch->records[self->batch->n_rows++] = *base;
    return FALSE;
  }
  if (base->shape.form != GST_ROW_FORM_DELIMITED || base->shape.n_cells < n_columns ||
      !build_line (self, base, cells)) {
    for (guint i = 0; i < n_columns; i++)
      gst_row_builder_set (self->builder, i,
          self->is_changed[i] ? cells[i] : gst_row_record_cell (base, i));
    gst_row_builder_end_row (self->builder);
  }
  g_array_append_val (self->places, self->batch->n_rows);
  self->batch->n_rows++;
  return TRUE;
}

void
gst_row_edited_rows_finish (GstRowEditedRows *self)
{
  g_autoptr (GstRowBatch) built =
      gst_row_builder_finish (self->builder, self->view->schema);

  for (guint i = 0; i < built->n_rows; i++)
    self->batch->records[g_array_index (self->places, guint, i)] = built->records[i];
  gst_row_batch_pin (self->batch, built);
  gst_row_builder_free (self->builder);
  g_array_unref (self->places);
  gst_row_owner_unref (self->texts[0]);
  gst_row_owner_unref (self->texts[1]);
  gst_row_owner_unref (self->line);
  g_free (self->is_changed);
  g_free (self->bounds);
  g_free (self);
}
