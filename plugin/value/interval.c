/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "value/interval.h"

#include "value/nanoseconds.h"
#include "value/number-write.h"
#include "value/text-cursor.h"

#define MAX_DIGITS 10
#define MAX_PLACES 9
#define SECOND GST_ROW_NANOSECONDS_A_SECOND

static void
write_part (gint32 count, const char *unit, gsize start, GstRowBlock **out)
{
  if (count == 0)
    return;
  gst_row_block_append (out, " ", (*out)->size > start);
  gst_row_scaled_write (count, 0, out);
  gst_row_block_append (out, unit, strlen (unit) - (count == 1 || count == -1));
}

void
gst_row_interval_write (GstRowInterval self, GstRowBlock **out)
{
  const gsize start = (*out)->size;

  write_part (self.months / 12, " years", start, out);
  write_part (self.months % 12, " months", start, out);
  write_part (self.days, " days", start, out);
  if (self.nanoseconds == 0 && (*out)->size > start)
    return;
  gst_row_block_append (out, " ", (*out)->size > start);
  gst_row_block_append (out, "-", self.nanoseconds < 0);
  gst_row_time_write (
      (GstRowInstant){ ABS (self.nanoseconds / SECOND), ABS (self.nanoseconds % SECOND) },
      out);
}

/* After the hours, which @time has. */
static gboolean
take_clock (GstRowCursor *cursor, __int128_t *time)
{
  gsize n_places = 0;
  gint64 fraction;

  for (guint i = 0; i < 2; i++) {
    if (!gst_row_cursor_take (cursor, ":") || gst_row_cursor_count_digits (cursor) != 2 ||
        *cursor->at > '5')
      return FALSE;
    *time = *time * 60 + gst_row_cursor_read_digits (cursor, 2);
  }
  if (gst_row_cursor_take (cursor, "."))
    n_places = gst_row_cursor_count_digits (cursor);
  if (n_places > MAX_PLACES)
    return FALSE;
  fraction = gst_row_cursor_read_digits (cursor, n_places);
  for (; n_places < MAX_PLACES; n_places++)
    fraction *= 10;
  *time = *time * SECOND + fraction;
  return gst_row_cursor_is_done (cursor);
}

gboolean
gst_row_interval_parse (GstRowInterval *self, GstRowCell cell)
{
  GstRowCursor cursor = gst_row_cursor_make (cell);
  __int128_t months = 0, days = 0, time = 0;

  do {
    const int sign = gst_row_cursor_take (&cursor, "-") ? -1 : 1;
    gsize n_digits;
    __int128_t count;

    gst_row_cursor_take (&cursor, "+");
    if ((n_digits = gst_row_cursor_count_digits (&cursor)) == 0 || n_digits > MAX_DIGITS)
      return FALSE;
    count = gst_row_cursor_read_digits (&cursor, n_digits);
    if (gst_row_cursor_take (&cursor, " year"))
      months += count * 12 * sign;
    else if (gst_row_cursor_take (&cursor, " month") ||
        gst_row_cursor_take (&cursor, " mon"))
      months += count * sign;
    else if (gst_row_cursor_take (&cursor, " day"))
      days += count * sign;
    else if (take_clock (&cursor, &count))
      time = count * sign;
    else
      return FALSE;
    gst_row_cursor_take (&cursor, "s");
  } while (gst_row_cursor_take (&cursor, " "));
  *self = (GstRowInterval){ (gint32) months, (gint32) days, (gint64) time };
  return gst_row_cursor_is_done (&cursor) && self->months == months &&
      self->days == days && self->nanoseconds == time;
}
