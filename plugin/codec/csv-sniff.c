/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "codec/csv-sniff.h"

#define SAMPLE_ROWS 24

static const char candidates[] = ",;\t|";

typedef struct {
  GstRowRecord record;
  guint n_filled;
  gboolean follows_blank;
} Row;

typedef enum {
  TITLES_NONE,
  TITLES_PLAIN,
  TITLES_UNSURE,
} Titles;

/* The first lines, as one delimiter reads them. */
typedef struct {
  GstRowCsvDialect dialect;
  GstRowCsvLines lines;
  Row rows[SAMPLE_ROWS];
  guint n_rows;
  gboolean is_complete; /* more text would not change the rows */
  guint header;
  Titles titles;
} Reading;

typedef struct {
  Reading each[sizeof candidates - 1];
  guint count;
} Readings;

static void
clear_readings (Readings *self)
{
  for (guint i = 0; i < self->count; i++)
    gst_row_csv_lines_clear (&self->each[i].lines);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Readings, clear_readings)

/* The first line's end speaks for all. FALSE if it has not arrived yet. */
static gboolean
find_line_end (Reading *self, const GstRowText *text)
{
  g_auto (GstRowCsvLines) lines = { 0 };
  gsize end;

  gst_row_csv_lines_scan (
      &lines, text, (GstRowCsvDialect){ self->dialect.delimiter, TRUE });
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

static void
read_rows (Reading *self, const GstRowText *text)
{
  const GstRowCsvScan *scan = &self->lines.scan;
  gboolean is_all = text->is_last || text->is_full, follows_blank = FALSE;

  if (!find_line_end (self, text) && !is_all)
    return;

  gst_row_csv_lines_scan (&self->lines, text, self->dialect);
  for (gsize line = 0; line < scan->n_lines && self->n_rows < SAMPLE_ROWS; line++) {
    GstRowRecord record = gst_row_csv_lines_get (&self->lines, line);
    guint n_filled = gst_row_csv_count_filled (&record);
    gboolean ends_crlf = !self->dialect.cr_ends_line && line > 0 &&
        text->bytes[record.bounds[0] - 1] == '\r';

    if (n_filled > 0)
      self->rows[self->n_rows++] = (Row){ record, n_filled, follows_blank };
    if (!ends_crlf)
      follows_blank = n_filled == 0;
  }
  self->is_complete = is_all || self->n_rows == SAMPLE_ROWS || scan->bad_quote >= 0 ||
      scan->n_bounds >= scan->max_bounds;
}

static guint
count_cells (const Reading *self, guint row)
{
  return row < self->n_rows ? self->rows[row].record.shape.n_cells : 0;
}

/* The rows after @header that are as wide as it is, a trailing delimiter aside. */
static guint
count_agreeing (const Reading *self, guint header)
{
  guint count = 0;

  for (guint i = header + 1; i < self->n_rows; i++)
    count += count_cells (self, i) >= self->rows[header].n_filled &&
        self->rows[i].n_filled <= count_cells (self, header);
  return count;
}

static gboolean
has_any (GstRowCell cell, const char *wanted)
{
  for (guint32 i = 0; i < cell.size; i++)
    if (cell.bytes[i] != '\0' && strchr (wanted, cell.bytes[i]) != NULL)
      return TRUE;
  return FALSE;
}

static gboolean
is_name (GstRowCell cell)
{
  for (guint32 i = 0; i < cell.size; i++)
    if (g_ascii_isalpha (cell.bytes[i]) || (guchar) cell.bytes[i] >= 0x80)
      return TRUE;
  return FALSE;
}

static gboolean
is_all_names (const Row *row)
{
  for (guint i = 0; i < row->n_filled; i++)
    if (!is_name (gst_row_record_cell (&row->record, i)))
      return FALSE;
  return TRUE;
}

/* Whether some column has digits below @row but none in it. */
static gboolean
differs_from_next (const Row *row)
{
  for (guint i = 0; i < row->n_filled; i++)
    if (!has_any (gst_row_record_cell (&row[0].record, i), "0123456789") &&
        has_any (gst_row_record_cell (&row[1].record, i), "0123456789"))
      return TRUE;
  return FALSE;
}

/* A heading over several columns leaves empty cells beside it. */
static gboolean
has_gaps (const Row *row)
{
  guint n_empty = 0;

  for (guint i = 0; i < row->record.shape.n_cells; i++)
    n_empty += gst_row_record_cell (&row->record, i).size == 0;
  return n_empty > 1 && 2 * n_empty >= row->record.shape.n_cells;
}

static gboolean
has_two_header_rows (const Reading *self)
{
  const Row *names = &self->rows[1];

  return self->n_rows > 2 && has_gaps (self->rows) && is_all_names (names) &&
      names->n_filled >= self->rows[0].n_filled && differs_from_next (names);
}

/* Titles are narrow lines above a row of names that the rows below agree with. */
static void
find_titles (Reading *self)
{
  guint width = 0, header = 0, widest_title = 0;
  gboolean is_padded;
  const Row *names;

  for (guint i = 0; i < self->n_rows; i++)
    width = MAX (width, self->rows[i].n_filled);
  for (; header < self->n_rows && 2 * self->rows[header].n_filled <= width; header++)
    widest_title = MAX (widest_title, self->rows[header].n_filled);

  if (header == 0 && has_two_header_rows (self)) {
    self->titles = TITLES_UNSURE;
    self->header = 1;
    return;
  }

  names = &self->rows[header];
  if (header == 0 || header == self->n_rows || !is_all_names (names) ||
      2 * count_agreeing (self, header) < self->n_rows - header - 1)
    return;

  is_padded = count_cells (self, 0) >= width;
  if (names->follows_blank ||
      (widest_title == 1 && header + 1 < self->n_rows &&
          (is_padded || width > 2 || differs_from_next (names))))
    self->titles = TITLES_PLAIN;
  else if (header + 1 < self->n_rows && (is_padded || count_cells (self, 0) == 1))
    self->titles = TITLES_UNSURE;
  else
    return;
  self->header = header;
}

/* A quote within an unquoted name speaks for another delimiter. */
static gboolean
has_stray_quote (const Reading *self)
{
  const GstRowRecord *header = &self->rows[self->header].record;

  for (guint i = 0; i < header->shape.n_cells; i++) {
    GstRowCell cell = gst_row_record_cell (header, i);

    if (cell.spelling == GST_ROW_SPELLING_TEXT && has_any (cell, "\""))
      return TRUE;
  }
  return FALSE;
}

static guint
score (const Reading *self)
{
  if (count_cells (self, self->header) < 2)
    return self->n_rows > 0;
  return 2 + 2 * count_agreeing (self, self->header) + !has_stray_quote (self);
}

/* Most files show in two lines what they are, and a pipe should not wait for more. */
static Reading *
find_obvious (Readings *readings, GstRowCsvGiven given)
{
  Reading *obvious = NULL;

  for (Reading *each = readings->each; each < readings->each + readings->count; each++) {
    guint n_cells = count_cells (each, 0);

    if (each->n_rows == 0 && !each->is_complete)
      return NULL;
    if (n_cells < 2 && (readings->count > 1 || given.may_have_titles))
      continue;
    if (obvious != NULL || n_cells == 0 || each->rows[0].n_filled != n_cells ||
        count_cells (each, 1) != n_cells ||
        (given.may_have_titles && has_gaps (each->rows)))
      return NULL;
    obvious = each;
  }
  return obvious;
}

static gboolean
fail_on_tie (
    const GstRowText *text, const Reading *one, const Reading *other, GError **error)
{
  g_autofree char *first = gst_row_quote (&one->dialect.delimiter, 1);
  g_autofree char *second = gst_row_quote (&other->dialect.delimiter, 1);

  return gst_row_text_fail (text, one->rows[one->header].record.bounds[0], error,
      GST_ROW_ERROR_FORMAT,
      "the cells could be separated by %s or by %s.\nSay which with delimiter=...", first,
      second);
}

static gboolean
fail_on_titles (const GstRowText *text, const Reading *reading, GError **error)
{
  guint64 line =
      gst_row_text_line_at (text, reading->rows[reading->header].record.bounds[0]);

  return gst_row_text_fail (text, reading->rows[0].record.bounds[0], error,
      GST_ROW_ERROR_FORMAT,
      "this could be the header, or a title above a header on line %" G_GUINT64_FORMAT
      ".\n"
      "Set skip-lines=0 for the first, or skip-lines=%" G_GUINT64_FORMAT
      " for the second.",
      line, line - 1);
}

/* In a file that should have tabs, @best stands only if they separate nothing. */
static Reading *
prefer_tabs (Readings *readings, Reading *best)
{
  Reading *tabs = &readings->each[strchr (candidates, '\t') - candidates];

  return count_cells (tabs, tabs->header) > 1 || best->titles == TITLES_UNSURE ? tabs
                                                                               : best;
}

static Reading *
choose (Readings *readings, const GstRowText *text, GstRowCsvGiven given, GError **error)
{
  Reading *best = readings->each, *rival = NULL;

  for (Reading *each = readings->each; each < readings->each + readings->count; each++) {
    if (given.may_have_titles)
      find_titles (each);
    if (each == best || score (each) < score (best))
      continue;
    if (score (each) > score (best)) {
      best = each;
      rival = NULL;
    } else if (count_cells (each, each->header) > 1 && each->n_rows > each->header + 1) {
      rival = each;
    } else if (count_cells (each, each->header) > count_cells (best, best->header)) {
      best = each;
    }
  }

  if (given.expects_tabs && readings->count > 1) {
    best = prefer_tabs (readings, best);
    rival = best->dialect.delimiter != '\t' ? rival : NULL;
  }

  if (rival != NULL)
    fail_on_tie (text, best, rival, error);
  else if (best->titles == TITLES_UNSURE)
    fail_on_titles (text, best, error);
  else
    return best;
  return NULL;
}

/* An unnamed last column that no row fills is only a trailing delimiter. */
static guint
count_columns (const Reading *self, GstRowCsvGiven given)
{
  guint n_cells = count_cells (self, self->header), n_filled = 0;

  for (guint i = self->header; i < self->n_rows; i++)
    n_filled = MAX (n_filled, self->rows[i].n_filled);
  return given.has_header ? MIN (n_cells, n_filled) : n_cells;
}

gboolean
gst_row_csv_sniff (
    const GstRowText *text, GstRowCsvGiven given, GstRowCsvLayout *layout, GError **error)
{
  g_auto (Readings) readings = { .count = given.delimiter ? 1 : strlen (candidates) };
  gboolean is_complete = TRUE;
  Reading *reading;

  for (guint i = 0; i < readings.count; i++) {
    readings.each[i].dialect.delimiter =
        given.delimiter ? given.delimiter : candidates[i];
    read_rows (&readings.each[i], text);
    is_complete &= readings.each[i].is_complete;
  }

  *layout = (GstRowCsvLayout){ 0 };
  reading = find_obvious (&readings, given);
  if (reading == NULL && !is_complete)
    return TRUE;
  if (reading == NULL && (reading = choose (&readings, text, given, error)) == NULL)
    return FALSE;

  if (reading->n_rows == 0) {
    /* Only blank lines so far, which the caller drops before it asks again. */
    layout->start =
        gst_row_csv_lines_start (&reading->lines, reading->lines.scan.n_lines);
    return gst_row_csv_lines_check_rest (&reading->lines, text, error);
  }
  *layout = (GstRowCsvLayout){ TRUE, reading->dialect,
    reading->rows[reading->header].record.bounds[0], reading->header,
    count_columns (reading, given) };
  return TRUE;
}
