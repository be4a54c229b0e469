/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/csv/csv-sniff.h"
#include "formats/csv/csv-splice.h"
#include "formats/csv/csv.h"
#include "formats/format.h"
#include "formats/output-header.h"
#include "formats/pgcopy/pgcopy.h"

typedef struct {
  GstRowFormatter parent;
  GstRowOutputHeader header;
  gboolean has_header;
  gboolean has_first_line;
  char delimiter;
  GstRowLineEnd line_end;
  gboolean copies_lines; /* input lines may be copied, unless they hold null_text */
  gboolean is_one_column;
  const GstRowSimd *simd;
  char *null_text;
  gboolean escapes_formulas;
  guint8 needs_quotes[256];
  GstRowBlock *scratch;
} Formatter;

static gboolean
has_special_byte (const Formatter *self, GstRowCell cell)
{
  guint8 found = 0;

  for (guint32 i = 0; i < cell.size; i++)
    found |= self->needs_quotes[(guchar) cell.bytes[i]];
  return found;
}

static gboolean
reads_as_null (const Formatter *self, GstRowCell cell)
{
  return self->null_text != NULL && gst_row_cell_is_word (cell, self->null_text);
}

/* Such as -1,5 or -2.5e-7. @cell is not empty. */
static gboolean
is_signed_number (GstRowCell cell)
{
  const char *bytes = cell.bytes;
  gboolean is_number = cell.size > 1 && (bytes[0] == '+' || bytes[0] == '-');

  for (guint32 i = 1; is_number && i < cell.size; i++) {
    if (g_ascii_tolower (bytes[i]) == 'e' && g_ascii_isdigit (bytes[i - 1]) &&
        i + 1 < cell.size)
      i += bytes[i + 1] == '+' || bytes[i + 1] == '-';
    else
      is_number = g_ascii_isdigit (bytes[i]) || bytes[i] == '.' || bytes[i] == ',';
  }
  return is_number;
}

/* A signed number is no formula, and should stay a number. */
static gboolean
is_formula (GstRowCell cell)
{
  return cell.size > 0 && cell.bytes[0] != '\0' && strchr ("=+-@\t\r", cell.bytes[0]) &&
      !is_signed_number (cell);
}

static gboolean
refuse_formula (GstRowCell cell, const char *column, GError **error)
{
  g_autofree char *quoted = NULL;

  if (!is_formula (cell))
    return TRUE;
  quoted = gst_row_cell_describe (cell);
  gst_row_set_error (error, VALUE,
      "a spreadsheet would take %s for a formula, and the output's byte order mark is meant for one.\n"
      "Set {escape-formulas=true} to keep such cells as text, or {escape-formulas=false} "
      "to write them as they are.",
      quoted);
  gst_row_error_name_column (error, column);
  return FALSE;
}

static guint
check_rows (
    GstRowFormatter *formatter, const GstRowRecord *records, guint n_rows, GError **error)
{
  Formatter *self = (Formatter *) formatter;
  const GstRowView *view = self->header.view;

  for (guint row = 0; view != NULL && row < n_rows; row++, records += view->n_parts)
    for (guint i = 0; i < view->schema->n_columns; i++)
      if (!refuse_formula (
              gst_row_cell_plain (gst_row_view_cell (view, records, i), &self->scratch),
              view->schema->columns[i].name, error))
        return row;
  return n_rows;
}

/* Puts the line's end in place of the delimiter that was written last. */
static void
end_line (const Formatter *self, GstRowBlock **out)
{
  (*out)->data[(*out)->size - 1] = self->line_end == GST_ROW_LINE_END_LF ? '\n' : '\r';
  if (self->line_end == GST_ROW_LINE_END_CRLF)
    gst_row_block_append_byte (out, '\n');
}

/* Writes the cell and a delimiter. */
static void
write_cell (Formatter *self, GstRowCell cell, gboolean must_quote, GstRowBlock **out)
{
  gboolean is_null = gst_row_cell_is_null (cell), is_quoted;
  char *at;

  if (is_null && self->null_text != NULL)
    gst_row_block_append (out, self->null_text, strlen (self->null_text));

  cell = gst_row_cell_plain (cell, &self->scratch);
  is_quoted = must_quote || has_special_byte (self, cell) ||
      (!is_null && reads_as_null (self, cell));
  at = gst_row_block_reserve (out, (is_quoted ? 2 : 1) * (gsize) cell.size + 4);

  if (is_quoted)
    *at++ = '"';
  if (self->escapes_formulas && is_formula (cell))
    *at++ = '\'';
  if (is_quoted) {
    for (guint32 i = 0; i < cell.size; i++)
      if ((*at++ = cell.bytes[i]) == '"')
        *at++ = '"';
    *at++ = '"';
  } else {
    at = mempcpy (at, cell.bytes, cell.size);
  }
  *at++ = self->delimiter;
  (*out)->size = at - (*out)->data;
}

