/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/diff/number-spelling.h"

#include "value/text-cursor.h"

gboolean
gst_row_cell_is_code (GstRowCell cell)
{
  GstRowCursor cursor = gst_row_cursor_make (cell);
  gboolean has_plus;
  gsize n_digits;

  if (cell.spelling == GST_ROW_SPELLING_JSON)
    return FALSE;
  has_plus = gst_row_cursor_take (&cursor, "+");
  if (!has_plus)
    gst_row_cursor_take_minus (&cursor);
  if ((n_digits = gst_row_cursor_count_digits (&cursor)) == 0)
    return FALSE;
  if (n_digits > 1 && *cursor.at == '0')
    return TRUE;
  if (has_plus)
    return memchr (cell.bytes, '.', cell.size) == NULL &&
        memchr (cell.bytes, ',', cell.size) == NULL;
  cursor.at += n_digits;
  return gst_row_cursor_take (&cursor, "e") && gst_row_cursor_count_digits (&cursor) > 0;
}

GstRowCell
gst_row_cell_find_currency (GstRowCell cell)
{
  for (const char *at = cell.bytes, *end = at + cell.size; at < end; at++) {
    gunichar character;

    if (*at != '$' && (guchar) *at < 0xc0)
      continue;
    character = g_utf8_get_char_validated (at, end - at);
    if (g_unichar_validate (character) &&
        g_unichar_type (character) == G_UNICODE_CURRENCY_SYMBOL)
      return (GstRowCell){ at, g_utf8_next_char (at) - at, GST_ROW_SPELLING_TEXT };
  }
  return GST_ROW_CELL_NULL;
}
