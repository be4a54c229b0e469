/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "value/nanoseconds.h"

#include "base/error.h"
#include "value/decimal.h"
#include "value/duration-parse.h"
#include "value/time-zone.h"

#define FRACTION_DIGITS 9

static GstRowTime
compose (gint64 seconds, const char *fraction, gsize size, gboolean is_timestamp)
{
  GstRowTime time = { seconds, is_timestamp };

  for (gsize i = 0; i < FRACTION_DIGITS; i++)
    time.nanoseconds = time.nanoseconds * 10 + (i < size ? fraction[i] - '0' : 0);
  return time;
}

static gboolean
read_seconds (GstRowTime *self, GstRowCell cell, const GstRowNotation *notation,
    GstRowConvention *column, GError **error)
{
  g_auto (GstRowDecimal) number = { 0 };
  g_autoptr (GstRowBlock) fraction = gst_row_block_new (0);
  g_autofree char *quoted = NULL;
  gint64 whole;

  if (!gst_row_decimal_parse (&number, cell, notation, column, error))
    return FALSE;
  if (gst_row_decimal_split (&number, &whole, &fraction)) {
    *self = compose (whole, fraction->data, fraction->size, FALSE);
    return TRUE;
  }
  quoted = gst_row_cell_describe (cell);
  return gst_row_fail (error, VALUE, "%s is too many seconds.", quoted);
}

/* Takes *@cause, and passes it on unless it says that the cell is of another kind. */
static gboolean
is_other_kind (GError **cause, GError **error)
{
  gboolean is_other = gst_row_error_has_reason (*cause, GST_ROW_REASON_NOT_A_VALUE);

  if (!is_other)
    g_propagate_error (error, g_steal_pointer (cause));
  g_clear_error (cause);
  return is_other;
}

gboolean
gst_row_time_read (GstRowTime *self, GstRowCell cell, const GstRowNotation *notation,
    GstRowConvention *column, GError **error)
{
  char text[GST_ROW_SECONDS_SIZE] = "";
  g_autofree char *quoted = NULL;
  GError *cause = NULL;
  GstRowDateTime date;
  GstRowCell seconds;

  if (read_seconds (self, cell, notation, column, &cause))
    return TRUE;
  if (!is_other_kind (&cause, error))
    return FALSE;
  if (gst_row_duration_parse (cell, text, &seconds, NULL))
    return read_seconds (self, seconds,
        &(GstRowNotation){ .decimal_mark = GST_ROW_DECIMAL_MARK_POINT }, NULL, error);
  if (gst_row_date_time_parse (&date, cell, notation->date_order, column, &cause)) {
    if (notation->zone != NULL &&
        !gst_row_date_time_localize (&date, notation->zone, cell, error))
      return FALSE;
    *self = compose (date.day * GST_ROW_SECONDS_A_DAY + date.second, date.fraction,
        date.fraction_size, TRUE);
    self->has_zone = date.has_zone;
    return TRUE;
  }
  if (!is_other_kind (&cause, error))
    return FALSE;
  quoted = gst_row_cell_describe (cell);
  gst_row_set_error (error, VALUE,
      "%s is not a time.\nWrite seconds, a duration such as 1:02:03.5, or a timestamp.",
      quoted);
  return gst_row_error_add_value (error, cell.bytes, cell.size);
}

gboolean
gst_row_time_read_origin (
    GstRowTime *self, const char *text, const GstRowNotation *notation, GError **error)
{
  g_autoptr (GstRowBlock) padded = gst_row_block_new (0);
  g_autofree char *quoted = gst_row_quote (text, -1);
  GstRowCell cell;

  gst_row_block_append (&padded, text, strlen (text));
  cell = gst_row_cell_trim (
      (GstRowCell){ padded->data, padded->size, GST_ROW_SPELLING_TEXT });
  return (cell.size > 0 && gst_row_time_read (self, cell, notation, NULL, NULL)) ||
      gst_row_fail (error, SETTINGS,
          "{origin=%s} is not a time.\nWrite one such as 2025-03-31T09:30:00Z.", quoted);
}

void
gst_row_seconds_write (gint64 nanoseconds, GstRowBlock **out)
{
  const guint64 size = nanoseconds < 0 ? -(guint64) nanoseconds : (guint64) nanoseconds;
  char text[32];
  int length = g_snprintf (text, sizeof text,
      "%s%" G_GUINT64_FORMAT ".%09" G_GUINT64_FORMAT, nanoseconds < 0 ? "-" : "",
      size / GST_ROW_NANOSECONDS_A_SECOND, size % GST_ROW_NANOSECONDS_A_SECOND);

  while (text[length - 1] == '0')
    length--;
  gst_row_block_append (out, text, length - (text[length - 1] == '.'));
}

GstRowInstant
gst_row_time_add (GstRowTime self, gint64 nanoseconds)
{
  const __int128_t sum = self.nanoseconds + nanoseconds;
  GstRowInstant instant = gst_row_instant_from_ticks (
      (gint64) (sum % GST_ROW_NANOSECONDS_A_SECOND), GST_ROW_NANOSECONDS_A_SECOND);

  instant.second += (gint64) (sum / GST_ROW_NANOSECONDS_A_SECOND);
  return instant;
}
