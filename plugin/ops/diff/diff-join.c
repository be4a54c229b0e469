/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/diff/diff-join.h"

#include "base/setting-parse.h"
#include "ops/diff/number-spelling.h"
#include "ops/join/joiner.h"

static int
find_outer_kind (void)
{
  int how = 0;

  while (!g_str_equal (gst_row_join_kinds[how].nick, "outer"))
    how++;
  return how;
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

/* Without a key, the compared columns stand in for one. Those that need their spelling
 * come again at the end, where set_spelling_formulas() replaces them. */
static char *
list_columns_as_keys (const GstRowColumnPairs *columns, GstRowSide side)
{
  GString *list = g_string_new (NULL);

  for (guint i = 0; i < columns->keys->len; i++) {
    const GstRowColumnPair *pair = gst_row_column_pairs_get_key (columns, i);
    gboolean trims = pair->comparison == GST_ROW_COMPARE_TRIMMED;

    g_string_append_printf (list, "%s%s", i > 0 ? "," : "", trims ? "trim(" : "");
    gst_row_append_name (list, columns->schemas[side]->columns[pair->cells[side]].name);
    g_string_append (list, trims ? ")" : "");
  }
  for (guint i = 0; i < columns->keys->len; i++) {
    const GstRowColumnPair *pair = gst_row_column_pairs_get_key (columns, i);

    if (needs_spelling (pair))
      gst_row_append_name (g_string_append_c (list, ','),
          columns->schemas[side]->columns[pair->cells[side]].name);
  }
  return g_string_free (list, FALSE);
}

static char *
list_comparisons_as_types (const GstRowColumnPairs *columns)
{
  GString *list = g_string_new (NULL);

  for (guint i = 0; i < columns->keys->len; i++) {
    GstRowComparison comparison = gst_row_column_pairs_get_key (columns, i)->comparison;

    g_string_append_printf (list, "%s%s", i > 0 ? "," : "",
        gst_row_comparison_names[comparison < GST_ROW_COMPARE_TRIMMED
                ? comparison
                : GST_ROW_COMPARE_TEXT]);
  }
  for (guint i = 0; i < columns->keys->len; i++)
    if (needs_spelling (gst_row_column_pairs_get_key (columns, i)))
      g_string_append (list, ",text");
  return g_string_free (list, FALSE);
}

static void
set_spelling_formulas (
    GstRowKeyer *keyer, const GstRowColumnPairs *columns, GstRowSide side)
{
  guint part = columns->keys->len;

  for (guint i = 0; i < columns->keys->len; i++) {
    const GstRowColumnPair *pair = gst_row_column_pairs_get_key (columns, i);

    if (needs_spelling (pair))
      gst_row_keyer_set_formula (keyer, part++,
          gst_row_number_spelling_formula_new (pair->cells[side],
              gst_row_column_pair_keeps_codes (pair, side),
              !pair->has_numbers[GST_ROW_LEFT] && !pair->has_numbers[GST_ROW_RIGHT]));
  }
}

static void
use_rows_as_keys (GstRowJoiner *joiner, const GstRowColumnPairs *columns)
{
  joiner->rules.has_rows_as_keys = TRUE;
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    /* As in a compared column, a cell that is no value of its type is just text. */
    joiner->sides[side].keyer->types_are_implied = TRUE;
    set_spelling_formulas (joiner->sides[side].keyer, columns, side);
  }
}

static gboolean
has_empty_for_null_key (const GstRowColumnPairs *columns)
{
  for (guint i = 0; i < columns->keys->len; i++)
    if (gst_row_column_pairs_get_key (columns, i)->column.traits &
        GST_ROW_TRAIT_EMPTY_FOR_NULL)
      return TRUE;
  return FALSE;
}

GstRowStream *
gst_row_diff_join_new (GstRowStream *inputs[2], const GstRowColumnPairs *columns,
    const GstRowDiffOptions *options, GstRowWarnings warnings, GError **error)
{
  const gboolean has_key = gst_row_join_options_have_key (&options->join);
  const GstRowJoinListener listener = { warnings };
  g_autofree char *old_keys = NULL, *new_keys = NULL, *types = NULL;
  GstRowJoinOptions join = options->join;
  GstRowStream *stream;

  join.how = find_outer_kind ();
  join.overlap = GST_ROW_OVERLAP_SUFFIX;
  join.suffix[GST_ROW_RIGHT] = GST_ROW_DEFAULT_RIGHT_SUFFIX;
  join.limit = GST_ROW_NO_LIMIT;
  join.check_order = GST_ROW_CHECK_ORDER_ALL;
  join.build = GST_ROW_LEFT;
  join.pairs_in_order = !has_key || options->repeats == GST_ROW_REPEATS_PAIR;
  join.validate =
      join.pairs_in_order ? GST_ROW_VALIDATE_NONE : GST_ROW_VALIDATE_ONE_TO_ONE;
  /* A skipped empty key is a null one. */
  if (!join.empty_keys_was_set && join.key.null_keys == GST_ROW_BLANK_KEYS_MATCH &&
      has_empty_for_null_key (columns))
    join.key.empty_keys = GST_ROW_BLANK_KEYS_SKIP;
  if (!has_key) {
    old_keys = list_columns_as_keys (columns, GST_ROW_LEFT);
    new_keys = list_columns_as_keys (columns, GST_ROW_RIGHT);
    types = list_comparisons_as_types (columns);
    join.side_key[GST_ROW_LEFT] = old_keys;
    join.side_key[GST_ROW_RIGHT] = new_keys;
    join.key.key_type = types;
  }

  stream = options->is_sorted
      ? gst_row_merge_join_new (inputs, &join, &listener, error)
      : gst_row_hash_join_new (inputs, NULL, &join, &listener, error);
  if (stream != NULL && !has_key)
    use_rows_as_keys ((GstRowJoiner *) stream, columns);
  return stream;
}

char *
gst_row_diff_join_describe_key (
    const GstRowStream *join, GstRowSide side, const GstRowRecord *record)
{
  return gst_row_keyer_describe_key (
      ((const GstRowJoiner *) join)->sides[side].keyer, record);
}
