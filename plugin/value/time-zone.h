/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Times without a zone, which name no instant until time-zone gives them one. */
#pragma once

#include "value/date-parse.h"

/* Looks up the zone that @self names, if any. */
gboolean gst_row_notation_find_zone (GstRowNotation *self, GError **error);

/* Gives a time without a zone @zone. Fails for one that the clocks there skip or show
 * twice. @cell is for the message. */
gboolean gst_row_date_time_localize (
    GstRowDateTime *self, GTimeZone *zone, GstRowCell cell, GError **error);

/* Its GstRowTimeForm bits. Infinity has none. */
static inline guint
gst_row_date_time_get_form (const GstRowDateTime *self)
{
  if (G_UNLIKELY (ABS (self->day) == GST_ROW_INFINITE_DAY))
    return 0;
  return (self->has_zone ? GST_ROW_TIME_FORM_ZONED : GST_ROW_TIME_FORM_ZONELESS) |
      (self->has_time ? GST_ROW_TIME_FORM_TIME_OF_DAY : GST_ROW_TIME_FORM_DATE_ALONE);
}

/* Whether times of these @forms cannot be compared. */
static inline gboolean
gst_row_time_forms_clash (guint forms)
{
  return (forms & GST_ROW_TIME_FORM_ZONED) && (forms & GST_ROW_TIME_FORM_ZONELESS);
}

/* The way out, in a message about that. */
/* For a key whose partner in @zoned_input has zones. Returns FALSE. */
gboolean gst_row_fail_on_zoneless_column (
    const char *input, const char *column, const char *zoned_input, GError **error);

#define GST_ROW_ZONE_ADVICE \
  "Set {time-zone} to the zone of the times that name none, such as UTC or Europe/Oslo."

/* These set the error for a @cell whose form clashes with that of the time that it is
 * compared with, or of an earlier one in its column. Both return FALSE. */
gboolean gst_row_fail_on_missing_zone (GstRowCell cell, GError **error);
gboolean gst_row_fail_on_mixed_zones (GstRowCell cell, gboolean has_zone, GError **error);
