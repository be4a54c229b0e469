#include "row/keyer.h"

#include "base/setting-parse.h"
#include "support/rows.h"

#define MATCH GST_ROW_BLANK_KEYS_MATCH
#define SKIP GST_ROW_BLANK_KEYS_SKIP

typedef struct {
  const char *name;
  const char *on;
  GstRowKeyOptions options;
  const char *csv;
  /* For each row, how its key compares with the one before: < = or >, and - if skipped.
   */
  const char *order;
  GstRowError code;
  const char *message;
} Case;

static const Case cases[] = {
  { "byte-order", "a", { 0 }, "a\n\"\"\n10\n9\nZ\na\naa\n\u00e9\n\uffee\n\U0001f600\n",
      ".<<<<<<<<" },
  { "quoting-does-not-count", "a", { 0 }, "a\n\"5\"\" disk\"\n5\" disk\nx\n\"x\"\n",
      ".=<=" },
  { "past-the-head", "a", { 0 },
      "a\n0123456789abcde\n0123456789abcdef\n0123456789abcdefg\n0123456789abcdefg\n"
      "0123456789abcdefgz\n0123456789abcdefh\n0123456789abcdefa\n",
      ".<<=<<>" },
  { "parts-stay-apart", "a,b", { 0 }, "a,b\n,abc\na,bc\na,bc\nab,c\nabc,\n", ".<=<<" },
  { "parts-in-the-given-order", "b,a", { 0 }, "a,b\n2,1\n1,2\n", ".<" },
  { "null-before-empty", "a", { .null_keys = MATCH }, "a\nNULL\nNULL\n\"\"\n", ".=<" },
  { "null-skipped", "a", { .null_keys = SKIP }, "a\n\"\"\nNULL\n", ".-" },
  { "null-part-skipped", "a,b", { .null_keys = SKIP }, "a,b\n1,\n1,NULL\nNULL,1\n",
      ".--" },
  { "null-part-first", "a,b", { .null_keys = MATCH }, "a,b\nNULL,z\n,NULL\n\"\",\n",
      ".<<" },
  { "empty-skipped", "a", { .empty_keys = SKIP, .null_keys = SKIP }, "a\nx\n\"\"\n",
      ".-" },
  { "empty-equals-null", "a", { .empty_keys = SKIP, .null_keys = MATCH },
      "a\nNULL\n\"\"\n", ".=" },
  { "spaces-count", "a", { 0 }, "a\n x\nx\nx \n", ".<<" },
  { "trim", "a", { .trim = TRUE }, "a\n x\nx\t\n\u00a0x\u2003\nx y\n", ".==<" },
  { "trimmed-to-nothing", "a", { .trim = TRUE, .empty_keys = SKIP, .null_keys = SKIP },
      "a,b\nx,1\n  ,1\n", ".-" },
  { "case-folding", "a", { .ignore_case = TRUE },
      "a\nab\nAB\nStra\u00dfe\nSTRASSE\n\u03a3\n\u03c2\n", ".=<=<=" },
  { "numbers", "a", { "number" },
      "a\n-10\n-2\n0\n-0.0\n7\n007\n7.0\n10\n12345678901234567890123\n"
      "12345678901234567890124\n",
      ".<<=<==<<<" },
  { "empty-number-is-null", "a", { "number", .null_keys = SKIP }, "a\n1\n\"\"\n", ".-" },
  { "dates", "a", { "date" }, "a\n2025-03-01\n2025-03-01T23:30:00-05:00\n2025-03-02\n",
      ".=<" },
  { "timestamps", "a", { "timestamp" },
      "a\n2025-03-01T12:00:00Z\n2025-03-01T13:00:00+01:00\n2025-03-01T08:00:00-05:00\n",
      ".=<" },
  { "type-for-each", "a,b", { "number,text" }, "a,b\n9,9\n10,10\n010,9\n", ".<<" },
  { "loose-name", "ID", { 0 }, " id ,b\n1,2\n2,1\n", ".<" },
  { "bad-number", "a", { "number" }, "a\n1\n2\nthree\n", ".<", GST_ROW_ERROR_VALUE,
      "test.csv, line 4, column \"a\": \"three\" is not a number" },
  { "bad-date", "a", { "date" }, "a\n2025-02-30\n", "", GST_ROW_ERROR_VALUE,
      "test.csv, line 2, column \"a\": \"2025-02-30\"" },
  { "unknown-column", "c", { 0 }, "a,b\n1,2\n", "", GST_ROW_ERROR_COLUMN,
      "\"a\", \"b\"" },
  { "unknown-type", "a", { "int" }, "a\n1\n", "", GST_ROW_ERROR_SETTINGS,
      "key-type=\"int\" is not a type" },
  { "too-many-types", "a", { "text,date" }, "a\n1\n", "", GST_ROW_ERROR_SETTINGS,
      "names 2 types for 1 keys" },
};

static char
describe_order (const GstRowKey *keys, guint row)
{
  int order;

  if (keys[row].is_skipped || row == 0)
    return keys[row].is_skipped ? '-' : '.';
  order = gst_row_key_compare (&keys[row - 1], &keys[row]);
  g_assert_cmpint (gst_row_key_equal (&keys[row - 1], &keys[row]), ==, order == 0);
  if (order == 0)
    g_assert_cmpuint (gst_row_key_hash (&keys[row - 1], gst_row_hash_seed ()), ==,
        gst_row_key_hash (&keys[row], gst_row_hash_seed ()));
  return "<=>"[CLAMP (order, -1, 1) + 1];
}

/* All rows in one batch. It locates those of the last piece. */
static GstRowBatch *
read_rows (const char *csv)
{
  g_autoptr (GstRowStream) rows = test_csv_stream_new (csv);
  g_autoptr (GError) error = NULL;
  GstRowBatch *all = NULL, *piece;

  while ((piece = gst_row_stream_next (rows, G_MAXUINT, NULL, &error)) != NULL) {
    if (all == NULL)
      all = gst_row_batch_new (piece->schema, NULL, strlen (csv));
    gst_row_batch_set_origin (all, &piece->origin);
    for (guint row = 0; row < piece->n_rows; row++)
      all->records[all->n_rows++] = piece->records[row];
    gst_row_batch_pin (all, piece);
    gst_row_batch_unref (piece);
  }
  g_assert_no_error (error);
  return all;
}

static void
test_case (gconstpointer data)
{
  const Case *test = data;
  g_autoptr (GError) error = NULL;
  g_auto (GStrv) names = gst_row_parse_names (test->on, "on", NULL);
  g_autoptr (GstRowBatch) batch = read_rows (test->csv);
  g_autoptr (GstRowKeyer) keyer =
      gst_row_keyer_new ((const char *const *) names, &test->options, &error);
  g_autoptr (GString) order = g_string_new (NULL);

  if (keyer != NULL && gst_row_keyer_read (keyer, batch, &error)) {
    for (guint row = 0; row < keyer->n_good_rows; row++)
      g_string_append_c (order, describe_order (keyer->keys, row));
    gst_row_keyer_check_rows (keyer, &error);
  }

  g_assert_cmpstr (order->str, ==, test->order);
  if (test->message == NULL) {
    g_assert_no_error (error);
    return;
  }
  g_assert_error (error, GST_ROW_ERROR, (int) test->code);
  test_assert_contains (error->message, test->message);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (const Case *test = cases; test < cases + G_N_ELEMENTS (cases); test++) {
    g_autofree char *path = g_strconcat ("/keyer/", test->name, NULL);

    g_test_add_data_func (path, test, test_case);
  }
  return g_test_run ();
}
