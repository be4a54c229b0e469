/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Parsing a date in the Gregorian calendar, with or without a time of day. */
#pragma once

#include "value/value-key.h"

#define GST_ROW_SECONDS_A_DAY 86400

/* The day of infinity, later than any that can be written. */
#define GST_ROW_INFINITE_DAY (G_GINT64_CONSTANT (1) << 36)

typedef struct {
  gint64 day; /* as written, counted from 1970-01-01 */
  int second; /* from that day's midnight in UTC, so it may lie outside the day */
  const char *fraction; /* digits, without trailing zeros */
  gsize fraction_size;
  gboolean has_time;
  gboolean has_zone; /* without one, it counts as if it were in UTC */
  int offset;        /* of that zone, in seconds east */
} GstRowDateTime;

/* @cell is trimmed and has no escapes. @column may be NULL. */
gboolean gst_row_date_time_parse (GstRowDateTime *self, GstRowCell cell,
    GstRowDateOrder order, GstRowConvention *column, GError **error);

/* Its fast path, which needs no order and teaches a column nothing. FALSE unless @cell is
 * like 2025-03-31, alone or with a time like T09:30:00.25Z. */
gboolean gst_row_date_time_parse_iso (GstRowDateTime *self, GstRowCell cell);

/* Sets the error for a @cell whose order is not its column's. Returns FALSE. */
gboolean gst_row_date_fail_on_order (GstRowCell cell, gboolean is_dmy, GError **error);
