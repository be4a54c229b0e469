/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading CSV goes through these steps, each of which may need more text:
 *
 *   skip the lines that skip-lines says -> take Excel's sep= line -> find the layout
 *   -> read the header -> read rows
 */
#include "base/count.h"
#include "base/setting-parse.h"
#include "formats/csv/csv-sniff.h"
#include "formats/csv/csv-spans.h"
#include "formats/csv/csv-titles.h"
#include "formats/csv/csv.h"
#include "formats/input-header.h"
#include "formats/pgcopy/pgcopy.h"

typedef struct _Parser Parser;
typedef GstRowBatch *Step (Parser *self, GstRowText *text, GError **error);

struct _Parser {
  GstRowParser parent;
  Step *step;
  GstRowWarnings warnings;
  GstRowEmptyWatch empty_watch;
  GstRowCsvGiven given;
  gint64 skip_lines; /* as set */
  gint64 n_skipped_lines;
  gboolean is_quote_set;
  gboolean is_empty_rows_set;
  GStrv names; /* from the columns property */
  char *null_text;
  GstRowCsvLayout layout;
  GstRowSchema *schema;
};

static GstRowBatch *
go_on (Parser *self, Step *step, GstRowText *text, GError **error)
{
  self->step = step;
  return text->used > 0 ? NULL : step (self, text, error);
}

/* Rows */

/* The fast path: takes lines that have the expected number of cells and are not empty.
 * Returns the index of the first other line. */
static gsize
take_regular_lines (const GstRowCsvScan *scan, gsize line, GstRowBatch *batch)
{
  const GstRowShape shape = { batch->schema->n_columns, GST_ROW_FORM_DELIMITED,
    scan->delimiter };
  const guint32 *bounds = scan->bounds, *line_ends = scan->line_ends;
  const char *text = scan->text;
  GstRowRecord *record = batch->records + batch->n_rows;
  guint32 first = line > 0 ? line_ends[line - 1] : 0;

  for (gsize n_lines = scan->n_lines; line < n_lines; line++) {
    guint32 last = line_ends[line];

    if (bounds[last] - bounds[first] > last - first) {
      if (G_UNLIKELY (last - first != shape.n_cells))
        break;
      *record++ = (GstRowRecord){ text, bounds + first, shape };
    } else if (!gst_row_csv_is_rest_of_line_end (scan, bounds[first])) {
      break;
    }
    first = last;
  }
  batch->n_rows = record - batch->records;
  return line;
}

static gboolean
may_have_dittos (const Parser *self, const GstRowText *text, const GstRowRecord *line)
{
  return !self->is_quote_set && self->given.quoting != GST_ROW_QUOTING_NONE &&
      gst_row_csv_may_be_short_by_quotes (line, self->schema->n_columns, text->line_end);
}

/* Whether a short line is where the input breaks off. */
static gboolean
is_cut (const GstRowText *text, const GstRowCsvLines *lines, gsize line)
{
  return text->lacks_line_end &&
      gst_row_csv_lines_measure (lines, line + 1) == text->size;
}

/* Takes lines until one has too many cells, may have ditto marks or is cut off, and
 * returns that line's index. */
static gsize
take_lines (const Parser *self, const GstRowText *text, const GstRowCsvLines *lines,
    gsize n_lines, GstRowBatch *batch)
{
  guint n_columns = batch->schema->n_columns;
  GstRowCsvScan scan = lines->scan;
  gsize line = 0;

  scan.n_lines = n_lines;
  for (; (line = take_regular_lines (&scan, line, batch)) < n_lines; line++) {
    GstRowRecord record = gst_row_csv_lines_get (lines, line);
    guint n_filled = gst_row_csv_count_filled (&record);

    if (n_filled > n_columns || record.shape.n_cells > GST_ROW_MAX_COLUMNS ||
        may_have_dittos (self, text, &record))
      break;
    if (n_filled > 0 && record.shape.n_cells < n_columns) {
      if (is_cut (text, lines, line))
        break;
      if (batch->short_rows.count++ == 0)
        batch->short_rows.line = gst_row_text_line_at (text, record.bounds[0]);
    }
    record.shape.n_cells = MIN (record.shape.n_cells, n_columns);
    if (n_filled > 0 || self->given.keeps_empty_rows)
      batch->records[batch->n_rows++] = record;
    else
      gst_row_text_skip_row (text, record.bounds[0], self->is_empty_rows_set, batch);
  }
  return line;
}

