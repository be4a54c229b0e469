/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Arithmetic as it is done on paper, a digit a byte: numbers in cells are short, and come
 * as digits. */
#include "value/decimal.h"

#include <math.h>

#include "base/error.h"
#include "value/text-cursor.h"

#define MAX_WHOLE_DIGITS 18         /* fit 63 bits */
#define MAX_SHORT_DIVISOR_DIGITS 18 /* ten times a remainder fits 64 bits */

void
gst_row_decimal_clear (GstRowDecimal *self)
{
  g_free (self->digits);
  *self = (GstRowDecimal){ 0 };
}

/* Makes the digits @count zeros. */
static guint8 *
reset_digits (GstRowDecimal *self, gsize count)
{
  if (count >= self->capacity) {
    self->capacity = MAX (count + 1, 2 * self->capacity);
    self->digits = g_realloc (self->digits, self->capacity);
  }
  self->n_digits = count;
  self->n_written_places = 0;
  return memset (self->digits, 0, count);
}

/* Completes a number whose digits may have zeros at either end. */
static void
normalize (GstRowDecimal *self, gboolean is_negative, gint64 exponent)
{
  gsize n_leading = 0;

  while (self->n_digits > 0 && self->digits[self->n_digits - 1] == 0)
    self->n_digits--;
  while (n_leading < self->n_digits && self->digits[n_leading] == 0)
    n_leading++;
  self->n_digits -= n_leading;
  memmove (self->digits, self->digits + n_leading, self->n_digits);

  self->kind = self->n_digits > 0 ? GST_ROW_NUMBER_FINITE : GST_ROW_NUMBER_ZERO;
  self->is_negative = self->n_digits > 0 && is_negative;
  self->exponent = self->n_digits > 0 ? exponent - (gint64) n_leading : 0;
}

/* 0 for a number with an exponent. */
static guint
count_written_places (GstRowCell cell, GstRowDecimalMark mark)
{
  const char *end = cell.bytes + cell.size;
  const char *point = mark == GST_ROW_DECIMAL_MARK_AUTO
      ? NULL
      : memchr (cell.bytes, mark == GST_ROW_DECIMAL_MARK_POINT ? '.' : ',', cell.size);
  const char *at;

  if (point == NULL)
    return 0;
  for (at = point + 1; at < end && gst_row_is_digit (*at);)
    at++;
  return at < end && g_ascii_tolower (*at) == 'e' ? 0 : at - point - 1;
}

gboolean
gst_row_decimal_parse (GstRowDecimal *self, GstRowCell cell,
    const GstRowNotation *notation, GstRowConvention *column, GError **error)
{
  GstRowNumber number;
  guint8 *digits;
  gsize count = 0;

  if (!gst_row_number_parse (&number, cell, notation->decimal_mark, column, error))
    return FALSE;

  digits = reset_digits (self, number.size);
  for (gsize i = 0; i < number.size; i++)
    if (gst_row_is_digit (number.digits[i]))
      digits[count++] = number.digits[i] - '0';
  self->kind = number.kind;
  self->is_negative = number.is_negative;
  self->exponent = count > 0 ? number.exponent : 0;
  self->n_digits = count;
  self->n_written_places = count_written_places (cell, number.mark);
  return TRUE;
}

static int
compare_magnitudes (const GstRowDecimal *a, const GstRowDecimal *b)
{
  int by_digits;

  if (a->kind != GST_ROW_NUMBER_FINITE || b->kind != GST_ROW_NUMBER_FINITE)
    return (int) a->kind - (int) b->kind;
  if (a->exponent != b->exponent)
    return a->exponent < b->exponent ? -1 : 1;
  by_digits = memcmp (a->digits, b->digits, MIN (a->n_digits, b->n_digits));
  return by_digits != 0 ? by_digits
                        : (a->n_digits > b->n_digits) - (a->n_digits < b->n_digits);
}

int
gst_row_decimal_compare (const GstRowDecimal *a, const GstRowDecimal *b)
{
  if (a->is_negative != b->is_negative)
    return a->is_negative ? -1 : 1;
  return a->is_negative ? compare_magnitudes (b, a) : compare_magnitudes (a, b);
}

void
gst_row_decimal_negate (GstRowDecimal *self)
{
  if (self->kind == GST_ROW_NUMBER_FINITE || self->kind == GST_ROW_NUMBER_INFINITE)
    self->is_negative = !self->is_negative;
}

gint64
gst_row_decimal_count_whole (const GstRowDecimal *self)
{
  return self->exponent;
}

