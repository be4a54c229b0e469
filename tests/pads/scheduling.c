/* Row elements among GStreamer's own. What can race is run many times. */
#include <fcntl.h>
#include <glib-unix.h>
#include <glib/gstdio.h>
#include <sys/stat.h>

#include "support/numbered.h"

#define N_RACES 20
#define N_ROWS 20000

/* left.csv has twice the rows of right.csv, and each second one has a partner. */
#define LEFT "filesrc location=left.csv"
#define RIGHT " filesrc location=right.csv ! csvdec ! j.right "
#define JOIN " j.left mergejoin name=j on=k select=right.* "
#define OUT " csvenc ! filesink location=out.csv "
#define COPY " filesink location=copy.csv "
#define UNBOUNDED " queue max-size-buffers=0 max-size-bytes=0 max-size-time=0 "

typedef struct {
  const char *name;
  const char *line;
  const char *copied; /* the input that copy.csv has to equal */
} Layout;

/* Each writes the rows of right.csv to out.csv. */
static const Layout layouts[] = {
  { "plain", LEFT " ! csvdec !" JOIN "!" OUT RIGHT },
  { "queue-for-bytes", LEFT " ! queue ! csvdec !" JOIN "!" OUT RIGHT },
  { "queue-for-rows", LEFT " ! csvdec ! queue !" JOIN "! queue !" OUT RIGHT },
  { "queue-of-one", LEFT " ! csvdec ! queue max-size-buffers=1 !" JOIN "!" OUT RIGHT },
  { "queue-before-the-sink",
      LEFT " ! csvdec !" JOIN "! csvenc ! queue ! filesink location=out.csv" RIGHT },
  { "queue2", LEFT " ! queue2 ! csvdec ! queue2 !" JOIN "! queue2 !" OUT RIGHT },
  { "multiqueue", LEFT " ! csvdec ! multiqueue !" JOIN "!" OUT RIGHT },
  { "identity", LEFT " ! identity ! csvdec ! identity !" JOIN "! identity !" OUT RIGHT },
  { "caps", LEFT " ! csvdec ! application/x-rows !" JOIN "!" OUT RIGHT },
  { "odd-blocks", LEFT " blocksize=333 ! identity ! csvdec !" JOIN "!" OUT RIGHT },
  { "bins",
      "( " LEFT " ) ! csvdec ! j.left ( ( mergejoin name=j on=k select=right.* ) ) "
      "j. ! ( csvenc ) ! filesink location=out.csv" RIGHT },
  { "tee-of-bytes",
      LEFT " ! tee name=t ! queue ! csvdec !" JOIN "!" OUT RIGHT "t. ! queue !" COPY,
      "left.csv" },
  { "tee-of-rows",
      LEFT " ! csvdec ! tee name=t ! queue !" JOIN "!" OUT RIGHT
           "t. ! queue ! csvenc !" COPY,
      "left.csv" },
  { "tee-without-queues",
      LEFT " ! csvdec ! tee name=t !" JOIN "!" OUT RIGHT "t. ! csvenc !" COPY,
      "left.csv" },
  { "tee-after-the-join",
      LEFT " ! csvdec !" JOIN "! tee name=t ! queue !" OUT RIGHT
           "t. ! queue ! csvenc !" COPY,
      "right.csv" },
  { "tee-to-both-sides",
      "filesrc location=right.csv ! csvdec ! tee name=t !" UNBOUNDED "!" JOIN "!" OUT
      "t. !" UNBOUNDED "! j.right" },
  { "tee-beside-a-sort",
      LEFT " ! csvdec ! tee name=t ! queue ! rowsort on=k !" JOIN "!" OUT RIGHT
           "t. ! queue max-size-buffers=1 ! csvenc batch-size=10 !" COPY,
      "left.csv" },
  { "sorted-first",
      LEFT " ! csvdec ! queue ! rowsort on=k memory-limit=256K !" JOIN "!" OUT RIGHT },
  { "hash",
      LEFT " ! csvdec ! queue ! j.left hashjoin name=j on=k select=right.* !" OUT RIGHT },
};

