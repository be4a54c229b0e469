/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The key of a number is a lead byte and, if it is finite, its digits. The lead byte
 * encodes an exponent of ordinary size; a very large or small exponent follows it. A
 * negative number has the key of its magnitude with every bit flipped.
 *
 * Digits take half a byte each, as 1 to 10, and end with a zero half. So a number of up
 * to 29 digits fits the head of a GstRowKey.
 *
 * The key of a date is its day. That of a timestamp is its second, then the digits of its
 * fraction. */
#include "value/value-key.h"

#include "value/date-parse.h"
#include "value/duration-parse.h"
#include "value/key-layout.h"
#include "value/number-parse.h"
#include "value/text-cursor.h"
#include "value/time-zone.h"

#define MAX_SHORT_DIGITS 15 /* with their end, they fill a word */

/* Appends the first @size bytes of @word. */
static inline void
append_word (GstRowBlock **out, guint64 word, gsize size)
{
  word = GUINT64_TO_BE (word);
  memcpy (gst_row_block_reserve (out, sizeof word), &word, sizeof word);
  (*out)->size += size;
}

/* @value fits @size bytes. */
static inline void
append_signed (GstRowBlock **out, gint64 value, gsize size)
{
  append_word (
      out, ((guint64) value << (64 - 8 * size)) ^ G_GUINT64_CONSTANT (1) << 63, size);
}

/* Skips the separators in @text. */
static void
append_digits (GstRowBlock **out, const char *text, gsize size)
{
  guchar *packed = (guchar *) gst_row_block_reserve (out, size / 2 + 1);
  gsize count = 0;

  for (; count + 1 < size && gst_row_is_digit (text[count]) &&
       gst_row_is_digit (text[count + 1]);
       count += 2)
    packed[count / 2] = (text[count] - '0' + 1) << 4 | (text[count + 1] - '0' + 1);
  for (gsize i = count; i < size; i++) {
    if (!gst_row_is_digit (text[i]))
      continue;
    if (count % 2 == 0)
      packed[count / 2] = (text[i] - '0' + 1) << 4;
    else
      packed[count / 2] |= text[i] - '0' + 1;
    count++;
  }
  if (count % 2 == 0)
    packed[count / 2] = 0;
  (*out)->size += count / 2 + 1;
}

/* The fast path, for ids. Returns FALSE unless @cell is a few digits, not all zeros. */
static inline gboolean
append_short_integer (GstRowBlock **out, GstRowCell cell)
{
  guint64 digits = 0;
  guint n_digits, n_significant;

  if (cell.size > MAX_SHORT_DIGITS)
    return FALSE;
  for (guint i = 0; i < cell.size; i++) {
    if (!gst_row_is_digit (cell.bytes[i]))
      return FALSE;
    digits = digits << 4 | (cell.bytes[i] - '0');
  }
  if (digits == 0)
    return FALSE;

  n_digits = 16 - __builtin_clzll (digits) / 4;
  n_significant = n_digits - __builtin_ctzll (digits) / 4;
  gst_row_block_append_byte (out, (char) (LEAD_EXPONENT_ZERO + n_digits));
  append_word (out,
      (digits << (64 - 4 * n_digits)) +
          (G_GUINT64_CONSTANT (0x1111111111111111) << (64 - 4 * n_significant)),
      n_significant / 2 + 1);
  return TRUE;
}

static guchar
choose_lead (const GstRowNumber *number)
{
  switch (number->kind) {
    case GST_ROW_NUMBER_ZERO:
      return LEAD_ZERO;
    case GST_ROW_NUMBER_FINITE:
      return CLAMP (LEAD_EXPONENT_ZERO + number->exponent, LEAD_TINY, LEAD_HUGE);
    case GST_ROW_NUMBER_INFINITE:
      return LEAD_INFINITE;
    default:
      return LEAD_NAN;
  }
}

G_GNUC_NO_INLINE static gboolean
append_number (GstRowBlock **out, GstRowCell cell, GstRowDecimalMark mark,
    GstRowConvention *column, GError **error)
{
  gsize start = (*out)->size;
  GstRowNumber number;
  guchar lead;

  if (!gst_row_number_parse (&number, cell, mark, column, error))
    return FALSE;

  lead = choose_lead (&number);
  gst_row_block_append_byte (out, (char) lead);
  if (lead == LEAD_TINY || lead == LEAD_HUGE)
    append_signed (out, number.exponent, sizeof number.exponent);
  if (number.kind == GST_ROW_NUMBER_FINITE)
    append_digits (out, number.digits, number.size);
  if (number.is_negative)
    for (gsize i = start; i < (*out)->size; i++)
      (*out)->data[i] = (char) ~(*out)->data[i];
  return TRUE;
}

G_GNUC_NO_INLINE static gboolean
append_date_time (GstRowBlock **out, GstRowKeyType type, GstRowCell cell,
    const GstRowNotation *notation, GstRowConvention *column, GError **error)
{
  GstRowDateTime date_time;

  if (!gst_row_date_time_parse (&date_time, cell, notation->date_order, column, error))
    return FALSE;
  if (type == GST_ROW_KEY_TYPE_DATE) {
    append_signed (out, date_time.day, DAY_SIZE);
    return TRUE;
  }

  if (notation->zone != NULL &&
      !gst_row_date_time_localize (&date_time, notation->zone, cell, error))
    return FALSE;
  if (column != NULL) {
    guint forms = column->time_forms | gst_row_date_time_get_form (&date_time);

    if (G_UNLIKELY (gst_row_time_forms_clash (forms)))
      return gst_row_fail_on_mixed_zones (cell, date_time.has_zone, error);
    column->time_forms = forms;
  }
  append_signed (
      out, date_time.day * GST_ROW_SECONDS_A_DAY + date_time.second, SECOND_SIZE);
  append_digits (out, date_time.fraction, date_time.fraction_size);
  return TRUE;
}

G_GNUC_NO_INLINE static gboolean
append_duration (GstRowBlock **out, GstRowCell cell, GError **error)
{
  char text[GST_ROW_SECONDS_SIZE] = "";

  return gst_row_duration_parse (cell, text, &cell, error) &&
      append_number (out, cell, GST_ROW_DECIMAL_MARK_POINT, NULL, error);
}

const char *
gst_row_value_skip_time_key (GstRowKeyType type, const char *key)
{
  if (type == GST_ROW_KEY_TYPE_DATE)
    return key + DAY_SIZE;
  for (key += SECOND_SIZE; (*key & 0xf) != 0;)
    key++;
  return key + 1;
}

gboolean
gst_row_value_append_key (GstRowKeyType type, GstRowCell cell,
    const GstRowNotation *notation, GstRowConvention *column, GstRowBlock **out,
    GError **error)
{
  if (type == GST_ROW_KEY_TYPE_DURATION)
    return append_duration (out, cell, error);
  if (type != GST_ROW_KEY_TYPE_NUMBER)
    return append_date_time (out, type, cell, notation, column, error);
  return append_short_integer (out, cell) ||
      append_number (out, cell, notation->decimal_mark, column, error);
}
