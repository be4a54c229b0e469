/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/diff/column-pairs.h"

#include "base/setting-parse.h"
#include "expr/key-formula.h"
#include "row/native-type.h"

#define OLD GST_ROW_LEFT
#define NEW GST_ROW_RIGHT

const char *const gst_row_comparison_names[] = { "text", "number", "date", "timestamp",
  "boolean", "trimmed", NULL };

typedef struct {
  GstRowColumnPairs *self;
  guint *partners[2]; /* for each column, the other side's, or GST_ROW_NO_COLUMN */
  guint *pairs[2];    /* for each column, its pair */
  GArray *read[2];    /* guint: the columns that computed keys are made of */
} Pairing;

static gboolean
parse_comparison (
    const GstRowTypedName *item, GstRowComparison *comparison, GError **error)
{
  g_autofree char *quoted = gst_row_quote (item->type, -1);

  for (*comparison = 0; gst_row_comparison_names[*comparison] != NULL; ++*comparison)
    if (item->name != NULL &&
        g_ascii_strcasecmp (item->type, gst_row_comparison_names[*comparison]) == 0)
      return TRUE;
  return gst_row_fail (error, SETTINGS,
      "{compare-as} has %s, which is not %s.\n"
      "Write it as in total:number,day:date. The types are text, number, date, timestamp, boolean and trimmed.",
      quoted, item->name != NULL ? "a type" : "a column with its type");
}

static gboolean
check_names (const char *text, const char *property, GError **error)
{
  g_auto (GStrv) names =
      text != NULL ? gst_row_parse_names (text, property, error) : NULL;

  return text == NULL || names != NULL;
}

gboolean
gst_row_column_pairs_init (
    GstRowColumnPairs *self, const GstRowDiffOptions *options, GError **error)
{
  g_autoptr (GArray) items = NULL;
  GstRowComparison comparison;

  if (options->ignore != NULL && options->compare != NULL)
    return gst_row_fail (error, SETTINGS,
        "the columns to look at are given twice.\nSet either {ignore} or {compare}.");
  if (!check_names (options->ignore, "ignore", error) ||
      !check_names (options->compare, "compare", error) ||
      (self->tolerances = gst_row_tolerances_parse (options->tolerance, error)) == NULL)
    return FALSE;
  if (options->compare_as == NULL)
    return TRUE;
  items = gst_row_parse_typed_names (options->compare_as, "compare-as", error);
  for (guint i = 0; items != NULL && i < items->len; i++)
    if (!parse_comparison (
            &g_array_index (items, GstRowTypedName, i), &comparison, error))
      return FALSE;
  return items != NULL;
}

/* Pairing */

static void
pair_up (Pairing *pairing, guint before, guint after)
{
  if (before >= pairing->self->schemas[OLD]->n_columns ||
      pairing->partners[OLD][before] != GST_ROW_NO_COLUMN ||
      pairing->partners[NEW][after] != GST_ROW_NO_COLUMN)
    return;
  pairing->partners[OLD][before] = after;
  pairing->partners[NEW][after] = before;
}

gboolean
gst_row_diff_find_column (GstRowSchema *const schemas[2], char *const inputs[2],
    GstRowSide side, const char *name, guint *column, GError **error)
{
  return gst_row_schema_try_resolve (schemas[side], name, inputs[side], column, error) &&
      (*column != GST_ROW_NO_COLUMN ||
          gst_row_schema_fail_unknown (schemas[side], name, inputs[side], error));
}

static gboolean
fail_on_repeated_key (const char *name, GError **error)
{
  g_autofree char *quoted = gst_row_quote (name, -1);

  return gst_row_fail (
      error, SETTINGS, "the key has the column %s twice.\nName it once.", quoted);
}

/* With NULL for a key that is a column. */
static GPtrArray *
parse_formulas (const GstRowJoinOptions *options, GstRowSide side, guint n_keys)
{
  const GstRowNotation notation = gst_row_join_options_get_key (options, side).notation;
  GPtrArray *formulas = g_ptr_array_new_with_free_func (gst_row_formula_free);

  if (options->side_key[side] != NULL)
    g_strfreev (
        gst_row_key_list_parse (options->side_key[side], "", &notation, formulas, NULL));
  g_ptr_array_set_size (formulas, (int) n_keys);
  return formulas;
}

static gboolean
is_field (const Pairing *pairing, GstRowSide side, const char *name)
{
  g_autoptr (GstRowField) field =
      gst_row_field_find_nested (pairing->self->schemas[side], name);

  return field != NULL;
}

