/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Exact decimal arithmetic. Infinity and NaN behave as in PostgreSQL.
 *
 * A zeroed GstRowDecimal is 0. It keeps its memory from one value to the next, so one
 * that is used again and again soon allocates nothing.
 */
#pragma once

#include "value/fixed-point.h"
#include "value/number-parse.h"

/* Numbers of any size compare, but arithmetic refuses an operand with more digits than
 * this before its decimal mark, or after it. */
#define GST_ROW_DECIMAL_MAX_DIGITS 1000

/* A quotient is rounded, half away from zero, to this many significant digits, or to as
 * many as the dividend has if that is more. */
#define GST_ROW_DECIMAL_QUOTIENT_DIGITS 38

/* A finite number stands for 0.<digits> times ten to the power of @exponent. */
typedef struct {
  GstRowNumberKind kind;
  gboolean is_negative;   /* never for zero or NaN */
  guint n_written_places; /* with the zeros at the end of its cell or its operands */

  /*< private >*/
  gint64 exponent;
  guint8 *digits; /* neither the first nor the last is 0 */
  gsize n_digits;
  gsize capacity;
} GstRowDecimal;

void gst_row_decimal_clear (GstRowDecimal *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstRowDecimal, gst_row_decimal_clear)

/* @cell is trimmed and has no escapes. The error shows the cell, but not the place. */
gboolean gst_row_decimal_parse (GstRowDecimal *self, GstRowCell cell,
    const GstRowNotation *notation, GstRowConvention *column, GError **error);

/* Negative, zero or positive. NaN equals itself and is greater than all else. */
int gst_row_decimal_compare (const GstRowDecimal *a, const GstRowDecimal *b);

/* The digits before the decimal mark, and those that it needs after it. Either may be
 * negative. */
gint64 gst_row_decimal_count_whole (const GstRowDecimal *self);
gint64 gst_row_decimal_count_places (const GstRowDecimal *self);

void gst_row_decimal_negate (GstRowDecimal *self);

/* These set @self, which is neither @a nor @b. They fail on an operand past the limit,
 * and on a division by zero. */
gboolean gst_row_decimal_add (
    GstRowDecimal *self, const GstRowDecimal *a, const GstRowDecimal *b, GError **error);
gboolean gst_row_decimal_subtract (
    GstRowDecimal *self, const GstRowDecimal *a, const GstRowDecimal *b, GError **error);
gboolean gst_row_decimal_multiply (
    GstRowDecimal *self, const GstRowDecimal *a, const GstRowDecimal *b, GError **error);
gboolean gst_row_decimal_divide (
    GstRowDecimal *self, const GstRowDecimal *a, const GstRowDecimal *b, GError **error);

void gst_row_decimal_copy (GstRowDecimal *self, const GstRowDecimal *other);

/* A copy that is only read, in @memory of gst_row_decimal_measure() bytes. */
gsize gst_row_decimal_measure (const GstRowDecimal *self);
const GstRowDecimal *gst_row_decimal_pack (const GstRowDecimal *self, gpointer memory);

/* The second returns FALSE, and changes nothing, unless the number fits. */
void gst_row_decimal_set_fixed (GstRowDecimal *self, const GstRowFixed *fixed);
gboolean gst_row_decimal_get_fixed (const GstRowDecimal *self, GstRowFixed *fixed);

/* Rounds half away from zero, to @places after the decimal mark, or before it if
 * negative. */
void gst_row_decimal_round (GstRowDecimal *self, gint64 places);

/* Sets @self to @whole plus 0.<fraction>, whose digits do not end in a zero. */
void gst_row_decimal_compose (
    GstRowDecimal *self, gint64 whole, const char *fraction, gsize size);

/* The reverse, which overwrites @fraction. Without @fraction the number has to be whole.
 * FALSE also if it is not finite, or has more than 18 digits before its mark. */
gboolean gst_row_decimal_split (
    const GstRowDecimal *self, gint64 *whole, GstRowBlock **fraction);

/* Appends the number as JSON spells it, or else Infinity, -Infinity or NaN. */
void gst_row_decimal_write (const GstRowDecimal *self, GstRowBlock **out);
