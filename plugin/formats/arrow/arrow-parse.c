/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/arrow/arrow-parse.h"

#include "value/binary-float.h"
#include "value/date-write.h"
#include "value/hex.h"
#include "value/scaled-parse.h"
#include "value/time-parse.h"

#define MAX_SHORT_DIGITS 18
#define MAX_INTEGER_DIGITS 20

static gboolean
parse_boolean (GstRowCell cell, guint8 *value)
{
  static const char *const words[] = { "false", "true", "f", "t", "0", "1" };

  for (guint i = 0; i < G_N_ELEMENTS (words); i++) {
    *value = i % 2;
    if (cell.size == strlen (words[i]) &&
        g_ascii_strncasecmp (cell.bytes, words[i], cell.size) == 0)
      return TRUE;
  }
  return FALSE;
}

static gboolean
read_number (
    GstRowCell cell, GstRowConvention *column, GstRowNumber *number, GError **error)
{
  if (column != NULL)
    return gst_row_number_parse (number, cell, GST_ROW_DECIMAL_MARK_AUTO, column, error);
  return memchr (cell.bytes, ',', cell.size) == NULL &&
      gst_row_number_parse (number, cell, GST_ROW_DECIMAL_MARK_POINT, NULL, error);
}

static inline gboolean
store_integer (const GstRowArrowType *type, __int128_t number, void *value)
{
  guint64 most = G_MAXUINT64 >> (64 - 8 * type->width);

  if (type->width == sizeof (guint64))
    memcpy (value, &(guint64){ number }, sizeof (guint64));
  else if (type->width == sizeof (guint32))
    memcpy (value, &(guint32){ number }, sizeof (guint32));
  else
    memcpy (value, &(guint16){ number }, type->width);
  if (type->kind == GST_ROW_ARROW_UNSIGNED)
    return number >= 0 && number <= most;
  return (number < 0 ? ~number : number) <= most / 2;
}

/* The fast path, for plain digits. */
static inline gboolean
read_short_integer (GstRowCell cell, __int128_t *number)
{
  gboolean is_negative = cell.bytes[0] == '-';
  guint32 at = is_negative;
  guint64 digits = 0;

  for (; at < cell.size && gst_row_is_digit (cell.bytes[at]); at++)
    digits = digits * 10 + (cell.bytes[at] - '0');
  *number = is_negative ? -(__int128_t) digits : digits;
  return at == cell.size && at > (guint32) is_negative && at <= MAX_SHORT_DIGITS;
}

static gboolean
store_number (
    const GstRowArrowType *type, const GstRowNumber *number, GstRowCell cell, void *value)
{
  GstRowWide words;
  __int128_t whole;

  if (type->kind == GST_ROW_ARROW_FLOAT)
    return gst_row_float_store (number, *cell.bytes == '-', type->width, value);
  if (type->kind == GST_ROW_ARROW_DECIMAL) {
    gboolean fits = gst_row_number_scale (number, type->precision, type->scale, words);

    memcpy (value, words, type->width);
    return fits;
  }
  if (!gst_row_number_scale (number, MAX_INTEGER_DIGITS, 0, words))
    return FALSE;
  memcpy (&whole, words, sizeof whole);
  return store_integer (type, whole, value);
}

/* As pandas writes one: -1 days +23:00:00. */
static gboolean
take_days (GstRowCursor *cursor, gint64 *day)
{
  int sign = gst_row_cursor_take (cursor, "-") ? -1 : 1;
  gsize count = gst_row_cursor_count_digits (cursor);
  GstRowCursor start = *cursor;

  if (count == 0 || count > MAX_SHORT_DIGITS)
    return FALSE;
  *day = sign * gst_row_cursor_read_digits (cursor, count);
  /* Python's own timedelta gives "-1 day, 23:00:00", or only "3:00:00". */
  if (!gst_row_cursor_take (cursor, " day")) {
    *day = 0;
    *cursor = start;
    return sign > 0;
  }
  gst_row_cursor_take (cursor, "s");
  gst_row_cursor_take (cursor, ",");
  gst_row_cursor_skip_spaces (cursor);
  gst_row_cursor_take (cursor, "+");
  return TRUE;
}

