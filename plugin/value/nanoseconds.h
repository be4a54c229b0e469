/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Points in time as media has them: whole nanoseconds. */
#pragma once

#include "value/date-write.h"

#define GST_ROW_NANOSECONDS_A_SECOND 1000000000

typedef struct {
  __int128_t nanoseconds; /* of a timestamp, since 1970-01-01 in UTC */
  gboolean is_timestamp;
  gboolean has_zone;
} GstRowTime;

/* Reads seconds, a duration or a timestamp, and drops finer digits. @cell is trimmed, not
 * empty and has no escapes. @column may be NULL. */
gboolean gst_row_time_read (GstRowTime *self, GstRowCell cell,
    const GstRowNotation *notation, GstRowConvention *column, GError **error);

/* The same for the property origin. */
gboolean gst_row_time_read_origin (
    GstRowTime *self, const char *text, const GstRowNotation *notation, GError **error);

GstRowInstant gst_row_time_add (GstRowTime self, gint64 nanoseconds);

/* Appends the fewest digits that are exact. */
void gst_row_seconds_write (gint64 nanoseconds, GstRowBlock **out);
