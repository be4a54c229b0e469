/* rowsrc and rowsink. */
#include "support/numbered.h"

#define STRINGS(...) ((const char *[]){ __VA_ARGS__, NULL })

static GstElement *
make_pipeline (const char *link)
{
  return test_parse ("rowsrc name=src %s rowsink name=out", link);
}

static void
assert_ends (GstElement *pipeline, GstMessageType type)
{
  g_autoptr (GstMessage) message = gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (pipeline),
      GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);

  g_assert_cmpint (GST_MESSAGE_TYPE (message), ==, type);
}

static void
test_named_cells (gconstpointer link)
{
  g_autoptr (TestPipeline) pipeline = make_pipeline (link);
  GstRowSrc *src = test_get (pipeline, "src");
  GstRowSink *sink = test_start (pipeline);

  g_assert_true (gst_row_src_push_row (src, STRINGS ("a", "b"), STRINGS ("1", NULL), 2));
  test_assert_pull (sink, 10, "1|<null>\n");
  g_assert_true (gst_row_src_push_row (src, STRINGS ("c", "b"), STRINGS ("3", ""), 2));
  gst_row_src_end_of_stream (src);
  g_assert_false (gst_row_src_push_row (src, STRINGS ("a"), STRINGS ("late"), 1));

  test_assert_pull (sink, 10, "<absent>||3\n");
  test_assert_pull (sink, 10, NULL);
  test_assert_pull (sink, 10, NULL);
  assert_ends (pipeline, GST_MESSAGE_EOS);
}

static void
test_nul_bytes (gconstpointer link)
{
  g_autoptr (TestPipeline) pipeline = make_pipeline (link);
  g_autoptr (GBytes) given = g_bytes_new_static ("a\0b", 3);
  g_autoptr (GstRowBatch) batch = NULL;
  g_autoptr (GBytes) taken = NULL;

  gst_row_src_push_row_bytes (
      test_get (pipeline, "src"), STRINGS ("a", "b"), (GBytes *[]){ given, NULL }, 2);
  batch = gst_row_sink_pull (test_start (pipeline), 1, NULL, NULL);
  taken = gst_row_batch_dup_bytes (batch, 0, 0);

  g_assert_true (g_bytes_equal (taken, given));
  g_assert_cmpint (gst_row_batch_get_kind (batch, 0, 1), ==, GST_ROW_CELL_KIND_NULL);
}

static void
test_only_columns (gconstpointer link)
{
  g_autoptr (TestPipeline) pipeline = make_pipeline (link);
  g_autoptr (GstRowBatch) batch = NULL;
  GstRowSchema *schema;

  gst_row_src_set_columns (test_get (pipeline, "src"), STRINGS ("a", "b"),
      (GstRowColumnType[]){ GST_ROW_COLUMN_TYPE_DATE }, 1);
  gst_row_src_end_of_stream (test_get (pipeline, "src"));
  batch = gst_row_sink_pull (test_start (pipeline), 1, NULL, NULL);
  schema = gst_row_batch_get_schema (batch);

  g_assert_cmpuint (gst_row_batch_get_n_rows (batch), ==, 0);
  g_assert_cmpstr (gst_row_schema_get_column_name (schema, 1), ==, "b");
  g_assert_cmpint (
      gst_row_schema_get_column_type (schema, 0), ==, GST_ROW_COLUMN_TYPE_DATE);
  test_assert_pull (test_get (pipeline, "out"), 1, NULL);
}

static void
test_signals (gconstpointer link)
{
  g_autoptr (TestPipeline) pipeline = make_pipeline (link);
  g_autoptr (GstRowBatch) batch = NULL;
  g_autoptr (GstRowBatch) after_end = NULL;
  g_autofree char *cell = NULL;
  GstRowSrc *src = test_get (pipeline, "src");
  GstRowSink *sink = test_start (pipeline);
  gboolean wants_more = FALSE;

  g_signal_emit_by_name (src, "set-columns", STRINGS ("a", "b"));
  g_signal_emit_by_name (src, "push-row", NULL, STRINGS ("1", "2"), &wants_more);
  g_signal_emit_by_name (src, "end-of-stream");
  g_signal_emit_by_name (sink, "pull", 5, NULL, &batch);
  g_signal_emit_by_name (sink, "pull", 5, NULL, &after_end);

  g_assert_true (wants_more);
  g_assert_cmpstr (cell = gst_row_batch_dup_text (batch, 0, 1), ==, "2");
  g_assert_null (after_end);
}