gint64
gst_row_decimal_count_places (const GstRowDecimal *self)
{
  return (gint64) self->n_digits - self->exponent;
}

static gint64
count_kept_places (const GstRowDecimal *self)
{
  return MAX (gst_row_decimal_count_places (self), self->n_written_places);
}

static gboolean
check_sizes (const GstRowDecimal *a, const GstRowDecimal *b, GError **error)
{
  return (MAX (a->exponent, b->exponent) <= GST_ROW_DECIMAL_MAX_DIGITS &&
             MAX (gst_row_decimal_count_places (a), gst_row_decimal_count_places (b)) <=
                 GST_ROW_DECIMAL_MAX_DIGITS) ||
      gst_row_fail (error, LIMIT,
          "a number has more than %d digits before or after its decimal mark, which is the "
          "limit for arithmetic.",
          GST_ROW_DECIMAL_MAX_DIGITS);
}

static gboolean
has_special (const GstRowDecimal *a, const GstRowDecimal *b)
{
  return MAX (a->kind, b->kind) > GST_ROW_NUMBER_FINITE;
}

/* Beside Infinity or NaN only the sign of a number counts, so a double can stand in. */
static double
stand_in (const GstRowDecimal *self)
{
  static const double magnitudes[] = { 0, 1, INFINITY, NAN };

  return self->is_negative ? -magnitudes[self->kind] : magnitudes[self->kind];
}

/* @value is 0, infinite or NaN. Returns TRUE. */
static gboolean
set_special (GstRowDecimal *self, double value)
{
  self->kind = isnan (value) ? GST_ROW_NUMBER_NAN
      : isinf (value)        ? GST_ROW_NUMBER_INFINITE
                             : GST_ROW_NUMBER_ZERO;
  self->is_negative = value < 0;
  self->exponent = 0;
  self->n_digits = 0;
  return TRUE;
}

/* Adds @factor times the @count digits of @term to those that end before @end, and
 * carries into those before them. The result is not negative, and there is room for it.
 */
static void
accumulate (guint8 *end, const guint8 *term, gsize count, int factor)
{
  int carry = 0;

  while (count > 0 || carry != 0) {
    /* The offset makes the division round down. */
    guint sum = *--end + carry + (count > 0 ? factor * term[--count] : 0) + 100;

    *end = sum % 10;
    carry = (int) (sum / 10) - 10;
  }
}

gboolean
gst_row_decimal_add (
    GstRowDecimal *self, const GstRowDecimal *a, const GstRowDecimal *b, GError **error)
{
  const GstRowDecimal *large = compare_magnitudes (a, b) >= 0 ? a : b;
  const GstRowDecimal *small = large == a ? b : a;
  gint64 exponent = MAX (a->exponent, b->exponent) + 1;
  guint8 *digits;

  if (has_special (a, b))
    return set_special (self, stand_in (a) + stand_in (b));
  if (!check_sizes (a, b, error))
    return FALSE;

  digits = reset_digits (self,
      exponent +
          MAX (gst_row_decimal_count_places (a), gst_row_decimal_count_places (b)));
  accumulate (digits + (exponent + gst_row_decimal_count_places (large)), large->digits,
      large->n_digits, 1);
  accumulate (digits + (exponent + gst_row_decimal_count_places (small)), small->digits,
      small->n_digits, a->is_negative == b->is_negative ? 1 : -1);
  normalize (self, large->is_negative, exponent);
  self->n_written_places = MAX (count_kept_places (a), count_kept_places (b));
  return TRUE;
}

gboolean
gst_row_decimal_subtract (
    GstRowDecimal *self, const GstRowDecimal *a, const GstRowDecimal *b, GError **error)
{
  GstRowDecimal negated = *b;

  gst_row_decimal_negate (&negated);
  return gst_row_decimal_add (self, a, &negated, error);
}

gboolean
gst_row_decimal_multiply (
    GstRowDecimal *self, const GstRowDecimal *a, const GstRowDecimal *b, GError **error)
{
  guint8 *digits;

  if (has_special (a, b))
    return set_special (self, stand_in (a) * stand_in (b));
  if (!check_sizes (a, b, error))
    return FALSE;

  digits = reset_digits (self, a->n_digits + b->n_digits);
  for (gsize i = b->n_digits; i > 0; i--)
    accumulate (digits + a->n_digits + i, a->digits, a->n_digits, b->digits[i - 1]);
  normalize (self, a->is_negative != b->is_negative, a->exponent + b->exponent);
  self->n_written_places =
      MIN (count_kept_places (a) + count_kept_places (b), GST_ROW_DECIMAL_MAX_DIGITS);
  return TRUE;
}

