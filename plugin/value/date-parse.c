/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "value/date-parse.h"

#include "base/error.h"
#include "value/iso-date.h"
#include "value/time-parse.h"

#define MAX_YEAR_DIGITS 7     /* as in PostgreSQL */
#define FIRST_SHORT_YEAR 1969 /* as in POSIX: 69 is 1969, and 68 is 2068 */
#define NO_NAME (-1)

typedef enum {
  GOOD,
  MALFORMED,
  AMBIGUOUS,
  IMPOSSIBLE,
  WRONG_WEEKDAY,
  NAMED_ZONE,
  CONTRARY, /* to its column */
} Verdict;

/* A year, a month or a day. */
typedef struct {
  int value;
  gsize n_digits; /* 0 for the name of a month */
} Field;

typedef struct {
  Field year;
  int month;
  int day;
  int weekday; /* 0 for Monday, or NO_NAME */
  gboolean is_bc;
  gboolean obeys_order;        /* date-order told the day from the month */
  GstRowConvention *column;    /* or NULL */
  GstRowDateOrder shown_order; /* by this date itself */
} Date;

static const char *const months[] = { "january", "february", "march", "april", "may",
  "june", "july", "august", "september", "october", "november", "december", NULL };
static const char *const weekdays[] = { "monday", "tuesday", "wednesday", "thursday",
  "friday", "saturday", "sunday", NULL };

static gsize
count_letters (const GstRowCursor *cursor)
{
  gsize count = 0;

  while (g_ascii_isalpha (gst_row_cursor_peek (cursor, count)))
    count++;
  return count;
}

/* Takes one of @names, or three or more of its first letters. Returns its index. */
static int
take_name (GstRowCursor *cursor, const char *const *names)
{
  gsize count = count_letters (cursor);

  for (int i = 0; count >= 3 && names[i] != NULL; i++) {
    if (g_ascii_strncasecmp (cursor->at, names[i], count) == 0) {
      cursor->at += count;
      return i;
    }
  }
  return NO_NAME;
}

/* Takes a punctuation mark, spaces or both. Returns the mark, or else a space. */
static char
take_gap (GstRowCursor *cursor)
{
  char mark = gst_row_cursor_peek (cursor, 0);

  if (mark == '-' || mark == '/' || mark == '.' || mark == ',')
    cursor->at++;
  else
    mark = ' ';
  if (mark == '.')
    gst_row_cursor_take (cursor, ",");
  gst_row_cursor_skip_spaces (cursor);
  return mark;
}

static gboolean
take_field (GstRowCursor *cursor, Field *field)
{
  static const char *const ordinals[] = { "st", "nd", "rd", "th" };

  field->n_digits = gst_row_cursor_count_digits (cursor);
  if (field->n_digits == 0) {
    field->value = take_name (cursor, months) + 1;
    return field->value > 0;
  }
  if (field->n_digits > MAX_YEAR_DIGITS)
    return FALSE;
  field->value = gst_row_cursor_read_digits (cursor, field->n_digits);
  for (guint i = 0; field->n_digits <= 2 && i < G_N_ELEMENTS (ordinals); i++)
    if (gst_row_cursor_take (cursor, ordinals[i]))
      break;
  return TRUE;
}

static Verdict
set_date (Date *date, Field year, Field month, Field day)
{
  date->year = year;
  date->month = month.value;
  date->day = day.value;
  return (year.n_digits == 2 || year.n_digits >= 4) && month.n_digits <= 2 &&
          day.n_digits >= 1 && day.n_digits <= 2
      ? GOOD
      : MALFORMED;
}

/* The order of a column, for a date that does not show its own. */
static GstRowDateOrder
find_usual_order (GstRowConvention *column)
{
  guint verdict;

  if (column == NULL)
    return GST_ROW_DATE_ORDER_AUTO;
  verdict = gst_row_convention_consult (column, GST_ROW_ASPECT_DATE_ORDER);
  if (verdict != GST_ROW_VERDICT_PENDING)
    return verdict != GST_ROW_VERDICT_MIXED ? verdict : GST_ROW_DATE_ORDER_AUTO;
  column->has_guessed = TRUE;
  return column->has_refused ? GST_ROW_DATE_ORDER_AUTO : column->date_order;
}

