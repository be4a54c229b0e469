/* The merge join against a naive model of its laziness, and both joins against themselves
 * at other demands. */
#include "support/default-options.h"
#include "support/joins.h"

#define N_ROUNDS TEST_ROUNDS (100)
#define MAX_ROWS 80

/* In byte order. */
static const char *const keys[] = { "", "10", "9", "A", "a",
  "a prefix longer than the head", "a prefix longer than the head.", "ab", "b", "z",
  "\u00e9", "\U0001f600" };

typedef struct {
  guint keys[MAX_ROWS];
  guint n_rows;
  guint start, end; /* the model's group */
} Side;

static char *
roll_side (Side *self, GRand *dice, const char *name)
{
  GString *csv = g_string_new (NULL);
  guint n_rows = g_rand_int_range (dice, 0, g_rand_boolean (dice) ? 8 : MAX_ROWS);
  guint key = g_rand_int_range (dice, 0, 3);

  *self = (Side){ 0 };
  g_string_printf (csv, "k,%s\n", name);
  for (; self->n_rows < n_rows && key < G_N_ELEMENTS (keys); self->n_rows++) {
    self->keys[self->n_rows] = key;
    g_string_append_printf (csv, g_rand_boolean (dice) ? "%s,%u\n" : "\"%s\",%u\r\n",
        keys[key], self->n_rows);
    if (g_rand_int_range (dice, 0, n_rows) < 6)
      key += g_rand_int_range (dice, 1, 3);
  }
  return g_string_free (csv, FALSE);
}

static void
take_group (Side *self)
{
  self->start = self->end;
  while (self->end < self->n_rows && self->keys[self->end] == self->keys[self->start])
    self->end++;
}

/* A line for each request at a demand of one: the rows read so far, and the pair. */
static void
log_request (GString *log, const Side *left, const Side *right)
{
  g_string_append_printf (log, "%u %u ", MIN (left->end + 1, left->n_rows),
      MIN (right->end + 1, right->n_rows));
}

static void
run_model (Side *left, Side *right, GString *rows, GString *log)
{
  take_group (left);
  take_group (right);
  while (left->start < left->n_rows && right->start < right->n_rows) {
    guint key = left->keys[left->start], other = right->keys[right->start];

    for (guint i = left->start; i < left->end && key == other; i++) {
      for (guint j = right->start; j < right->end; j++) {
        g_string_append_printf (rows, "%s|%u|%u\n", keys[key], i, j);
        log_request (log, left, right);
      }
    }
    if (key <= other)
      take_group (left);
    if (key >= other)
      take_group (right);
  }
  log_request (log, left, right);
}

static void
check_pulls (TestJoin plan, const char *rows, const char *expected_log)
{
  g_auto (TestJoin) join = plan;
  g_autoptr (GString) log = g_string_new (NULL);
  gboolean has_more;

  join.options.is_pushed[0] = join.options.is_pushed[1] = TRUE;
  test_join_start (&join);
  g_assert_cmpuint (join.traffic[0].n_requests + join.traffic[1].n_requests, ==, 0);
  do {
    has_more = test_join_ask (&join, 1) && join.rows->len > 0;
    g_string_append_printf (
        log, "%u %u ", join.traffic[0].n_rows, join.traffic[1].n_rows);
  } while (has_more);

  g_assert_no_error (join.error);
  g_assert_cmpstr (join.rows->str, ==, rows);
  g_assert_cmpstr (log->str, ==, expected_log);
  g_assert_cmpuint (join.traffic[0].largest_demand, ==, 1);
  g_assert_cmpuint (join.traffic[1].largest_demand, ==, 1);
}

static void
check_rows (TestJoin plan, guint demand, const char *rows)
{
  g_auto (TestJoin) join = plan;

  test_join_run (&join, demand);
  g_assert_no_error (join.error);
  g_assert_cmpstr (join.rows->str, ==, rows);
  if (demand != TEST_RANDOM_DEMAND)
    g_assert_cmpuint (
        MAX (join.traffic[0].largest_demand, join.traffic[1].largest_demand), <=, demand);
}

static void
test_model (gconstpointer variant)
{
  g_setenv ("GST_ROW_SIMD", variant, TRUE);
  for (guint seed = 0; seed < N_ROUNDS; seed++) {
    g_autoptr (GRand) dice = g_rand_new_with_seed (seed);
    Side left, right;
    g_autofree char *left_csv = roll_side (&left, dice, "l");
    g_autofree char *right_csv = roll_side (&right, dice, "r");
    g_autoptr (GString) rows = g_string_new (NULL);
    g_autoptr (GString) log = g_string_new (NULL);
    TestJoin plan = { { left_csv, right_csv }, GST_ROW_JOIN_OPTIONS_DEFAULT,
      .dice = dice };

    plan.options.on = "k";
    run_model (&left, &right, rows, log);
    check_pulls (plan, rows->str, log->str);
    check_rows (plan, TEST_RANDOM_DEMAND, rows->str);
    check_rows (plan, g_rand_int_range (dice, 2, 20), rows->str);
    plan.dice = NULL;
    check_rows (plan, GST_ROW_BULK_DEMAND, rows->str);
  }
  g_unsetenv ("GST_ROW_SIMD");
}

