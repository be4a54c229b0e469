/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "value/duration-parse.h"

#include "base/error.h"
#include "value/date-parse.h"
#include "value/text-cursor.h"

/* With these, no sum of parts overflows. */
#define MAX_WHOLE_DIGITS 13
#define MAX_PARTS 8

#define SECOND GST_ROW_FIXED_ONE

/* A name comes before those that it starts with. */
static const struct {
  const char *name;
  __int128_t size;
} units[] = {
  { "ns", SECOND / 1000000000 },
  { "us", SECOND / 1000000 },
  { "\u00b5s", SECOND / 1000000 },
  { "ms", SECOND / 1000 },
  { "min", SECOND * 60 },
  { "s", SECOND },
  { "h", SECOND * 3600 },
  { "d", SECOND *GST_ROW_SECONDS_A_DAY },
};

typedef struct {
  gint64 whole;
  gint64 fraction;
  gint64 scale; /* of the fraction */
} Amount;

static gboolean
take_amount (GstRowCursor *cursor, Amount *amount)
{
  gsize count = gst_row_cursor_count_digits (cursor);

  if (count == 0 || count > MAX_WHOLE_DIGITS)
    return FALSE;
  *amount = (Amount){ gst_row_cursor_read_digits (cursor, count), 0, 1 };
  if (!gst_row_cursor_take (cursor, ".") && !gst_row_cursor_take (cursor, ","))
    return TRUE;
  count = gst_row_cursor_count_digits (cursor);
  if (count == 0 || count > GST_ROW_FIXED_DECIMALS)
    return FALSE;
  amount->fraction = gst_row_cursor_read_digits (cursor, count);
  while (count-- > 0)
    amount->scale *= 10;
  return TRUE;
}

/* Fails if that would round. */
static gboolean
add_amount (__int128_t *sum, const Amount *amount, __int128_t unit)
{
  *sum += amount->whole * unit + amount->fraction * (unit / amount->scale);
  return unit % amount->scale == 0;
}

/* After the hours: minutes, and perhaps seconds. */
static gboolean
take_clock (GstRowCursor *cursor, Amount amount, __int128_t *sum)
{
  __int128_t unit = 3600 * SECOND;

  for (; unit > SECOND && amount.scale == 1 && gst_row_cursor_take (cursor, ":");
       unit /= 60) {
    add_amount (sum, &amount, unit);
    if (gst_row_cursor_count_digits (cursor) != 2 || !take_amount (cursor, &amount) ||
        amount.whole >= 60)
      return FALSE;
  }
  /* 1:02.5 could as well be minutes and seconds. */
  return (unit == SECOND || amount.scale == 1) && add_amount (sum, &amount, unit);
}

static gboolean
take_parts (GstRowCursor *cursor, Amount amount, __int128_t *sum)
{
  for (guint part = 0; part < MAX_PARTS; part++) {
    guint i = 0;

    gst_row_cursor_skip_spaces (cursor);
    while (i < G_N_ELEMENTS (units) && !gst_row_cursor_take (cursor, units[i].name))
      i++;
    if (i == G_N_ELEMENTS (units) || !add_amount (sum, &amount, units[i].size))
      return FALSE;
    gst_row_cursor_skip_spaces (cursor);
    if (gst_row_cursor_is_done (cursor))
      return TRUE;
    if (!take_amount (cursor, &amount))
      return FALSE;
  }
  return FALSE;
}

static gboolean
take_duration (GstRowCursor *cursor, __int128_t *sum)
{
  Amount amount;

  if (!take_amount (cursor, &amount))
    return FALSE;
  if (gst_row_cursor_is_done (cursor))
    return add_amount (sum, &amount, SECOND);
  return (*cursor->at == ':' ? take_clock : take_parts) (cursor, amount, sum) &&
      gst_row_cursor_is_done (cursor);
}

gboolean
gst_row_duration_parse (
    GstRowCell cell, char text[GST_ROW_SECONDS_SIZE], GstRowCell *seconds, GError **error)
{
  GstRowCursor cursor = gst_row_cursor_make (cell);
  gboolean is_negative = gst_row_cursor_take_minus (&cursor);
  __int128_t sum = 0;

  if (!take_duration (&cursor, &sum)) {
    g_autofree char *quoted = gst_row_cell_describe (cell);

    gst_row_set_error (error, VALUE,
        "%s is not a duration.\nWrite one as 1:02:03.5, 500ms, 90s, 5min, 2h or 7d.",
        quoted);
    gst_row_error_add_value (error, cell.bytes, cell.size);
    return FALSE;
  }
  *seconds = (GstRowCell){ text,
    g_snprintf (text, GST_ROW_SECONDS_SIZE, "%s%" G_GINT64_FORMAT ".%0*" G_GINT64_FORMAT,
        is_negative ? "-" : "", (gint64) (sum / SECOND), GST_ROW_FIXED_DECIMALS,
        (gint64) (sum % SECOND)),
    GST_ROW_SPELLING_TEXT };
  return TRUE;
}
