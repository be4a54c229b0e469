/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "value/time-zone.h"

#include "base/error.h"

gboolean
gst_row_notation_find_zone (GstRowNotation *self, GError **error)
{
  const char *name = g_steal_pointer (&self->zone_name);
  g_autofree char *quoted = NULL;

  if (name == NULL)
    return TRUE;
  /* GLib would read UTC+2 as POSIX does, which is two hours west. It keeps one object for
   * each name, so these references hold no more than that. */
  self->zone = *name == '\0' || g_regex_match_simple ("^[A-Za-z]+[-+]", name, 0, 0)
      ? NULL
      : g_time_zone_new_identifier (name);
  if (self->zone != NULL)
    return TRUE;
  quoted = gst_row_quote (name, -1);
  return gst_row_fail (error, SETTINGS,
      "{time-zone=%s} is not a known zone.\n"
      "Give UTC, a place such as Europe/Oslo, or an offset such as +02:00.",
      quoted);
}

G_GNUC_NO_INLINE static gboolean
fail_on_clock_change (
    GstRowCell cell, GTimeZone *zone, gboolean is_skipped, GError **error)
{
  g_autofree char *quoted = gst_row_quote (cell.bytes, cell.size);

  gst_row_set_error (error, VALUE,
      "%s %s in %s, where the clocks change then.\n"
      "Write it with its offset, or set {time-zone} to an offset such as +01:00.",
      quoted, is_skipped ? "does not occur" : "occurs twice",
      g_time_zone_get_identifier (zone));
  return gst_row_error_set_reason (error, GST_ROW_REASON_TWO_CONVENTIONS);
}

gboolean
gst_row_date_time_localize (
    GstRowDateTime *self, GTimeZone *zone, GstRowCell cell, GError **error)
{
  const gint64 written = self->day * GST_ROW_SECONDS_A_DAY + self->second;
  gint64 local = written;
  int interval;

  if (self->has_zone || gst_row_date_time_get_form (self) == 0)
    return TRUE;
  /* A day starts at its first instant, whatever the clocks show then. */
  interval = g_time_zone_adjust_time (zone, G_TIME_TYPE_DAYLIGHT, &local);
  self->offset = g_time_zone_get_offset (zone, interval);
  if (self->has_time &&
      (local != written ||
          self->offset !=
              g_time_zone_get_offset (
                  zone, g_time_zone_find_interval (zone, G_TIME_TYPE_STANDARD, local))))
    return fail_on_clock_change (cell, zone, local != written, error);
  self->second += (int) (local - written) - self->offset;
  self->has_zone = TRUE;
  return TRUE;
}

gboolean
gst_row_fail_on_missing_zone (GstRowCell cell, GError **error)
{
  g_autofree char *quoted = gst_row_quote (cell.bytes, cell.size);

  return gst_row_fail (error, VALUE,
      "%s has no zone, and the other time has one.\n" GST_ROW_ZONE_ADVICE, quoted);
}

gboolean
gst_row_fail_on_mixed_zones (GstRowCell cell, gboolean has_zone, GError **error)
{
  g_autofree char *quoted = gst_row_quote (cell.bytes, cell.size);

  gst_row_set_error (error, VALUE,
      "%s has %s zone, but an earlier time has %s.\n" GST_ROW_ZONE_ADVICE, quoted,
      has_zone ? "a" : "no", has_zone ? "none" : "one");
  gst_row_error_add_value (error, cell.bytes, cell.size);
  return gst_row_error_set_reason (error, GST_ROW_REASON_TWO_CONVENTIONS);
}

gboolean
gst_row_fail_on_zoneless_column (
    const char *input, const char *column, const char *zoned_input, GError **error)
{
  g_autofree char *name = gst_row_quote (column, -1);

  return gst_row_fail (error, VALUE,
      "{input:%s}: the times in {name:%s} have no zone, and those of {input:%s} have one.\n" GST_ROW_ZONE_ADVICE,
      input, name, zoned_input);
}
