/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "value/period.h"

#include "value/digits-write.h"
#include "value/text-cursor.h"

#define EPOCH_YEAR 1970
#define EPOCH_WEEKDAY 3 /* counted from Monday */

gboolean
gst_row_period_unit_parse (GstRowPeriodUnit *self, const char *frequency)
{
  static const char weekdays[] = "-SUN-MON-TUE-WED-THU-FRI-SAT";
  static const struct {
    const char *name, *old_name;
    GstRowPeriodUnit unit;
  } units[] = { { "Y", "A", { 'Y' } }, { "Q", "QE", { 'Q' } }, { "M", "ME", { 'M' } },
    { "W", NULL, { 'W' } }, { "B", NULL, { 'B' } }, { "D", NULL, { 'D' } },
    { "h", "H", { 'T', 0, 3600 } }, { "min", "T", { 'T', 0, 60 } },
    { "s", "S", { 'T', 0, 1 } }, { "ms", "L", { 'T', 0, 1, 3 } },
    { "us", "U", { 'T', 0, 1, 6 } }, { "ns", "N", { 'T', 0, 1, 9 } } };
  const char *start = frequency + strspn (frequency, "0123456789");
  g_autofree char *name = g_strndup (start, strcspn (start, "-"));
  const char *weekday = strstr (weekdays, start + strlen (name));

  for (guint i = 0; i < G_N_ELEMENTS (units); i++) {
    if (g_str_equal (name, units[i].name) || g_strcmp0 (name, units[i].old_name) == 0) {
      *self = units[i].unit;
      self->weekday = weekday != NULL ? (weekday - weekdays) / strlen ("-SUN") : 0;
      return TRUE;
    }
  }
  return FALSE;
}

static gint64
divide_down (gint64 number, gint64 divisor)
{
  return number / divisor - (number % divisor < 0);
}

static guint
count_in_year (GstRowPeriodUnit unit)
{
  return unit.letter == 'Y' ? 1 : unit.letter == 'Q' ? 4 : 12;
}

/* These return the end of the text, or NULL. */

static char *
put_part_of_year (char *to, GstRowPeriodUnit unit, gint64 count)
{
  const gint64 years = divide_down (count, count_in_year (unit));
  const guint part = count - years * count_in_year (unit) + 1;

  if (years < 1 - EPOCH_YEAR || years > 9999 - EPOCH_YEAR)
    return NULL;
  to = gst_row_digits_put (to, gst_row_digits_spread (EPOCH_YEAR + years), 4);
  if (unit.letter == 'Y')
    return to;
  *to = unit.letter == 'Q' ? 'Q' : '-';
  return gst_row_digits_put (
      to + 1, gst_row_digits_spread (part), unit.letter == 'Q' ? 1 : 2);
}

static char *
put_day (char *to, gint64 day)
{
  return day >= GST_ROW_FIRST_SHORT_DAY && day <= GST_ROW_LAST_SHORT_DAY
      ? gst_row_put_date (to, (gint32) day)
      : NULL;
}

static char *
put_part_of_day (char *to, GstRowPeriodUnit unit, gint64 count)
{
  const gint64 ticks = (gint64) gst_row_powers_of_ten[unit.n_places];
  const GstRowInstant time = gst_row_instant_from_ticks (count * unit.seconds, ticks);

  to = gst_row_put_instant (to, (GstRowInstant){ time.second }, FALSE);
  if (to == NULL || unit.n_places == 0)
    return to != NULL && unit.seconds > 1 ? to - strlen (":00") : to;
  gst_row_put_unsigned (to, 1000000000 + time.nanosecond);
  *to = '.';
  return to + 1 + unit.n_places;
}

static char *
put_period (char *to, GstRowPeriodUnit unit, gint64 count)
{
  const gint64 most = G_GINT64_CONSTANT (1) << 40;
  gint64 last_day;

  if (unit.n_places == 0 && (count > most || count < -most))
    return NULL;
  switch (unit.letter) {
    case 'T':
      return put_part_of_day (to, unit, count);
    case 'D':
      return put_day (to, count);
    case 'B':
      return put_day (to, count + 2 * divide_down (count + EPOCH_WEEKDAY, 5));
    case 'W':
      last_day = 7 * count - 1 - EPOCH_WEEKDAY + unit.weekday;
      if ((to = put_day (to, last_day - 6)) == NULL)
        return NULL;
      *to = '/';
      return put_day (to + 1, last_day);
    default:
      return put_part_of_year (to, unit, count);
  }
}

gboolean
gst_row_period_write (GstRowPeriodUnit unit, gint64 count, GstRowBlock **out)
{
  char *end = put_period (gst_row_block_reserve (out, GST_ROW_DIGITS_ROOM), unit, count);

  if (end != NULL)
    (*out)->size = end - (*out)->data;
  return end != NULL;
}

/* The only count that @cell can have, if it is a period at all. */
static gint64
guess_count (GstRowPeriodUnit unit, GstRowCell cell)
{
  GstRowCursor cursor = gst_row_cursor_make (cell);
  GstRowDateTime date;
  __int128_t fields[7] = { 0 }, second;

  for (guint i = 0; i < G_N_ELEMENTS (fields); i++) {
    fields[i] = gst_row_cursor_read_digits (
        &cursor, MIN (gst_row_cursor_count_digits (&cursor), 9));
    cursor.at += !gst_row_cursor_is_done (&cursor);
  }
  if (strchr ("YQM", unit.letter) != NULL)
    return (gint64) ((fields[0] - EPOCH_YEAR) * count_in_year (unit) + fields[1] -
        (unit.letter != 'Y'));
  cell.size = MIN (cell.size, GST_ROW_ISO_DATE_SIZE);
  if (!gst_row_date_time_parse_iso (&date, cell))
    return 0;
  if (unit.letter == 'W')
    return divide_down (date.day + 7 + EPOCH_WEEKDAY - unit.weekday, 7);
  if (unit.letter != 'T')
    return date.day -
        (unit.letter == 'B' ? 2 * divide_down (date.day + EPOCH_WEEKDAY, 7) : 0);
  second = ((date.day * 24 + fields[3]) * 60 + fields[4]) * 60 + fields[5];
  return (
      gint64) (second / unit.seconds * gst_row_powers_of_ten[unit.n_places] + fields[6]);
}

gboolean
gst_row_period_parse (GstRowPeriodUnit unit, GstRowCell cell, gint64 *count)
{
  char text[GST_ROW_DIGITS_ROOM];
  const char *end = put_period (text, unit, *count = guess_count (unit, cell));

  return end != NULL && end - text == cell.size &&
      memcmp (text, cell.bytes, cell.size) == 0;
}
