/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/arrow/arrow-spell.h"

#include <math.h>

#include "formats/arrow/arrow-float.h"
#include "value/date-write.h"

#define N_WORDS 4 /* of the widest decimal */
#define GROUP_DIGITS 18
#define GROUP G_GUINT64_CONSTANT (1000000000000000000)

#define NANOSECONDS 1000000000

static void
append_text (GstRowBlock **out, const char *text)
{
  gst_row_block_append (out, text, strlen (text));
}

/* Writes at least @n_digits backwards from @end, and returns their start. */
static char *
put_digits (char *end, guint64 number, int n_digits)
{
  for (; number > 0 || n_digits > 0; number /= 10, n_digits--)
    *--end = (char) ('0' + number % 10);
  return end;
}

static void
append_digits (GstRowBlock **out, guint64 number, int n_digits)
{
  char text[20];
  const char *start = put_digits (text + sizeof text, number, n_digits);

  gst_row_block_append (out, start, text + sizeof text - start);
}

static void
append_signed (GstRowBlock **out, gint64 number)
{
  if (number < 0)
    gst_row_block_append_byte (out, '-');
  append_digits (out, number < 0 ? -(guint64) number : (guint64) number, 1);
}

gint64
gst_row_arrow_load_integer (const GstRowArrowType *type, const void *value)
{
  guint n_spare_bits = 64 - 8 * type->width;
  guint64 bits = 0;

  memcpy (&bits, value, type->width);
  if (type->kind == GST_ROW_ARROW_UNSIGNED)
    return (gint64) bits;
  return (gint64) (bits << n_spare_bits) >> n_spare_bits;
}

static void
spell_float (double number, guint width, GstRowBlock **out)
{
  if (isfinite (number))
    gst_row_arrow_float_write (number, width, out);
  else if (isnan (number))
    append_text (out, "\"NaN\"");
  else
    append_text (out, number > 0 ? "\"Infinity\"" : "\"-Infinity\"");
}

/* Writes the digits of @words, which it uses up, backwards from @end. */
static char *
put_wide_digits (char *end, guint64 words[N_WORDS])
{
  while ((words[1] | words[2] | words[3]) != 0) {
    __uint128_t rest = 0;

    for (int i = N_WORDS - 1; i >= 0; i--) {
      rest = rest << 64 | words[i];
      words[i] = rest / GROUP;
      rest %= GROUP;
    }
    end = put_digits (end, rest, GROUP_DIGITS);
  }
  return put_digits (end, words[0], 0);
}

static void
spell_decimal (const GstRowArrowType *type, const guint8 *value, GstRowBlock **out)
{
  gboolean is_negative = value[type->width - 1] >= 0x80, carries = TRUE;
  int n_places = MAX (type->scale, 0), n_digits, n_whole;
  guint64 words[N_WORDS];
  char text[80];
  const char *digits;

  memset (words, is_negative ? 0xff : 0, sizeof words);
  memcpy (words, value, type->width);
  for (guint i = 0; is_negative && i < N_WORDS; i++) {
    words[i] = ~words[i] + carries;
    carries &= words[i] == 0;
  }
  digits = put_wide_digits (text + sizeof text, words);
  n_digits = (int) (text + sizeof text - digits);
  n_whole = MAX (n_digits - n_places, 0);

  append_text (out, is_negative ? "-" : "");
  gst_row_block_append (out, n_whole > 0 ? digits : "0", MAX (n_whole, 1));
  append_text (out, n_places > 0 ? "." : "");
  for (int i = n_digits; i < n_places; i++)
    gst_row_block_append_byte (out, '0');
  gst_row_block_append (out, digits + n_whole, n_digits - n_whole);
  for (int i = type->scale; i < 0 && n_digits > 0; i++)
    gst_row_block_append_byte (out, '0');
}

