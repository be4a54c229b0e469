/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/arrow/json-cell.h"

void
gst_row_json_scanner_init_for_cell (
    GstRowJsonScanner *self, GstRowCell cell, GstRowBlock **scratch)
{
  const gsize size = cell.size + 1, marks_size = GST_ROW_JSON_MARKS_SIZE (size);
  const gsize marks_start = (size / GST_ROW_PADDING + 2) * GST_ROW_PADDING;
  char *text = gst_row_block_reserve (scratch, marks_start + 2 * marks_size);
  guint8 *marks = (guint8 *) text + marks_start;

  *self = (GstRowJsonScanner){ { text, size, marks, marks + marks_size } };
  memset (mempcpy (text, cell.bytes, cell.size), 0, marks_start - cell.size);
  text[cell.size] = '\n';
  gst_row_simd_list ()[0]->scan_json (&self->scan);
}

gboolean
gst_row_cell_is_json (GstRowCell cell, GstRowBlock **scratch)
{
  g_auto (GstRowJsonScanner) scanner = { 0 };
  GstRowCell value;
  gsize end;

  gst_row_json_scanner_init_for_cell (&scanner, cell, scratch);
  end = gst_row_json_scan_value (
      &scanner, gst_row_json_skip_space (&scanner, 0), 1, &value);
  return end != 0 && end <= cell.size &&
      gst_row_json_skip_space (&scanner, end) > cell.size;
}
