/* Pipelines whose parts are in different states: which failures count, and which not. */
#include "support/numbered.h"

typedef enum {
  BIN_LOCKED,
  BIN_UNLOCKED,
  PIPELINE_FAILED
} Rest;

/* A pipeline at rest is not being stopped, so the faults of a bin in it still count. */
static void
assert_bin_fails_alone (const char *line, Rest rest, const char *cause)
{
  g_autoptr (TestPipeline) pipeline = gst_object_ref_sink (gst_pipeline_new (NULL));
  GstElement *bin = gst_parse_bin_from_description (line, FALSE, NULL);
  g_autoptr (GstMessage) message = NULL;
  g_autoptr (GError) error = NULL;

  if (rest == PIPELINE_FAILED)
    gst_bin_add (GST_BIN (pipeline),
        gst_element_factory_make_full ("fakesink", "state-error", 1, NULL));
  g_assert_cmpint (gst_element_set_state (pipeline, GST_STATE_READY), ==,
      rest == PIPELINE_FAILED ? GST_STATE_CHANGE_FAILURE : GST_STATE_CHANGE_SUCCESS);
  gst_bus_set_flushing (GST_ELEMENT_BUS (pipeline), TRUE);
  gst_bus_set_flushing (GST_ELEMENT_BUS (pipeline), FALSE);

  gst_bin_add (GST_BIN (pipeline), bin);
  gst_element_set_locked_state (bin, rest == BIN_LOCKED);
  gst_element_set_state (bin, GST_STATE_PLAYING);
  message = gst_bus_timed_pop_filtered (
      GST_ELEMENT_BUS (pipeline), GST_CLOCK_TIME_NONE, GST_MESSAGE_ERROR);
  gst_element_set_state (bin, GST_STATE_NULL);

  gst_message_parse_error (message, &error, NULL);
  test_assert_contains (error->message, cause);
}

static void
test_bin_alone (gconstpointer data)
{
  test_write_file ("good.csv", "k,v\n1,a\n");
  test_write_file ("bad.csv", "k,v\n1,a\n2,\"b\n");
  for (Rest rest = BIN_LOCKED; rest <= PIPELINE_FAILED; rest++) {
    assert_bin_fails_alone (
        "rowfilesrc location=bad.csv ! queue ! rowfilesink location=a.csv "
        "rowfilesrc location=good.csv ! rowfilesink location=out.csv",
        rest, "quote");
    test_assert_file ("out.csv", NULL);
    assert_bin_fails_alone (
        "rowfilesrc location=good.csv ! tee", rest, "cannot pass its output on");
  }
}

static void
end_late_input (GstBus *bus, GstMessage *message, gpointer pipeline)
{
  GstState from, to;

  gst_message_parse_state_changed (message, &from, &to, NULL);
  if (GST_MESSAGE_SRC (message) == test_get (pipeline, "early") &&
      GST_STATE_TRANSITION (from, to) == GST_STATE_CHANGE_PAUSED_TO_READY) {
    gst_row_src_end_of_stream (test_get (pipeline, "src"));
    g_usleep (100 * G_TIME_SPAN_MILLISECOND);
  }
}

static void
await_forwarded_end (GstBus *bus)
{
  for (gboolean has_ended = FALSE; !has_ended;) {
    g_autoptr (GstMessage) message =
        gst_bus_timed_pop_filtered (bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_ELEMENT);
    g_autoptr (GstMessage) inner = NULL;

    has_ended = gst_structure_get (gst_message_get_structure (message), "message",
                    GST_TYPE_MESSAGE, &inner, NULL) &&
        GST_MESSAGE_TYPE (inner) == GST_MESSAGE_EOS;
  }
}

/* One sink finishes just after the other, which had finished, was stopped. */
static void
test_late_sink (gconstpointer stops_all)
{
  g_autoptr (TestPipeline) pipeline = test_parse (
      "rowsrc name=src ! rowfilesink location=late.csv "
      "rowfilesrc location=left.csv ! rowfilesink name=early location=early.csv");
  GstBus *bus = GST_ELEMENT_BUS (pipeline);
  g_autoptr (GError) error = NULL;

  test_write_numbered ("left.csv", "l", 10, 1);
  gst_bus_enable_sync_message_emission (bus);
  g_signal_connect (
      bus, "sync-message::state-changed", G_CALLBACK (end_late_input), pipeline);
  g_object_set (pipeline, "message-forward", TRUE, NULL);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  await_forwarded_end (bus);

  if (stops_all) {
    gst_element_set_state (pipeline, GST_STATE_READY);
    test_assert_no_error_posted (pipeline);
  } else {
    gst_element_set_locked_state (test_get (pipeline, "early"), TRUE);
    gst_element_set_state (test_get (pipeline, "early"), GST_STATE_NULL);
    test_play (pipeline, &error);
    test_assert_error (error, INCOMPLETE, "another output was stopped");
  }
  test_assert_file ("early.csv", NULL);
  test_assert_file ("late.csv", NULL);
}

int
main (int argc, char **argv)
{
  test_pipelines_init (&argc, &argv);
  test_add ("/mixed-states/bin-alone", NULL, test_bin_alone);
  test_add (
      "/mixed-states/late-sink/one-stopped", GINT_TO_POINTER (FALSE), test_late_sink);
  test_add (
      "/mixed-states/late-sink/all-stopped", GINT_TO_POINTER (TRUE), test_late_sink);
  return g_test_run ();
}
