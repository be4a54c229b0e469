/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "value/number-parse.h"

#include "base/error.h"
#include "value/text-cursor.h"

#define MAX_EXPONENT_DIGITS 18

/* What may stand between digits. Each kind of space is ' ', of apostrophe '\''. */
typedef char Separator;

typedef enum {
  GOOD,
  MALFORMED,
  AMBIGUOUS,
  TOO_LARGE,
  CONTRARY, /* to its column */
} Verdict;

/* A number's text taken apart, before it is known which separator is the decimal mark. */
typedef struct {
  gboolean has_sign;
  gboolean is_negative;
  gboolean has_bracket; /* one is open */
  gboolean has_currency;
  GstRowCursor body; /* digits and separators */
  gsize n_separators;
  Separator first_separator;
  Separator last_separator;
  const char *last_run; /* the digits after the last separator */
  gboolean has_exponent;
  gint64 exponent;
} Parts;

static gboolean
take_currency (GstRowCursor *cursor, Parts *parts)
{
  gunichar character;

  if (parts->has_currency || gst_row_cursor_is_done (cursor) ||
      gst_row_is_digit (*cursor->at))
    return FALSE;
  character = g_utf8_get_char_validated (cursor->at, cursor->end - cursor->at);
  if (!g_unichar_validate (character) ||
      g_unichar_type (character) != G_UNICODE_CURRENCY_SYMBOL)
    return FALSE;
  cursor->at = g_utf8_next_char (cursor->at);
  parts->has_currency = TRUE;
  return TRUE;
}

static gboolean
take_sign (GstRowCursor *cursor, Parts *parts)
{
  if (parts->has_sign)
    return FALSE;
  parts->has_bracket = gst_row_cursor_take (cursor, "(");
  parts->is_negative = parts->has_bracket || gst_row_cursor_take_minus (cursor);
  parts->has_sign = parts->is_negative || gst_row_cursor_take (cursor, "+");
  return parts->has_sign;
}

static gboolean
take_closing_bracket (GstRowCursor *cursor, Parts *parts)
{
  if (!parts->has_bracket || !gst_row_cursor_take (cursor, ")"))
    return FALSE;
  parts->has_bracket = FALSE;
  return TRUE;
}

/* As accounting systems write it: 12.50-. */
static gboolean
take_trailing_minus (GstRowCursor *cursor, Parts *parts)
{
  if (parts->has_sign || !gst_row_cursor_take_minus (cursor))
    return FALSE;
  parts->has_sign = parts->is_negative = TRUE;
  return TRUE;
}

/* Returns 0 if there is none. */
static Separator
take_separator (GstRowCursor *cursor)
{
  GstRowCursor after = *cursor;
  Separator separator = gst_row_cursor_peek (cursor, 0);

  if (separator == '.' || separator == ',') {
    cursor->at++;
    return separator;
  }
  if (gst_row_cursor_take_space (&after))
    separator = ' ';
  else if (gst_row_cursor_take (&after, "'") || gst_row_cursor_take (&after, "\u2019"))
    separator = '\'';
  else
    return 0;

  if (!gst_row_is_digit (gst_row_cursor_peek (&after, 0)))
    return 0;
  *cursor = after;
  return separator;
}

static gboolean
take_body (GstRowCursor *cursor, Parts *parts)
{
  gboolean has_digits = FALSE;

  parts->body.at = cursor->at;
  for (;;) {
    Separator separator;

    parts->last_run = cursor->at;
    cursor->at += gst_row_cursor_count_digits (cursor);
    has_digits |= cursor->at > parts->last_run;
    if ((separator = take_separator (cursor)) == 0)
      break;
    if (parts->n_separators++ == 0)
      parts->first_separator = separator;
    parts->last_separator = separator;
  }
  parts->body.end = cursor->at;
  return has_digits;
}

