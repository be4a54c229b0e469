/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Joins that choose partners or search ranges: random ones with SQLite as the oracle, and
 * what they hold and read. */
#include <sqlite3.h>

#include "support/default-options.h"
#include "support/joins.h"

#define N_ROUNDS TEST_ROUNDS (400)

typedef enum {
  KIND_MATCH,
  KIND_ASOF,
  KIND_RANGE,
} Kind;

/* The tables are named as the sides are, so SQLite reads these as the join does. */
static const char *const conditions[] = { NULL, NULL, "left.a + 0 < right.b",
  "left.b + right.b > 20" };
static const char *const ranges[] = {
  "left.a + 0 >= right.a and left.a + 0 <= right.b",
  "right.a + 0 < left.a and left.a + 0 < right.b",
  "left.a + 0 <= right.b and right.a + 0 < left.b",
  "right.a + 0 <= left.a and (right.b is null or left.a + 0 < right.b)",
  "(left.b is null or right.a + 0 <= left.b) and left.a + 0 < right.a and left.id + 0 != right.id",
  "right.a >= left.a - 2 and right.a <= left.a + 1.5",
  "left.a + 0 > right.a",
  "left.k >= right.k and left.a + 0 = right.a",
};

typedef struct {
  GRand *dice;
  sqlite3 *db;
  TestJoin join;
} Round;

static gboolean
one_in (Round *self, int count)
{
  return g_rand_int_range (self->dice, 0, count) == 0;
}

G_GNUC_PRINTF (2, 3)
static char *
query (Round *self, const char *format, ...)
{
  GString *text = g_string_new (NULL);
  g_autofree char *sql = NULL;
  va_list arguments;

  va_start (arguments, format);
  sql = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  if (sqlite3_exec (self->db, sql, test_append_sql_row, text, NULL) != SQLITE_OK)
    g_error ("%s: %s", sql, sqlite3_errmsg (self->db));
  return g_string_free (text, FALSE);
}

/* Halves, which SQLite's floating point holds exactly. */
static char *
pick_value (Round *self)
{
  return one_in (self, 10)
      ? g_strdup ("NULL")
      : g_strdup_printf (
            "%d.%d", g_rand_int_range (self->dice, -5, 20), 5 * one_in (self, 4));
}

/* The rows are numbered in the order that the join needs. */
static char *
make_input (Round *self, const char *table, const char *order)
{
  static const char *const keys[] = { "NULL", "''", "'a'", "'a'", "'ab'",
    "'a-key-longer-than-the-head-1'", "'a-key-longer-than-the-head-2'" };
  int n_rows = g_rand_int_range (self->dice, 0, one_in (self, 3) ? 150 : 12);

  g_free (query (self,
      "CREATE TABLE made (k TEXT, a REAL, b REAL); CREATE TABLE %s (id INT, k TEXT, a REAL, b REAL)",
      table));
  for (int i = 0; i < n_rows; i++) {
    g_autofree char *a = pick_value (self);
    g_autofree char *b = pick_value (self);

    g_free (query (self, "INSERT INTO made VALUES (%s, %s, %s)",
        test_pick (self->dice, keys), a, b));
  }
  return query (self,
      "INSERT INTO %s SELECT row_number () OVER (ORDER BY %s), * FROM made; DROP TABLE made; SELECT 'id,k,a,b';"
      "SELECT id || ',' || ifnull (k, 'NULL') || ',' || ifnull (a, 'NULL') || ',' || ifnull (b, 'NULL') FROM %s ORDER BY id",
      table, order, table);
}