static gboolean
read_temporal (GstRowArrowKind kind, GstRowCell cell, GstRowConvention *column,
    GstRowDateTime *time, GError **error)
{
  GstRowCursor cursor = gst_row_cursor_make (cell);

  *time = (GstRowDateTime){ 0 };
  if (kind == GST_ROW_ARROW_DATE || kind == GST_ROW_ARROW_TIMESTAMP)
    return gst_row_date_time_parse (time, cell, GST_ROW_DATE_ORDER_AUTO, column, error);
  if (kind == GST_ROW_ARROW_DURATION && !take_days (&cursor, &time->day))
    return FALSE;
  for (const char *at = cursor.at; at < cursor.end; at++)
    if (*at == '+' || *at == '-') /* Arrow's times have no zone */
      return FALSE;
  return gst_row_time_take (&cursor, time) && gst_row_cursor_is_done (&cursor);
}

static gboolean
store_temporal (const GstRowArrowType *type, const GstRowDateTime *time, void *value)
{
  const gint64 greatest = type->width == sizeof (gint32) ? G_MAXINT32 : G_MAXINT64;
  gint64 unit = type->ticks;
  __int128_t count = (__int128_t) time->day * unit;

  if (ABS (time->day) > GST_ROW_MAX_DAY)
    return type->has_infinity && ABS (time->day) == GST_ROW_INFINITE_DAY &&
        store_integer (type, time->day < 0 ? -greatest : greatest, value);
  if (type->kind != GST_ROW_ARROW_DATE)
    count = count * GST_ROW_SECONDS_A_DAY + (__int128_t) time->second * unit;
  else if (time->second != 0 || time->fraction_size > 0)
    return FALSE;
  for (gsize i = 0; i < time->fraction_size; i++) {
    if ((unit /= 10) == 0)
      return FALSE;
    count += (__int128_t) unit * (time->fraction[i] - '0');
  }
  return (!type->has_infinity || ABS (count) < greatest) &&
      store_integer (type, count, value);
}

gboolean
gst_row_arrow_parse (const GstRowArrowType *type, GstRowCell cell,
    GstRowConvention *column, void *value, GError **error)
{
  GstRowDateTime time;
  GstRowNumber number;
  __int128_t whole;

  switch (type->kind) {
    case GST_ROW_ARROW_NULL:
      return FALSE;
    case GST_ROW_ARROW_BOOLEAN:
      return parse_boolean (cell, value);
    case GST_ROW_ARROW_SIGNED:
    case GST_ROW_ARROW_UNSIGNED:
      if (read_short_integer (cell, &whole))
        return store_integer (type, whole, value);
      G_GNUC_FALLTHROUGH;
    case GST_ROW_ARROW_FLOAT:
    case GST_ROW_ARROW_DECIMAL:
      return read_number (cell, column, &number, error) &&
          store_number (type, &number, cell, value);
    case GST_ROW_ARROW_UUID:
      return gst_row_uuid_parse (cell, value);
    default:
      return read_temporal (type->kind, cell, column, &time, error) &&
          store_temporal (type, &time, value);
  }
}

void
gst_row_arrow_count_digits (GstRowCell cell, gboolean is_timestamp,
    GstRowConvention *column, GstRowArrowDigits *most)
{
  GstRowDateTime time;
  GstRowNumber number;

  if (is_timestamp &&
      read_temporal (GST_ROW_ARROW_TIMESTAMP, cell, column, &time, NULL)) {
    most->fraction = MAX (most->fraction, (gint64) time.fraction_size);
  } else if (!is_timestamp && read_number (cell, column, &number, NULL)) {
    gint64 n_places = gst_row_number_count_places (&number, cell);

    most->fraction = MAX (most->fraction, n_places);
    if (number.kind == GST_ROW_NUMBER_FINITE)
      most->whole = MAX (most->whole, number.exponent);
  }
}
