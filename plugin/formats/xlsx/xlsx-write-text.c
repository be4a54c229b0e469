/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/xlsx/xlsx-write-text.h"

#define ESCAPE_SIZE (sizeof "_x0000_" - 1)

GstRowXlsxExtent
gst_row_xlsx_text_measure (GstRowCell text)
{
  GstRowXlsxExtent extent = { 0 };

  for (const char *at = text.bytes; at < text.bytes + text.size;
       at = g_utf8_next_char (at)) {
    gunichar character = (guchar) *at < 0x80 ? (guchar) *at : g_utf8_get_char (at);

    extent.n_units += 1 + (character > 0xffff);
    extent.width += 1 + (character >= 0x80 && g_unichar_iswide (character));
  }
  return extent;
}

/* Whether XML forbids the character at @at or, as with CR, would change it. */
static inline gboolean
is_unfit (const char *at)
{
  if ((guchar) *at == 0xef)
    return g_utf8_get_char (at) >= 0xfffe;
  return (guchar) *at < ' ' && *at != '\t' && *at != '\n';
}

/* Whether the underscore at @at would be read as the start of _xHHHH_, which LibreOffice
 * also takes with fewer digits. The last underscore may be the one that starts the next
 * character's escape. */
static gboolean
resembles_escape (const char *at, const char *end)
{
  const char *digits = at + strlen ("_x"), *after = digits;

  if (end - at < 2 || at[1] != 'x')
    return FALSE;
  while (after < end && after - digits < 4 && g_ascii_isxdigit (*after))
    after++;
  return after > digits && after < end && (*after == '_' || is_unfit (after));
}

void
gst_row_xlsx_text_write (GstRowCell text, GstRowBlock **out)
{
  const char *at = text.bytes, *end = text.bytes + text.size;
  char *to;

  if (at < end && (g_ascii_isspace (*at) || g_ascii_isspace (end[-1])))
    gst_row_xlsx_put (out, "<t xml:space=\"preserve\">");
  else
    gst_row_xlsx_put (out, "<t>");

  to = gst_row_block_reserve (out, text.size * ESCAPE_SIZE + 1);
  while (at < end) {
    if (*at == '&' || *at == '<' || *at == '>') {
      to = g_stpcpy (to, *at == '&' ? "&amp;" : *at == '<' ? "&lt;" : "&gt;");
      at++;
    } else if (is_unfit (at) || (*at == '_' && resembles_escape (at, end))) {
      to += g_snprintf (to, ESCAPE_SIZE + 1, "_x%04X_", g_utf8_get_char (at));
      at = g_utf8_next_char (at);
    } else {
      *to++ = *at++;
    }
  }
  (*out)->size = to - (*out)->data;
  gst_row_xlsx_put (out, "</t>");
}
