/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A shape is written as its difference from the row before, and the bounds of a line as
 * the widths of its cells. Both are nearly always one byte. */
#include "spill/compact-rows.h"

typedef union {
  GstRowShape shape;
  guint32 bits;
} Shape;

G_STATIC_ASSERT (sizeof (GstRowShape) == sizeof (guint32));

/* Seven bits a byte, the low ones first. The high bit says that more follow. */
static inline char *
put_number (char *to, guint32 number)
{
  for (; G_UNLIKELY (number >= 0x80); number >>= 7)
    *to++ = (char) (number | 0x80);
  *to++ = (char) number;
  return to;
}

static inline guint32
take_number (const char **from)
{
  guint32 number = 0;

  for (guint shift = 0;; shift += 7) {
    guchar byte = *(*from)++;

    number |= (guint32) (byte & 0x7f) << shift;
    if (G_LIKELY (byte < 0x80))
      return number;
  }
}

GstRowBlock *
gst_row_compact_rows (const GstRowBlock *rows, gsize gap)
{
  /* At worst, four bytes become five. */
  GstRowBlock *compact = gst_row_block_new (gap + rows->size + rows->size / 4);
  char *to = compact->data + gap;
  Shape previous = { .bits = 0 };

  for (gsize at = 0; at < rows->size;) {
    const GstRowPacked *row = (const GstRowPacked *) (rows->data + at);
    const guint32 *bounds = (const guint32 *) (row + 1);
    Shape shape = { row->shape };
    guint n_bounds = gst_row_shape_count_bounds (shape.shape);
    guint32 origin = 0;

    at += gst_row_packed_size (row);
    to = put_number (to, shape.bits ^ previous.bits);
    to = put_number (to, row->text_size);
    to = put_number (to, row->key_start);
    to = put_number (to, (guint32) row->key_size + 1);
    for (guint i = 0; i < n_bounds; i++) {
      to = put_number (to, bounds[i] - origin);
      origin = shape.shape.form == GST_ROW_FORM_DELIMITED ? bounds[i] : 0;
    }
    to = gst_row_copy_padded (
        to, gst_row_packed_text (row), gst_row_packed_tail_size (row));
    previous = shape;
  }
  compact->size = to - compact->data;
  return compact;
}

GstRowBlock *
gst_row_expand_rows (const GstRowBlock *compact, gsize size)
{
  GstRowBlock *rows = gst_row_block_new (size);
  const char *from = compact->data;
  Shape shape = { .bits = 0 };

  while (rows->size < size) {
    GstRowPacked *row = (GstRowPacked *) (rows->data + rows->size);
    guint32 *bounds = (guint32 *) (row + 1), origin = 0;
    guint n_bounds;
    gsize tail;

    shape.bits ^= take_number (&from);
    row->shape = shape.shape;
    row->text_size = take_number (&from);
    row->key_start = take_number (&from);
    row->key_size = (gint32) (take_number (&from) - 1);
    n_bounds = gst_row_shape_count_bounds (shape.shape);
    for (guint i = 0; i < n_bounds; i++) {
      bounds[i] = origin + take_number (&from);
      origin = shape.shape.form == GST_ROW_FORM_DELIMITED ? bounds[i] : 0;
    }
    tail = gst_row_packed_tail_size (row);
    gst_row_copy_padded ((char *) (bounds + n_bounds), from, tail);
    from += tail;
    rows->size += gst_row_packed_size (row);
  }
  return rows;
}
