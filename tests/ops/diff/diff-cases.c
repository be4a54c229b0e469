/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Small diffs, each by hashing and by merging, and at several demands. */
#include "ops/diff/diff.h"
#include "support/rows.h"

#define OLD_ROWS "k,a,b\n1,p,x\n2,q,y\n3,r,z\n"
#define NEW_ROWS "b,k,a\nx,1,p\nY,2,Q\nw,4,s\n"

typedef struct {
  const char *name;
  const char *old, *new;
  GstRowDiffOptions options;
  const char *expected; /* with the rows in text order */
  const char *counts;   /* added, removed, changed and same */
  const char *warning;
  GstRowError code;
  const char *error;
} Case;

static const Case cases[] = {
  { "rows", OLD_ROWS, NEW_ROWS, { .join.on = "k" },
      "change|changed_columns|b|k|a\nadded|<null>|w|4|s\nchanged|b,a|Y|2|Q\nremoved|<null>|z|3|r\n",
      "1 1 1 1" },
  { "cells", OLD_ROWS, NEW_ROWS, { .join.on = "k", .layout = GST_ROW_DIFF_LAYOUT_CELLS },
      "change|k|column|old|new|null_in\nadded|4|a|<null>|s|old\nadded|4|b|<null>|w|old\n"
      "changed|2|a|q|Q|<null>\nchanged|2|b|y|Y|<null>\nremoved|3|<null>|<null>|<null>|<null>\n",
      "1 1 1 1" },
  { "no-key", "a\n1\n1\n1.0\n2\n", "a\n1\n2\n2\n", { .compare_as = "a:number" },
      "change|changed_columns|a\nadded|<null>|2\nremoved|<null>|1\nremoved|<null>|1.0\n",
      "1 2 0 2" },
  { "pairs", "k,a\n1,p\n1,q\n", "k,a\n1,p\n1,r\n1,s\n",
      { .join.on = "k", .repeats = GST_ROW_REPEATS_PAIR },
      "change|changed_columns|k|a\nadded|<null>|1|s\nchanged|a|1|r\n", "1 0 1 1" },
  { "null-and-empty", "k,a\n1,NULL\n2,NULL\n", "k,a\n1,\n2,NULL\n", { .join.on = "k" },
      "change|changed_columns|k|a\nchanged|a|1|\n", "0 0 1 1" },
  { "tolerance", "k,a\n1,1.00\n2,1.00\n3,x\n", "k,a\n1,1.01\n2,1.02\n3,x\n",
      { .join.on = "k", .tolerance = "0.01" },
      "change|changed_columns|k|a\nchanged|a|2|1.02\n", "0 0 1 2" },
  { "respelled", "k,a\n1,1.5\n", "k,a\n1,1.50\n", { .join.on = "k" },
      "change|changed_columns|k|a\nchanged|a|1|1.50\n", "0 0 1 0", "a:number" },
  { "near-miss", "k\n01\n2\n", "k\n1\n2\n", { .join.on = "k" },
      "change|changed_columns|k\nadded|<null>|1\nremoved|<null>|01\n", "1 1 0 1",
      "\"01\" and \"1\"" },
  { "currency-without-key", "a\n$1\n€1\n£2\n", "a\n$1.0\n€1\n¥2\n",
      { .compare_as = "a:number" },
      "change|changed_columns|a\nadded|<null>|¥2\nremoved|<null>|£2\n", "1 1 0 2" },
  { "one-sided", "k,a\n1,p\n", "k\n1\n", { .join.on = "k" },
      "change|changed_columns|k|a\n", "0 0 0 1", "has the column \"a\"" },
  { "own-name", "new,a\n1,p\n", "new,a\n1,q\n",
      { .join.on = "new", .layout = GST_ROW_DIFF_LAYOUT_CELLS },
      "change|new_1|column|old|new|null_in\nchanged|1|a|p|q|<null>\n", "0 0 1 0",
      "\"new_1\"" },
  { "empty-input", "", "j\n1\n", { .join.side_on = { "k", "j" } },
      "change|changed_columns|j\nadded|<null>|1\n", "1 0 0 0", "has no rows" },
  { "repeat", "k\n1\n1\n", "k\n1\n", { .join.on = "k" }, .code = GST_ROW_ERROR_VALIDATE,
      .error = "at line 2 and line 3" },
  { "key-twice", OLD_ROWS, NEW_ROWS, { .join.on = "k,K" }, .code = GST_ROW_ERROR_SETTINGS,
      .error = "twice" },
  { "unknown-column", OLD_ROWS, NEW_ROWS, { .join.on = "k", .ignore = "c" },
      .code = GST_ROW_ERROR_COLUMN, .error = "\"c\"" },
  { "ambiguous", "k,d\n1,03/04/2025\n", "k,d\n1,2025-04-03\n",
      { .join.on = "k", .compare_as = "d:date" }, .code = GST_ROW_ERROR_VALUE,
      .error = "ambiguous" },
};

