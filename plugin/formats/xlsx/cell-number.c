/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/xlsx/cell-number.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "value/date-write.h"

#define DIGITS "0123456789"

/* Smaller numbers keep an exponent. */
#define MIN_PLAIN_EXPONENT (-20)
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

/* Writes the fewest digits that read back as @value. */
static void
spell (double value, char out[PLAIN_SIZE])
{
  static const char *const formats[] = { "%.14e", "%.15e", "%.16e" };
  char text[G_ASCII_DTOSTR_BUF_SIZE], *digits = text + 1, *mark;
  int exponent, n_digits;

  for (guint i = 0; i < G_N_ELEMENTS (formats); i++)
    if (g_ascii_strtod (g_ascii_formatd (text, sizeof text, formats[i], fabs (value)),
            NULL) == fabs (value))
      break;
  mark = strchr (text, 'e');
  exponent = (int) strtol (mark + 1, NULL, 10);
  digits[0] = text[0]; /* in the point's place */
  for (n_digits = (int) (mark - digits); n_digits > 1 && digits[n_digits - 1] == '0';)
    n_digits--;

  if (value < 0)
    *out++ = '-';
  if (exponent < MIN_PLAIN_EXPONENT) {
    g_snprintf (out, G_ASCII_DTOSTR_BUF_SIZE, "%c%s%.*se%d", digits[0],
        n_digits > 1 ? "." : "", n_digits - 1, digits + 1, exponent);
    return;
  }
  for (int i = MIN (exponent, 0); i < MAX (n_digits, exponent + 1); i++) {
    if (i == exponent + 1)
      *out++ = '.';
    *out++ = (char) (i >= 0 && i < n_digits ? digits[i] : '0');
  }
  *out = '\0';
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
  char text[32];
  int size = g_snprintf (text, sizeof text, "%s%02d:%02d:%02d.%03d", ms < 0 ? "-" : "",
      (int) (ABS (ms) / 3600000), (int) (ABS (ms) / 60000 % 60),
      (int) (ABS (ms) / 1000 % 60), (int) (ABS (ms) % 1000));

  while (text[size - 1] == '0')
    size--;
  gst_row_block_append (out, text, size - (text[size - 1] == '.'));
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
    spell (value, plain);
    write_padded (plain, format, out);
  }
  return TRUE;
}
