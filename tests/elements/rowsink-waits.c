/* Pulls that give up: rowsink's try_pull and pull_async. */
#include <glib/gstdio.h>
#include <sys/stat.h>

#include "support/numbered.h"

#define IDLE "rowsrc name=src %s rowsink name=out"

typedef struct {
  gboolean is_done;
  char *rows;
  GError *error;
} Outcome;

static char *
describe (GstRowBatch *taken)
{
  g_autoptr (GstRowBatch) batch = taken;
  GString *text;

  if (batch == NULL)
    return NULL;
  text = g_string_new (NULL);
  test_append_rows (text, batch);
  return g_string_free (text, FALSE);
}

static void
give (GstElement *pipeline, const char *cell)
{
  gst_row_src_push_row (
      test_get (pipeline, "src"), (const char *[]){ "k", NULL }, &cell, 1);
}

static void
assert_times_out (GstRowSink *sink, guint max_rows, GstClockTime timeout)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (gst_row_sink_try_pull (sink, max_rows, timeout, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT);
}

static void
assert_tries (GstRowSink *sink, guint max_rows, const char *rows)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *pulled =
      describe (gst_row_sink_try_pull (sink, max_rows, GST_CLOCK_TIME_NONE, &error));

  g_assert_no_error (error);
  g_assert_cmpstr (pulled, ==, rows);
}

static void
on_pulled (GObject *sink, GAsyncResult *result, gpointer data)
{
  Outcome *outcome = data;

  outcome->rows =
      describe (gst_row_sink_pull_finish (GST_ROW_SINK (sink), result, &outcome->error));
  outcome->is_done = TRUE;
}

/* Returns once the request has gone upstream. */
static void
begin (GstRowSink *sink, guint max_rows, GCancellable *cancellable, Outcome *outcome)
{
  *outcome = (Outcome){ FALSE };
  gst_row_sink_pull_async (sink, max_rows, cancellable, on_pulled, outcome);
  g_assert_false (outcome->is_done);
  g_main_context_iteration (NULL, FALSE);
}

static void
await (Outcome *outcome)
{
  while (!outcome->is_done)
    g_main_context_iteration (NULL, TRUE);
}

static void
assert_gets (Outcome *outcome, const char *rows)
{
  await (outcome);
  g_assert_no_error (outcome->error);
  g_assert_cmpstr (outcome->rows, ==, rows);
  g_free (outcome->rows);
}

