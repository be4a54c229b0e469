/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/xlsx/xml-scan.h"

#include "formats/xlsx/rich-text.h"

gboolean
gst_row_xml_skip_attribute (const char **at)
{
  const char *end = *at + 1;

  if (**at != ' ' || !g_ascii_isalpha (*end))
    return FALSE;
  while (g_ascii_isalnum (*end) || *end == ':')
    end++;
  if (!gst_row_xml_skip (&end, "=\""))
    return FALSE;
  for (; *end != '"'; end++)
    if ((guchar) *end < ' ' || *end == '<' || *end == '&')
      return FALSE;
  *at = end + 1;
  return TRUE;
}

/* Returns the character, or 0. */
static gunichar
scan_reference (const char **at)
{
  static const struct {
    const char *name;
    char character;
  } entities[] = { { "&amp;", '&' }, { "&lt;", '<' }, { "&gt;", '>' }, { "&quot;", '"' },
    { "&apos;", '\'' } };
  guint code;

  for (guint i = 0; i < G_N_ELEMENTS (entities); i++)
    if (gst_row_xml_skip (at, entities[i].name))
      return entities[i].character;
  if (!gst_row_xml_skip (at, "&#") || !gst_row_xml_scan_index (at, &code) ||
      !gst_row_xml_skip (at, ";"))
    return 0;
  return code == '\t' || code == '\n' || code == '\r' ||
          (code >= ' ' && g_unichar_validate (code) && (code | 1) != 0xffff)
      ? code
      : 0;
}

gboolean
gst_row_xml_scan_text (const char **at, GString *out)
{
  const char *from = *at;
  char *to = out->str;

  for (guchar byte; (byte = *from) != '<';) {
    gunichar character;

    if (G_LIKELY (byte >= ' ' && byte != '&' && byte != ']') || byte == '\n' ||
        byte == '\t' || (byte == ']' && memcmp (from, "]]>", 3) != 0)) {
      *to++ = *from++;
    } else if (byte == '\r') {
      *to++ = '\n';
      from += from[1] == '\n' ? 2 : 1;
    } else {
      *at = from;
      if ((character = scan_reference (at)) == 0)
        return FALSE;
      to += g_unichar_to_utf8 (character, to);
      from = *at;
    }
  }
  *to = '\0';
  out->len = to - out->str;
  *at = from;
  return TRUE;
}

gboolean
gst_row_xml_scan_string (const char **at, GString *out)
{
  if (!(gst_row_xml_skip (at, "<t>") ||
          gst_row_xml_skip (at, "<t xml:space=\"preserve\">")) ||
      !gst_row_xml_scan_text (at, out))
    return FALSE;
  gst_row_rich_text_unescape (out, 0);
  return gst_row_xml_skip (at, "</t>");
}
