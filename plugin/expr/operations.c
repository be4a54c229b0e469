/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "expr/operations.h"

#include "base/error.h"
#include "expr/text-functions.h"
#include "expr/text-tests.h"
#include "value/date-write.h"
#include "value/duration-parse.h"

/* Numbers */

static void
set_whole (GstRowValue *self, gint64 whole)
{
  self->fixed = (GstRowFixed){ whole };
  self->is_decimal = FALSE;
}

static gboolean
fail_on_number (const GstRowValue *value, const char *complaint, GstRowScratch *scratch,
    GError **error)
{
  g_autofree char *quoted = gst_row_cell_describe (
      gst_row_value_write (value, GST_ROW_NODE_TYPE_NUMBER, scratch));

  return gst_row_fail (error, VALUE, "%s %s.", quoted, complaint);
}

/* As gst_row_decimal_split(). */
static inline gboolean
split (const GstRowValue *value, gint64 *whole, GstRowBlock **fraction,
    GstRowScratch *scratch)
{
  if (value->is_decimal || value->fixed.scale > 0 ||
      ABS (value->fixed.units) >= gst_row_powers_of_ten[GST_ROW_FIXED_SHORT_DIGITS])
    return gst_row_decimal_split (
        gst_row_value_get_decimal (value, &scratch->result), whole, fraction);
  *whole = (gint64) value->fixed.units;
  return TRUE;
}

static gboolean
get_whole (
    const GstRowValue *value, gint64 *whole, GstRowScratch *scratch, GError **error)
{
  return value == NULL || split (value, whole, NULL, scratch) ||
      fail_on_number (value, "is not a whole number of up to 18 digits", scratch, error);
}

static gboolean
combine_decimals (GstRowNodeKind kind, GstRowValue *self, const GstRowValue *other,
    GstRowScratch *scratch, GError **error)
{
  static gboolean (*const functions[]) (GstRowDecimal *, const GstRowDecimal *,
      const GstRowDecimal *, GError **) = { [GST_ROW_NODE_ADD] = gst_row_decimal_add,
    [GST_ROW_NODE_SUBTRACT] = gst_row_decimal_subtract,
    [GST_ROW_NODE_MULTIPLY] = gst_row_decimal_multiply,
    [GST_ROW_NODE_DIVIDE] = gst_row_decimal_divide };

  if (!functions[kind](&scratch->result,
          gst_row_value_get_decimal (self, &scratch->operands[0]),
          gst_row_value_get_decimal (other, &scratch->operands[1]), error))
    return FALSE;
  gst_row_value_set_decimal (self, &scratch->result, scratch);
  return TRUE;
}

static inline gboolean
combine_fixed (GstRowNodeKind kind, GstRowValue *self, const GstRowFixed *other)
{
  if (kind == GST_ROW_NODE_MULTIPLY)
    return gst_row_fixed_multiply (&self->fixed, &self->fixed, other);
  if (kind == GST_ROW_NODE_DIVIDE)
    return gst_row_fixed_divide (&self->fixed, &self->fixed, other);
  return gst_row_fixed_add (
      &self->fixed, &self->fixed, other, kind == GST_ROW_NODE_SUBTRACT);
}

/* The four basic operations. */
static inline gboolean
combine (GstRowNodeKind kind, GstRowValue *self, const GstRowValue *other,
    GstRowScratch *scratch, GError **error)
{
  if (kind == GST_ROW_NODE_DIVIDE && !other->is_decimal && other->fixed.units == 0) {
    self->is_null = TRUE;
    return TRUE;
  }
  return G_LIKELY (!self->is_decimal && !other->is_decimal &&
             combine_fixed (kind, self, &other->fixed)) ||
      combine_decimals (kind, self, other, scratch, error);
}

static void
drop_sign (GstRowValue *self, GstRowScratch *scratch)
{
  GstRowDecimal positive;

  if (!self->is_decimal) {
    self->fixed.units = ABS (self->fixed.units);
    return;
  }
  positive = *self->decimal;
  positive.is_negative = FALSE;
  gst_row_value_set_decimal (self, &positive, scratch);
}

static void
round_number (GstRowValue *self, gint64 places, GstRowScratch *scratch)
{
  if (!self->is_decimal && gst_row_fixed_round (&self->fixed, places))
    return;
  gst_row_decimal_copy (
      &scratch->result, gst_row_value_get_decimal (self, &scratch->operands[0]));
  gst_row_decimal_round (&scratch->result, places);
  gst_row_value_set_decimal (self, &scratch->result, scratch);
}

/* Times */

static gint64
count_units_a_day (GstRowNodeType type)
{
  return type == GST_ROW_NODE_TYPE_DATE ? 1 : GST_ROW_SECONDS_A_DAY;
}

