/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/xlsx/cell-number.h"

#include <float.h>
#include <math.h>

#include "value/date-write.h"
#include "value/number-write.h"

/* Smaller numbers keep an exponent. */
#define STYLE ((GstRowFloatStyle){ -20, DBL_MAX_10_EXP })
/* The largest double in full, with a sign. */
#define PLAIN_SIZE (DBL_MAX_10_EXP + 8)

#define MS_A_DAY (GST_ROW_SECONDS_A_DAY * G_GINT64_CONSTANT (1000))

/* Days from 1970-01-01. */
#define DAY_0_OF_1900 (-25569) /* 1899-12-30, for days from March 1900 on */
#define DAY_0_OF_1904 (-24107)
#define FIRST_DAY (-719162) /* 0001-01-01 */
#define LAST_DAY 2932896    /* 9999-12-31 */

/* Excel takes 1900 for a leap year. */
#define FALSE_LEAP_DAY 60

/* Numbers */

static inline gsize
count_digits (const char *text)
{
  gsize count = 0;

  while (text[count] >= '0' && text[count] <= '9')
    count++;
  return count;
}

/* Whether @text is an integer, or has no more digits than any double keeps, and is
 * spelled in the shortest way. */
static gboolean
is_shortest (const char *text)
{
  const char *digits = text + (*text == '-');
  gsize n_whole = count_digits (digits), n_decimals;
  const char *point = digits + n_whole;

  if (n_whole == 0 || (n_whole > 1 && *digits == '0'))
    return FALSE;
  if (*point != '.')
    return *point == '\0';
  n_decimals = count_digits (point + 1);
  return n_decimals > 0 && point[n_decimals + 1] == '\0' && point[n_decimals] != '0' &&
      n_whole + n_decimals <= DBL_DIG;
}

static gboolean
parse (const char *text, double *value)
{
  gsize n_digits = count_digits (text);
  char *end;

  if (n_digits > 0 && n_digits <= DBL_DIG && text[n_digits] == '\0') {
    for (*value = 0; *text != '\0'; text++)
      *value = 10 * *value + (*text - '0');
    return TRUE;
  }
  *value = g_ascii_strtod (text, &end);
  return end > text && *end == '\0' && isfinite (*value) && strpbrk (text, "xX") == NULL;
}

/* @scratch is left as it was. */
static void
spell (double value, char text[PLAIN_SIZE], GstRowBlock **scratch)
{
  gsize start = (*scratch)->size;

  gst_row_float_write (value != 0 ? value : 0, sizeof value, STYLE, scratch);
  *(char *) mempcpy (text, (*scratch)->data + start, (*scratch)->size - start) = '\0';
  (*scratch)->size = start;
}

/* Digits that the mask has no place for go before its first one. */
static void
write_masked (const char *digits, const char *mask, GstRowBlock **out)
{
  gsize n_digits = strlen (digits), n_places = 0;

  for (const char *at = mask; *at != '\0'; at++)
    n_places += *at == GST_ROW_MASK_DIGIT;
  for (; *mask != '\0'; mask++) {
    if (*mask != GST_ROW_MASK_DIGIT)
      gst_row_block_append_byte (out, *mask);
    else if (n_places-- > n_digits)
      gst_row_block_append_byte (out, '0');
    else
      for (; n_digits > n_places; n_digits--)
        gst_row_block_append_byte (out, *digits++);
  }
}

