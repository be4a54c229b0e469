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

/* A count of ticks, as whole seconds and what follows the last of them. */
typedef struct {
  gint64 second, nanosecond;
} GstRowInstant;

/* @unit is the ticks in a second. */
static inline GstRowInstant
gst_row_instant_from_ticks (gint64 ticks, gint64 unit)
{
  gint64 rest = ticks % unit;

  return (GstRowInstant){ ticks / unit - (rest < 0),
    (rest + (rest < 0 ? unit : 0)) * (1000000000 / unit) };
}

void gst_row_instant_write (GstRowInstant instant, gboolean has_zone, GstRowBlock **out);

/* As the clocks in @zone show it, with their offset: 2025-03-31 09:30:00+09:00. */
void gst_row_instant_write_local (
    GstRowInstant instant, GTimeZone *zone, GstRowBlock **out);

/* As 09:30:00.5, with any number of hours. @time is not negative. A fraction has the
 * fewest places. */
void gst_row_time_write (GstRowInstant time, GstRowBlock **out);

static inline gint64
gst_row_second_to_day (gint64 second)
{
  return second / GST_ROW_SECONDS_A_DAY - (second % GST_ROW_SECONDS_A_DAY < 0);
}
