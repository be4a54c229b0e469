/* Random joins, with SQLite as the oracle. */
#include <sqlite3.h>

#include "support/default-options.h"
#include "support/joins.h"

#define N_ROUNDS TEST_ROUNDS (120)

static const char *const texts[] = { "NULL", "", "a", "A", " a", "ab", "b", "c", "bc",
  "say \"hi\"", "x,y", "a-prefix-longer-than-the-head-1",
  "a-prefix-longer-than-the-head-2" };
static const char *const numbers[] = { "NULL", "", "7", "007", "7.0", "10", "9", "-2",
  "-10", "0", "0.5" };
static const char *const amounts[] = { "NULL", "1", "2", "3", "10" };

/* The tables are named as the sides are, so SQLite reads these as the join does. */
static const char *const conditions[] = { NULL, NULL, "left.v + 0 < right.v",
  "left.v + right.v = 4 or left.v is null", "not (left.v * 2 >= right.v)" };

typedef struct {
  const char *name;
  const char *verb; /* NULL for a join that gives the rows of one side */
} How;

static const How hows[] = { { "inner", "JOIN" }, { "left", "LEFT JOIN" },
  { "right", "RIGHT JOIN" }, { "outer", "FULL JOIN" }, { "cross", "JOIN" },
  { "left-semi" }, { "right-semi" }, { "left-anti" }, { "right-anti" } };

typedef struct {
  GRand *dice;
  sqlite3 *db;
  TestJoin plan;
  guint n_keys;
  gboolean is_number[2];
  char *same_key, *match; /* SQL */
} Round;

static gboolean
one_in (Round *self, int count)
{
  return g_rand_int_range (self->dice, 0, count) == 0;
}

/* The rows in the form of test_append_rows(). @format is that of sqlite3_mprintf(). */
static char *
query (Round *self, const char *format, ...)
{
  GString *text = g_string_new (NULL);
  va_list arguments;
  char *sql;

  va_start (arguments, format);
  sql = sqlite3_vmprintf (format, arguments);
  va_end (arguments);
  if (sqlite3_exec (self->db, sql, test_append_sql_row, text, NULL) != SQLITE_OK)
    g_error ("%s: %s", sql, sqlite3_errmsg (self->db));
  sqlite3_free (sql);
  return g_string_free (text, FALSE);
}

static guint64
take_count (char *text)
{
  g_autofree char *taken = text;

  return g_ascii_strtoull (taken, NULL, 10);
}

/* SQL for what a key column compares as. */
static char *
describe_value (Round *self, guint part)
{
  const GstRowKeyOptions *key = &self->plan.options.key;

  if (part >= self->n_keys)
    return g_strdup ("0");
  if (self->is_number[part])
    return g_strdup_printf ("CAST (nullif (k%u, '') AS REAL)", part);
  return g_strdup_printf ("nullif (%s (%s (k%u)), %s)", key->ignore_case ? "lower" : "",
      key->trim ? "trim" : "", part,
      key->empty_keys == GST_ROW_BLANK_KEYS_SKIP ? "''" : "NULL");
}

static void
fill_table (Round *self, const char *table)
{
  g_autofree char *first = describe_value (self, 0);
  g_autofree char *second = describe_value (self, 1);
  int n_rows = g_rand_int_range (self->dice, 0, one_in (self, 4) ? 120 : 12);
  const char *frequent = NULL;

  g_free (query (self, "CREATE TABLE %s (id INT, k0, k1, v INT, n0 AS (%s), n1 AS (%s))",
      table, first, second));
  for (int id = 0; id < n_rows; id++) {
    const char *keys[2];

    for (guint part = 0; part < 2; part++)
      keys[part] = self->is_number[part] ? test_pick (self->dice, numbers)
                                         : test_pick (self->dice, texts);
    frequent = id == 0 ? keys[0] : frequent;
    g_free (query (self,
        "INSERT INTO %s VALUES (%d, nullif (%Q, 'NULL'), nullif (%Q, 'NULL'), %s)", table,
        id, one_in (self, 3) ? frequent : keys[0], keys[1],
        test_pick (self->dice, amounts)));
  }
}

