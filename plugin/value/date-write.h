/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writing dates and timestamps as PostgreSQL does, which date-parse.h reads back. */
#pragma once

#include "value/date-parse.h"

/* Days from 1970-01-01 in either direction, up to which a year has seven digits. */
#define GST_ROW_MAX_DAY G_GINT64_CONSTANT (3650000000)

void gst_row_date_write (gint64 day, GstRowBlock **out);

/* @second counts from 1970-01-01 in UTC, and @fraction is the digits after it. */
void gst_row_timestamp_write (
    gint64 second, GstRowCell fraction, gboolean has_zone, GstRowBlock **out);

static inline gint64
gst_row_second_to_day (gint64 second)
{
  return second / GST_ROW_SECONDS_A_DAY - (second % GST_ROW_SECONDS_A_DAY < 0);
}
