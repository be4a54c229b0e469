/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "expr/text-functions.h"

#include "base/error.h"
#include "row/record.h"

#define MAX_PADDED_LENGTH 10000
#define NOT_A_CHARACTER ((gunichar) 0x110000)

/* Latin letters that Unicode does not decompose. */
static const struct {
  gunichar letter;
  const char *plain;
} strokes[] = { { 0xc6, "AE" }, { 0xd0, "D" }, { 0xd8, "O" }, { 0xde, "TH" },
  { 0xdf, "ss" }, { 0xe6, "ae" }, { 0xf0, "d" }, { 0xf8, "o" }, { 0xfe, "th" },
  { 0x110, "D" }, { 0x111, "d" }, { 0x126, "H" }, { 0x127, "h" }, { 0x131, "i" },
  { 0x141, "L" }, { 0x142, "l" }, { 0x152, "OE" }, { 0x153, "oe" }, { 0x1e9e, "SS" } };

/* Moves *@at past one character. */
static inline gunichar
take_character (GstRowCell text, gsize *at)
{
  const char *start = text.bytes + (*at)++;
  gunichar character = (guchar) *start;

  if (character < 0x80)
    return character;
  character = g_utf8_get_char_validated (start, text.bytes + text.size - start);
  if (character >= NOT_A_CHARACTER)
    return NOT_A_CHARACTER;
  *at = g_utf8_next_char (start) - text.bytes;
  return character;
}

static void
append_character (GstRowBlock **out, gunichar character)
{
  char bytes[6];

  gst_row_block_append (out, bytes, g_unichar_to_utf8 (character, bytes));
}

gsize
gst_row_text_count (GstRowCell text)
{
  gsize count = 0;

  for (gsize at = 0; at < text.size; count++)
    take_character (text, &at);
  return count;
}

gboolean
gst_row_text_is_utf8 (GstRowCell text)
{
  for (gsize at = 0; at < text.size;)
    if (take_character (text, &at) == NOT_A_CHARACTER)
      return FALSE;
  return TRUE;
}

GstRowCell
gst_row_text_slice (GstRowCell text, gint64 start, gint64 end)
{
  gsize first = 0, last;
  gint64 count = 0;

  for (; count < start && first < text.size; count++)
    take_character (text, &first);
  for (last = first; count < end && last < text.size; count++)
    take_character (text, &last);
  return (GstRowCell){ text.bytes + first, last - first, GST_ROW_SPELLING_TEXT };
}

/* Where the part that starts @at ends. */
static inline const char *
find_part_end (const char *at, const char *end, GstRowCell separator)
{
  const char *found = memmem (at, end - at, separator.bytes, separator.size);

  return found != NULL ? found : end;
}

static gint64
count_parts (GstRowCell text, GstRowCell separator)
{
  const char *at = text.bytes, *const end = at + text.size;
  gint64 count = 1;

  if (separator.size == 0)
    return (gint64) gst_row_text_count (text);
  for (; (at = find_part_end (at, end, separator)) < end; count++)
    at += separator.size;
  return count;
}

GstRowCell
gst_row_text_split (GstRowCell text, GstRowCell separator, gint64 place)
{
  const char *at = text.bytes, *const end = at + text.size;

  if (place < 0)
    place += count_parts (text, separator) + 1;
  if (separator.size == 0)
    return gst_row_text_slice (text, place - 1, place);
  for (; place > 0; place--) {
    const char *part_end = find_part_end (at, end, separator);

    if (place == 1)
      return (GstRowCell){ at, part_end - at, GST_ROW_SPELLING_TEXT };
    if (part_end == end)
      break;
    at = part_end + separator.size;
  }
  return (GstRowCell){ text.bytes, 0, GST_ROW_SPELLING_TEXT };
}

/* Flips the case of the 26 letters from @first on, eight bytes at a time, as far as @text
 * is ASCII. Returns how many bytes it has appended. */
