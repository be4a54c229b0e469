/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/csv/csv-sniff.h"

#include "formats/csv/csv-titles.h"
#include "formats/csv/csv.h"

static const char candidates[] = GST_ROW_CSV_DELIMITERS;

typedef struct {
  GstRowCsvSample each[sizeof candidates - 1];
  guint count;
} Samples;

static void
clear_samples (Samples *self)
{
  for (guint i = 0; i < self->count; i++)
    gst_row_csv_lines_clear (&self->each[i].lines);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Samples, clear_samples)

/* A quote within an unquoted name suggests that the delimiter is wrong. */
static gboolean
has_stray_quote (const GstRowCsvSample *self)
{
  const GstRowRecord *header = &self->rows[self->header].record;

  if (self->dialect.quoting == GST_ROW_QUOTING_NONE)
    return FALSE;
  for (guint i = 0; i < header->shape.n_cells; i++) {
    GstRowCell cell = gst_row_record_cell (header, i);

    if (cell.spelling == GST_ROW_SPELLING_TEXT &&
        memchr (cell.bytes, '"', cell.size) != NULL)
      return TRUE;
  }
  return FALSE;
}

/* Whether the file looks like a single column whose first row happens to contain the
 * delimiter. */
static gboolean
is_incidental (const GstRowCsvSample *self, GstRowCsvGiven given)
{
  guint n_below = self->n_rows - self->header - 1, n_split = 0;

  for (guint i = self->header + 1; i < self->n_rows; i++)
    n_split += gst_row_csv_sample_width (self, i) > 1;
  return gst_row_csv_sample_may_be_text (self) && n_below > 0 &&
      (given.has_header ? n_split == 0 : 2 * n_split < n_below);
}

/* How well the delimiter fits. From worst to best: no rows, an incidental delimiter, one
 * column, and then several columns by how many rows agree with the header. A tie goes
 * against a delimiter that a space follows in the header, as in "id;price, EUR". */
static guint
score (const GstRowCsvSample *self, GstRowCsvGiven given)
{
  const GstRowCsvSampleRow *header = &self->rows[self->header];
  guint n_agreeing = gst_row_csv_sample_count_agreeing (self, self->header);

  if (gst_row_csv_sample_width (self, self->header) < 2)
    return self->n_rows > 0 ? 2 : 0;
  if (is_incidental (self, given))
    return 1;
  /* Another delimiter may find more rows, within cells of several lines. */
  if (n_agreeing > 0 && n_agreeing + 1 == self->n_rows && self->lines.scan.bad_quote < 0)
    n_agreeing = GST_ROW_CSV_SAMPLE_ROWS;
  return 3 + 4 * n_agreeing + 2 * !has_stray_quote (self) +
      !gst_row_csv_is_spaced (&header->record, header->n_filled);
}

/* The sample that the first two lines alone decide on, or NULL. This spares a slow pipe
 * the wait for a full sample. */
static GstRowCsvSample *
find_obvious (Samples *samples, GstRowCsvGiven given)
{
  GstRowCsvSample *obvious = NULL;

  for (GstRowCsvSample *each = samples->each; each < samples->each + samples->count;
       each++) {
    guint n_cells = gst_row_csv_sample_width (each, 0);

    if (each->n_rows == 0 && !each->is_complete)
      return NULL;
    if (n_cells < 2 && (samples->count > 1 || given.may_have_titles))
      continue;
    if (obvious != NULL ||
        !(given.may_have_titles ? gst_row_csv_starts_with_header (each)
                                : gst_row_csv_sample_starts_evenly (each)))
      return NULL;
    obvious = each;
  }
  return obvious;
}

/* Whether no further line could change the choice: without titles, the first line
 * settles it unless it has two delimiters, or one that may be text. */
static gboolean
is_settled_by_first_line (const Samples *samples, GstRowCsvGiven given)
{
  guint n_splitting = 0;

  if (given.may_have_titles)
    return FALSE;
  for (const GstRowCsvSample *each = samples->each; each < samples->each + samples->count;
       each++) {
    guint n_cells = gst_row_csv_sample_width (each, 0);

    if (each->n_rows <= (guint) given.has_header && !each->is_complete)
      return FALSE;
    if (given.has_header && each->rows[0].n_filled != n_cells)
      return FALSE;
    if (n_cells > 1 && samples->count > 1 && gst_row_csv_sample_may_be_text (each))
      return FALSE;
    n_splitting += n_cells > 1;
  }
  return n_splitting <= 1;
}

