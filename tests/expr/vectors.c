/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Single rows, runs of rows and the forms for other threads give the same results. */
#include "expr/condition.h"
#include "expr/select-list.h"
#include "row/batch-builder.h"
#include "support/rows.h"

#define N_ROWS 300
#define N_ROUNDS TEST_ROUNDS (450)
#define RUN_LENGTH 40 /* of the rows that another thread would take */

#define CHOICES(...) ((const char *const[]){ __VA_ARGS__, NULL })

/* Each capital letter stands for one of its choices. The first four end the recursion. */
static const char *const *const grammar[128] = {
  ['N'] = CHOICES ("n", "number(m)", "3", "K", "(N + N)", "(N - N)", "(N * N)", "(N / N)",
      "round(N, 2)", "abs(N)", "length(T)", "coalesce(N, N)", "(D - D)", "(S - S)",
      "number(trim(n))", "case when B then N when B then N end", "greatest(N, N)",
      "month(D)"),
  ['K'] = CHOICES ("0", "-1.50", "9223372036854775807", "1e38", "1e-100", "2"),
  ['T'] = CHOICES ("t", "n", "d", "'ab'", "upper(T)", "(A || T || A)", "substr(T, 2)",
      "coalesce(T, T)", "replace(T, 'a', t)", "lpad(T, 2000, t)", "least(T, T, T)",
      "nullif(T, T)", "split_part(T, 'b', -1)"),
  ['D'] =
      CHOICES ("date(d)", "date(s)", "date('2025-03-04')", "date(d)", "(D + length(T))"),
  ['S'] = CHOICES ("timestamp(s)", "timestamp(s)", "timestamp(d)", "timestamp(s)",
      "(S + duration('500ms'))", "date_trunc('hour', S)"),
  ['B'] = CHOICES ("(n O K)", "(t O t)", "(n O m)", "(s is null)", "(N O N)", "(T O T)",
      "(D O D)", "(S O S)", "(N in (K, K, null))", "(N in (K, N, N))", "(T in ('ab', t))",
      "(B and B and B)", "(B or B)", "(not B)", "coalesce(B, B)", "(T ilike t || '%')"),
  ['O'] = CHOICES ("=", "!=", "<", ">=", "is distinct from"),
  ['A'] = CHOICES ("N", "T", "B", "N", "D", "S"),
};

/* Some numbers lie at the edges of 64 and 128 bits. */
static const char *const *const numbers = CHOICES ("0", "2", "3", "-7", "12", "", "NULL",
    "99999999", "9223372036854775807", "-9223372036854775808", "18446744073709551616",
    "99999999999999999999999999999999999999", "170141183460469231731687303715884105728",
    "1e-100", "inf", "-1.50", "0.125", "999999999.999999999");
static const char *const *const dates =
    CHOICES ("2025-03-04", "1969-12-31", "", "infinity");
static const char *const *const times =
    CHOICES ("2025-03-04 10:00:00", "1969-12-31T23:59:59.75", "2025-03-04", "NULL");
static const char *const *const texts =
    CHOICES ("ab", "abcdefghi", "abcdefghj", "é\"", " a", "", "NULL", "10", "9");

/* These teach a column something, or are errors once it has learned the opposite. */
static const char *const *const odd_cells = CHOICES ("1.234", "1,234", "2,5",
    "13/01/2025", "01/13/2025", "02/01/2025", "2025-03-04T10:00:00Z", "x");

static const char *
choose (GRand *random, const char *const *choices, guint most)
{
  g_assert (choices != NULL);
  return choices[g_rand_int (random) % MIN (g_strv_length ((GStrv) choices), most)];
}

static void
expand (GString *text, const char *pattern, GRand *random, int depth)
{
  for (const char *at = pattern; *at != '\0'; at++) {
    if (g_ascii_isupper (*at))
      expand (text, choose (random, grammar[(int) *at], depth > 0 ? G_MAXUINT : 4),
          random, depth - 1);
    else
      g_string_append_c (text, *at);
  }
}

