/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A job's rows, statistics, warnings and first error are the same for any number of
 * threads, and the same as when nothing is done on the pool. */
#include "stream/parallel-map.h"
#include "support/pipeline.h"

/* About ten pieces. */
#define N_ROWS 24000
/* A merge ends among the last rows of one side. The empty rows that were fetched beyond
 * that point count too, and through a queue their number depends on timing. */
#define N_LAST_ROWS_WITHOUT_EMPTY_ONES 500

typedef enum {
  PLAIN,
  QUOTED, /* with line breaks that look like the ends of rows, and empty rows */
  SHORT,  /* more rows in a piece than one request takes */
  WIDE,
  JSON,
} Shape;

typedef struct {
  const char *name;
  Shape shape;
  const char *operation;
  const char *oddity;  /* a line that stands twice late in the left input, or NULL */
  const char *outcome; /* is part of what the run says */
  const char *left;    /* elements between the left decoder and the operation, or NULL */
} Case;

#define HASH "hashjoin name=j on=k overlap=suffix "
#define MERGE "mergejoin name=j on=k overlap=suffix key-type=number "
#define RANGES \
  "hashjoin name=j overlap=suffix condition=\"left.k between right.k - 1 and right.k\" "

static const Case cases[] = {
  { "hash", PLAIN, HASH, NULL, "ended" },
  { "hash-outer", QUOTED, HASH "how=outer indicator=side", NULL, "ended" },
  { "hash-left-held", SHORT, HASH "build=left how=left-anti", NULL, "ended" },
  { "hash-condition", PLAIN, HASH "condition=\"left.v < right.v\"", NULL, "ended" },
  { "hash-on-disk", PLAIN, HASH "memory-limit=1M", NULL, "ended" },
  { "hash-selected", WIDE, HASH "select=k,right.c9,left.v how=right", NULL, "ended" },
  { "hash-json", JSON, HASH "how=left", "{\"k\":\"late\",\"new\":1}", "\"new\"" },
  { "hash-repeat", PLAIN, HASH "validate=many-to-one", NULL, "more than once" },
  { "hash-limit", PLAIN, HASH "limit=15000", NULL, "ended" },
  { "hash-asof", SHORT,
      "hashjoin name=j asof=k direction=nearest how=outer overlap=suffix", NULL,
      "ended" },
  { "hash-bad-asof", SHORT, "hashjoin name=j asof=k overlap=suffix", "x,1",
      "line 18002" },
  { "hash-ranges", PLAIN, RANGES, NULL, "ended" },
  { "hash-ranges-on-disk", PLAIN, RANGES "memory-limit=2M", NULL, "ended" },
  { "merge-asof", SHORT, MERGE "asof=k tolerance=1 how=outer", NULL, "ended" },
  { "merge", PLAIN, MERGE "how=outer", NULL, "ended" },
  { "merge-quoted", QUOTED, MERGE, NULL, "ended" },
  { "merge-json", JSON, MERGE, NULL, "ended" },
  { "merge-disorder", PLAIN, MERGE, "1,x", "line 18002" },
  { "long-row", PLAIN, HASH, "", "ended" },
  { "too-many-cells", QUOTED, HASH, "1,2,3", "too many cells" },
  { "open-quote", PLAIN, HASH, "1,\"x\" y", "line 18002" },
  { "bad-byte", PLAIN, HASH "build=left", "1,\xff", "line 18002" },
  { "bad-key", SHORT, HASH "key-type=number", "x,1", "line 18002" },
  { "bad-json", JSON, MERGE, "{\"k\":}", "line 18001" },
  { "where", QUOTED, HASH, NULL, "ended", "rowselect where=\"k < 3000 or k > 9000\"" },
  { "where-bad", SHORT, HASH, "x,1", "line 18002", "rowselect where=\"k > 500\"" },
  { "where-late-mark", SHORT, HASH, "100,\"1,5\"", "ended", "rowselect where=\"v > 1\"" },
  { "computed", PLAIN, HASH, NULL, "ended",
      "rowselect where=\"k > 500\" select=\"k + 1 as k, upper(v) as v\"" },
  { "computed-bad", SHORT, HASH, "x,1", "line 18002", "rowselect select=\"k * 2 as k\"" },
  { "computed-long", PLAIN, HASH, "", "ended",
      "rowselect select=\"k, v || v || v || v || v || v || v || v || v as v\"" },
  { "picked-json", JSON, HASH "how=left", "{\"k\":\"late\",\"new\":1}", "\"new\"",
      "rowselect select=\"*, k as j\"" },
  { "merge-computed", PLAIN,
      MERGE "! rowselect where=\"k > 700\" select=\"k - 1 as j, v\"", NULL, "ended" },
  { "merge-first-rows", PLAIN, MERGE "! rowselect select=\"k - 1 as j\" limit=24000",
      NULL, "ended" },
};

static void
append_row (GString *text, Shape shape, guint row, guint key, GRand *dice)
{
  guint32 value = g_rand_int (dice);

  if (shape == JSON)
    g_string_append_printf (
        text, "{\"k\":%u,\"v\":\"%u, and some more text\"}\n", key, value);
  else if (shape == SHORT)
    g_string_append_printf (text, "%u,%016u\n", key, value);
  else if (shape == WIDE)
    g_string_append_printf (text,
        value % 9       ? "%u,%u,2,3,4,5,6,7,8,nine,10,11,12,13\n"
            : value % 2 ? "%u,%u\n"
                        : "%u,%u,,,,,,,,\"9\"\n",
        key, value);
  else if (shape == QUOTED && value % 3 == 0)
    g_string_append_printf (text,
        "%u,\"%u\n1,a line \"\"within\"\"\n2,and another\n\"\r\n%s", key, value,
        value % 5 == 0 && row < N_ROWS - N_LAST_ROWS_WITHOUT_EMPTY_ONES ? ",\n" : "");
  else
    g_string_append_printf (
        text, "%u,%u and some more text to fill the row\n", key, value);
}

