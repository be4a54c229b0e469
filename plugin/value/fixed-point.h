/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Exact arithmetic on scaled integers. Each operation gives just what decimal.h gives, or
 * returns FALSE and changes nothing if that might not fit. */
#pragma once

#include "base/cell.h"

#define GST_ROW_FIXED_MAX_DIGITS 38
#define GST_ROW_FIXED_MAX_SCALE 100

/* The room that gst_row_fixed_write() needs. */
#define GST_ROW_FIXED_TEXT_SIZE (GST_ROW_FIXED_MAX_SCALE + sizeof "-0.")

typedef __int128_t GstRowInt128 __attribute__ ((aligned (8)));

/* @units divided by ten to the power of @scale. It may end in zeros. */
typedef struct {
  GstRowInt128 units;
  guint scale;
} GstRowFixed;

extern const GstRowInt128 gst_row_powers_of_ten[GST_ROW_FIXED_MAX_DIGITS + 1];

/* Powers of ten up to this fit 63 bits. */
#define GST_ROW_FIXED_SHORT_DIGITS 18

static inline gboolean
gst_row_fixed_is_short (const GstRowFixed *self)
{
  return self->units == (gint64) self->units;
}

gboolean gst_row_fixed_align_long (
    const GstRowFixed *a, const GstRowFixed *b, GstRowInt128 units[2]);

/* Sets @units to those of @a and @b at the larger of their scales. */
static inline gboolean
gst_row_fixed_align (const GstRowFixed *a, const GstRowFixed *b, GstRowInt128 units[2])
{
  const guint scale = MAX (a->scale, b->scale);

  if (G_UNLIKELY (scale > GST_ROW_FIXED_SHORT_DIGITS || !gst_row_fixed_is_short (a) ||
          !gst_row_fixed_is_short (b)))
    return gst_row_fixed_align_long (a, b, units);
  units[0] =
      (GstRowInt128) (gint64) a->units * (gint64) gst_row_powers_of_ten[scale - a->scale];
  units[1] =
      (GstRowInt128) (gint64) b->units * (gint64) gst_row_powers_of_ten[scale - b->scale];
  return TRUE;
}

/* Sets *@order to -1, 0 or 1, if that needs no more than 64 bits. */
static inline gboolean
gst_row_fixed_compare_short (const GstRowFixed *a, const GstRowFixed *b, int *order)
{
  const gboolean is_a_finer = a->scale > b->scale;
  const guint gap = is_a_finer ? a->scale - b->scale : b->scale - a->scale;
  gint64 x = (gint64) a->units, y = (gint64) b->units;

  if (G_UNLIKELY (x != a->units || y != b->units || gap > GST_ROW_FIXED_SHORT_DIGITS ||
          (is_a_finer
                  ? __builtin_mul_overflow (y, (gint64) gst_row_powers_of_ten[gap], &y)
                  : __builtin_mul_overflow (x, (gint64) gst_row_powers_of_ten[gap], &x))))
    return FALSE;
  *order = (x > y) - (x < y);
  return TRUE;
}

/* In these, @self may be an operand. */

static inline gboolean
gst_row_fixed_add (
    GstRowFixed *self, const GstRowFixed *a, const GstRowFixed *b, gboolean subtracts)
{
  GstRowInt128 units[2], sum;

  if (!gst_row_fixed_align (a, b, units) ||
      __builtin_add_overflow (units[0], subtracts ? -units[1] : units[1], &sum) ||
      sum >= gst_row_powers_of_ten[GST_ROW_FIXED_MAX_DIGITS] ||
      sum <= -gst_row_powers_of_ten[GST_ROW_FIXED_MAX_DIGITS])
    return FALSE;
  self->units = sum;
  self->scale = MAX (a->scale, b->scale);
  return TRUE;
}

gboolean gst_row_fixed_multiply_long (
    GstRowFixed *self, const GstRowFixed *a, const GstRowFixed *b);

static inline gboolean
gst_row_fixed_multiply (GstRowFixed *self, const GstRowFixed *a, const GstRowFixed *b)
{
  if (G_UNLIKELY (a->scale + b->scale > GST_ROW_FIXED_MAX_SCALE))
    return FALSE;
  if (G_UNLIKELY (!gst_row_fixed_is_short (a) || !gst_row_fixed_is_short (b)))
    return gst_row_fixed_multiply_long (self, a, b);
  self->units = (GstRowInt128) (gint64) a->units * (gint64) b->units;
  self->scale = a->scale + b->scale;
  return TRUE;
}

/* @b is not 0. */
gboolean gst_row_fixed_divide (
    GstRowFixed *self, const GstRowFixed *a, const GstRowFixed *b);

gboolean gst_row_fixed_round (GstRowFixed *self, gint64 places);

/* Drops the zeros at the end of the fraction, so that equal numbers have equal members.
 */
void gst_row_fixed_normalize (GstRowFixed *self);

/* Spells @self as gst_row_decimal_write() does. Returns the size. */
gsize gst_row_fixed_write (const GstRowFixed *self, char *out);
