/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Titles are narrow lines above a row of names that the rows below agree with. Taking the
 * header for a title loses rows, so a title needs evidence: a blank line or, if it has
 * one cell a line, names that look unlike the cells below them, or three or more that
 * cannot be a list in a file of one column. */
#include "formats/csv/csv-titles.h"

#define MAX_NOTES 4

/* Ordered by how much a cell looks like a column's name. */
typedef enum {
  LOOK_EMPTY,
  LOOK_NUMBER, /* or anything else without a letter */
  LOOK_PERIOD, /* 2025, 2025-03 */
  LOOK_CODE,   /* letters and digits */
  LOOK_WORD,
} Look;

static gboolean
starts_with_year (GstRowCell cell)
{
  guint32 n_digits = 0;

  while (n_digits < cell.size && g_ascii_isdigit (cell.bytes[n_digits]))
    n_digits++;
  return n_digits == 4 &&
      (memcmp (cell.bytes, "19", 2) == 0 || memcmp (cell.bytes, "20", 2) == 0);
}

static Look
look_at (const GstRowCsvSampleRow *row, guint column)
{
  GstRowCell cell = gst_row_csv_sample_cell (row, column);
  gboolean has_letter = FALSE, has_digit = FALSE;

  for (guint32 i = 0; i < cell.size; i++) {
    has_letter |= g_ascii_isalpha (cell.bytes[i]) || (guchar) cell.bytes[i] >= 0x80;
    has_digit |= g_ascii_isdigit (cell.bytes[i]);
  }
  if (has_letter)
    return has_digit ? LOOK_CODE : LOOK_WORD;
  if (cell.size == 0)
    return LOOK_EMPTY;
  return starts_with_year (cell) ? LOOK_PERIOD : LOOK_NUMBER;
}

/* Whether all cells look at least like @least. An index column often has no name. */
static gboolean
is_all (const GstRowCsvSample *sample, const GstRowCsvSampleRow *row, Look least)
{
  for (guint i = sample->margin + (look_at (row, sample->margin) == LOOK_EMPTY);
       i < row->n_filled; i++)
    if (look_at (row, i) < least)
      return FALSE;
  return TRUE;
}

/* Whether a cell of row @header looks more like a name than any below it does. */
static gboolean
stands_out (const GstRowCsvSample *sample, guint header)
{
  for (guint column = 0; column < sample->rows[header].n_filled; column++) {
    Look below = LOOK_EMPTY;

    for (guint i = header + 1; i < sample->n_rows; i++)
      below = MAX (below, look_at (&sample->rows[i], column));
    if (below != LOOK_EMPTY && look_at (&sample->rows[header], column) > below)
      return TRUE;
  }
  return FALSE;
}

/* Whether @row has the empty cells that a heading over several columns leaves. */
static gboolean
has_gaps (const GstRowCsvSampleRow *row)
{
  guint n_empty = 0;

  for (guint i = 0; i < row->record.shape.n_cells; i++)
    n_empty += gst_row_csv_sample_cell (row, i).size == 0;
  return n_empty > 1 && 2 * n_empty >= row->record.shape.n_cells;
}

gboolean
gst_row_csv_starts_with_header (const GstRowCsvSample *sample)
{
  return gst_row_csv_sample_starts_evenly (sample) && sample->rows[0].n_filled > 1 &&
      !has_gaps (sample->rows);
}

gboolean
gst_row_csv_has_subheadings (const GstRowCsvSample *sample)
{
  const GstRowCsvSampleRow *upper = &sample->rows[sample->header], *lower = upper + 1;
  gboolean has_span = FALSE, has_single = FALSE;
  guint width;

  if (sample->header + 1 >= sample->n_rows)
    return FALSE;
  width = MAX (upper->n_filled, lower->n_filled);
  for (guint i = sample->margin; i < width; i++) {
    gboolean is_named = look_at (upper, i) != LOOK_EMPTY;
    gboolean is_single =
        is_named && (i + 1 == width || look_at (upper, i + 1) != LOOK_EMPTY);

    if (is_single ? look_at (lower, i) != LOOK_EMPTY : look_at (lower, i) < LOOK_PERIOD)
      return FALSE;
    has_single |= is_single;
    has_span |= is_named && !is_single;
  }
  return has_span && has_single;
}

