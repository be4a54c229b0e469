/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Parses COPY text. Records point into the input. Only a line with an escape or a boolean
 * is copied. */
#include "base/count.h"
#include "base/setting-parse.h"
#include "formats/input-header.h"
#include "formats/pgcopy/pgcopy-cell.h"
#include "formats/pgcopy/pgcopy.h"

#define MAX_BATCH_CELLS (16 << 10)
#define COPIES_SIZE ((gsize) 32 << 10)

/* Appended to each copied line, so that the cells t and f can point at true and false. */
static const char booleans[] = "truefalse";

/* The spelling of a cell until its line is copied. */
#define NEEDS_COPY GST_ROW_SPELLING_ABSENT

typedef struct {
  GstRowParser parent;
  GstRowWarnings warnings;
  char delimiter;
  char *null_text;
  gsize null_size;
  gboolean is_from_server;
  gint64 lines_to_skip;
  gboolean needs_header;
  gboolean keeps_empty_rows;
  gboolean is_empty_rows_set;
  GstRowEmptyWatch empty_watch; /* until there is a header or a row */
  GStrv names;                  /* from the columns property */
  GstRowSchema *schema;
  gboolean has_given_schema;
  gboolean is_over; /* the line \. has come */
  gboolean has_warned;
  GstRowBlock *copies; /* the block for copied lines; the current batch pins it */
} Parser;

typedef struct {
  const char *bytes;
  gsize size; /* with its end, or 0 if that has not arrived */
  guint32 *spans;
  guint n_cells; /* may be more than there are spans */
  gboolean needs_copy;
  gboolean is_broken; /* by an escaped line end, so it counts as several lines */
} Line;

static inline GstRowSpelling
find_spelling (const char *bytes, gsize size, GstRowColumnType type)
{
  switch (type) {
    case GST_ROW_COLUMN_TYPE_INTEGER:
    case GST_ROW_COLUMN_TYPE_FLOAT:
    case GST_ROW_COLUMN_TYPE_DECIMAL:
      return gst_row_pgcopy_is_json_number (bytes, size) ? GST_ROW_SPELLING_JSON
                                                         : GST_ROW_SPELLING_TEXT;
    case GST_ROW_COLUMN_TYPE_BOOLEAN:
      if (size == 1 && (*bytes == 't' || *bytes == 'f'))
        return NEEDS_COPY;
      return (size == 4 && memcmp (bytes, "true", size) == 0) ||
              (size == 5 && memcmp (bytes, "false", size) == 0)
          ? GST_ROW_SPELLING_JSON
          : GST_ROW_SPELLING_TEXT;
    case GST_ROW_COLUMN_TYPE_JSON:
      return size > 0 ? GST_ROW_SPELLING_JSON : GST_ROW_SPELLING_TEXT;
    default:
      return GST_ROW_SPELLING_TEXT;
  }
}

/* The delimiter or line end after the cell that starts at @at, or NULL. */
static inline const char *
find_cell_end (
    const char *at, const char *end, char delimiter, Line *line, gboolean *is_escaped)
{
  while (at < end) {
    guint offset = gst_row_pgcopy_find_special (at, delimiter);

    at += offset;
    if (offset == 8 || at >= end)
      continue;
    if (*at == delimiter || *at == '\n' || (*at == '\r' && at + 1 < end && at[1] == '\n'))
      return at;
    if (*at++ == '\\') {
      *is_escaped = TRUE;
      line->is_broken |= *at++ == '\n';
    }
  }
  return NULL;
}

/* Fills in the spans of the first @n_spans cells. @columns is NULL for the header. */
static inline Line
scan_line (const Parser *self, const char *start, const char *end,
    const GstRowColumn *columns, guint32 *spans, guint n_spans)
{
  Line line = { start, 0, spans };

  for (const char *cell = start, *stop; line.size == 0; cell = stop + 1) {
    gboolean is_escaped = FALSE;
    GstRowSpelling spelling = GST_ROW_SPELLING_TEXT;
    gsize size;

    stop = find_cell_end (cell, end, self->delimiter, &line, &is_escaped);
    if (stop == NULL)
      break;
    if (*stop != self->delimiter)
      line.size = stop + 1 + (*stop == '\r') - start;
    if (line.n_cells++ >= n_spans)
      continue;

    size = stop - cell;
    if (columns != NULL && size == self->null_size &&
        (size == 0 || *cell == *self->null_text) &&
        memcmp (cell, self->null_text, size) == 0) {
      spelling = GST_ROW_SPELLING_NULL;
      size = 0;
    } else if (is_escaped) {
      spelling = NEEDS_COPY;
    } else if (columns != NULL) {
      spelling = find_spelling (cell, size, columns[line.n_cells - 1].type);
    }
    line.needs_copy |= spelling == NEEDS_COPY;
    gst_row_span_set (spans, line.n_cells - 1, cell - start, size, spelling);
  }
  return line;
}