static Verdict
take_exponent (GstRowCursor *cursor, Parts *parts)
{
  gboolean is_negative;
  gsize count;

  parts->has_exponent = gst_row_cursor_take (cursor, "e");
  if (!parts->has_exponent)
    return GOOD;
  is_negative = !gst_row_cursor_take (cursor, "+") && gst_row_cursor_take_minus (cursor);
  if (gst_row_cursor_count_digits (cursor) == 0)
    return MALFORMED;
  while (gst_row_cursor_take (cursor, "0"))
    continue;
  count = gst_row_cursor_count_digits (cursor);
  if (count > MAX_EXPONENT_DIGITS)
    return TOO_LARGE;
  parts->exponent = (is_negative ? -1 : 1) * gst_row_cursor_read_digits (cursor, count);
  return GOOD;
}

static Verdict
take_apart (GstRowCursor cursor, Parts *parts)
{
  Verdict verdict;

  while (take_sign (&cursor, parts) || take_currency (&cursor, parts))
    gst_row_cursor_skip_spaces (&cursor);
  if (!take_body (&cursor, parts))
    return MALFORMED;
  if ((verdict = take_exponent (&cursor, parts)) != GOOD)
    return verdict;
  while (!gst_row_cursor_is_done (&cursor)) {
    gst_row_cursor_skip_spaces (&cursor);
    if (!take_closing_bracket (&cursor, parts) && !take_currency (&cursor, parts) &&
        !take_trailing_minus (&cursor, parts))
      return MALFORMED;
  }
  return parts->has_bracket ? MALFORMED : GOOD;
}

/* Whether the one separator could mark thousands or decimals, as in 1,234. */
static gboolean
could_group (const Parts *parts)
{
  gssize n_leading = parts->last_run - 1 - parts->body.at;

  return parts->n_separators == 1 && !parts->has_exponent &&
      parts->body.end - parts->last_run == 3 && n_leading >= 1 && n_leading <= 3 &&
      *parts->body.at != '0';
}

/* 1.234 counts as a decimal, unless it has a currency sign. */
static gboolean
is_ambiguous (const Parts *parts)
{
  return (parts->last_separator == ',' ||
             (parts->last_separator == '.' && parts->has_currency)) &&
      could_group (parts);
}

static Separator
choose_mark (const Parts *parts, GstRowDecimalMark mark)
{
  gboolean last_groups =
      parts->n_separators > 1 && parts->first_separator == parts->last_separator;

  if (mark != GST_ROW_DECIMAL_MARK_AUTO)
    return mark == GST_ROW_DECIMAL_MARK_POINT ? '.' : ',';
  if (last_groups)
    return parts->last_separator == '.' ? ',' : '.';
  return parts->last_separator == ',' ? ',' : '.';
}

/* Counts the digits of a whole part that is grouped as 1,234,567 or, with commas, as in
 * India: 12,34,567. Returns 0 if it is not. */
static gsize
count_grouped_digits (GstRowCursor whole, Separator separator)
{
  gsize n_leading = gst_row_cursor_count_digits (&whole), total = n_leading;
  gboolean is_western = n_leading <= 3, is_indian = n_leading <= 2 && separator == ',';

  if (n_leading == 0 || *whole.at == '0')
    return 0;
  for (whole.at += n_leading; !gst_row_cursor_is_done (&whole);) {
    gsize count;

    if (take_separator (&whole) != separator)
      return 0;
    count = gst_row_cursor_count_digits (&whole);
    whole.at += count;
    total += count;
    is_western &= count == 3;
    is_indian &= count == (gst_row_cursor_is_done (&whole) ? 3 : 2);
  }
  return is_western || is_indian ? total : 0;
}

static void
find_significant_digits (GstRowNumber *self, const Parts *parts, gsize n_whole)
{
  const char *first = parts->body.at, *end = parts->body.end;

  self->exponent = parts->exponent + (gint64) n_whole;
  for (; first < end && (*first < '1' || *first > '9'); first++)
    self->exponent -= *first == '0';
  while (first < end && (end[-1] < '1' || end[-1] > '9'))
    end--;
  self->kind = first < end ? GST_ROW_NUMBER_FINITE : GST_ROW_NUMBER_ZERO;
  self->is_negative = first < end && parts->is_negative;
  self->digits = first;
  self->size = end - first;
}

