/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/diff/cell-comparer.h"

gboolean
gst_row_cell_comparer_init (
    GstRowCellComparer *self, const char *tolerance, GError **error)
{
  g_autofree char *quoted = NULL;
  GstRowCell cell;

  for (guint side = 0; side < 2; side++) {
    self->texts[side] = gst_row_block_new (0);
    self->keys[side] = gst_row_block_new (0);
  }
  if (tolerance == NULL)
    return TRUE;
  cell = gst_row_cell_trim (
      (GstRowCell){ tolerance, strlen (tolerance), GST_ROW_SPELLING_TEXT });
  if (cell.size > 0 &&
      gst_row_decimal_parse (
          &self->tolerance, cell, &(GstRowNotation){ 0 }, NULL, NULL) &&
      !self->tolerance.is_negative && self->tolerance.kind <= GST_ROW_NUMBER_FINITE)
    return TRUE;
  quoted = gst_row_quote (tolerance, -1);
  return gst_row_fail (error, SETTINGS,
      "{tolerance=%s} is not a distance between numbers.\nWrite one such as 0.01.",
      quoted);
}

void
gst_row_cell_comparer_clear (GstRowCellComparer *self)
{
  for (guint side = 0; side < 2; side++) {
    gst_row_decimal_clear (&self->numbers[side]);
    gst_row_owner_unref (self->texts[side]);
    gst_row_owner_unref (self->keys[side]);
  }
  gst_row_decimal_clear (&self->tolerance);
  gst_row_decimal_clear (&self->distance);
}

gboolean
gst_row_cell_rule_reads_sides_apart (const GstRowCellRule *self)
{
  const GstRowNotation *sides = self->notations;

  if (self->comparison == GST_ROW_COMPARE_NUMBER)
    return sides[0].decimal_mark != sides[1].decimal_mark;
  return (self->comparison == GST_ROW_COMPARE_DATE ||
             self->comparison == GST_ROW_COMPARE_TIMESTAMP) &&
      sides[0].date_order != sides[1].date_order;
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

static gboolean
is_near (GstRowCellComparer *self)
{
  if (gst_row_decimal_compare (&self->numbers[0], &self->numbers[1]) == 0)
    return TRUE;
  if (!gst_row_decimal_subtract (
          &self->distance, &self->numbers[0], &self->numbers[1], NULL))
    return FALSE;
  self->distance.is_negative = FALSE;
  return gst_row_decimal_compare (&self->distance, &self->tolerance) <= 0;
}

static gboolean
is_number (GstRowCellComparer *self, GstRowCellRule *rule, const GstRowCell cells[2],
    GstRowSide side)
{
  GstRowCell cell = gst_row_cell_trim (cells[side]);

  return cell.size > 0 &&
      gst_row_decimal_parse (&self->numbers[side], cell, &rule->notations[side],
          &rule->conventions[side], NULL);
}

/* The cells are trimmed and not empty. */
static gboolean
have_same_value (GstRowCellComparer *self, GstRowCellRule *rule, GstRowKeyType type,
    const GstRowCell cells[2], GstRowSide *bad_side, GError **error)
{
  const gboolean measures =
      type == GST_ROW_KEY_TYPE_NUMBER && gst_row_cell_comparer_has_tolerance (self);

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
  if (measures)
    return is_near (self);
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
    comparison = gst_row_cell_comparer_has_tolerance (self) && !have_same_text (cells) &&
            is_number (self, rule, cells, GST_ROW_LEFT) &&
            is_number (self, rule, cells, GST_ROW_RIGHT)
        ? GST_ROW_COMPARE_NUMBER
        : GST_ROW_COMPARE_TEXT;
  is_text = comparison == GST_ROW_COMPARE_TEXT || comparison == GST_ROW_COMPARE_TRIMMED;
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
