/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/diff/row-keyer.h"

#include "ops/diff/number-spelling.h"

/* A column's trimmed cell. Or else what keeps equal numbers in it apart: the cell if it
 * is a code, and otherwise its currency sign. */
typedef struct {
  GstRowFormula parent;
  guint column;
  gboolean is_spelling;
  gboolean keeps_codes, keeps_currency;
  GstRowBlock *scratch;
} Formula;

static GstRowFormula *
formula_copy (const GstRowFormula *formula)
{
  Formula *copy = g_memdup2 (formula, sizeof *copy);

  copy->scratch = gst_row_block_new (0);
  return &copy->parent;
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
  if (!self->is_spelling || (self->keeps_codes && gst_row_cell_is_code (*cell)))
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

static GstRowFormula *
new_formula (
    const GstRowColumnPair *pair, GstRowSide side, guint traits, gboolean is_spelling)
{
  static const GstRowFormulaClass klass = { formula_copy, formula_bind, formula_compute,
    formula_finish, formula_free };

  return formula_copy (&(Formula){ { &klass, GST_ROW_COLUMN_TYPE_TEXT, traits },
      pair->cells[side], is_spelling, gst_row_column_pair_keeps_codes (pair, side),
      !pair->has_numbers[GST_ROW_LEFT] && !pair->has_numbers[GST_ROW_RIGHT] }
                            .parent);
}

/* Whether equal numbers in the column may be different codes or currencies. */
static gboolean
needs_spelling (const GstRowColumnPair *pair)
{
  const guint n_typed =
      pair->has_numbers[GST_ROW_LEFT] + pair->has_numbers[GST_ROW_RIGHT];

  return pair->comparison == GST_ROW_COMPARE_NUMBER &&
      n_typed < (pair->is_chosen ? 1 : 2);
}

GstRowKeyer *
gst_row_diff_row_keyer_new (const GstRowColumnPairs *columns, GstRowSide side,
    GstRowKeyOptions options, GError **error)
{
  const GstRowColumn *own = columns->schemas[side]->columns;
  const guint n_columns = columns->keys->len;
  g_autoptr (GPtrArray) pairs = g_ptr_array_new ();
  g_autoptr (GPtrArray) names = g_ptr_array_new_null_terminated (n_columns, NULL, TRUE);
  GstRowKeyer *self;

  /* Those that need their spelling come again at the end. */
  for (guint i = 0; i < 2 * n_columns; i++) {
    const GstRowColumnPair *pair =
        gst_row_column_pairs_get_key (columns, i < n_columns ? i : i - n_columns);

    if (i < n_columns || needs_spelling (pair)) {
      g_ptr_array_add (pairs, (gpointer) pair);
      g_ptr_array_add (names, (gpointer) own[pair->cells[side]].name);
    }
  }
  options.key_type = NULL;
  self = gst_row_keyer_new (
      names->len > 0 ? (const char *const *) names->pdata : (const char *[]){ NULL },
      &options, error);
  if (self == NULL)
    return NULL;
  self->has_only_columns = TRUE;
  /* As in a compared column, a cell that is no value of its type is just text. */
  self->types_are_implied = TRUE;
  for (guint i = 0; i < pairs->len; i++) {
    const GstRowColumnPair *pair = pairs->pdata[i];

    if (i >= n_columns)
      gst_row_keyer_set_formula (self, i, new_formula (pair, side, 0, TRUE));
    else if (pair->comparison == GST_ROW_COMPARE_TRIMMED)
      gst_row_keyer_set_formula (
          self, i, new_formula (pair, side, own[pair->cells[side]].traits, FALSE));
    else if (!gst_row_comparison_is_of_text (pair->comparison))
      self->types[i] = (GstRowKeyType) pair->comparison;
  }
  return self;
}