static GstRowRecord
make_record (const Line *line)
{
  return (GstRowRecord){ line->bytes, line->spans, { line->n_cells, GST_ROW_FORM_SPANS },
    line->size };
}

/* Moves @record to @copy and unescapes its NEEDS_COPY cells there. */
static gboolean
unescape_record (const Parser *self, GstRowRecord *record, guint32 *spans, char *copy)
{
  gsize booleans_start = record->size;

  memcpy (mempcpy (copy, record->bytes, record->size), booleans, sizeof booleans);
  record->bytes = copy;
  record->size += sizeof booleans;

  for (guint i = 0; i < record->shape.n_cells; i++) {
    GstRowCell cell = gst_row_record_cell (record, i);
    gsize start = cell.bytes - copy;
    GstRowSpelling spelling = GST_ROW_SPELLING_TEXT;
    gssize size;

    if (cell.spelling != NEEDS_COPY)
      continue;
    size = gst_row_pgcopy_unescape (copy + start, cell.size, !self->is_from_server);
    if (size < 0)
      return FALSE;
    if (self->schema != NULL)
      spelling = find_spelling (cell.bytes, size, self->schema->columns[i].type);

    if (spelling != NEEDS_COPY)
      gst_row_span_set (spans, i, start, size, spelling);
    else if (*cell.bytes == 't')
      gst_row_span_set (spans, i, booleans_start, 4, GST_ROW_SPELLING_JSON);
    else
      gst_row_span_set (spans, i, booleans_start + 4, 5, GST_ROW_SPELLING_JSON);
  }
  return TRUE;
}

static char *
take_room (Parser *self, GstRowBatch *batch, gsize size)
{
  if (self->copies == NULL || self->copies->capacity - self->copies->size < size) {
    g_autoptr (GstRowBlock) block = gst_row_block_new (MAX (size, COPIES_SIZE));

    gst_row_batch_pin (batch, block);
    self->copies = block;
  }
  self->copies->size += size;
  return self->copies->data + self->copies->size - size;
}

static gboolean
fail_on_escape (const GstRowText *text, GError **error)
{
  return gst_row_text_fail (text, 0, error, GST_ROW_ERROR_ENCODING,
      "an escape spells bytes that are not valid UTF-8.\n"
      "Write the characters themselves, or double the backslash if it is text.");
}

/* With @error NULL it only says whether the line is a good row. */
static inline gboolean
add_row (Parser *self, const Line *line, GstRowBatch *batch, const GstRowText *text,
    GError **error)
{
  GstRowRecord *record = &batch->records[batch->n_rows];

  if (line->n_cells != self->schema->n_columns) {
    g_autofree char *cells = gst_row_count_describe (line->n_cells, "cell");
    g_autofree char *columns = gst_row_count_describe (self->schema->n_columns, "column");

    gst_row_text_fail (text, 0, error, GST_ROW_ERROR_FORMAT,
        "the row has %s, and there %s %s.", cells,
        self->schema->n_columns == 1 ? "is" : "are", columns);
    return gst_row_error_advise (
        error, self->is_from_server ? NULL : "Check {delimiter} and {dialect}.");
  }

  *record = make_record (line);
  if (line->needs_copy &&
      !unescape_record (self, record, line->spans,
          take_room (self, batch, line->size + sizeof booleans)))
    return fail_on_escape (text, error);
  batch->n_rows++;
  return TRUE;
}

/* Whether a line of @size bytes is @content and a line end. */
static inline gboolean
is_line (const char *bytes, gsize size, const char *content)
{
  gsize length = strlen (content);

  return (size == length + 1 || (size == length + 2 && bytes[length] == '\r')) &&
      memcmp (bytes, content, length) == 0;
}

