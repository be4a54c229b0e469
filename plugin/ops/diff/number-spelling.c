/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/diff/number-spelling.h"

#include "value/text-cursor.h"

gboolean
gst_row_cell_is_code (GstRowCell cell)
{
  GstRowCursor cursor = gst_row_cursor_make (cell);
  gboolean has_plus;
  gsize n_digits;

  if (cell.spelling == GST_ROW_SPELLING_JSON)
    return FALSE;
  has_plus = gst_row_cursor_take (&cursor, "+");
  if (!has_plus)
    gst_row_cursor_take_minus (&cursor);
  if ((n_digits = gst_row_cursor_count_digits (&cursor)) == 0)
    return FALSE;
  if (n_digits > 1 && *cursor.at == '0')
    return TRUE;
  if (has_plus)
    return memchr (cell.bytes, '.', cell.size) == NULL &&
        memchr (cell.bytes, ',', cell.size) == NULL;
  cursor.at += n_digits;
  return gst_row_cursor_take (&cursor, "e") && gst_row_cursor_count_digits (&cursor) > 0;
}

GstRowCell
gst_row_cell_find_currency (GstRowCell cell)
{
  for (const char *at = cell.bytes, *end = at + cell.size; at < end; at++) {
    gunichar character;

    if (*at != '$' && (guchar) *at < 0xc0)
      continue;
    character = g_utf8_get_char_validated (at, end - at);
    if (g_unichar_validate (character) &&
        g_unichar_type (character) == G_UNICODE_CURRENCY_SYMBOL)
      return (GstRowCell){ at, g_utf8_next_char (at) - at, GST_ROW_SPELLING_TEXT };
  }
  return GST_ROW_CELL_NULL;
}

typedef struct {
  GstRowFormula parent;
  guint column;
  gboolean keeps_codes, keeps_currency;
  GstRowBlock *scratch;
} Formula;

static GstRowFormula *
formula_copy (const GstRowFormula *formula)
{
  const Formula *self = (const Formula *) formula;

  return gst_row_number_spelling_formula_new (
      self->column, self->keeps_codes, self->keeps_currency);
}

static gboolean
formula_bind (
    GstRowFormula *formula, GstRowSchema *schema, const char *input, GError **error)
{
  return TRUE;
}

static gboolean
formula_compute (GstRowFormula *formula, const GstRowRecord *record,
    GstRowConvention *conventions, GstRowCell *cell, GError **error)
{
  /* Not empty, since a blank key may match nothing. */
  static const char plain[GST_ROW_PADDING] = "-";
  Formula *self = (Formula *) formula;

  *cell = gst_row_cell_trim (
      gst_row_cell_plain (gst_row_record_cell (record, self->column), &self->scratch));
  if (self->keeps_codes && gst_row_cell_is_code (*cell))
    return TRUE;
  *cell = self->keeps_currency ? gst_row_cell_find_currency (*cell) : GST_ROW_CELL_NULL;
  if (cell->size == 0)
    *cell = (GstRowCell){ plain, 1, GST_ROW_SPELLING_TEXT };
  return TRUE;
}

static gboolean
formula_finish (const GstRowFormula *formula, GError **error)
{
  return TRUE;
}

static void
formula_free (GstRowFormula *formula)
{
  gst_row_owner_unref (((Formula *) formula)->scratch);
  g_free (formula);
}

GstRowFormula *
gst_row_number_spelling_formula_new (
    guint column, gboolean keeps_codes, gboolean keeps_currency)
{
  static const GstRowFormulaClass klass = { formula_copy, formula_bind, formula_compute,
    formula_finish, formula_free };
  Formula *self = g_new (Formula, 1);

  *self = (Formula){ { &klass, GST_ROW_COLUMN_TYPE_TEXT }, column, keeps_codes,
    keeps_currency, gst_row_block_new (0) };
  return &self->parent;
}
