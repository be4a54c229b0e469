/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "expr/operations.h"

#include "base/error.h"
#include "expr/text-functions.h"
#include "value/date-write.h"
#include "value/duration-parse.h"
#include "value/time-zone.h"

void
gst_row_value_clear (GstRowValue *self)
{
  gst_row_decimal_clear (&self->number);
  gst_row_decimal_clear (&self->terms[0]);
  gst_row_decimal_clear (&self->terms[1]);
  g_clear_pointer (&self->made, gst_row_owner_unref);
  g_clear_pointer (&self->written, gst_row_owner_unref);
}

GstRowCell
gst_row_value_write (const GstRowValue *self, GstRowNodeType type, GstRowBlock **block)
{
  GstRowSpelling spelling = GST_ROW_SPELLING_TEXT;

  gst_row_value_reuse_block (block);
  switch (type) {
    case GST_ROW_NODE_TYPE_TEXT:
      return self->text;
    case GST_ROW_NODE_TYPE_NUMBER:
      gst_row_decimal_write (&self->number, block);
      if (self->number.kind <= GST_ROW_NUMBER_FINITE)
        spelling = GST_ROW_SPELLING_JSON;
      break;
    case GST_ROW_NODE_TYPE_DATE:
      gst_row_date_write (self->time, block);
      break;
    case GST_ROW_NODE_TYPE_TIMESTAMP:
      gst_row_timestamp_write (
          self->time, self->text, (self->form & GST_ROW_TIME_FORM_ZONED) != 0, block);
      break;
    default:
      gst_row_block_append (
          block, self->is_true ? "true" : "false", self->is_true ? 4 : 5);
      spelling = GST_ROW_SPELLING_JSON;
  }
  return (GstRowCell){ (*block)->data, (*block)->size, spelling };
}

static gboolean
fail_on_number (const GstRowValue *value, const char *complaint, GError **error)
{
  g_autoptr (GstRowBlock) block = NULL;
  g_autofree char *quoted = gst_row_cell_describe (
      gst_row_value_write (value, GST_ROW_NODE_TYPE_NUMBER, &block));

  return gst_row_fail (error, VALUE, "%s %s.", quoted, complaint);
}

static gboolean
get_whole (const GstRowValue *value, gint64 *whole, GError **error)
{
  return value == NULL || gst_row_decimal_split (&value->number, whole, NULL) ||
      fail_on_number (value, "is not a whole number of up to 18 digits", error);
}

/* Times */

gboolean
gst_row_values_check_zones (const GstRowValue *a, const GstRowValue *b, GError **error)
{
  g_autoptr (GstRowBlock) block = NULL;

  return !gst_row_time_forms_clash (a->form | b->form) ||
      gst_row_fail_on_missing_zone (
          gst_row_value_write (a->form & GST_ROW_TIME_FORM_ZONED ? b : a,
              GST_ROW_NODE_TYPE_TIMESTAMP, &block),
          error);
}

static gint64
count_units_a_day (GstRowNodeType type)
{
  return type == GST_ROW_NODE_TYPE_DATE ? 1 : GST_ROW_SECONDS_A_DAY;
}

static const GstRowDecimal *
get_term (const GstRowValue *value, GstRowNodeType type, GstRowDecimal *term)
{
  if (type == GST_ROW_NODE_TYPE_NUMBER)
    return &value->number;
  gst_row_decimal_compose (term, value->time, value->text.bytes, value->text.size);
  if (ABS (value->time) == GST_ROW_INFINITE_DAY * count_units_a_day (type))
    term->kind = GST_ROW_NUMBER_INFINITE;
  return term;
}

/* Makes a time of the value's number. */
static gboolean
set_time (GstRowValue *self, GstRowNodeType type, GError **error)
{
  GstRowBlock **fraction = gst_row_value_reuse_block (&self->made);
  gint64 units = count_units_a_day (type);

  if (self->number.kind == GST_ROW_NUMBER_INFINITE)
    self->time = (self->number.is_negative ? -units : units) * GST_ROW_INFINITE_DAY;
  else if (!gst_row_decimal_split (&self->number, &self->time, fraction) ||
      ABS (self->time) > GST_ROW_MAX_DAY * units)
    return gst_row_fail (error, VALUE, "the result lies outside of the calendar.");
  self->text = gst_row_value_get_block_text (*fraction);
  return type == GST_ROW_NODE_TYPE_TIMESTAMP || self->text.size == 0 ||
      gst_row_fail (error, VALUE,
          "a date moves only by whole days.\nUse round(), or timestamp() and seconds.");
}

