/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The functions that skip something return its end, or NULL if it is bad. */
#include "value/json-walk.h"

#define MAX_DEPTH 512
#define UNICODE_ESCAPE_SIZE 6

static inline const char *
skip_space (const char *at, const char *end)
{
  while (at < end && (guchar) *at <= ' ' &&
      (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'))
    at++;
  return at;
}

/* The UTF-16 unit of the \u escape at @at, or -1. */
static int
read_unit (const char *at, const char *end)
{
  int unit = 0;

  if (end - at < UNICODE_ESCAPE_SIZE || at[0] != '\\' || at[1] != 'u')
    return -1;
  for (guint i = 2; i < UNICODE_ESCAPE_SIZE; i++) {
    if (!g_ascii_isxdigit (at[i]))
      return -1;
    unit = unit << 4 | g_ascii_xdigit_value (at[i]);
  }
  return unit;
}

/* One character, and so both halves of a surrogate pair. */
static const char *
skip_escape (const char *at, const char *end)
{
  const int unit = read_unit (at, end);

  if (unit < 0)
    return end - at > 1 && at[1] != '\0' && strchr ("\"\\/bfnrt", at[1]) ? at + 2 : NULL;
  at += UNICODE_ESCAPE_SIZE;
  if ((unit & 0xf800) != 0xd800)
    return at;
  return unit < 0xdc00 && (read_unit (at, end) & 0xfc00) == 0xdc00
      ? at + UNICODE_ESCAPE_SIZE
      : NULL;
}

/* The first quote, backslash or control character, or @end. */
static inline const char *
find_string_stop (const char *at, const char *end)
{
  const guint64 ones = G_MAXUINT64 / 0xff;

  for (; end - at >= (gssize) sizeof (guint64); at += sizeof (guint64)) {
    guint64 word, stops;

    memcpy (&word, at, sizeof word);
    word = GUINT64_FROM_LE (word);
    /* A byte borrows if it is less than what is subtracted. The lowest bit is exact. */
    stops = ((word ^ ones * '"') - ones) | ((word ^ ones * '\\') - ones) |
        (word - ones * ' ');
    if ((stops &= ~word & ones * 0x80) != 0)
      return at + __builtin_ctzll (stops) / 8;
  }
  while (at < end && *at != '"' && *at != '\\' && (guchar) *at >= ' ')
    at++;
  return at;
}

static inline const char *
read_string (const char *at, const char *end, GstRowCell *cell)
{
  *cell = (GstRowCell){ ++at, 0, GST_ROW_SPELLING_JSON_STRING };
  while ((at = find_string_stop (at, end)) < end) {
    if (G_LIKELY (*at == '"')) {
      cell->size = at - cell->bytes;
      return at + 1;
    }
    cell->spelling = GST_ROW_SPELLING_JSON_ESCAPED;
    if (*at != '\\' || (at = skip_escape (at, end)) == NULL)
      break;
  }
  return NULL;
}

static inline const char *
skip_digits (const char *start, const char *end)
{
  const char *at = start;

  while (at < end && *at >= '0' && *at <= '9')
    at++;
  return at > start ? at : NULL;
}

static const char *
skip_number (const char *at, const char *end)
{
  at += *at == '-';
  at = at < end && *at == '0' ? at + 1 : skip_digits (at, end);
  if (at != NULL && at < end && *at == '.')
    at = skip_digits (at + 1, end);
  if (at != NULL && at < end && (*at | 0x20) == 'e')
    at = skip_digits (at + 1 + (end - at > 1 && (at[1] == '+' || at[1] == '-')), end);
  return at;
}

/* The last three are not JSON, but Python writes them for floats. */
static const char *
skip_word (const char *at, const char *end)
{
  static const char *const words[] = { "null", "true", "false", "NaN", "Infinity",
    "-Infinity" };

  for (guint i = 0; i < G_N_ELEMENTS (words); i++)
    if (*at == *words[i] && (gsize) (end - at) >= strlen (words[i]) &&
        memcmp (at, words[i], strlen (words[i])) == 0)
      return at + strlen (words[i]);
  return NULL;
}

/* @at is at the opening bracket. */
static inline GstRowJsonWalk
enter (const char *at, const char *end, guint depth)
{
  GstRowJsonWalk walk = { skip_space (at + 1, end), end, *at == '[' ? ']' : '}', depth };

  if (walk.at < end && *walk.at == walk.closer) {
    walk.at++;
    walk.closer = 0;
  }
  return walk;
}

static const char *
skip_container (const char *at, const char *end, guint depth)
{
  GstRowJsonWalk walk = enter (at, end, depth);
  GstRowCell part;

  if (depth > MAX_DEPTH)
    return NULL;
  while (gst_row_json_walk_next (&walk, NULL, &part))
    continue;
  return walk.at;
}

static inline const char *
read_value (const char *at, const char *end, guint depth, GstRowCell *cell)
{
  const char *after;

  if (at == end)
    return NULL;
  if (*at == '"')
    return read_string (at, end, cell);
  if (*at == '{' || *at == '[')
    after = skip_container (at, end, depth + 1);
  else if ((after = skip_number (at, end)) == NULL)
    after = skip_word (at, end);
  if (after != NULL)
    *cell = *at == 'n' ? GST_ROW_CELL_NULL
                       : (GstRowCell){ at, after - at, GST_ROW_SPELLING_JSON };
  return after;
}

/* With its colon, and the white space around that. */
static inline const char *
read_name (const char *at, const char *end, GstRowCell *name)
{
  if (at == end || *at != '"' || (at = read_string (at, end, name)) == NULL)
    return NULL;
  at = skip_space (at, end);
  return at < end && *at == ':' ? skip_space (at + 1, end) : NULL;
}

gboolean
gst_row_json_walk_start (GstRowJsonWalk *self, GstRowCell value, char opener)
{
  const char *end = value.bytes + value.size, *at = skip_space (value.bytes, end);

  if (at == end || *at != opener)
    return FALSE;
  *self = enter (at, end, 1);
  return TRUE;
}

gboolean
gst_row_json_walk_next (GstRowJsonWalk *self, GstRowCell *name, GstRowCell *value)
{
  const char *at = self->at, *const end = self->end;
  GstRowCell unused;

  if (at == NULL)
    return FALSE;
  if (self->closer == 0) {
    if (self->depth == 1 && skip_space (at, end) < end)
      self->at = NULL;
    return FALSE;
  }

  self->at = NULL;
  if (self->closer == '}')
    at = read_name (at, end, name != NULL ? name : &unused);
  if (at == NULL || (at = read_value (at, end, self->depth, value)) == NULL ||
      (at = skip_space (at, end)) == end)
    return FALSE;
  if (*at == ',') {
    self->at = skip_space (at + 1, end);
  } else if (*at == self->closer) {
    self->at = at + 1;
    self->closer = 0;
  }
  return self->at != NULL;
}

/* The size of the text of @name if @path starts with it, and else -1. */
static gssize
match_name (GstRowCell name, const char *path, gsize path_size)
{
  const char *const end = name.bytes + name.size;
  gsize matched = 0;

  if (G_LIKELY (!gst_row_cell_is_escaped (name)))
    return name.size <= path_size && (name.size == 0 || *name.bytes == *path) &&
            memcmp (name.bytes, path, name.size) == 0
        ? (gssize) name.size
        : -1;
  for (const char *at = name.bytes, *next; at < end; at = next) {
    char text[2 * UNICODE_ESCAPE_SIZE];
    gsize size;

    next = *at == '\\' ? skip_escape (at, end) : at + 1;
    size = gst_row_cell_unescape ((GstRowCell){ at, next - at, name.spelling }, text);
    if (size > path_size - matched || memcmp (text, path + matched, size) != 0)
      return -1;
    matched += size;
  }
  return (gssize) matched;
}

gboolean
gst_row_json_find_field (
    GstRowCell value, const char *path, gsize path_size, GstRowCell *field)
{
  GstRowJsonWalk walk;
  GstRowCell name = GST_ROW_CELL_ABSENT, member = GST_ROW_CELL_ABSENT, inner;
  gssize longest = -1;

  *field = GST_ROW_CELL_ABSENT;
  if (!gst_row_json_walk_start (&walk, value, '{'))
    return TRUE;
  while (gst_row_json_walk_next (&walk, &name, &member)) {
    const gssize size = match_name (name, path, path_size);

    if (size <= longest)
      continue;
    if ((gsize) size == path_size) {
      *field = member;
      longest = size;
      /* A text has still to be checked to its end. */
      if (value.spelling == GST_ROW_SPELLING_JSON)
        return TRUE;
    } else if (path[size] == '.' && member.spelling == GST_ROW_SPELLING_JSON &&
        gst_row_json_find_field (member, path + size + 1, path_size - size - 1, &inner) &&
        inner.spelling != GST_ROW_SPELLING_ABSENT) {
      *field = inner;
      longest = size;
    }
  }
  return walk.at != NULL;
}