static gboolean
fail_on_tie (const GstRowText *text, const GstRowCsvSample *one,
    const GstRowCsvSample *other, GError **error)
{
  g_autofree char *first = gst_row_quote (&one->dialect.delimiter, 1);
  g_autofree char *second = gst_row_quote (&other->dialect.delimiter, 1);

  return gst_row_text_fail (text, one->rows[one->header].record.bounds[0], error,
      GST_ROW_ERROR_FORMAT,
      "the cells could be separated by %s or by %s.\nSay which with {delimiter}.", first,
      second);
}

static GstRowCsvSample *
get_tabs (Samples *samples)
{
  return &samples->each[strchr (candidates, '\t') - candidates];
}

/* In a file that should have tabs, tabs win over @best if they split the header or @best
 * has one column or doubtful titles. */
static GstRowCsvSample *
prefer_tabs (Samples *samples, GstRowCsvSample *best)
{
  GstRowCsvSample *tabs = get_tabs (samples);

  return gst_row_csv_sample_width (tabs, tabs->header) > 1 ||
          gst_row_csv_sample_width (best, best->header) < 2 ||
          best->titles == GST_ROW_TITLES_UNSURE
      ? tabs
      : best;
}

static GstRowCsvSample *
choose (Samples *samples, const GstRowText *text, GstRowCsvGiven given, GError **error)
{
  GstRowCsvSample *best = samples->each, *tied = NULL;

  for (GstRowCsvSample *each = samples->each; each < samples->each + samples->count;
       each++) {
    if (given.may_have_titles)
      gst_row_csv_find_titles (each);
    if (each == best || score (each, given) < score (best, given))
      continue;
    if (score (each, given) > score (best, given)) {
      best = each;
      tied = NULL;
    } else if (gst_row_csv_sample_width (each, each->header) > 1 &&
        each->n_rows > each->header + given.has_header) {
      tied = each;
    } else if (gst_row_csv_sample_width (each, each->header) >
        gst_row_csv_sample_width (best, best->header)) {
      best = each;
    }
  }

  if (given.expects_tabs && samples->count > 1) {
    best = prefer_tabs (samples, best);
    tied = best->dialect.delimiter != '\t' ? tied : NULL;
  }

  if (tied != NULL)
    fail_on_tie (text, best, tied, error);
  else if (best->titles == GST_ROW_TITLES_UNSURE)
    gst_row_csv_fail_on_titles (
        gst_row_text_place_at (text, best->rows[0].record.bounds[0]),
        gst_row_text_line_at (text, best->rows[best->header].record.bounds[0]), error);
  else
    return best;
  return NULL;
}

/* An unnamed last column that no row fills is only a trailing delimiter. */
static guint
count_columns (const GstRowCsvSample *self, GstRowCsvGiven given)
{
  guint n_cells = gst_row_csv_sample_width (self, self->header), n_filled = 0;

  for (guint i = self->header; i < self->n_rows; i++)
    n_filled = MAX (n_filled, self->rows[i].n_filled);
  return given.has_header ? MIN (n_cells, n_filled) : n_cells;
}

/* Whether tabs split each row so far but the first, as when a header has no name for the
 * rows' names. Without a header the first line is a row, which a pipe must not hold back
 * for the second. */
static gboolean
may_hide_tabs (Samples *samples, const GstRowText *text, GstRowCsvGiven given)
{
  const GstRowCsvSample *tabs;

  if (samples->count == 1 || !(given.has_header || text->never_waits))
    return FALSE;
  tabs = get_tabs (samples);
  for (guint i = 0; i < tabs->n_rows; i++)
    if ((tabs->rows[i].n_filled > 1) != (i > 0))
      return FALSE;
  return tabs->n_rows > 1 || !tabs->is_complete;
}