/* For three numbers that do not start with a full year. */
static Verdict
settle_order (Date *date, const Field *fields, char mark, GstRowDateOrder order)
{
  gboolean is_day_first = order == GST_ROW_DATE_ORDER_DMY;
  gboolean is_ambiguous = FALSE;
  Verdict verdict;

  date->obeys_order = order != GST_ROW_DATE_ORDER_AUTO;
  if (!date->obeys_order) {
    /* Dates written with points have the day first. 25-03-04 may start with its year. */
    gboolean is_open = mark != '.' && fields[0].value <= 12 && fields[1].value <= 12;
    gboolean order_matters = fields[0].value != fields[1].value;
    GstRowDateOrder usual = is_open && order_matters ? find_usual_order (date->column)
                                                     : GST_ROW_DATE_ORDER_AUTO;

    is_day_first =
        is_open ? usual == GST_ROW_DATE_ORDER_DMY : mark == '.' || fields[0].value > 12;
    is_ambiguous = (mark == '-' && fields[2].n_digits == 2) ||
        (is_open && order_matters && usual == GST_ROW_DATE_ORDER_AUTO);
    if (!is_open && order_matters)
      date->shown_order = is_day_first ? GST_ROW_DATE_ORDER_DMY : GST_ROW_DATE_ORDER_MDY;
  }
  verdict = set_date (date, fields[2], fields[is_day_first], fields[!is_day_first]);
  return verdict == GOOD && is_ambiguous && date->day > 0 && date->month > 0 ? AMBIGUOUS
                                                                             : verdict;
}

static gboolean
starts_with_time (const GstRowCursor *cursor)
{
  return gst_row_cursor_peek (cursor, gst_row_cursor_count_digits (cursor)) == ':';
}

/* Three fields in any order. As in ctime(), the time may come before the year. */
static Verdict
take_fields (
    GstRowCursor *cursor, GstRowDateOrder order, Date *date, GstRowDateTime *date_time)
{
  Field fields[3];
  char marks[2];

  for (guint i = 0; i < 2; i++) {
    if (!take_field (cursor, &fields[i]))
      return MALFORMED;
    marks[i] = take_gap (cursor);
  }
  if (starts_with_time (cursor)) {
    if (!gst_row_time_take (cursor, date_time))
      return MALFORMED;
    gst_row_cursor_skip_spaces (cursor);
  }
  if (!take_field (cursor, &fields[2]))
    return MALFORMED;

  if (fields[0].n_digits == 0)
    return set_date (date, fields[2], fields[0], fields[1]);
  if (fields[1].n_digits > 0 && (marks[0] != marks[1] || marks[0] == ','))
    return MALFORMED;
  if (fields[0].n_digits > 2)
    return set_date (date, fields[0], fields[1], fields[2]);
  if (fields[1].n_digits == 0)
    return set_date (date, fields[2], fields[1], fields[0]);
  return settle_order (date, fields, marks[0], order);
}

/* Whether @pattern comes next, in which 0 stands for any digit, and no digit follows. */
static inline gboolean
starts_like (const GstRowCursor *cursor, const char *pattern)
{
  gsize size = strlen (pattern);
  gboolean fits = TRUE;

  if ((gsize) (cursor->end - cursor->at) < size)
    return FALSE;
#pragma GCC unroll 16
  for (gsize i = 0; i < size; i++)
    fits &= pattern[i] == '0' ? gst_row_is_digit (cursor->at[i])
                              : cursor->at[i] == pattern[i];
  return fits && !gst_row_is_digit (gst_row_cursor_peek (cursor, size));
}

/* 2025-03-04, 20250304, or the date in 20250304101500. */
static inline gboolean
take_iso_date (GstRowCursor *cursor, Date *date)
{
  gboolean has_dashes = starts_like (cursor, "0000-00-00");

  if (!has_dashes && !starts_like (cursor, "00000000") &&
      !starts_like (cursor, "00000000000000"))
    return FALSE;
  date->year = (Field){ gst_row_cursor_read_digits (cursor, 4), 4 };
  cursor->at += has_dashes;
  date->month = gst_row_cursor_read_digits (cursor, 2);
  cursor->at += has_dashes;
  date->day = gst_row_cursor_read_digits (cursor, 2);
  return TRUE;
}

/* What may follow the date: a time and an era. */
static Verdict
take_rest (GstRowCursor *cursor, Date *date, GstRowDateTime *date_time)
{
  gboolean needs_time = gst_row_cursor_take (cursor, "t");

  if (!needs_time) {
    gst_row_cursor_take (cursor, ".");
    gst_row_cursor_take (cursor, ",");
    gst_row_cursor_skip_spaces (cursor);
    needs_time = gst_row_cursor_take (cursor, "at ") ||
        gst_row_is_digit (gst_row_cursor_peek (cursor, 0));
  }
  if (needs_time && (date_time->has_time || !gst_row_time_take (cursor, date_time)))
    return MALFORMED;
  if (gst_row_cursor_is_done (cursor))
    return GOOD;

  gst_row_cursor_skip_spaces (cursor);
  date->is_bc = gst_row_cursor_take (cursor, "bc");
  if (!date->is_bc)
    gst_row_cursor_take (cursor, "ad");
  if (gst_row_cursor_is_done (cursor))
    return date->is_bc && date->year.n_digits == 2 ? MALFORMED : GOOD;
  return needs_time && count_letters (cursor) >= 3 ? NAMED_ZONE : MALFORMED;
}

