/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The fast paths of number-write.h and date-write.h, which make eight digits at once.
 * Each returns the end of its text, and may overwrite GST_ROW_DIGITS_ROOM bytes from @to
 * on. */
#pragma once

#include <math.h>

#include "value/date-write.h"
#include "value/fixed-point.h"

#define GST_ROW_DIGITS_ROOM 48

/* The days of the years 1 to 9999. */
#define GST_ROW_FIRST_SHORT_DAY (-719162)
#define GST_ROW_LAST_SHORT_DAY 2932896

#define GST_ROW_EIGHT_DIGITS 100000000

/* A byte for each of the eight digits of @number, the first in the lowest. */
static inline guint64
gst_row_digits_spread (guint32 number)
{
  guint64 lanes = number / 10000 | (guint64) (number % 10000) << 32;
  guint64 upper = lanes * 10486 >> 20 & G_GUINT64_CONSTANT (0x0000007f0000007f);

  lanes = (lanes - 100 * upper) << 16 | upper;
  upper = lanes * 103 >> 10 & G_GUINT64_CONSTANT (0x000f000f000f000f);
  return (lanes - 10 * upper) << 8 | upper;
}

/* Writes the last @count of such @digits, which is at least one. */
static inline char *
gst_row_digits_put (char *to, guint64 digits, guint count)
{
  digits = (digits | G_GUINT64_CONSTANT (0x3030303030303030)) >> 8 * (8 - count);
  memcpy (to, &(guint64){ GUINT64_TO_LE (digits) }, sizeof digits);
  return to + count;
}

static inline guint
gst_row_digits_count (guint64 digits)
{
  return 8 - __builtin_ctzll (digits | G_GUINT64_CONSTANT (1) << 56) / 8;
}

static inline char *
gst_row_put_unsigned (char *to, guint64 number)
{
  const guint64 group = GST_ROW_EIGHT_DIGITS;
  guint64 digits;

  if (number < group) {
    digits = gst_row_digits_spread (number);
    return gst_row_digits_put (to, digits, gst_row_digits_count (digits));
  }
  digits = gst_row_digits_spread (
      number < group * group ? number / group : number / group / group);
  to = gst_row_digits_put (to, digits, gst_row_digits_count (digits));
  if (number >= group * group)
    to = gst_row_digits_put (to, gst_row_digits_spread (number / group % group), 8);
  return gst_row_digits_put (to, gst_row_digits_spread (number % group), 8);
}

static inline char *
gst_row_put_signed (char *to, gint64 number)
{
  *to = '-';
  return gst_row_put_unsigned (
      to + (number < 0), number < 0 ? -(guint64) number : (guint64) number);
}

/* @scale is from 1 to GST_ROW_FIXED_SHORT_DIGITS. */
static inline char *
gst_row_put_scaled (char *to, gint64 units, guint scale)
{
  const guint64 size = units < 0 ? -(guint64) units : (guint64) units;
  guint64 power;

  *to = '-';
  to += units < 0;
  if (size < GST_ROW_EIGHT_DIGITS && scale < 8) {
    const guint64 digits = gst_row_digits_spread (size);

    to = gst_row_digits_put (to, digits, MAX (gst_row_digits_count (digits), scale + 1)) -
        scale;
    *to = '.';
    return gst_row_digits_put (to + 1, digits, scale);
  }
  /* The power's 1 keeps the fraction's leading zeros, and makes way for the point. */
  power = (guint64) gst_row_powers_of_ten[scale];
  to = gst_row_put_unsigned (to, size / power);
  gst_row_put_unsigned (to, power + size % power);
  *to = '.';
  return to + 1 + scale;
}

/* Nothing for 0, or else a point and the fewest places. */
static inline char *
gst_row_put_fraction (char *to, guint32 nanosecond)
{
  guint64 digits;

  if (nanosecond == 0)
    return to;
  digits = gst_row_digits_spread (nanosecond / 10);
  *to = '.';
  gst_row_digits_put (to + 1, digits, 8);
  to[9] = (char) ('0' + nanosecond % 10);
  return nanosecond % 10 != 0 ? to + 10 : to + 9 - __builtin_clzll (digits) / 8;
}

/* NULL unless @value has at most nine digits before its point and six after it. No other
 * fifteen digits give the same double, so these are the fewest. A whole number ends in
 * ".0". */
static inline char *
gst_row_put_short_double (char *to, double value)
{
  const double size = fabs (value);
  guint64 millionths;

  if (!(size < 1e9) || (size < 1e-4 && size > 0))
    return NULL;
  millionths =
      (gint64) (size * 1e6 + 0.5); // NOLINT(bugprone-incorrect-roundings): tested below
  if ((double) (gint64) millionths / 1e6 != size)
    return NULL;
  *to = '-';
  to = gst_row_put_unsigned (to + (signbit (value) != 0), millionths / 1000000);
  if (millionths % 1000000 != 0)
    return gst_row_put_fraction (to, millionths % 1000000 * 1000);
  to[0] = '.';
  to[1] = '0';
  return to + 2;
}

/* For a short day. Years are counted from March, so that a leap day is the last. */
static inline char *
gst_row_put_date (char *to, gint32 day)
{
  const guint32 quarters = 4 * (day + 719468) + 3, century = quarters / 146097;
  const guint32 of_century = quarters % 146097 | 3, of_year = of_century % 1461 / 4;
  const guint32 months = (5 * of_year + 2) / 153, is_early = months >= 10;
  const guint32 year = 100 * century + of_century / 1461 + is_early;
  const guint64 digits = gst_row_digits_spread (10000 * year +
      100 * (months + 3 - 12 * is_early) + of_year - (153 * months + 2) / 5 + 1);

  gst_row_digits_put (to, digits, 8);
  to[4] = '-';
  gst_row_digits_put (to + 5, digits, 4);
  to[7] = '-';
  return gst_row_digits_put (to + 8, digits, 2);
}

/* For less than 100 hours. */
static inline char *
gst_row_put_clock (char *to, guint32 second, guint32 nanosecond)
{
  gst_row_digits_put (to,
      gst_row_digits_spread (
          second / 3600 * 1000000 + second / 60 % 60 * 1000 + second % 60),
      8);
  to[2] = to[5] = ':';
  return gst_row_put_fraction (to + 8, nanosecond);
}

/* NULL unless its day is short. */
static inline char *
gst_row_put_instant (char *to, GstRowInstant instant, gboolean has_zone)
{
  const gint64 first = (gint64) GST_ROW_FIRST_SHORT_DAY * GST_ROW_SECONDS_A_DAY;
  const guint64 second = (guint64) instant.second - first;

  if (second / GST_ROW_SECONDS_A_DAY > GST_ROW_LAST_SHORT_DAY - GST_ROW_FIRST_SHORT_DAY)
    return NULL;
  to = gst_row_put_date (
      to, (gint32) (second / GST_ROW_SECONDS_A_DAY) + GST_ROW_FIRST_SHORT_DAY);
  *to = ' ';
  to = gst_row_put_clock (to + 1, second % GST_ROW_SECONDS_A_DAY, instant.nanosecond);
  memcpy (to, "+00", sizeof "+00");
  return has_zone ? to + strlen ("+00") : to;
}