/* For a first line that take_lines() has not taken. */
static void
fail_on_line (const Parser *self, const GstRowCsvLines *lines, const GstRowText *text,
    GError **error)
{
  g_autofree char *columns = gst_row_count_describe (self->schema->n_columns, "column");
  guint n_cells = lines->scan.line_ends[0];

  if (n_cells < self->schema->n_columns && is_cut (text, lines, 0))
    gst_row_text_fail (text, 0, error, GST_ROW_ERROR_FORMAT,
        "the input is cut off: its last row has only %u of %s, and no line end.\n"
        "Copy or export it again. If the row is whole, add a line end.",
        n_cells, columns);
  else if (n_cells < self->schema->n_columns)
    gst_row_text_fail (text, 0, error, GST_ROW_ERROR_FORMAT,
        "the row lacks cells, and has quotes around a tab that could be ditto marks.\n"
        "Set {quote=none} if the quotes are text, or {quote=double} if it is one cell.");
  else
    gst_row_text_fail (text, 0, error, GST_ROW_ERROR_FORMAT,
        "too many cells: the row has %u, and there %s %s.\n"
        "Put quotes around a cell that contains the delimiter, or check {delimiter}. "
        "If lines stand above the header, set {skip-lines}; to name more columns, "
        "{columns}.",
        n_cells, self->schema->n_columns == 1 ? "is" : "are", columns);
}

/* How many of the first @n_lines come before one whose quotes may as well be text, such
 * as ditto marks. Fails if that is none. */
static gsize
count_unambiguous (const Parser *self, const GstRowCsvLines *lines, gsize n_lines,
    guint n_columns, const GstRowText *text, GError **error)
{
  if (self->is_quote_set || lines->scan.delimiter != '\t' ||
      !lines->scan.has_quoted_line_end)
    return n_lines;
  for (gsize line = 0; line < n_lines; line++) {
    GstRowRecord record = gst_row_csv_lines_get (lines, line);

    if (!gst_row_csv_may_be_several_rows (&record, n_columns, text->line_end))
      continue;
    if (line == 0)
      gst_row_text_fail (text, 0, error, GST_ROW_ERROR_FORMAT,
          "a quoted cell spans lines that could each be a row.\n"
          "Set {quote=none} if the quotes are text, or {quote=double} if it is one cell.");
    return line;
  }
  return n_lines;
}

/* Spans take room for every column, however short the lines are. */
#define MAX_SPANS (256 << 10)

static GstRowBatch *
read_rows (Parser *self, GstRowText *text, GError **error)
{
  g_auto (GstRowCsvLines) lines = { 0 };
  g_autoptr (GstRowBatch) batch = NULL;
  GstRowCsvCellRules rules = { self->given.quoting, self->null_text };
  gsize n_lines;

  gst_row_csv_lines_scan (&lines, text, self->layout.dialect);
  n_lines = lines.scan.n_lines;
  if (n_lines == 0) {
    gst_row_csv_lines_check_rest (&lines, text, error);
    return NULL;
  }
  rules.may_have_cr = lines.scan.has_bare_cr;
  if (gst_row_csv_may_need_spans (&rules))
    n_lines = MIN (n_lines, MAX_SPANS / self->schema->n_columns);
  n_lines =
      count_unambiguous (self, &lines, n_lines, self->schema->n_columns, text, error);
  if (n_lines == 0)
    return NULL;

  batch = gst_row_text_new_batch (text, self->schema, n_lines);
  gst_row_batch_pin (batch, lines.bounds);
  text->used =
      gst_row_csv_lines_measure (&lines, take_lines (self, text, &lines, n_lines, batch));
  if (text->used == 0)
    fail_on_line (self, &lines, text, error);
  if (batch->n_rows == 0 && batch->skipped.count == 0)
    return NULL;

  if (gst_row_csv_may_need_spans (&rules))
    gst_row_csv_convert_to_spans (&rules, batch, self->schema->n_columns, text->used);
  return g_steal_pointer (&batch);
}

/* The header */

#define MAX_TITLE_LINES 256