static void
note_read_name (Pairing *pairing, GstRowSide side, const char *name)
{
  const GstRowSchema *schema = pairing->self->schemas[side];
  g_autoptr (GstRowField) field = NULL;
  guint column;

  if (!gst_row_field_resolve (schema, name, "", &column, &field, NULL))
    return;
  for (guint i = 0; field != NULL && i < field->n_sources; i++)
    g_array_append_val (pairing->read[side], field->sources[i].column);
  if (field == NULL && column != GST_ROW_NO_COLUMN)
    g_array_append_val (pairing->read[side], column);
}

/* @text is an expression if it has a @formula, and else a name. The join reports a
 * column that the input lacks. */
static void
note_read_columns (
    Pairing *pairing, GstRowSide side, const char *text, gconstpointer formula)
{
  g_autoptr (GstRowExpression) expression =
      formula != NULL ? gst_row_expression_parse_value (text, "", NULL) : NULL;

  if (expression == NULL)
    note_read_name (pairing, side, text);
  for (guint i = 0; expression != NULL && i < expression->nodes->len; i++) {
    const GstRowNode *node = expression->nodes->pdata[i];

    if (node->kind == GST_ROW_NODE_COLUMN)
      note_read_name (pairing, side, node->text);
  }
}

/* Leaves the new input's columns in the array of keys. */
static gboolean
pair_keys (Pairing *pairing, const GstRowJoinOptions *options, GError **error)
{
  g_auto (GStrv) old_names = NULL, new_names = NULL;
  g_autoptr (GPtrArray) old_formulas = NULL, new_formulas = NULL;
  GStrv names[2] = { NULL, NULL };

  if (!gst_row_join_options_check (options, names, error))
    return FALSE;
  old_names = names[OLD];
  new_names = names[NEW];
  old_formulas = parse_formulas (options, OLD, g_strv_length (old_names));
  new_formulas = parse_formulas (options, NEW, g_strv_length (new_names));
  for (guint i = 0; new_names[i] != NULL; i++) {
    guint before, after;

    if (old_formulas->pdata[i] != NULL || new_formulas->pdata[i] != NULL ||
        is_field (pairing, OLD, old_names[i]) || is_field (pairing, NEW, new_names[i])) {
      note_read_columns (pairing, OLD, old_names[i], old_formulas->pdata[i]);
      note_read_columns (pairing, NEW, new_names[i], new_formulas->pdata[i]);
      continue;
    }
    if (!gst_row_diff_find_column (pairing->self->schemas, pairing->self->inputs, OLD,
            old_names[i], &before, error) ||
        !gst_row_diff_find_column (pairing->self->schemas, pairing->self->inputs, NEW,
            new_names[i], &after, error))
      return FALSE;
    if (pairing->partners[OLD][before] != GST_ROW_NO_COLUMN)
      return fail_on_repeated_key (old_names[i], error);
    if (pairing->partners[NEW][after] != GST_ROW_NO_COLUMN)
      return fail_on_repeated_key (new_names[i], error);
    pair_up (pairing, before, after);
    g_array_append_val (pairing->self->keys, after);
  }
  return TRUE;
}

static GstRowSchema *
list_unpaired (const Pairing *pairing, GstRowSide side)
{
  const GstRowSchema *all = pairing->self->schemas[side];
  GstRowSchema *rest = gst_row_schema_new (FALSE);

  for (guint i = 0; i < all->n_columns; i++)
    if (pairing->partners[side][i] == GST_ROW_NO_COLUMN)
      gst_row_schema_add (rest, all->columns[i], NULL);
  return rest;
}

/* Equal names first. Of the rest, two that differ only as a typed name may, if no third
 * does. */
static void
pair_names (Pairing *pairing)
{
  const GstRowSchema *before = pairing->self->schemas[OLD],
                     *after = pairing->self->schemas[NEW];
  g_autoptr (GstRowSchema) old_rest = NULL, new_rest = NULL;
  guint found, back;

  for (guint i = 0; i < after->n_columns; i++)
    pair_up (pairing, gst_row_schema_find (before, after->columns[i].name), i);
  old_rest = list_unpaired (pairing, OLD);
  new_rest = list_unpaired (pairing, NEW);
  for (guint i = 0; i < new_rest->n_columns; i++) {
    const char *name = new_rest->columns[i].name;

    if (gst_row_schema_try_resolve (old_rest, name, "", &found, NULL) &&
        found != GST_ROW_NO_COLUMN &&
        gst_row_schema_try_resolve (
            new_rest, old_rest->columns[found].name, "", &back, NULL))
      pair_up (pairing, gst_row_schema_find (before, old_rest->columns[found].name),
          gst_row_schema_find (after, name));
  }
}

