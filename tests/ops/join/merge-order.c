/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Seeded merges of inputs in text order or in the order of their values, against the hash
 * join. */
#include <stdlib.h>

#include "support/default-options.h"
#include "support/joins.h"

#define MAX_ROWS 40

typedef struct {
  int value;
  char text[32];
} Key;

typedef struct {
  const char *name;
  void (*spell) (Key *key);
} Spelling;

static void
spell_integer (Key *key)
{
  g_snprintf (key->text, sizeof key->text, "%d", key->value);
}

static void
spell_signed (Key *key)
{
  g_snprintf (key->text, sizeof key->text, "%d", key->value - 20);
}

static void
spell_comma (Key *key)
{
  g_snprintf (key->text, sizeof key->text, "%d,%d", key->value / 10, key->value % 10);
}

static void
spell_date (Key *key)
{
  g_snprintf (key->text, sizeof key->text, "%d.%d.%d", key->value % 28 + 1,
      key->value / 28 % 12 + 1, 2000 + key->value / (28 * 12));
}

static const Spelling spellings[] = {
  { "integers", spell_integer },
  { "signed", spell_signed },
  { "commas", spell_comma },
  { "dates", spell_date },
};

static int
compare_values (const void *a, const void *b)
{
  return ((const Key *) a)->value - ((const Key *) b)->value;
}

static int
compare_texts (const void *a, const void *b)
{
  return strcmp (((const Key *) a)->text, ((const Key *) b)->text);
}

/* The column g ascends in every order, and k within it. */
static char *
make_input (GRand *dice, const Spelling *spelling, gboolean is_by_value, guint n_groups,
    const char *column)
{
  GString *csv = g_string_new (NULL);

  g_string_printf (csv, "g,k,%s\n", column);
  for (guint group = 0; group < n_groups; group++) {
    const int count =
        g_rand_int_range (dice, 0, MAX_ROWS >> g_rand_int_range (dice, 0, 4));
    const int least = g_rand_int_range (dice, 0, 1 << g_rand_int_range (dice, 1, 8));
    const int span = 2 << g_rand_int_range (dice, 1, 9);
    Key keys[MAX_ROWS];

    for (int i = 0; i < count; i++) {
      keys[i].value = least + g_rand_int_range (dice, 0, span);
      spelling->spell (&keys[i]);
    }
    qsort (keys, count, sizeof *keys, is_by_value ? compare_values : compare_texts);
    for (int i = 0; i < count; i++) {
      if (g_rand_int_range (dice, 0, 20) == 0)
        g_string_append (csv, "x,NULL,-\n");
      g_string_append_printf (csv, "%c,\"%s\",%d\n", 'x' + group, keys[i].text, i);
    }
  }
  return g_string_free (csv, FALSE);
}

static void
test_round (const Spelling *spelling, guint32 seed)
{
  static const int kinds[] = { GST_ROW_HOW_INNER, GST_ROW_HOW_INNER, GST_ROW_HOW_LEFT,
    GST_ROW_HOW_OUTER, GST_ROW_HOW_RIGHT_ANTI };
  g_autoptr (GRand) dice = g_rand_new_with_seed (seed);
  const guint n_groups = g_rand_int_range (dice, 0, 3) == 0 ? 3 : 1;
  const gboolean is_by_value = g_rand_boolean (dice), is_mixed = seed % 4 == 0;
  g_autofree char *left = make_input (dice, spelling, is_by_value, n_groups, "a");
  g_autofree char *right =
      make_input (dice, spelling, is_by_value != is_mixed, n_groups, "b");
  g_auto (TestJoin) merge = { { left, right }, GST_ROW_JOIN_OPTIONS_DEFAULT,
    .dice = dice };
  g_auto (TestJoin) hash = { { left, right }, .is_hash = TRUE };

  merge.options.on = n_groups > 1 ? "g,k" : "k";
  merge.options.how = test_pick (dice, kinds);
  merge.options.match = g_rand_int_range (dice, 0, 4) == 0 ? GST_ROW_MATCH_LAST : 0;
  merge.options.check_order =
      g_rand_boolean (dice) ? GST_ROW_CHECK_ORDER_READ : GST_ROW_CHECK_ORDER_ALL;
  hash.options = merge.options;
  test_join_run (&hash, GST_ROW_BULK_DEMAND);
  test_join_run (&merge, TEST_RANDOM_DEMAND);

  g_test_message ("seed %u", seed);
  if (is_mixed && merge.error != NULL) {
    g_assert_error (merge.error, GST_ROW_ERROR, GST_ROW_ERROR_ORDER);
    return;
  }
  g_assert_no_error (merge.error);
  test_assert_same_lines (merge.rows->str, hash.rows->str);
}

static void
test_rounds (gconstpointer spelling)
{
  for (guint32 seed = 0; seed < TEST_ROUNDS (900); seed++)
    test_round (spelling, seed);
}

/* Neither input shows its order within what is kept in memory. */
static void
test_long_lookahead (void)
{
  g_autoptr (GString) left = g_string_new ("k,a\n"), right = g_string_new ("k,b\n");
  g_auto (TestJoin) join = { .options = GST_ROW_JOIN_OPTIONS_DEFAULT };

  for (guint key = 950000; key <= 1000001; key++)
    g_string_append_printf (left, "%u,%0200u\n", key, 0);
  g_string_append (right, "1000001,x\n");
  join.inputs[GST_ROW_LEFT] = left->str;
  join.inputs[GST_ROW_RIGHT] = right->str;
  join.options.on = "k";
  join.options.select = "k,b";
  test_join_run (&join, GST_ROW_BULK_DEMAND);
  g_assert_no_error (join.error);
  g_assert_cmpstr (join.rows->str, ==, "1000001|x\n");
}

static void
test_pushed_rows_are_not_read_ahead (void)
{
  g_auto (TestJoin) join = { { "k\n1\n2\n3\n4\n5\n", "k\n1\n10\n" },
    GST_ROW_JOIN_OPTIONS_DEFAULT };

  join.options.on = "k";
  join.options.is_pushed[GST_ROW_LEFT] = join.options.is_pushed[GST_ROW_RIGHT] = TRUE;
  test_join_run (&join, 1);
  g_assert_no_error (join.error);
  g_assert_cmpstr (join.rows->str, ==, "1\n");
  g_assert_cmpuint (join.traffic[GST_ROW_LEFT].n_rows, ==, 3);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_add_each (g_test_add_data_func, "/merge-order/", spellings, test_rounds);
  g_test_add_func ("/merge-order/long-lookahead", test_long_lookahead);
  g_test_add_func ("/merge-order/pushed", test_pushed_rows_are_not_read_ahead);
  return g_test_run ();
}