/* A batch's rows are on consecutive lines, so that a row's line number follows from its
 * index. */
static GstRowBatch *
read_rows (Parser *self, GstRowText *text, GError **error)
{
  guint n_columns = self->schema->n_columns;
  guint capacity = MIN (MAX_BATCH_CELLS, text->size) / MAX (n_columns, 1) + 1;
  g_autoptr (GstRowBatch) batch = gst_row_text_new_batch (text, self->schema, capacity);
  g_autoptr (GstRowBlock) spans =
      gst_row_block_new ((gsize) capacity * n_columns * 2 * sizeof (guint32));

  batch->origin.text = NULL;
  gst_row_batch_pin (batch, spans);
  self->copies = NULL;

  while (batch->n_rows < capacity) {
    Line line = scan_line (self, text->bytes + text->used, text->bytes + text->size,
        self->schema->columns, (guint32 *) spans->data + 2 * batch->n_rows * n_columns,
        n_columns);
    gboolean is_empty;

    if (line.size == 0)
      break;
    self->is_over = is_line (line.bytes, line.size, "\\.");
    /* With one column, a blank line is an empty text. */
    is_empty = n_columns != 1 && is_line (line.bytes, line.size, "");
    if (is_empty && self->keeps_empty_rows) {
      for (; line.n_cells < n_columns; line.n_cells++)
        gst_row_span_set (line.spans, line.n_cells, 0, 0, GST_ROW_SPELLING_NULL);
    } else if (self->is_over || is_empty) {
      if (is_empty)
        gst_row_text_skip_row (text, text->used, self->is_empty_rows_set, batch);
      text->used += line.size;
      break;
    }
    if (!add_row (self, &line, batch, text, batch->n_rows == 0 ? error : NULL))
      break;
    text->used += line.size;
    if (line.is_broken)
      break;
  }

  if (batch->n_rows == 0 && batch->skipped.count == 0 && self->has_given_schema)
    return NULL;
  self->has_given_schema = TRUE;
  return g_steal_pointer (&batch);
}

static gboolean
add_names (Parser *self, const Line *line, const GstRowText *text, GError **error)
{
  g_autoptr (GstRowBlock) copy = gst_row_block_new (line->size + sizeof booleans);
  GstRowRecord header = self->needs_header ? make_record (line) : gst_row_padding;

  if (self->needs_header && !unescape_record (self, &header, line->spans, copy->data))
    return fail_on_escape (text, error);
  self->schema = gst_row_header_new_schema (gst_row_text_place_at (text, 0),
      (const char *const *) self->names, &header, line->n_cells, 0, error);
  return self->schema != NULL;
}

/* Detects CR line ends, with which the whole file would read as one line. */
static gboolean
has_bare_cr (const Line *line)
{
  for (gsize i = 0; i + 2 < line->size; i += 1 + (line->bytes[i] == '\\'))
    if (line->bytes[i] == '\r')
      return TRUE;
  return FALSE;
}

static GstRowBatch *
read_header (Parser *self, GstRowText *text, GError **error)
{
  guint n_spans = MIN (text->size, GST_ROW_MAX_COLUMNS + 1);
  g_autoptr (GstRowBlock) spans = gst_row_block_new (2 * sizeof (guint32) * n_spans);
  Line line = scan_line (self, text->bytes, text->bytes + text->size, NULL,
      (guint32 *) spans->data, n_spans);

  self->is_over = is_line (line.bytes, line.size, "\\.");
  if (line.size == 0 && !text->is_last)
    return NULL;
  if (has_bare_cr (&line)) {
    gst_row_text_fail (text, 0, error, GST_ROW_ERROR_FORMAT,
        "the line has a CR within it, which COPY writes as \\r.\n"
        "If the file's lines end in CR, change that to LF.");
    return NULL;
  }
  if (self->needs_header || self->is_over)
    text->used = line.size;
  if (line.size == 0 || self->is_over) {
    if (self->names == NULL)
      return NULL;
    line.n_cells = 0;
  }

  line.n_cells = MIN (line.n_cells, n_spans);
  if (!add_names (self, &line, text, error))
    return NULL;
  self->has_given_schema = TRUE;
  return gst_row_text_new_batch (text, self->schema, 0);
}

