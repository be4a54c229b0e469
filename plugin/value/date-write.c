/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "value/date-write.h"

static void
append_string (GstRowBlock **out, const char *text)
{
  gst_row_block_append (out, text, strlen (text));
}

static void
append_field (GstRowBlock **out, char separator, gint64 value)
{
  const char text[] = { separator, (char) ('0' + value / 10), (char) ('0' + value % 10) };

  gst_row_block_append (out, text, sizeof text);
}

static void
append_year (GstRowBlock **out, gint64 year)
{
  gint64 unit = 1000;

  while (unit * 10 <= year)
    unit *= 10;
  for (; unit > 0; unit /= 10)
    gst_row_block_append_byte (out, (char) ('0' + year / unit % 10));
}

/* Returns what goes after the time: the era, if it needs naming. Years are counted from
 * March, so that a leap day is the last, and shifted by whole cycles to be positive. */
static const char *
append_day (GstRowBlock **out, gint64 day)
{
  const gint64 n_cycles = 25001, days_a_cycle = 146097, days_to_1970 = 719468;
  gint64 days = day + days_to_1970 + n_cycles * days_a_cycle;
  gint64 century = (4 * days + 3) / days_a_cycle;
  gint64 of_century = days - century * days_a_cycle / 4;
  gint64 years = (4 * of_century + 3) / 1461;
  gint64 of_year = of_century - years * 1461 / 4;
  gint64 months_past = (5 * of_year + 2) / 153;
  gint64 year = 100 * century + years - 400 * n_cycles + (months_past >= 10);

  append_year (out, year > 0 ? year : 1 - year);
  append_field (out, '-', (months_past + 2) % 12 + 1);
  append_field (out, '-', of_year - (153 * months_past + 2) / 5 + 1);
  return year > 0 ? "" : " BC";
}

void
gst_row_date_write (gint64 day, GstRowBlock **out)
{
  if (ABS (day) == GST_ROW_INFINITE_DAY)
    append_string (out, day < 0 ? "-infinity" : "infinity");
  else
    append_string (out, append_day (out, day));
}

void
gst_row_timestamp_write (
    gint64 second, GstRowCell fraction, gboolean has_zone, GstRowBlock **out)
{
  gint64 day = gst_row_second_to_day (second);
  const char *era;

  if (ABS (day) == GST_ROW_INFINITE_DAY) {
    gst_row_date_write (day, out);
    return;
  }
  era = append_day (out, day);
  second -= day * GST_ROW_SECONDS_A_DAY;
  append_field (out, ' ', second / 3600);
  append_field (out, ':', second / 60 % 60);
  append_field (out, ':', second % 60);
  append_string (out, fraction.size > 0 ? "." : "");
  gst_row_block_append (out, fraction.bytes, fraction.size);
  append_string (out, has_zone ? "+00" : "");
  append_string (out, era);
}