/* Returns whether all are complete. */
static gboolean
read_samples (Samples *samples, const GstRowText *text, GstRowCsvGiven given)
{
  gboolean is_complete = TRUE;

  clear_samples (samples);
  *samples = (Samples){ .count = given.delimiter ? 1 : strlen (candidates) };
  for (guint i = 0; i < samples->count; i++) {
    GstRowCsvSample *each = &samples->each[i];

    each->dialect.delimiter = given.delimiter ? given.delimiter : candidates[i];
    each->dialect.quoting = given.quoting;
    gst_row_csv_sample_read (each, text);
    is_complete &= each->is_complete;
  }
  return is_complete;
}

gboolean
gst_row_csv_sniff (
    const GstRowText *text, GstRowCsvGiven given, GstRowCsvLayout *layout, GError **error)
{
  const GstRowText start = gst_row_csv_shorten (text, 2 * GST_ROW_CSV_SAMPLE_ROWS);
  g_auto (Samples) samples = { 0 };
  gboolean is_complete = read_samples (&samples, &start, given);
  GstRowCsvSample *sample = find_obvious (&samples, given);

  *layout = (GstRowCsvLayout){ 0 };
  if ((sample == NULL || !is_complete) && text->is_preview)
    return TRUE;
  /* Scanning a whole block for each delimiter takes longer than reading a small file. */
  if ((sample == NULL || !is_complete) && start.size < text->size) {
    is_complete = read_samples (&samples, text, given);
    sample = find_obvious (&samples, given);
  }
  if (sample == NULL && !is_complete &&
      (!is_settled_by_first_line (&samples, given) ||
          (may_hide_tabs (&samples, text, given) &&
              gst_row_csv_sample_width (samples.each, 0) < 2)))
    return TRUE;
  if (sample == NULL && (sample = choose (&samples, text, given, error)) == NULL)
    return FALSE;

  if (sample->n_rows == 0) {
    /* Only blank lines so far, which the caller drops before it asks again. */
    layout->start = gst_row_csv_lines_start (&sample->lines, sample->lines.scan.n_lines);
    if (!given.has_header && given.keeps_empty_rows && layout->start > 0)
      *layout = (GstRowCsvLayout){ TRUE, sample->dialect,
        .n_columns = gst_row_csv_lines_get (&sample->lines, 0).shape.n_cells };
    return gst_row_csv_lines_check_rest (&sample->lines, text, error);
  }
  *layout = (GstRowCsvLayout){ TRUE, sample->dialect,
    given.has_header ? sample->rows[sample->header].record.bounds[0] : 0, sample->header,
    count_columns (sample, given) };
  layout->hides_tabs = layout->n_columns == 1 && may_hide_tabs (&samples, text, given) &&
      sample != get_tabs (&samples);
  return TRUE;
}

GstRowJsonStart
gst_row_csv_sniff_json (const GstRowText *text, gsize *offset)
{
  char first[3] = "";
  gsize n = 0;

  for (gsize i = 0; i < text->size && n < 2; i++) {
    if (n == 0)
      *offset = i;
    if (!g_ascii_isspace (text->bytes[i]))
      first[n++] = text->bytes[i];
  }
  if (n == 0 || (n == 1 && (*first == '{' || *first == '[')))
    return GST_ROW_JSON_START_UNSURE;
  return g_str_equal (first, "{\"") || g_str_equal (first, "{}") ||
          g_str_equal (first, "[{") || g_str_equal (first, "[]")
      ? GST_ROW_JSON_START_YES
      : GST_ROW_JSON_START_NO;
}

char
gst_row_csv_sniff_sep_line (const char *line, gsize size)
{
  gboolean is_in_quotes = size > 0 && *line == '"';
  const char *end = line + size, *mark = line + is_in_quotes + strlen ("sep=");

  if (mark + 1 >= end || g_ascii_strncasecmp (mark - 4, "sep=", 4) != 0 || *mark == '"' ||
      (*mark != '\t' && !g_ascii_ispunct (*mark)))
    return 0;
  for (const char *rest = mark + 1; rest < end; rest++) {
    if (*rest != *mark && (*rest == '\0' || strchr ("\",;\r\n", *rest) == NULL))
      return 0;
    is_in_quotes ^= *rest == '"';
  }
  return is_in_quotes ? 0 : *mark;
}
