/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/xlsx/xlsx-write-value.h"

#include <math.h>

/* Excel keeps no more. */
#define MAX_DIGITS 15

/* The largest double in full, with a sign and decimals. */
#define MAX_FLOAT_SIZE 340

/* The general format rounds a longer number, or gives it an exponent. */
#define MAX_GENERAL_SIZE 11

/* Spreadsheets may show an exponent for this many zeros before the first other digit. */
#define MANY_LEADING_ZEROS 5

/* Excel's day 0, as GDate counts. Excel takes 1900 for a leap year, so programs disagree
 * about the days before its March. */
#define DAY_ZERO 693594
#define FIRST_SURE_DAY 61

#define DATE "0000-00-00"
#define TIMESTAMP DATE "T00:00:00"
#define LONGEST_TIMESTAMP TIMESTAMP ".000"

static const char *
skip_digits (const char *at, const char *end)
{
  while (at < end && g_ascii_isdigit (*at))
    at++;
  return at;
}

static gboolean
choose_number (GstRowCell cell, GstRowXlsxStored *stored)
{
  const char *start = cell.bytes + (*cell.bytes == '-'), *end = cell.bytes + cell.size;
  const char *point = skip_digits (start, end);
  gsize n_decimals = point < end ? end - point - 1 : 0;
  gsize n_digits = point - start + n_decimals, n_zeros = 0;

  if (point == start || (*start == '0' && point > start + 1))
    return FALSE;
  if (point < end &&
      (*point != '.' || n_decimals == 0 || skip_digits (point + 1, end) < end))
    return FALSE;
  for (const char *at = start; at < end && (*at == '0' || *at == '.'); at++)
    n_zeros += *at == '0';
  if (n_digits - n_zeros > MAX_DIGITS || n_decimals > GST_ROW_XLSX_MAX_DECIMALS ||
      (n_zeros == n_digits && start > cell.bytes))
    return FALSE;

  *stored = (GstRowXlsxStored){ GST_ROW_XLSX_STORE_NUMBER };
  if ((n_decimals > 0 && end[-1] == '0') || end - start > MAX_GENERAL_SIZE ||
      n_zeros >= MANY_LEADING_ZEROS)
    stored->show = gst_row_xlsx_show_zeros (1, n_decimals);
  return TRUE;
}

/* Any number that a double holds, for a cell that was one: it keeps all its digits, and
 * its zeros by a format. */
static gboolean
choose_float (GstRowCell cell, GstRowXlsxStored *stored)
{
  const char *start = cell.bytes + (*cell.bytes == '-'), *end = cell.bytes + cell.size;
  const char *point = skip_digits (start, end);
  const char *rest = point < end && *point == '.' ? skip_digits (point + 1, end) : point;
  gsize n_whole = point - start, n_decimals = rest > point ? rest - point - 1 : 0;
  gboolean is_padded = *start == '0' && n_whole > 1;
  char text[MAX_FLOAT_SIZE + 1], *parsed;

  if (choose_number (cell, stored))
    return TRUE;
  if (n_whole == 0 || cell.size > MAX_FLOAT_SIZE || rest == point + 1 ||
      (rest < end && g_ascii_tolower (*rest) != 'e'))
    return FALSE;
  *(char *) mempcpy (text, cell.bytes, cell.size) = '\0';
  if (!isfinite (g_ascii_strtod (text, &parsed)) || parsed != text + cell.size)
    return FALSE;

  *stored = (GstRowXlsxStored){ GST_ROW_XLSX_STORE_NUMBER };
  if (rest == end && n_decimals <= GST_ROW_XLSX_MAX_DECIMALS &&
      n_whole <= GST_ROW_XLSX_MAX_PADDED_DIGITS &&
      (is_padded || n_decimals == 0 || end[-1] == '0'))
    stored->show = gst_row_xlsx_show_zeros (is_padded ? n_whole : 1, n_decimals);
  return TRUE;
}

/* Whether @cell is a date or a timestamp as one is read from a sheet. In a typed column,
 * where the spelling is no part of the value, a space may stand for the T. */
