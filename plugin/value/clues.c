/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "value/clues.h"

#include "base/error.h"
#include "value/date-parse.h"
#include "value/fixed-parse.h"
#include "value/number-parse.h"
#include "value/text-cursor.h"

/* The fast path: 0 unless @cell is like -12 or 12.5. It need not be padded. */
static inline guint
inspect_plain_number (GstRowCell cell)
{
  const gboolean is_negative = cell.size > 0 && *cell.bytes == '-';
  const char *text = cell.bytes + is_negative;
  const gsize size = cell.size - is_negative;
  gboolean is_plain;
  guint64 units;
  guint scale;

  if (size >= 4 && size <= 8) {
    guint32 halves[2];

    memcpy (&halves[0], text, 4);
    memcpy (&halves[1], text + size - 4, 4);
    is_plain = gst_row_digits_read_word (GUINT32_FROM_LE (halves[0]) |
            (guint64) GUINT32_FROM_LE (halves[1]) << 8 * (size - 4),
        size, '.', &units, &scale);
  } else {
    is_plain = size > 0 && gst_row_digits_read (text, size, '.', &units, &scale);
  }
  if (!is_plain || scale == 3)
    return 0;
  return GST_ROW_CLUE_NUMBER | (scale > 0 ? GST_ROW_CLUE_POINT : 0);
}

static guint
inspect_number (GstRowCell cell)
{
  GstRowConvention shown = { .doubts_point = TRUE };
  GstRowNumber number;

  if (!gst_row_number_parse (&number, cell, GST_ROW_DECIMAL_MARK_AUTO, &shown, NULL))
    return shown.has_refused ? GST_ROW_CLUE_NUMBER | GST_ROW_CLUE_EITHER_MARK : 0;
  return GST_ROW_CLUE_NUMBER | number.mark * GST_ROW_CLUE_POINT;
}

static guint
inspect_date (GstRowCell cell)
{
  GstRowConvention shown = { 0 };
  GstRowDateTime time;
  guint clues = GST_ROW_CLUE_DATE;

  if (gst_row_date_time_parse (&time, cell, GST_ROW_DATE_ORDER_AUTO, &shown, NULL))
    clues |= shown.date_order * GST_ROW_CLUE_DMY;
  else if (gst_row_date_time_parse (&time, cell, GST_ROW_DATE_ORDER_DMY, NULL, NULL) ||
      gst_row_date_time_parse (&time, cell, GST_ROW_DATE_ORDER_MDY, NULL, NULL))
    clues |= GST_ROW_CLUE_EITHER_ORDER;
  else
    return 0;
  return clues | (time.has_zone ? GST_ROW_CLUE_ZONED : GST_ROW_CLUE_ZONELESS);
}

guint
gst_row_cell_find_clues (GstRowCell cell)
{
  guint clues = inspect_plain_number (cell);
  gsize first_digit = 0;

  if (clues != 0)
    return clues;
  while (first_digit < cell.size && !gst_row_is_digit (cell.bytes[first_digit]))
    first_digit++;
  if (first_digit == cell.size)
    return 0;
  /* The name of a month or a day has three letters or more. */
  if (first_digit < 3 && g_ascii_isalpha (*cell.bytes))
    return GST_ROW_CLUE_CODE;
  if ((clues = inspect_number (cell)) == 0)
    clues = inspect_date (cell);
  return clues != 0 ? clues : GST_ROW_CLUE_CODE;
}

gboolean
gst_row_fail_on_contrary (
    GstRowCell cell, GstRowAspect aspect, guint earlier, GError **error)
{
  if (aspect == GST_ROW_ASPECT_DECIMAL_MARK)
    gst_row_number_fail_on_mark (cell, earlier != GST_ROW_DECIMAL_MARK_POINT, error);
  else
    gst_row_date_fail_on_order (cell, earlier != GST_ROW_DATE_ORDER_DMY, error);
  return gst_row_error_add_value (error, cell.bytes, cell.size);
}
