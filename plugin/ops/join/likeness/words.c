/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/likeness/words.h"

/* No more of a cell is looked at, even if it is all punctuation. */
#define MAX_CELL_SIZE 4096

/* Lower-case letters that Unicode does not decompose. */
static const struct {
  gunichar letter;
  char plain[3];
} plain_letters[] = {
  { 0xdf, "ss" },
  { 0xe6, "ae" },
  { 0xf0, "d" },
  { 0xf8, "o" },
  { 0xfe, "th" },
  { 0x111, "d" },
  { 0x127, "h" },
  { 0x131, "i" },
  { 0x142, "l" },
  { 0x14b, "n" },
  { 0x153, "oe" },
  { 0x167, "t" },
  { 0x3c2, "\u03c3" },
};

typedef struct {
  char *text;
  guint size;
} Writer;

/* Leaves room for the last space. */
static inline gboolean
has_room (const Writer *out, guint size)
{
  return out->size + size < GST_ROW_MAX_WORDS_SIZE;
}

static inline void
end_word (Writer *out)
{
  if (out->size > 0 && out->text[out->size - 1] != ' ')
    out->text[out->size++] = ' ';
}

static void
put_bytes (Writer *out, const char *bytes, guint size)
{
  if (!has_room (out, size))
    return;
  memcpy (out->text + out->size, bytes, size);
  out->size += size;
}

static inline void
put_ascii (Writer *out, guint c)
{
  if ((c | 0x20) - 'a' < 26 || c - '0' < 10) {
    if (has_room (out, 1))
      out->text[out->size++] = (char) (c | 0x20);
  } else if (c != '\'') {
    end_word (out);
  }
}

/* Accents, and the optional vowel points of Hebrew and Arabic. Other scripts' marks are
 * parts of their letters. */
static gboolean
is_accent (gunichar c)
{
  return c < 0x700 || (c >= 0x1ab0 && c < 0x2100) || c >= 0xfe00;
}

static void
put_decomposed (Writer *out, gunichar c)
{
  char bytes[6];

  if (c < 0x80) {
    put_ascii (out, c);
    return;
  }
  /* Apostrophes, and the stroke that stretches an Arabic word. */
  if (c == 0x2018 || c == 0x2019 || c == 0x2bb || c == 0x2bc || c == 0x640)
    return;
  switch (g_unichar_type (c)) {
    case G_UNICODE_FORMAT:
      return;
    case G_UNICODE_NON_SPACING_MARK:
    case G_UNICODE_SPACING_MARK:
    case G_UNICODE_ENCLOSING_MARK:
      if (is_accent (c))
        return;
      break;
    case G_UNICODE_DECIMAL_NUMBER:
      put_ascii (out, '0' + g_unichar_digit_value (c));
      return;
    default:
      if (!g_unichar_isalnum (c)) {
        end_word (out);
        return;
      }
  }
  c = g_unichar_tolower (c);
  for (guint i = 0; i < G_N_ELEMENTS (plain_letters) && c < 0x400; i++) {
    if (plain_letters[i].letter == c) {
      put_bytes (out, plain_letters[i].plain, strlen (plain_letters[i].plain));
      return;
    }
  }
  put_bytes (out, bytes, g_unichar_to_utf8 (c, bytes));
}

/* Joins @c to the character before it where Unicode has one for both, as for Hangul and
 * voiced kana. */
static gboolean
compose (Writer *out, gunichar c)
{
  char *last;
  gunichar both;

  if (c < 0x900 || out->size == 0)
    return FALSE;
  last = g_utf8_prev_char (out->text + out->size);
  if (!g_unichar_compose (g_utf8_get_char (last), c, &both))
    return FALSE;
  out->size = last - out->text;
  put_decomposed (out, both);
  return TRUE;
}

/* Returns the number of bytes used. */
static guint
put_character (Writer *out, const char *bytes, gsize size)
{
  gunichar c = g_utf8_get_char_validated (bytes, (gssize) size);
  gunichar parts[G_UNICHAR_MAX_DECOMPOSITION_LENGTH];
  gsize n_parts;

  if (c > 0x10ffff) {
    end_word (out);
    return 1;
  }
  /* The trade mark sign would decompose to letters, and the acute accent, which is typed
   * for an apostrophe, to a space. */
  if (c == 0x2122) {
    end_word (out);
  } else if (c != 0xb4) {
    n_parts = g_unichar_fully_decompose (c, TRUE, parts, G_N_ELEMENTS (parts));
    for (gsize i = 0; i < n_parts; i++)
      if (!compose (out, parts[i]))
        put_decomposed (out, parts[i]);
  }
  return g_utf8_skip[(guchar) bytes[0]];
}

void
gst_row_words_init (
    GstRowWords *self, const GstRowCell *cells, guint n_cells, GstRowBlock **scratch)
{
  Writer out = { self->text, 0 };
  guint64 hash = 0;

  for (guint i = 0; i < n_cells; i++) {
    GstRowCell cell = gst_row_cell_plain (cells[i], scratch);
    guint size = MIN (cell.size, MAX_CELL_SIZE);

    if (gst_row_cell_is_null (cell) || size == 0)
      continue;
    hash = hash * gst_row_likeness_seed.words[0] +
        gst_row_hash_bytes (cell.bytes, cell.size, &gst_row_likeness_seed);
    for (guint at = 0; at < size && has_room (&out, 1);) {
      if (G_LIKELY ((guchar) cell.bytes[at] < 0x80))
        put_ascii (&out, cell.bytes[at++]);
      else
        at += put_character (&out, cell.bytes + at, cell.size - at);
    }
    end_word (&out);
  }
  memcpy (self->hash, &hash, sizeof hash);
  self->size = out.size;
}

void
gst_row_tokens_init (GstRowTokens *self, const GstRowWords *words)
{
  const char *end = words->text + words->size;
  guint n_tokens = 0, n_chars = 0, start = 0;
  guint32 hash = 0;
  gunichar last = ' ';

  for (const char *at = words->text; at < end;) {
    gunichar c = gst_row_words_next_char (&at);

    if (last != ' ' &&
        (c == ' ' || (c <= '9') != (last <= '9') || gst_row_is_syllable (c) ||
            gst_row_is_syllable (last))) {
      self->tokens[n_tokens++] = (GstRowToken){ hash, start, n_chars - start };
      start = n_chars;
      hash = 0;
    }
    if (c != ' ') {
      self->chars[n_chars++] = c;
      hash = ((hash << 13 | hash >> 19) ^ c) * 0x9e3779b1;
    }
    last = c;
  }
  self->n_tokens = n_tokens;
  self->n_chars = n_chars;
}