static GstRowCell
make_cell (const char *text)
{
  return g_str_equal (text, "NULL")
      ? GST_ROW_CELL_NULL
      : (GstRowCell){ text, strlen (text), GST_ROW_SPELLING_TEXT };
}

static GstRowSchema *
make_schema (const char *const *names)
{
  GstRowSchema *schema = gst_row_schema_new (FALSE);

  for (; *names != NULL; names++)
    gst_row_schema_add (
        schema, (GstRowColumn){ *names, .traits = GST_ROW_TRAITS_OF_EMPTY }, NULL);
  return schema;
}

/* A row for each of @cells, in the column "a". */
static GstRowBatch *
make_column (const char *const *cells)
{
  g_autoptr (GstRowSchema) schema = make_schema (CHOICES ("a"));
  g_autoptr (GstRowBuilder) builder = gst_row_builder_new ();

  for (; *cells != NULL; cells++) {
    gst_row_builder_set (builder, 0, make_cell (*cells));
    gst_row_builder_end_row (builder);
  }
  return gst_row_builder_finish (builder, schema);
}

static GstRowBatch *
draw_rows (GRand *random)
{
  const char *const *const columns[] = { numbers, numbers, dates, times, texts };
  g_autoptr (GstRowSchema) schema = make_schema (CHOICES ("n", "m", "d", "s", "t"));
  g_autoptr (GstRowBuilder) builder = gst_row_builder_new ();

  for (guint row = 0; row < N_ROWS; row++) {
    for (guint i = 0; i < G_N_ELEMENTS (columns); i++)
      gst_row_builder_set (builder, i,
          make_cell (choose (random,
              g_rand_int (random) % (2 * N_ROWS) > 0 ? columns[i] : odd_cells,
              G_MAXUINT)));
    gst_row_builder_end_row (builder);
  }
  return gst_row_builder_finish (builder, schema);
}

typedef enum {
  BY_ROW,
  BY_RUN,
  BY_SNAPSHOT, /* and by run, where that declines */
} Way;

/* How often a snapshot has declined, and has not. */
static guint n_snapshots[2];

static gboolean
count_snapshot (gboolean has_served)
{
  n_snapshots[has_served]++;
  return has_served;
}

static GstRowCondition *
bind_condition (const char *text, guint n_sides, GstRowSchema *schema)
{
  g_autoptr (GError) error = NULL;
  GstRowCondition *condition =
      gst_row_condition_parse (text, "where", n_sides, &(GstRowNotation){ 0 }, &error);

  for (guint side = 0; error == NULL && side < n_sides; side++)
    gst_row_condition_bind (condition, side, schema, "rows", &error);
  g_assert_no_error (error);
  return condition;
}

/* Returns how many of the rows from @first on it has tested. */
static guint
test_some (GstRowCondition *condition, const GstRowBatch *batch, guint first, Way way,
    guint8 *passes, GError **error)
{
  const GstRowRecord *rows = batch->records + first;
  const guint count = MIN (batch->n_rows - first, way == BY_RUN ? N_ROWS : RUN_LENGTH);
  gboolean is_true;

  if (way == BY_ROW) {
    gst_row_condition_test (condition, &rows, &is_true, error);
    *passes = is_true;
    return *error == NULL;
  }
  if (way == BY_SNAPSHOT &&
      count_snapshot (gst_row_predicate_test (
          gst_row_condition_get_predicate (condition), rows, 1, count, passes)))
    return count;
  return gst_row_condition_test_rows (condition, rows, 1, count, passes, error);
}

/* A digit for each row, and then the error. */
static char *
test_all (const char *text, GstRowBatch *batch, Way way)
{
  g_autoptr (GstRowCondition) condition = bind_condition (text, 1, batch->schema);
  g_autoptr (GError) error = NULL;
  GString *outcome = g_string_new (NULL);
  guint8 passes[N_ROWS];

  while (outcome->len < batch->n_rows && error == NULL)
    for (guint i = 0, n = test_some (condition, batch, outcome->len, way, passes, &error);
         i < n; i++)
      g_string_append_c (outcome, (char) ('0' + passes[i]));
  return g_string_free (g_string_append (outcome, error ? error->message : ""), FALSE);
}