/* Returns the order that its inputs need. */
static const char *
choose_join (Round *self, Kind kind)
{
  static char *const memory_limits[] = { NULL, "1", "4K" };
  static char *const tolerances[] = { NULL, NULL, "0", "1.5", "4" };
  static char *const selects[] = { "left.id", "right.id" };
  GstRowJoinOptions *options = &self->join.options;

  self->join = (TestJoin){ .options = GST_ROW_JOIN_OPTIONS_DEFAULT,
    .is_hash = one_in (self, 2),
    .takes_unmatched = { one_in (self, 2), one_in (self, 2) },
    .dice = self->dice };
  options->how = g_rand_int_range (self->dice, 0, GST_ROW_HOW_RIGHT_ANTI + 1);
  options->build = one_in (self, 2);
  options->memory.memory_limit = test_pick (self->dice, memory_limits);
  options->select = gst_row_join_kinds[options->how].gives_pairs
      ? "left.id, right.id as i"
      : selects[gst_row_join_kinds[options->how].shows_columns[GST_ROW_RIGHT]];
  options->on =
      options->how != GST_ROW_HOW_CROSS && (kind == KIND_MATCH || one_in (self, 2))
      ? "k"
      : NULL;
  options->condition = (char *) (kind == KIND_RANGE ? test_pick (self->dice, ranges)
                                                    : test_pick (self->dice, conditions));
  if (kind != KIND_ASOF) {
    options->match =
        g_rand_int_range (self->dice, kind == KIND_MATCH, GST_ROW_MATCH_ONCE + 1);
    return self->join.is_hash ? "rowid" : "k, rowid";
  }
  options->asof = (GstRowAsofOptions){ "a",
    .direction = g_rand_int_range (self->dice, 0, GST_ROW_DIRECTION_NEAREST + 1),
    .exact_matches = !one_in (self, 3), .tolerance = test_pick (self->dice, tolerances),
    .order = one_in (self, 2) };
  if (self->join.is_hash && one_in (self, 2))
    options->match = GST_ROW_MATCH_ONCE;
  if (self->join.is_hash)
    return "rowid";
  return options->asof.order == GST_ROW_ASOF_ORDER_KEY && options->on != NULL
      ? "k, a, rowid"
      : "a, rowid";
}

/* Fills a table with the ids of the pairs. */
static void
find_pairs (Round *self)
{
  static const char *const sides[] = { "right.a <= left.a", "right.a >= left.a",
    "right.a - left.a NOTNULL" };
  const GstRowJoinOptions *options = &self->join.options;
  const GstRowAsofOptions *asof = &options->asof;
  g_autoptr (GString) test =
      g_string_new (options->on != NULL ? "left.k = right.k" : "1");
  const char *order = options->match == GST_ROW_MATCH_LAST ? "right.id DESC" : "right.id";

  if (options->condition != NULL)
    g_string_append_printf (test, " AND (%s)", options->condition);
  /* A blank of CSV has no order. */
  g_string_replace (
      test, "left.k >= right.k", "nullif (left.k, '') >= nullif (right.k, '')", 0);
  if (asof->column != NULL) {
    g_string_append_printf (test,
        " AND %s AND (%d OR left.a != right.a) AND abs (left.a - right.a) <= %s",
        sides[asof->direction], asof->exact_matches,
        asof->tolerance != NULL ? asof->tolerance : "99");
    order = asof->direction == GST_ROW_DIRECTION_FORWARD
        ? "right.a, right.id"
        : "abs (left.a - right.a), right.a, iif (right.a <= left.a, -right.id, right.id)";
  }
  if (options->match == GST_ROW_MATCH_ONCE) {
    g_free (query (self,
        "CREATE TABLE pairs (l UNIQUE, r UNIQUE); INSERT OR IGNORE INTO pairs SELECT left.id, right.id "
        "FROM left, right WHERE %s ORDER BY %s left.id, right.id",
        test->str, asof->column != NULL ? "abs (left.a - right.a)," : ""));
    return;
  }
  g_free (query (self,
      "CREATE TABLE pairs AS SELECT l, r FROM (SELECT left.id l, right.id r, row_number () OVER "
      "(PARTITION BY left.id ORDER BY %s) n FROM left, right WHERE %s) WHERE n = 1 OR NOT %d",
      order, test->str, gst_row_join_options_keep_one_partner (options)));
}

