/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "value/scaled-parse.h"

#include "value/text-cursor.h"

#define N_WORDS (sizeof (GstRowWide) / sizeof (guint64))
#define FULL_FACTOR G_GUINT64_CONSTANT (1000000000000000000)

void
gst_row_wide_negate (GstRowWide words)
{
  gboolean carries = TRUE;

  for (guint i = 0; i < N_WORDS; i++) {
    words[i] = ~words[i] + carries;
    carries &= words[i] == 0;
  }
}

static void
multiply_and_add (GstRowWide words, guint64 factor, __uint128_t carry)
{
  for (guint i = 0; i < N_WORDS; i++, carry >>= 64) {
    carry += (__uint128_t) words[i] * factor;
    words[i] = carry;
  }
}

gboolean
gst_row_number_scale (
    const GstRowNumber *number, int precision, int scale, GstRowWide words)
{
  gint64 n_left = number->exponent + scale;
  guint64 group = 0, factor = 1;

  memset (words, 0, sizeof (GstRowWide));
  if (number->kind != GST_ROW_NUMBER_FINITE || n_left > precision)
    return number->kind == GST_ROW_NUMBER_ZERO;
  for (gsize i = 0; i < number->size || n_left > 0; i++) {
    int digit = i < number->size ? number->digits[i] : '0';

    if (!gst_row_is_digit ((char) digit))
      continue;
    if (n_left-- <= 0)
      return FALSE;
    group = 10 * group + (digit - '0');
    if ((factor *= 10) == FULL_FACTOR) {
      multiply_and_add (words, factor, group);
      group = 0;
      factor = 1;
    }
  }
  multiply_and_add (words, factor, group);
  if (number->is_negative)
    gst_row_wide_negate (words);
  return TRUE;
}

gint64
gst_row_number_count_places (const GstRowNumber *number, GstRowCell cell)
{
  const char *mark = memchr (
      cell.bytes, number->mark == GST_ROW_DECIMAL_MARK_COMMA ? ',' : '.', cell.size);
  gint64 n_digits = 0, n_written = 0;

  if (mark != NULL)
    n_written = (gint64) gst_row_cursor_count_digits (
        &(GstRowCursor){ mark + 1, cell.bytes + cell.size });
  if (number->kind != GST_ROW_NUMBER_FINITE)
    return n_written;
  for (gsize i = 0; i < number->size; i++)
    n_digits += gst_row_is_digit (number->digits[i]);
  return MAX (n_digits - number->exponent, n_written);
}