typedef struct {
  GstRowSelectList *list;
  GstRowLayout *layout;
  GstRowBatch *input; /* borrowed */
  GstRowView *view;
} Selection;

static void
selection_init (Selection *self, const char *text, GstRowBatch *batch)
{
  g_autoptr (GError) error = NULL;

  self->list = gst_row_select_list_parse (text, &(GstRowSelectSettings){ 1, 1 }, &error);
  g_assert_no_error (error);
  self->layout = gst_row_layout_new ();
  gst_row_layout_set_input (self->layout, 0, batch->schema, "rows");
  gst_row_select_list_apply (self->list, self->layout, &error);
  g_assert_no_error (error);
  self->input = batch;
  self->view = gst_row_layout_make_view (self->layout, 1);
}

static void
selection_clear (Selection *self)
{
  gst_row_select_list_free (self->list);
  gst_row_layout_free (self->layout);
  gst_row_view_unref (self->view);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Selection, selection_clear)

/* Some of the rows from @first on. NULL if the projection declines. */
static GstRowBatch *
compute_some (Selection *self, guint first, gsize max_bytes, Way way, GError **error)
{
  g_autoptr (GstRowBatch) batch = gst_row_batch_new (self->view->schema, self->view, 0);
  const GstRowRecord *rows = self->input->records + first;
  const guint n_rows = self->input->n_rows - first;

  if (way != BY_SNAPSHOT)
    gst_row_select_list_compute_rows (self->list, batch, rows, n_rows, max_bytes, error);
  else if (!count_snapshot (gst_row_projection_compute (
               gst_row_select_list_get_projection (self->list), batch, rows, n_rows,
               max_bytes)))
    return NULL;
  return g_steal_pointer (&batch);
}

/* The rows, and then the error. */
static char *
compute_all (const char *text, GstRowBatch *batch, Way way)
{
  const gsize max_bytes[] = { 1, G_MAXSIZE, RUN_LENGTH * 100 };
  g_auto (Selection) selection;
  g_autoptr (GError) error = NULL;
  GString *outcome = g_string_new (NULL);

  selection_init (&selection, text, batch);
  for (guint done = 0; done < batch->n_rows && error == NULL;) {
    g_autoptr (GstRowBatch) rows =
        compute_some (&selection, done, max_bytes[way], way, &error);

    if (rows == NULL)
      rows = compute_some (&selection, done, max_bytes[way], BY_RUN, &error);
    test_append_rows (outcome, rows);
    done += rows->n_rows;
  }
  return g_string_free (g_string_append (outcome, error ? error->message : ""), FALSE);
}

typedef struct {
  const char *name;
  const char *pattern;
  char *(*run) (const char *text, GstRowBatch *batch, Way way);
} Family;

static const Family families[] = {
  { "conditions", "B", test_all },
  { "columns", "(A) as x, t, (A) as y", compute_all },
};

static void
test_ways_agree (gconstpointer data)
{
  const Family *family = data;
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  n_snapshots[FALSE] = n_snapshots[TRUE] = 0;
  for (guint round = 0; round < N_ROUNDS; round++) {
    g_autoptr (GstRowBatch) batch = draw_rows (random);
    g_autoptr (GString) text = g_string_new (NULL);
    g_autofree char *expected = NULL;

    expand (text, family->pattern, random, 3);
    expected = family->run (text->str, batch, BY_ROW);
    for (Way way = BY_RUN; way <= BY_SNAPSHOT; way++) {
      g_autofree char *outcome = family->run (text->str, batch, way);

      if (!g_str_equal (outcome, expected))
        g_test_message ("%s", text->str);
      g_assert_cmpstr (outcome, ==, expected);
    }
  }
  g_assert_cmpuint (n_snapshots[FALSE], >, N_ROUNDS / 4);
  g_assert_cmpuint (n_snapshots[TRUE], >, n_snapshots[FALSE]);
}