/* Cells are never changed, so keys with such spaces would quietly match nothing. */
static void
warn_of_spaces (const Parser *self, const GstRowRecord *header, const GstRowText *text)
{
  guint n_columns = MIN (header->shape.n_cells, self->layout.n_columns);

  if (gst_row_csv_is_spaced (header, n_columns))
    gst_row_warn (&self->warnings,
        "{input:%s}: a space follows each delimiter, and is kept as part of the cell.\n"
        "Set {trim=true} to compare keys without it.",
        text->name);
}

/* @header is the first line of @text, or padding. */
static GstRowSchema *
make_schema (const Parser *self, const GstRowText *text, const GstRowRecord *header,
    GError **error)
{
  g_autoptr (GstRowSchema) no_columns = gst_row_schema_new (FALSE);
  g_autoptr (GstRowBatch) names = gst_row_text_new_batch (text, no_columns, 1);
  GstRowSchema *schema;

  names->records[names->n_rows++] = *header;
  if (header->shape.form == GST_ROW_FORM_DELIMITED)
    gst_row_csv_convert_to_spans (&(GstRowCsvCellRules){ self->given.quoting }, names,
        self->layout.n_columns, text->used);
  schema = gst_row_header_new_schema (gst_row_text_place_at (text, 0),
      (const char *const *) self->names, names->records, self->layout.n_columns, 0,
      error);
  for (guint i = 0; schema != NULL && i < schema->n_columns; i++) {
    schema->columns[i].traits = gst_row_csv_choose_traits (self->null_text) |
        (self->layout.dialect.delimiter == ';' ? GST_ROW_TRAIT_DOUBTS_POINT : 0);
  }
  return schema;
}

/* Whether the header is narrow enough to be a title that was not recognised. */
static gboolean
may_be_title (const Parser *self, const GstRowCsvLines *lines)
{
  gboolean is_narrow = self->layout.n_columns == 1;

  if (!self->given.may_have_titles || self->names != NULL)
    return FALSE;
  for (gsize line = 1; line < MIN (lines->scan.n_lines, MAX_TITLE_LINES) && !is_narrow;
       line++) {
    GstRowRecord record = gst_row_csv_lines_get (lines, line);

    is_narrow = gst_row_csv_count_filled (&record) > self->layout.n_columns;
  }
  return is_narrow;
}

static GstRowBatch *
read_header (Parser *self, GstRowText *text, GError **error)
{
  g_auto (GstRowCsvLines) lines = { 0 };
  GstRowRecord header = gst_row_padding;

  if (self->given.has_header && self->layout.is_known) {
    gst_row_csv_lines_scan_first (&lines, text, self->layout.dialect, MAX_TITLE_LINES);
    if (count_unambiguous (self, &lines, 1, self->layout.n_columns, text, error) == 0)
      return NULL;
    header = gst_row_csv_lines_get (&lines, 0);
    text->used = gst_row_csv_lines_measure (&lines, 1);
  }
  if ((self->schema = make_schema (self, text, &header, error)) == NULL)
    return NULL;
  self->schema->may_be_title = may_be_title (self, &lines);

  warn_of_spaces (self, &header, text);
  self->step = read_rows;
  return gst_row_text_new_batch (text, self->schema, 0);
}

/* The lines before the header */

/* As the line-end property spells it. A quoted cell may have other line ends. */
static const char *
name_line_end (const Parser *self, const GstRowText *text)
{
  g_auto (GstRowCsvLines) lines = { 0 };
  gsize size;

  if (self->layout.dialect.cr_ends_line)
    return "cr";
  gst_row_csv_lines_scan_first (&lines, text, self->layout.dialect, 1);
  size = gst_row_csv_lines_measure (&lines, MIN (lines.scan.n_lines, 1));
  return size > 1 && text->bytes[size - 2] == '\r' ? "crlf" : "lf";
}

