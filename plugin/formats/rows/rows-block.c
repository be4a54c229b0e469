/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Records to the blocks of a rows file, and back. A row that is seen through a view is
 * flattened on the way: into one line if it is made of lines, and else into spans. */
#include "formats/rows/rows-layout.h"
#include "spill/compact-record.h"

#define PREFETCH_DISTANCE 16

typedef struct {
  const GstRowView *view;
  gboolean shows_record; /* the view's columns are the first cells of one record */
  GstRowCell *cells;     /* room for a row's, once it is needed */
  GstRowBlock *out;
  GstRowSeries series; /* that is under way, if it has rows */
  gsize series_start;
} Packer;

static void
end_series (Packer *self)
{
  if (self->series.n_rows > 0)
    memcpy (self->out->data + self->series_start, &self->series, sizeof self->series);
}

/* Returns where to write a row with @size bytes of text. */
static inline char *
start_row (Packer *self, GstRowShape shape, gsize size)
{
  char *to = gst_row_block_reserve (&self->out,
      sizeof self->series + size +
          (gsize) (gst_row_shape_count_bounds (shape) + 1) * GST_ROW_MAX_VARINT_SIZE);

  if (G_UNLIKELY (self->series.n_rows == 0 ||
          memcmp (&shape, &self->series.shape, sizeof shape) != 0)) {
    end_series (self);
    self->series = (GstRowSeries){ shape };
    self->series_start = self->out->size;
    to += sizeof self->series;
  }
  self->series.n_rows++;
  gst_row_prefetch_for_writing (to);
  gst_row_prefetch_for_writing (to + 64);
  return to;
}

static inline gboolean
end_row (Packer *self, const char *end)
{
  self->out->size = end - self->out->data;
  return TRUE;
}

/* Each of these returns FALSE if the row is too large. */

static inline gboolean
put_lines (Packer *self, const GstRowRecord *parts, char delimiter)
{
  const GstRowRun *const runs = self->view->runs, *const end = runs + self->view->n_runs;
  gsize size = 0;
  char *to;

  for (const GstRowRun *run = runs; run < end; run++) {
    const guint32 *bounds = parts[run->start.part].bounds + run->start.cell;

    size += bounds[run->n_columns] - bounds[0];
  }
  if (size - 1 > GST_ROW_MAX_ROW_SIZE)
    return FALSE;
  to = start_row (self,
      (GstRowShape){ self->view->schema->n_columns, GST_ROW_FORM_DELIMITED, delimiter },
      size);
  for (const GstRowRun *run = runs; run < end; run++)
    to = gst_row_bounds_put (to, (GstRowShape){ run->n_columns, GST_ROW_FORM_DELIMITED },
        parts[run->start.part].bounds + run->start.cell);
  for (const GstRowRun *run = runs; run < end; run++) {
    const GstRowRecord *line = &parts[run->start.part];
    const guint32 *bounds = line->bounds + run->start.cell;

    to = gst_row_copy_padded (
        to, line->bytes + bounds[0], bounds[run->n_columns] - bounds[0] - 1);
    *to++ = delimiter;
  }
  return end_row (self, to - 1);
}

static inline gboolean
put_spans (Packer *self, const GstRowRecord *record)
{
  char *to = start_row (self, record->shape, record->size);

  to = gst_row_bounds_put (to, record->shape, record->bounds);
  to = gst_row_varint_put (to, record->size);
  return end_row (self, gst_row_copy_padded (to, record->bytes, record->size));
}

static gboolean
put_cells (Packer *self, const GstRowRecord *parts)
{
  const guint n_columns = self->view->schema->n_columns;
  GstRowCell *cells = self->cells;
  gsize size = 0, start = 0;
  guint n_cells = 0;
  char *to;

  if (cells == NULL)
    cells = self->cells = g_new (GstRowCell, n_columns + 1);
  for (guint i = 0; i < n_columns; i++) {
    cells[i] = gst_row_view_cell (self->view, parts, i);
    size += cells[i].size;
    if (cells[i].spelling != GST_ROW_SPELLING_ABSENT)
      n_cells = i + 1;
  }
  if (size > GST_ROW_MAX_ROW_SIZE)
    return FALSE;

  to = start_row (self, (GstRowShape){ n_cells, GST_ROW_FORM_SPANS }, size);
  for (guint i = 0; i < n_cells; i++) {
    guint32 span[2];

    gst_row_span_set (span, 0, start, cells[i].size, cells[i].spelling);
    to = gst_row_varint_put (gst_row_varint_put (to, span[0]), span[1]);
    start += cells[i].size;
  }
  to = gst_row_varint_put (to, size);
  for (guint i = 0; i < n_cells; i++)
    to = gst_row_copy_padded (to, cells[i].bytes, cells[i].size);
  return end_row (self, to);
}

