/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the objects of an input and makes batches of them. Between objects the parser is
 * in one of these states, and skips white space:
 *
 * START    [ -> FIRST    an object -> LINES
 * LINES                  an object -> LINES
 * FIRST    ] -> END      an object -> ELEMENT
 * ELEMENT  ] -> END      a comma   -> COMMA
 * COMMA                  an object -> ELEMENT
 * END      nothing may follow
 */
#include "formats/jsonl/json-fields.h"
#include "formats/jsonl/jsonl.h"

/* A batch ends at any of these limits. Rows with few of many columns have a large
 * index. */
#define WINDOW_SIZE ((gsize) 128 << 10)
#define MAX_ROWS GST_ROW_BULK_DEMAND
#define MAX_INDEX_SIZE ((gsize) 240 << 10)

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

typedef enum {
  PLACE_START,
  PLACE_LINES,
  PLACE_FIRST,
  PLACE_ELEMENT,
  PLACE_COMMA,
  PLACE_END,
} Place;

typedef struct {
  Place place;
  gsize at;
  guint64 n_objects; /* before it in the input */
} Cursor;

typedef struct {
  GstRowParser parent;
  GstRowJsonFields *fields;
  gboolean is_renamed;
  Cursor cursor;

  /* The rows under way. */
  guint n_rows;
  GstRowBlock *records;
  GstRowBlock *index;
} Parser;

static gboolean
is_in_array (Place place)
{
  return place == PLACE_FIRST || place == PLACE_ELEMENT || place == PLACE_COMMA;
}

static void
fail_between_objects (GstRowJsonScanner *scanner, const Cursor *cursor)
{
  if (cursor->place == PLACE_END)
    gst_row_json_fail (scanner, cursor->at, GST_ROW_ERROR_FORMAT,
        "text follows the array that holds the rows.\n"
        "Give one array of objects, or one object on each line.");
  else if (cursor->place == PLACE_ELEMENT)
    gst_row_json_fail_expecting (scanner, cursor->at, "a comma or ]");
  else
    gst_row_json_fail_expecting (scanner, cursor->at, "a row as an object, {...}");
}

/* Moves to the next object's brace, if the text has one. */
static inline gboolean
find_object (GstRowJsonScanner *scanner, Cursor *cursor)
{
  for (;; cursor->at++) {
    const Place place = cursor->place;
    const char *byte;

    cursor->at = gst_row_json_skip_space (scanner, cursor->at);
    if (cursor->at >= scanner->scan.size)
      return FALSE;
    byte = scanner->scan.text + cursor->at;

    if (*byte == '{' && place != PLACE_ELEMENT && place != PLACE_END)
      return TRUE;
    if (*byte == ',' && place == PLACE_ELEMENT) {
      cursor->place = PLACE_COMMA;
    } else if (*byte == '[' && place == PLACE_START) {
      cursor->place = PLACE_FIRST;
    } else if (*byte == ']' && (place == PLACE_FIRST || place == PLACE_ELEMENT)) {
      cursor->place = PLACE_END;
    } else if (!is_in_array (place) && memcmp (byte, BYTE_ORDER_MARK, 3) == 0) {
      cursor->at += 2; /* Concatenated files may each start with one. */
    } else {
      fail_between_objects (scanner, cursor);
      return FALSE;
    }
  }
}

/* If there is no good row, @cursor stays before what is bad or cut off. */
static inline gboolean
read_row (Parser *self, GstRowJsonScanner *scanner, Cursor *cursor, GstRowRecord *record)
{
  gsize end;

  if (!find_object (scanner, cursor))
    return FALSE;
  end =
      gst_row_json_fields_read (self->fields, scanner, cursor->at, &self->index, record);
  if (end == 0)
    return FALSE;
  *cursor = (Cursor){ is_in_array (cursor->place) ? PLACE_ELEMENT : PLACE_LINES, end,
    cursor->n_objects + 1 };
  return TRUE;
}

/* Learns the names in the rest of the window, or each of many small batches could need a
 * new schema. */
static void
look_ahead (Parser *self, GstRowJsonScanner *scanner)
{
  Cursor cursor = self->cursor;
  gsize index_size = self->index->size;
  GstRowRecord unused;

  while (read_row (self, scanner, &cursor, &unused))
    self->index->size = index_size;
}

static void
read_rows (Parser *self, GstRowJsonScanner *scanner)
{
  for (;;) {
    char *record = gst_row_block_reserve (&self->records, sizeof (GstRowRecord));

    if (!read_row (self, scanner, &self->cursor, (GstRowRecord *) record))
      break;
    self->records->size += sizeof (GstRowRecord);
    if (++self->n_rows == MAX_ROWS || self->index->size >= MAX_INDEX_SIZE) {
      if (gst_row_json_fields_have_grown (self->fields))
        look_ahead (self, scanner);
      break;
    }
  }
}

static GstRowBatch *
make_batch (Parser *self, const GstRowText *text)
{
  GstRowBatch *batch = gst_row_text_new_batch (
      text, gst_row_json_fields_get_schema (self->fields), self->n_rows);
  g_autoptr (GstRowBlock) index = self->index;
  const GstRowRecord *records = (const GstRowRecord *) self->records->data;
  const guint32 *bounds = (const guint32 *) index->data;

  if (self->cursor.n_objects == self->n_rows)
    gst_row_note_text (
        &text->findings, "json", self->cursor.place == PLACE_LINES ? "lines" : "array");
  for (guint i = 0; i < self->n_rows; i++) {
    batch->records[i] = records[i];
    batch->records[i].bounds = bounds;
    if (self->is_renamed && records[i].shape.form == GST_ROW_FORM_MEMBERS)
      batch->records[i].shape.form = GST_ROW_FORM_SPANS;
    bounds += gst_row_shape_count_bounds (records[i].shape);
  }
  self->index = gst_row_block_new (0);
  batch->n_rows = self->n_rows;
  gst_row_batch_pin (batch, index);
  return batch;
}

