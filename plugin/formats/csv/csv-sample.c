/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/csv/csv-sample.h"

/* Decides from the first line whether lines end in a lone CR. Returns FALSE if that takes
 * more text. */
static gboolean
find_line_end (GstRowCsvSample *self, const GstRowText *text)
{
  g_auto (GstRowCsvLines) lines = { 0 };
  gsize end;

  gst_row_csv_lines_scan (&lines, text,
      (GstRowCsvDialect){ self->dialect.delimiter, TRUE, self->dialect.quoting });
  if (lines.scan.n_lines == 0) {
    self->dialect.cr_ends_line = TRUE;
    return !gst_row_csv_lines_check_rest (&lines, text, NULL);
  }
  end = gst_row_csv_lines_start (&lines, 1) - 1;
  for (guint n_crs = 0; n_crs < 2 && end < text->size && text->bytes[end] == '\r';
       n_crs++)
    end++;
  self->dialect.cr_ends_line = end == text->size || text->bytes[end] != '\n';
  return end < text->size;
}

void
gst_row_csv_sample_read (GstRowCsvSample *self, const GstRowText *text)
{
  const GstRowCsvScan *scan = &self->lines.scan;
  gboolean is_all = text->is_last || text->is_full, follows_blank = FALSE;

  if (!find_line_end (self, text) && !is_all)
    return;

  gst_row_csv_lines_scan (&self->lines, text, self->dialect);
  for (gsize line = 0; line < scan->n_lines && self->n_rows < GST_ROW_CSV_SAMPLE_ROWS;
       line++) {
    GstRowRecord record = gst_row_csv_lines_get (&self->lines, line);
    guint n_filled = gst_row_csv_count_filled (&record);
    gboolean ends_crlf = !self->dialect.cr_ends_line && line > 0 &&
        text->bytes[record.bounds[0] - 1] == '\r';

    if (n_filled > 0)
      self->rows[self->n_rows++] =
          (GstRowCsvSampleRow){ record, n_filled, follows_blank, self->dialect.quoting };
    if (!ends_crlf)
      follows_blank = n_filled == 0;
  }
  self->is_complete = is_all || self->n_rows == GST_ROW_CSV_SAMPLE_ROWS ||
      scan->bad_quote >= 0 || scan->n_bounds >= scan->max_bounds;
}

guint
gst_row_csv_sample_count_agreeing (const GstRowCsvSample *self, guint header)
{
  guint count = 0;

  for (guint i = header + 1; i < self->n_rows; i++)
    count += gst_row_csv_sample_width (self, i) >= self->rows[header].n_filled &&
        self->rows[i].n_filled <= gst_row_csv_sample_width (self, header);
  return count;
}