static void
assert_cancelled (Outcome *outcome)
{
  await (outcome);
  g_assert_error (outcome->error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_clear_error (&outcome->error);
}

static void
test_time_out (gconstpointer link)
{
  g_autoptr (TestPipeline) pipeline = test_parse (IDLE, (char *) link);
  GstRowSink *sink = test_start (pipeline);
  GstRowBatch *batch;

  assert_times_out (sink, 5, 0);
  assert_times_out (sink, 5, GST_MSECOND);
  give (pipeline, "1");
  assert_tries (sink, 5, "1\n");
  assert_times_out (sink, 5, 0);
  give (pipeline, "2");
  test_assert_pull (sink, 5, "2\n");
  give (pipeline, "3");
  g_signal_emit_by_name (sink, "try-pull", 5, GST_CLOCK_TIME_NONE, &batch);
  g_assert_cmpuint (gst_row_batch_get_n_rows (batch), ==, 1);
  gst_row_batch_unref (batch);

  gst_row_src_end_of_stream (test_get (pipeline, "src"));
  assert_tries (sink, 5, NULL);
  test_assert_pull (sink, 5, NULL);
  test_assert_no_error_posted (pipeline);
}

static void
test_failure (gconstpointer link)
{
  g_autoptr (TestPipeline) pipeline = test_parse (IDLE, (char *) link);
  g_autoptr (GError) error = NULL;
  GstRowSink *sink = test_start (pipeline);

  assert_times_out (sink, 5, 0);
  give (pipeline, "1");
  gst_row_src_fail (test_get (pipeline, "src"), "out of paper");
  assert_tries (sink, 5, "1\n");
  g_assert_null (gst_row_sink_try_pull (sink, 5, GST_CLOCK_TIME_NONE, &error));
  test_assert_error (error, FAILED, "out of paper");
}

static void
test_cancel_loses_nothing (gconstpointer link)
{
  g_autoptr (TestPipeline) pipeline = test_parse (IDLE, (char *) link);
  g_autoptr (GCancellable) early = g_cancellable_new ();
  g_autoptr (GCancellable) late = g_cancellable_new ();
  GstRowSink *sink = test_start (pipeline);
  Outcome outcome;

  begin (sink, 5, early, &outcome);
  g_cancellable_cancel (early);
  assert_cancelled (&outcome);

  /* Here the row is ready, and only the callback has yet to run. */
  begin (sink, 5, late, &outcome);
  give (pipeline, "1");
  while (!g_main_context_pending (NULL))
    g_usleep (200);
  g_cancellable_cancel (late);
  assert_cancelled (&outcome);

  begin (sink, 5, NULL, &outcome);
  assert_gets (&outcome, "1\n");
  begin (sink, 5, NULL, &outcome);
  gst_row_src_end_of_stream (test_get (pipeline, "src"));
  assert_gets (&outcome, NULL);
}

static void
test_cancel_blocking (gconstpointer link)
{
  g_autoptr (TestPipeline) pipeline = test_parse (IDLE, (char *) link);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (GError) error = NULL;
  GstRowSink *sink;

  g_signal_connect_swapped (test_get (pipeline, "src"), "need-rows",
      G_CALLBACK (g_cancellable_cancel), cancellable);
  sink = test_start (pipeline);
  assert_times_out (sink, 5, 0);
  g_assert_null (gst_row_sink_pull (sink, 5, cancellable, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  gst_element_set_state (pipeline, GST_STATE_NULL);
}

static void
test_stop (gconstpointer link)
{
  g_autoptr (TestPipeline) pipeline = test_parse (IDLE, (char *) link);
  Outcome outcome;

  for (guint i = 0; i < 20; i++) {
    GstRowSink *sink = test_start (pipeline);

    give (pipeline, "1");
    assert_tries (sink, 5, "1\n");
    begin (sink, 5, NULL, &outcome);
    if (i % 2 == 0)
      give (pipeline, "from the last run");
    gst_element_set_state (pipeline, GST_STATE_READY);
    assert_cancelled (&outcome);
  }
}

static void
test_close (gconstpointer link)
{
  g_autoptr (TestPipeline) pipeline = test_parse (IDLE, (char *) link);
  g_autoptr (GstMessage) end = NULL;
  GstRowSink *sink = test_start (pipeline);
  Outcome outcome;

  begin (sink, 5, NULL, &outcome);
  gst_row_sink_close (sink);
  assert_gets (&outcome, NULL);
  test_assert_pull (sink, 5, NULL);

  give (pipeline, "1");
  end = gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (pipeline), GST_CLOCK_TIME_NONE,
      GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  g_assert_cmpint (GST_MESSAGE_TYPE (end), ==, GST_MESSAGE_EOS);
  assert_tries (sink, 5, NULL);
}

static void
test_seek (gconstpointer link)
{
  g_autoptr (TestPipeline) pipeline =
      test_parse ("rowfilesrc location=a.csv %s rowsink name=out", (char *) link);
  GstRowSink *sink;

  test_write_file ("a.csv", "k\n1\n2\n3\n");
  sink = test_start (pipeline);
  for (guint i = 0; i < 20; i++) {
    /* The seek finds rows held, a request under way, or the end held. */
    assert_times_out (sink, 3, 0);
    test_assert_pull (sink, 1, "1\n");
    if (i % 3 > 0) {
      assert_tries (sink, 3, "2\n3\n");
      assert_times_out (sink, 3, 0);
    }
    if (i % 3 > 1)
      assert_tries (sink, 3, NULL);
    g_assert_true (
        gst_element_seek_simple (pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, 0));
    if (i % 3 == 1) {
      assert_tries (sink, 1, "1\n");
      g_assert_true (
          gst_element_seek_simple (pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, 0));
    }
  }
}

static void
test_close_outlasts_seek (gconstpointer unused)
{
  g_autoptr (TestPipeline) pipeline =
      test_parse ("rowfilesrc location=a.csv ! rowsink name=out");

  test_write_file ("a.csv", "k\n1\n2\n3\n");
  for (guint i = 0; i < 20; i++) {
    GstRowSink *sink = test_start (pipeline);

    assert_times_out (sink, 1, 0);
    gst_row_sink_close (sink);
    g_assert_true (
        gst_element_seek_simple (pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, 0));
    assert_tries (sink, 1, NULL);
    gst_element_set_state (pipeline, GST_STATE_READY);
  }
}

static void
test_exact_demand (gconstpointer unused)
{
  g_autoptr (TestPipeline) pipeline = test_parse (IDLE, "!");
  GstRowSink *sink;
  Outcome outcome;

  test_make_endless (pipeline, "src", "");
  sink = test_start (pipeline);
  assert_times_out (sink, 3, 0);
  test_assert_pull (sink, 1, "000000000\n");
  begin (sink, 1, NULL, &outcome);
  assert_gets (&outcome, "000000001\n");
  assert_tries (sink, 100, "000000002\n");
  assert_tries (sink, 1, "000000003\n");
  gst_element_set_state (pipeline, GST_STATE_NULL);
  g_assert_cmpuint (test_count_given (pipeline, "src"), ==, 4);
}

static void
test_build_from_idle_pipe (gconstpointer unused)
{
  g_autoptr (TestPipeline) pipeline = test_parse (
      "hashjoin name=j on=k ! rowsink name=out "
      "rowfilesrc location=a.csv ! j.left rowfilesrc location=b.csv ! j.right");
  GstRowSink *sink;
  FILE *pipe;

  test_write_file ("a.csv", "k,a\n1,x\n");
  g_assert_no_errno (mkfifo ("b.csv", 0600));
  sink = test_start (pipeline);
  assert_times_out (sink, 5, GST_MSECOND);
  pipe = g_fopen ("b.csv", "w");
  g_assert_cmpint (fputs ("k,b\n1,y\n", pipe), >=, 0);
  g_assert_no_errno (fflush (pipe));
  assert_times_out (sink, 5, GST_MSECOND);
  g_assert_no_errno (fclose (pipe));
  assert_tries (sink, 5, "1|x|y\n");
}

int
main (int argc, char **argv)
{
  test_pipelines_init (&argc, &argv);
  test_add_for_each_link ("/rowsink-waits/time-out", test_time_out);
  test_add_for_each_link ("/rowsink-waits/failure", test_failure);
  test_add_for_each_link (
      "/rowsink-waits/cancel-loses-nothing", test_cancel_loses_nothing);
  test_add_for_each_link ("/rowsink-waits/cancel-blocking", test_cancel_blocking);
  test_add_for_each_link ("/rowsink-waits/stop", test_stop);
  test_add_for_each_link ("/rowsink-waits/close", test_close);
  test_add_for_each_link ("/rowsink-waits/seek", test_seek);
  test_add ("/rowsink-waits/close-outlasts-seek", NULL, test_close_outlasts_seek);
  test_add ("/rowsink-waits/exact-demand", NULL, test_exact_demand);
  test_add ("/rowsink-waits/build-from-idle-pipe", NULL, test_build_from_idle_pipe);
  return g_test_run ();
}