/* Both divisions replace the first @count of @digits with those of the quotient. The
 * dividend starts at digits[1], and is followed by zeros. */
static void
divide_short (guint8 *digits, gsize count, const GstRowDecimal *b)
{
  guint64 divisor = 0, remainder = 0;

  for (gsize i = 0; i < b->n_digits; i++) {
    divisor = 10 * divisor + b->digits[i];
    remainder = 10 * remainder + digits[i];
  }
  g_assert (divisor > 0);
  for (gsize i = 0; i < count; i++) {
    remainder = 10 * remainder + digits[i + b->n_digits];
    digits[i] = remainder / divisor;
    remainder %= divisor;
  }
}

static void
divide_long (guint8 *digits, gsize count, const GstRowDecimal *b)
{
  for (guint8 *remainder = digits; remainder < digits + count; remainder++) {
    guint8 quotient = 0;

    for (; remainder[0] > 0 || memcmp (remainder + 1, b->digits, b->n_digits) >= 0;
         quotient++)
      accumulate (remainder + 1 + b->n_digits, b->digits, b->n_digits, -1);
    remainder[0] = quotient;
  }
}

gboolean
gst_row_decimal_divide (
    GstRowDecimal *self, const GstRowDecimal *a, const GstRowDecimal *b, GError **error)
{
  gsize n_kept = MAX (GST_ROW_DECIMAL_QUOTIENT_DIGITS, a->n_digits);
  gsize count = n_kept + 2; /* the first may be 0, and the last decides the rounding */
  guint8 *quotient;

  if (b->kind == GST_ROW_NUMBER_ZERO && a->kind != GST_ROW_NUMBER_NAN)
    return gst_row_fail (error, VALUE, "division by zero.");
  if (has_special (a, b) || a->kind == GST_ROW_NUMBER_ZERO)
    return set_special (self, stand_in (a) / stand_in (b));
  if (!check_sizes (a, b, error))
    return FALSE;

  /* One digit before the quotient takes a carry from rounding. */
  quotient = reset_digits (self, 1 + count + b->n_digits) + 1;
  memcpy (quotient + 1, a->digits, a->n_digits);
  if (b->n_digits <= MAX_SHORT_DIVISOR_DIGITS)
    divide_short (quotient, count, b);
  else
    divide_long (quotient, count, b);

  n_kept += quotient[0] == 0;
  accumulate (quotient + n_kept, &(guint8){ quotient[n_kept] >= 5 }, 1, 1);
  self->n_digits = 1 + n_kept;
  normalize (self, a->is_negative != b->is_negative, a->exponent - b->exponent + 2);
  return TRUE;
}

void
gst_row_decimal_copy (GstRowDecimal *self, const GstRowDecimal *other)
{
  reset_digits (self, other->n_digits);
  if (other->n_digits > 0)
    memcpy (self->digits, other->digits, other->n_digits);
  self->kind = other->kind;
  self->is_negative = other->is_negative;
  self->exponent = other->exponent;
  self->n_written_places = other->n_written_places;
}

gsize
gst_row_decimal_measure (const GstRowDecimal *self)
{
  return sizeof *self + self->n_digits;
}

const GstRowDecimal *
gst_row_decimal_pack (const GstRowDecimal *self, gpointer memory)
{
  GstRowDecimal *copy = memory;

  *copy = *self;
  copy->digits = (guint8 *) (copy + 1);
  if (self->n_digits > 0)
    memcpy (copy->digits, self->digits, self->n_digits);
  return copy;
}

void
gst_row_decimal_round (GstRowDecimal *self, gint64 places)
{
  gint64 n_kept = self->exponent + places;

  self->n_written_places = CLAMP (places, 0, count_kept_places (self));
  if (self->kind != GST_ROW_NUMBER_FINITE || n_kept >= (gint64) self->n_digits)
    return;
  if (n_kept >= 0 && self->digits[n_kept] >= 5) {
    while (n_kept > 0 && self->digits[n_kept - 1] == 9)
      n_kept--;
    if (n_kept == 0) {
      self->digits[n_kept++] = 0;
      self->exponent++;
    }
    self->digits[n_kept - 1]++;
  }
  self->n_digits = MAX (n_kept, 0);
  normalize (self, self->is_negative, self->exponent);
}

/* Digit @i of 1 - 0.<digits>, of which there are @count and the last is not 0. */
static int
complement (int digit, gsize i, gsize count)
{
  return (i + 1 < count ? 9 : 10) - digit;
}