static GStrv
query_lines (Round *self, const char *table, const char *filter, const char *order)
{
  g_autofree char *text = query (self,
      "SELECT id || ',' || ifnull ('\"' || replace (k0, '\"', '\"\"') || '\"', 'NULL') "
      "|| ',' || ifnull ('\"' || replace (k1, '\"', '\"\"') || '\"', 'NULL') "
      "|| ',' || ifnull (v, 'NULL') FROM %s WHERE %s ORDER BY %s",
      table, filter, order);

  return g_strsplit (g_strchomp (text), "\n", -1);
}

/* For the merge join in key order, with the skipped keys anywhere. */
static char *
export_table (Round *self, const char *table)
{
  gboolean scatters =
      !self->plan.is_hash && self->plan.options.key.null_keys == GST_ROW_BLANK_KEYS_SKIP;
  g_auto (GStrv) ordered =
      query_lines (self, table, scatters ? "n0 NOTNULL AND n1 NOTNULL" : "1",
          self->plan.is_hash ? "id" : "n0, n1, id");
  g_auto (GStrv) skipped =
      query_lines (self, table, scatters ? "n0 ISNULL OR n1 ISNULL" : "0", "id");
  GString *csv = g_string_new ("id,k0,k1,v\n");

  for (GStrv one = ordered, other = skipped; *one != NULL || *other != NULL;)
    g_string_append_printf (csv, "%s\n",
        *one == NULL || (*other != NULL && one_in (self, 3)) ? *other++ : *one++);
  return g_string_free (csv, FALSE);
}

static void
choose_keys (Round *self)
{
  static char *const names[] = { NULL, "k0", "k0,k1" };
  static char *const types[] = { "text", "number", "text,number", "number,text" };
  GstRowJoinOptions *options = &self->plan.options;
  const char *equals;

  self->n_keys = options->how == GST_ROW_HOW_CROSS ? 0 : 1 + one_in (self, 3);
  options->on = names[self->n_keys];
  options->key = (GstRowKeyOptions){
    types[g_rand_int_range (self->dice, 0, self->n_keys == 2 ? 4 : 2)], one_in (self, 4),
    one_in (self, 4), one_in (self, 2), one_in (self, 2)
  };
  self->is_number[0] = g_str_has_prefix (options->key.key_type, "number");
  self->is_number[1] = g_str_has_suffix (options->key.key_type, "number");
  options->condition = (char *) test_pick (self->dice, conditions);

  equals = options->key.null_keys == GST_ROW_BLANK_KEYS_MATCH ? "IS" : "=";
  self->same_key =
      g_strdup_printf ("left.n0 %s right.n0 AND left.n1 %s right.n1", equals, equals);
  self->match = g_strdup_printf ("%s AND (%s)", self->same_key,
      options->condition != NULL ? options->condition : "1");
}

static void
choose_join (Round *self, GstRowHow how)
{
  static char *const selects[] = { "left.id, left.k0", "right.id, right.k0" };
  static char *const memory_limits[] = { NULL, "1", "4K" };
  TestJoin *plan = &self->plan;

  *plan = (TestJoin){ .options = GST_ROW_JOIN_OPTIONS_DEFAULT,
    .is_hash = !one_in (self, 3),
    .takes_unmatched = { one_in (self, 2), one_in (self, 2) },
    .dice = self->dice };
  plan->options.how = how;
  plan->options.build = one_in (self, 2);
  plan->options.memory.memory_limit = test_pick (self->dice, memory_limits);
  plan->options.select = gst_row_join_kinds[how].gives_pairs
      ? "left.id, left.k0, right.id as i, right.k0 as k"
      : selects[g_str_has_prefix (hows[how].name, "right")];
  choose_keys (self);
}

static char *
query_side (Round *self, const char *columns, GstRowSide side, gboolean is_matched)
{
  return query (self,
      "SELECT %s FROM %s WHERE %s EXISTS (SELECT 1 FROM %s WHERE %s) ORDER BY id",
      columns, gst_row_side_name (side), is_matched ? "" : "NOT",
      gst_row_side_name (!side), self->match);
}

/* In the hash join's order. */
static char *
query_rows (Round *self)
{
  const GstRowJoinOptions *options = &self->plan.options;
  const How *how = &hows[options->how];
  const char *probe = gst_row_side_name (!options->build);

  if (how->verb == NULL)
    return query_side (self, "id, k0", g_str_has_prefix (how->name, "right"),
        g_str_has_suffix (how->name, "semi"));
  return query (self,
      "SELECT %s FROM left %s right ON %s ORDER BY %s.id NULLS LAST, %s.id",
      options->select, how->verb, self->match, probe, gst_row_side_name (options->build));
}

