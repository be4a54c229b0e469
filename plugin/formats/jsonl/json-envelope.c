/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* White space is skipped in all states but STRING. A closing bracket leads to NEXT, or
 * after the outermost to PAGE.
 *
 * PAGE    { or [ -> FIRST
 * FIRST   a closing bracket; else as after a comma
 * NAME    a name and a colon -> VALUE
 * VALUE   { or [ -> FIRST    a quote -> STRING    any other value -> NEXT
 * STRING  a quote -> NEXT
 * NEXT    a closing bracket; a comma -> NAME, VALUE or, in an array of pages, PAGE
 *
 * The functions that read a token return the offset after it, or 0 with nothing changed.
 */
#include "formats/jsonl/json-envelope.h"

#include "formats/jsonl/json-path.h"

/* A longer path is not suggested. */
#define MAX_TRAIL_SIZE 1024
#define NO_TRAIL (-1)

typedef enum {
  STATE_PAGE,
  STATE_FIRST,
  STATE_NAME,
  STATE_VALUE,
  STATE_STRING,
  STATE_NEXT,
} State;

typedef struct {
  gssize step;       /* on the path */
  gssize trail_size; /* how much of the trail leads there; NO_TRAIL within an array */
} Position;

typedef struct {
  Position position;
  char closer;
} Level;

struct _GstRowJsonEnvelope {
  GstRowJsonPath *path; /* or NULL */
  char *quoted_path;
  State state;
  Level levels[GST_ROW_JSON_MAX_DEPTH];
  guint depth;
  guint page_depth; /* 1 in an array of pages */
  Position value;   /* of the next one */
  GString *trail;   /* the path of the latest member */
  GstRowBlock *scratch;
  GstRowJsonLists *lists;
  guint list_depth;  /* of the latest of those while it is open, and else 0 */
  guint64 list_size; /* so far */
  char found;        /* the first byte of this page's value at the path, or 0 */
  gboolean has_text;
  gboolean has_pages; /* whole ones */
  gboolean has_list;  /* at the path, in any page */
  GstRowJsonEvent event;
};

static const Position nowhere = { GST_ROW_JSON_OFF_PATH, NO_TRAIL };

static GError *
explain_lack (const GstRowJsonEnvelope *self, GstRowError code)
{
  const char *instead = self->found == '\0' ? ""
      : self->found == 'n'                  ? ", only null"
      : self->found == '{'                  ? ", but an object"
                                            : ", but a single value";
  g_autofree char *lists = gst_row_json_lists_describe (self->lists);
  g_autofree char *advice = lists != NULL
      ? g_strdup_printf ("The object has %s.", lists)
      : g_strdup (self->page_depth > 0 && !self->has_pages
                ? "The input is an array. If that holds the rows, leave out the path."
                : "The object has no list at all. Check that it is not a report of an error.");
  GError *error = NULL;

  gst_row_error_set (
      &error, code, "there is no list at %s%s.\n%s", self->quoted_path, instead, advice);
  return error;
}

static gsize
open_level (GstRowJsonEnvelope *self, GstRowJsonScanner *scanner, gsize at)
{
  if (self->depth == GST_ROW_JSON_MAX_DEPTH)
    return gst_row_json_fail_on_depth (scanner, at);
  self->levels[self->depth++] =
      (Level){ self->value, scanner->scan.text[at] == '[' ? ']' : '}' };
  self->state = STATE_FIRST;
  return at + 1;
}

static gsize
close_level (GstRowJsonEnvelope *self, GstRowJsonScanner *scanner, gsize at)
{
  if (self->depth == self->list_depth) {
    gst_row_json_lists_set_size (self->lists, self->list_size);
    self->list_depth = 0;
  }
  if (self->depth == self->page_depth + 1) {
    if (self->path == NULL) {
      self->event = GST_ROW_JSON_PAGE_END;
    } else if (self->found != '[' && self->found != 'n') {
      scanner->fault = explain_lack (
          self, self->has_pages ? GST_ROW_ERROR_FORMAT : GST_ROW_ERROR_SETTINGS);
      scanner->fault_at = at;
      return 0;
    }
    self->has_pages = TRUE;
  }
  self->state = --self->depth > 0 ? STATE_NEXT : STATE_PAGE;
  return at + 1;
}

static gsize
read_page_start (GstRowJsonEnvelope *self, GstRowJsonScanner *scanner, gsize at)
{
  const char *text = scanner->scan.text + at;

  /* Concatenated files may each start with one. */
  if (self->depth == 0 && memcmp (text, GST_ROW_JSON_BYTE_ORDER_MARK, 3) == 0)
    return at + 3 < scanner->scan.size ? at + 3 : 0;
  if (*text != '{' && (*text != '[' || self->depth > 0))
    return gst_row_json_fail_expecting (
        scanner, at, "an object that has the list of rows");

  self->has_text = TRUE;
  self->page_depth = self->depth + (*text == '[');
  self->value = *text == '[' ? nowhere : (Position){ 0, 0 };
  self->found = '\0';
  gst_row_json_lists_reset (self->lists);
  return open_level (self, scanner, at);
}

static gssize
extend_trail (GstRowJsonEnvelope *self, gssize size, GstRowCell name)
{
  if (size == NO_TRAIL || size + name.size > MAX_TRAIL_SIZE)
    return NO_TRAIL;
  g_string_truncate (self->trail, size);
  if (self->depth > self->page_depth + 1)
    g_string_append_c (self->trail, '.');
  gst_row_json_path_append_name (self->trail, name);
  return (gssize) self->trail->len;
}

static gsize
read_name (GstRowJsonEnvelope *self, GstRowJsonScanner *scanner, gsize at)
{
  const Position *object = &self->levels[self->depth - 1].position;
  GstRowCell name = GST_ROW_CELL_ABSENT;
  const gsize end = gst_row_json_scan_name (scanner, at, &name);

  if (end == 0)
    return 0;
  self->value = nowhere;
  if (object->step >= 0 || object->trail_size != NO_TRAIL) {
    name = gst_row_cell_plain (name, &self->scratch);
    if (self->path != NULL)
      self->value.step = gst_row_json_path_follow (self->path, object->step, name);
    self->value.trail_size = extend_trail (self, object->trail_size, name);
  }
  if (self->value.step == GST_ROW_JSON_PATH_END && self->found != '\0')
    return gst_row_json_fail (scanner, at, GST_ROW_ERROR_FORMAT,
        "the object has %s twice.\n"
        "Rename one. If one has a dot in its name, put the names of the one to read in backticks.",
        self->quoted_path);
  self->state = STATE_VALUE;
  return end;
}

static gsize
read_value (GstRowJsonEnvelope *self, GstRowJsonScanner *scanner, gsize at)
{
  const char first = scanner->scan.text[at];
  const gboolean is_at_path = self->value.step == GST_ROW_JSON_PATH_END;
  gsize end = at + 1;
  GstRowCell unused;

  if (first == '[' && is_at_path) {
    self->event = GST_ROW_JSON_AT_ROWS;
    self->has_list = TRUE;
    self->state = STATE_NEXT;
  } else if (first == '[' || first == '{') {
    end = open_level (self, scanner, at);
  } else if (first == '"') {
    self->state = STATE_STRING;
  } else {
    /* A number that reaches the text's end may go on. */
    end = gst_row_json_scan_value (scanner, at, 1, &unused);
    if (end == 0 || end >= scanner->scan.size)
      return 0;
    self->state = STATE_NEXT;
  }
  if (is_at_path && end != 0)
    self->found = first;
  return end;
}

/* As far as the next escape. */
static gsize
read_string_part (GstRowJsonEnvelope *self, GstRowJsonScanner *scanner, gsize at)
{
  gsize end = gst_row_json_find_mark (scanner->scan.string_stops, at);

  if (end < scanner->scan.size && scanner->scan.text[end] == '"') {
    self->state = STATE_NEXT;
    return end + 1;
  }
  if (end > at)
    return MIN (end, scanner->scan.size);
  end = gst_row_json_scan_escape (scanner, at);
  return end <= scanner->scan.size ? end : 0;
}

static void
expect_part (GstRowJsonEnvelope *self)
{
  self->value = nowhere;
  if (self->depth == self->page_depth)
    self->state = STATE_PAGE;
  else
    self->state = self->levels[self->depth - 1].closer == '}' ? STATE_NAME : STATE_VALUE;
}

static gsize
read_first (GstRowJsonEnvelope *self, GstRowJsonScanner *scanner, gsize at)
{
  const Level *level = &self->levels[self->depth - 1];
  const char first = scanner->scan.text[at];

  if (level->closer == ']' && level->position.trail_size != NO_TRAIL) {
    gst_row_json_lists_add (self->lists, self->trail->str, first);
    self->list_depth = self->depth;
    self->list_size = 0;
  }
  if (first == level->closer)
    return close_level (self, scanner, at);
  expect_part (self);
  return at;
}

static gsize
read_next (GstRowJsonEnvelope *self, GstRowJsonScanner *scanner, gsize at)
{
  const char closer = self->levels[self->depth - 1].closer;

  if (scanner->scan.text[at] == closer)
    return close_level (self, scanner, at);
  if (scanner->scan.text[at] != ',')
    return gst_row_json_fail_expecting (
        scanner, at, closer == '}' ? "a comma or }" : "a comma or ]");
  expect_part (self);
  return at + 1;
}

static inline gsize
read_token (GstRowJsonEnvelope *self, GstRowJsonScanner *scanner, gsize at)
{
  switch (self->state) {
    case STATE_PAGE:
      return read_page_start (self, scanner, at);
    case STATE_FIRST:
      return read_first (self, scanner, at);
    case STATE_NAME:
      return read_name (self, scanner, at);
    case STATE_VALUE:
      return read_value (self, scanner, at);
    case STATE_STRING:
      return read_string_part (self, scanner, at);
    default:
      return read_next (self, scanner, at);
  }
}

GstRowJsonEvent
gst_row_json_envelope_read (
    GstRowJsonEnvelope *self, GstRowJsonScanner *scanner, gsize *at)
{
  for (self->event = GST_ROW_JSON_STOPPED; self->event == GST_ROW_JSON_STOPPED;) {
    const State state = self->state;
    gsize end;

    if (state != STATE_STRING)
      *at = gst_row_json_skip_space (scanner, *at);
    if (*at >= scanner->scan.size)
      break;
    /* FIRST may lead on without reading a byte, and that at the offset 0. */
    if ((end = read_token (self, scanner, *at)) == 0 && self->state == state)
      break;
    self->list_size += end - *at;
    *at = end;
  }
  if (self->list_depth > 0)
    gst_row_json_lists_set_size (self->lists, self->list_size);
  return self->event;
}

const GstRowJsonLists *
gst_row_json_envelope_get_lists (const GstRowJsonEnvelope *self)
{
  return self->lists;
}

gboolean
gst_row_json_envelope_finish (const GstRowJsonEnvelope *self, const GstRowText *text,
    gboolean may_be_empty, GError **error)
{
  if (self->depth > 0 || text->size > 0)
    return gst_row_fail (error, INCOMPLETE,
        "{input:%s}: the input ends before its %s is closed.\n"
        "It was probably cut off: export it again.",
        text->name, self->page_depth > 0 ? "array" : "object");
  if (!self->has_text && !may_be_empty)
    return gst_row_fail (error, INCOMPLETE,
        "{input:%s} is empty, and so has no list at %s.\n"
        "It was probably cut off: export it again.",
        text->name, self->quoted_path);
  /* Null stands for a page without rows, but by itself it is more likely a wrong path. */
  if (!self->has_pages || self->has_list)
    return TRUE;
  g_propagate_error (error, explain_lack (self, GST_ROW_ERROR_SETTINGS));
  return gst_row_error_prepend (error, "{input:%s}: ", text->name);
}

GstRowJsonEnvelope *
gst_row_json_envelope_new (const char *path)
{
  GstRowJsonEnvelope *self = g_new0 (GstRowJsonEnvelope, 1);

  if (path != NULL) {
    self->path = gst_row_json_path_new (path);
    self->quoted_path = gst_row_quote (path, -1);
  }
  self->trail = g_string_new (NULL);
  self->scratch = gst_row_block_new (0);
  self->lists = gst_row_json_lists_new ();
  return self;
}

void
gst_row_json_envelope_free (GstRowJsonEnvelope *self)
{
  g_clear_pointer (&self->path, gst_row_json_path_free);
  g_free (self->quoted_path);
  g_string_free (self->trail, TRUE);
  gst_row_owner_unref (self->scratch);
  gst_row_json_lists_free (self->lists);
  g_free (self);
}
