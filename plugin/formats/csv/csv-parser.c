/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading CSV goes through these steps, each of which may need more text:
 *
 *   skip the lines that skip-lines says -> take Excel's sep= line -> find the layout
 *   -> read the header -> read rows
 */
#include "base/setting-parse.h"
#include "formats/csv/csv-sniff.h"
#include "formats/input-header.h"
#include "formats/pgcopy/pgcopy.h"

typedef struct _Parser Parser;
typedef GstRowBatch *Step (Parser *self, GstRowText *text, GError **error);

struct _Parser {
  GstRowParser parent;
  Step *step;
  GstRowWarnings warnings;
  GstRowCsvGiven given;
  gint64 lines_to_skip;
  gboolean may_be_json;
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

static gboolean
is_null_text (const Parser *self, const GstRowRecord *line, guint cell)
{
  gsize size = line->bounds[cell + 1] - line->bounds[cell] - 1;

  return self->null_text != NULL && size == strlen (self->null_text) &&
      memcmp (line->bytes + line->bounds[cell], self->null_text, size) == 0;
}

static gboolean
needs_spans (const Parser *self, const GstRowRecord *line, gboolean may_have_cr)
{
  gsize size;
  const char *start = gst_row_record_extent (line, &size);

  for (guint i = 0; i < line->shape.n_cells; i++)
    if (is_null_text (self, line, i))
      return TRUE;
  return may_have_cr && memchr (start, '\r', size) != NULL;
}

/* Turns lines with the null text or a bare CR into span records, so that a formatter
 * writes them cell by cell and does not copy them. */
static void
convert_to_spans (const Parser *self, GstRowBatch *batch, gboolean may_have_cr)
{
  guint n_columns = self->schema->n_columns;
  g_autoptr (GstRowBlock) block =
      gst_row_block_new ((gsize) batch->n_rows * n_columns * 2 * sizeof (guint32));
  guint32 *spans = (guint32 *) block->data;

  for (GstRowRecord *line = batch->records; line < batch->records + batch->n_rows;
       line++) {
    gsize size;
    const char *start = gst_row_record_extent (line, &size);

    if (!needs_spans (self, line, may_have_cr))
      continue;
    for (guint i = 0; i < n_columns; i++) {
      GstRowCell cell = gst_row_record_cell (line, i);

      if (gst_row_cell_is_null (cell) || is_null_text (self, line, i))
        gst_row_span_set (spans, i, 0, 0, GST_ROW_SPELLING_NULL);
      else
        gst_row_span_set (spans, i, cell.bytes - start, cell.size, cell.spelling);
    }
    *line = (GstRowRecord){ start, spans, { n_columns, GST_ROW_FORM_SPANS }, size };
    spans += 2 * n_columns;
  }
  gst_row_batch_pin (batch, block);
}

/* The fast path: takes lines with the expected number of cells, and skips blank lines.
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
    }
    first = last;
  }
  batch->n_rows = record - batch->records;
  return line;
}

/* Takes lines until one has too many cells, and returns that line's index. */
static gsize
take_lines (const GstRowCsvLines *lines, gsize n_lines, GstRowBatch *batch)
{
  guint n_columns = batch->schema->n_columns;
  GstRowCsvScan scan = lines->scan;
  gsize line = 0;

  scan.n_lines = n_lines;
  for (; (line = take_regular_lines (&scan, line, batch)) < n_lines; line++) {
    GstRowRecord record = gst_row_csv_lines_get (lines, line);
    guint n_filled = gst_row_csv_count_filled (&record);

    if (n_filled > n_columns || record.shape.n_cells > GST_ROW_MAX_COLUMNS)
      break;
    record.shape.n_cells = MIN (record.shape.n_cells, n_columns);
    if (n_filled > 0)
      batch->records[batch->n_rows++] = record;
  }
  return line;
}

static void
fail_on_extra_cells (const Parser *self, const GstRowCsvLines *lines,
    const GstRowText *text, GError **error)
{
  gst_row_text_fail (text, 0, error, GST_ROW_ERROR_FORMAT,
      "too many cells: the row has %u, and there are %u columns.\n"
      "Put quotes around a cell that contains the delimiter, or check {delimiter}. "
      "If lines stand above the header, set {skip-lines}; to name more columns, "
      "{columns}.",
      lines->scan.line_ends[0], self->schema->n_columns);
}

/* Spans take room for every column, however short the lines are. */
#define MAX_SPANS (256 << 10)

static GstRowBatch *
read_rows (Parser *self, GstRowText *text, GError **error)
{
  g_auto (GstRowCsvLines) lines = { 0 };
  g_autoptr (GstRowBatch) batch = NULL;
  gboolean may_need_spans;
  gsize n_lines;

  gst_row_csv_lines_scan (&lines, text, self->layout.dialect);
  n_lines = lines.scan.n_lines;
  if (n_lines == 0) {
    gst_row_csv_lines_check_rest (&lines, text, error);
    return NULL;
  }
  may_need_spans = self->null_text != NULL || lines.scan.has_bare_cr;
  if (may_need_spans)
    n_lines = MIN (n_lines, MAX_SPANS / self->schema->n_columns);

  batch = gst_row_text_new_batch (text, self->schema, n_lines);
  gst_row_batch_pin (batch, lines.bounds);
  text->used = gst_row_csv_lines_start (&lines, take_lines (&lines, n_lines, batch));
  if (text->used == 0)
    fail_on_extra_cells (self, &lines, text, error);
  if (batch->n_rows == 0)
    return NULL;

  if (may_need_spans)
    convert_to_spans (self, batch, lines.scan.has_bare_cr);
  return g_steal_pointer (&batch);
}

/* The header */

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

static GstRowBatch *
read_header (Parser *self, GstRowText *text, GError **error)
{
  g_auto (GstRowCsvLines) lines = { 0 };
  GstRowRecord header = gst_row_padding;

  if (self->given.has_header && self->layout.is_known) {
    gst_row_csv_lines_scan (&lines, text, self->layout.dialect);
    header = gst_row_csv_lines_get (&lines, 0);
    text->used = gst_row_csv_lines_start (&lines, 1);
  }
  self->schema = gst_row_text_new_schema (
      text, (const char *const *) self->names, &header, self->layout.n_columns, error);
  if (self->schema == NULL)
    return NULL;

  warn_of_spaces (self, &header, text);
  self->step = read_rows;
  return gst_row_text_new_batch (text, self->schema, 0);
}

/* The lines before the header */

static GstRowBatch *
find_layout (Parser *self, GstRowText *text, GError **error)
{
  gsize offset = 0;

  if (self->may_be_json && gst_row_csv_sniff_json (text, &offset)) {
    gst_row_text_fail (text, offset, error, GST_ROW_ERROR_FORMAT,
        "this is JSON, not CSV.\n"
        "Read it with {format=jsonl}[, or with {element:jsonldec}]. If it is CSV, set {skip-lines=0}.");
    return NULL;
  }
  if (!gst_row_csv_sniff (text, self->given, &self->layout, error))
    return NULL;

  text->used = self->layout.start;
  if (!self->layout.is_known)
    return text->is_last && text->size == 0 && self->names != NULL
        ? read_header (self, text, error)
        : NULL;

  text->line_end = self->layout.dialect.cr_ends_line ? '\r' : '\n';
  if (self->layout.n_titles > 0)
    gst_row_warn (&self->warnings,
        "{input:%s}: took line %" G_GUINT64_FORMAT
        " for the header, and what stands above it for "
        "a title.\nSet {skip-lines} if the header is on another line.",
        text->name, gst_row_text_line_at (text, text->used));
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
  if (declared != 0) {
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

  if (self->lines_to_skip <= 0)
    return go_on (self, take_sep_line, text, error);

  size = measure_line (text);
  if (size > 0) {
    drop_line (text, size);
    self->lines_to_skip--;
  } else if (text->is_last) {
    gst_row_text_fail_skipping (text, error);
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

gboolean
gst_row_csv_parse_delimiter (const char *text, char *delimiter, GError **error)
{
  g_autofree char *quoted = NULL;

  if (text == NULL)
    return TRUE;
  if (g_ascii_strcasecmp (text, "tab") == 0 || g_str_equal (text, "\\t"))
    text = "\t";
  if (strlen (text) == 1 && (guchar) *text < 0x80 && !g_ascii_isalnum (*text) &&
      strchr ("\"\r\n", *text) == NULL) {
    *delimiter = *text;
    return TRUE;
  }
  quoted = gst_row_quote (text, -1);
  return gst_row_fail (error, SETTINGS,
      "{delimiter=%s} cannot separate cells.\n"
      "Give one ASCII character that is no letter, digit, quote or line end, or "
      "{delimiter=tab}.",
      quoted);
}

GstRowParser *
gst_row_csv_parser_new (
    const GstRowCsvOptions *options, GstRowWarnings warnings, GError **error)
{
  GstRowCsvGiven given = { .has_header = options->header,
    .may_have_titles = options->header && options->skip_lines == GST_ROW_SKIP_LINES_AUTO,
    .expects_tabs = options->expects_tabs };
  GStrv names = NULL;
  Parser *self;

  if (options->skip_lines < GST_ROW_SKIP_LINES_AUTO) {
    gst_row_set_error (error, SETTINGS,
        "{skip-lines=%" G_GINT64_FORMAT "} is not a number of lines.",
        options->skip_lines);
    return NULL;
  }
  if (options->dialect == GST_ROW_DIALECT_POSTGRESQL)
    return gst_row_pgcopy_parser_new (options, warnings, error);
  if (!gst_row_csv_parse_delimiter (options->delimiter, &given.delimiter, error))
    return NULL;
  if (options->columns != NULL &&
      (names = gst_row_parse_names (options->columns, "columns", error)) == NULL)
    return NULL;

  self = g_new0 (Parser, 1);
  self->parent =
      (GstRowParser){ parse, parser_free, "Look for a quote that is not closed." };
  self->step = skip_lines;
  self->warnings = warnings;
  self->given = given;
  self->lines_to_skip = options->skip_lines;
  self->may_be_json = options->skip_lines == GST_ROW_SKIP_LINES_AUTO;
  self->names = names;
  self->null_text = g_strdup (options->null_text);
  return &self->parent;
}
