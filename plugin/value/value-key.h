/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading cells as numbers, dates and timestamps, in order to compare them. */
#pragma once

#include "base/cell.h"

typedef enum {
  GST_ROW_KEY_TYPE_TEXT,
  GST_ROW_KEY_TYPE_NUMBER,
  GST_ROW_KEY_TYPE_DATE,
  GST_ROW_KEY_TYPE_TIMESTAMP,
  GST_ROW_KEY_TYPE_BOOLEAN, /* text in any letter case */
} GstRowKeyType;

/* What 03/04/2025 means. Under AUTO an ambiguous spelling is an error. */
typedef enum {
  GST_ROW_DATE_ORDER_AUTO,
  GST_ROW_DATE_ORDER_DMY,
  GST_ROW_DATE_ORDER_MDY,
} GstRowDateOrder;

/* What 1,234 means. Under AUTO an ambiguous spelling is an error. */
typedef enum {
  GST_ROW_DECIMAL_MARK_AUTO,
  GST_ROW_DECIMAL_MARK_POINT,
  GST_ROW_DECIMAL_MARK_COMMA,
} GstRowDecimalMark;

/* The properties date-order and decimal-mark. */
typedef struct {
  GstRowDateOrder date_order;
  GstRowDecimalMark decimal_mark;
} GstRowNotation;

/* Appends the value of @cell to @out, as bytes that memcmp() puts in the order of the
 * values, that are the same for equal values, and that are never a prefix of another
 * value's bytes. @type is a number, date or timestamp. @cell is trimmed, not empty and
 * has no escapes. The error shows the cell and the way out, but not the place. */
gboolean gst_row_value_append_key (GstRowKeyType type, GstRowCell cell,
    const GstRowNotation *notation, GstRowBlock **out, GError **error);

/* The way out, in a message about a cell that is no value of its type. */
#define GST_ROW_VALUE_ADVICE \
  "Correct it, compare the column as text, or set {null-text} if it stands for null."