static void
check_side (Round *self, const TestJoin *join, GstRowSide side)
{
  const GstRowSideStats *stats = &join->stats.sides[side];
  const char *own = gst_row_side_name (side), *other = gst_row_side_name (!side);
  g_autofree char *unmatched = query_side (self, "id, k0, k1, v", side, FALSE);

  g_assert_cmpuint (
      stats->n_matched, ==, take_count (query_side (self, "count (*)", side, TRUE)));
  g_assert_cmpuint (stats->n_repeated_keys, ==,
      take_count (query (self,
          "SELECT count (*) FROM (SELECT 1 FROM %s WHERE EXISTS (SELECT 1 FROM %s WHERE %s) "
          "GROUP BY n0, n1 HAVING count (*) > 1)",
          own, other, self->same_key)));
  if (stats->is_read_to_end)
    g_assert_cmpuint (
        stats->n_read, ==, take_count (query (self, "SELECT count (*) FROM %s", own)));
  if (join->takes_unmatched[side]) {
    g_assert_true (stats->is_read_to_end);
    test_assert_same_lines (join->unmatched[side]->str, unmatched);
  }
}

/* A limit gives the first rows, at any demand. */
static void
check_limit (Round *self, const TestJoin *whole)
{
  g_auto (TestJoin) join = self->plan;

  join.options.limit = g_rand_int_range (self->dice, 0, whole->stats.n_rows_out + 2);
  test_join_run (&join, one_in (self, 2) ? 1 : GST_ROW_BULK_DEMAND);
  g_assert_no_error (join.error);
  g_assert_cmpuint (join.stats.n_rows_out, ==,
      MIN ((guint64) join.options.limit, whole->stats.n_rows_out));
  g_assert_true (g_str_has_prefix (whole->rows->str, join.rows->str));
}

/* Returns whether the join went through the sorter. */
static gboolean
check_join (Round *self)
{
  g_auto (TestJoin) join = self->plan;
  g_autofree char *expected = query_rows (self);

  test_join_run (&join, TEST_RANDOM_DEMAND);
  g_assert_no_error (join.error);
  if (join.is_hash && !join.stats.has_spilled)
    g_assert_cmpstr (join.rows->str, ==, expected);
  else
    test_assert_same_lines (join.rows->str, expected);
  check_side (self, &join, GST_ROW_LEFT);
  check_side (self, &join, GST_ROW_RIGHT);
  check_limit (self, &join);
  return join.stats.has_spilled;
}

static gboolean
play_round (GstRowHow how, guint32 seed)
{
  g_autoptr (GRand) dice = g_rand_new_with_seed (seed);
  Round self = { dice };
  gboolean has_spilled;

  g_test_message ("seed %u", seed);
  g_assert_cmpint (sqlite3_open (":memory:", &self.db), ==, SQLITE_OK);
  choose_join (&self, how);
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    fill_table (&self, gst_row_side_name (side));
    self.plan.inputs[side] = export_table (&self, gst_row_side_name (side));
  }
  has_spilled = check_join (&self);

  g_free ((char *) self.plan.inputs[GST_ROW_LEFT]);
  g_free ((char *) self.plan.inputs[GST_ROW_RIGHT]);
  g_free (self.same_key);
  g_free (self.match);
  sqlite3_close (self.db);
  return has_spilled;
}

static void
test_how (gconstpointer data)
{
  GstRowHow how = (const How *) data - hows;
  guint n_rounds = g_test_thorough () ? 20 * N_ROUNDS : N_ROUNDS, n_spilled = 0;

  for (guint round = 0; round < n_rounds; round++)
    n_spilled += play_round (how, round * G_N_ELEMENTS (hows) + how);
  g_assert_cmpuint (n_spilled, >, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (const How *how = hows; how < hows + G_N_ELEMENTS (hows); how++) {
    g_autofree char *path = g_strconcat ("/join-oracle/", how->name, NULL);

    g_test_add_data_func (path, how, test_how);
  }
  return g_test_run ();
}