static gboolean
has_fractional_type (const GstRowColumn *column)
{
  return column->type == GST_ROW_COLUMN_TYPE_FLOAT ||
      column->type == GST_ROW_COLUMN_TYPE_DECIMAL;
}

static gboolean
has_number_type (const GstRowColumn *column)
{
  return column->type == GST_ROW_COLUMN_TYPE_INTEGER || has_fractional_type (column);
}

/* A date compares as its midnight, so that a time of day on the other side is a change.
 */
static GstRowComparison
imply_comparison (const GstRowColumn *before, const GstRowColumn *after)
{
  GstRowKeyType type;

  if (before->type == GST_ROW_COLUMN_TYPE_UNTYPED &&
      after->type == GST_ROW_COLUMN_TYPE_UNTYPED)
    return GST_ROW_COMPARE_UNTYPED;
  if (!gst_row_key_type_imply (before, after, &type, NULL))
    return GST_ROW_COMPARE_TEXT;
  return type == GST_ROW_KEY_TYPE_DATE ? GST_ROW_COMPARE_TIMESTAMP
                                       : (GstRowComparison) type;
}

static void
merge_types (GstRowColumn *column, GstRowColumn other)
{
  gst_row_columns_fill_null_type (column, &other);
  column->native_type = column->type == other.type
      ? gst_row_native_type_widen (column->native_type, other.native_type)
      : NULL;
  if (column->type != other.type)
    column->type = GST_ROW_COLUMN_TYPE_UNTYPED;
}

static void
add_pair (Pairing *pairing, GstRowSide side, guint cell)
{
  GstRowColumnPairs *self = pairing->self;
  const GstRowColumn *own = &self->schemas[side]->columns[cell];
  GstRowColumnPair pair = { .column = *own, .role = GST_ROW_ROLE_ALONE };

  pair.cells[side] = cell;
  pair.cells[!side] = pairing->partners[side][cell];
  pairing->pairs[side][cell] = self->pairs->len;
  if (pair.cells[!side] != GST_ROW_NO_COLUMN) {
    const GstRowColumn *other = &self->schemas[!side]->columns[pair.cells[!side]];

    pairing->pairs[!side][pair.cells[!side]] = self->pairs->len;
    pair.role = GST_ROW_ROLE_COMPARED;
    pair.comparison = imply_comparison (other, own);
    pair.has_numbers[side] = has_number_type (own);
    pair.has_numbers[!side] = has_number_type (other);
    pair.tolerates_only_fractions =
        !has_fractional_type (own) && !has_fractional_type (other);
    pair.is_compared_key = pair.has_numbers[OLD] != pair.has_numbers[NEW] ||
        (pair.comparison == GST_ROW_COMPARE_TIMESTAMP &&
            (own->type == GST_ROW_COLUMN_TYPE_DATE) !=
                (other->type == GST_ROW_COLUMN_TYPE_DATE));
    pair.column.traits |= other->traits & GST_ROW_TRAITS_OF_EMPTY;
    merge_types (&pair.column, *other);
  }
  g_array_append_val (self->pairs, pair);
}

/* The settings that name columns */

/* A name may be of either side. */
static GstRowColumnPair *
find_pair (const Pairing *pairing, const char *name, const char *property, GError **error)
{
  guint column;

  if (gst_row_diff_find_column (
          pairing->self->schemas, pairing->self->inputs, NEW, name, &column, NULL))
    return gst_row_column_pairs_get (pairing->self, pairing->pairs[NEW][column]);
  if (gst_row_diff_find_column (
          pairing->self->schemas, pairing->self->inputs, OLD, name, &column, NULL))
    return gst_row_column_pairs_get (pairing->self, pairing->pairs[OLD][column]);
  gst_row_diff_find_column (
      pairing->self->schemas, pairing->self->inputs, NEW, name, &column, error);
  gst_row_error_prepend (error, "{%s}: ", property);
  return NULL;
}