static void
test_failure (gconstpointer link)
{
  g_autoptr (TestPipeline) pipeline = make_pipeline (link);
  g_autoptr (GError) error = NULL;

  gst_row_src_push_row (test_get (pipeline, "src"), STRINGS ("a"), STRINGS ("1"), 1);
  g_signal_emit_by_name (test_get (pipeline, "src"), "fail", "out of paper");

  g_assert_cmpuint (test_count_rows (test_start (pipeline), 10, &error), ==, 1);
  test_assert_error (error, FAILED, "out of paper");
  assert_ends (pipeline, GST_MESSAGE_ERROR);
}

static void
test_close (gconstpointer link)
{
  g_autoptr (TestPipeline) pipeline = make_pipeline (link);

  test_make_endless (pipeline, "src", "");
  test_assert_pull (test_start (pipeline), 2, "000000000\n000000001\n");
  g_signal_emit_by_name (test_get (pipeline, "out"), "close");

  assert_ends (pipeline, GST_MESSAGE_EOS);
  test_assert_pull (test_get (pipeline, "out"), 1, NULL);
}

static gpointer
give_slowly (gpointer src)
{
  for (guint i = 0; i < 2000; i++) {
    gst_row_src_push_row (src, STRINGS ("a"), STRINGS ("1"), 1);
    g_thread_yield ();
  }
  gst_row_src_end_of_stream (src);
  return NULL;
}

static void
test_other_thread (gconstpointer link)
{
  g_autoptr (TestPipeline) pipeline = make_pipeline (link);
  g_autoptr (GError) error = NULL;
  GstRowSink *sink = test_start (pipeline);
  GThread *giver = g_thread_new ("giver", give_slowly, test_get (pipeline, "src"));

  g_assert_cmpuint (test_count_rows (sink, 7, &error), ==, 2000);
  g_assert_no_error (error);
  g_thread_join (giver);
}

static void
test_restart_forgets (gconstpointer link)
{
  g_autoptr (TestPipeline) pipeline = make_pipeline (link);
  GstRowSrc *src = test_get (pipeline, "src");

  gst_row_src_push_row (src, STRINGS ("a"), STRINGS ("1"), 1);
  gst_row_src_push_row (src, STRINGS ("a"), STRINGS ("2"), 1);
  test_assert_pull (test_start (pipeline), 1, "1\n");
  gst_element_set_state (pipeline, GST_STATE_READY);

  gst_row_src_push_row (src, STRINGS ("b"), STRINGS ("3"), 1);
  test_assert_pull (test_start (pipeline), 5, "3\n");
}

