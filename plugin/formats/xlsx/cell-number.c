/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/xlsx/cell-number.h"

#include <float.h>
#include <math.h>

#include "value/date-write.h"
#include "value/number-write.h"

#define DIGITS "0123456789"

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

/* Whether @text is an integer, or has no more digits than any double keeps, and is
 * spelled in the shortest way. */
static gboolean
is_shortest (const char *text)
{
  const char *digits = text + (*text == '-');
  gsize n_whole = strspn (digits, DIGITS), n_decimals;
  const char *point = digits + n_whole;

  if (n_whole == 0 || (n_whole > 1 && *digits == '0'))
    return FALSE;
  if (*point != '.')
    return *point == '\0';
  n_decimals = strspn (point + 1, DIGITS);
  return n_decimals > 0 && point[n_decimals + 1] == '\0' && point[n_decimals] != '0' &&
      n_whole + n_decimals <= DBL_DIG;
}

static gboolean
parse (const char *text, double *value)
{
  char *end;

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

static void
write_padded (const char *text, GstRowNumberFormat format, GstRowBlock **out)
{
  gsize n_whole, size;

  if (*text == '-')
    gst_row_block_append_byte (out, *text++);
  size = strlen (text);
  n_whole = strcspn (text, ".");
  if (strchr (text, 'e') != NULL)
    format = (GstRowNumberFormat){ 0 };

  for (gsize i = n_whole; i < format.n_digits; i++)
    gst_row_block_append_byte (out, '0');
  gst_row_block_append (out, text, size);
  for (gsize i = size - n_whole; format.n_decimals > 0 && i <= format.n_decimals; i++)
    gst_row_block_append_byte (out, i == 0 ? '.' : '0');
}

/* Dates and times */

static void
write_time (gint64 ms, GstRowBlock **out)
{
  gst_row_block_append (out, "-", ms < 0);
  gst_row_time_write (gst_row_instant_from_ticks (ABS (ms), 1000), FALSE, out);
}

/* Returns FALSE, having written nothing, for a day that has no year of four digits. */
static gboolean
write_day (gint64 serial, gboolean counts_from_1904, GstRowBlock **out)
{
  gint64 day = counts_from_1904
      ? serial + DAY_0_OF_1904
      : serial + DAY_0_OF_1900 + (serial > 0 && serial < FALSE_LEAP_DAY);

  if (day < FIRST_DAY || day > LAST_DAY)
    return FALSE;
  if (serial == FALSE_LEAP_DAY && !counts_from_1904)
    gst_row_block_append (out, "1900-02-29", strlen ("1900-02-29"));
  else
    gst_row_date_write (day, out);
  return TRUE;
}

/* A spreadsheet keeps times to the millisecond: further digits are the double's error. */
static gboolean
write_date_time (
    double days, GstRowShownAs shown_as, gboolean counts_from_1904, GstRowBlock **out)
{
  gint64 ms, serial;

  if (fabs (days) > LAST_DAY - FIRST_DAY)
    return FALSE;
  ms = (gint64) (days * MS_A_DAY + (days < 0 ? -0.5 : 0.5));
  serial = ms / MS_A_DAY - (ms % MS_A_DAY < 0);

  /* Counted from 1900, day 0 is no date. */
  if (shown_as == GST_ROW_SHOWN_AS_ELAPSED ||
      (shown_as == GST_ROW_SHOWN_AS_TIME && serial <= 0) ||
      (serial == 0 && !counts_from_1904)) {
    write_time (ms, out);
    return TRUE;
  }
  if (!write_day (serial, counts_from_1904, out))
    return FALSE;
  ms -= serial * MS_A_DAY;
  if (ms > 0 || shown_as != GST_ROW_SHOWN_AS_DATE) {
    gst_row_block_append_byte (out, 'T');
    write_time (ms, out);
  }
  return TRUE;
}

gboolean
gst_row_cell_number_write (const char *stored, GstRowNumberFormat format,
    gboolean counts_from_1904, GstRowBlock **out)
{
  char plain[PLAIN_SIZE];
  double value;

  if (format.shown_as == GST_ROW_SHOWN_AS_NUMBER && is_shortest (stored)) {
    write_padded (stored, format, out);
    return TRUE;
  }
  if (!parse (stored, &value))
    return FALSE;
  if (format.shown_as == GST_ROW_SHOWN_AS_NUMBER ||
      !write_date_time (value, format.shown_as, counts_from_1904, out)) {
    spell (value, plain, out);
    write_padded (plain, format, out);
  }
  return TRUE;
}
