/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/parquet/number-text.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* A sign, 39 digits and a point fit. */
#define MAX_SIZE 48

/* Floats from 1e-4 to below 1e16 have no exponent. */
#define MIN_PLAIN_EXPONENT (-4)
#define MAX_PLAIN_EXPONENT 15

void
gst_row_scaled_write (__int128_t value, guint scale, GstRowBlock **out)
{
  char digits[2 * MAX_SIZE], *end = digits + MAX_SIZE, *start = end;
  char *to = gst_row_block_reserve (out, MAX_SIZE);
  __uint128_t size = value < 0 ? -(__uint128_t) value : (__uint128_t) value;

  for (; size > G_MAXUINT64; size /= 10)
    *--start = (char) ('0' + size % 10);
  for (guint64 rest = size; rest > 0 || end - start <= scale; rest /= 10)
    *--start = (char) ('0' + rest % 10);

  /* A copy of a fixed size is the fastest, and ends in the padding. */
  *to = '-';
  to += value < 0;
  memcpy (to, start, MAX_SIZE);
  to += end - start - scale;
  if (scale > 0) {
    *to++ = '.';
    memcpy (to, end - scale, MAX_SIZE);
    to += scale;
  }
  (*out)->size = to - (*out)->data;
}

/* Steele and White's method: digits are made until no neighbour of @significand, which
 * has
 * @shift binary places, is closer to them. @is_lowest says that it is a power of two,
 * whose lower neighbour is half as far. */
static void
write_plain (guint64 significand, guint shift, gboolean is_lowest, GstRowBlock **out)
{
  const __uint128_t one = (__uint128_t) 4 << shift;
  __uint128_t rest = (__uint128_t) significand * 4 & (one - 1), above = 2,
              below = 2 - is_lowest;
  char *to;
  int digit;

  gst_row_scaled_write ((__int128_t) significand >> shift, 0, out);
  if (rest == 0)
    return;
  to = gst_row_block_reserve (out, MAX_SIZE);
  *to++ = '.';
  do {
    rest *= 10;
    above *= 10;
    below *= 10;
    digit = (int) (rest >> (shift + 2));
    rest &= one - 1;
    *to++ = (char) ('0' + digit);
  } while (rest >= below && rest + above <= one);
  if (rest + above > one && (rest >= below || 2 * rest + digit % 2 > one))
    to[-1]++;
  (*out)->size = to - (*out)->data;
}

/* The text has no decimal mark, so that no locale matters. */
static gboolean
reads_back (guint64 digits, int exponent, double value, gboolean is_single)
{
  char text[MAX_SIZE];

  g_snprintf (text, sizeof text, "%" G_GUINT64_FORMAT "e%d", digits, exponent);
  return (is_single ? strtof (text, NULL) : strtod (text, NULL)) == value;
}

/* Tries more and more digits. Above a power of two there is more room than below it, so
 * digits that are rounded up may do where the nearest do not. */
static void
write_by_trial (double value, gboolean is_single, gboolean is_lowest, GstRowBlock **out)
{
  int n_digits = value < (is_single ? FLT_MIN : DBL_MIN) ? 1
      : is_single                                        ? FLT_DIG
                                                         : DBL_DIG;
  char text[MAX_SIZE], format[8];
  guint64 digits;
  int exponent;

  for (;; n_digits++) {
    const char *at = text;

    g_snprintf (format, sizeof format, "%%.%de", n_digits - 1);
    g_ascii_formatd (text, sizeof text, format, value);
    for (digits = 0; *at != 'e'; at++)
      digits = *at == '.' ? digits : 10 * digits + (*at - '0');
    exponent = (int) g_ascii_strtoll (at + 1, NULL, 10);
    if (reads_back (digits, exponent - n_digits + 1, value, is_single) ||
        (is_lowest && reads_back (++digits, exponent - n_digits + 1, value, is_single)))
      break;
  }
  for (; digits % 10 == 0; digits /= 10)
    n_digits--;

  if (exponent < MIN_PLAIN_EXPONENT || exponent > MAX_PLAIN_EXPONENT) {
    gst_row_scaled_write (digits, n_digits - 1, out);
    gst_row_block_append (out, text, g_snprintf (text, sizeof text, "e%+03d", exponent));
    return;
  }
  for (; n_digits <= exponent; n_digits++)
    digits *= 10;
  gst_row_scaled_write (digits, n_digits - 1 - exponent, out);
}

void
gst_row_float_write (double value, gboolean is_single, GstRowBlock **out)
{
  const int n_bits = is_single ? FLT_MANT_DIG : DBL_MANT_DIG;
  const double limit = (double) ((guint64) 1 << n_bits);
  double fraction;
  int exponent;

  if (isnan (value)) {
    gst_row_block_append (out, "NaN", strlen ("NaN"));
    return;
  }
  if (signbit (value))
    gst_row_block_append_byte (out, '-');
  value = fabs (value);
  fraction = frexp (value, &exponent);
  if (isinf (value)) {
    gst_row_block_append (out, "Infinity", strlen ("Infinity"));
  } else if (value == 0 || (value >= 1e-4 && value < limit)) {
    write_plain ((guint64) (fraction * limit), n_bits - exponent, fraction == 0.5, out);
  } else {
    write_by_trial (value, is_single, fraction == 0.5, out);
  }
}