static gboolean
choose_columns (const Pairing *pairing, const GstRowDiffOptions *options, GError **error)
{
  const gboolean keeps_named = options->compare != NULL;
  const char *property = keeps_named ? "compare" : "ignore";
  const char *list = keeps_named ? options->compare : options->ignore;
  const GstRowColumnPair *first = gst_row_column_pairs_get (pairing->self, 0);
  g_autofree gboolean *is_named = g_new0 (gboolean, pairing->self->pairs->len + 1);
  g_auto (GStrv) names = list != NULL ? gst_row_parse_names (list, property, NULL) : NULL;

  for (guint i = 0; names != NULL && names[i] != NULL; i++) {
    const GstRowColumnPair *pair = find_pair (pairing, names[i], property, error);

    if (pair == NULL)
      return FALSE;
    is_named[pair - first] = TRUE;
  }
  for (guint i = 0; i < pairing->self->pairs->len; i++)
    if (is_named[i] != keeps_named)
      gst_row_column_pairs_get (pairing->self, i)->role = GST_ROW_ROLE_IGNORED;
  return TRUE;
}

static gboolean
choose_comparisons (const Pairing *pairing, const char *compare_as, GError **error)
{
  g_autoptr (GArray) items = gst_row_parse_typed_names (compare_as, "compare-as", NULL);

  for (guint i = 0; i < items->len; i++) {
    const GstRowTypedName *item = &g_array_index (items, GstRowTypedName, i);
    GstRowColumnPair *pair = find_pair (pairing, item->name, "compare-as", error);
    g_autofree char *quoted = gst_row_quote (item->name, -1);
    GstRowComparison comparison;

    if (pair == NULL || !parse_comparison (item, &comparison, error))
      return FALSE;
    if (pair->role == GST_ROW_ROLE_KEY)
      return gst_row_fail (error, SETTINGS,
          "{compare-as} names %s, which is a key.\nSet {key-type} or {trim} for keys.",
          quoted);
    if (pair->is_chosen && pair->comparison != comparison)
      return gst_row_fail (error, SETTINGS,
          "{compare-as} has %s both as %s and as %s.\nName it once.", quoted,
          gst_row_comparison_names[pair->comparison],
          gst_row_comparison_names[comparison]);
    pair->comparison = comparison;
    pair->is_chosen = TRUE;
    pair->tolerates_only_fractions = FALSE;
  }
  return TRUE;
}

static gboolean
give_own_tolerance (
    const Pairing *pairing, const GstRowTolerance *tolerance, GError **error)
{
  GstRowColumnPair *pair = find_pair (pairing, tolerance->column, "tolerance", error);
  g_autofree char *quoted = gst_row_quote (tolerance->column, -1);

  if (pair == NULL)
    return FALSE;
  if (pair->role == GST_ROW_ROLE_KEY)
    return gst_row_fail (error, SETTINGS,
        "{tolerance} names %s, which is a key.\nLeave it out, since keys have to be equal.",
        quoted);
  if (pair->tolerance != NULL)
    return gst_row_fail (
        error, SETTINGS, "{tolerance} has %s twice.\nName it once.", quoted);
  if (pair->comparison != GST_ROW_COMPARE_NUMBER &&
      pair->comparison != GST_ROW_COMPARE_UNTYPED &&
      (pair->comparison != GST_ROW_COMPARE_TEXT || pair->is_chosen))
    return gst_row_fail (error, SETTINGS,
        "{tolerance} names %s, which is compared as %s.\nA tolerance is only for numbers.",
        quoted, gst_row_comparison_names[pair->comparison]);
  pair->comparison = GST_ROW_COMPARE_NUMBER;
  pair->tolerance = tolerance;
  pair->tolerates_only_fractions = FALSE;
  return TRUE;
}

static gboolean
choose_tolerances (const Pairing *pairing, GError **error)
{
  const GstRowColumnPairs *self = pairing->self;
  const GstRowTolerance *bare = NULL;

  for (guint i = 0; i < self->tolerances->len; i++) {
    const GstRowTolerance *tolerance =
        &g_array_index (self->tolerances, GstRowTolerance, i);

    if (tolerance->column == NULL)
      bare = tolerance;
    else if (!give_own_tolerance (pairing, tolerance, error))
      return FALSE;
  }
  for (guint i = 0; i < self->pairs->len; i++) {
    GstRowColumnPair *pair = gst_row_column_pairs_get (self, i);

    if (pair->tolerance == NULL && pair->role == GST_ROW_ROLE_COMPARED)
      pair->tolerance = bare;
  }
  return TRUE;
}

static void
mark_keys (GstRowColumnPairs *self, gboolean are_whole_rows)
{
  for (guint i = 0; i < self->keys->len; i++) {
    GstRowColumnPair *pair = gst_row_column_pairs_get_key (self, i);

    pair->is_compared_key &= pair->role == GST_ROW_ROLE_COMPARED && !are_whole_rows;
    pair->role = GST_ROW_ROLE_KEY;
    pair->is_in_key = TRUE;
  }
}

