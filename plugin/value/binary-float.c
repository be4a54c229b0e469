/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "value/binary-float.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "value/fixed-point.h"
#include "value/text-cursor.h"

#define HALF_SIGN 0x8000
#define HALF_INFINITY 0x7c00
#define HALF_NAN 0x7e00
#define HALF_ONE 0x400 /* the hidden bit */
#define HALF_OVERFLOW 65520.0

/* The most that a double can have. */
#define MAX_DIGITS 767

/* So many fit 64 bits. */
#define SHORT_DIGITS 19

/* All of these, and all whole numbers below the last, are exact. */
static const double powers[DBL_DIG + 1] = { 1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8,
  1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15 };

/* To the even neighbour on a tie. @number is not negative. */
static gint64
round_to_whole (double number)
{
  gint64 whole = (gint64) number;
  double rest = number - (double) whole;

  return whole + (rest > 0.5 || (rest == 0.5 && whole % 2 == 1));
}

static double
from_half (guint16 half)
{
  int exponent = (half & HALF_INFINITY) / HALF_ONE, fraction = half % HALF_ONE;
  double size = ldexp (fraction + (exponent > 0 ? HALF_ONE : 0), MAX (exponent, 1) - 25);

  if ((half & HALF_INFINITY) == HALF_INFINITY)
    size = fraction == 0 ? INFINITY : NAN;
  return half & HALF_SIGN ? -size : size;
}

static guint16
to_half (double number)
{
  guint16 sign = signbit (number) ? HALF_SIGN : 0;
  double size = fabs (number);
  int exponent;

  if (!(size < HALF_OVERFLOW))
    return isnan (number) ? HALF_NAN : sign | HALF_INFINITY;
  frexp (MAX (size, 0x1p-14), &exponent);
  /* The hidden bit, and a carry from rounding, add to the exponent. */
  return sign |
      (guint16) ((exponent + 13L) * HALF_ONE +
          round_to_whole (ldexp (size, 11 - exponent)));
}

double
gst_row_float_load (const void *value, guint width)
{
  union {
    guint16 half;
    float single;
    double full;
  } any;

  memcpy (&any, value, width);
  if (width == sizeof (double))
    return any.full;
  return width == sizeof (float) ? any.single : from_half (any.half);
}

static double
narrow (double number, guint width)
{
  if (width == sizeof (double))
    return number;
  return width == sizeof (float) ? (float) number : from_half (to_half (number));
}

/* @text has no decimal mark, so that no locale matters. */
static double
read_text (const char *text, guint width)
{
  return width == sizeof (float) ? strtof (text, NULL)
                                 : narrow (strtod (text, NULL), width);
}

/* The quotient has 63 bits or more, and its lowest stands for the remainder, so that it
 * is rounded once. @digits is not 0. */
static double
divide_exactly (guint64 digits, guint64 divisor)
{
  const int shift = __builtin_clzll (digits) + 63 - __builtin_clzll (divisor);
  const __uint128_t dividend = (__uint128_t) digits << shift;
  const guint64 quotient = dividend / divisor;

  return ldexp (
      (double) (quotient | ((__uint128_t) quotient * divisor != dividend)), -shift);
}

double
gst_row_float_compose (guint64 digits, gint64 exponent, guint width)
{
  char text[48];

  /* Both operands are exact, so the division rounds correctly. */
  if ((double) digits < powers[DBL_DIG] && exponent <= 0 && exponent >= -DBL_DIG)
    return narrow ((double) digits / powers[-exponent], width);
  if (width == sizeof (double) && digits > 0 && exponent <= 0 &&
      exponent >= -SHORT_DIGITS)
    return divide_exactly (digits, (guint64) gst_row_powers_of_ten[-exponent]);
  g_snprintf (
      text, sizeof text, "%" G_GUINT64_FORMAT "e%" G_GINT64_FORMAT, digits, exponent);
  return read_text (text, width);
}

static gboolean
has_digits (double value, const char *digits, int count)
{
  char text[MAX_DIGITS + 16], format[16];

  g_snprintf (format, sizeof format, "%%.%de", count - 1);
  g_ascii_formatd (text, sizeof text, format, value);
  return text[0] == digits[0] && memcmp (text + 2, digits + 1, count - 1) == 0;
}

static gboolean
read_finite (const GstRowNumber *number, guint width, double *value)
{
  char text[MAX_DIGITS + 32];
  guint64 digits = 0;
  int count = 0;

  if (number->size > MAX_DIGITS)
    return FALSE;
  for (gsize i = 0; i < number->size; i++)
    if (gst_row_is_digit (number->digits[i]))
      digits = 10 * digits + ((text[count++] = number->digits[i]) - '0');
  if (count <= SHORT_DIGITS) {
    gint64 exponent = number->exponent - count;

    for (; exponent > 0 && number->exponent <= DBL_DIG; exponent--)
      digits *= 10;
    *value = gst_row_float_compose (digits, exponent, width);
  } else {
    g_snprintf (text + count, sizeof text - count, "e%" G_GINT64_FORMAT,
        number->exponent - count);
    *value = read_text (text, width);
  }
  if (*value == 0 || isinf (*value))
    return FALSE;
  return count <= DBL_DIG ||
      (count <= DBL_DECIMAL_DIG &&
          (number->exponent < count || number->exponent > DBL_DECIMAL_DIG + 3)) ||
      has_digits (*value, text, count);
}

gboolean
gst_row_float_store (
    const GstRowNumber *number, gboolean is_negative, guint width, void *value)
{
  double nearest = number->kind == GST_ROW_NUMBER_ZERO ? 0
      : number->kind == GST_ROW_NUMBER_NAN             ? NAN
                                                       : INFINITY;

  if (number->kind == GST_ROW_NUMBER_FINITE && !read_finite (number, width, &nearest))
    return FALSE;
  if (number->is_negative || (nearest == 0 && is_negative))
    nearest = -nearest;
  if (width == sizeof (double))
    memcpy (value, &nearest, sizeof nearest);
  else if (width == sizeof (float))
    memcpy (value, &(float){ (float) nearest }, sizeof (float));
  else
    memcpy (value, &(guint16){ to_half (nearest) }, sizeof (guint16));
  return TRUE;
}