/* An "in" with constants is a set, and one with a column is not. */
static void
test_sets (void)
{
  static const char *const lists[] = { "n in (K, K, K, 0.1250, 1.2e1, 1e-101",
    "n in (K, null, 170141183460469231731687303715884105728.0",
    "t in ('abcdefghi', '', '9'", "date(d) in ('1969-12-31', 'infinity'",
    "timestamp(s) in ('2025-03-04', '2025-03-04 10:00'",
    "timestamp(s) in ('2025-03-04', '2025-03-04 10:00z'", "(n > 2) in (true" };
  static const char *const repeats[] = { "12", "null", "'9'", "'infinity'",
    "'2025-03-04'", "'2025-03-04'", "true" };
  g_autoptr (GRand) random = g_rand_new_with_seed (2);

  for (guint round = 0; round < 10 * G_N_ELEMENTS (lists); round++) {
    const guint i = round % G_N_ELEMENTS (lists);
    g_autoptr (GstRowBatch) batch = draw_rows (random);
    g_autoptr (GString) start = g_string_new (NULL);
    g_autofree char *set = NULL, *list = NULL, *found = NULL, *expected = NULL;

    expand (start, lists[i], random, 1);
    set = g_strdup_printf ("not %s)", start->str);
    list = g_strdup_printf ("not %s, coalesce(%s, null))", start->str, repeats[i]);
    found = test_all (set, batch, BY_RUN);
    expected = test_all (list, batch, BY_ROW);
    g_assert_cmpstr (found, ==, expected);
  }
}

static void
test_predicate_is_renewed (void)
{
  g_autoptr (GstRowBatch) batch = make_column (CHOICES ("1", "2,5", "1,234"));
  g_autoptr (GstRowSchema) other = make_schema (CHOICES ("b", "a"));
  g_autoptr (GstRowCondition) condition = bind_condition ("a < 2", 1, batch->schema);
  GstRowPredicate *first =
      gst_row_owner_ref (gst_row_condition_get_predicate (condition));
  GstRowPredicate *second;
  guint8 passes[3];

  gst_row_condition_test_rows (condition, batch->records, 1, 1, passes, NULL);
  g_assert_true (gst_row_condition_get_predicate (condition) == first);
  g_assert_false (gst_row_predicate_test (first, batch->records, 1, 2, passes));

  gst_row_condition_test_rows (condition, batch->records, 1, 3, passes, NULL);
  second = gst_row_owner_ref (gst_row_condition_get_predicate (condition));
  g_assert_true (second != first);
  gst_row_condition_bind (condition, 0, other, "rows", NULL);
  g_assert_true (gst_row_condition_get_predicate (condition) != second);

  g_clear_pointer (&condition, gst_row_condition_free);
  g_assert_true (gst_row_predicate_test (second, batch->records, 1, 3, passes));
  g_assert_cmpmem (passes, 3, "\1\0\1", 3);
  gst_row_owner_unref (first);
  gst_row_owner_unref (second);
}

/* Reading by a verdict makes it final, so that has to happen in the rows' order. */
static void
test_predicate_leaves_evidence (void)
{
  g_autoptr (GstRowBatch) batch = make_column (CHOICES ("1,234"));
  GstRowEvidence *evidence = batch->schema->columns[0].evidence = gst_row_evidence_new ();
  g_autoptr (GstRowCondition) condition = bind_condition ("a < 2", 1, batch->schema);
  const GstRowPredicate *predicate = gst_row_condition_get_predicate (condition);
  guint8 passes = 0;

  gst_row_evidence_decide (
      evidence, GST_ROW_ASPECT_DECIMAL_MARK, GST_ROW_DECIMAL_MARK_COMMA);
  g_assert_false (gst_row_predicate_test (predicate, batch->records, 1, 1, &passes));
  g_assert_false (gst_row_evidence_is_consulted (evidence, GST_ROW_ASPECT_DECIMAL_MARK));
  gst_row_condition_test_rows (condition, batch->records, 1, 1, &(guint8){ 0 }, NULL);
  g_assert_true (gst_row_predicate_test (predicate, batch->records, 1, 1, &passes));
  g_assert_true (passes);
}