/* The columns that computed keys read tell the rows apart. Those that both sides have are
 * still compared, since equal keys do not make them equal. */
static void
add_read_columns (const Pairing *pairing)
{
  GstRowColumnPairs *self = pairing->self;

  for (GstRowSide side = OLD; side <= NEW; side++)
    for (guint i = 0; i < pairing->read[side]->len; i++) {
      const guint index =
          pairing->pairs[side][g_array_index (pairing->read[side], guint, i)];
      GstRowColumnPair *pair = gst_row_column_pairs_get (self, index);

      if (!pair->is_in_key)
        g_array_append_val (self->keys, index);
      pair->is_in_key = TRUE;
      if (pair->role == GST_ROW_ROLE_ALONE)
        pair->role = GST_ROW_ROLE_KEY;
    }
}

static gboolean
use_rows_as_keys (GstRowColumnPairs *self, GError **error)
{
  for (guint i = 0; i < self->pairs->len; i++)
    if (gst_row_column_pairs_get (self, i)->role == GST_ROW_ROLE_COMPARED)
      g_array_append_val (self->keys, i);
  mark_keys (self, TRUE);
  return self->keys->len > 0 ||
      gst_row_fail (error, COLUMN,
          "{input:%s} and {input:%s} have no column in common to compare.\n"
          "If they name the key differently, set {left-on} and {right-on}.",
          self->inputs[OLD], self->inputs[NEW]);
}

gboolean
gst_row_column_pairs_settle (
    GstRowColumnPairs *self, const GstRowDiffOptions *options, GError **error)
{
  const guint n_old = self->schemas[OLD]->n_columns,
              n_new = self->schemas[NEW]->n_columns;
  const gsize n_all = (gsize) n_old + n_new;
  const gboolean has_key = gst_row_join_options_have_key (&options->join);
  g_autofree guint *numbers = g_new0 (guint, 2 * n_all);
  g_autoptr (GArray) old_read = g_array_new (FALSE, FALSE, sizeof (guint));
  g_autoptr (GArray) new_read = g_array_new (FALSE, FALSE, sizeof (guint));
  Pairing pairing = { self, { numbers, numbers + n_old },
    { numbers + n_all, numbers + n_all + n_old }, { old_read, new_read } };

  for (gsize i = 0; i < 2 * n_all; i++)
    numbers[i] = GST_ROW_NO_COLUMN;
  self->pairs = g_array_new (FALSE, FALSE, sizeof (GstRowColumnPair));
  self->keys = g_array_new (FALSE, FALSE, sizeof (guint));
  if (has_key && !pair_keys (&pairing, &options->join, error))
    return FALSE;
  pair_names (&pairing);
  for (guint i = 0; i < n_new; i++)
    add_pair (&pairing, NEW, i);
  for (guint i = 0; i < n_old; i++)
    if (pairing.partners[OLD][i] == GST_ROW_NO_COLUMN)
      add_pair (&pairing, OLD, i);

  if (!choose_columns (&pairing, options, error))
    return FALSE;
  mark_keys (self, FALSE);
  add_read_columns (&pairing);
  return (options->compare_as == NULL ||
             choose_comparisons (&pairing, options->compare_as, error)) &&
      choose_tolerances (&pairing, error) && (has_key || use_rows_as_keys (self, error));
}

static void
free_pairs (GstRowOwner *owner)
{
  GstRowColumnPairs *self = (GstRowColumnPairs *) owner;

  for (GstRowSide side = OLD; side <= NEW; side++) {
    g_clear_pointer (&self->schemas[side], gst_row_schema_unref);
    g_clear_pointer (&self->inputs[side], g_free);
  }
  g_clear_pointer (&self->pairs, g_array_unref);
  g_clear_pointer (&self->keys, g_array_unref);
  g_clear_pointer (&self->tolerances, g_array_unref);
  g_free (self);
}

GstRowColumnPairs *
gst_row_column_pairs_new (void)
{
  GstRowColumnPairs *self = g_new0 (GstRowColumnPairs, 1);

  gst_row_owner_init (&self->owner, 0, free_pairs);
  return self;
}

GStrv
gst_row_column_pairs_list (
    const GstRowColumnPairs *self, GstRowRole role, GstRowSide side)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();

  for (guint i = 0; self->pairs != NULL && i < self->pairs->len; i++) {
    const GstRowColumnPair *pair = gst_row_column_pairs_get (self, i);

    if (pair->role == role && pair->cells[side] != GST_ROW_NO_COLUMN)
      g_strv_builder_add (names, pair->column.name);
  }
  return g_strv_builder_end (names);
}
