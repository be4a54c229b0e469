/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The values of expressions: reading them from cells, comparing and writing them. */
#pragma once

#include "expr/expression.h"
#include "expr/scratch.h"
#include "value/time-zone.h"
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

/* Makes @self a date or a timestamp. @zone may be NULL, and @cell is for the error. */
static inline gboolean
gst_row_value_set_time (GstRowValue *self, GstRowNodeType type, GstRowDateTime *time,
    GTimeZone *zone, GstRowCell cell, GError **error)
{
  self->is_null = FALSE;
  self->time = time->day;
  if (type == GST_ROW_NODE_TYPE_DATE)
    return TRUE;
  if (zone != NULL && !gst_row_date_time_localize (time, zone, cell, error))
    return FALSE;
  self->time = time->day * GST_ROW_SECONDS_A_DAY + time->second;
  self->text = time->fraction_size > 0
      ? (GstRowCell){ time->fraction, time->fraction_size, GST_ROW_SPELLING_TEXT }
      : GST_ROW_CELL_NULL;
  self->form = gst_row_date_time_get_form (time);
  self->offset = time->offset;
  return TRUE;
}

/* Sets @count @cells to @values, which have @type. FALSE if @scratch has no more room. */
gboolean gst_row_values_write (const GstRowValue *values, guint count,
    GstRowNodeType type, GstRowScratch *scratch, GstRowCell *cells);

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

int gst_row_values_compare_long (
    const GstRowValue *a, const GstRowValue *b, GstRowScratch *scratch);

/* As gst_row_texts_compare(). The first eight bytes mostly decide, and need no call. */
static inline int
gst_row_values_compare_texts (const GstRowValue *a, const GstRowValue *b)
{
  const guint size = MIN (a->text.size, b->text.size);
  const guint64 mask = size < 8 ? ~(G_MAXUINT64 >> 8 * size) : G_MAXUINT64;
  guint64 words[2];

  memcpy (&words[0], a->text.bytes, 8);
  memcpy (&words[1], b->text.bytes, 8);
  words[0] = GUINT64_FROM_BE (words[0]) & mask;
  words[1] = GUINT64_FROM_BE (words[1]) & mask;
  if (size > 8 && words[0] == words[1])
    return gst_row_texts_compare (a->text, b->text);
  return 2 * ((words[0] > words[1]) - (words[0] < words[1])) +
      (a->text.size > b->text.size) - (a->text.size < b->text.size);
}

/* Negative, zero or positive. Zones are not checked. */
static inline int
gst_row_values_compare (const GstRowValue *a, const GstRowValue *b, GstRowNodeType type,
    GstRowScratch *scratch)
{
  int order;

  switch (type) {
    case GST_ROW_NODE_TYPE_TEXT:
      return gst_row_values_compare_texts (a, b);
    case GST_ROW_NODE_TYPE_NUMBER:
      return G_LIKELY (!a->is_decimal && !b->is_decimal &&
                 gst_row_fixed_compare_short (&a->fixed, &b->fixed, &order))
          ? order
          : gst_row_values_compare_long (a, b, scratch);
    case GST_ROW_NODE_TYPE_BOOLEAN:
      return a->is_true - b->is_true;
    default:
      if (type == GST_ROW_NODE_TYPE_TIMESTAMP && a->time == b->time)
        return gst_row_values_compare_texts (a, b);
      return (a->time > b->time) - (a->time < b->time);
  }
}
