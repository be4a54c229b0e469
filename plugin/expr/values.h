/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The values of expressions: reading them from cells, comparing and writing them. */
#pragma once

#include "expr/expression.h"
#include "expr/scratch.h"
#include "value/value-order.h"

/* The type that it is known to have says which members are valid. */
typedef struct {
  union {
    GstRowFixed fixed;            /* every number that fits */
    const GstRowDecimal *decimal; /* the others */
    struct {
      GstRowCell text; /* without escapes; or the digits of a timestamp's fraction */
      gint64 time;     /* a date's day or a timestamp's second, from 1970 */
    };
  };
  int offset;  /* of the zone that a timestamp was written in */
  guint8 form; /* of a timestamp, as GstRowTimeForm bits */
  guint8 is_null;
  guint8 is_true;
  guint8 is_decimal;
} GstRowValue;

/* Sets @self from @cell, which has no escapes and is written in @notation. @column may be
 * NULL. */
gboolean gst_row_value_read (GstRowValue *self, GstRowNodeType type, GstRowCell cell,
    const GstRowNotation *notation, GstRowConvention *column, GstRowScratch *scratch,
    GError **error);

/* In the rest, no value is null. */

/* @self, which has @type, as a cell. */
GstRowCell gst_row_value_write (
    const GstRowValue *self, GstRowNodeType type, GstRowScratch *scratch);

/* Makes a date of a timestamp, or the reverse. @zone may be NULL. */
void gst_row_value_convert_time (GstRowValue *self, GstRowNodeType type, GTimeZone *zone);

/* Fails if only one of two timestamps has a zone. */
gboolean gst_row_values_check_zones (
    const GstRowValue *a, const GstRowValue *b, GstRowScratch *scratch, GError **error);

/* The number @self as a decimal, which may be @room. */
const GstRowDecimal *gst_row_value_get_decimal (
    const GstRowValue *self, GstRowDecimal *room);

void gst_row_value_set_decimal (
    GstRowValue *self, const GstRowDecimal *number, GstRowScratch *scratch);

int gst_row_values_compare_decimals (
    const GstRowValue *a, const GstRowValue *b, GstRowScratch *scratch);

/* Negative, zero or positive. Zones are not checked. */
static inline int
gst_row_values_compare (const GstRowValue *a, const GstRowValue *b, GstRowNodeType type,
    GstRowScratch *scratch)
{
  GstRowInt128 units[2];

  switch (type) {
    case GST_ROW_NODE_TYPE_TEXT:
      return gst_row_texts_compare (a->text, b->text);
    case GST_ROW_NODE_TYPE_NUMBER:
      if (G_UNLIKELY (a->is_decimal || b->is_decimal ||
              !gst_row_fixed_align (&a->fixed, &b->fixed, units)))
        return gst_row_values_compare_decimals (a, b, scratch);
      return (units[0] > units[1]) - (units[0] < units[1]);
    case GST_ROW_NODE_TYPE_BOOLEAN:
      return a->is_true - b->is_true;
    default:
      if (type == GST_ROW_NODE_TYPE_TIMESTAMP && a->time == b->time)
        return gst_row_texts_compare (a->text, b->text);
      return (a->time > b->time) - (a->time < b->time);
  }
}