static char *
query_rows (Round *self)
{
  const GstRowJoinKind *kind = gst_row_join_options_get_kind (&self->join.options);
  GstRowSide side = kind->shows_columns[GST_ROW_RIGHT];

  if (!kind->gives_pairs)
    return query (self,
        "SELECT id FROM %s WHERE (id IN (SELECT %c FROM pairs)) = %d ORDER BY id",
        gst_row_side_name (side), "lr"[side], kind -> gives_matched[side]);
  return query (self,
      "SELECT * FROM (SELECT l, r FROM pairs UNION ALL SELECT id, NULL FROM left WHERE %d AND id NOT IN (SELECT l FROM pairs) "
      "UNION ALL SELECT NULL, id FROM right WHERE %d AND id NOT IN (SELECT r FROM pairs)) ORDER BY l NULLS LAST, r",
      kind->gives_unmatched[GST_ROW_LEFT], kind->gives_unmatched[GST_ROW_RIGHT]);
}

static void
check_side (Round *self, GstRowSide side)
{
  g_autofree char *n_matched =
      query (self, "SELECT count (DISTINCT %c) FROM pairs", "lr"[side]);
  g_autofree char *unmatched =
      query (self, "SELECT * FROM %s WHERE id NOT IN (SELECT %c FROM pairs)",
          gst_row_side_name (side), "lr"[side]);

  g_assert_cmpuint (
      self->join.stats.sides[side].n_matched, ==, g_ascii_strtoull (n_matched, NULL, 10));
  if (self->join.takes_unmatched[side])
    test_assert_same_lines (self->join.unmatched[side]->str, unmatched);
}

static void
check_reuse (Round *self)
{
  g_autofree char *count = query (self,
      "SELECT count (*) FROM (SELECT r FROM pairs GROUP BY r HAVING count (*) > 1)");

  g_assert_cmpuint (
      self->join.stats.n_reused_partners, ==, g_ascii_strtoull (count, NULL, 10));
}

/* Returns whether the join went to disk. */
static gboolean
play_round (Kind kind, guint32 seed)
{
  g_autoptr (GRand) dice = g_rand_new_with_seed (seed);
  Round self = { dice };
  const char *order = choose_join (&self, kind);
  g_autofree char *left = NULL;
  g_autofree char *right = NULL;
  g_autofree char *expected = NULL;
  gboolean has_spilled;

  g_test_message ("seed %u", seed);
  g_assert_cmpint (sqlite3_open (":memory:", &self.db), ==, SQLITE_OK);
  left = make_input (&self, "left", order);
  right = make_input (&self, "right", order);
  self.join.inputs[GST_ROW_LEFT] = left;
  self.join.inputs[GST_ROW_RIGHT] = right;
  find_pairs (&self);
  expected = query_rows (&self);

  test_join_run (&self.join, TEST_RANDOM_DEMAND);
  g_assert_no_error (self.join.error);
  has_spilled = self.join.stats.has_spilled;
  if (self.join.is_hash && !has_spilled &&
      (self.join.options.build == GST_ROW_RIGHT ||
          (gst_row_join_options_keep_one_partner (&self.join.options) &&
              !gst_row_join_options_pair_in_order (&self.join.options))))
    g_assert_cmpstr (self.join.rows->str, ==, expected);
  else
    test_assert_same_lines (self.join.rows->str, expected);
  check_side (&self, GST_ROW_LEFT);
  check_side (&self, GST_ROW_RIGHT);
  if (gst_row_join_options_keep_one_partner (&self.join.options))
    check_reuse (&self);

  test_join_clear (&self.join);
  sqlite3_close (self.db);
  return has_spilled;
}

static void
test_oracle (gconstpointer data)
{
  guint n_rounds = g_test_thorough () ? 20 * N_ROUNDS : N_ROUNDS, n_spilled = 0;

  for (guint round = 0; round < n_rounds; round++)
    n_spilled += play_round (GPOINTER_TO_INT (data), round);
  g_assert_cmpuint (n_spilled, >, 0);
}

