/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/arrow/arrow-parse.h"

#include "base/error.h"
#include "value/binary-float.h"
#include "value/date-write.h"
#include "value/hex.h"
#include "value/interval.h"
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
    if (gst_row_cell_is_word_in_any_case (cell, words[i]))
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
  return gst_row_time_take (&cursor, time) && gst_row_cursor_is_done (&cursor);
}

static gboolean
store_temporal (const GstRowArrowType *type, const GstRowDateTime *time, void *value)
{
  const gint64 greatest = type->width == sizeof (gint32) ? G_MAXINT32 : G_MAXINT64;
  gint64 unit = type->ticks;
  __int128_t count = (__int128_t) time->day * unit;

  if (type->kind == GST_ROW_ARROW_TIME && time->offset != 0)
    return FALSE;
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
  if (type->width == sizeof count)
    return memcpy (value, &count, sizeof count) != NULL;
  return (!type->has_infinity || ABS (count) < greatest) &&
      store_integer (type, count, value);
}

static gboolean
check_zone (const GstRowArrowType *type, const GstRowDateTime *time, GstRowCell cell,
    GError **error)
{
  g_autofree char *quoted = NULL;

  if (!time->has_zone || type->has_zone)
    return TRUE;
  quoted = gst_row_cell_describe (cell);
  return gst_row_fail (error, FORMAT, "%s has a time zone, and the type %s has none.",
      quoted, gst_row_arrow_type_get_name (type));
}

static gboolean
store_interval (GstRowInterval interval, guint width, void *value)
{
  const gint64 millisecond = 1000000;
  const gint32 parts[] = { interval.days, (gint32) (interval.nanoseconds / millisecond) };

  if (width == sizeof parts) {
    memcpy (value, parts, sizeof parts);
    return interval.months == 0 && parts[1] * millisecond == interval.nanoseconds;
  }
  memcpy (value, &interval, width);
  return width == sizeof interval || (interval.days == 0 && interval.nanoseconds == 0);
}

gboolean
gst_row_arrow_parse (const GstRowArrowType *type, GstRowCell cell,
    GstRowConvention *column, void *value, GError **error)
{
  GstRowDateTime time;
  GstRowNumber number;
  GstRowInterval interval;
  __int128_t whole;
  gint64 count;

  if (type->meaning == GST_ROW_ARROW_PERIOD)
    return gst_row_period_parse (type->period, cell, &count) &&
        store_integer (type, count, value);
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
    case GST_ROW_ARROW_INTERVAL:
      return gst_row_interval_parse (&interval, cell) &&
          store_interval (interval, type->width, value);
    case GST_ROW_ARROW_UUID:
      return gst_row_uuid_parse (cell, value);
    default:
      return read_temporal (type->kind, cell, column, &time, error) &&
          check_zone (type, &time, cell, error) && store_temporal (type, &time, value);
  }
}

const char *
gst_row_arrow_type_get_name (const GstRowArrowType *type)
{
  static const char *const kinds[] = { "null", "boolean", "integer", "unsigned integer",
    "float", "decimal", "date", "time", "timestamp", "duration", "interval", "UUID",
    "binary", "text", "list", "map", "struct" };
  static const char *const meanings[] = { NULL, "json", "geometry", "period" };

  return type->meaning != GST_ROW_ARROW_PLAIN ? meanings[type->meaning]
                                              : kinds[type->kind];
}

gboolean
gst_row_arrow_fail_to_fit (const GstRowArrowType *type, GstRowCell cell, GError **error)
{
  g_autofree char *quoted = gst_row_cell_describe (cell), *size = NULL;

  if (*error != NULL)
    return FALSE;
  if (type->kind == GST_ROW_ARROW_DECIMAL)
    size = g_strdup_printf ("(%d,%d)", type->precision, type->scale);
  return gst_row_fail (error, FORMAT, "%s does not fit the type %s%s.", quoted,
      type->has_zone && type->kind == GST_ROW_ARROW_TIMESTAMP
          ? gst_row_column_type_names[GST_ROW_COLUMN_TYPE_TIMESTAMP_TZ]
          : gst_row_arrow_type_get_name (type),
      size != NULL ? size : "");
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