/* Days from 1970-01-01. Year 0 is 1 BC, which GDate cannot hold. Years are counted from
 * March, so that a leap day is the last, and shifted by whole cycles to be positive. */
static inline gint64
count_days (int year, int month, int day)
{
  const gint64 n_cycles = 25001, days_a_cycle = 146097, days_to_1970 = 719468;
  guint32 years = year + 400 * n_cycles - (month <= 2);
  guint32 months_past = month > 2 ? month - 3 : month + 9;

  return 365 * (gint64) years + years / 4 - years / 100 + years / 400 +
      (153 * months_past + 2) / 5 + day - 1 - n_cycles * days_a_cycle - days_to_1970;
}

static inline Verdict
find_day (const Date *date, gint64 *day)
{
  static const guint8 lengths[] = { 31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31 };
  const int thursday = 3; /* the weekday of day 0 */
  int year = date->year.value;

  if (date->year.n_digits == 2)
    year += year + 1900 >= FIRST_SHORT_YEAR ? 1900 : 2000;
  if (year == 0 || date->month < 1 || date->month > 12 || date->day < 1 ||
      date->day > lengths[date->month - 1])
    return IMPOSSIBLE;
  if (date->is_bc)
    year = 1 - year;

  *day = count_days (year, date->month, date->day);
  if (date->day == 29 && date->month == 2 && *day == count_days (year, 3, 1))
    return IMPOSSIBLE;
  if (date->weekday != NO_NAME && (*day + thursday - date->weekday) % 7 != 0)
    return WRONG_WEEKDAY;
  return GOOD;
}

static gboolean
read_infinity (GstRowDateTime *self, GstRowCursor cursor)
{
  gboolean is_past =
      !gst_row_cursor_take (&cursor, "+") && gst_row_cursor_take_minus (&cursor);

  self->day = is_past ? -GST_ROW_INFINITE_DAY : GST_ROW_INFINITE_DAY;
  return gst_row_cursor_take (&cursor, "infinity") && gst_row_cursor_is_done (&cursor);
}

static Verdict
learn_order (GstRowConvention *column, GstRowDateOrder shown, Verdict verdict)
{
  column->has_refused |=
      verdict == AMBIGUOUS && column->date_order == GST_ROW_DATE_ORDER_AUTO;
  if (verdict != GOOD || shown == GST_ROW_DATE_ORDER_AUTO)
    return verdict;
  if (column->date_order != GST_ROW_DATE_ORDER_AUTO && column->date_order != shown)
    return CONTRARY;
  column->date_order = shown;
  return GOOD;
}

gboolean
gst_row_date_fail_on_order (GstRowCell cell, gboolean is_dmy, GError **error)
{
  g_autofree char *quoted = gst_row_quote (cell.bytes, cell.size);

  gst_row_set_error (error, VALUE,
      "%s has the %s first, but an earlier value was read with the %s first.\n"
      "Correct the dates that are the other way round: {date-order} holds for a whole column.",
      quoted, is_dmy ? "day" : "month", is_dmy ? "month" : "day");
  return gst_row_error_set_reason (error, GST_ROW_REASON_TWO_CONVENTIONS);
}