static gboolean
may_be_row (const Parser *self, const char *line, gsize size)
{
  return !g_str_has_prefix (line, "--") &&
      (self->schema == NULL || self->schema->n_columns == 1 ||
          memchr (line, self->delimiter, size) != NULL);
}

/* In a dump, SQL follows the rows. More rows follow if files were put together. */
static void
skip_rest (Parser *self, GstRowText *text, GError **error)
{
  const char *end = memchr (text->bytes, '\n', text->size);

  if (self->has_warned) {
    text->used = text->size;
    return;
  }
  if (end == NULL)
    return;
  if (strspn (text->bytes, " \r") < (gsize) (end - text->bytes)) {
    if (may_be_row (self, text->bytes, end - text->bytes)) {
      gst_row_text_fail (text, 0, error, GST_ROW_ERROR_FORMAT,
          "a row follows the line \\., which ends the rows.\n"
          "Take out that line, or read each part as a file of its own.");
      return;
    }
    self->has_warned = TRUE;
    gst_row_warn (&self->warnings,
        "{input:%s}: the rows end at \\. and what follows from line %" G_GUINT64_FORMAT
        " on is left out.",
        text->name, text->line);
  }
  text->used = end + 1 - text->bytes;
}

static void
skip_line (Parser *self, GstRowText *text)
{
  const char *end = memchr (text->bytes, '\n', text->size);

  if (end != NULL) {
    text->used = end + 1 - text->bytes;
    self->lines_to_skip--;
  }
}

static void
watch_for_emptiness (Parser *self, const GstRowText *text)
{
  gsize n_blank = self->needs_header ? strspn (text->bytes, "\r\n") : 0;

  if (n_blank < text->size)
    self->empty_watch.notice = NULL;
  else if (text->is_last)
    gst_row_empty_watch_notice (&self->empty_watch, text->name);
}

static GstRowBatch *
parse (GstRowParser *parser, GstRowText *text, GError **error)
{
  Parser *self = (Parser *) parser;
  GstRowBatch *batch = NULL;

  if (self->lines_to_skip <= 0)
    watch_for_emptiness (self, text);
  if (self->is_over)
    skip_rest (self, text, error);
  else if (self->lines_to_skip > 0)
    skip_line (self, text);
  else
    batch = (self->schema == NULL ? read_header : read_rows) (self, text, error);

  if (batch != NULL || *error != NULL || text->used > 0 || !text->is_last)
    return batch;
  if (self->lines_to_skip > 0)
    gst_row_header_fail_skipping (gst_row_text_place_at (text, 0), error);
  else if (text->size > 0)
    gst_row_text_fail (text, 0, error, GST_ROW_ERROR_INCOMPLETE,
        "the input ends in a backslash.\nIt may have been cut off.");
  return NULL;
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

static Parser *
parser_new (const char *null_text)
{
  Parser *self = g_new0 (Parser, 1);

  self->parent = (GstRowParser){ parse, parser_free, "Lines have to end in LF or CRLF." };
  self->delimiter = '\t';
  self->null_text = g_strdup (null_text != NULL ? null_text : GST_ROW_PGCOPY_NULL_TEXT);
  self->null_size = strlen (self->null_text);
  return self;
}

GstRowParser *
gst_row_pgcopy_parser_new_typed (GstRowSchema *schema)
{
  Parser *self = parser_new (NULL);

  self->parent.reads_no_file = self->is_from_server = TRUE;
  self->schema = gst_row_schema_ref (schema);
  return &self->parent;
}

GstRowParser *
gst_row_pgcopy_parser_new (
    const GstRowCsvOptions *options, GstRowWarnings warnings, GError **error)
{
  Parser *self = parser_new (options->null_text);

  self->warnings = warnings;
  self->empty_watch = options->empty_watch;
  self->lines_to_skip = options->skip_lines;
  self->needs_header = options->header;
  self->keeps_empty_rows = options->empty_rows == GST_ROW_EMPTY_ROWS_KEEP;
  self->is_empty_rows_set = options->is_empty_rows_set;
  if (gst_row_pgcopy_parse_delimiter (options, &self->delimiter, error) &&
      (options->columns == NULL ||
          (self->names = gst_row_parse_names (options->columns, "columns", error))))
    return &self->parent;

  parser_free (&self->parent);
  return NULL;
}