static gboolean
add (GstRowValue *self, const GstRowNode *node, const GstRowValue *const *operands,
    GError **error)
{
  const GstRowDecimal *a = get_term (operands[0], node->operand->type, &self->terms[0]);
  const GstRowDecimal *b =
      get_term (operands[1], node->operand->next->type, &self->terms[1]);
  const gboolean is_first_time = node->operand->type == GST_ROW_NODE_TYPE_TIMESTAMP;

  if (is_first_time && node->operand->next->type == GST_ROW_NODE_TYPE_TIMESTAMP &&
      !gst_row_values_check_zones (operands[0], operands[1], error))
    return FALSE;
  self->form = operands[!is_first_time]->form & ~GST_ROW_TIME_FORM_DATE_ALONE;
  self->offset = operands[!is_first_time]->offset;
  return (node->kind == GST_ROW_NODE_ADD
                 ? gst_row_decimal_add
                 : gst_row_decimal_subtract) (&self->number, a, b, error) &&
      (node->own_type == GST_ROW_NODE_TYPE_NUMBER ||
          set_time (self, node->own_type, error));
}

static gboolean
read_duration (GstRowValue *self, GstRowCell cell, GError **error)
{
  static const GstRowNotation notation = { .decimal_mark = GST_ROW_DECIMAL_MARK_POINT };
  char text[GST_ROW_SECONDS_SIZE];

  cell = gst_row_cell_trim (cell);
  self->is_null = cell.size == 0;
  return self->is_null ||
      (gst_row_duration_parse (cell, text, &cell, error) &&
          gst_row_decimal_parse (&self->number, cell, &notation, NULL, error));
}

/* Texts */

static gboolean
take_substring (GstRowValue *self, const GstRowValue *const *operands, GError **error)
{
  gint64 start = 1, count = G_MAXINT64 / 2;

  if (!get_whole (operands[1], &start, error) || !get_whole (operands[2], &count, error))
    return FALSE;
  if (count < 0)
    return fail_on_number (operands[2], "is not a number of characters", error);
  self->text = gst_row_text_slice (operands[0]->text, start - 1, start - 1 + count);
  return TRUE;
}

static gboolean
make_text (GstRowValue *self, GstRowNodeKind kind, const GstRowValue *const *operands,
    GError **error)
{
  static const GstRowCell space = { " ", 1, GST_ROW_SPELLING_TEXT };
  GstRowBlock **out = gst_row_value_reuse_block (&self->made);
  GstRowCell text = operands[0]->text;
  gboolean is_made = TRUE;
  gint64 length = 0;

  if (kind == GST_ROW_NODE_UNACCENT)
    gst_row_text_unaccent (text, out);
  else if (kind == GST_ROW_NODE_REPLACE)
    is_made =
        gst_row_text_replace (text, operands[1]->text, operands[2]->text, out, error);
  else if (kind == GST_ROW_NODE_LPAD)
    is_made = get_whole (operands[1], &length, error) &&
        gst_row_text_pad (
            text, length, operands[2] != NULL ? operands[2]->text : space, out, error);
  else
    gst_row_text_change_case (text, kind == GST_ROW_NODE_UPPER, out);
  self->text = gst_row_value_get_block_text (*out);
  return is_made;
}

gboolean
gst_row_value_calculate (GstRowValue *self, const GstRowNode *node,
    const GstRowValue *const operands[GST_ROW_MAX_OPERANDS], GError **error)
{
  const GstRowValue *a = operands[0], *b = operands[1];
  gint64 places = 0;

  switch (node->kind) {
    case GST_ROW_NODE_ADD:
    case GST_ROW_NODE_SUBTRACT:
      return add (self, node, operands, error);
    case GST_ROW_NODE_MULTIPLY:
      return gst_row_decimal_multiply (&self->number, &a->number, &b->number, error);
    case GST_ROW_NODE_DIVIDE:
      self->is_null = b->number.kind == GST_ROW_NUMBER_ZERO;
      return self->is_null ||
          gst_row_decimal_divide (&self->number, &a->number, &b->number, error);
    case GST_ROW_NODE_ABS:
      gst_row_decimal_copy (&self->number, &a->number);
      self->number.is_negative = FALSE;
      return TRUE;
    case GST_ROW_NODE_ROUND:
      if (!get_whole (b, &places, error))
        return FALSE;
      gst_row_decimal_copy (&self->number, &a->number);
      gst_row_decimal_round (&self->number, places);
      return TRUE;
    case GST_ROW_NODE_DURATION:
      return read_duration (self, a->text, error);
    case GST_ROW_NODE_LENGTH:
      gst_row_decimal_compose (
          &self->number, (gint64) gst_row_text_count (a->text), "", 0);
      return TRUE;
    case GST_ROW_NODE_TRIM:
      self->text = gst_row_cell_trim (a->text);
      self->text.spelling = GST_ROW_SPELLING_TEXT;
      return TRUE;
    case GST_ROW_NODE_SUBSTR:
      return take_substring (self, operands, error);
    default:
      return make_text (self, node->kind, operands, error);
  }
}
