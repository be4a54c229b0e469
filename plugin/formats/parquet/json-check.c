/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/parquet/json-check.h"

#include "formats/jsonl/json-scanner.h"

gboolean
gst_row_cell_is_json_value (GstRowCell cell, GstRowBlock **scratch)
{
  gsize size = cell.size + 1, marks_size = GST_ROW_JSON_MARKS_SIZE (size);
  gsize marks_start = (size / GST_ROW_PADDING + 2) * GST_ROW_PADDING, end;
  char *text = gst_row_block_reserve (scratch, marks_start + 2 * marks_size);
  guint8 *marks = (guint8 *) text + marks_start;
  g_auto (GstRowJsonScanner) scanner = { { text, size, marks, marks + marks_size } };
  GstRowCell value;

  memset (mempcpy (text, cell.bytes, cell.size), 0, marks_start - cell.size);
  text[cell.size] = '\n';
  gst_row_simd_list ()[0]->scan_json (&scanner.scan);
  end = gst_row_json_scan_value (
      &scanner, gst_row_json_skip_space (&scanner, 0), 1, &value);
  return end != 0 && end < size && gst_row_json_skip_space (&scanner, end) == size;
}
