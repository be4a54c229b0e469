/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading cells as numbers, dates and timestamps, in order to compare them. */
#pragma once

#include "base/cell.h"

typedef enum {
  GST_ROW_KEY_TYPE_TEXT,
  GST_ROW_KEY_TYPE_NUMBER,
  GST_ROW_KEY_TYPE_DATE,
  GST_ROW_KEY_TYPE_TIMESTAMP,
  GST_ROW_KEY_TYPE_BOOLEAN,  /* text in any letter case */
  GST_ROW_KEY_TYPE_DURATION, /* its key is that of its seconds */
} GstRowKeyType;

/* What 03/04/2025 means. AUTO follows the column: see GstRowConvention. */
typedef enum {
  GST_ROW_DATE_ORDER_AUTO,
  GST_ROW_DATE_ORDER_DMY,
  GST_ROW_DATE_ORDER_MDY,
} GstRowDateOrder;

/* What 1,234 means. AUTO follows the column: see GstRowConvention. */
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

/* @base, with whatever @over sets. */
static inline GstRowNotation
gst_row_notation_overlay (GstRowNotation base, GstRowNotation over)
{
  if (over.date_order != GST_ROW_DATE_ORDER_AUTO)
    base.date_order = over.date_order;
  if (over.decimal_mark != GST_ROW_DECIMAL_MARK_AUTO)
    base.decimal_mark = over.decimal_mark;
  return base;
}

/* How a column is written, as far as its cells have shown under AUTO. It starts as zeros.
 * An ambiguous cell is read by it, or is an error while it is open. A cell that
 * contradicts it is an error. */
typedef struct {
  guint8 date_order;      /* a GstRowDateOrder */
  guint8 decimal_mark;    /* a GstRowDecimalMark */
  guint8 is_mark_assumed; /* only cells like 1.234 speak for it */
  /* An ambiguous cell was refused. So are all later ones, since equal cells must be read
   * alike. */
  guint8 has_refused;
} GstRowConvention;

/* Appends the value of @cell to @out, as bytes that memcmp() puts in the order of the
 * values, that are the same for equal values, and that are never a prefix of another
 * value's bytes. @type is neither text nor boolean. @cell is trimmed, not empty and
 * has no escapes. The error shows the cell and the way out, but not the place. @column is
 * NULL for a value that stands alone. */
gboolean gst_row_value_append_key (GstRowKeyType type, GstRowCell cell,
    const GstRowNotation *notation, GstRowConvention *column, GstRowBlock **out,
    GError **error);

/* The way out, in a message about a cell that is no value of its type. */
#define GST_ROW_VALUE_ADVICE \
  "Correct it, compare the column as text, or set {null-text} if it stands for null."