/* Makes a number of a value that has @type. */
static void
make_term (GstRowValue *self, GstRowNodeType type, GstRowScratch *scratch)
{
  GstRowCursor fraction;
  gboolean is_infinite;
  gsize n_places;

  if (type == GST_ROW_NODE_TYPE_NUMBER)
    return;
  fraction = gst_row_cursor_make (
      type == GST_ROW_NODE_TYPE_DATE ? GST_ROW_CELL_NULL : self->text);
  n_places = fraction.end - fraction.at;
  is_infinite = ABS (self->time) == GST_ROW_INFINITE_DAY * count_units_a_day (type);
  if (G_LIKELY (!is_infinite && n_places <= GST_ROW_FIXED_SHORT_DIGITS)) {
    self->fixed = (GstRowFixed){ self->time * gst_row_powers_of_ten[n_places] +
          gst_row_cursor_read_digits (&fraction, n_places),
      n_places };
    self->is_decimal = FALSE;
    return;
  }
  gst_row_decimal_compose (&scratch->result, self->time, fraction.at, n_places);
  if (is_infinite)
    scratch->result.kind = GST_ROW_NUMBER_INFINITE;
  gst_row_value_set_decimal (self, &scratch->result, scratch);
}

/* The reverse. */
static gboolean
make_time (GstRowValue *self, GstRowNodeType type, GstRowScratch *scratch, GError **error)
{
  GstRowBlock **fraction = gst_row_scratch_start_text (scratch);
  gint64 units = count_units_a_day (type), time;

  if (self->is_decimal && self->decimal->kind == GST_ROW_NUMBER_INFINITE)
    time = (self->decimal->is_negative ? -units : units) * GST_ROW_INFINITE_DAY;
  else if (!split (self, &time, fraction, scratch) ||
      ABS (time) > GST_ROW_MAX_DAY * units)
    return gst_row_fail (error, VALUE, "the result lies outside of the calendar.");
  self->time = time;
  self->text =
      (*fraction)->size > 0 ? gst_row_scratch_keep_text (scratch) : GST_ROW_CELL_NULL;
  return type == GST_ROW_NODE_TYPE_TIMESTAMP || self->text.size == 0 ||
      gst_row_fail (error, VALUE,
          "a date moves only by whole days.\nUse round(), or timestamp() and seconds.");
}

/* A sum or difference of which an operand is a time. */
static gboolean
add_times (const GstRowInstruction *sum, GstRowValue *self, GstRowValue other,
    GstRowScratch *scratch, GError **error)
{
  const GstRowNodeType types[] = { sum->operand->type, sum->operand->next->type };

  if (types[1] == GST_ROW_NODE_TYPE_TIMESTAMP) {
    if (types[0] == GST_ROW_NODE_TYPE_TIMESTAMP &&
        !gst_row_values_check_zones (self, &other, scratch, error))
      return FALSE;
    self->form = other.form;
    self->offset = other.offset;
  }
  self->form &= ~GST_ROW_TIME_FORM_DATE_ALONE;
  make_term (self, types[0], scratch);
  make_term (&other, types[1], scratch);
  return combine (sum->kind, self, &other, scratch, error) &&
      (sum->own_type == GST_ROW_NODE_TYPE_NUMBER ||
          make_time (self, sum->own_type, scratch, error));
}

static gboolean
read_duration (GstRowValue *self, GstRowScratch *scratch, GError **error)
{
  static const GstRowNotation notation = { .decimal_mark = GST_ROW_DECIMAL_MARK_POINT };
  GstRowCell cell = gst_row_cell_trim (self->text);
  char text[GST_ROW_SECONDS_SIZE];

  self->is_null = cell.size == 0;
  return self->is_null ||
      (gst_row_duration_parse (cell, text, &cell, error) &&
          gst_row_value_read (
              self, GST_ROW_NODE_TYPE_NUMBER, cell, &notation, NULL, scratch, error));
}

/* Texts */

static gboolean
take_substring (GstRowValue *self, const GstRowValue *second, const GstRowValue *third,
    GstRowScratch *scratch, GError **error)
{
  gint64 start = 1, count = G_MAXINT64 / 2;

  if (!get_whole (second, &start, scratch, error) ||
      !get_whole (third, &count, scratch, error))
    return FALSE;
  if (count < 0)
    return fail_on_number (third, "is not a number of characters", scratch, error);
  self->text = gst_row_text_slice (self->text, start - 1, start - 1 + count);
  return TRUE;
}

static gboolean
make_text (GstRowNodeKind kind, GstRowValue *self, const GstRowValue *second,
    const GstRowValue *third, GstRowScratch *scratch, GError **error)
{
  static const GstRowCell space = { " ", 1, GST_ROW_SPELLING_TEXT };
  GstRowBlock **out = gst_row_scratch_start_text (scratch);
  gboolean is_made = TRUE;
  gint64 length = 0;

  g_assert (kind != GST_ROW_NODE_REPLACE || (second != NULL && third != NULL));
  if (kind == GST_ROW_NODE_UNACCENT)
    gst_row_text_unaccent (self->text, out);
  else if (kind == GST_ROW_NODE_REPLACE)
    is_made = gst_row_text_replace (self->text, second->text, third->text, out, error);
  else if (kind == GST_ROW_NODE_LPAD)
    is_made = get_whole (second, &length, scratch, error) &&
        gst_row_text_pad (
            self->text, length, third != NULL ? third->text : space, out, error);
  else
    gst_row_text_change_case (self->text, kind == GST_ROW_NODE_UPPER, out);
  if (is_made)
    self->text = gst_row_scratch_keep_text (scratch);
  return is_made;
}

