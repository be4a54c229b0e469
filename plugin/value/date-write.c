/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "value/date-write.h"

#include "value/calendar.h"

static inline void
append_string (GstRowBlock **out, const char *text)
{
  for (; *text != '\0'; text++)
    gst_row_block_append_byte (out, *text);
}

static void
append_field (GstRowBlock **out, char separator, gint64 value)
{
  const char text[] = { separator, (char) ('0' + value / 10), (char) ('0' + value % 10) };

  gst_row_block_append (out, text, sizeof text);
}

/* With @n_digits, or more. */
static inline void
append_padded (GstRowBlock **out, guint64 number, gsize n_digits)
{
  gsize n_needed = 1;
  char *digits;

  for (guint64 rest = number / 10; rest > 0; rest /= 10)
    n_needed++;
  n_digits = MAX (n_digits, n_needed);
  digits = gst_row_block_reserve (out, n_digits);
  (*out)->size += n_digits;
  for (; n_digits > 0; number /= 10)
    digits[--n_digits] = (char) ('0' + number % 10);
}

/* Returns what goes after the time: the era, if it needs naming. */
static const char *
append_day (GstRowBlock **out, gint64 day)
{
  const GstRowCivilDate date = gst_row_civil_date_from_day (day);

  append_padded (out, date.year > 0 ? date.year : 1 - date.year, 4);
  append_field (out, '-', date.month);
  append_field (out, '-', date.day);
  return date.year > 0 ? "" : " BC";
}

void
gst_row_date_write (gint64 day, GstRowBlock **out)
{
  if (ABS (day) == GST_ROW_INFINITE_DAY)
    append_string (out, day < 0 ? "-infinity" : "infinity");
  else
    append_string (out, append_day (out, day));
}

static void
append_clock (GstRowBlock **out, gint64 second, GstRowCell fraction)
{
  append_padded (out, second / 3600, 2);
  append_field (out, ':', second / 60 % 60);
  append_field (out, ':', second % 60);
  append_string (out, fraction.size > 0 ? "." : "");
  gst_row_block_append (out, fraction.bytes, fraction.size);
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
  gst_row_block_append_byte (out, ' ');
  append_clock (out, second - day * GST_ROW_SECONDS_A_DAY, fraction);
  append_string (out, has_zone ? "+00" : "");
  append_string (out, era);
}

#define N_PLACES 9

static GstRowCell
spell_fraction (gint64 nanosecond, char digits[N_PLACES])
{
  GstRowCell fraction = { digits, nanosecond > 0 ? N_PLACES : 0 };

  for (guint i = fraction.size; i > 0; i--, nanosecond /= 10)
    digits[i - 1] = (char) ('0' + nanosecond % 10);
  while (fraction.size > 0 && digits[fraction.size - 1] == '0')
    fraction.size--;
  return fraction;
}

void
gst_row_instant_write (GstRowInstant instant, gboolean has_zone, GstRowBlock **out)
{
  char digits[N_PLACES];

  gst_row_timestamp_write (
      instant.second, spell_fraction (instant.nanosecond, digits), has_zone, out);
}

void
gst_row_instant_write_local (GstRowInstant instant, GTimeZone *zone, GstRowBlock **out)
{
  const int offset = g_time_zone_get_offset (
      zone, g_time_zone_find_interval (zone, G_TIME_TYPE_UNIVERSAL, instant.second));
  const gint64 second = instant.second + offset, day = gst_row_second_to_day (second);
  const char *era = append_day (out, day);

  gst_row_block_append_byte (out, ' ');
  instant.second = second - day * GST_ROW_SECONDS_A_DAY;
  gst_row_time_write (instant, out);
  append_field (out, offset < 0 ? '-' : '+', ABS (offset) / 3600);
  append_field (out, ':', ABS (offset) / 60 % 60);
  if (offset % 60 != 0)
    append_field (out, ':', ABS (offset) % 60);
  append_string (out, era);
}

void
gst_row_time_write (GstRowInstant time, GstRowBlock **out)
{
  char digits[N_PLACES];

  append_clock (out, time.second, spell_fraction (time.nanosecond, digits));
}