/* Values */

typedef struct {
  const char *name;
  const char *left, *right; /* the lines of a column t */
  char *tolerance;
  const char *rows;
  const char *error;
} Case;

/* Each takes the nearest partner. */
static const Case cases[] = {
  { "zones", "2025-01-01T12:00:00+02:00", "2025-01-01T09:59:58Z\n2025-01-01T12:00:00Z",
      "2s", "2025-01-01T09:59:58Z\n" },
  { "nanosecond", "2025-01-01 00:00:01.000000001", "2025-01-01 00:00:00", "1s", "" },
  { "before-1970", "1969-12-31 23:59:59.75",
      "1969-12-31 23:59:59.25\n1970-01-01 00:00:00.2", "450ms",
      "1970-01-01 00:00:00.2\n" },
  { "days", "2025-03-01\n2025-03-09", "2025-02-22", "7", "2025-02-22\n" },
  { "seconds", "2025-03-01 00:00:07\n2025-03-02 00:00:00", "2025-03-01 00:00:00", "7",
      "2025-03-01 00:00:00\n" },
  { "tenths", "0.3", "0.2\n0.4", "0.1", "0.2\n" },
  { "negative", "-10.25", "-10.5\n-10.01", NULL, "-10.01\n" },
  { "tiny", "2e-30", "1e-30\n2.9e-30", "9e-31", "2.9e-30\n" },
  { "huge", "-1e90\n5e30", "-2e90\n4e30\nInfinity", "1e30", "4e30\n" },
  { "durations", "1:02:03.5", "3723\n3725", "500ms", "3723\n" },
  { "units", "1h 30min", "1:29\n1:32", "1min", "1:29\n" },
  { "unit-on-numbers", "1", "1", "2s", NULL, "is not a plain number" },
  { "days-or-seconds", "2025-01-03", "2025-01-01 00:00:00", "5", NULL,
      "days or seconds" },
  { "two-types", "5", "2025-01-01", NULL, NULL, "is read as a number" },
  { "bad-value", "1\nsoon", "1", NULL, NULL, "line 3" },
  { "long-value", "1", "1\n123456789012345678901234567891", NULL, NULL,
      "too many digits" },
};

static void
test_case (gconstpointer data)
{
  const Case *test = data;
  g_autofree char *left = g_strdup_printf ("t\n%s\n", test->left);
  g_autofree char *right = g_strdup_printf ("t\n%s\n", test->right);

  for (guint way = 0; way < 4; way++) {
    g_auto (TestJoin) join = { { left, right }, GST_ROW_JOIN_OPTIONS_DEFAULT, way > 0 };

    join.options.asof = (GstRowAsofOptions){ "t", .direction = GST_ROW_DIRECTION_NEAREST,
      .exact_matches = TRUE, .tolerance = test->tolerance };
    join.options.select = "right.t";
    join.options.match = way == 3 ? GST_ROW_MATCH_ONCE : GST_ROW_MATCH_ALL;
    join.options.check_order = GST_ROW_CHECK_ORDER_ALL;
    join.options.memory.memory_limit = way == 2 ? "1" : NULL;
    test_join_run (&join, GST_ROW_BULK_DEMAND);
    if (test->error != NULL) {
      g_assert_nonnull (join.error);
      test_assert_contains (join.error->message, test->error);
    } else {
      g_assert_no_error (join.error);
      g_assert_cmpstr (join.rows->str, ==, test->rows);
    }
  }
}

