/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "row/record.h"

GstRowCell
gst_row_record_find_sparse_cell (const GstRowRecord *self, guint index)
{
  const GstRowSparseCell *cells = (const GstRowSparseCell *) self->bounds;
  guint low = 0, high = gst_row_shape_count_sparse_cells (self->shape);

  while (low < high) {
    guint middle = (low + high) / 2;

    if (cells[middle].column == index)
      return gst_row_span_get (self->bytes, cells[middle].span);
    if (cells[middle].column < index)
      low = middle + 1;
    else
      high = middle;
  }
  return GST_ROW_CELL_ABSENT;
}