static void
write_inputs (void)
{
  test_write_numbered ("left.csv", "l", 2 * N_ROWS, 1);
  test_write_numbered ("right.csv", "r", N_ROWS, 2);
}

static void
assert_same_files (const char *name, const char *other)
{
  g_autofree char *text = test_read_file (name);
  g_autofree char *expected = test_read_file (other);

  g_assert_cmpmem (text, strlen (text), expected, strlen (expected));
}

static void
assert_runs (const char *line)
{
  g_autoptr (GError) error = NULL;

  test_launch (&error, "%s", line);
  g_assert_no_error (error);
}

/* The same pipeline several times, so this tests restarts too. */
static void
test_layout (gconstpointer data)
{
  const Layout *test = data;
  g_autoptr (TestPipeline) pipeline = test_parse ("%s", test->line);

  write_inputs ();
  for (guint run = 0; run < 4; run++) {
    g_autoptr (GError) error = NULL;

    test_play (pipeline, &error);
    g_assert_no_error (error);
    gst_element_set_state (pipeline, run % 2 ? GST_STATE_NULL : GST_STATE_READY);
    assert_same_files ("out.csv", "right.csv");
    if (test->copied != NULL)
      assert_same_files ("copy.csv", test->copied);
  }
}

typedef struct {
  const char *name;
  const char *line;
  GstRowError code;
  const char *message;
} Mistake;

static const Mistake mistakes[] = {
  { "unlinked-input", LEFT " ! csvdec !" JOIN "!" OUT, GST_ROW_ERROR_SETTINGS,
      "j:right is not linked" },
  { "unlinked-output", LEFT " ! csvdec !" JOIN RIGHT, GST_ROW_ERROR_FAILED,
      "not-linked" },
  { "no-decoder", LEFT " !" JOIN "!" OUT RIGHT, GST_ROW_ERROR_SETTINGS, "Put csvdec" },
  { "no-encoder", LEFT " ! csvdec !" JOIN "! filesink location=out.csv" RIGHT,
      GST_ROW_ERROR_SETTINGS, "csvenc" },
  { "early-error", "filesrc location=bad.csv ! csvdec !" JOIN "!" OUT RIGHT,
      GST_ROW_ERROR_FORMAT, "bad.csv, line 2" },
  { "early-error-behind-queues",
      "filesrc location=bad.csv ! queue ! csvdec ! queue !" JOIN "! queue !" OUT RIGHT,
      GST_ROW_ERROR_FORMAT, "bad.csv, line 2" },
  { "source-ends-early", LEFT " num-buffers=2 ! queue ! csvdec !" JOIN "!" OUT RIGHT,
      GST_ROW_ERROR_INCOMPLETE, "left.csv: reading stopped after 8192 of" },
  /* A queue before identity may pass on a later buffer, which is a gap and not an end. */
  { "rows-end-early",
      LEFT " ! csvdec ! identity eos-after=2 ! queue !" JOIN "!" OUT RIGHT,
      GST_ROW_ERROR_INCOMPLETE, "j:left was cut off" },
};

/* filesink unmaps memory that it has failed to map. */
static gboolean
is_fatal (const char *domain, GLogLevelFlags level, const char *message, gpointer data)
{
  return !g_str_has_prefix (message, "gst_memory_unmap:");
}

static void
log_if_fatal (
    const char *domain, GLogLevelFlags level, const char *message, gpointer data)
{
  if (is_fatal (domain, level, message, data))
    g_log_default_handler (domain, level, message, data);
}

static void
test_mistake (gconstpointer data)
{
  const Mistake *test = data;

  write_inputs ();
  test_write_file ("bad.csv", "k\n\"0\n");
  g_test_log_set_fatal_handler (is_fatal, NULL);
  for (guint run = 0; run < N_RACES; run++) {
    g_autoptr (GError) error = NULL;

    test_launch (&error, "%s", test->line);
    g_assert_error (error, GST_ROW_ERROR, (int) test->code);
    test_assert_contains (error->message, test->message);
  }
}

