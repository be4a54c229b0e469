/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The year, month and day of a date in the Gregorian calendar. */
#pragma once

#include <glib.h>

typedef struct {
  gint64 year;       /* 0 is 1 BC */
  gint64 month, day; /* from 1 */
} GstRowCivilDate;

/* @day counts from 1970-01-01. Here years are counted from March, so that a leap day is
 * the last, and shifted by whole cycles to be positive. */
static inline GstRowCivilDate
gst_row_civil_date_from_day (gint64 day)
{
  const gint64 n_cycles = 25001, days_a_cycle = 146097, days_to_1970 = 719468;
  gint64 days = day + days_to_1970 + n_cycles * days_a_cycle;
  gint64 century = (4 * days + 3) / days_a_cycle;
  gint64 of_century = days - century * days_a_cycle / 4;
  gint64 years = (4 * of_century + 3) / 1461;
  gint64 of_year = of_century - years * 1461 / 4;
  gint64 months_past = (5 * of_year + 2) / 153;

  return (GstRowCivilDate){ 100 * century + years - 400 * n_cycles + (months_past >= 10),
    (months_past + 2) % 12 + 1, of_year - (153 * months_past + 2) / 5 + 1 };
}