static void
test_not_running (gconstpointer link)
{
  g_autoptr (TestPipeline) pipeline = make_pipeline (link);
  g_autoptr (GError) error = NULL;

  g_assert_null (gst_row_sink_pull (test_get (pipeline, "out"), 1, NULL, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

/* Gives the rows of a file, whose pipeline is gone before they are used. */
static gboolean
push_file (GstElement *pipeline, const char *name, const char *text, const char *options)
{
  g_autoptr (TestPipeline) reading =
      test_parse ("rowfilesrc location=%s %s ! rowsink name=out", name, options);
  g_autoptr (GstRowBatch) batch = NULL;
  gboolean wants_more;

  test_write_file (name, text);
  batch = gst_row_sink_pull (test_start (reading), 100, NULL, NULL);
  g_signal_emit_by_name (test_get (pipeline, "src"), "push-batch", batch, &wants_more);
  return wants_more;
}

static void
test_batches (gconstpointer link)
{
  g_autoptr (TestPipeline) pipeline = make_pipeline (link);
  g_autoptr (GError) error = NULL;
  GstRowSink *sink;

  g_assert_true (push_file (pipeline, "a.csv", "a,b\n1,2\n3,4\n", ""));
  gst_row_src_push_row (test_get (pipeline, "src"), NULL, STRINGS ("5", "6"), 2);
  g_assert_true (push_file (pipeline, "b.csv", "a,b\n7,8\n", ""));
  g_assert_true (push_file (pipeline, "c.jsonl", "{\"b\":1.0,\"a\":\"\\\"\"}\n", ""));
  g_assert_false (push_file (pipeline, "d.csv", "a,c\n1,2\n", ""));

  sink = test_start (pipeline);
  test_assert_pull (sink, 1, "1|2\n");
  test_assert_pull (sink, 10, "3|4\n");
  test_assert_pull (sink, 10, "5|6\n");
  test_assert_pull (sink, 10, "7|8\n");
  test_assert_pull (sink, 10, "\"|#1.0\n");
  g_assert_cmpuint (test_count_rows (sink, 10, &error), ==, 0);
  test_assert_error (error, COLUMN, "no column \"c\"");
}

static void
test_batch_of_other_type (gconstpointer link)
{
  g_autoptr (TestPipeline) pipeline = make_pipeline (link);
  g_autoptr (GError) error = NULL;

  g_assert_true (push_file (pipeline, "a.csv", "a\n1\n", "column-types=integer"));
  g_assert_false (push_file (pipeline, "b.csv", "a\nx\n", "column-types=text"));
  g_assert_cmpuint (test_count_rows (test_start (pipeline), 10, &error), ==, 1);
  test_assert_error (error, COLUMN, "its type is integer, but the application gave text");
}

static void
count_signal (guint *count)
{
  ++*count;
}

static void
test_enough_data (gconstpointer unused)
{
  g_autoptr (TestPipeline) pipeline = make_pipeline ("max-rows=3 !");
  GstRowSrc *src = test_get (pipeline, "src");
  guint n_signals = 0;

  g_signal_connect_swapped (src, "enough-data", G_CALLBACK (count_signal), &n_signals);
  for (guint i = 1; i <= 4; i++) {
    g_assert_true (gst_row_src_push_row (src, STRINGS ("a"), STRINGS ("1"), 1));
    g_assert_cmpuint (n_signals, ==, MAX (i, 2) - 2);
  }
  test_assert_pull (test_start (pipeline), 10, "1\n1\n1\n1\n");
  push_file (pipeline, "a.csv", "a\n1\n2\n", "");
  g_assert_cmpuint (n_signals, ==, 2);
  push_file (pipeline, "a.csv", "a\n3\n", "");
  g_assert_cmpuint (n_signals, ==, 3);
}

typedef struct {
  const char *name;
  const char *const *names, *const *cells;
  GstRowError code;
  const char *message;
} BadRow;

static const BadRow bad_rows[] = {
  { "too-few-cells", NULL, STRINGS ("1"), GST_ROW_ERROR_FORMAT, "1 cells for 2 columns" },
  { "unknown-name", STRINGS ("c"), STRINGS ("1"), GST_ROW_ERROR_COLUMN,
      "no column \"c\"" },
  { "not-utf8", NULL, STRINGS ("1", "caf\xe9"), GST_ROW_ERROR_ENCODING,
      "cell 2 of a row: the application gave text that is not UTF-8: byte 4 is 0xE9" },
  { "name-not-utf8", STRINGS ("\xe9"), STRINGS ("1"), GST_ROW_ERROR_ENCODING,
      "not UTF-8" },
};

static void
test_bad_row (gconstpointer data)
{
  const BadRow *test = data;
  g_autoptr (TestPipeline) pipeline = make_pipeline ("!");
  g_autoptr (GError) error = NULL;
  GstRowSrc *src = test_get (pipeline, "src");

  gst_row_src_set_columns (src, STRINGS ("a", "b"), NULL, 0);
  g_assert_true (gst_row_src_push_row (src, NULL, STRINGS ("1", "\u00e9"), 2));
  g_assert_false (gst_row_src_push_row (
      src, test->names, test->cells, g_strv_length ((GStrv) test->cells)));

  g_assert_cmpuint (test_count_rows (test_start (pipeline), 10, &error), ==, 1);
  g_assert_error (error, GST_ROW_ERROR, (int) test->code);
  test_assert_contains (error->message, test->message);
}

int
main (int argc, char **argv)
{
  test_pipelines_init (&argc, &argv);
  test_add_for_each_link ("/application/named-cells", test_named_cells);
  test_add_for_each_link ("/application/nul-bytes", test_nul_bytes);
  test_add_for_each_link ("/application/only-columns", test_only_columns);
  test_add_for_each_link ("/application/signals", test_signals);
  test_add_for_each_link ("/application/failure", test_failure);
  test_add_for_each_link ("/application/close", test_close);
  test_add_for_each_link ("/application/other-thread", test_other_thread);
  test_add_for_each_link ("/application/restart-forgets", test_restart_forgets);
  test_add_for_each_link ("/application/not-running", test_not_running);
  test_add_for_each_link ("/application/batches", test_batches);
  test_add_for_each_link ("/application/batch-of-other-type", test_batch_of_other_type);
  test_add ("/application/enough-data", NULL, test_enough_data);
  for (const BadRow *test = bad_rows; test < bad_rows + G_N_ELEMENTS (bad_rows); test++) {
    g_autofree char *path = g_strconcat ("/application/bad-row/", test->name, NULL);

    test_add (path, test, test_bad_row);
  }
  return g_test_run ();
}
