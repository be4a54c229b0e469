/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/csv/csv-lines.h"

/* Well above GST_ROW_MAX_COLUMNS, and an index of this many fills a recycled block. */
#define MAX_BOUNDS ((128 << 10) - 2 * GST_ROW_SIMD_CHUNK)

/* The start of each file is scanned a dozen times, and a block of this size is recycled.
 */
#define MIN_FILE_INDEX_SIZE ((gsize) 16 << 10)

void
gst_row_csv_lines_scan (
    GstRowCsvLines *self, const GstRowText *text, GstRowCsvDialect dialect)
{
  /* Scan only up to the last LF: a CR after it may still turn out to start a CRLF. */
  const char *last_lf = memrchr (text->bytes, '\n', text->size);
  gsize whole = last_lf != NULL ? last_lf + 1 - text->bytes : 0;
  gsize size = dialect.cr_ends_line ? text->size : whole;
  gsize max_bounds = MIN (size + 2, MAX_BOUNDS);
  gsize index_size = (max_bounds + GST_ROW_SIMD_CHUNK + 1) * sizeof (guint32);

  if (text->never_waits)
    index_size = MAX (index_size, MIN_FILE_INDEX_SIZE);
  self->bounds = gst_row_block_new (index_size);
  self->line_ends = gst_row_block_new (index_size);
  self->scan = (GstRowCsvScan){ text->bytes, size, dialect.delimiter,
    dialect.cr_ends_line, max_bounds, (guint32 *) self->bounds->data,
    (guint32 *) self->line_ends->data, dialect.quoting };
  text->simd->scan_csv (&self->scan);
}

GstRowText
gst_row_csv_shorten (const GstRowText *text, guint n_lines)
{
  const char *at = text->bytes, *end = at + text->size;
  GstRowText start = *text;

  for (guint i = 0; i < n_lines; i++, at++)
    if ((at = memchr (at, '\n', end - at)) == NULL || at + 1 == end)
      return start;
  start.size = at - text->bytes;
  start.is_last = start.is_full = start.lacks_line_end = FALSE;
  return start;
}

void
gst_row_csv_lines_scan_first (
    GstRowCsvLines *self, const GstRowText *text, GstRowCsvDialect dialect, guint n_lines)
{
  const GstRowText start = gst_row_csv_shorten (text, n_lines + 1);

  gst_row_csv_lines_scan (self, &start, dialect);
  if (self->scan.n_lines <= n_lines && start.size < text->size) {
    gst_row_csv_lines_clear (self);
    gst_row_csv_lines_scan (self, text, dialect);
  }
}

void
gst_row_csv_lines_clear (GstRowCsvLines *self)
{
  g_clear_pointer (&self->bounds, gst_row_owner_unref);
  g_clear_pointer (&self->line_ends, gst_row_owner_unref);
}

GstRowRecord
gst_row_csv_lines_get (const GstRowCsvLines *self, gsize line)
{
  const GstRowCsvScan *scan = &self->scan;
  guint32 first = line > 0 ? scan->line_ends[line - 1] : 0;
  guint n_cells = MIN (scan->line_ends[line] - first, GST_ROW_MAX_COLUMNS + 1);

  return (GstRowRecord){ scan->text, scan->bounds + first,
    { n_cells, GST_ROW_FORM_DELIMITED, scan->delimiter } };
}

gsize
gst_row_csv_lines_measure (const GstRowCsvLines *self, gsize n_lines)
{
  gsize size = gst_row_csv_lines_start (self, n_lines);

  while (!self->scan.cr_ends_line && gst_row_csv_is_rest_of_line_end (&self->scan, size))
    size++;
  return size;
}

GstRowCell
gst_row_csv_get_cell (const GstRowRecord *line, guint index, GstRowQuoting quoting)
{
  if (quoting != GST_ROW_QUOTING_NONE || index >= line->shape.n_cells)
    return gst_row_record_cell (line, index);
  return (GstRowCell){ line->bytes + line->bounds[index],
    line->bounds[index + 1] - line->bounds[index] - 1, GST_ROW_SPELLING_TEXT };
}

/* The physical lines of a record that are not blank, as they read if quotes are text. */
typedef struct {
  guint n_lines;    /* with the blank ones */
  guint n_rows;     /* have a cell for each column, trailing tabs aside */
  guint n_indented; /* would be such rows, but start with a tab */
  guint n_others;
  gboolean ends_in_row;
} Unquoted;

static void
add_unquoted (Unquoted *self, const char *start, const char *end, guint n_columns)
{
  guint n_cells = 1, n_filled = 0;

  for (const char *at = start; at < end; at++)
    if (*at == '\t')
      n_cells++;
    else if (*at != '\r' && *at != ' ')
      n_filled = n_cells;
  self->n_lines++;
  self->ends_in_row = FALSE;
  if (n_filled == 0)
    return;
  if (n_filled > n_columns || n_cells < n_columns) {
    self->n_others++;
  } else if (*start == '\t') {
    self->n_indented++;
  } else {
    self->n_rows++;
    self->ends_in_row = TRUE;
  }
}