void
gst_row_decimal_compose (
    GstRowDecimal *self, gint64 whole, const char *fraction, gsize size)
{
  guint8 *digits = reset_digits (self, MAX_WHOLE_DIGITS + size);
  guint64 magnitude = whole < 0 ? -whole - (size > 0) : whole;

  for (gsize i = MAX_WHOLE_DIGITS; magnitude > 0; magnitude /= 10)
    digits[--i] = magnitude % 10;
  for (gsize i = 0; i < size; i++)
    digits[MAX_WHOLE_DIGITS + i] =
        whole < 0 ? complement (fraction[i] - '0', i, size) : fraction[i] - '0';
  normalize (self, whole < 0, MAX_WHOLE_DIGITS);
}

static int
get_digit (const GstRowDecimal *self, gint64 index)
{
  return index >= 0 && index < (gint64) self->n_digits ? self->digits[index] : 0;
}

void
gst_row_decimal_set_fixed (GstRowDecimal *self, const GstRowFixed *fixed)
{
  const __uint128_t magnitude = fixed->units < 0 ? -fixed->units : fixed->units;
  const gsize half = GST_ROW_FIXED_MAX_DIGITS / 2;
  guint8 *digits = reset_digits (self, 2 * half);
  guint64 halves[] = { magnitude / gst_row_powers_of_ten[half],
    magnitude % gst_row_powers_of_ten[half] };

  for (guint i = 0; i < 2; i++)
    for (gsize at = (i + 1) * half; halves[i] > 0; halves[i] /= 10)
      digits[--at] = halves[i] % 10;
  normalize (self, fixed->units < 0, GST_ROW_FIXED_MAX_DIGITS - (gint64) fixed->scale);
  self->n_written_places = fixed->scale;
}

gboolean
gst_row_decimal_get_fixed (const GstRowDecimal *self, GstRowFixed *fixed)
{
  const gint64 scale = MAX (gst_row_decimal_count_places (self), 0);
  GstRowInt128 units = 0;

  if (self->kind > GST_ROW_NUMBER_FINITE || scale > GST_ROW_FIXED_MAX_SCALE ||
      self->exponent + scale > GST_ROW_FIXED_MAX_DIGITS)
    return FALSE;
  for (gint64 i = 0; i < self->exponent + scale; i++)
    units = 10 * units + get_digit (self, i);
  *fixed = (GstRowFixed){ self->is_negative ? -units : units, scale };
  return TRUE;
}

gboolean
gst_row_decimal_split (const GstRowDecimal *self, gint64 *whole, GstRowBlock **fraction)
{
  gint64 n_decimals = MAX (gst_row_decimal_count_places (self), 0);

  if (self->kind > GST_ROW_NUMBER_FINITE || self->exponent > MAX_WHOLE_DIGITS ||
      (fraction == NULL && n_decimals > 0))
    return FALSE;
  *whole = 0;
  for (gint64 i = 0; i < self->exponent; i++)
    *whole = 10 * *whole + get_digit (self, i);
  if (self->is_negative)
    *whole = -*whole - (n_decimals > 0);
  if (fraction == NULL)
    return TRUE;

  (*fraction)->size = 0;
  for (gint64 i = 0; i < n_decimals; i++) {
    int digit = get_digit (self, self->exponent + i);

    gst_row_block_append_byte (fraction,
        (char) ('0' + (self->is_negative ? complement (digit, i, n_decimals) : digit)));
  }
  return TRUE;
}

void
gst_row_decimal_write (const GstRowDecimal *self, GstRowBlock **out)
{
  gboolean is_plain = ABS (self->exponent) <= GST_ROW_DECIMAL_MAX_DIGITS;
  gint64 point = is_plain ? self->exponent : 1;

  if (self->is_negative)
    gst_row_block_append_byte (out, '-');
  if (self->kind > GST_ROW_NUMBER_FINITE) {
    const char *word = self->kind == GST_ROW_NUMBER_NAN ? "NaN" : "Infinity";

    gst_row_block_append (out, word, strlen (word));
    return;
  }
  for (gint64 i = MIN (point - 1, 0); i < MAX (point, (gint64) self->n_digits); i++) {
    if (i == point)
      gst_row_block_append_byte (out, '.');
    gst_row_block_append_byte (out, (char) ('0' + get_digit (self, i)));
  }
  if (!is_plain) {
    char exponent[sizeof "e-9223372036854775808"];

    gst_row_block_append (out, exponent,
        g_snprintf (exponent, sizeof exponent, "e%" G_GINT64_FORMAT, self->exponent - 1));
  }
}