static GstRowSpelling
write_padded (const char *text, const GstRowNumberFormat *format, GstRowBlock **out)
{
  gsize n_whole, size = strlen (text);

  if (format->mask != NULL && count_digits (text) == size) {
    write_masked (text, format->mask, out);
    return GST_ROW_SPELLING_TEXT;
  }
  if (format->n_digits + format->n_decimals == 0 || strchr (text, 'e') != NULL) {
    gst_row_block_append (out, text, size);
    return GST_ROW_SPELLING_SHEET_VALUE;
  }
  if (*text == '-') {
    gst_row_block_append_byte (out, *text++);
    size--;
  }
  n_whole = count_digits (text);
  for (gsize i = n_whole; i < format->n_digits; i++)
    gst_row_block_append_byte (out, '0');
  gst_row_block_append (out, text, size);
  for (gsize i = size - n_whole; format->n_decimals > 0 && i <= format->n_decimals; i++)
    gst_row_block_append_byte (out, i == 0 ? '.' : '0');
  return GST_ROW_SPELLING_SHEET_VALUE;
}

/* Dates and times */

static void
write_time (gint64 ms, GstRowBlock **out)
{
  gst_row_block_append (out, "-", ms < 0);
  gst_row_time_write (gst_row_instant_from_ticks (ABS (ms), 1000), out);
}

/* Returns FALSE, having written nothing, for a day that has no year of four digits. */
static gboolean
write_day (gint64 serial, GstRowDayCount count, GstRowBlock **out)
{
  gboolean is_early =
      count == GST_ROW_DAYS_FROM_1900 && serial > 0 && serial <= FALSE_LEAP_DAY;
  gint64 day = serial + is_early +
      (count == GST_ROW_DAYS_FROM_1904 ? DAY_0_OF_1904 : DAY_0_OF_1900);

  if (day < FIRST_DAY || day > LAST_DAY)
    return FALSE;
  if (is_early && serial == FALSE_LEAP_DAY)
    gst_row_block_append (out, "1900-02-29", strlen ("1900-02-29"));
  else
    gst_row_date_write (day, out);
  return TRUE;
}

/* A spreadsheet keeps times to the millisecond: further digits are the double's error. */
static gint64
round_ms (double ms)
{
  return (gint64) (ms + (ms < 0 ? -0.5 : 0.5));
}

static gboolean
write_date_time (
    gint64 ms, GstRowShownAs shown_as, GstRowDayCount count, GstRowBlock **out)
{
  gint64 serial = ms / MS_A_DAY - (ms % MS_A_DAY < 0);

  /* Counted from 1900, day 0 is no date. */
  if (shown_as == GST_ROW_SHOWN_AS_ELAPSED ||
      (shown_as == GST_ROW_SHOWN_AS_TIME && serial <= 0) ||
      (serial == 0 && count == GST_ROW_DAYS_FROM_1900)) {
    write_time (ms, out);
    return TRUE;
  }
  if (!write_day (serial, count, out))
    return FALSE;
  ms -= serial * MS_A_DAY;
  if (ms > 0 || shown_as != GST_ROW_SHOWN_AS_DATE) {
    gst_row_block_append_byte (out, 'T');
    write_time (ms, out);
  }
  return TRUE;
}

GstRowSpelling
gst_row_cell_number_write (const char *stored, const GstRowNumberFormat *format,
    GstRowDayCount count, GstRowBlock **out)
{
  char plain[PLAIN_SIZE];
  double value;

  if (format->shown_as == GST_ROW_SHOWN_AS_NUMBER && format->otherwise == NULL &&
      is_shortest (stored))
    return write_padded (stored, format, out);
  if (!parse (stored, &value))
    return GST_ROW_SPELLING_ABSENT;
  format = gst_row_number_format_choose (format, value);
  if (format->shown_as != GST_ROW_SHOWN_AS_NUMBER &&
      fabs (value) <= LAST_DAY - FIRST_DAY &&
      write_date_time (round_ms (value * MS_A_DAY), format->shown_as, count, out))
    return GST_ROW_SPELLING_SHEET_VALUE;
  spell (value, plain, out);
  return write_padded (plain, format, out);
}

/* ISO 8601 */

