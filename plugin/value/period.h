/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* pandas' periods, which are counted from 1970: 2025, 2025Q1, 2025-03, 2025-03-31 09:30.
 */
#pragma once

#include "base/cell.h"

typedef struct {
  char letter;    /* Y, Q, M, W, B for business days, D, or T for a part of a day */
  guint8 weekday; /* on which a week ends; Sunday is 0 */
  guint16 seconds;
  guint8 n_places; /* of a second */
} GstRowPeriodUnit;

/* @frequency is pandas' name, such as M, Q-DEC or 15min. */
gboolean gst_row_period_unit_parse (GstRowPeriodUnit *self, const char *frequency);

/* Returns FALSE outside the years 1 to 9999. */
gboolean gst_row_period_write (GstRowPeriodUnit unit, gint64 count, GstRowBlock **out);

/* @cell is trimmed and has no escapes. */
gboolean gst_row_period_parse (GstRowPeriodUnit unit, GstRowCell cell, gint64 *count);