static gsize
change_ascii_case (GstRowCell text, guchar first, GstRowBlock **out)
{
  const guint64 ones = G_GUINT64_CONSTANT (0x0101010101010101), tops = 0x80 * ones;
  char *changed = gst_row_block_reserve (out, text.size);
  guint64 others = 0;
  gsize at = 0;

  while (at < text.size && others == 0) {
    guint64 word;

    memcpy (&word, text.bytes + at, sizeof word);
    word = GUINT64_FROM_LE (word);
    others = word & tops;
    word ^=
        ((word + (0x80 - first) * ones) & ~(word + (0x80 - first - 26) * ones) & tops) >>
        2;
    word = GUINT64_TO_LE (word);
    memcpy (changed + at, &word, sizeof word);
    at += others == 0 ? 8 : __builtin_ctzll (others) / 8;
  }
  at = MIN (at, text.size);
  (*out)->size += at;
  return at;
}

void
gst_row_text_change_case (GstRowCell text, gboolean to_upper, GstRowBlock **out)
{
  const guchar first = to_upper ? 'a' : 'A';

  for (gsize at = change_ascii_case (text, first, out); at < text.size;) {
    guchar byte = text.bytes[at];
    gunichar character = take_character (text, &at);

    if (character < 0x80 || character == NOT_A_CHARACTER)
      gst_row_block_append_byte (
          out, (char) (byte >= first && byte < first + 26 ? byte ^ 0x20 : byte));
    else
      append_character (
          out, to_upper ? g_unichar_toupper (character) : g_unichar_tolower (character));
  }
}

/* The marks of other scripts, such as Devanagari's vowels, are no accents. */
static gboolean
is_accent (gunichar character)
{
  return character >= 0x300 && character <= 0x36f;
}

static void
append_unaccented (GstRowBlock **out, gunichar character)
{
  gunichar base, mark;

  while (g_unichar_decompose (character, &base, &mark) && (mark == 0 || is_accent (mark)))
    character = base;
  for (guint i = 0; i < G_N_ELEMENTS (strokes); i++) {
    if (strokes[i].letter == character) {
      gst_row_block_append (out, strokes[i].plain, strlen (strokes[i].plain));
      return;
    }
  }
  if (!is_accent (character))
    append_character (out, character);
}

void
gst_row_text_unaccent (GstRowCell text, GstRowBlock **out)
{
  for (gsize at = 0; at < text.size;) {
    char byte = text.bytes[at];
    gunichar character = take_character (text, &at);

    if (character < 0x80 || character == NOT_A_CHARACTER)
      gst_row_block_append_byte (out, byte);
    else
      append_unaccented (out, character);
  }
}

gboolean
gst_row_text_check_size (gsize size, GError **error)
{
  return size <= GST_ROW_MAX_ROW_SIZE ||
      gst_row_fail (error, LIMIT, "a text is larger than %zu MiB, which is the limit.",
          GST_ROW_MAX_ROW_SIZE >> 20);
}

gboolean
gst_row_text_append (GstRowCell text, GstRowBlock **out, GError **error)
{
  if (!gst_row_text_check_size ((*out)->size + text.size, error))
    return FALSE;
  gst_row_block_append (out, text.bytes, text.size);
  return TRUE;
}

gboolean
gst_row_text_replace (
    GstRowCell text, GstRowCell from, GstRowCell to, GstRowBlock **out, GError **error)
{
  const char *found;

  while (from.size > 0 &&
      (found = memmem (text.bytes, text.size, from.bytes, from.size)) != NULL) {
    gst_row_block_append (out, text.bytes, found - text.bytes);
    if (!gst_row_text_append (to, out, error))
      return FALSE;
    text.size -= found + from.size - text.bytes;
    text.bytes = found + from.size;
  }
  return gst_row_text_append (text, out, error);
}

gboolean
gst_row_text_pad (
    GstRowCell text, gint64 length, GstRowCell fill, GstRowBlock **out, GError **error)
{
  gint64 step = (gint64) gst_row_text_count (fill);

  if (length > MAX_PADDED_LENGTH)
    return gst_row_fail (error, LIMIT,
        "lpad() gives at most %d characters, which is the limit.", MAX_PADDED_LENGTH);
  for (gint64 lack = length - (gint64) gst_row_text_count (text); step > 0 && lack > 0;
       lack -= step) {
    GstRowCell part = gst_row_text_slice (fill, 0, lack);

    gst_row_block_append (out, part.bytes, part.size);
  }
  return gst_row_text_append (gst_row_text_slice (text, 0, length), out, error);
}
