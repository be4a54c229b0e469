/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* year(), month(), day() and date_trunc(). */
#pragma once

#include "expr/values.h"

/* What date_trunc() cuts a time to. It is whole months, or else seconds. */
typedef struct {
  const char *name;
  int months, seconds;
} GstRowTimeUnit;

#define GST_ROW_TIME_UNIT_ADVICE \
  "Give 'year', 'quarter', 'month', 'week', 'day', 'hour', 'minute' or 'second'."

/* The unit that @node names, or NULL. */
const GstRowTimeUnit *gst_row_time_unit_find (const GstRowNode *node);

/* What a time is read as to be cut to @self: a date, unless that is less than a day. */
GstRowNodeType gst_row_time_unit_get_type (const GstRowTimeUnit *self);

/* Sets @count @values to the starts of the units that @times lie in. */
void gst_row_times_truncate (const GstRowTimeUnit *unit, const GstRowValue *times,
    GstRowValue *values, guint count);

/* Replaces @count dates with the numbers that the function @kind gives. */
void gst_row_dates_take_part (GstRowNodeKind kind, GstRowValue *values, guint count);
