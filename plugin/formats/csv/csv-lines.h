/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The lines of some CSV text, as records of any number of cells. */
#pragma once

#include "formats/decoder.h"

typedef struct {
  char delimiter;
  gboolean cr_ends_line;
  GstRowQuoting quoting;
} GstRowCsvDialect;

typedef struct {
  GstRowCsvScan scan;
  GstRowBlock *bounds;
  GstRowBlock *line_ends;
} GstRowCsvLines;

/* The start of @text, up to its @n_lines-th LF, as if the rest had not arrived yet. */
GstRowText gst_row_csv_shorten (const GstRowText *text, guint n_lines);

/* Finds the whole lines that @text starts with: all, unless their index grows large. */
void gst_row_csv_lines_scan (
    GstRowCsvLines *self, const GstRowText *text, GstRowCsvDialect dialect);
/* The same, but it may stop once it has found more than @n_lines. */
void gst_row_csv_lines_scan_first (GstRowCsvLines *self, const GstRowText *text,
    GstRowCsvDialect dialect, guint n_lines);
void gst_row_csv_lines_clear (GstRowCsvLines *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstRowCsvLines, gst_row_csv_lines_clear)

/* The offset where @line starts. For @line == n_lines, the offset after the last line. */
static inline gsize
gst_row_csv_lines_start (const GstRowCsvLines *self, gsize line)
{
  return line > 0 ? self->scan.bounds[self->scan.line_ends[line - 1]] : 0;
}

/* Whether the empty line at @start is only the rest of a CRLF. */
static inline gboolean
gst_row_csv_is_rest_of_line_end (const GstRowCsvScan *scan, gsize start)
{
  return scan->cr_ends_line ? scan->text[start] == '\n'
                            : start > 0 && scan->text[start - 1] == '\r';
}

/* The size of the first @n_lines. It never cuts a CRLF, whose LF would then read as a
 * blank line. */
gsize gst_row_csv_lines_measure (const GstRowCsvLines *self, gsize n_lines);

/* A cell of a line, without its quotes but with any escapes. */
GstRowCell gst_row_csv_get_cell (
    const GstRowRecord *line, guint index, GstRowQuoting quoting);

/* Whether @line is tab-separated and has a quoted cell that spans lines which look like
 * rows of @n_columns if quotes are text. */
gboolean gst_row_csv_may_be_several_rows (
    const GstRowRecord *line, guint n_columns, char line_end);

/* Whether @line is tab-separated, and lacks cells that it has if quotes are text. */
gboolean gst_row_csv_may_be_short_by_quotes (
    const GstRowRecord *line, guint n_columns, char line_end);

/* A line, cut to one cell more than GST_ROW_MAX_COLUMNS. */
GstRowRecord gst_row_csv_lines_get (const GstRowCsvLines *self, gsize line);

/* The cells up to the last that is neither empty nor unquoted white space. A blank line
 * has none. */
guint gst_row_csv_count_filled (const GstRowRecord *line);

/* Whether a space follows each delimiter within the first @n_cells, as in prose. */
gboolean gst_row_csv_is_spaced (const GstRowRecord *line, guint n_cells);

/* Checks the text after the last whole line. Fails if it is malformed in a way that more
 * input cannot fix. */
gboolean gst_row_csv_lines_check_rest (
    const GstRowCsvLines *self, const GstRowText *text, GError **error);
