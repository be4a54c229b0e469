/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/diff/tolerance.h"

#include "base/error.h"
#include "base/setting-parse.h"

static gboolean
parse_number (GstRowDecimal *number, const char *text, gsize size)
{
  GstRowCell cell = gst_row_cell_trim ((GstRowCell){ text, size, GST_ROW_SPELLING_TEXT });

  return cell.size > 0 &&
      gst_row_decimal_parse (number, cell, &(GstRowNotation){ 0 }, NULL, NULL) &&
      !number->is_negative && number->kind <= GST_ROW_NUMBER_FINITE;
}

static gboolean
parse_amount (GstRowTolerance *self, const char *text)
{
  g_auto (GstRowDecimal) percent = { 0 }, hundredth = { 0 };

  self->is_relative = g_str_has_suffix (text, "%");
  if (!self->is_relative)
    return parse_number (&self->amount, text, strlen (text));
  gst_row_decimal_compose (&hundredth, 0, "01", 2);
  return parse_number (&percent, text, strlen (text) - 1) &&
      gst_row_decimal_multiply (&self->amount, &percent, &hundredth, NULL);
}

static void
clear_tolerance (gpointer data)
{
  GstRowTolerance *self = data;

  g_free (self->column);
  gst_row_decimal_clear (&self->amount);
}

static gboolean
add_tolerance (GArray *list, const char *column, const char *amount)
{
  GstRowTolerance tolerance = { g_strdup (column) };
  gboolean is_valid = parse_amount (&tolerance, amount);

  if (is_valid && (column != NULL || tolerance.amount.kind != GST_ROW_NUMBER_ZERO))
    g_array_append_val (list, tolerance);
  else
    clear_tolerance (&tolerance);
  return is_valid;
}

static gboolean
add_items (GArray *list, const char *text, GError **error)
{
  g_autoptr (GArray) items = gst_row_parse_typed_names (text, "tolerance", error);
  g_autofree char *quoted = gst_row_quote (text, -1);

  for (guint i = 0; items != NULL && i < items->len; i++) {
    const GstRowTypedName *item = &g_array_index (items, GstRowTypedName, i);

    /* In total:0,5 the comma is more likely a decimal mark than the start of an item. */
    if (i > 0 && item->name == NULL)
      return gst_row_fail (error, SETTINGS,
          "{tolerance=%s} has a number without a column after its first comma.\n"
          "Write decimals with a point, and put a tolerance for all columns first.",
          quoted);
    if (!add_tolerance (list, item->name, item->type))
      return gst_row_fail (error, SETTINGS,
          "{tolerance=%s} is not a distance between numbers.\n"
          "Write one such as 0.01, or some by column, as in total:0.01,rate:0.1%%.",
          quoted);
  }
  return items != NULL;
}

GArray *
gst_row_tolerances_parse (const char *text, GError **error)
{
  g_autoptr (GArray) list = g_array_new (FALSE, FALSE, sizeof (GstRowTolerance));

  g_array_set_clear_func (list, clear_tolerance);
  /* A lone number may have a decimal comma. */
  return text == NULL || add_tolerance (list, NULL, text) || add_items (list, text, error)
      ? g_steal_pointer (&list)
      : NULL;
}

gboolean
gst_row_tolerance_covers (
    const GstRowTolerance *self, const GstRowDecimal numbers[2], GstRowDecimal scratch[2])
{
  GstRowDecimal *distance = &scratch[0], *share = &scratch[1];

  if (gst_row_decimal_compare (&numbers[0], &numbers[1]) == 0)
    return TRUE;
  if (!gst_row_decimal_subtract (distance, &numbers[0], &numbers[1], NULL) ||
      distance->kind > GST_ROW_NUMBER_FINITE ||
      (self->is_relative &&
          !gst_row_decimal_multiply (share, &numbers[0], &self->amount, NULL)))
    return FALSE;
  distance->is_negative = share->is_negative = FALSE;
  return gst_row_decimal_compare (distance, self->is_relative ? share : &self->amount) <=
      0;
}
