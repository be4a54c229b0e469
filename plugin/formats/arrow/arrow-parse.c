/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/arrow/arrow-parse.h"

#include "formats/arrow/arrow-float.h"
#include "value/date-write.h"
#include "value/number-parse.h"
#include "value/time-parse.h"

#define N_WORDS 4 /* of the widest decimal */
#define MAX_SHORT_DIGITS 18
#define MAX_INTEGER_DIGITS 20
#define UUID_TEXT_SIZE 36

static gboolean
parse_boolean (GstRowCell cell, guint8 *value)
{
  GstRowCursor cursor = gst_row_cursor_make (cell);

  *value = gst_row_cursor_take (&cursor, "true") || gst_row_cursor_take (&cursor, "t");
  return (*value || gst_row_cursor_take (&cursor, "false") ||
             gst_row_cursor_take (&cursor, "f")) &&
      gst_row_cursor_is_done (&cursor);
}

/* A comma could mark decimals or thousands, so it is refused. */
static gboolean
parse_number (GstRowCell cell, GstRowNumber *number)
{
  return memchr (cell.bytes, ',', cell.size) == NULL &&
      gst_row_number_parse (number, cell, GST_ROW_DECIMAL_MARK_POINT, NULL, NULL) &&
      number->kind <= GST_ROW_NUMBER_FINITE;
}

static void
push_digit (guint64 words[N_WORDS], guint digit)
{
  __uint128_t carry = digit;

  for (guint i = 0; i < N_WORDS; i++, carry >>= 64) {
    carry += (__uint128_t) words[i] * 10;
    words[i] = carry;
  }
}

