/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "row/narrow.h"

/* Only a line can pass on quotes that a cell does not need. */
static gboolean
has_quotes (const GstRowRecord *record, guint column)
{
  return record->shape.form == GST_ROW_FORM_DELIMITED && column < record->shape.n_cells &&
      record->bytes[record->bounds[column]] == '"';
}

GstRowRecord
gst_row_record_narrow (
    const GstRowRecord *record, const GArray *columns, GstRowBlock **scratch)
{
  const gsize index_size = columns->len * sizeof (GstRowSparseCell);

  (*scratch)->size = 0;
  gst_row_block_reserve (scratch, index_size);
  (*scratch)->size = index_size;
  for (guint i = 0; i < columns->len; i++) {
    GstRowSparseCell kept = { g_array_index (columns, guint, i) };
    GstRowCell cell = gst_row_record_cell (record, kept.column);

    if (has_quotes (record, kept.column))
      return *record;
    gst_row_span_set (
        kept.span, 0, (*scratch)->size - index_size, cell.size, cell.spelling);
    gst_row_block_append (scratch, cell.bytes, cell.size);
    ((GstRowSparseCell *) (*scratch)->data)[i] = kept;
  }
  return (GstRowRecord){ (*scratch)->data + index_size,
    (const guint32 *) (*scratch)->data, { 0, GST_ROW_FORM_SPARSE, (char) columns->len },
    (*scratch)->size - index_size };
}
