/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/arrow/arrow-float.h"

#include <float.h>
#include <math.h>

#include "value/text-cursor.h"

#define HALF_SIGN 0x8000
#define HALF_INFINITY 0x7c00
#define HALF_NAN 0x7e00
#define HALF_ONE 0x400 /* the hidden bit */
#define HALF_OVERFLOW 65520.0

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
gst_row_arrow_float_load (const void *value, guint width)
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

void
gst_row_arrow_float_store (double number, guint width, void *value)
{
  if (width == sizeof (double))
    memcpy (value, &number, sizeof number);
  else if (width == sizeof (float))
    memcpy (value, &(float){ (float) number }, sizeof (float));
  else
    memcpy (value, &(guint16){ to_half (number) }, sizeof (guint16));
}

static double
narrow (double number, guint width)
{
  if (width == sizeof (double))
    return number;
  return width == sizeof (float) ? (float) number : from_half (to_half (number));
}

/* Appends @digits with the point @n_places from their end. */
static void
write_with_point (gint64 digits, int n_places, GstRowBlock **out)
{
  char text[32], *end = text + sizeof text, *at = end;

  if (n_places == 0)
    *--at = '0';
  for (int i = 0; digits > 0 || i <= n_places; i++, digits /= 10) {
    if (i == n_places)
      *--at = '.';
    *--at = (char) ('0' + digits % 10);
  }
  gst_row_block_append (out, at, end - at);
}

/* The fast path, for prices and measurements. */
static gboolean
write_short (double size, guint width, GstRowBlock **out)
{
  double limit = width == sizeof (double) ? powers[DBL_DIG] : powers[width * 3 / 2];

  if (size != 0 && size < 1e-4)
    return FALSE;
  for (int n_places = 0; n_places <= DBL_DIG && size * powers[n_places] < limit;
       n_places++) {
    gint64 digits = round_to_whole (size * powers[n_places]);

    if (narrow ((double) digits / powers[n_places], width) == size) {
      write_with_point (digits, n_places, out);
      return TRUE;
    }
  }
  return FALSE;
}

/* @text is as 1.50e+16. */
static void
write_scientific (const char *text, GstRowBlock **out)
{
  const char *mark = strchr (text, 'e'), *end = mark;
  int n_places = -(int) g_ascii_strtoll (mark + 1, NULL, 10);
  gint64 digits = text[0] - '0';

  while (end > text + 1 && (end[-1] == '0' || end[-1] == '.'))
    end--;
  if (n_places > 4 || n_places <= -16) {
    gst_row_block_append (out, text, end - text);
    gst_row_block_append (out, mark, strlen (mark));
    return;
  }
  for (const char *at = text + 2; at < end; at++, n_places++)
    digits = digits * 10 + (*at - '0');
  for (; n_places < 0; n_places++)
    digits *= 10;
  write_with_point (digits, n_places, out);
}

void
gst_row_arrow_float_write (double number, guint width, GstRowBlock **out)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  double size = fabs (number);
  int n_digits = 1;

  if (signbit (number))
    gst_row_block_append_byte (out, '-');
  if (write_short (size, width, out))
    return;
  /* Fewer digits than these show as trailing zeros. */
  if (width == sizeof (double) && size >= DBL_MIN)
    n_digits = DBL_DIG;
  else if (width == sizeof (float) && size >= FLT_MIN)
    n_digits = FLT_DIG;
  for (;; n_digits++) {
    const char format[] = { '%', '.', (char) ('0' + (n_digits - 1) / 10),
      (char) ('0' + (n_digits - 1) % 10), 'e', '\0' };

    g_ascii_formatd (text, sizeof text, format, size);
    if (n_digits == DBL_DECIMAL_DIG ||
        narrow (g_ascii_strtod (text, NULL), width) == size)
      break;
  }
  write_scientific (text, out);
}

/* The fast path: both operands of the division are exact, so it rounds correctly. */
static gboolean
parse_short (GstRowCell cell, double *number)
{
  GstRowCursor cursor = gst_row_cursor_make (cell);
  gboolean is_negative = gst_row_cursor_take (&cursor, "-");
  gsize count = gst_row_cursor_count_digits (&cursor);

  if (count == 0 || cell.size > DBL_DIG)
    return FALSE;
  *number = (double) gst_row_cursor_read_digits (&cursor, count);
  if (gst_row_cursor_take (&cursor, ".")) {
    count = gst_row_cursor_count_digits (&cursor);
    *number *= powers[count];
    *number += (double) gst_row_cursor_read_digits (&cursor, count);
    *number /= powers[count];
  }
  *number = is_negative ? -*number : *number;
  return gst_row_cursor_is_done (&cursor);
}

gboolean
gst_row_arrow_float_parse (GstRowCell cell, GstRowBlock **scratch, double *number)
{
  char *text, *end;
  gint64 whole;

  if (parse_short (cell, number))
    return TRUE;
  text = memmove (gst_row_block_reserve (scratch, cell.size), cell.bytes, cell.size);
  text[cell.size] = '\0';
  *number = g_ascii_strtod (text, &end);
  if (end != text + cell.size || strpbrk (text, "xX(") != NULL)
    return FALSE;
  if (isinf (*number))
    return strpbrk (text, "iI") != NULL;

  /* An integer must not lose its last digit. Some databases pad a float with zeros. */
  return strpbrk (text, ".eE") != NULL || end[-1] == '0' ||
      !g_ascii_string_to_signed (text, 10, G_MININT64, G_MAXINT64, &whole, NULL) ||
      (__int128_t) *number == whole;
}