/* The line alone may not tell which row is meant. */
static void
report_fault (const Parser *self, const GstRowJsonScanner *scanner,
    const GstRowText *text, GError **error)
{
  guint64 first_line = gst_row_text_line_at (text, self->cursor.at);

  g_propagate_error (error, g_error_copy (scanner->fault));
  if (first_line < gst_row_text_line_at (text, scanner->fault_at))
    gst_row_error_prepend (
        error, "in the object from line %" G_GUINT64_FORMAT ", ", first_line);
  else if (is_in_array (self->cursor.place))
    gst_row_error_prepend (error, "at element %" G_GUINT64_FORMAT " of the array, ",
        self->cursor.n_objects + 1);
  gst_row_text_locate (text, scanner->fault_at, error);
}

/* The input has ended, and @text is the rest that holds no whole row. */
static GstRowBatch *
finish (Parser *self, const GstRowText *text, GError **error)
{
  if (text->size > 0)
    gst_row_text_fail (text, 0, error, GST_ROW_ERROR_INCOMPLETE,
        "the input ends within an object.\nIt was probably cut off: export it again.");
  else if (is_in_array (self->cursor.place))
    gst_row_set_error (error, INCOMPLETE,
        "{input:%s}: the input ends before the %c that closes its array.\n"
        "It was probably cut off: export it again.",
        text->name, ']');
  else if (gst_row_json_fields_have_grown (self->fields))
    return make_batch (self, text);
  return NULL;
}

static GstRowBatch *
parse (GstRowParser *parser, GstRowText *text, GError **error)
{
  Parser *self = (Parser *) parser;

  self->n_rows = self->records->size = self->cursor.at = 0;
  /* Saves growing them step by step. */
  gst_row_block_reserve (&self->records, MIN (text->size, WINDOW_SIZE) / 4);
  gst_row_block_reserve (&self->index, MIN (text->size, WINDOW_SIZE) / 2);

  /* The text that came with a long row may last for many batches, so only as much of it
   * is scanned as is needed. */
  for (gsize window = WINDOW_SIZE;; window *= 4) {
    g_auto (GstRowJsonScanner) scanner = { 0 };

    gst_row_json_scanner_init (&scanner, text, MIN (window, text->size));
    read_rows (self, &scanner);
    text->used = self->cursor.at;
    if (scanner.fault != NULL)
      gst_row_json_fields_forget_partial (self->fields);

    if (self->n_rows > 0)
      return make_batch (self, text);
    if (scanner.fault != NULL)
      report_fault (self, &scanner, text, error);
    if (scanner.fault != NULL || text->used > 0)
      return NULL;
    if (window >= text->size)
      return text->is_last ? finish (self, text, error) : NULL;
  }
}

static void
parser_free (GstRowParser *parser)
{
  Parser *self = (Parser *) parser;

  gst_row_json_fields_free (self->fields);
  gst_row_owner_unref (self->records);
  gst_row_owner_unref (self->index);
  g_free (self);
}

/* An object is on one line, or its closing brace starts a line. */
static gboolean
ends_row (const GstRowParser *parser, const char *line, gsize size)
{
  size -= size > 0 && line[size - 1] == '\r';
  return size > 0 && line[size - 1] == '}' && (size == 1 || *line == '{');
}

static gboolean
can_skip (const GstRowParser *parser)
{
  Place place = ((const Parser *) parser)->cursor.place;

  return place == PLACE_START || place == PLACE_LINES;
}

/* A brace alone on its line opens an object of indented lines, whose inner objects must
 * not pass for rows. */
static gssize
measure_bad_row (const GstRowParser *parser, const GstRowText *text)
{
  const char *start = text->bytes, *end = start + text->size;
  const char *at = memchr (start, '\n', text->size);

  if (at == NULL)
    return 0;
  if (*start != '{' || at - start > 1 + (at[-1] == '\r'))
    return GST_ROW_ONE_LINE;
  for (; at != NULL && ++at < end; at = memchr (at, '\n', end - at))
    if (*at != ' ' && *at != '\t')
      return at - start + (*at == '}');
  return 0;
}

static GstRowParser *parser_copy (const GstRowParser *parser);

/* Takes @fields, and gives NULL if that is NULL. */
static GstRowParser *
make_parser (GstRowJsonFields *fields, Place place, gboolean is_renamed)
{
  Parser *self;

  if (fields == NULL)
    return NULL;
  self = g_new0 (Parser, 1);
  self->parent = (GstRowParser){ parse, parser_free,
    "If one object wraps all rows, take their array out of it first.",
    .copy = parser_copy, .ends_row = ends_row, .can_skip = can_skip,
    .measure_bad_row = measure_bad_row };
  self->fields = fields;
  self->is_renamed = is_renamed;
  self->cursor.place = place;
  self->records = gst_row_block_new (0);
  self->index = gst_row_block_new (0);
  return &self->parent;
}

static GstRowParser *
parser_copy (const GstRowParser *parser)
{
  const Parser *self = (const Parser *) parser;

  return self->cursor.place == PLACE_LINES
      ? make_parser (
            gst_row_json_fields_freeze (self->fields), PLACE_LINES, self->is_renamed)
      : NULL;
}

GstRowParser *
gst_row_jsonl_parser_new (const GstRowJsonlOptions *options, GError **error)
{
  return make_parser (gst_row_json_fields_new (options->columns, error), PLACE_START,
      options->is_renamed);
}