/* Whether the record has spans, and none past the first @n_columns cells. */
static inline gboolean
has_spans_within (const GstRowRecord *record, guint n_columns)
{
  const guint n_sparse = gst_row_shape_count_sparse_cells (record->shape);

  if (record->shape.form != GST_ROW_FORM_SPARSE)
    return record->shape.form >= GST_ROW_FORM_SPANS && record->shape.n_cells <= n_columns;
  return n_sparse == 0 ||
      ((const GstRowSparseCell *) record->bounds)[n_sparse - 1].column < n_columns;
}

static inline gboolean
put_row (Packer *self, const GstRowRecord *parts)
{
  const char delimiter = gst_row_view_find_delimiter (self->view, parts);

  if (delimiter != 0)
    return put_lines (self, parts, delimiter);
  if (self->shows_record && has_spans_within (parts, self->view->schema->n_columns))
    return put_spans (self, parts);
  return put_cells (self, parts);
}

static gboolean
shows_record (const GstRowView *view)
{
  for (guint i = 0; i < view->schema->n_columns; i++) {
    const GstRowPick *pick = &view->picks[i];

    if (pick->first.part != 0 || pick->first.cell != i || pick->is_renamed ||
        pick->fallback.part != GST_ROW_NO_PART)
      return FALSE;
  }
  return TRUE;
}

guint
gst_row_rows_block_write (
    const GstRowView *view, const GstRowRecord *parts, guint n_rows, GstRowBlock **out)
{
  const guint n_parts = view->n_parts;
  Packer self = { view, shows_record (view), .out = *out };
  GstRowSeal seal = { 0 };

  gst_row_block_append (&self.out, &seal, sizeof seal);
  for (; seal.n_rows < n_rows && self.out->size < GST_ROW_ROWS_BLOCK_SIZE;
       seal.n_rows++, parts += n_parts) {
    for (guint i = 0; seal.n_rows + PREFETCH_DISTANCE < n_rows && i < n_parts; i++)
      gst_row_record_prefetch (&parts[PREFETCH_DISTANCE * n_parts + i]);
    if (!put_row (&self, parts))
      break;
  }
  end_series (&self);
  g_free (self.cells);

  seal.size = self.out->size - sizeof seal;
  seal.checksum = gst_row_seal_compute (&seal, self.out->data + sizeof seal);
  memcpy (self.out->data, &seal, sizeof seal);
  *out = self.out;
  return seal.n_rows > 0 ? seal.n_rows : n_rows;
}

/* Returns the end of the series. */
static const char *
take_series (const char *from, GstRowBoundsRoom *room)
{
  GstRowBatch *batch = room->keeper;
  GstRowRecord *records = batch->records + batch->n_rows;
  GstRowSeries series;
  guint32 *bounds;
  gsize n_bounds;

  memcpy (&series, from, sizeof series);
  from += sizeof series;
  n_bounds = gst_row_shape_count_bounds (series.shape);
  bounds = gst_row_bounds_room_take (room, series.n_rows * n_bounds);
  for (guint row = 0; row < series.n_rows; row++, bounds += n_bounds) {
    const gboolean is_line = series.shape.form == GST_ROW_FORM_DELIMITED;
    guint32 size;

    gst_row_bounds_take (&from, series.shape, bounds);
    size = is_line ? bounds[n_bounds - 1] - 1 : gst_row_varint_take (&from);
    records[row] = (GstRowRecord){ from, bounds, series.shape, is_line ? 0 : size };
    from += size;
  }
  batch->n_rows += series.n_rows;
  return from;
}

gboolean
gst_row_rows_blocks_read (GstRowBatch *batch, GstRowBlock *bytes, guint n_rows)
{
  const char *at = bytes->data, *const end = at + bytes->size;
  GstRowBoundsRoom room = { batch };
  GstRowSeal seal;

  gst_row_batch_pin (batch, bytes);
  while ((gsize) (end - at) >= sizeof seal) {
    memcpy (&seal, at, sizeof seal);
    at += sizeof seal;
    if (seal.size > (gsize) (end - at) || seal.n_rows > n_rows - batch->n_rows ||
        seal.checksum != gst_row_seal_compute (&seal, at))
      return FALSE;
    for (const char *block_end = at + seal.size; at < block_end;)
      at = take_series (at, &room);
  }
  return at == end && batch->n_rows == n_rows;
}