/* Digits with any fraction, up to a size that no duration overflows with. */
static gboolean
read_amount (const char **at, double *amount)
{
  gsize n_digits = count_digits (*at);
  const char *end = *at + n_digits;
  char *parsed;

  if (*end == '.')
    end += 1 + count_digits (end + 1);
  *amount = g_ascii_strtod (*at, &parsed);
  *at = end;
  return n_digits > 0 && n_digits <= 9 && parsed == end;
}

/* As in PT0H11M0.000S, after the P. Years and months have no fixed length. */
static gboolean
read_duration (const char *at, double *ms)
{
  static const char units[] = "DTHMS";
  static const double seconds[] = { GST_ROW_SECONDS_A_DAY, 0, 3600, 60, 1 };
  gboolean has_time = FALSE;

  for (guint i = 0; units[i] != '\0'; i++) {
    const char *end = at;
    double amount;

    if (units[i] == 'T') {
      has_time = *at == 'T';
      at += has_time;
    } else if ((i == 0 || has_time) && read_amount (&end, &amount) && *end == units[i]) {
      *ms += 1000 * amount * seconds[i];
      at = end + 1;
    }
  }
  return *at == '\0';
}

static gboolean
read_fields (const char **at, char separator, double fields[3])
{
  for (guint i = 0; i < 3; i++) {
    if (i > 0 && **at != separator)
      return FALSE;
    *at += i > 0;
    if (!read_amount (at, &fields[i]))
      return FALSE;
  }
  return TRUE;
}

/* As GST_ROW_DAYS_FROM_1899 counts. */
static gboolean
read_day (const char **at, gint64 *serial)
{
  double fields[3];
  GDate date;

  if (!read_fields (at, '-', fields) || fields[0] > 9999 || fields[1] > 12 ||
      fields[2] > 31 ||
      !g_date_valid_dmy ((guint) fields[2], (guint) fields[1], (guint) fields[0]))
    return FALSE;
  g_date_clear (&date, 1);
  g_date_set_dmy (&date, (guint) fields[2], (guint) fields[1], (guint) fields[0]);
  *serial = (gint64) g_date_get_julian (&date) - 1 + FIRST_DAY - DAY_0_OF_1900;
  return TRUE;
}

gboolean
gst_row_cell_iso_date_write (
    const char *stored, GstRowShownAs shown_as, GstRowBlock **out)
{
  const char *at = stored + (*stored == '-');
  double ms = 0, time[3] = { 0 };
  gint64 serial = 0, rounded;
  gboolean has_time;

  if (*at == 'P')
    return at[1] != '\0' && read_duration (at + 1, &ms) &&
        write_date_time (round_ms (at > stored ? -ms : ms), GST_ROW_SHOWN_AS_ELAPSED,
            GST_ROW_DAYS_FROM_1899, out);
  at = stored;
  if (!read_day (&at, &serial)) {
    at = stored;
    shown_as = GST_ROW_SHOWN_AS_ELAPSED;
  }
  has_time = at == stored || *at == 'T';
  at += *at == 'T';
  if ((has_time && !read_fields (&at, ':', time)) || at[*at == 'Z'] != '\0')
    return FALSE;
  if (shown_as == GST_ROW_SHOWN_AS_NUMBER)
    shown_as = has_time ? GST_ROW_SHOWN_AS_DATE_TIME : GST_ROW_SHOWN_AS_DATE;
  /* A time alone is stored on day 0, which for some writers is 31 December 1899. */
  if (shown_as == GST_ROW_SHOWN_AS_TIME && serial == 1)
    serial = 0;
  rounded = round_ms (1000 * ((time[0] * 60 + time[1]) * 60 + time[2]));
  if (!write_date_time (
          serial * MS_A_DAY + rounded, shown_as, GST_ROW_DAYS_FROM_1899, out))
    return FALSE;
  if (*at == 'Z' && (rounded % MS_A_DAY > 0 || shown_as != GST_ROW_SHOWN_AS_DATE))
    gst_row_block_append_byte (out, 'Z');
  return TRUE;
}