static gboolean
has_two_header_rows (const GstRowCsvSample *sample)
{
  const GstRowCsvSampleRow *names = &sample->rows[1];

  return sample->n_rows > 2 && has_gaps (sample->rows) &&
      is_all (sample, names, LOOK_PERIOD) &&
      names->n_filled >= sample->rows[0].n_filled && stands_out (sample, 1);
}

/* The most cells that any of the first @n_rows fills. */
static guint
measure (const GstRowCsvSample *sample, guint n_rows)
{
  guint width = 0;

  for (guint i = 0; i < n_rows; i++)
    width = MAX (width, sample->rows[i].n_filled);
  return width;
}

/* Whether at least half of the rows below @header have its width, and at least half are
 * wider than the rows above @header. */
static gboolean
heads_a_table (const GstRowCsvSample *sample, guint header)
{
  guint n_below = sample->n_rows - header - 1, above = measure (sample, header);
  guint n_wider = 0;

  for (guint i = header + 1; i < sample->n_rows; i++)
    n_wider += sample->rows[i].n_filled > above;
  return 2 * MIN (n_wider, gst_row_csv_sample_count_agreeing (sample, header)) >= n_below;
}

/* Finds the header of a wider table after a blank line, or returns 0. A bank statement,
 * for example, starts with a small table of its own. */
static guint
find_wider_table (const GstRowCsvSample *sample)
{
  for (guint i = 1; i + 1 < sample->n_rows; i++) {
    const GstRowCsvSampleRow *row = &sample->rows[i];

    if (row->follows_blank && row->n_filled > measure (sample, i) &&
        is_all (sample, row, LOOK_PERIOD) && heads_a_table (sample, i))
      return i;
  }
  return 0;
}

/* The rows above @header fill at most half of the columns. */
static GstRowTitles
judge_narrow_rows (const GstRowCsvSample *sample, guint header)
{
  const GstRowCsvSampleRow *names = &sample->rows[header];
  guint n_below = sample->n_rows - header - 1, above = measure (sample, header);
  gboolean may_be_lists = gst_row_csv_sample_width (sample, 0) == 1 &&
      gst_row_csv_sample_may_be_text (sample);
  gboolean is_prose = gst_row_csv_is_spaced (&names->record, names->n_filled);
  gboolean is_named = is_all (sample, names, LOOK_PERIOD);
  gboolean is_unlike = stands_out (sample, header);
  gboolean is_wide_and_worded = names->n_filled > sample->margin + 2 &&
      is_all (sample, names, LOOK_CODE) && !may_be_lists && !is_prose;

  if ((!is_named && !is_unlike) || !heads_a_table (sample, header))
    return GST_ROW_TITLES_NONE;
  /* A last line may as well be a footer. */
  if (is_named && names->follows_blank && (n_below > 0 || header == 1))
    return GST_ROW_TITLES_PLAIN;
  if (n_below == 0)
    return names->follows_blank && !may_be_lists ? GST_ROW_TITLES_UNSURE
                                                 : GST_ROW_TITLES_NONE;
  if (is_named && above == sample->margin + 1 && (is_unlike || is_wide_and_worded))
    return GST_ROW_TITLES_PLAIN;
  if (may_be_lists && !is_unlike &&
      (is_prose || !is_all (sample, names, LOOK_CODE) ||
          gst_row_csv_sample_count_agreeing (sample, header) < n_below))
    return GST_ROW_TITLES_NONE;
  return GST_ROW_TITLES_UNSURE;
}

static guint
measure_margin (const GstRowCsvSample *sample)
{
  for (guint column = 0; column < measure (sample, sample->n_rows); column++)
    for (guint i = 0; i < sample->n_rows; i++)
      if (look_at (&sample->rows[i], column) != LOOK_EMPTY)
        return column;
  return 0;
}