/* As Python does, with 6 or 9 digits for a fraction. */
static void
spell_clock (gint64 second, gint64 nanosecond, GstRowBlock **out)
{
  append_digits (out, second / 3600, 2);
  append_text (out, ":");
  append_digits (out, second / 60 % 60, 2);
  append_text (out, ":");
  append_digits (out, second % 60, 2);
  if (nanosecond == 0)
    return;
  append_text (out, ".");
  append_digits (out, nanosecond, 9);
  (*out)->size -= nanosecond % 1000 == 0 ? 3 : 0;
}

static void
spell_timestamp (gint64 second, gint64 nanosecond, gboolean has_zone, GstRowBlock **out)
{
  char digits[9];
  GstRowCell fraction = { put_digits (digits + sizeof digits, nanosecond, sizeof digits),
    sizeof digits, GST_ROW_SPELLING_TEXT };

  while (fraction.size > 0 && digits[fraction.size - 1] == '0')
    fraction.size--;
  gst_row_timestamp_write (second, fraction, has_zone, out);
}

static gboolean
spell_temporal (const GstRowArrowType *type, gint64 count, GstRowBlock **out)
{
  gint64 rest = count % type->ticks, second = count / type->ticks - (rest < 0);
  gint64 nanosecond = (rest + (rest < 0 ? type->ticks : 0)) * (NANOSECONDS / type->ticks);
  gint64 day = type->kind == GST_ROW_ARROW_DATE ? second : gst_row_second_to_day (second);

  if (ABS (day) > GST_ROW_MAX_DAY)
    return FALSE;
  switch (type->kind) {
    case GST_ROW_ARROW_DATE:
      gst_row_date_write (day, out);
      return rest == 0;
    case GST_ROW_ARROW_TIMESTAMP:
      spell_timestamp (second, nanosecond, type->has_zone, out);
      return TRUE;
    case GST_ROW_ARROW_TIME:
      spell_clock (MAX (second, 0), nanosecond, out);
      return day == 0 || (second == GST_ROW_SECONDS_A_DAY && rest == 0);
    default: /* as pandas does: -1 days +23:00:00 */
      append_signed (out, day);
      append_text (out, day < 0 ? " days +" : " days ");
      spell_clock (second - day * GST_ROW_SECONDS_A_DAY, nanosecond, out);
      return TRUE;
  }
}

static void
spell_bytes (const guint8 *bytes, gsize size, gboolean is_uuid, GstRowBlock **out)
{
  static const char digits[] = "0123456789abcdef";
  char *at;

  append_text (out, is_uuid ? "" : "\\\\x");
  at = gst_row_block_reserve (out, 2 * size + strlen ("----"));
  for (gsize i = 0; i < size; i++) {
    if (is_uuid && i >= 4 && i <= 10 && i % 2 == 0)
      *at++ = '-';
    *at++ = digits[bytes[i] >> 4];
    *at++ = digits[bytes[i] & 0xf];
  }
  (*out)->size = at - (*out)->data;
}

gboolean
gst_row_arrow_spell (
    const GstRowArrowType *type, const void *value, gsize size, GstRowBlock **out)
{
  gboolean is_valid = TRUE;

  if (type->kind == GST_ROW_ARROW_SIGNED) {
    append_signed (out, gst_row_arrow_load_integer (type, value));
  } else if (type->kind == GST_ROW_ARROW_UNSIGNED) {
    append_digits (out, gst_row_arrow_load_integer (type, value), 1);
  } else if (type->kind == GST_ROW_ARROW_FLOAT) {
    spell_float (gst_row_arrow_float_load (value, type->width), type->width, out);
  } else if (type->kind == GST_ROW_ARROW_DECIMAL) {
    spell_decimal (type, value, out);
  } else {
    gst_row_block_append_byte (out, '"');
    if (type->ticks > 0)
      is_valid = spell_temporal (type, gst_row_arrow_load_integer (type, value), out);
    else
      spell_bytes (value, size, type->kind == GST_ROW_ARROW_UUID, out);
    gst_row_block_append_byte (out, '"');
  }
  return is_valid;
}