G_GNUC_NO_INLINE static gboolean
explain (Verdict verdict, GstRowCell cell, const Date *date, GstRowDateOrder order,
    GError **error)
{
  g_autofree char *quoted = gst_row_quote (cell.bytes, cell.size);
  gboolean is_dmy = order == GST_ROW_DATE_ORDER_DMY;

  if (verdict == CONTRARY)
    return gst_row_date_fail_on_order (
        cell, date->shown_order == GST_ROW_DATE_ORDER_DMY, error);
  if (verdict == AMBIGUOUS)
    return gst_row_fail (error, VALUE,
        "%s is ambiguous: it does not show which number is the day.\n"
        "Set {date-order=dmy} if the day comes first, or {date-order=mdy} if the month does.",
        quoted);
  if (verdict == NAMED_ZONE)
    return gst_row_fail (error, VALUE,
        "%s ends in a word that is not UTC or GMT, and other zone names are ambiguous.\n"
        "Write the zone as an offset, such as +01:00.",
        quoted);
  if (verdict == IMPOSSIBLE && date->obeys_order && date->month > 12 && date->day <= 12)
    return gst_row_fail (error, VALUE,
        "%s is not a date under {date-order=%s}.\nCorrect it, or set {date-order=%s}.",
        quoted, is_dmy ? "dmy" : "mdy", is_dmy ? "mdy" : "dmy");
  gst_row_set_error (error, VALUE, "%s %s.\n" GST_ROW_VALUE_ADVICE, quoted,
      verdict == IMPOSSIBLE ? "is not a date in the calendar"
          : verdict == WRONG_WEEKDAY
          ? "names the wrong day of the week"
          : "is not a date such as 2025-03-31 or 2025-03-31 14:30");
  return gst_row_error_set_reason (error, GST_ROW_REASON_NOT_A_VALUE);
}

static inline int
read_pair (const char *digits)
{
  return (digits[0] - '0') * 10 + digits[1] - '0';
}

/* The time in 2025-03-31T09:30:00.25Z, with or without its fraction and zone. */
static inline gboolean
read_log_time (GstRowDateTime *self, GstRowCell cell)
{
  static const char shape[] = "T00:00:00";
  const char *text = cell.bytes + GST_ROW_ISO_DATE_SIZE, *at = text + strlen (shape);
  const char *end = cell.bytes + cell.size;
  guint8 misfit = 0;

  if (cell.size < GST_ROW_ISO_DATE_SIZE + strlen (shape) ||
      (*text != 'T' && *text != ' '))
    return FALSE;
#pragma GCC unroll 8
  for (guint i = 1; i < sizeof shape - 1; i++)
    misfit |= shape[i] == '0' ? !gst_row_is_digit (text[i]) : text[i] != shape[i];
  if (misfit || read_pair (text + 1) > 23 || text[4] > '5' || text[7] > '5')
    return FALSE;

  end -= end[-1] == 'Z';
  if (at < end && (*at++ != '.' || at == end))
    return FALSE;
  for (const char *digit = at; digit < end; digit++)
    if (!gst_row_is_digit (*digit))
      return FALSE;
  while (end > at && end[-1] == '0')
    end--;

  *self = (GstRowDateTime){ 0,
    (read_pair (text + 1) * 60 + read_pair (text + 4)) * 60 + read_pair (text + 7), at,
    end - at, TRUE, cell.bytes[cell.size - 1] == 'Z' };
  return TRUE;
}

gboolean
gst_row_date_time_parse_iso (GstRowDateTime *self, GstRowCell cell)
{
  const char *text = cell.bytes;

  if (cell.size < GST_ROW_ISO_DATE_SIZE)
    return FALSE;
  if (cell.size == GST_ROW_ISO_DATE_SIZE)
    *self = (GstRowDateTime){ 0 };
  else if (!read_log_time (self, cell))
    return FALSE;
  return gst_row_iso_date_read (text, &self->day);
}

G_GNUC_NO_INLINE static gboolean
read_any (GstRowDateTime *self, GstRowCell cell, GstRowDateOrder order,
    GstRowConvention *column, GError **error)
{
  GstRowCursor cursor = gst_row_cursor_make (cell);
  Date date = { .weekday = NO_NAME };
  Verdict verdict = GOOD;

  *self = (GstRowDateTime){ 0 };
  if (!take_iso_date (&cursor, &date)) {
    if (read_infinity (self, cursor))
      return TRUE;
    if ((date.weekday = take_name (&cursor, weekdays)) != NO_NAME)
      take_gap (&cursor);
    date.column = column;
    verdict = take_fields (&cursor, order, &date, self);
  }
  if (verdict == GOOD && !gst_row_cursor_is_done (&cursor))
    verdict = take_rest (&cursor, &date, self);
  if (verdict == GOOD)
    verdict = find_day (&date, &self->day);
  if (column != NULL)
    verdict = learn_order (column, date.shown_order, verdict);
  return verdict == GOOD ||
      (error != NULL && explain (verdict, cell, &date, order, error)) ||
      gst_row_error_add_value (error, cell.bytes, cell.size);
}

gboolean
gst_row_date_time_parse (GstRowDateTime *self, GstRowCell cell, GstRowDateOrder order,
    GstRowConvention *column, GError **error)
{
  return gst_row_date_time_parse_iso (self, cell) ||
      read_any (self, cell, order, column, error);
}