static void
test_laziness (void)
{
  g_auto (TestJoin) asof = { { "k,t\na,2\na,9\n", "k,t\na,1\nb,2\na,3\na,4\na,5\n" },
    GST_ROW_JOIN_OPTIONS_DEFAULT };
  g_auto (TestJoin) first = { { "k\na\na\nb\n", "k\na\na\na\nb\n" },
    GST_ROW_JOIN_OPTIONS_DEFAULT };

  asof.options.on = first.options.on = "k";
  asof.options.key.key_type = first.options.key.key_type = "text";
  asof.options.asof.column = "t";
  test_join_start (&asof);
  g_assert_true (test_join_ask (&asof, 1));
  g_assert_cmpstr (asof.rows->str, ==, "a|2|1\n");
  g_assert_cmpuint (asof.traffic[GST_ROW_LEFT].n_rows, ==, 1);
  g_assert_cmpuint (asof.traffic[GST_ROW_RIGHT].n_rows, ==, 3);

  first.options.match = GST_ROW_MATCH_FIRST;
  test_join_start (&first);
  g_assert_true (test_join_ask (&first, 1) && test_join_ask (&first, 1));
  g_assert_cmpuint (first.traffic[GST_ROW_RIGHT].n_rows, ==, 1);
}

static void
test_disorder (void)
{
  g_auto (TestJoin) join = { { "k,t\na,2\nb,1\n", "k,t\na,1\n" },
    GST_ROW_JOIN_OPTIONS_DEFAULT };

  join.options.on = "k";
  join.options.asof.column = "t";
  test_join_run (&join, 1);
  test_assert_error (join.error, ORDER, "asof-order=key");
  test_assert_contains (join.error->message, "line 3");
}

static void
test_reuse (void)
{
  for (guint way = 0; way < 6; way++) {
    g_auto (TestJoin) join = { { "k,t\na,1\nb,2\nb,3\n", "k,t\na,1\nb,1\nb,9\nc,9\n" },
      GST_ROW_JOIN_OPTIONS_DEFAULT, way % 3 > 0 };

    join.options.on = "k";
    join.options.validate = GST_ROW_VALIDATE_ONE_TO_ONE;
    join.options.memory.memory_limit = way % 3 == 2 ? "1" : NULL;
    join.options.asof.column = way < 3 ? "t" : NULL;
    join.options.match = way < 3 ? GST_ROW_MATCH_ALL : GST_ROW_MATCH_FIRST;
    test_join_run (&join, 1);
    test_assert_error (join.error, VALIDATE, "line 3: this row is the partner of two");
    test_assert_contains (join.error->message, "at line 3 and line 4");
  }
}

/* More rows of one key than a pass, or a group in memory, holds. */
static void
test_once_with_one_key (void)
{
  g_autoptr (GString) input = g_string_new ("k,t,i\n"), expected = g_string_new (NULL);

  for (guint i = 0; i < 12000; i++) {
    g_string_append_printf (input, "a,5,%u\n", i);
    g_string_append_printf (expected, "%u\n", i ^ 1);
  }
  for (guint way = 0; way < 3; way++) {
    g_auto (TestJoin) join = { { input->str, input->str }, GST_ROW_JOIN_OPTIONS_DEFAULT,
      way > 0 };

    join.options.on = "k";
    join.options.match = GST_ROW_MATCH_ONCE;
    join.options.condition = "left.i != right.i";
    join.options.select = "right.i";
    join.options.asof.column = way == 2 ? "t" : NULL;
    join.options.memory.memory_limit = "1";
    test_join_run (&join, GST_ROW_BULK_DEMAND);
    g_assert_no_error (join.error);
    g_assert_cmpstr (join.rows->str, ==, expected->str);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func (
      "/partners/oracle/match", GINT_TO_POINTER (KIND_MATCH), test_oracle);
  g_test_add_data_func (
      "/partners/oracle/asof", GINT_TO_POINTER (KIND_ASOF), test_oracle);
  g_test_add_data_func (
      "/partners/oracle/range", GINT_TO_POINTER (KIND_RANGE), test_oracle);
  test_add_each (g_test_add_data_func, "/partners/values/", cases, test_case);
  g_test_add_func ("/partners/laziness", test_laziness);
  g_test_add_func ("/partners/disorder", test_disorder);
  g_test_add_func ("/partners/reuse", test_reuse);
  g_test_add_func ("/partners/once/one-key", test_once_with_one_key);
  return g_test_run ();
}
