/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/cell.h"

#include "base/quote.h"

const char gst_row_no_bytes[GST_ROW_PADDING];

static gsize
unescape_csv (const char *in, const char *end, char *out)
{
  char *start = out;

  while (in < end) {
    *out++ = *in;
    in += *in == '"' ? 2 : 1;
  }
  return out - start;
}

static gunichar
read_hex4 (const char *digits)
{
  gunichar value = 0;

  for (guint i = 0; i < 4; i++)
    value = value << 4 | g_ascii_xdigit_value (digits[i]);
  return value;
}

/* *@in is at the digits of a \u escape. */
static gunichar
read_code_point (const char **in, const char *end)
{
  gunichar high = read_hex4 (*in);
  const char *next = *in += 4;

  if ((high & 0xfc00) == 0xd800 && end - next >= 6 && next[0] == '\\' && next[1] == 'u') {
    gunichar low = read_hex4 (next + 2);

    if ((low & 0xfc00) == 0xdc00) {
      *in += 6;
      return 0x10000 + ((high & 0x3ff) << 10) + (low & 0x3ff);
    }
  }
  return high;
}

static gsize
unescape_json (const char *in, const char *end, char *out)
{
  static const char controls[128] = {
    ['b'] = '\b', ['f'] = '\f', ['n'] = '\n', ['r'] = '\r', ['t'] = '\t'
  };
  char *start = out;

  while (in < end) {
    char byte = *in++;

    if (byte != '\\')
      *out++ = byte;
    else if ((byte = *in++) == 'u')
      out += g_unichar_to_utf8 (read_code_point (&in, end), out);
    else
      *out++ = controls[byte & 0x7f] != 0 ? controls[byte & 0x7f] : byte;
  }
  return out - start;
}

gsize
gst_row_cell_unescape (GstRowCell cell, char *out)
{
  switch (cell.spelling) {
    case GST_ROW_SPELLING_CSV_ESCAPED:
      return unescape_csv (cell.bytes, cell.bytes + cell.size, out);
    case GST_ROW_SPELLING_JSON_ESCAPED:
      return unescape_json (cell.bytes, cell.bytes + cell.size, out);
    default:
      memcpy (out, cell.bytes, cell.size);
      return cell.size;
  }
}

static gboolean
starts_with_space (const char *text, const char *end)
{
  if ((guchar) *text < 0x80)
    return g_ascii_isspace (*text);
  return g_unichar_isspace (g_utf8_get_char_validated (text, end - text));
}

GstRowCell
gst_row_cell_trim (GstRowCell cell)
{
  const char *start = cell.bytes, *end = start + cell.size;

  if (cell.size > 0 && (gint8) *start > ' ' && (gint8) end[-1] > ' ')
    return cell;
  while (start < end && starts_with_space (start, end))
    start = g_utf8_next_char (start);
  while (start < end) {
    const char *last = end - 1;

    while (last > start && (*last & 0xc0) == 0x80)
      last--;
    if (!starts_with_space (last, end))
      break;
    end = last;
  }
  return (GstRowCell){ start, end - start, cell.spelling };
}

char *
gst_row_cell_describe (GstRowCell cell)
{
  g_autofree char *text = NULL;

  if (gst_row_cell_is_null (cell))
    return g_strdup ("null");
  text = g_malloc (cell.size + 1);
  return gst_row_quote (text, gst_row_cell_unescape (cell, text));
}