/* Like Excel's sep= line, a byte order mark or another format. */
static gboolean
is_misleading_start (const char *text, gsize size)
{
  return (size >= 4 && g_ascii_strncasecmp (text, "sep=", 4) == 0) ||
      gst_row_format_is_misleading_start (text, size);
}

/* A name is quoted if readers could find another delimiter or format in it. */
static gboolean
could_mislead (const char *name)
{
  char first = name[strspn (name, " ")];

  return first == '\0' || first == '{' || first == '[' ||
      strpbrk (name, GST_ROW_CSV_DELIMITERS) != NULL ||
      is_misleading_start (name, strlen (name));
}

/* With one column, a reader would detect any unquoted delimiter as the file's. */
static void
quote_all_delimiters (Formatter *self)
{
  for (const char *delimiter = GST_ROW_CSV_DELIMITERS; *delimiter != '\0'; delimiter++)
    self->needs_quotes[(guchar) *delimiter] = TRUE;
  self->is_one_column = TRUE;
}

static gboolean
write_header (Formatter *self, GstRowBlock **out, GError **error)
{
  const GstRowSchema *schema = self->header.view->schema;

  for (guint i = 0; i < schema->n_columns; i++) {
    const char *name = schema->columns[i].name;
    GstRowCell cell = { name, strlen (name), GST_ROW_SPELLING_TEXT };

    if (self->parent.check != NULL && !refuse_formula (cell, name, error))
      return FALSE;
    write_cell (self, cell, could_mislead (name), out);
  }
  end_line (self, out);
  return TRUE;
}

static gboolean
set_view (GstRowFormatter *formatter, GstRowView *view, GstRowBlock **out, GError **error)
{
  Formatter *self = (Formatter *) formatter;
  gsize start;

  /* Rows of an open schema may not have shown a field yet. */
  if (view->schema->n_columns == 0 && self->header.view == NULL)
    return TRUE;
  if (!gst_row_output_header_set_view (&self->header, view, error))
    return FALSE;

  if (self->header.view->schema->n_columns == 1)
    quote_all_delimiters (self);
  if (!self->has_header || self->has_first_line)
    return TRUE;

  start = (*out)->size;
  if (!write_header (self, out, error))
    return FALSE;
  /* A header such as "sep=;" reads as Excel's sep= line, unless a real one precedes it.
   */
  if (gst_row_csv_sniff_sep_line ((*out)->data + start, (*out)->size - start) != 0) {
    /* One column has no delimiter, and its own may be none that such a line can name. */
    const char declared = self->is_one_column ? ',' : self->delimiter;

    (*out)->size = start;
    gst_row_block_append (out, (char[]){ 's', 'e', 'p', '=', declared, '\n' }, 6);
    end_line (self, out);
    write_header (self, out, NULL);
  }
  self->has_first_line = TRUE;
  return TRUE;
}

/* Undoes the copy from @start on, and returns FALSE, if it contains the null text: such a
 * cell may need quotes. */
static gboolean
keep_copy (const Formatter *self, GstRowBlock *out, gsize start)
{
  if (self->null_text == NULL ||
      !memmem (out->data + start, out->size - start, self->null_text,
          strlen (self->null_text)))
    return TRUE;
  out->size = start;
  return FALSE;
}

static gboolean
can_copy (const Formatter *self, const GstRowRun *run, const GstRowRecord *parts)
{
  const GstRowRecord *line;

  if (!self->copies_lines || run->start.part == GST_ROW_NO_PART)
    return FALSE;
  line = &parts[run->start.part];
  return gst_row_record_is_line (
             line, self->delimiter, run->start.cell + run->n_columns) &&
      !(self->is_one_column &&
          has_special_byte (self, gst_row_record_cell (line, run->start.cell)));
}

static void
write_run (
    Formatter *self, const GstRowRun *run, const GstRowRecord *parts, GstRowBlock **out)
{
  guint end = run->start.cell + run->n_columns;

  if (can_copy (self, run, parts)) {
    const GstRowRecord *line = &parts[run->start.part];
    gsize from = line->bounds[run->start.cell], size = line->bounds[end] - from;

    gst_row_copy_padded (gst_row_block_reserve (out, size), line->bytes + from,
        size)[-1] = self->delimiter;
    (*out)->size += size;
    if (keep_copy (self, *out, (*out)->size - size))
      return;
  }
  for (guint i = run->column; i < run->column + run->n_columns; i++)
    write_cell (self, gst_row_view_cell (self->header.view, parts, i), FALSE, out);
}