/* Keys ascend, and some repeat or are missing. */
static void
write_input (const char *name, Shape shape, const char *oddity, guint32 seed)
{
  g_autoptr (GRand) dice = g_rand_new_with_seed (seed);
  g_autoptr (GString) text = g_string_new (shape == JSON ? ""
          : shape == WIDE ? "k,v,c2,c3,c4,c5,c6,c7,c8,c9,c10,c11,c12,c13\n"
                          : "k,v\n");
  g_autofree char *long_cell = g_strnfill (300 << 10, 'x');
  guint key = 100;

  for (guint row = 0; row < N_ROWS; row++) {
    if (oddity != NULL && (row == 18000 || row == 21000))
      g_string_append_printf (
          text, "%s%s\n", *oddity ? oddity : "100,", *oddity ? "" : long_cell);
    append_row (text, shape, row, key += g_rand_int_range (dice, 0, 3), dice);
  }
  test_write_file (name, text->str);
}

static void
await_end (GString *outcome, GstElement *pipeline)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);

  for (;;) {
    g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (bus, GST_CLOCK_TIME_NONE,
        GST_MESSAGE_WARNING | GST_MESSAGE_ERROR | GST_MESSAGE_EOS);
    g_autoptr (GError) said = NULL;

    if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS) {
      g_string_append (outcome, "ended\n");
      return;
    }
    (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR
            ? gst_message_parse_error
            : gst_message_parse_warning) (message, &said, NULL);
    g_string_append_printf (outcome, "%s\n", said->message);
    if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
      return;
  }
}

/* Without the pool, the inputs come through a queue, and the demand is not bulk. A
 * filesink that is stopped while it handles the EOS after an error drops what it has
 * buffered. */
static char *
run (const Case *test, gboolean uses_pool)
{
  const char *codec = test->shape == JSON ? "jsonl" : "csv";
  const char *link = uses_pool ? "" : "! queue";
  GString *outcome = g_string_new (NULL);
  g_autoptr (GstStructure) stats = NULL;
  g_autofree char *figures = NULL;
  g_autofree char *rows = NULL;
  GstElement *pipeline = test_parse (
      "%s ! %senc batch-size=%d ! filesink location=out buffer-mode=unbuffered "
      "filesrc location=left %s ! %sdec ! %s%sj.left "
      "filesrc location=right %s ! %sdec ! j.right",
      test->operation, codec, uses_pool ? 4096 : 1000, link, codec,
      test->left != NULL ? test->left : "", test->left != NULL ? " ! " : "", link, codec);

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  await_end (outcome, pipeline);
  g_object_get (test_get (pipeline, "j"), "stats", &stats, NULL);
  test_pipeline_free (pipeline);

  figures = gst_structure_to_string (stats);
  rows = test_read_file ("out");
  g_string_append_printf (outcome, "%s\n%s", figures, rows);
  return g_string_free (outcome, FALSE);
}

static void
assert_same_lines (const char *found, const char *expected)
{
  gsize start = 0, at = 0;

  for (; found[at] == expected[at] && found[at] != '\0'; at++)
    if (found[at] == '\n')
      start = at + 1;
  if (found[at] != expected[at])
    g_error ("found %.900s\nand not %.900s", found + start, expected + start);
}

static void
test_case (gconstpointer data)
{
#ifdef __SANITIZE_THREAD__
  static const char *const sizes[] = { "2", "8" };
#else
  static const char *const sizes[] = { "1", "2", "3", "8" };
#endif
  const Case *test = data;
  g_autofree char *expected = NULL;

  write_input ("left", test->shape, test->oddity, 1);
  write_input ("right", test->shape, NULL, 2);
  g_assert_true (gst_row_set_threads ("1", "the test", NULL));
  expected = run (test, FALSE);
  if (strstr (expected, test->outcome) == NULL)
    g_error ("found %.900s\nwithout %s", expected, test->outcome);

  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++) {
    g_autofree char *found = NULL;

    g_assert_true (gst_row_set_threads (sizes[i], "the test", NULL));
    found = run (test, TRUE);
    assert_same_lines (found, expected);
  }
}

/* Narrowing the held rows must not show: with a condition, they are held whole. */
static void
test_few_columns (gconstpointer unused)
{
  g_autofree char *narrow = NULL;
  g_autofree char *whole = NULL;

  write_input ("left", WIDE, NULL, 1);
  write_input ("right", WIDE, NULL, 2);
  narrow = run (&(Case){ "", WIDE, HASH "select=k,right.c9,right.v" }, TRUE);
  whole = run (&(Case){ "", WIDE,
                   HASH "select=k,right.c9,right.v condition=\"left.k is not null\"" },
      TRUE);
  g_assert_nonnull (strstr (narrow, ",\"9\","));
  assert_same_lines (narrow, whole);
}

int
main (int argc, char **argv)
{
  test_pipelines_init (&argc, &argv);
  test_add_each (test_add, "/threads/", cases, test_case);
  test_add ("/threads/few-columns", NULL, test_few_columns);
  return g_test_run ();
}
