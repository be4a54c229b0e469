/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which right rows are close enough to a left one, and which of them is the closest. */
#pragma once

#include "ops/join/join-options.h"

typedef struct {
  GstRowDirection direction;
  gboolean exact_matches;
  gboolean has_bare_tolerance; /* a number without a unit */

  /* Once both sides have shown a value. */
  gboolean is_settled;
  gboolean is_timestamp;
  gboolean has_tolerance;
  GstRowMeasure tolerance;
} GstRowAsof;

/* Checks the as-of options, and gives each side's keyer the companion that reads the
 * column. */
gboolean gst_row_asof_init (GstRowAsof *self, const GstRowJoinOptions *options,
    GstRowKeyer *const keyers[2], GError **error);

/* After a side's keyer has read a batch. Fails if the columns and @tolerance do not fit.
 */
gboolean gst_row_asof_settle (GstRowAsof *self, GstRowKeyer *const keyers[2],
    const char *tolerance, GError **error);

/* Whether @value comes before all that a left row at @at could take forward. Unless the
 * direction is forward, it could take just those backward. */
static inline gboolean
gst_row_asof_is_behind (const GstRowAsof *self, GstRowMeasure value, GstRowMeasure at)
{
  return value < at ||
      (value == at &&
          (self->direction == GST_ROW_DIRECTION_FORWARD) != self->exact_matches);
}

static inline gboolean
gst_row_asof_is_within (const GstRowAsof *self, GstRowMeasure low, GstRowMeasure high)
{
  return !self->has_tolerance ||
      gst_row_distance_is_within (&(GstRowDistance){ low, high, self->is_timestamp },
          &(GstRowDistance){ GST_ROW_MEASURE_ZERO, self->tolerance });
}

/* Whether @below is at least as near to @at as @above is. */
static inline gboolean
gst_row_asof_prefers_below (
    const GstRowAsof *self, GstRowMeasure below, GstRowMeasure at, GstRowMeasure above)
{
  return gst_row_distance_is_within (&(GstRowDistance){ below, at, self->is_timestamp },
      &(GstRowDistance){ at, above, self->is_timestamp });
}
