/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The keys of a condition's bounds, against the condition itself on all pairs. */
#include "expr/bounds.h"
#include "row/batch-builder.h"
#include "support/rows.h"

#define N_ROWS 80

/* A # marks a JSON number. */
static const char *const numbers[] = { "-1", "0", "1", "01.0", "2.5", "#9", "#10", "61",
  "1e40", "-inf", "NaN", "", " ", "NULL", "x", NULL };
static const char *const times[] = { "2025-03-09", "2025-03-10", "2025-03-09T23:30-02:00",
  "2025-03-10 01:30:00.5", "2025-03-10T00:30Z", "0044-03-15 BC", "infinity", "", "NULL",
  "x", NULL };

/* Each side has the columns a and b. */
typedef struct {
  const char *name;
  const char *text;
  const char *const *cells;
  guint n_comparisons;
  gboolean is_whole;
} Case;

static const Case cases[] = {
  { "between", "number(left.a) between right.a and right.b", numbers, 2, TRUE },
  { "strict", "number(left.a) > right.a and number(right.b) > left.a", numbers, 2, TRUE },
  { "band", "right.a between left.a - 60 and left.a + 60", numbers, 2, TRUE },
  { "one-way", "left.a * left.b < right.a", numbers, 1, TRUE },
  { "texts", "left.a <= right.b and right.a < left.b", numbers, 2 },
  { "computed-texts", "lower(left.a) >= coalesce(right.a, right.b)", numbers, 1 },
  { "typed-over-text", "left.b < right.b and number(left.a) < right.a", numbers, 1 },
  { "more-tests", "number(left.a) < right.a and left.b = right.b", numbers, 1 },
  { "coalesce", "date(left.a) between right.a and coalesce(right.b, '9999-12-31')", times,
      2, TRUE },
  { "open",
      "date(left.a) >= right.a and (date(right.b) is null or date(left.a) < right.b)",
      times, 2, TRUE },
  { "open-without-cast",
      "date(left.a) >= right.a and (right.b is null or date(left.a) < right.b)", times, 2,
      TRUE },
  { "open-alone", "number(right.b) is null or number(left.a) <= right.b", numbers, 1 },
  { "open-both",
      "number(left.a) is null or number(left.a) <= right.b or number(right.b) is null",
      numbers, 1, TRUE },
  { "open-sum", "right.b is null or left.a <= right.b + right.a", numbers, 1 },
  { "instants", "right.a between left.a - duration('1h') and timestamp(left.a) + 0.5",
      times, 2, TRUE },
  { "days", "date(left.a) + 1 > right.a", times, 1, TRUE },
  { "none/blank-is-text", "number(right.b) is null or left.a <= right.b", numbers },
  { "none/other-column", "right.a is null or left.a <= right.b", numbers },
  { "none/null-is-replaced", "right.b is null or left.a <= coalesce(right.b, 0)",
      numbers },
  { "none/mixed", "left.a - right.a < 5 and left.a < left.b", numbers },
  { "none/negated", "not left.a < right.a", numbers },
  { "none/alternatives", "left.a < right.a or left.b < right.b", numbers },
};

static GstRowBatch *
make_rows (GRand *random, const char *const *cells)
{
  g_autoptr (GstRowBuilder) builder = gst_row_builder_new ();
  g_autoptr (GstRowSchema) schema = gst_row_schema_new (FALSE);

  gst_row_schema_add (schema, (GstRowColumn){ "a" }, NULL);
  gst_row_schema_add (schema, (GstRowColumn){ "b" }, NULL);
  for (guint row = 0; row < N_ROWS; row++) {
    for (guint column = 0; column < 2; column++) {
      const char *text =
          cells[g_rand_int_range (random, 0, (int) g_strv_length ((GStrv) cells))];
      gboolean is_json = *text == '#';
      GstRowCell cell = { text + is_json, strlen (text + is_json),
        is_json ? GST_ROW_SPELLING_JSON : GST_ROW_SPELLING_TEXT };

      gst_row_builder_set (
          builder, column, g_str_equal (text, "NULL") ? GST_ROW_CELL_NULL : cell);
    }
    gst_row_builder_end_row (builder);
  }
  return gst_row_builder_finish (builder, schema);
}

