/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "value/fixed-point.h"

#include "value/decimal.h"

#define MAX_DIGITS GST_ROW_FIXED_MAX_DIGITS
#define WORD_DIGITS 19 /* fit 64 bits */
#define TEN_TO_19 ((GstRowInt128) 10000000000000000000U)
#define EACH_BYTE(byte) (G_GUINT64_CONSTANT (0x0101010101010101) * (byte))

G_STATIC_ASSERT (GST_ROW_DECIMAL_QUOTIENT_DIGITS == MAX_DIGITS);

const GstRowInt128 gst_row_powers_of_ten[] = { 1U, 10U, 100U, 1000U, 10000U, 100000U,
  1000000U, 10000000U, 100000000U, 1000000000U, 10000000000U, 100000000000U,
  1000000000000U, 10000000000000U, 100000000000000U, 1000000000000000U,
  10000000000000000U, 100000000000000000U, 1000000000000000000U, 10000000000000000000U,
  TEN_TO_19 * 10U, TEN_TO_19 * 100U, TEN_TO_19 * 1000U, TEN_TO_19 * 10000U,
  TEN_TO_19 * 100000U, TEN_TO_19 * 1000000U, TEN_TO_19 * 10000000U,
  TEN_TO_19 * 100000000U, TEN_TO_19 * 1000000000U, TEN_TO_19 * 10000000000U,
  TEN_TO_19 * 100000000000U, TEN_TO_19 * 1000000000000U, TEN_TO_19 * 10000000000000U,
  TEN_TO_19 * 100000000000000U, TEN_TO_19 * 1000000000000000U,
  TEN_TO_19 * 10000000000000000U, TEN_TO_19 * 100000000000000000U,
  TEN_TO_19 * 1000000000000000000U, TEN_TO_19 * 10000000000000000000U };

static __uint128_t
get_magnitude (const GstRowFixed *self)
{
  return self->units < 0 ? -self->units : self->units;
}

static guint
count_bits (__uint128_t number)
{
  return number >> 64 != 0 ? 128 - __builtin_clzll (number >> 64)
                           : 64 - __builtin_clzll ((guint64) number | 1);
}

/* 0 has none. */
static guint
count_digits (__uint128_t number)
{
  const guint fewest = count_bits (number) * 1233 >> 12; /* times log10 (2) */

  return fewest + (number >= (__uint128_t) gst_row_powers_of_ten[fewest]);
}

/* Whether the units of @self still fit with @n_zeros after them. */
static gboolean
shift (const GstRowFixed *self, guint64 n_zeros, GstRowInt128 *units)
{
  if (n_zeros > MAX_DIGITS - count_digits (get_magnitude (self)))
    return FALSE;
  *units = self->units * gst_row_powers_of_ten[n_zeros];
  return TRUE;
}

gboolean
gst_row_fixed_align_long (
    const GstRowFixed *a, const GstRowFixed *b, GstRowInt128 units[2])
{
  const guint scale = MAX (a->scale, b->scale);

  return shift (a, scale - a->scale, &units[0]) && shift (b, scale - b->scale, &units[1]);
}

gboolean
gst_row_fixed_multiply_long (
    GstRowFixed *self, const GstRowFixed *a, const GstRowFixed *b)
{
  if (count_digits (get_magnitude (a)) + count_digits (get_magnitude (b)) > MAX_DIGITS)
    return FALSE;
  *self = (GstRowFixed){ a->units * b->units, a->scale + b->scale };
  return TRUE;
}

/* Sets @self to @magnitude times ten to the power of -@scale, which may be negative. */
static gboolean
set_magnitude (
    GstRowFixed *self, __uint128_t magnitude, gboolean is_negative, gint64 scale)
{
  GstRowFixed result = { (GstRowInt128) magnitude, MAX (scale, 0) };

  if (scale > GST_ROW_FIXED_MAX_SCALE ||
      magnitude >= (__uint128_t) gst_row_powers_of_ten[MAX_DIGITS] ||
      (scale < 0 && !shift (&result, -scale, &result.units)))
    return FALSE;
  *self = (GstRowFixed){ is_negative ? -result.units : result.units, result.scale };
  return TRUE;
}