static GstRowBatch *
find_layout (Parser *self, GstRowText *text, GError **error)
{
  gsize offset = 0;
  const GstRowJsonStart json = self->skip_lines == GST_ROW_SKIP_LINES_AUTO
      ? gst_row_csv_sniff_json (text, &offset)
      : GST_ROW_JSON_START_NO;

  if (json == GST_ROW_JSON_START_UNSURE && !text->is_last && !text->is_full)
    return NULL;
  if (json == GST_ROW_JSON_START_YES) {
    gst_row_text_fail (text, offset, error, GST_ROW_ERROR_FORMAT,
        "this is JSON, not CSV.\n"
        "Read it with {format=json}[, or with {element:jsonldec}]. If it is CSV, set {skip-lines=0}.");
    return NULL;
  }
  if (!gst_row_csv_sniff (text, self->given, &self->layout, error))
    return NULL;

  /* Without a header, blank lines at the start are empty rows: keep them for now. */
  if (self->given.has_header || text->is_last || text->is_full)
    text->used = self->layout.start;
  if (!self->layout.is_known && text->is_last && text->size == 0)
    gst_row_empty_watch_notice (&self->empty_watch, text->name);
  if (!self->layout.is_known)
    return text->is_last && text->size == 0 && self->names != NULL
        ? read_header (self, text, error)
        : NULL;

  text->line_end = self->layout.dialect.cr_ends_line ? '\r' : '\n';
  gst_row_note_text (
      &text->findings, "delimiter", (char[]){ self->layout.dialect.delimiter, 0 });
  gst_row_note_text (&text->findings, "line-end", name_line_end (self, text));
  if (self->given.has_header)
    gst_row_note_count (
        &text->findings, "header-line", gst_row_text_line_at (text, text->used));
  if (self->layout.n_titles > 0)
    gst_row_csv_warn_of_titles (
        &self->warnings, text->name, gst_row_text_line_at (text, text->used));
  if (self->layout.hides_tabs) {
    gst_row_text_fail (text, text->used, error, GST_ROW_ERROR_FORMAT,
        "the first line is one column, but the rows below it have tabs.\n"
        "If tabs separate cells, set {delimiter=tab}, and name all columns in {columns}. "
        "If they are text, set {delimiter=,}.");
    return NULL;
  }
  return go_on (self, read_header, text, error);
}

/* The size of the first physical line with its end, or 0 if that has not arrived. */
static gsize
measure_line (const GstRowText *text)
{
  for (gsize i = 0; i < text->size; i++) {
    if (text->bytes[i] == '\n')
      return i + 1;
    if (text->bytes[i] == '\r' && i + 1 < text->size && text->bytes[i + 1] != '\n')
      return i + 1;
  }
  return 0;
}

static void
drop_line (GstRowText *text, gsize size)
{
  text->used = size;
  text->line_end = text->bytes[size - 1];
}

static GstRowBatch *
take_sep_line (Parser *self, GstRowText *text, GError **error)
{
  gsize size = measure_line (text);
  char declared = gst_row_csv_sniff_sep_line (text->bytes, size);

  if (size == 0 && !text->is_last && !text->is_full)
    return NULL;
  /* In quotes and without a header, it is also how a first row of that text is written.
   */
  if (declared != 0 && *text->bytes == '"' && !self->given.has_header &&
      self->skip_lines <= 0) {
    if (self->skip_lines == GST_ROW_SKIP_LINES_AUTO) {
      gst_row_text_fail (text, 0, error, GST_ROW_ERROR_FORMAT,
          "the first line could be a row, or Excel's line that names the delimiter.\n"
          "Set {skip-lines=0} if it is a row, or else {skip-lines=1} and {delimiter}.");
      return NULL;
    }
  } else if (declared != 0) {
    if (self->given.delimiter == 0)
      self->given.delimiter = declared;
    drop_line (text, size);
  }
  return go_on (self, find_layout, text, error);
}

static GstRowBatch *
skip_lines (Parser *self, GstRowText *text, GError **error)
{
  gsize size;

  if (self->n_skipped_lines >= self->skip_lines)
    return go_on (self, take_sep_line, text, error);

  size = measure_line (text);
  if (size > 0) {
    drop_line (text, size);
    self->n_skipped_lines++;
  } else if (text->is_last) {
    gst_row_header_fail_skipping (gst_row_text_place_at (text, 0), error);
  }
  return NULL;
}

static GstRowBatch *
parse (GstRowParser *parser, GstRowText *text, GError **error)
{
  Parser *self = (Parser *) parser;

  return self->step (self, text, error);
}

static void
parser_free (GstRowParser *parser)
{
  Parser *self = (Parser *) parser;

  g_strfreev (self->names);
  g_free (self->null_text);
  g_clear_pointer (&self->schema, gst_row_schema_unref);
  g_free (self);
}

