/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "value/time-parse.h"

#define MAX_OFFSET_HOURS 23

typedef struct {
  int fields[3]; /* hour, minute, second */
  guint n_fields;
} Reading;

enum {
  HOUR,
  MINUTE,
  SECOND,
};

/* 9, 9:05, 09:05:30, 0905 or 090530. */
static gboolean
take_reading (GstRowCursor *cursor, Reading *reading)
{
  gsize count = gst_row_cursor_count_digits (cursor);

  *reading = (Reading){ 0 };
  if (count == 4 || count == 6) {
    while (reading->n_fields < count / 2)
      reading->fields[reading->n_fields++] = gst_row_cursor_read_digits (cursor, 2);
  } else if (count == 1 || count == 2) {
    reading->fields[reading->n_fields++] = gst_row_cursor_read_digits (cursor, count);
    while (reading->n_fields <= SECOND && gst_row_cursor_take (cursor, ":")) {
      if (gst_row_cursor_count_digits (cursor) != 2)
        return FALSE;
      reading->fields[reading->n_fields++] = gst_row_cursor_read_digits (cursor, 2);
    }
  }
  /* Second 60 is a leap second. */
  return reading->n_fields > 0 && reading->fields[MINUTE] < 60 &&
      reading->fields[SECOND] <= 60;
}

static int
count_seconds (const Reading *reading)
{
  return (reading->fields[HOUR] * 60 + reading->fields[MINUTE]) * 60 +
      reading->fields[SECOND];
}

static gboolean
take_fraction (GstRowCursor *cursor, GstRowDateTime *date_time)
{
  gsize count;

  if (!gst_row_cursor_take (cursor, ".") && !gst_row_cursor_take (cursor, ","))
    return TRUE;
  if ((count = gst_row_cursor_count_digits (cursor)) == 0)
    return FALSE;
  date_time->fraction = cursor->at;
  cursor->at += count;
  while (count > 0 && date_time->fraction[count - 1] == '0')
    count--;
  date_time->fraction_size = count;
  return TRUE;
}

/* Puts the hour on the 24-hour clock if AM or PM follows. Without either, an hour alone
 * is no time. */
static gboolean
take_half_of_day (GstRowCursor *cursor, Reading *reading)
{
  int hour = reading->fields[HOUR];
  gboolean is_pm;

  gst_row_cursor_skip_spaces (cursor);
  is_pm = gst_row_cursor_take (cursor, "pm") || gst_row_cursor_take (cursor, "p.m.");
  if (!is_pm && !gst_row_cursor_take (cursor, "am") &&
      !gst_row_cursor_take (cursor, "a.m."))
    return reading->n_fields > MINUTE;
  reading->fields[HOUR] = hour % 12 + (is_pm ? 12 : 0);
  return hour >= 1 && hour <= 12;
}

/* Z, UTC, +01, -05:30, GMT+0100 or nothing. */
static gboolean
take_offset (GstRowCursor *cursor, GstRowDateTime *date_time)
{
  gboolean is_west;
  Reading offset;

  gst_row_cursor_skip_spaces (cursor);
  date_time->has_zone = gst_row_cursor_take (cursor, "z");
  if (date_time->has_zone || gst_row_cursor_is_done (cursor))
    return TRUE;
  date_time->has_zone =
      gst_row_cursor_take (cursor, "utc") || gst_row_cursor_take (cursor, "gmt");
  is_west = gst_row_cursor_take_minus (cursor);
  if (!is_west && !gst_row_cursor_take (cursor, "+"))
    return TRUE;
  if (!take_reading (cursor, &offset) || offset.fields[HOUR] > MAX_OFFSET_HOURS)
    return FALSE;
  date_time->has_zone = TRUE;
  date_time->offset = (is_west ? -1 : 1) * count_seconds (&offset);
  date_time->second -= date_time->offset;
  return TRUE;
}

gboolean
gst_row_time_take (GstRowCursor *cursor, GstRowDateTime *date_time)
{
  Reading reading;

  if (!take_reading (cursor, &reading) ||
      (reading.n_fields > SECOND && !take_fraction (cursor, date_time)) ||
      !take_half_of_day (cursor, &reading))
    return FALSE;

  /* 24:00 is the end of the day, and the latest time. */
  date_time->second = count_seconds (&reading);
  date_time->has_time = TRUE;
  if (reading.fields[HOUR] >= 24 &&
      (date_time->second > GST_ROW_SECONDS_A_DAY || date_time->fraction_size > 0))
    return FALSE;
  return take_offset (cursor, date_time);
}