/* A join that needs no more rows must not cut off its sibling. */
static void
test_tee_outlives_limit (gconstpointer branch)
{
  g_autofree char *line = g_strconcat (branch, JOIN "limit=1 !" OUT RIGHT, NULL);

  write_inputs ();
  for (guint run = 0; run < N_RACES; run++) {
    assert_runs (line);
    test_assert_file ("out.csv", "k,r\n000000000,0\n");
    assert_same_files ("copy.csv", "left.csv");
  }
}

static gpointer
copy_to_fifo (gpointer name)
{
  g_autofree char *text = test_read_file (name);
  FILE *fifo = g_fopen ("fifo", "w");

  g_assert_cmpint (fputs (text, fifo), >=, 0);
  g_assert_no_errno (fclose (fifo));
  return NULL;
}

static void
test_fifo (gconstpointer data)
{
  test_write_numbered ("right.csv", "r", N_ROWS / 4, 2);
  g_assert_no_errno (mkfifo ("fifo", 0600));
  for (guint run = 0; run < N_RACES; run++) {
    GThread *writer = g_thread_new ("writer", copy_to_fifo, "right.csv");

    assert_runs ("filesrc location=fifo ! csvdec !" JOIN "!" OUT RIGHT);
    g_thread_join (writer);
    assert_same_files ("out.csv", "right.csv");
  }
}

static void
test_descriptors (gconstpointer input)
{
  gboolean is_fifo = g_str_equal (input, "fifo");
  g_autofree char *line = NULL;
  GThread *writer = NULL;
  int in, out = g_creat ("out.csv", 0600);

  write_inputs ();
  g_assert_no_errno (mkfifo ("fifo", 0600));
  if (is_fifo)
    writer = g_thread_new ("writer", copy_to_fifo, "left.csv");
  in = g_open (input, O_RDONLY, 0);
  line = g_strdup_printf ("fdsrc fd=%d ! csvdec !" JOIN
                          "check-order=all ! csvenc ! fdsink fd=%d" RIGHT,
      in, out);

  assert_runs (line);
  assert_same_files ("out.csv", "right.csv");
  if (is_fifo)
    g_thread_join (writer);
  g_close (in, NULL);
  g_close (out, NULL);
}

/* The rows that there are come at once, and the wait for more can be stopped. */
static void
test_idle_pipe (gconstpointer data)
{
  static const char start[] = "k,l\n000000000,a\n000000002,b\n0000";

  test_write_numbered ("right.csv", "r", 10, 2);
  for (guint run = 0; run < N_RACES; run++) {
    GstElement *pipeline;
    int ends[2];

    g_assert_true (g_unix_open_pipe (ends, FD_CLOEXEC, NULL));
    g_assert_cmpint (write (ends[1], start, strlen (start)), ==, strlen (start));
    pipeline = test_parse ("fdsrc fd=%d ! csvdec !" JOIN "! %s rowsink name=out" RIGHT,
        ends[0], run % 2 ? "queue !" : "");
    test_assert_pull (test_start (pipeline), GST_ROW_BULK_DEMAND, "000000000|0\n");
    test_pipeline_free (pipeline);
    g_close (ends[0], NULL);
    g_close (ends[1], NULL);
  }
}

static void
test_good_rows_before_error (gconstpointer link)
{
  test_write_file ("bad.csv", "k\n1\n2\n3\n4,5\n");
  for (guint run = 0; run < N_RACES; run++) {
    g_autoptr (GError) error = NULL;
    g_autoptr (TestPipeline) pipeline = test_parse (
        "filesrc location=bad.csv ! csvdec %s rowsink name=out", (const char *) link);

    g_assert_cmpuint (
        test_count_rows (test_start (pipeline), run % 2 ? 1 : 5000, &error), ==, 3);
    test_assert_error (error, FORMAT, "bad.csv, line 5");
  }
}