static GstRowParser *
parser_copy (const GstRowParser *parser)
{
  const Parser *self = (const Parser *) parser;
  Parser *copy;

  if (self->step != read_rows || self->layout.dialect.cr_ends_line)
    return NULL;
  copy = g_memdup2 (self, sizeof *self);
  copy->names = NULL;
  copy->null_text = g_strdup (self->null_text);
  gst_row_schema_ref (self->schema);
  return &copy->parent;
}

/* A line within a quoted cell seldom has all of a row's delimiters, and the lines that
 * open and close it have an odd number of quotes. */
static gboolean
ends_row (const GstRowParser *parser, const char *line, gsize size)
{
  const Parser *self = (const Parser *) parser;
  gsize n_quotes = 0, n_cells = 1;

  for (gsize i = 0; i < size; i++) {
    n_quotes += line[i] == '"';
    n_cells += line[i] == self->layout.dialect.delimiter;
  }
  return n_quotes % 2 == 0 && n_cells >= self->schema->n_columns;
}

static gboolean
can_skip (const GstRowParser *parser)
{
  return ((const Parser *) parser)->step == read_rows;
}

/* Where the quotes are wrong, nothing but a line's end tells where the row ends. */
static gssize
measure_bad_row (const GstRowParser *parser, const GstRowText *text)
{
  g_auto (GstRowCsvLines) lines = { 0 };

  gst_row_csv_lines_scan (&lines, text, ((const Parser *) parser)->layout.dialect);
  if (lines.scan.n_lines > 0)
    return (gssize) gst_row_csv_lines_measure (&lines, 1);
  return gst_row_csv_lines_check_rest (&lines, text, NULL) ? 0 : GST_ROW_ONE_LINE;
}

static gboolean
choose_quoting (const GstRowCsvOptions *options, GstRowCsvGiven *given, GError **error)
{
  given->quoting = options->quote == GST_ROW_QUOTE_NONE ? GST_ROW_QUOTING_NONE
                                                        : GST_ROW_QUOTING_DOUBLED;
  if (options->escape != GST_ROW_ESCAPE_BACKSLASH)
    return TRUE;
  if (options->quote == GST_ROW_QUOTE_NONE || given->delimiter == '\\')
    return gst_row_fail (error, SETTINGS,
        "{escape=backslash} cannot be used with {quote=none}, or with a backslash as {delimiter}.");
  given->quoting = GST_ROW_QUOTING_BACKSLASH;
  return TRUE;
}

GstRowParser *
gst_row_csv_parser_new (
    const GstRowCsvOptions *options, GstRowWarnings warnings, GError **error)
{
  GstRowCsvGiven given = { .has_header = options->header,
    .may_have_titles = options->header && options->skip_lines == GST_ROW_SKIP_LINES_AUTO,
    .expects_tabs = options->expects_tabs,
    .keeps_empty_rows = options->empty_rows == GST_ROW_EMPTY_ROWS_KEEP };
  GStrv names = NULL;
  Parser *self;

  if (!gst_row_csv_check_skip_lines (options->skip_lines, error))
    return NULL;
  if (options->dialect == GST_ROW_DIALECT_POSTGRESQL)
    return gst_row_pgcopy_parser_new (options, warnings, error);
  if (!gst_row_csv_parse_delimiter (options->delimiter, &given.delimiter, error) ||
      !choose_quoting (options, &given, error))
    return NULL;
  if (options->columns != NULL &&
      (names = gst_row_parse_names (options->columns, "columns", error)) == NULL)
    return NULL;

  self = g_new0 (Parser, 1);
  self->parent = (GstRowParser){ parse, parser_free,
    "Look for a quote that is not closed.", .copy = parser_copy, .ends_row = ends_row,
    .can_skip = can_skip, .measure_bad_row = measure_bad_row };
  self->parent.takes_preview = options->skip_lines <= 0;
  self->step = skip_lines;
  self->warnings = warnings;
  self->empty_watch = options->empty_watch;
  self->given = given;
  self->skip_lines = options->skip_lines;
  self->is_quote_set = options->is_quote_set;
  self->is_empty_rows_set = options->is_empty_rows_set;
  self->names = names;
  self->null_text = g_strdup (options->null_text);
  return &self->parent;
}