static gboolean
has_date_shape (GstRowCell cell, gboolean is_typed)
{
  if (cell.size != strlen (DATE) && cell.size != strlen (TIMESTAMP) &&
      (cell.size < strlen (TIMESTAMP ".0") || cell.size > strlen (LONGEST_TIMESTAMP) ||
          cell.bytes[cell.size - 1] == '0'))
    return FALSE;
  for (guint i = 0; i < cell.size; i++)
    if ((g_ascii_isdigit (cell.bytes[i]) ? '0' : cell.bytes[i]) != LONGEST_TIMESTAMP[i] &&
        !(is_typed && i == strlen (DATE) && cell.bytes[i] == ' '))
      return FALSE;
  return TRUE;
}

/* Digits past the cell's end count as zeros. */
static guint
read_field (GstRowCell cell, guint start, guint size)
{
  guint value = 0;

  for (guint i = start; i < start + size; i++)
    value = value * 10 + (i < cell.size ? cell.bytes[i] - '0' : 0);
  return value;
}

static gboolean
choose_date (GstRowCell cell, gboolean is_typed, GstRowXlsxStored *stored)
{
  guint year, month, day, hour, minute, second, milliseconds;
  GDate date;

  if (!has_date_shape (cell, is_typed))
    return FALSE;
  year = read_field (cell, 0, 4);
  month = read_field (cell, 5, 2);
  day = read_field (cell, 8, 2);
  hour = read_field (cell, 11, 2);
  minute = read_field (cell, 14, 2);
  second = read_field (cell, 17, 2);
  if (!g_date_valid_dmy (day, month, year) || hour > 23 || minute > 59 || second > 59)
    return FALSE;
  g_date_clear (&date, 1);
  g_date_set_dmy (&date, day, month, year);
  if (g_date_get_julian (&date) < DAY_ZERO + FIRST_SURE_DAY)
    return FALSE;

  milliseconds = ((hour * 60 + minute) * 60 + second) * 1000 + read_field (cell, 20, 3);
  *stored = (GstRowXlsxStored){ GST_ROW_XLSX_STORE_DATE, GST_ROW_XLSX_SHOW_DATE,
    g_date_get_julian (&date) - DAY_ZERO + milliseconds / 86400e3 };
  if (cell.size > strlen (TIMESTAMP))
    stored->show = GST_ROW_XLSX_SHOW_MILLISECONDS;
  else if (cell.size > strlen (DATE))
    stored->show = GST_ROW_XLSX_SHOW_TIMESTAMP;
  return TRUE;
}

/* As 08:30:00 or 36:00:00.5. Excel cannot show a negative one. */
static gboolean
choose_time (GstRowCell cell, GstRowXlsxStored *stored)
{
  static const char shape[] = ":00:00.000";
  guint n_digits = skip_digits (cell.bytes, cell.bytes + cell.size) - cell.bytes;
  guint n_rest = cell.size - n_digits, hours;
  double seconds;

  if (n_digits == 0 || n_digits > 8 || n_rest < strlen (":00:00") ||
      n_rest > strlen (shape))
    return FALSE;
  for (guint i = 0; i < n_rest; i++)
    if ((g_ascii_isdigit (cell.bytes[n_digits + i]) ? '0' : cell.bytes[n_digits + i]) !=
        shape[i])
      return FALSE;
  hours = read_field (cell, 0, n_digits);
  seconds = (hours * 60.0 + read_field (cell, n_digits + 1, 2)) * 60 +
      read_field (cell, n_digits + 4, 2) + read_field (cell, n_digits + 7, 3) / 1e3;
  *stored = (GstRowXlsxStored){ GST_ROW_XLSX_STORE_DATE,
    (hours < 24 ? GST_ROW_XLSX_SHOW_TIME : GST_ROW_XLSX_SHOW_ELAPSED) +
        (n_rest > strlen (":00:00")),
    seconds / 86400 };
  return TRUE;
}