static gboolean
take_part (GstRowValue *self, const GstRowValue *separator, const GstRowValue *number,
    GstRowScratch *scratch, GError **error)
{
  gint64 place = 0;

  if (!get_whole (number, &place, scratch, error))
    return FALSE;
  self->text = gst_row_text_split (self->text, separator->text, place);
  return TRUE;
}

/* Anything but the four operations on numbers. No operand is null. */
static gboolean
apply_function (const GstRowInstruction *instruction, GstRowValue *self,
    const GstRowValue *second, const GstRowValue *third, GstRowScratch *scratch,
    GError **error)
{
  gint64 places = 0;

  switch (instruction->kind) {
    case GST_ROW_NODE_ADD:
    case GST_ROW_NODE_SUBTRACT:
      g_assert (second != NULL);
      return add_times (instruction, self, *second, scratch, error);
    case GST_ROW_NODE_ABS:
      drop_sign (self, scratch);
      return TRUE;
    case GST_ROW_NODE_ROUND:
      if (!get_whole (second, &places, scratch, error))
        return FALSE;
      round_number (self, places, scratch);
      return TRUE;
    case GST_ROW_NODE_DURATION:
      return read_duration (self, scratch, error);
    case GST_ROW_NODE_LENGTH:
      set_whole (self, (gint64) gst_row_text_count (self->text));
      return TRUE;
    case GST_ROW_NODE_AS_TEXT:
    case GST_ROW_NODE_TRIM:
      if (instruction->kind == GST_ROW_NODE_TRIM)
        self->text = gst_row_cell_trim (self->text);
      self->text.spelling = GST_ROW_SPELLING_TEXT;
      return TRUE;
    case GST_ROW_NODE_SUBSTR:
      return take_substring (self, second, third, scratch, error);
    case GST_ROW_NODE_SPLIT_PART:
      g_assert (second != NULL);
      return take_part (self, second, third, scratch, error);
    case GST_ROW_NODE_REGEXP_EXTRACT:
      return gst_row_regex_extract (instruction->regex, &self->text, error);
    case GST_ROW_NODE_REGEXP_REPLACE:
      g_assert (third != NULL);
      if (!gst_row_regex_replace (instruction->regex, self->text, third->text,
              gst_row_scratch_start_text (scratch), error))
        return FALSE;
      self->text = gst_row_scratch_keep_text (scratch);
      return TRUE;
    default:
      return make_text (instruction->kind, self, second, third, scratch, error);
  }
}

static gboolean
combine_each (GstRowNodeKind kind, GstRowValue *values, const GstRowValue *others,
    guint count, GstRowScratch *scratch, GError **error)
{
  for (guint i = 0; i < count; i++) {
    values[i].is_null |= others[i].is_null;
    if (!values[i].is_null && !combine (kind, &values[i], &others[i], scratch, error))
      return FALSE;
  }
  return gst_row_scratch_has_room (scratch);
}

gboolean
gst_row_calculate (const GstRowInstruction *instruction, GstRowValue *values,
    const GstRowValue *seconds, const GstRowValue *thirds, guint count,
    GstRowScratch *scratch, GError **error)
{
  if (instruction->kind <= GST_ROW_NODE_DIVIDE &&
      instruction->operand->type == GST_ROW_NODE_TYPE_NUMBER &&
      instruction->operand->next->type == GST_ROW_NODE_TYPE_NUMBER)
    return combine_each (instruction->kind, values, seconds, count, scratch, error);
  if (gst_row_node_kind_tests_text (instruction->kind))
    return gst_row_test_texts (
        instruction, values, seconds, thirds, count, scratch, error);
  if (gst_row_node_kind_is_date_part (instruction->kind)) {
    gst_row_dates_take_part (instruction->kind, values, count);
    return TRUE;
  }
  if (instruction->kind == GST_ROW_NODE_DATE_TRUNC) {
    gst_row_times_truncate (instruction->time_unit, seconds, values, count);
    return TRUE;
  }

  for (guint i = 0; i < count; i++) {
    const GstRowValue *second = seconds != NULL ? &seconds[i] : NULL;
    const GstRowValue *third = thirds != NULL ? &thirds[i] : NULL;

    values[i].is_null |=
        (second != NULL && second->is_null) || (third != NULL && third->is_null);
    if (!values[i].is_null &&
        !(apply_function (instruction, &values[i], second, third, scratch, error) &&
            gst_row_scratch_has_room (scratch)))
      return FALSE;
  }
  return TRUE;
}
