/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/diff/cell-comparer.h"

#include "ops/diff/number-spelling.h"
#include "value/time-zone.h"

void
gst_row_cell_comparer_init (GstRowCellComparer *self)
{
  for (guint side = 0; side < 2; side++) {
    self->texts[side] = gst_row_block_new (0);
    self->keys[side] = gst_row_block_new (0);
  }
}

void
gst_row_cell_comparer_clear (GstRowCellComparer *self)
{
  for (guint side = 0; side < 2; side++) {
    gst_row_decimal_clear (&self->numbers[side]);
    gst_row_decimal_clear (&self->scratch[side]);
    gst_row_owner_unref (self->texts[side]);
    gst_row_owner_unref (self->keys[side]);
  }
}

gboolean
gst_row_cell_rule_reads_sides_apart (const GstRowCellRule *self)
{
  const GstRowNotation *sides = self->notations;

  if (self->comparison == GST_ROW_COMPARE_NUMBER)
    return sides[0].decimal_mark != sides[1].decimal_mark;
  return (self->comparison == GST_ROW_COMPARE_DATE ||
             self->comparison == GST_ROW_COMPARE_TIMESTAMP) &&
      (sides[0].date_order != sides[1].date_order || sides[0].zone != sides[1].zone);
}

gboolean
gst_row_cell_rule_reads_values (const GstRowCellRule *self)
{
  return self->tolerance != NULL || self->comparison == GST_ROW_COMPARE_NUMBER ||
      self->comparison == GST_ROW_COMPARE_DATE ||
      self->comparison == GST_ROW_COMPARE_TIMESTAMP;
}

static gboolean
have_same_text (const GstRowCell cells[2])
{
  return cells[0].size == cells[1].size &&
      memcmp (cells[0].bytes, cells[1].bytes, cells[0].size) == 0;
}

static gboolean
is_nested_json (GstRowCell cell)
{
  return cell.spelling == GST_ROW_SPELLING_JSON &&
      (*cell.bytes == '{' || *cell.bytes == '[');
}

/* Each program spaces arrays and objects in its own way. */
static gboolean
have_same_json (const GstRowCell cells[2])
{
  gboolean is_in_string = FALSE, is_escaped = FALSE;

  for (gsize at[2] = { 0, 0 };; at[0]++, at[1]++) {
    char byte;

    for (guint side = 0; side < 2 && !is_in_string; side++)
      while (at[side] < cells[side].size && g_ascii_isspace (cells[side].bytes[at[side]]))
        at[side]++;
    if (at[0] == cells[0].size || at[1] == cells[1].size)
      return at[0] == cells[0].size && at[1] == cells[1].size;
    if ((byte = cells[0].bytes[at[0]]) != cells[1].bytes[at[1]])
      return FALSE;
    is_in_string ^= byte == '"' && !is_escaped;
    is_escaped = byte == '\\' && !is_escaped;
  }
}

/* Whether the cell is a number, and then whether it is written with a fraction. */
static gboolean
read_number (GstRowCellRule *rule, const GstRowCell cells[2], GstRowSide side,
    gboolean *has_fraction)
{
  GstRowCell cell = gst_row_cell_trim (cells[side]);
  GstRowNumber number;

  if (cell.size == 0 ||
      !gst_row_number_parse (&number, cell, rule->notations[side].decimal_mark,
          &rule->conventions[side], NULL))
    return FALSE;
  *has_fraction |= (number.kind == GST_ROW_NUMBER_FINITE && number.exponent <= 0) ||
      (number.mark != GST_ROW_DECIMAL_MARK_AUTO &&
          memchr (cell.bytes, number.mark == GST_ROW_DECIMAL_MARK_POINT ? '.' : ',',
              cell.size) != NULL);
  return TRUE;
}

/* Whole numbers may be ids, unless the rule knows better. */
static gboolean
is_tolerant (GstRowCellRule *rule, const GstRowCell cells[2])
{
  gboolean has_fraction = FALSE;

  return rule->tolerance != NULL &&
      (!rule->tolerates_only_fractions ||
          (read_number (rule, cells, GST_ROW_LEFT, &has_fraction) &&
              read_number (rule, cells, GST_ROW_RIGHT, &has_fraction) && has_fraction));
}

