/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "value/measure.h"

#include "value/decimal.h"
#include "value/duration-parse.h"
#include "value/key-layout.h"

/* The digits before the decimal mark that leave a fixed value room for a difference. */
#define MAX_FIXED_EXPONENT 20

/* Takes the first @n_bits of *@bits. */
static inline guint64
take_bits (GstRowMeasure *bits, guint n_bits)
{
  guint64 taken = *bits >> (128 - n_bits);

  *bits <<= n_bits;
  return taken;
}

/* The first @n_places digits, filled up with zeros. FALSE if there are more. */
static inline gboolean
read_digits (GstRowMeasure bits, int n_places, __int128_t *value)
{
  guint digit;

  for (*value = 0; (digit = take_bits (&bits, 4)) != 0; n_places--)
    *value = *value * 10 + digit - 1;
  for (; n_places >= 4; n_places -= 4)
    *value *= 10000;
  for (; n_places > 0; n_places--)
    *value *= 10;
  return n_places == 0;
}

static inline gboolean
take_sign (GstRowMeasure *bits)
{
  gboolean is_negative = *bits >> 127 == 0;

  if (is_negative)
    *bits = ~*bits;
  return is_negative;
}

gboolean
gst_row_measure_to_fixed (GstRowMeasure bits, gboolean is_timestamp, __int128_t *value)
{
  gboolean is_negative;
  int lead;

  if (is_timestamp) {
    gint64 seconds =
        take_bits (&bits, 8 * SECOND_SIZE) - ((guint64) 1 << (8 * SECOND_SIZE - 1));

    read_digits (bits, GST_ROW_FIXED_DECIMALS, value);
    *value += seconds * GST_ROW_FIXED_ONE;
    return TRUE;
  }
  is_negative = take_sign (&bits);
  lead = take_bits (&bits, 8);
  *value = 0;
  if (lead == LEAD_ZERO)
    return TRUE;
  if (lead > LEAD_EXPONENT_ZERO + MAX_FIXED_EXPONENT || lead == LEAD_TINY ||
      !read_digits (bits, lead - LEAD_EXPONENT_ZERO + GST_ROW_FIXED_DECIMALS, value))
    return FALSE;
  *value = is_negative ? -*value : *value;
  return TRUE;
}

static void
spell_number (GstRowMeasure bits, GString *text)
{
  gint64 exponent;
  guint lead, digit;

  if (take_sign (&bits))
    g_string_append_c (text, '-');
  lead = take_bits (&bits, 8);
  exponent = lead == LEAD_TINY || lead == LEAD_HUGE
      ? (gint64) (take_bits (&bits, 64) ^ (guint64) 1 << 63)
      : (gint64) lead - LEAD_EXPONENT_ZERO;
  if (lead == LEAD_ZERO || lead >= LEAD_INFINITE) {
    g_string_append (text,
        lead == LEAD_ZERO      ? "0"
            : lead == LEAD_NAN ? "NaN"
                               : "Infinity");
    return;
  }
  g_string_append (text, "0.");
  while ((digit = take_bits (&bits, 4)) != 0)
    g_string_append_c (text, '0' + digit - 1);
  g_string_append_printf (text, "e%" G_GINT64_FORMAT, exponent);
}

static gboolean
read_decimal (GstRowMeasure bits, gboolean is_timestamp, GstRowDecimal *value)
{
  g_autoptr (GString) text = g_string_sized_new (2 * GST_ROW_PADDING);
  __int128_t fixed;

  if (is_timestamp) {
    gst_row_measure_to_fixed (bits, TRUE, &fixed);
    g_string_printf (text, "%s%" G_GINT64_FORMAT ".%0*" G_GINT64_FORMAT,
        fixed < 0 ? "-" : "", (gint64) (ABS (fixed) / GST_ROW_FIXED_ONE),
        GST_ROW_FIXED_DECIMALS, (gint64) (ABS (fixed) % GST_ROW_FIXED_ONE));
  } else {
    spell_number (bits, text);
  }
  return gst_row_decimal_parse (value,
      (GstRowCell){ text->str, text->len, GST_ROW_SPELLING_TEXT },
      &(GstRowNotation){ .decimal_mark = GST_ROW_DECIMAL_MARK_POINT }, NULL, NULL);
}

static gboolean
subtract_decimals (const GstRowDistance *distance, GstRowDecimal *difference)
{
  g_auto (GstRowDecimal) low = { 0 };
  g_auto (GstRowDecimal) high = { 0 };

  /* Infinity is as near to itself as any value. */
  return distance->low == distance->high ||
      (read_decimal (distance->low, distance->is_timestamp, &low) &&
          read_decimal (distance->high, distance->is_timestamp, &high) &&
          gst_row_decimal_subtract (difference, &high, &low, NULL));
}

/* A distance too large for arithmetic is greater than any other. */
G_GNUC_NO_INLINE static gboolean
is_within_by_decimals (const GstRowDistance *a, const GstRowDistance *b)
{
  g_auto (GstRowDecimal) first = { 0 };
  g_auto (GstRowDecimal) second = { 0 };

  return !subtract_decimals (b, &second) ||
      (subtract_decimals (a, &first) && gst_row_decimal_compare (&first, &second) <= 0);
}

gboolean
gst_row_distance_is_within (const GstRowDistance *a, const GstRowDistance *b)
{
  __int128_t ends[4];

  if (gst_row_measure_to_fixed (a->low, a->is_timestamp, &ends[0]) &&
      gst_row_measure_to_fixed (a->high, a->is_timestamp, &ends[1]) &&
      gst_row_measure_to_fixed (b->low, b->is_timestamp, &ends[2]) &&
      gst_row_measure_to_fixed (b->high, b->is_timestamp, &ends[3]))
    return ends[1] - ends[0] <= ends[3] - ends[2];
  return is_within_by_decimals (a, b);
}
