/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading cells as numbers, dates and timestamps, in order to compare them. */
#pragma once

#include "base/cell.h"
#include "value/notation.h"

typedef enum {
  GST_ROW_KEY_TYPE_TEXT,
  GST_ROW_KEY_TYPE_NUMBER,
  GST_ROW_KEY_TYPE_DATE,
  GST_ROW_KEY_TYPE_TIMESTAMP,
  GST_ROW_KEY_TYPE_BOOLEAN,  /* text in any letter case */
  GST_ROW_KEY_TYPE_DURATION, /* its key is that of its seconds */
} GstRowKeyType;

/* Appends the value of @cell to @out, as bytes that memcmp() puts in the order of the
 * values, that are the same for equal values, and that are never a prefix of another
 * value's bytes. @type is neither text nor boolean. @cell is trimmed, not empty and
 * has no escapes. The error shows the cell and the way out, but not the place. @column is
 * NULL for a value that stands alone. */
gboolean gst_row_value_append_key (GstRowKeyType type, GstRowCell cell,
    const GstRowNotation *notation, GstRowConvention *column, GstRowBlock **out,
    GError **error);

/* Where the key of a date or a timestamp ends. */
const char *gst_row_value_skip_time_key (GstRowKeyType type, const char *key);

/* The way out, in a message about a cell that is no value of its type. */
#define GST_ROW_VALUE_ADVICE \
  "Correct it, compare the column as text, or set {null-text} if it stands for null."
