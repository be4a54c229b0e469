/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "spill/compact-rows.h"

#include "spill/compact-record.h"

GstRowBlock *
gst_row_compact_rows (const GstRowBlock *rows, gsize gap)
{
  /* At worst, four bytes become five. */
  GstRowBlock *compact = gst_row_block_new (gap + rows->size + rows->size / 4);
  char *to = compact->data + gap;

  for (gsize at = 0; at < rows->size;) {
    const GstRowPacked *row = (const GstRowPacked *) (rows->data + at);

    at += gst_row_packed_size (row);
    to = gst_row_shape_put (to, row->shape);
    to = gst_row_varint_put (to, row->text_size);
    to = gst_row_varint_put (to, row->key_start);
    to = gst_row_varint_put (to, (guint32) row->key_size + 1);
    to = gst_row_bounds_put (to, row->shape, (const guint32 *) (row + 1));
    to = gst_row_copy_padded (
        to, gst_row_packed_text (row), gst_row_packed_tail_size (row));
  }
  compact->size = to - compact->data;
  return compact;
}

GstRowBlock *
gst_row_expand_rows (const GstRowBlock *compact, gsize size)
{
  GstRowBlock *rows = gst_row_block_new (size);
  const char *from = compact->data;

  while (rows->size < size) {
    GstRowPacked *row = (GstRowPacked *) (rows->data + rows->size);
    gsize tail;

    row->shape = gst_row_shape_take (&from);
    row->text_size = gst_row_varint_take (&from);
    row->key_start = gst_row_varint_take (&from);
    row->key_size = (gint32) (gst_row_varint_take (&from) - 1);
    gst_row_bounds_take (&from, row->shape, (guint32 *) (row + 1));
    tail = gst_row_packed_tail_size (row);
    gst_row_copy_padded ((char *) gst_row_packed_text (row), from, tail);
    from += tail;
    rows->size += gst_row_packed_size (row);
  }
  return rows;
}