static void
write_row (Formatter *self, const GstRowRecord *parts, GstRowBlock **out)
{
  const GstRowView *view = self->header.view;
  gsize start = (*out)->size, size;

  for (guint i = 0; i < view->n_runs; i++)
    write_run (self, &view->runs[i], parts, out);

  /* A line of only delimiters would be skipped as blank, so it starts with "". */
  size = (*out)->size - start;
  if (size == view->schema->n_columns) {
    char *line = gst_row_block_reserve (out, 2) - size;

    memmove (line + 2, line, size);
    line[0] = line[1] = '"';
    (*out)->size += 2;
  }
  end_line (self, out);
}

/* Quotes the first cell if a reader would not take the file's start for data. */
static void
write_first_line (Formatter *self, const GstRowRecord *parts, GstRowBlock **out)
{
  const GstRowView *view = self->header.view;
  const gsize start = (*out)->size;

  self->has_first_line = TRUE;
  write_row (self, parts, out);
  if (!is_misleading_start ((*out)->data + start, (*out)->size - start))
    return;
  (*out)->size = start;
  for (guint i = 0; i < view->schema->n_columns; i++) {
    const GstRowCell cell = gst_row_view_cell (view, parts, i);

    write_cell (self, cell, i == 0 && !gst_row_cell_is_null (cell), out);
  }
  end_line (self, out);
}

static gboolean
has_source_for_each_run (const GstRowView *view)
{
  for (guint i = 0; i < view->n_runs; i++)
    if (view->runs[i].start.part == GST_ROW_NO_PART)
      return FALSE;
  return TRUE;
}

static guint
write_rows (GstRowFormatter *formatter, const GstRowRecord *records, guint n_rows,
    GstRowBlock **out)
{
  Formatter *self = (Formatter *) formatter;
  const GstRowView *view = self->header.view;
  gboolean may_splice;
  guint row = 0;

  if (view == NULL)
    return gst_row_output_header_pass_rows (&self->header, n_rows);
  if (!self->has_first_line) {
    write_first_line (self, records, out);
    row = 1;
  }

  may_splice = self->copies_lines && self->line_end == GST_ROW_LINE_END_LF &&
      !self->is_one_column && has_source_for_each_run (view);
  do {
    if (may_splice) {
      gsize start = (*out)->size;
      guint n_spliced =
          gst_row_csv_splice (self->simd, view, records + (gsize) row * view->n_parts,
              n_rows - row, self->delimiter, self->null_text != NULL, *out);

      may_splice = keep_copy (self, *out, start);
      row += may_splice ? n_spliced : 0;
    }
    if (row == n_rows || (row > 0 && (*out)->size >= GST_ROW_OUTPUT_SIZE))
      break;
    write_row (self, records + (gsize) row++ * view->n_parts, out);
  } while (row < n_rows);
  return row;
}

static void
formatter_free (GstRowFormatter *formatter)
{
  Formatter *self = (Formatter *) formatter;

  gst_row_output_header_clear (&self->header);
  g_free (self->null_text);
  gst_row_owner_unref (self->scratch);
  g_free (self);
}

static GstRowFormatter *
formatter_copy (const GstRowFormatter *formatter)
{
  const Formatter *self = (const Formatter *) formatter;
  Formatter *copy;

  if (!self->has_first_line)
    return NULL;
  copy = g_memdup2 (self, sizeof *self);
  copy->header = (GstRowOutputHeader){ gst_row_view_ref (self->header.view) };
  copy->null_text = g_strdup (self->null_text);
  copy->scratch = gst_row_block_new (0);
  return &copy->parent;
}

GstRowFormatter *
gst_row_csv_formatter_new (const GstRowCsvOptions *options, GError **error)
{
  char delimiter = ',';
  const GstRowSimd *simd;
  GstRowOutputHeader header;
  Formatter *self;

  if (options->dialect == GST_ROW_DIALECT_POSTGRESQL)
    return gst_row_pgcopy_formatter_new (options, error);
  if ((simd = gst_row_simd_choose (error)) == NULL ||
      !gst_row_csv_parse_delimiter (options->delimiter, &delimiter, error) ||
      !gst_row_csv_check_null_text (options->null_text, delimiter, error) ||
      !gst_row_output_header_init (&header, options->columns, error))
    return NULL;

  self = g_new0 (Formatter, 1);
  self->parent = (GstRowFormatter){ set_view, write_rows, formatter_free, formatter_copy,
    options->refuses_formulas ? check_rows : NULL };
  self->header = header;
  self->has_header = options->header;
  self->delimiter = delimiter;
  self->line_end = options->line_end;
  self->copies_lines =
      g_strcmp0 (options->null_text, "") != 0 && !options->escape_formulas;
  self->simd = simd;
  self->null_text = g_strdup (options->null_text);
  self->escapes_formulas = options->escape_formulas;
  self->needs_quotes['"'] = self->needs_quotes['\r'] = self->needs_quotes['\n'] = TRUE;
  self->needs_quotes[(guchar) delimiter] = TRUE;
  self->scratch = gst_row_block_new (0);
  return &self->parent;
}