static gboolean
admits (const GstRowComparison *comparison, guint start_row, guint end_row,
    gboolean *has_misfit)
{
  const GstRowKey *start = &comparison->start.keyer->keys[start_row],
                  *end = &comparison->end.keyer->keys[end_row];

  *has_misfit |= gst_row_key_is_misfit (start) || gst_row_key_is_misfit (end);
  if (start->size == GST_ROW_KEY_SIZE_NULL || end->size == GST_ROW_KEY_SIZE_NULL)
    return (start->size == GST_ROW_KEY_SIZE_NULL && comparison->start.null_is_open) ||
        (end->size == GST_ROW_KEY_SIZE_NULL && comparison->end.null_is_open);
  return gst_row_key_compare (start, end) < !comparison->is_strict;
}

/* Reads with a copy, as the pool does. */
static void
read_keys (GstRowBound *bound, const GstRowBatch *batch)
{
  g_autoptr (GstRowKeyer) model = bound->keyer;

  bound->keyer = gst_row_keyer_copy (model);
  g_assert_true (gst_row_keyer_read (bound->keyer, batch, NULL));
  g_assert_cmpuint (bound->keyer->n_good_rows, ==, N_ROWS);
}

/* Returns whether the pair passes, and the keys show that. */
static gboolean
check_pair (GstRowCondition *condition, const GstRowBounds *bounds,
    GstRowBatch *const batches[2], const guint rows[2])
{
  const GstRowRecord *pair[] = { &batches[0]->records[rows[0]],
    &batches[1]->records[rows[1]] };
  gboolean is_admitted = TRUE, has_misfit = FALSE, passes;
  g_autoptr (GError) error = NULL;

  for (guint side = 0; side < 2; side++)
    if (bounds->by_start[side].start.keyer != NULL)
      is_admitted &=
          admits (&bounds->by_start[side], rows[side], rows[!side], &has_misfit);
  if (has_misfit)
    return FALSE;
  gst_row_condition_test (condition, pair, &passes, &error);
  if (bounds->is_whole)
    g_assert_no_error (error);
  if (passes || bounds->is_whole)
    g_assert_cmpint (is_admitted, ==, passes);
  return passes;
}

static void
test_case (gconstpointer data)
{
  const Case *test = data;
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (GstRowCondition) condition =
      gst_row_condition_parse (test->text, "condition", 2, &(GstRowNotation){ 0 }, NULL);
  g_autoptr (GstRowBatch) left = make_rows (random, test->cells),
                          right = make_rows (random, test->cells);
  GstRowBatch *const batches[] = { left, right };
  guint n_comparisons = 0, n_passed = 0;
  GstRowBounds bounds;

  for (guint side = 0; side < 2; side++)
    g_assert_true (
        gst_row_condition_bind (condition, side, batches[side]->schema, "rows", NULL));
  g_assert_cmpint (
      gst_row_condition_find_bounds (condition, &bounds), ==, test->n_comparisons > 0);
  g_assert_cmpint (bounds.is_whole, ==, test->is_whole);
  for (guint side = 0; side < 2; side++) {
    if (bounds.by_start[side].start.keyer != NULL) {
      read_keys (&bounds.by_start[side].start, batches[side]);
      read_keys (&bounds.by_start[side].end, batches[!side]);
      n_comparisons++;
    }
  }
  g_assert_cmpuint (n_comparisons, ==, test->n_comparisons);

  for (guint i = 0; i < N_ROWS * N_ROWS; i++)
    n_passed +=
        check_pair (condition, &bounds, batches, (guint[]){ i / N_ROWS, i % N_ROWS });
  g_assert_cmpuint (n_passed, >, 20);
  for (guint side = 0; side < 2; side++) {
    g_clear_pointer (&bounds.by_start[side].start.keyer, gst_row_keyer_free);
    g_clear_pointer (&bounds.by_start[side].end.keyer, gst_row_keyer_free);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_add_each (g_test_add_data_func, "/bounds/", cases, test_case);
  return g_test_run ();
}