typedef struct {
  GString *counts, *warnings;
} Heard;

static void
hear_stats (gpointer data, const GstRowDiffStats *stats)
{
  Heard *heard = data;

  for (GstRowChange change = 0; change < GST_ROW_N_CHANGES; change++)
    g_string_append_printf (heard->counts, "%s%" G_GUINT64_FORMAT, change > 0 ? " " : "",
        stats->n_rows[change]);
  g_string_append (heard->counts, stats->is_complete ? "" : " so far");
}

static void
hear_warning (gpointer data, const GError *warning)
{
  g_string_append (((Heard *) data)->warnings, warning->message);
}

static GstRowStream *
open_case (const Case *test, gboolean is_sorted, Heard *heard)
{
  GstRowStream *inputs[] = { test_csv_stream_new (test->old),
    test_csv_stream_new (test->new) };
  const GstRowDiffListener listener = { { hear_warning, heard }, heard, hear_stats };
  GstRowDiffOptions options = test->options;

  options.is_sorted = is_sorted;
  return gst_row_diff_new (inputs, &options, &listener, NULL);
}

static int
compare_lines (const void *one, const void *other)
{
  return strcmp (*(char *const *) one, *(char *const *) other);
}

static char *
sort_rows (const char *text)
{
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);

  qsort (lines + 1, g_strv_length (lines) - 2, sizeof *lines, compare_lines);
  return g_strjoinv ("\n", lines);
}

static void
run_case (const Case *test, gboolean is_sorted, guint demand)
{
  g_autoptr (GString) counts = g_string_new (NULL), warnings = g_string_new (NULL);
  g_autoptr (GError) error = NULL;
  Heard heard = { counts, warnings };
  g_autofree char *text =
      test_drain_stream (open_case (test, is_sorted, &heard), demand, &error);
  g_autofree char *sorted = NULL;

  test_assert_outcome (error, test->code, test->error);
  if (error != NULL)
    return;
  sorted = sort_rows (text);
  g_assert_cmpstr (sorted, ==, test->expected);
  g_assert_cmpstr (counts->str, ==, test->counts);
  if (test->warning != NULL)
    test_assert_contains (warnings->str, test->warning);
  else
    g_assert_cmpstr (warnings->str, ==, "");
}

static void
test_case (gconstpointer test)
{
  static const guint demands[] = { 1, 2, 1000 };

  for (guint i = 0; i < G_N_ELEMENTS (demands); i++) {
    run_case (test, FALSE, demands[i]);
    run_case (test, TRUE, demands[i]);
  }
}

static void
test_early_close (void)
{
  g_autoptr (GString) counts = g_string_new (NULL), warnings = g_string_new (NULL);
  Heard heard = { counts, warnings };
  g_autoptr (GstRowStream) stream = open_case (&cases[0], TRUE, &heard);
  g_autoptr (GError) error = NULL;
  g_autoptr (GstRowBatch) batch = gst_row_stream_next (stream, 1, NULL, &error);

  g_assert_cmpuint (batch->n_rows, ==, 1);
  gst_row_stream_close (stream);
  g_assert_cmpstr (counts->str, ==, "0 0 1 1 so far");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_add_each (g_test_add_data_func, "/diff/", cases, test_case);
  g_test_add_func ("/diff/early-close", test_early_close);
  return g_test_run ();
}
