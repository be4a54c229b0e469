/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/quote.h"

#include <string.h>

#define MAX_QUOTED_CHARACTERS 80
#define MAX_LISTED 40

static void
append_visibly (GString *out, gunichar character)
{
  if (character == '"' || character == '\\')
    g_string_append_printf (out, "\\%c", (char) character);
  else if (character == '\n')
    g_string_append (out, "\\n");
  else if (character == '\r')
    g_string_append (out, "\\r");
  else if (character == '\t')
    g_string_append (out, "\\t");
  else if (!g_unichar_isprint (character) || character == 0xa0 || character == 0x2028 ||
      character == 0x2029)
    g_string_append_printf (out, "\\u%04x", character);
  else
    g_string_append_unichar (out, character);
}

char *
gst_row_quote (const char *text, gssize size)
{
  const char *end = text + (size < 0 ? strlen (text) : (gsize) size);
  GString *out = g_string_new ("\"");

  for (guint i = 0; text < end && i < MAX_QUOTED_CHARACTERS; i++) {
    gunichar character = g_utf8_get_char_validated (text, end - text);

    if (g_unichar_validate (character)) {
      append_visibly (out, character);
      text = g_utf8_next_char (text);
    } else {
      g_string_append_printf (out, "\\x%02x", (guchar) *text++);
    }
  }
  g_string_append (out, text < end ? "...\"" : "\"");
  return g_string_free (out, FALSE);
}

char *
gst_row_quote_list (const char *const *texts)
{
  GString *list = g_string_new (NULL);
  guint count = g_strv_length ((GStrv) texts);

  for (guint i = 0; i < MIN (count, MAX_LISTED); i++) {
    g_autofree char *quoted = gst_row_quote (texts[i], -1);

    g_string_append_printf (list, "%s%s", i > 0 ? ", " : "", quoted);
  }
  if (count > MAX_LISTED)
    g_string_append_printf (list, " and %u more", count - MAX_LISTED);
  return g_string_free (list, FALSE);
}