static Verdict
read_finite (GstRowNumber *self, GstRowCell cell, GstRowDecimalMark mark)
{
  Parts parts = { 0 };
  Verdict verdict = take_apart (gst_row_cursor_make (cell), &parts);
  Separator decimal_mark = choose_mark (&parts, mark);
  gboolean has_fraction = parts.last_separator == decimal_mark;
  GstRowCursor whole = parts.body;
  gsize n_whole;

  if (verdict != GOOD)
    return verdict;
  if (mark == GST_ROW_DECIMAL_MARK_AUTO && is_ambiguous (&parts))
    return AMBIGUOUS;

  if (has_fraction)
    whole.end = parts.last_run - 1;
  n_whole = whole.end - whole.at;
  if (parts.n_separators > (has_fraction ? 1 : 0)) {
    n_whole = count_grouped_digits (whole, parts.first_separator);
    if (n_whole == 0 || parts.first_separator == decimal_mark || parts.has_exponent)
      return MALFORMED;
  }
  find_significant_digits (self, &parts, n_whole);
  self->could_group = could_group (&parts);
  self->mark = GST_ROW_DECIMAL_MARK_AUTO;
  if (parts.last_separator == '.' || parts.last_separator == ',')
    self->mark =
        decimal_mark == '.' ? GST_ROW_DECIMAL_MARK_POINT : GST_ROW_DECIMAL_MARK_COMMA;
  return GOOD;
}

/* Reads a cell like 1.234 or 1,234, of which @alone is the verdict without its column. */
static Verdict
read_ambiguous (
    GstRowNumber *self, GstRowCell cell, Verdict alone, GstRowConvention *column)
{
  guint mark = gst_row_convention_consult (column, GST_ROW_ASPECT_DECIMAL_MARK);

  if (column->doubts_point)
    alone = AMBIGUOUS;
  if (mark == GST_ROW_VERDICT_MIXED)
    return AMBIGUOUS;
  if (mark == GST_ROW_VERDICT_OPEN)
    return alone;
  if (mark != GST_ROW_VERDICT_PENDING)
    return read_finite (self, cell, mark);

  column->has_guessed = TRUE;
  if (column->decimal_mark != GST_ROW_DECIMAL_MARK_AUTO && !column->is_mark_assumed &&
      !(column->has_refused && alone == AMBIGUOUS))
    return read_finite (self, cell, column->decimal_mark);
  if (alone == AMBIGUOUS) {
    column->has_refused = TRUE;
  } else {
    column->decimal_mark = GST_ROW_DECIMAL_MARK_POINT;
    column->is_mark_assumed = TRUE;
  }
  return alone;
}

/* Reads @cell as its column is written, and learns that from it. */
static Verdict
read_in_column (GstRowNumber *self, GstRowCell cell, GstRowConvention *column)
{
  Verdict verdict = read_finite (self, cell, GST_ROW_DECIMAL_MARK_AUTO);

  if (verdict != AMBIGUOUS &&
      (verdict != GOOD || self->mark == GST_ROW_DECIMAL_MARK_AUTO))
    return verdict;
  if (verdict == AMBIGUOUS || self->could_group)
    return read_ambiguous (self, cell, verdict, column);
  if (column->decimal_mark != GST_ROW_DECIMAL_MARK_AUTO &&
      column->decimal_mark != self->mark)
    return CONTRARY;
  column->decimal_mark = self->mark;
  column->is_mark_assumed = FALSE;
  return GOOD;
}

static gboolean
read_special (GstRowNumber *self, GstRowCursor cursor)
{
  gboolean is_negative =
      !gst_row_cursor_take (&cursor, "+") && gst_row_cursor_take_minus (&cursor);

  if (gst_row_cursor_take (&cursor, "nan"))
    *self = (GstRowNumber){ GST_ROW_NUMBER_NAN };
  else if (gst_row_cursor_take (&cursor, "infinity") ||
      gst_row_cursor_take (&cursor, "inf"))
    *self = (GstRowNumber){ GST_ROW_NUMBER_INFINITE, is_negative };
  else
    return FALSE;
  return gst_row_cursor_is_done (&cursor);
}