/* Sets @words to the number times ten to the power of @scale, which has to be whole. */
static gboolean
parse_scaled (GstRowCell cell, int precision, int scale, guint64 words[N_WORDS])
{
  gboolean carries = TRUE;
  GstRowNumber number;
  gint64 n_digits;

  memset (words, 0, N_WORDS * sizeof *words);
  if (!parse_number (cell, &number))
    return FALSE;
  if (number.kind == GST_ROW_NUMBER_ZERO)
    return TRUE;
  if ((n_digits = number.exponent + scale) > precision)
    return FALSE;
  for (gsize i = 0; i < number.size; i++) {
    if (!gst_row_is_digit (number.digits[i]))
      continue;
    if (n_digits-- <= 0)
      return FALSE;
    push_digit (words, number.digits[i] - '0');
  }
  for (; n_digits > 0; n_digits--)
    push_digit (words, 0);
  for (guint i = 0; number.is_negative && i < N_WORDS; i++) {
    words[i] = ~words[i] + carries;
    carries &= words[i] == 0;
  }
  return TRUE;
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

static gboolean
parse_integer (const GstRowArrowType *type, GstRowCell cell, void *value)
{
  gboolean is_negative = cell.bytes[0] == '-';
  guint64 words[N_WORDS], digits = 0;
  guint32 at = is_negative;
  __int128_t number;

  for (; at < cell.size && gst_row_is_digit (cell.bytes[at]); at++)
    digits = digits * 10 + (cell.bytes[at] - '0');
  if (at == cell.size && at > (guint32) is_negative && at <= MAX_SHORT_DIGITS)
    number = is_negative ? -(__int128_t) digits : digits;
  else if (parse_scaled (cell, MAX_INTEGER_DIGITS, 0, words))
    memcpy (&number, words, sizeof number);
  else
    return FALSE;
  return store_integer (type, number, value);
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
read_temporal (GstRowArrowKind kind, GstRowCell cell, GstRowDateTime *time)
{
  GstRowCursor cursor = gst_row_cursor_make (cell);

  *time = (GstRowDateTime){ 0 };
  if (kind == GST_ROW_ARROW_DATE || kind == GST_ROW_ARROW_TIMESTAMP)
    return gst_row_date_time_parse (time, cell, GST_ROW_DATE_ORDER_AUTO, NULL, NULL) &&
        ABS (time->day) <= GST_ROW_MAX_DAY;
  if (kind == GST_ROW_ARROW_DURATION && !take_days (&cursor, &time->day))
    return FALSE;
  for (const char *at = cursor.at; at < cursor.end; at++)
    if (*at == '+' || *at == '-') /* Arrow's times have no zone */
      return FALSE;
  return gst_row_time_take (&cursor, time) && gst_row_cursor_is_done (&cursor);
}

static gboolean
parse_temporal (const GstRowArrowType *type, GstRowCell cell, void *value)
{
  gint64 unit = type->ticks;
  GstRowDateTime time;
  __int128_t count;

  if (!read_temporal (type->kind, cell, &time))
    return FALSE;
  if (type->kind == GST_ROW_ARROW_DATE)
    return time.second == 0 && time.fraction_size == 0 &&
        store_integer (type, (__int128_t) time.day * unit, value);
  count = ((__int128_t) time.day * GST_ROW_SECONDS_A_DAY + time.second) * unit;
  for (gsize i = 0; i < time.fraction_size; i++) {
    if ((unit /= 10) == 0)
      return FALSE;
    count += (__int128_t) unit * (time.fraction[i] - '0');
  }
  return store_integer (type, count, value);
}

static gboolean
parse_byte (const char *digits, char *byte)
{
  int high = g_ascii_xdigit_value (digits[0]), low = g_ascii_xdigit_value (digits[1]);

  *byte = (char) (high * 16 + low);
  return high >= 0 && low >= 0;
}

static gboolean
parse_uuid (GstRowCell cell, char *value)
{
  const char *at = cell.bytes;

  if (cell.size != UUID_TEXT_SIZE)
    return FALSE;
  for (guint i = 0; at < cell.bytes + cell.size; i++, at += 2)
    if ((i >= 4 && i <= 10 && i % 2 == 0 && *at++ != '-') || !parse_byte (at, value + i))
      return FALSE;
  return TRUE;
}

gssize
gst_row_arrow_parse_binary (GstRowCell cell, char *bytes)
{
  GstRowCursor cursor = gst_row_cursor_make (cell);
  gssize size = 0;

  gst_row_cursor_take (&cursor, "\\x");
  if (cell.size % 2 != 0)
    return -1;
  for (; !gst_row_cursor_is_done (&cursor); cursor.at += 2)
    if (!parse_byte (cursor.at, bytes + size++))
      return -1;
  return size;
}

gboolean
gst_row_arrow_parse (
    const GstRowArrowType *type, GstRowCell cell, GstRowBlock **scratch, void *value)
{
  guint64 words[N_WORDS];
  double number;

  switch (type->kind) {
    case GST_ROW_ARROW_NULL:
      return FALSE;
    case GST_ROW_ARROW_BOOLEAN:
      return parse_boolean (cell, value);
    case GST_ROW_ARROW_SIGNED:
    case GST_ROW_ARROW_UNSIGNED:
      return parse_integer (type, cell, value);
    case GST_ROW_ARROW_FLOAT:
      if (!gst_row_arrow_float_parse (cell, scratch, &number))
        return FALSE;
      gst_row_arrow_float_store (number, type->width, value);
      return TRUE;
    case GST_ROW_ARROW_DECIMAL:
      if (!parse_scaled (cell, type->precision, type->scale, words))
        return FALSE;
      memcpy (value, words, type->width);
      return TRUE;
    case GST_ROW_ARROW_UUID:
      return parse_uuid (cell, value);
    default:
      return parse_temporal (type, cell, value);
  }
}

/* Trailing zeros count, so that 1.50 stays 1.50. */
static gint64
count_places (GstRowCell cell, const GstRowNumber *number)
{
  const char *point = memchr (cell.bytes, '.', cell.size);
  gint64 n_needed = 0, n_written = 0;

  if (point != NULL)
    n_written = (gint64) gst_row_cursor_count_digits (
        &(GstRowCursor){ point + 1, cell.bytes + cell.size });
  if (number->kind == GST_ROW_NUMBER_ZERO)
    return n_written;
  for (gsize i = 0; i < number->size; i++)
    n_needed += gst_row_is_digit (number->digits[i]);
  return MAX (n_needed - number->exponent, n_written);
}

void
gst_row_arrow_count_digits (
    GstRowCell cell, gboolean is_timestamp, GstRowArrowDigits *most)
{
  GstRowDateTime time;
  GstRowNumber number;

  if (is_timestamp && read_temporal (GST_ROW_ARROW_TIMESTAMP, cell, &time)) {
    most->fraction = MAX (most->fraction, (gint64) time.fraction_size);
  } else if (!is_timestamp && parse_number (cell, &number)) {
    gint64 n_places = count_places (cell, &number);

    most->fraction = MAX (most->fraction, n_places);
    if (number.kind == GST_ROW_NUMBER_FINITE)
      most->whole = MAX (most->whole, number.exponent);
  }
}