/* Ascending numbers, with now and then a null, a step back, a word or a broken row. */
static char *
roll_faulty_side (GRand *dice)
{
  static const char *const faults[] = { "NULL,1\n", "NULL,2\n", "NULL,3\n", "0,1\n",
    "word,1\n", "1,2,3\n" };
  GString *csv = g_string_new ("k,v\n");

  for (int n_rows = g_rand_int_range (dice, 0, 30), key = 1; n_rows > 0; n_rows--) {
    if (g_rand_int_range (dice, 0, 20) == 0)
      g_string_append (csv, test_pick (dice, faults));
    key += g_rand_int_range (dice, 0, 3);
    g_string_append_printf (
        csv, "%d,%c\n", key, g_rand_int_range (dice, 0, 30) == 0 ? 'x' : '0' + key % 3);
  }
  return g_string_free (csv, FALSE);
}

static void
roll_options (TestJoin *plan, GRand *dice)
{
  static const GstRowHow hows[] = { GST_ROW_HOW_INNER, GST_ROW_HOW_LEFT,
    GST_ROW_HOW_RIGHT, GST_ROW_HOW_OUTER, GST_ROW_HOW_LEFT_SEMI, GST_ROW_HOW_RIGHT_ANTI };
  GstRowJoinOptions *options = &plan->options;

  options->on = "k";
  options->key.key_type = "number";
  options->how = test_pick (dice, hows);
  options->build = g_rand_boolean (dice);
  options->check_order = g_rand_int_range (dice, 0, 3);
  options->condition = g_rand_boolean (dice) ? "left.v + right.v > 0" : NULL;
  options->validate = g_rand_boolean (dice) ? g_rand_int_range (dice, 0, 4) : 0;
  options->limit = g_rand_boolean (dice) ? g_rand_int_range (dice, 1, 20) : -1;
  options->memory.memory_limit = g_rand_int_range (dice, 0, 4) == 0 ? "1" : NULL;
  plan->takes_unmatched[g_rand_boolean (dice)] = g_rand_boolean (dice);
}

/* All that a user can see of a run. */
static char *
describe_run (TestJoin plan, guint demand)
{
  g_auto (TestJoin) join = plan;
  const GstRowSideStats *sides = join.stats.sides;

  test_join_run (&join, demand);
  if (join.error != NULL)
    return g_strdup_printf ("%serror: %s", join.rows->str, join.error->message);
  return g_strdup_printf (
      "%sleft:\n%sright:\n%sread %u %u, matched %u %u, complete %d %d", join.rows->str,
      join.unmatched[0]->str, join.unmatched[1]->str, (guint) sides[0].n_read,
      (guint) sides[1].n_read, (guint) sides[0].n_matched, (guint) sides[1].n_matched,
      sides[0].is_read_to_end, sides[1].is_read_to_end);
}

static void
test_any_demand (gconstpointer is_hash)
{
  guint n_failed = 0;

  for (guint seed = 0; seed < 5 * N_ROUNDS; seed++) {
    g_autoptr (GRand) dice = g_rand_new_with_seed (seed);
    g_autofree char *left = roll_faulty_side (dice);
    g_autofree char *right = roll_faulty_side (dice);
    TestJoin plan = { { left, right }, GST_ROW_JOIN_OPTIONS_DEFAULT,
      GPOINTER_TO_INT (is_hash) };
    g_autofree char *single = NULL, *bulk = NULL, *uneven = NULL;

    roll_options (&plan, dice);
    single = describe_run (plan, 1);
    bulk = describe_run (plan, GST_ROW_BULK_DEMAND);
    plan.dice = dice;
    uneven = describe_run (plan, TEST_RANDOM_DEMAND);

    g_assert_cmpstr (bulk, ==, single);
    g_assert_cmpstr (uneven, ==, single);
    n_failed += strstr (single, "error: ") != NULL;
  }
  g_assert_cmpuint (n_failed, >, N_ROUNDS);
  g_assert_cmpuint (n_failed, <, 4 * N_ROUNDS);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (const GstRowSimd *const *simd = gst_row_simd_list (); *simd != NULL; simd++) {
    g_autofree char *path = g_strconcat ("/join-demand/model/", (*simd)->name, NULL);

    g_test_add_data_func (path, (*simd)->name, test_model);
  }
  g_test_add_data_func (
      "/join-demand/any/merge", GINT_TO_POINTER (FALSE), test_any_demand);
  g_test_add_data_func ("/join-demand/any/hash", GINT_TO_POINTER (TRUE), test_any_demand);
  return g_test_run ();
}