gboolean
gst_row_number_fail_on_mark (GstRowCell cell, gboolean has_point, GError **error)
{
  g_autofree char *quoted = gst_row_quote (cell.bytes, cell.size);

  gst_row_set_error (error, VALUE,
      "%s needs a decimal %s, but an earlier value was read with a decimal %s.\n"
      "Set {decimal-mark=%s} if the whole column is written like this, or correct it.",
      quoted, has_point ? "point" : "comma", has_point ? "comma" : "point",
      has_point ? "point" : "comma");
  return gst_row_error_set_reason (error, GST_ROW_REASON_TWO_CONVENTIONS);
}

static gboolean
explain (Verdict verdict, GstRowCell cell, GstRowDecimalMark mark, GError **error)
{
  g_autofree char *quoted = gst_row_quote (cell.bytes, cell.size);
  gboolean is_point = mark == GST_ROW_DECIMAL_MARK_POINT;
  GstRowNumber other;

  if (verdict == CONTRARY)
    return gst_row_number_fail_on_mark (
        cell, read_finite (&other, cell, GST_ROW_DECIMAL_MARK_POINT) == GOOD, error);
  if (verdict == TOO_LARGE)
    return gst_row_fail (error, LIMIT,
        "the exponent of %s has more than %d digits, which is the limit.", quoted,
        MAX_EXPONENT_DIGITS);
  if (verdict == AMBIGUOUS)
    return gst_row_fail (error, VALUE,
        "%s is ambiguous: it may have thousands or decimals.\n"
        "Set {decimal-mark=point} if numbers are written as 1,234.5, or {decimal-mark=comma} "
        "if as 1.234,5.",
        quoted);
  if (mark != GST_ROW_DECIMAL_MARK_AUTO &&
      read_finite (&other, cell, GST_ROW_DECIMAL_MARK_AUTO) == GOOD)
    return gst_row_fail (error, VALUE,
        "%s is not a number under {decimal-mark=%s}.\n"
        "Correct it, or set {decimal-mark=%s}.",
        quoted, is_point ? "point" : "comma", is_point ? "comma" : "point");
  gst_row_set_error (error, VALUE, "%s is not a number.\n" GST_ROW_VALUE_ADVICE, quoted);
  return gst_row_error_set_reason (error, GST_ROW_REASON_NOT_A_VALUE);
}

gboolean
gst_row_number_parse (GstRowNumber *self, GstRowCell cell, GstRowDecimalMark mark,
    GstRowConvention *column, GError **error)
{
  Verdict verdict;

  if (cell.spelling == GST_ROW_SPELLING_JSON)
    mark = GST_ROW_DECIMAL_MARK_POINT;
  verdict = mark == GST_ROW_DECIMAL_MARK_AUTO && column != NULL
      ? read_in_column (self, cell, column)
      : read_finite (self, cell, mark);
  return verdict == GOOD || read_special (self, gst_row_cursor_make (cell)) ||
      (error != NULL && explain (verdict, cell, mark, error)) ||
      gst_row_error_add_value (error, cell.bytes, cell.size);
}

static gboolean
is_plain (GstRowCursor cursor)
{
  gboolean is_negative = gst_row_cursor_take (&cursor, "-");
  gboolean is_below_one = gst_row_cursor_peek (&cursor, 0) == '0';
  gsize n_whole = gst_row_cursor_count_digits (&cursor);

  if (n_whole == 0 || (is_below_one && n_whole > 1))
    return FALSE;
  cursor.at += n_whole;
  if (!gst_row_cursor_take (&cursor, "."))
    return gst_row_cursor_is_done (&cursor) && !(is_negative && is_below_one);
  return cursor.at + gst_row_cursor_count_digits (&cursor) == cursor.end &&
      cursor.end[-1] > '0';
}

gboolean
gst_row_number_is_respelled (GstRowCell cell)
{
  GstRowNumber number;

  return !is_plain (gst_row_cursor_make (cell)) &&
      read_finite (&number, gst_row_cell_trim (cell), GST_ROW_DECIMAL_MARK_AUTO) !=
      MALFORMED;
}
