/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "value/text-cursor.h"

/* Reads the ten bytes of a date like 2025-03-31 as days from 1970-01-01. Years are
 * counted from March, so that a leap day is the last. */
static inline gboolean
gst_row_iso_date_read (const char *text, gint64 *day)
{
  static const guint8 lengths[] = { 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31 };
  static const guint16 starts[] = { 306, 337, 0, 31, 61, 92, 122, 153, 184, 214, 245,
    275 };
  guint32 year, month, of_month;
  guint64 pairs;

  if (!gst_row_text_starts_like_iso_date (text))
    return FALSE;
  /* Each byte gets the number that it makes with the next. */
  memcpy (&pairs, text, sizeof pairs);
  pairs = GUINT64_FROM_LE (pairs) & G_GUINT64_CONSTANT (0x000f0f000f0f0f0f);
  pairs = pairs * 10 + (pairs >> 8);
  year = (guint8) pairs * 100 + (guint8) (pairs >> 16);
  month = (guint8) (pairs >> 40) - 1;
  of_month = (text[8] - '0') * 10 + text[9] - '0' - 1;
  if (year == 0 || month >= 12 ||
      (of_month >= lengths[month] &&
          (month != 1 || of_month != 28 || year % (year % 100 == 0 ? 400 : 4) != 0)))
    return FALSE;
  year -= month < 2;
  *day = (gint64) (year * 1461 / 4 - year / 100 + year / 400 + starts[month] + of_month) -
      719468;
  return TRUE;
}
