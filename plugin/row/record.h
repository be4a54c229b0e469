/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A record: one row of one input, as an index into the bytes that it came in. */
#pragma once

#include "base/cell.h"

#define GST_ROW_MAX_COLUMNS 32768
#define GST_ROW_MAX_ROW_SIZE ((gsize) 256 << 20)

typedef enum {
  /* No row: an outer join's padding. Every cell is null. */
  GST_ROW_FORM_PADDING,
  /* A line of CSV. Cell i starts at bounds[i] and ends one byte before bounds[i + 1],
   * quotes included. The cells that a short row lacks are null. */
  GST_ROW_FORM_DELIMITED,
  /* Two words a cell, written by gst_row_span_set(). Further cells are absent. */
  GST_ROW_FORM_SPANS,
  /* Spans into a JSON object without white space whose members are exactly the first
   * columns, in order. A run of cells can then be copied with the names between them. */
  GST_ROW_FORM_MEMBERS,
  /* A few cells of many columns, as GstRowSparseCell in column order. The others are
   * absent. n_cells is 0, which keeps this form off the usual path. */
  GST_ROW_FORM_SPARSE,
} GstRowForm;

typedef struct {
  guint16 n_cells;
  guint8 form;
  char delimiter; /* if sparse, the number of cells; else 0 unless delimited */
} GstRowShape;

typedef struct {
  const char *bytes;
  const guint32 *bounds;
  GstRowShape shape;
  guint32 size; /* unless delimited: all spans lie in this many bytes */
} GstRowRecord;

extern const GstRowRecord gst_row_padding;

#define GST_ROW_SPELLING_BITS 3

typedef struct {
  guint32 column;
  guint32 span[2];
} GstRowSparseCell;

#define GST_ROW_MAX_SPARSE_CELLS G_MAXUINT8

static inline guint
gst_row_shape_count_sparse_cells (GstRowShape shape)
{
  return (guint8) shape.delimiter;
}

/* All zeros stand for an absent cell. */
static inline void
gst_row_span_set (
    guint32 *bounds, guint cell, gsize start, gsize size, GstRowSpelling spelling)
{
  bounds[2 * cell] = start;
  bounds[2 * cell + 1] = size << GST_ROW_SPELLING_BITS | spelling;
}

static inline GstRowCell
gst_row_span_get (const char *bytes, const guint32 *span)
{
  return (GstRowCell){ bytes + span[0], span[1] >> GST_ROW_SPELLING_BITS,
    span[1] & ((1 << GST_ROW_SPELLING_BITS) - 1) };
}

static inline guint
gst_row_shape_count_bounds (GstRowShape shape)
{
  if (G_UNLIKELY (shape.form == GST_ROW_FORM_SPARSE))
    return gst_row_shape_count_sparse_cells (shape) *
        (sizeof (GstRowSparseCell) / sizeof (guint32));
  return shape.form == GST_ROW_FORM_DELIMITED ? shape.n_cells + 1U : 2U * shape.n_cells;
}

/* Whether the record is a line with this delimiter and at least @n_cells cells. */
static inline gboolean
gst_row_record_is_line (const GstRowRecord *self, char delimiter, guint n_cells)
{
  return self->shape.delimiter == delimiter && self->shape.n_cells >= n_cells;
}

G_GNUC_PURE GstRowCell gst_row_record_find_sparse_cell (
    const GstRowRecord *self, guint index);

static inline GstRowCell
gst_row_record_cell (const GstRowRecord *self, guint index)
{
  const guint32 *bounds = self->bounds;
  GstRowCell cell;

  if (G_UNLIKELY (index >= self->shape.n_cells)) {
    if (self->shape.form == GST_ROW_FORM_SPARSE)
      return gst_row_record_find_sparse_cell (self, index);
    return self->shape.form < GST_ROW_FORM_SPANS ? GST_ROW_CELL_NULL
                                                 : GST_ROW_CELL_ABSENT;
  }

  if (self->shape.form != GST_ROW_FORM_DELIMITED)
    return gst_row_span_get (self->bytes, bounds + 2 * index);

  cell = (GstRowCell){ self->bytes + bounds[index], bounds[index + 1] - bounds[index] - 1,
    GST_ROW_SPELLING_TEXT };
  if (cell.size > 0 && cell.bytes[0] == '"') {
    cell.bytes++;
    cell.size -= 2;
    if (memchr (cell.bytes, '"', cell.size) != NULL)
      cell.spelling = GST_ROW_SPELLING_CSV_ESCAPED;
  }
  return cell;
}

/* Starts to load a record that was kept in a table or a sorter, and so may lie anywhere.
 * A line that is still among its neighbours has no size. */
static inline void
gst_row_record_prefetch (const GstRowRecord *self)
{
  if (self->size == 0)
    return;
  __builtin_prefetch (self->bounds);
  __builtin_prefetch ((const char *) self->bounds + 64);
  __builtin_prefetch (self->bytes + self->size);
}

/* Returns where the record's bytes start, and sets *@size to their length. */
static inline const char *
gst_row_record_extent (const GstRowRecord *self, gsize *size)
{
  if (self->shape.form != GST_ROW_FORM_DELIMITED) {
    *size = self->size;
    return self->bytes;
  }
  *size = self->bounds[self->shape.n_cells] - self->bounds[0] - 1;
  return self->bytes + self->bounds[0];
}