static void
test_bytes_are_bounded (void)
{
  g_autofree char *large = g_strnfill (100000, 'x');
  g_autoptr (GstRowBatch) batch = make_column (CHOICES (large, large, large, large, "y"));
  g_auto (Selection) selection;
  g_autoptr (GstRowBatch) own = NULL, other = NULL;

  selection_init (&selection, "upper(a) as b", batch);
  own = compute_some (&selection, 0, 250000, BY_RUN, NULL);
  g_assert_cmpuint (own->n_rows, ==, 3);
  other = compute_some (&selection, 3, 0, BY_SNAPSHOT, NULL);
  g_assert_cmpuint (other->n_rows, ==, 1);
  g_assert_cmpuint (gst_row_batch_cell (other, 0, 0).size, ==, 100000);
}

/* @columns has a digit for each of a, b and c that the left's terms read. */
static const struct {
  const char *name;
  const char *text;
  const char *columns;
  gboolean passes;
} extractions[] = {
  { "none", "left.a < right.a and right.b = 1" },
  { "alternatives", "left.a = 1 or right.a = 1" },
  { "between", "left.a between 1 and right.a" },
  { "one", "left.b + 1 = 3", "010", TRUE },
  { "all", "left.a = 1 and left.c between 4 and 5", "101", FALSE },
  { "nested", "(right.a + 1 = 0 and left.c + 1 = 4) and left.b > right.c and left.a = 1",
      "101", TRUE },
};

static void
test_extraction (gconstpointer data)
{
  const typeof (*extractions) *test = data;
  g_autoptr (GstRowSchema) schema = make_schema (CHOICES ("a", "b", "c"));
  g_autoptr (GstRowBuilder) builder = gst_row_builder_new ();
  g_autoptr (GstRowCondition) whole =
      gst_row_condition_parse (test->text, "condition", 2, &(GstRowNotation){ 0 }, NULL);
  gboolean is_read[3] = { FALSE };
  g_autoptr (GstRowCondition) part = gst_row_condition_extract_side (whole, 0);
  g_autoptr (GstRowBatch) batch = NULL;
  guint8 passes;

  g_assert_cmpint (part != NULL, ==, test->columns != NULL);
  if (part == NULL)
    return;
  g_assert_true (gst_row_condition_bind (part, 0, schema, "left", NULL));
  gst_row_condition_mark_columns (part, 0, is_read);
  for (guint i = 0; i < 3; i++) {
    g_assert_cmpint (is_read[i], ==, test->columns[i] == '1');
    gst_row_builder_set (builder, i, make_cell (CHOICES ("1", "2", "3")[i]));
  }
  gst_row_builder_end_row (builder);
  batch = gst_row_builder_finish (builder, schema);
  g_assert_cmpuint (
      gst_row_condition_test_rows (part, batch->records, 1, 1, &passes, NULL), ==, 1);
  g_assert_cmpint (passes, ==, test->passes);
}

static void
test_columns_of_list (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (3);
  g_autoptr (GstRowBatch) batch = draw_rows (random);
  const gboolean expected[] = { FALSE, TRUE, FALSE, FALSE, TRUE };
  gboolean is_read[G_N_ELEMENTS (expected)] = { FALSE };
  g_auto (Selection) selection;

  selection_init (&selection, "t, m * 2 as n", batch);
  gst_row_select_list_mark_columns (selection.list, selection.layout, 0, is_read);
  g_assert_cmpmem (is_read, sizeof is_read, expected, sizeof expected);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_add_each (g_test_add_data_func, "/vectors/agree/", families, test_ways_agree);
  g_test_add_func ("/vectors/sets", test_sets);
  g_test_add_func ("/vectors/predicate-is-renewed", test_predicate_is_renewed);
  g_test_add_func ("/vectors/predicate-leaves-evidence", test_predicate_leaves_evidence);
  g_test_add_func ("/vectors/bytes-are-bounded", test_bytes_are_bounded);
  test_add_each (g_test_add_data_func, "/vectors/extract/", extractions, test_extraction);
  g_test_add_func ("/vectors/columns-of-list", test_columns_of_list);
  return g_test_run ();
}
