/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "support/pipeline.h"

#define ORDERS "id,city,total\n1,Oslo,19.90\n2,\"Washington, D.C.\",120.00\n3,Oslo,5\n"
#define EVENTS "{\"a\":1,\"b\":\"x\"}\n{\"a\":2,\"b\":\"y\",\"c\":1.10}\n"

/* A file's name gives its format. */
typedef struct {
  const char *name;
  const char *from, *input;
  const char *elements;
  const char *to, *output;
  GstRowError code;
  const char *message;
} Case;

static const Case cases[] = {
  { "nothing-set", "in.csv", ORDERS, "rowselect", "out.csv", ORDERS },
  { "where-and-select", "in.csv", ORDERS,
      "rowselect where=\"total > 10\" select=\"total as `sum due`, city\"", "out.csv",
      "sum due,city\n19.90,Oslo\n120.00,\"Washington, D.C.\"\n" },
  { "none-pass", "in.csv", ORDERS, "rowselect where=\"id < 0\" select=id", "out.csv",
      "id\n" },
  { "chained-through-a-queue", "in.csv", ORDERS,
      "rowselect select=\"city as c, id\" ! queue ! rowselect where=\"c = 'Oslo'\"",
      "out.csv", "c,id\nOslo,1\nOslo,3\n" },
  { "notation", "in.csv", "day;price\n03/04/2025;1,250\n04/03/2025;1,250\n",
      "rowselect date-order=dmy decimal-mark=comma "
      "where=\"date(day) >= '2025-04-01' and price = 1.25\" select=day",
      "out.csv", "day\n03/04/2025\n" },
  { "json-renamed", "in.jsonl", EVENTS, "rowselect select=\"a, b as z, c\"", "out.jsonl",
      "{\"a\":1,\"z\":\"x\"}\n{\"a\":2,\"z\":\"y\",\"c\":1.10}\n" },
  { "late-field-has-a-column", "in.jsonl", EVENTS, "rowselect select=\"c, a\"", "out.csv",
      "c,a\n,1\n1.10,2\n" },
  { "late-field-chained", "in.jsonl", EVENTS,
      "rowselect select=\"c, a\" ! rowselect where=\"c is null\"", "out.jsonl",
      "{\"a\":1}\n" },
  { "bad-expression", "in.csv", ORDERS, "rowselect where=\"total >\"", "out.csv", NULL,
      GST_ROW_ERROR_SETTINGS, "\n  total >\n         ^" },
  { "bad-cell", "in.csv", ORDERS, "rowselect where=\"city > 1\"", "out.csv", NULL,
      GST_ROW_ERROR_VALUE, "in.csv, line 2, column \"city\": \"Oslo\" is not a number" },
  { "field-never-came", "in.jsonl", EVENTS, "rowselect select=d", "out.csv", NULL,
      GST_ROW_ERROR_COLUMN, "in.jsonl: no column \"d\"" },
};

static void
test_case (gconstpointer data)
{
  const Case *test = data;
  g_autoptr (GError) error = NULL;
  g_autofree char *output = NULL;

  test_write_file (test->from, test->input);
  test_launch (&error, "rowfilesrc location=%s ! %s ! rowfilesink location=%s",
      test->from, test->elements, test->to);
  test_assert_outcome (error, test->code, test->message);
  output = test_read_file (test->to);
  g_assert_cmpstr (output, ==, test->output);
}

int
main (int argc, char **argv)
{
  test_pipelines_init (&argc, &argv);
  test_add_each (test_add, "/rowselect/", cases, test_case);
  return g_test_run ();
}
