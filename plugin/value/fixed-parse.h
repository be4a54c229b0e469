/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The fast path of number-parse.h: numbers like -12.50, as scaled integers. */
#pragma once

#include "value/fixed-point.h"
#include "value/notation.h"

/* What a column's cells may be like to need none of the rules in number-parse.h. */
typedef struct {
  char mark;           /* that they may have, or 0 for none */
  gboolean is_certain; /* that it is a decimal mark also in 1.234 */
} GstRowPlainForm;

/* As for gst_row_number_parse(). A cell of this form teaches @column nothing. */
static inline GstRowPlainForm
gst_row_plain_form_find (GstRowDecimalMark mark, const GstRowConvention *column)
{
  static const char marks[] = {
    [GST_ROW_DECIMAL_MARK_POINT] = '.', [GST_ROW_DECIMAL_MARK_COMMA] = ','
  };

  if (mark != GST_ROW_DECIMAL_MARK_AUTO)
    return (GstRowPlainForm){ marks[mark], TRUE };
  if (column == NULL)
    return (GstRowPlainForm){ '.', TRUE };
  if (column->is_mark_assumed)
    return (GstRowPlainForm){ 0 };
  return (GstRowPlainForm){ marks[column->decimal_mark] };
}

/* Both read @size digits, among which may be one @mark that is not the last. The first
 * takes one to eight at once, the first of them in the lowest byte of @word. */
static inline gboolean
gst_row_digits_read_word (
    guint64 word, gsize size, char mark, guint64 *units, guint *scale)
{
  const guint64 ones = G_GUINT64_CONSTANT (0x0101010101010101);
  guint64 others;

  word = (word ^ '0' * ones) << 8 * (8 - size);
  others = ((word + (0x80 - 10) * ones) | word) & 0x80 * ones;
  *scale = 0;
  if (others != 0) {
    const guint64 before = (others >> 7) - 1;

    *scale = __builtin_clzll (others) / 8;
    if ((others & (others - 1)) != 0 || *scale == 0 ||
        (char) (word >> 8 * (7 - *scale) ^ '0') != mark)
      return FALSE;
    word = (word & ~before << 8) | (word & before) << 8;
  }
  /* Each step joins neighbouring lanes. */
  word = word * (10 << 8 | 1) >> 8 & G_GUINT64_CONSTANT (0x00ff00ff00ff00ff);
  word = word * (100 << 16 | 1) >> 16 & G_GUINT64_CONSTANT (0x0000ffff0000ffff);
  *units = word * (G_GUINT64_CONSTANT (10000) << 32 | 1) >> 32;
  return TRUE;
}

static inline gboolean
gst_row_digits_read (
    const char *text, gsize size, char mark, guint64 *units, guint *scale)
{
  *units = *scale = 0;
  for (gsize i = 0; i < size; i++) {
    const guint8 digit = text[i] - '0';

    if (digit < 10)
      *units = 10 * *units + digit;
    else if (text[i] != mark || *scale > 0 || (*scale = size - 1 - i) == 0)
      return FALSE;
  }
  return TRUE;
}

/* FALSE unless @cell, which is padded, is a number of @form with up to 18 digits. */
G_ALWAYS_INLINE static inline gboolean
gst_row_fixed_parse_plain (GstRowFixed *self, GstRowCell cell, GstRowPlainForm form)
{
  const gboolean is_negative = cell.size > 0 && *cell.bytes == '-';
  const char *text = cell.bytes + is_negative;
  const gsize size = cell.size - is_negative;
  guint64 word, units;
  guint scale;

  memcpy (&word, text, sizeof word);
  if (cell.spelling == GST_ROW_SPELLING_JSON)
    form = (GstRowPlainForm){ '.', TRUE };
  if (size == 0 || size > GST_ROW_FIXED_SHORT_DIGITS ||
      !(size <= 8 ? gst_row_digits_read_word (
                        GUINT64_FROM_LE (word), size, form.mark, &units, &scale)
                  : gst_row_digits_read (text, size, form.mark, &units, &scale)) ||
      (form.mark == 0 && scale > 0) ||
      (scale == 3 && !form.is_certain && size < sizeof "999.999" && *text != '0'))
    return FALSE;
  self->units = is_negative ? -(gint64) units : (gint64) units;
  self->scale = scale;
  return TRUE;
}