/* The most cells that at least half of the rows fill. */
static guint
measure_most (const GstRowCsvSample *sample)
{
  guint width = 0;

  for (guint i = 0; i < sample->n_rows; i++) {
    guint n_as_wide = 0;

    for (guint j = 0; j < sample->n_rows; j++)
      n_as_wide += sample->rows[j].n_filled >= sample->rows[i].n_filled;
    if (2 * n_as_wide >= sample->n_rows)
      width = MAX (width, sample->rows[i].n_filled);
  }
  return width;
}

/* The first rows, which fill at most half of a table that is @width wide. */
static guint
count_narrow_rows (const GstRowCsvSample *sample, guint width)
{
  guint count = 0;

  while (count < sample->n_rows &&
      2 * sample->rows[count].n_filled <= width + sample->margin)
    count++;
  return count;
}

/* Below narrow rows may stand notes, which are as wide as the table but leave cells out.
 * Finds a row of names that follows such rows from @first on, or returns 0. */
static guint
find_names_below_notes (const GstRowCsvSample *sample, guint first)
{
  guint width = measure (sample, sample->n_rows), header = first;

  if (gst_row_csv_sample_may_be_text (sample) &&
      gst_row_csv_sample_width (sample, 0) == 1)
    return 0;
  while (header < sample->n_rows && header < first + MAX_NOTES &&
      (sample->rows[header].n_filled < width ||
          !is_all (sample, &sample->rows[header], LOOK_NUMBER)))
    header++;
  return header > first && header < sample->n_rows &&
          sample->rows[header].n_filled == width &&
          is_all (sample, &sample->rows[header], LOOK_CODE)
      ? header
      : 0;
}

void
gst_row_csv_find_titles (GstRowCsvSample *sample)
{
  guint header, below_notes;

  sample->margin = measure_margin (sample);
  header = count_narrow_rows (sample, measure (sample, sample->n_rows));
  /* A note far to the right of a table does not widen it. */
  if (header > 0 && judge_narrow_rows (sample, header) == GST_ROW_TITLES_NONE) {
    guint without_notes = count_narrow_rows (sample, measure_most (sample));

    header = without_notes > 0 ? without_notes : header;
  }

  if (header > 0) {
    sample->titles = judge_narrow_rows (sample, header);
    below_notes = find_names_below_notes (sample, header);
    if (sample->titles == GST_ROW_TITLES_NONE && below_notes > 0) {
      header = below_notes;
      sample->titles = measure (sample, 1) == sample->margin + 1 &&
              is_all (sample, &sample->rows[header], LOOK_WORD) &&
              stands_out (sample, header)
          ? GST_ROW_TITLES_PLAIN
          : GST_ROW_TITLES_UNSURE;
    }
  } else {
    header = has_two_header_rows (sample) ? 1 : find_wider_table (sample);
    sample->titles = header > 0 ? GST_ROW_TITLES_UNSURE : GST_ROW_TITLES_NONE;
  }
  sample->header = sample->titles != GST_ROW_TITLES_NONE ? header : 0;
}

void
gst_row_csv_warn_of_titles (
    const GstRowWarnings *warnings, const char *input, guint64 header_line)
{
  gst_row_warn (warnings,
      "{input:%s}: took line %" G_GUINT64_FORMAT
      " for the header, and what stands above it for "
      "a title.\nSet {skip-lines} if the header is on another line.",
      input, header_line);
}

gboolean
gst_row_csv_fail_on_titles (GstRowPlace first, guint64 header_line, GError **error)
{
  gst_row_set_error (error, FORMAT,
      "this could be the header, or a title above a header on line %" G_GUINT64_FORMAT
      ".\n"
      "Set {skip-lines=0} for the first, or {skip-lines=%" G_GUINT64_FORMAT
      "} for the second.",
      header_line, header_line - 1);
  return gst_row_error_locate (error, first, ": ");
}
