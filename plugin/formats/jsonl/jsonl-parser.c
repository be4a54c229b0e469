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
 *
 * With a path it starts in ENVELOPE, which leads to FIRST at each list of rows, and which
 * takes the place of END.
 */
#include "formats/jsonl/json-envelope.h"
#include "formats/jsonl/json-fields.h"
#include "formats/jsonl/json-wrapper.h"
#include "formats/jsonl/jsonl.h"

/* A batch ends at any of these limits. Rows with few of many columns have a large
 * index. */
#define WINDOW_SIZE ((gsize) 128 << 10)
#define MAX_ROWS GST_ROW_BULK_DEMAND
#define MAX_INDEX_SIZE ((gsize) 240 << 10)

typedef enum {
  PLACE_START,
  PLACE_LINES,
  PLACE_FIRST,
  PLACE_ELEMENT,
  PLACE_COMMA,
  PLACE_END,
  PLACE_ENVELOPE,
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

  /* With a path. */
  GstRowJsonEnvelope *envelope;
  guint64 n_before_list; /* objects */
  gboolean may_be_empty;

  /* Without one. */
  GstRowJsonWrapper wrapper;
  gboolean may_be_wrapper; /* no text is used until that is ruled out */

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
fail_between_objects (
    const Parser *self, GstRowJsonScanner *scanner, const Cursor *cursor)
{
  if (cursor->place == PLACE_END)
    gst_row_json_fail (scanner, cursor->at, GST_ROW_ERROR_FORMAT,
        "text follows the array that holds the rows.\n"
        "Give one array of objects, or one object on each line.");
  else if (cursor->place == PLACE_ELEMENT)
    gst_row_json_fail_expecting (scanner, cursor->at, "a comma or ]");
  else
    gst_row_json_fail_expecting (scanner, cursor->at, "a row as an object, {...}");
  if (self->envelope != NULL && cursor->place == PLACE_FIRST)
    gst_row_error_advise (&scanner->fault,
        "For a list of other values, leave out the path[, and give it to {explode}].");
}

/* Moves to the next object's brace, if the text has one. */
static inline gboolean
find_object (const Parser *self, GstRowJsonScanner *scanner, Cursor *cursor)
{
  for (; cursor->place != PLACE_ENVELOPE; cursor->at++) {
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
      cursor->place = self->envelope != NULL ? PLACE_ENVELOPE : PLACE_END;
    } else if (!is_in_array (place) &&
        memcmp (byte, GST_ROW_JSON_BYTE_ORDER_MARK, 3) == 0) {
      cursor->at += 2; /* Concatenated files may each start with one. */
    } else {
      fail_between_objects (self, scanner, cursor);
      return FALSE;
    }
  }
  return FALSE;
}

/* If there is no good row, @cursor stays before what is bad or cut off. */
static inline gboolean
read_row (Parser *self, GstRowJsonScanner *scanner, Cursor *cursor, GstRowRecord *record)
{
  gsize end;

  if (!find_object (self, scanner, cursor))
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

static gboolean
enter_next_list (Parser *self, GstRowJsonScanner *scanner)
{
  if (self->cursor.place != PLACE_ENVELOPE ||
      gst_row_json_envelope_read (self->envelope, scanner, &self->cursor.at) !=
          GST_ROW_JSON_AT_ROWS)
    return FALSE;
  self->cursor.place = PLACE_FIRST;
  self->n_before_list = self->cursor.n_objects;
  return TRUE;
}

static void
read_rows (Parser *self, GstRowJsonScanner *scanner)
{
  for (;;) {
    char *record = gst_row_block_reserve (&self->records, sizeof (GstRowRecord));

    if (!read_row (self, scanner, &self->cursor, (GstRowRecord *) record)) {
      if (enter_next_list (self, scanner))
        continue;
      break;
    }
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

  if (self->cursor.n_objects == self->n_rows && self->envelope == NULL)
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
  if (self->cursor.place != PLACE_ENVELOPE &&
      first_line < gst_row_text_line_at (text, scanner->fault_at))
    gst_row_error_prepend (
        error, "in the object from line %" G_GUINT64_FORMAT ", ", first_line);
  else if (is_in_array (self->cursor.place))
    gst_row_error_prepend (error, "at element %" G_GUINT64_FORMAT " of the array, ",
        self->cursor.n_objects - self->n_before_list + 1);
  gst_row_text_locate (text, scanner->fault_at, error);
}

/* The input has ended, and @text is the rest that holds no whole row. */
static GstRowBatch *
finish (Parser *self, const GstRowText *text, GError **error)
{
  if (self->cursor.place == PLACE_ENVELOPE &&
      !gst_row_json_envelope_finish (self->envelope, text, self->may_be_empty, error))
    return NULL;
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

static gboolean
rule_out_wrapper (Parser *self, const GstRowText *text, GError **error)
{
  if (gst_row_json_wrapper_rule_out (&self->wrapper, text, error)) {
    self->may_be_wrapper = FALSE;
    gst_row_json_wrapper_clear (&self->wrapper);
    return TRUE;
  }
  /* A wrapper is no bad row to skip. */
  if (*error != NULL)
    self->cursor.place = PLACE_END;
  return FALSE;
}

static GstRowBatch *
parse (GstRowParser *parser, GstRowText *text, GError **error)
{
  Parser *self = (Parser *) parser;

  if (self->may_be_wrapper && !rule_out_wrapper (self, text, error))
    return NULL;
  if (self->envelope != NULL && self->cursor.n_objects == 0)
    gst_row_note_text (&text->findings, "json", "part");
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
  g_clear_pointer (&self->envelope, gst_row_json_envelope_free);
  gst_row_json_wrapper_clear (&self->wrapper);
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
    "If it wraps a list of rows, add #PATH to the input's name.", .copy = parser_copy,
    .ends_row = ends_row, .can_skip = can_skip, .measure_bad_row = measure_bad_row };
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
  Parser *self =
      (Parser *) make_parser (gst_row_json_fields_new (options->columns, error),
          options->member != NULL ? PLACE_ENVELOPE : PLACE_START, options->is_renamed);

  if (self == NULL)
    return NULL;
  if (options->member != NULL)
    self->envelope = gst_row_json_envelope_new (options->member);
  self->may_be_empty = options->may_be_empty;
  self->may_be_wrapper = options->refuses_wrapper && options->member == NULL;
  return &self->parent;
}
