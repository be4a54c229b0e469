/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "value/value-order.h"

GstRowCell
gst_row_order_append_prefix (
    GstRowOrder order, GstRowCell cell, GTimeZone *zone, GstRowBlock **out)
{
  const guint reading = 2 - order % 2;
  const GstRowKeyType type = order < GST_ROW_ORDER_DMY_DATES ? GST_ROW_KEY_TYPE_NUMBER
                                                             : GST_ROW_KEY_TYPE_TIMESTAMP;
  GstRowCell value = gst_row_cell_trim (cell);

  /* A merge sees only the text. */
  value.spelling = GST_ROW_SPELLING_TEXT;
  if (value.size == 0 ||
      !gst_row_value_append_key (type, value,
          &(GstRowNotation){ reading, reading, .zone = zone }, NULL, out, NULL))
    gst_row_append_misfit_mark (cell, out);
  else if (type == GST_ROW_KEY_TYPE_NUMBER && gst_row_text_is_plain_integer (cell))
    cell.size = 0;
  return cell;
}

gboolean
gst_row_texts_order_as_values (GstRowCell a, GstRowCell b)
{
  gboolean is_date =
      a.size >= GST_ROW_ISO_DATE_SIZE && a.bytes[4] == '-' && a.bytes[7] == '-';
  guint n_marks = 0;
  gsize i = 0;

  if (a.size != b.size)
    return FALSE;
  if (is_date && gst_row_text_starts_like_iso_date (a.bytes) &&
      gst_row_text_starts_like_iso_date (b.bytes))
    i = GST_ROW_ISO_DATE_SIZE;
  for (; i < a.size; i++) {
    const char byte = a.bytes[i];

    if (gst_row_is_digit (byte) && gst_row_is_digit (b.bytes[i]))
      continue;
    if (byte != b.bytes[i] ||
        (is_date ? (i < GST_ROW_ISO_DATE_SIZE ? i != 4 && i != 7
                                              : strchr (" T:.Z", byte) == NULL)
                 : byte != '.' || n_marks++ > 0))
      return FALSE;
  }
  return TRUE;
}