/* Long division, with as many digits a step as fit a word. */
gboolean
gst_row_fixed_divide (GstRowFixed *self, const GstRowFixed *a, const GstRowFixed *b)
{
  const __uint128_t divisor = get_magnitude (b);
  __uint128_t quotient, remainder;
  gint64 scale = (gint64) a->scale - b->scale;
  guint n_digits;

  if (!gst_row_fixed_is_short (b))
    return FALSE;
  quotient = get_magnitude (a) / divisor;
  remainder = get_magnitude (a) - quotient * divisor;
  while (remainder != 0 && (n_digits = count_digits (quotient)) < MAX_DIGITS) {
    guint step = MIN (WORD_DIGITS, MAX_DIGITS - n_digits);
    guint64 digits;

    remainder *= gst_row_powers_of_ten[step];
    digits = remainder / divisor;
    remainder -= digits * divisor;
    for (; remainder == 0 && digits % 10 == 0; step--)
      digits /= 10;
    quotient = quotient * gst_row_powers_of_ten[step] + digits;
    scale += step;
  }
  return set_magnitude (self, quotient + (2 * remainder >= divisor),
      (a->units < 0) != (b->units < 0), scale);
}

gboolean
gst_row_fixed_round (GstRowFixed *self, gint64 places)
{
  __uint128_t unit;

  if (places >= self->scale)
    return TRUE;
  if (self->scale - places > MAX_DIGITS) {
    *self = (GstRowFixed){ 0 };
    return TRUE;
  }
  unit = gst_row_powers_of_ten[self->scale - places];
  return set_magnitude (
      self, (get_magnitude (self) + unit / 2) / unit, self->units < 0, places);
}

void
gst_row_fixed_normalize (GstRowFixed *self)
{
  for (; self->scale > 0; self->scale--) {
    const GstRowInt128 tenth =
        gst_row_fixed_is_short (self) ? (gint64) self->units / 10 : self->units / 10;

    if (tenth * 10 != self->units)
      break;
    self->units = tenth;
  }
}

/* Writing */

/* The eight digits of @number, one a byte, and the first in the lowest. Each step splits
 * every lane in two, dividing by a multiplication. */
static inline guint64
spread_digits (guint32 number)
{
  const guint64 fours = number / 10000 | (guint64) (number % 10000) << 32;
  const guint64 hundreds = fours * 10486 >> 20 & G_GUINT64_CONSTANT (0x7f0000007f);
  const guint64 twos = hundreds | (fours - 100 * hundreds) << 16;
  const guint64 tens = twos * 103 >> 10 & G_GUINT64_CONSTANT (0xf000f000f000f);

  return tens | (twos - 10 * tens) << 8;
}

static inline void
store_digits (char *out, guint64 digits)
{
  digits = GUINT64_TO_LE (digits + EACH_BYTE ('0'));
  memcpy (out, &digits, sizeof digits);
}

/* For up to eight digits, one of them before the point. It takes no branch on them. */
static inline char *
write_short (guint32 magnitude, guint scale, char *out)
{
  const guint64 digits = spread_digits (magnitude);
  const guint n_zeros = __builtin_ctzll (digits | (guint64) 1 << 8 * (7 - scale)) / 8;
  const guint64 fraction = digits >> 8 * (7 - scale) >> 8;
  const guint n_places = (70 - __builtin_clzll (fraction << 1 | 1)) / 8;

  store_digits (out, digits >> 8 * n_zeros);
  out += 8 - scale - n_zeros;
  *out = '.';
  store_digits (out + 1, fraction);
  return out + n_places + (n_places > 0);
}

/* Writes the digits of @magnitude so that they end at @end, after up to seven zeros. */
static void
spell_backwards (__uint128_t magnitude, char *end)
{
  const guint64 group = 100000000;

  for (; magnitude > G_MAXUINT64; end -= 16) {
    const __uint128_t rest = magnitude / (guint64) (group * group);
    const guint64 digits = magnitude - rest * group * group;

    store_digits (end - 8, spread_digits (digits % group));
    store_digits (end - 16, spread_digits (digits / group));
    magnitude = rest;
  }
  for (guint64 rest = magnitude; rest > 0; rest /= group)
    store_digits (end -= 8, spread_digits (rest % group));
}

static char *
write_long (__uint128_t magnitude, guint scale, char *out)
{
  char digits[GST_ROW_FIXED_MAX_SCALE + 1];
  const char *point = digits + sizeof digits - scale;
  const gsize n_whole = MAX (count_digits (magnitude), scale + 1) - scale;

  memset (digits, '0', sizeof digits);
  spell_backwards (magnitude, digits + sizeof digits);
  memcpy (out, point - n_whole, n_whole);
  out += n_whole;
  while (scale > 0 && point[scale - 1] == '0')
    scale--;
  if (scale > 0)
    *out++ = '.';
  memcpy (out, point, scale);
  return out + scale;
}

gsize
gst_row_fixed_write (const GstRowFixed *self, char *out)
{
  const __uint128_t magnitude = get_magnitude (self);
  char *digits = out + (self->units < 0);

  *out = '-';
  if (magnitude < (__uint128_t) gst_row_powers_of_ten[8] && self->scale < 8)
    return write_short (magnitude, self->scale, digits) - out;
  return write_long (magnitude, self->scale, digits) - out;
}
