/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "value/number-write.h"

#include <float.h>
#include <math.h>

#include "value/binary-float.h"
#include "value/scaled-parse.h"

#define MAX_DIGITS 80
#define MAX_SIZE 48 /* of a float's text */

#define GROUP_DIGITS 18
#define GROUP G_GUINT64_CONSTANT (1000000000000000000)

/* Digits are put backwards, up to MAX_DIGITS. The rest is padding. */
typedef char Digits[MAX_DIGITS + 2 * GST_ROW_PADDING];

static inline char *
put_digits (char *end, guint64 number, int n_least)
{
  for (; number > 0 || n_least > 0; number /= 10, n_least--)
    *--end = (char) ('0' + number % 10);
  return end;
}

static inline char *
put_zeros (char *to, int count)
{
  for (; count > 0; count--)
    *to++ = '0';
  return to;
}

static inline void
write_with_point (
    gboolean is_negative, const char *digits, int count, int scale, GstRowBlock **out)
{
  char *to = gst_row_block_reserve (out, count + ABS (scale) + strlen ("-0."));
  int n_whole = CLAMP (count - scale, 0, count);

  *to = '-';
  to += is_negative;
  *to = '0';
  to = n_whole > 0 ? put_zeros (gst_row_copy_padded (to, digits, n_whole), -scale)
                   : to + 1;
  if (scale > 0) {
    *to = '.';
    to = gst_row_copy_padded (
        put_zeros (to + 1, scale - count), digits + n_whole, count - n_whole);
  }
  (*out)->size = to - (*out)->data;
}

void
gst_row_scaled_write (__int128_t value, int scale, GstRowBlock **out)
{
  __uint128_t size = value < 0 ? -(__uint128_t) value : (__uint128_t) value;
  Digits digits;
  char *end = digits + MAX_DIGITS, *start = end;

  for (; size > G_MAXUINT64; size /= GROUP)
    start = put_digits (start, size % GROUP, GROUP_DIGITS);
  start = put_digits (start, size, 0);
  write_with_point (value < 0, start, (int) (end - start), scale, out);
}

void
gst_row_wide_write (const guint8 *value, guint width, int scale, GstRowBlock **out)
{
  gboolean is_negative = value[width - 1] >= 0x80;
  GstRowWide words;
  Digits digits;
  char *end = digits + MAX_DIGITS, *start = end;

  memset (words, is_negative ? 0xff : 0, sizeof words);
  memcpy (words, value, width);
  if (is_negative)
    gst_row_wide_negate (words);
  while ((words[1] | words[2] | words[3]) != 0) {
    __uint128_t rest = 0;

    for (int i = G_N_ELEMENTS (words) - 1; i >= 0; i--) {
      rest = rest << 64 | words[i];
      words[i] = rest / GROUP;
      rest %= GROUP;
    }
    start = put_digits (start, rest, GROUP_DIGITS);
  }
  start = put_digits (start, words[0], 0);
  write_with_point (is_negative, start, (int) (end - start), scale, out);
}

/* Steele and White's method: digits are made until no neighbour of @significand, which
 * has @shift binary places, is closer to them. @is_lowest says that it is a power of two,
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

/* Tries more and more digits. Above a power of two there is more room than below it, so
 * digits that are rounded up may do where the nearest do not. */
static void
write_by_trial (double value, guint width, gboolean is_lowest, GstRowFloatStyle style,
    GstRowBlock **out)
{
  char text[MAX_SIZE], format[16];
  int n_digits = 1, exponent;
  guint64 digits;

  /* Fewer digits than these show as trailing zeros. */
  if (width == sizeof (double) && value >= DBL_MIN)
    n_digits = DBL_DIG;
  else if (width == sizeof (float) && value >= FLT_MIN)
    n_digits = FLT_DIG;
  for (;; n_digits++) {
    const char *at = text;

    g_snprintf (format, sizeof format, "%%.%de", n_digits - 1);
    g_ascii_formatd (text, sizeof text, format, value);
    for (digits = 0; *at != 'e'; at++)
      digits = *at == '.' ? digits : 10 * digits + (*at - '0');
    exponent = (int) g_ascii_strtoll (at + 1, NULL, 10);
    if (gst_row_float_compose (digits, exponent - n_digits + 1, width) == value ||
        (is_lowest &&
            gst_row_float_compose (++digits, exponent - n_digits + 1, width) == value))
      break;
  }
  for (; digits % 10 == 0; digits /= 10)
    n_digits--;

  if (exponent >= style.least && exponent <= style.most) {
    gst_row_scaled_write (digits, n_digits - 1 - exponent, out);
    return;
  }
  gst_row_scaled_write (digits, n_digits - 1, out);
  gst_row_block_append (out, text, g_snprintf (text, sizeof text, "e%+03d", exponent));
}

void
gst_row_float_write (double value, guint width, GstRowFloatStyle style, GstRowBlock **out)
{
  const int n_bits = width == sizeof (double) ? DBL_MANT_DIG
      : width == sizeof (float)               ? FLT_MANT_DIG
                                              : GST_ROW_HALF_BITS;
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
    write_by_trial (value, width, fraction == 0.5, style, out);
  }
}
