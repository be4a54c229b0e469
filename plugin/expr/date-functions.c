/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "expr/date-functions.h"

#include "value/calendar.h"

#define DAYS_A_WEEK 7
#define FIRST_MONDAY 4 /* 1970-01-05 */
#define SHORTEST_MONTH 28

static const GstRowTimeUnit units[] = { { "year", 12 }, { "quarter", 3 }, { "month", 1 },
  { "week", 0, (DAYS_A_WEEK * GST_ROW_SECONDS_A_DAY) },
  { "day", 0, GST_ROW_SECONDS_A_DAY }, { "hour", 0, 3600 }, { "minute", 0, 60 },
  { "second", 0, 1 } };

const GstRowTimeUnit *
gst_row_time_unit_find (const GstRowNode *node)
{
  for (guint i = 0; node->kind == GST_ROW_NODE_STRING && i < G_N_ELEMENTS (units); i++) {
    const gsize size = strlen (units[i].name);

    if (g_ascii_strncasecmp (node->text, units[i].name, size) == 0 &&
        (node->text[size] == '\0' || g_ascii_strcasecmp (node->text + size, "s") == 0))
      return &units[i];
  }
  return NULL;
}

GstRowNodeType
gst_row_time_unit_get_type (const GstRowTimeUnit *self)
{
  return self->months > 0 || self->seconds >= GST_ROW_SECONDS_A_DAY
      ? GST_ROW_NODE_TYPE_DATE
      : GST_ROW_NODE_TYPE_TIMESTAMP;
}

/* Never negative. */
static inline gint64
find_remainder (gint64 number, gint64 divisor)
{
  const gint64 rest = number % divisor;

  return rest < 0 ? rest + divisor : rest;
}

static gint64
truncate_day (const GstRowTimeUnit *unit, gint64 day)
{
  GstRowCivilDate date;
  gint64 months_back;

  if (unit->months == 0)
    return day -
        find_remainder (day - FIRST_MONDAY, unit->seconds / GST_ROW_SECONDS_A_DAY);
  date = gst_row_civil_date_from_day (day);
  day -= date.day - 1;
  if ((months_back = (date.month - 1) % unit->months) == 0)
    return day;
  /* Eleven months have less than a month to spare, so this lands in the first. */
  day -= SHORTEST_MONTH * months_back;
  return day - (gst_row_civil_date_from_day (day).day - 1);
}

void
gst_row_times_truncate (const GstRowTimeUnit *unit, const GstRowValue *times,
    GstRowValue *values, guint count)
{
  const gboolean is_date = gst_row_time_unit_get_type (unit) == GST_ROW_NODE_TYPE_DATE;

  for (guint i = 0; i < count; i++) {
    GstRowValue *value = &values[i];

    *value = times[i];
    if (value->is_null)
      continue;
    if (is_date) {
      if (ABS (value->time) != GST_ROW_INFINITE_DAY)
        value->time = truncate_day (unit, value->time);
    } else if (value->form != 0) {
      /* An hour starts by the clock that the time was written with. */
      value->time -= find_remainder (value->time + value->offset, unit->seconds);
      value->text = GST_ROW_CELL_NULL;
    }
  }
}

void
gst_row_dates_take_part (GstRowNodeKind kind, GstRowValue *values, guint count)
{
  for (GstRowValue *value = values; value < values + count; value++) {
    GstRowCivilDate date;

    value->is_null = value->is_null || ABS (value->time) == GST_ROW_INFINITE_DAY;
    if (value->is_null)
      continue;
    date = gst_row_civil_date_from_day (value->time);
    if (kind == GST_ROW_NODE_YEAR)
      value->fixed = (GstRowFixed){ date.year };
    else
      value->fixed = (GstRowFixed){ kind == GST_ROW_NODE_MONTH ? date.month : date.day };
    value->is_decimal = FALSE;
  }
}
