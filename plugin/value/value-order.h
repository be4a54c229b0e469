/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The orders that a column without a type can be sorted in. Each puts all texts in one
 * order in which only the same texts are equal: by value, and then by their spelling. A
 * text that is no value goes before or after all values, as it does among digits. */
#pragma once

#include "value/text-cursor.h"
#include "value/value-key.h"

typedef enum {
  GST_ROW_ORDER_TEXT,
  /* Each pair has the two readings of its GstRowAspect. */
  GST_ROW_ORDER_POINT_NUMBERS,
  GST_ROW_ORDER_COMMA_NUMBERS,
  GST_ROW_ORDER_DMY_DATES,
  GST_ROW_ORDER_MDY_DATES,
  GST_ROW_N_ORDERS,
} GstRowOrder;

static inline GstRowOrder
gst_row_order_by_value (GstRowAspect aspect, guint reading)
{
  return 2 * aspect + reading;
}

/* Appends what stands for a value's key in that of a cell which is no value. No value's
 * key starts with these two bytes. */
static inline void
gst_row_append_misfit_mark (GstRowCell cell, GstRowBlock **out)
{
  gst_row_block_append (
      out, cell.size == 0 || (guchar) *cell.bytes < '0' ? "\0\0" : "\xff\xff", 2);
}

/* Appends the bytes by which @cell is ordered first, and returns the text by which it is
 * ordered next. That is empty for a plain integer, which keeps its key short. @order is
 * by value. @cell has no escapes, and @zone may be NULL. */
GstRowCell gst_row_order_append_prefix (
    GstRowOrder order, GstRowCell cell, GTimeZone *zone, GstRowBlock **out);

static inline gboolean
gst_row_text_is_plain_integer (GstRowCell text)
{
  gboolean is_digits = text.size > 0 && (text.size == 1 || *text.bytes != '0');

  for (gsize i = 0; i < text.size; i++)
    is_digits &= gst_row_is_digit (text.bytes[i]);
  return is_digits;
}

/* Whether two texts are written so alike that their bytes order as their values do, as
 * numbers or ISO dates of one length do. */
gboolean gst_row_texts_order_as_values (GstRowCell a, GstRowCell b);

static inline int
gst_row_texts_compare (GstRowCell a, GstRowCell b)
{
  int order = memcmp (a.bytes, b.bytes, MIN (a.size, b.size));

  return order != 0 ? order : (a.size > b.size) - (a.size < b.size);
}
