/* Joins of real exports, whose sizes are known from other tools. */
#include "support/numbered.h"

#define AIRPORTS "ourairports/runways.csv", "ourairports/airport-frequencies.csv"
#define CHINOOK "chinook/invoices.csv", "chinook/customers.csv"

typedef struct {
  const char *name;
  const char *left, *right;
  const char *join;
  guint n_rows;
  const char *disorder;
} Case;

static const Case cases[] = {
  { "merge", AIRPORTS, "mergejoin on=airport_ident", 49403 },
  { "merge-outer", AIRPORTS, "mergejoin on=airport_ident how=outer", 82288 },
  { "hash-outer", AIRPORTS, "hashjoin on=airport_ident how=outer", 82288 },
  { "hash-outer-on-disk", AIRPORTS,
      "hashjoin on=airport_ident how=outer memory-limit=256K", 82288 },
  { "runways-alone", AIRPORTS, "mergejoin on=airport_ident how=left-anti", 32437 },
  { "frequencies-alone", AIRPORTS, "hashjoin on=airport_ident how=right-anti", 448 },
  { "numbers", CHINOOK, "mergejoin on=CustomerId key-type=number", 412 },
  { "numbers-by-default", CHINOOK, "mergejoin on=CustomerId", 412 },
  { "numbers-as-text", CHINOOK, "mergejoin on=CustomerId key-type=text",
      .disorder =
          "\"10\" comes after \"9\".\nThese keys look like numbers: set key-type=number" },
};

static void
test_case (gconstpointer data)
{
  const Case *test = data;
  g_autofree char *left = test_find_data (test->left);
  g_autofree char *right = test_find_data (test->right);
  g_autoptr (GError) error = NULL;
  g_autoptr (TestPipeline) reader = NULL;

  if (left == NULL || right == NULL)
    return;
  test_launch (&error,
      "%s name=j ! csvenc ! filesink location=out.csv "
      "filesrc location=\"%s\" ! csvdec ! j.left filesrc location=\"%s\" ! csvdec ! j.right",
      test->join, left, right);
  if (test->disorder != NULL) {
    test_assert_error (error, ORDER, test->disorder);
    return;
  }
  g_assert_no_error (error);

  reader = test_parse ("filesrc location=out.csv ! csvdec ! rowsink name=out");
  g_assert_cmpuint (
      test_count_rows (test_start (reader), 5000, &error), ==, test->n_rows);
  g_assert_no_error (error);
}

int
main (int argc, char **argv)
{
  test_pipelines_init (&argc, &argv);
  for (const Case *test = cases; test < cases + G_N_ELEMENTS (cases); test++) {
    g_autofree char *path = g_strconcat ("/real-joins/", test->name, NULL);

    test_add (path, test, test_case);
  }
  return g_test_run ();
}
