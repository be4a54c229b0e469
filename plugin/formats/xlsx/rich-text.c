/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/xlsx/rich-text.h"

#define ESCAPE_SIZE (sizeof "_x000D_" - 1)

/* The UTF-16 unit of the escape that the C string @at starts with, or -1. */
static int
read_escape (const char *at)
{
  int unit = 0;

  if (at[0] != '_' || at[1] != 'x')
    return -1;
  for (guint i = 2; i < ESCAPE_SIZE - 1; i++) {
    if (!g_ascii_isxdigit (at[i]))
      return -1;
    unit = 16 * unit + g_ascii_xdigit_value (at[i]);
  }
  return at[ESCAPE_SIZE - 1] == '_' ? unit : -1;
}

/* The size of the one or two escapes of a character at @at, or 0 if there is none. */
static gsize
read_character (const char *at, gunichar *character)
{
  int unit = read_escape (at), low;

  if (unit < 0 || (unit & 0xfc00) == 0xdc00)
    return 0;
  *character = unit;
  if ((unit & 0xfc00) != 0xd800)
    return ESCAPE_SIZE;
  low = read_escape (at + ESCAPE_SIZE);
  if (low < 0 || (low & 0xfc00) != 0xdc00)
    return 0;
  *character = 0x10000 + ((unit & 0x3ff) << 10) + (low & 0x3ff);
  return 2 * ESCAPE_SIZE;
}

void
gst_row_rich_text_unescape (GString *text, gsize start)
{
  char *to = memchr (text->str + start, '_', text->len - start);

  if (to == NULL)
    return;
  for (const char *from = to; from < text->str + text->len;) {
    gunichar character;
    gsize size = read_character (from, &character);

    if (size > 0)
      to += g_unichar_to_utf8 (character, to);
    else
      *to++ = *from++;
    from += size;
  }
  g_string_truncate (text, to - text->str);
}

void
gst_row_rich_text_start (GstRowRichText *self, GstRowXml *xml, const char *name)
{
  if (g_str_equal (name, "t") && !self->is_phonetic) {
    xml->text = self->out;
    self->run_start = self->out->len;
  } else if (g_str_equal (name, "rPh")) {
    self->is_phonetic = TRUE;
  }
}

void
gst_row_rich_text_end (GstRowRichText *self, const char *name)
{
  if (g_str_equal (name, "t") && !self->is_phonetic) {
    gst_row_rich_text_unescape (self->out, MIN (self->run_start, self->out->len));
    self->run_start = self->out->len;
  } else if (g_str_equal (name, "rPh")) {
    self->is_phonetic = FALSE;
  }
}