static GstPadProbeReturn
log_data (GstPad *pad, GstPadProbeInfo *info, gpointer log)
{
  g_string_append_printf (log, "%s ",
      GST_IS_EVENT (info->data) ? GST_EVENT_TYPE_NAME (info->data) : "buffer");
  return GST_PAD_PROBE_OK;
}

static void
test_events (gconstpointer data)
{
  g_autoptr (GString) log = g_string_new (NULL);
  g_autoptr (TestPipeline) pipeline =
      test_parse (LEFT " ! csvdec !" JOIN "! fakesink name=sink" RIGHT);
  g_autoptr (GstPad) pad =
      gst_element_get_static_pad (test_get (pipeline, "sink"), "sink");

  test_write_file ("left.csv", "k\n1\n");
  test_write_file ("right.csv", "k\n1\n");
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_DATA_DOWNSTREAM, log_data, log, NULL);
  g_assert_true (test_play (pipeline, NULL));

  g_assert_cmpstr (
      log->str, ==, "stream-start caps segment buffer custom-downstream eos ");
  g_assert_false (
      gst_element_seek_simple (pipeline, GST_FORMAT_BYTES, GST_SEEK_FLAG_FLUSH, 0));
}

/* Rows have a size, so a queue that only counts bytes holds its source back. */
static void
test_queue_fills (gconstpointer data)
{
  g_autoptr (TestPipeline) pipeline = test_parse (
      "rowsrc name=src ! queue name=q max-size-buffers=0 max-size-bytes=200000 ! rowsink name=out");
  guint level = 0;

  test_make_endless (pipeline, "src", "");
  test_assert_pull (test_start (pipeline), 1, "000000000\n");
  for (; level < 200000; g_usleep (200))
    g_object_get (test_get (pipeline, "q"), "current-level-bytes", &level, NULL);
  g_assert_cmpuint (test_count_given (pipeline, "src"), <, 50000);
}

int
main (int argc, char **argv)
{
  test_pipelines_init (&argc, &argv);
  g_log_set_handler (
      "GStreamer", G_LOG_LEVEL_CRITICAL | G_LOG_FLAG_FATAL, log_if_fatal, NULL);
  for (const Layout *test = layouts; test < layouts + G_N_ELEMENTS (layouts); test++) {
    g_autofree char *path = g_strconcat ("/scheduling/layout/", test->name, NULL);

    test_add (path, test, test_layout);
  }
  for (const Mistake *test = mistakes; test < mistakes + G_N_ELEMENTS (mistakes);
       test++) {
    g_autofree char *path = g_strconcat ("/scheduling/mistake/", test->name, NULL);

    test_add (path, test, test_mistake);
  }
  test_add ("/scheduling/tee-outlives-limit/bytes",
      LEFT " ! tee name=t ! queue !" COPY "t. ! queue ! csvdec !",
      test_tee_outlives_limit);
  test_add ("/scheduling/tee-outlives-limit/rows",
      LEFT " ! csvdec ! tee name=t ! queue ! csvenc !" COPY "t. ! queue ! rowselect !",
      test_tee_outlives_limit);
  test_add ("/scheduling/fifo", NULL, test_fifo);
  test_add ("/scheduling/descriptors/file", "left.csv", test_descriptors);
  test_add ("/scheduling/descriptors/fifo", "fifo", test_descriptors);
  test_add ("/scheduling/idle-pipe", NULL, test_idle_pipe);
  test_add (
      "/scheduling/good-rows-before-error/pulled", "!", test_good_rows_before_error);
  test_add ("/scheduling/good-rows-before-error/pushed", "! queue !",
      test_good_rows_before_error);
  test_add ("/scheduling/events", NULL, test_events);
  test_add ("/scheduling/queue-fills", NULL, test_queue_fills);
  return g_test_run ();
}
