/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Intervals as DuckDB spells them: 1 year 2 months -3 days 1200:00:00.5. */
#pragma once

#include "base/cell.h"

/* No part converts to another. The layout is Arrow's. */
typedef struct {
  gint32 months, days;
  gint64 nanoseconds;
} GstRowInterval;

void gst_row_interval_write (GstRowInterval self, GstRowBlock **out);

/* Also reads PostgreSQL's "2 mons". @cell is trimmed and has no escapes. */
gboolean gst_row_interval_parse (GstRowInterval *self, GstRowCell cell);