static Unquoted
read_unquoted (const GstRowRecord *line, guint n_columns, char line_end)
{
  Unquoted unquoted = { 0 };
  gsize size;
  const char *at = gst_row_record_extent (line, &size), *end = at + size;

  for (const char *stop; (stop = memchr (at, line_end, end - at)) != NULL; at = stop + 1)
    add_unquoted (&unquoted, at, stop, n_columns);
  add_unquoted (&unquoted, at, end, n_columns);
  return unquoted;
}

static gboolean
has_cell_with_tabs_and_lines (const GstRowRecord *line, char line_end)
{
  for (guint i = 0; i < line->shape.n_cells; i++) {
    GstRowCell cell = gst_row_record_cell (line, i);

    if (memchr (cell.bytes, line_end, cell.size) != NULL &&
        memchr (cell.bytes, '\t', cell.size) != NULL)
      return TRUE;
  }
  return FALSE;
}

/* Some lines may be too short or too long. A true cell mostly has no tabs, or so few that
 * whole rows neither end it nor make up most of it. */
gboolean
gst_row_csv_may_be_several_rows (const GstRowRecord *line, guint n_columns, char line_end)
{
  Unquoted lines;

  if (line->shape.delimiter != '\t' || n_columns < 2)
    return FALSE;
  lines = read_unquoted (line, n_columns, line_end);
  if (lines.n_others == 0)
    return lines.n_lines > 1;
  return (lines.n_rows > 2 * lines.n_others || (lines.ends_in_row && lines.n_rows > 1)) &&
      has_cell_with_tabs_and_lines (line, line_end);
}

gboolean
gst_row_csv_may_be_short_by_quotes (
    const GstRowRecord *line, guint n_columns, char line_end)
{
  Unquoted lines;

  if (line->shape.delimiter != '\t' || line->shape.n_cells >= n_columns)
    return FALSE;
  lines = read_unquoted (line, n_columns, line_end);
  if (lines.n_rows + lines.n_indented > 0)
    return TRUE;
  /* Two ditto marks, in a row that is short either way. */
  for (guint i = 0; i < line->shape.n_cells; i++)
    if (line->bounds[i + 1] - line->bounds[i] == sizeof "\"\t\"" &&
        line->bytes[line->bounds[i] + 1] == '\t' && line->bytes[line->bounds[i]] == '"')
      return TRUE;
  return FALSE;
}

guint
gst_row_csv_count_filled (const GstRowRecord *line)
{
  guint n_cells = line->shape.n_cells;

  for (; n_cells > 0; n_cells--)
    for (guint32 at = line->bounds[n_cells - 1]; at + 1 < line->bounds[n_cells]; at++)
      if (line->bytes[at] != ' ' && line->bytes[at] != '\t')
        return n_cells;
  return 0;
}

gboolean
gst_row_csv_is_spaced (const GstRowRecord *line, guint n_cells)
{
  for (guint i = 1; i < n_cells; i++)
    if (line->shape.form != GST_ROW_FORM_DELIMITED || line->bytes[line->bounds[i]] != ' ')
      return FALSE;
  return n_cells > 1;
}

/* Adds the ways out for a quoted cell that opens at @start and has gone wrong by @end. */
static gboolean
advise_on_quote (const GstRowCsvScan *scan, gsize start, gsize end, GError **error)
{
  if (scan->quoting == GST_ROW_QUOTING_DOUBLED &&
      memmem (scan->text + start, end - start, "\\\"", 2) != NULL)
    return gst_row_error_advise (error,
        "If \\\" stands for a quote, set {escape=backslash}. "
        "If the file never quotes cells, set {quote=none}.");
  return gst_row_error_advise (error,
      "Close the quote, write a quote within a cell as \"\", or check {delimiter}. "
      "If the file never quotes cells, set {quote=none}. "
      "If the line is a title, set {skip-lines}.");
}

gboolean
gst_row_csv_lines_check_rest (
    const GstRowCsvLines *self, const GstRowText *text, GError **error)
{
  const GstRowCsvScan *scan = &self->scan;
  gsize rest = gst_row_csv_lines_start (self, scan->n_lines);
  gsize first_bound = scan->n_lines > 0 ? scan->line_ends[scan->n_lines - 1] : 0;
  gsize open_cell = scan->bounds[scan->n_bounds - 1];

  if (scan->bad_quote >= 0) {
    gst_row_text_fail (text, open_cell, error, GST_ROW_ERROR_FORMAT,
        "a quoted cell is not closed properly: text follows the quote on line "
        "%" G_GUINT64_FORMAT ".",
        gst_row_text_line_at (text, scan->bad_quote));
    return advise_on_quote (scan, open_cell, scan->bad_quote, error);
  }
  if (scan->n_bounds - first_bound > GST_ROW_MAX_COLUMNS + 1)
    return gst_row_text_fail (text, rest, error, GST_ROW_ERROR_LIMIT,
        "more than %d columns, which is the limit.", GST_ROW_MAX_COLUMNS);
  if (text->is_last && rest < text->size && scan->n_bounds < scan->max_bounds) {
    gst_row_text_fail (text, open_cell, error, GST_ROW_ERROR_FORMAT,
        "a quote is opened and never closed.");
    return advise_on_quote (scan, open_cell, text->size, error);
  }
  return TRUE;
}