static gboolean
choose_boolean (GstRowCell cell, GstRowXlsxStored *stored)
{
  *stored = (GstRowXlsxStored){ GST_ROW_XLSX_STORE_BOOLEAN };
  if (cell.spelling == GST_ROW_SPELLING_SHEET_VALUE)
    return gst_row_cell_is_word (cell, "TRUE") || gst_row_cell_is_word (cell, "FALSE");
  return gst_row_cell_is_word (cell, "true") || gst_row_cell_is_word (cell, "false");
}

/* Excel takes a file with an error that it does not know for damaged. */
static gboolean
choose_error (GstRowCell cell, GstRowXlsxStored *stored)
{
  static const char *const errors[] = { "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?",
    "#NUM!", "#NULL!" };

  *stored = (GstRowXlsxStored){ GST_ROW_XLSX_STORE_ERROR };
  for (guint i = 0; i < G_N_ELEMENTS (errors); i++)
    if (gst_row_cell_is_word (cell, errors[i]))
      return TRUE;
  return FALSE;
}

/* Such as 1.200, where the point may group thousands. */
static gboolean
is_doubtful (GstRowCell cell, const GstRowColumn *column)
{
  const char *start = cell.bytes + (*cell.bytes == '-'), *end = cell.bytes + cell.size;
  const char *point = skip_digits (start, end);

  return (column->traits & GST_ROW_TRAIT_DOUBTS_POINT) &&
      cell.spelling == GST_ROW_SPELLING_TEXT && *start != '0' && point - start <= 3 &&
      end - point == sizeof ".000" - 1 && *point == '.';
}

static gboolean
choose_value (GstRowCell cell, const GstRowColumn *column, GstRowXlsxStored *stored)
{
  if (is_doubtful (cell, column))
    return FALSE;
  if (cell.spelling == GST_ROW_SPELLING_SHEET_VALUE &&
      column->type != GST_ROW_COLUMN_TYPE_TEXT)
    return choose_float (cell, stored) || choose_date (cell, FALSE, stored) ||
        choose_time (cell, stored) || choose_boolean (cell, stored) ||
        choose_error (cell, stored);
  switch (column->type) {
    case GST_ROW_COLUMN_TYPE_UNTYPED:
      if (cell.spelling == GST_ROW_SPELLING_JSON)
        return choose_number (cell, stored) || choose_boolean (cell, stored);
      return cell.spelling == GST_ROW_SPELLING_TEXT &&
          (choose_number (cell, stored) || choose_date (cell, FALSE, stored));
    case GST_ROW_COLUMN_TYPE_BOOLEAN:
      return choose_boolean (cell, stored);
    case GST_ROW_COLUMN_TYPE_FLOAT:
      return choose_float (cell, stored);
    case GST_ROW_COLUMN_TYPE_INTEGER:
    case GST_ROW_COLUMN_TYPE_DECIMAL:
      return choose_number (cell, stored);
    case GST_ROW_COLUMN_TYPE_DATE:
    case GST_ROW_COLUMN_TYPE_TIMESTAMP:
      return choose_date (cell, TRUE, stored);
    default:
      return FALSE;
  }
}

GstRowXlsxStored
gst_row_xlsx_choose_storage (GstRowCell cell, const GstRowColumn *column)
{
  GstRowXlsxStored stored;

  /* An empty field of CSV is a blank, as when Excel opens the CSV. Empty text would make
   * the formulas that use it fail. */
  if (cell.size == 0)
    return (GstRowXlsxStored){ cell.spelling == GST_ROW_SPELLING_TEXT &&
              column->type != GST_ROW_COLUMN_TYPE_TEXT
          ? GST_ROW_XLSX_STORE_NOTHING
          : GST_ROW_XLSX_STORE_TEXT };
  if (choose_value (cell, column, &stored))
    return stored;

  /* Without the text format, editing such a cell would turn it into a formula or a
   * number. */
  stored = (GstRowXlsxStored){ GST_ROW_XLSX_STORE_TEXT };
  if (*cell.bytes != '\0' && strchr ("=+-@0123456789", *cell.bytes) != NULL)
    stored.show = GST_ROW_XLSX_SHOW_TEXT;
  return stored;
}