/* Whether two cells say different things even if they are the same number. */
static gboolean
differ_beyond_value (const GstRowCellRule *rule, const GstRowCell cells[2])
{
  GstRowCell signs[2];

  for (guint side = 0; side < 2; side++)
    if (rule->keeps_codes[side] && gst_row_cell_is_code (cells[side]))
      return !have_same_text (cells);
  for (guint side = 0; side < 2; side++)
    if ((signs[side] = gst_row_cell_find_currency (cells[side])).size == 0)
      return FALSE;
  return !have_same_text (signs);
}

/* The cells are trimmed and not empty. */
static gboolean
have_same_value (GstRowCellComparer *self, GstRowCellRule *rule, GstRowKeyType type,
    const GstRowCell cells[2], GstRowSide *bad_side, GError **error)
{
  const gboolean measures = type == GST_ROW_KEY_TYPE_NUMBER && is_tolerant (rule, cells);

  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    const GstRowNotation *notation = &rule->notations[side];
    g_autoptr (GError) cause = NULL;

    self->keys[side]->size = 0;
    if (measures ? gst_row_decimal_parse (&self->numbers[side], cells[side], notation,
                       &rule->conventions[side], &cause)
                 : gst_row_value_append_key (type, cells[side], notation,
                       &rule->conventions[side], &self->keys[side], &cause))
      continue;
    if (gst_row_error_has_reason (cause, GST_ROW_REASON_NOT_A_VALUE))
      return have_same_text (cells);
    *bad_side = side;
    g_propagate_error (error, g_steal_pointer (&cause));
    return FALSE;
  }
  if (gst_row_time_forms_clash (
          rule->conventions[0].time_forms | rule->conventions[1].time_forms)) {
    *bad_side = (rule->conventions[1].time_forms & GST_ROW_TIME_FORM_ZONELESS) != 0;
    return gst_row_fail_on_missing_zone (cells[*bad_side], error);
  }
  if (type == GST_ROW_KEY_TYPE_NUMBER && differ_beyond_value (rule, cells))
    return FALSE;
  if (measures)
    return gst_row_tolerance_covers (rule->tolerance, self->numbers, self->scratch);
  return self->keys[0]->size == self->keys[1]->size &&
      memcmp (self->keys[0]->data, self->keys[1]->data, self->keys[0]->size) == 0;
}

gboolean
gst_row_cell_comparer_are_equal (GstRowCellComparer *self, GstRowCellRule *rule,
    const GstRowCell given[2], GstRowSide *bad_side, GError **error)
{
  GstRowComparison comparison = rule->comparison;
  GstRowCell cells[2];
  gboolean is_text;

  for (guint side = 0; side < 2; side++)
    cells[side] = gst_row_cell_plain (given[side], &self->texts[side]);
  if (comparison == GST_ROW_COMPARE_UNTYPED)
    comparison =
        rule->tolerance != NULL && !have_same_text (cells) && is_tolerant (rule, cells)
        ? GST_ROW_COMPARE_NUMBER
        : GST_ROW_COMPARE_TEXT;
  is_text = gst_row_comparison_is_of_text (comparison);
  for (guint side = 0; side < 2 && comparison != GST_ROW_COMPARE_TEXT; side++)
    cells[side] = gst_row_cell_trim (cells[side]);

  if (cells[0].size == 0 || cells[1].size == 0)
    return cells[0].size == cells[1].size &&
        (!is_text || rule->has_empty_for_null ||
            gst_row_cell_is_null (given[0]) == gst_row_cell_is_null (given[1]));
  if (comparison == GST_ROW_COMPARE_BOOLEAN)
    return cells[0].size == cells[1].size &&
        (have_same_text (cells) ||
            (memchr (cells[0].bytes, '\0', cells[0].size) == NULL &&
                g_ascii_strncasecmp (cells[0].bytes, cells[1].bytes, cells[0].size) ==
                    0));
  if (have_same_text (cells) && !gst_row_cell_rule_reads_sides_apart (rule))
    return TRUE;
  if (is_text)
    return (is_nested_json (given[0]) || is_nested_json (given[1])) &&
        have_same_json (cells);
  return have_same_value (self, rule, (GstRowKeyType) comparison, cells, bad_side, error);
}
