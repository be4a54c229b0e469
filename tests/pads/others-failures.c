/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Failures of others' elements, and sources that stop in the middle of a line. */
#include <glib/gstdio.h>
#include <sys/socket.h>

#include "support/numbered.h"

#define BROKEN_CAMERA "videotestsrc ! identity error-after=50 ! rowtimedec"

/* As applications do that hand messages to a loop of their own. */
static GstBusSyncReply
divert (GstBus *bus, GstMessage *message, gpointer queue)
{
  if (GST_MESSAGE_TYPE (message) & (GST_MESSAGE_ERROR | GST_MESSAGE_EOS))
    g_async_queue_push (queue, gst_message_ref (message));
  gst_message_unref (message);
  return GST_BUS_DROP;
}

static GAsyncQueue *
divert_messages (GstElement *pipeline)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);
  GAsyncQueue *queue = g_async_queue_new_full ((GDestroyNotify) gst_mini_object_unref);

  gst_bus_set_sync_handler (bus, divert, queue, (GDestroyNotify) g_async_queue_unref);
  return queue;
}

static void
play_until_error (GstElement *pipeline)
{
  GAsyncQueue *queue = divert_messages (pipeline);
  g_autoptr (GstMessage) message = NULL;

  test_write_file ("out.csv", "old\n");
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  message = g_async_queue_pop (queue);
  g_assert_cmpint (GST_MESSAGE_TYPE (message), ==, GST_MESSAGE_ERROR);
}

/* Leaves the pipeline playing until its sink has ended, as a slow application would. */
static void
assert_keeps_file (GstElement *pipeline)
{
  for (gint64 position = 0; position < GST_FORMAT_PERCENT_MAX; g_usleep (200))
    gst_element_query_position (
        test_get (pipeline, "out"), GST_FORMAT_PERCENT, &position);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  test_assert_file ("out.csv", "old\n");
}

static void
test_file_is_kept (gconstpointer source)
{
  g_autoptr (TestPipeline) pipeline =
      test_parse ("%s ! rowfilesink name=out location=out.csv", (const char *) source);

  play_until_error (pipeline);
  assert_keeps_file (pipeline);
}

static void
test_pull_fails (gconstpointer unused)
{
  g_autoptr (TestPipeline) pipeline = test_parse (BROKEN_CAMERA " ! rowsink name=out");
  g_autoptr (GError) error = NULL;

  divert_messages (pipeline);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  test_count_rows (test_get (pipeline, "out"), 10, &error);
  g_assert_error (error, GST_CORE_ERROR, GST_CORE_ERROR_FAILED);
}

static void
send_text (int fd, const char *text)
{
  g_assert_cmpint (write (fd, text, strlen (text)), ==, strlen (text));
}

/* The first of its @ends has @text to read. */
static void
open_socket (int ends[2], const char *text)
{
  g_assert_no_errno (socketpair (AF_UNIX, SOCK_STREAM, 0, ends));
  send_text (ends[1], text);
}

/* The rows are whole, so only the source's error tells. */
static void
test_reset_connection (gconstpointer unused)
{
  g_autoptr (TestPipeline) pipeline = NULL;
  int ends[2];

  open_socket (ends, "k,v\n1,2\n");
  /* Closing a socket with unread data resets the connection. */
  send_text (ends[0], "unread");
  g_close (ends[1], NULL);
  pipeline = test_parse (
      "fdsrc fd=%d ! csvdec ! rowfilesink name=out location=out.csv", ends[0]);
  play_until_error (pipeline);
  assert_keeps_file (pipeline);
  g_close (ends[0], NULL);
}

/* The sink does not wait for such a branch, so its rows end only after the error. */
static void
test_other_branch (gconstpointer unused)
{
  g_autoptr (TestPipeline) pipeline = NULL;
  int ends[2];

  open_socket (ends, "k,v\n1,2\n");
  pipeline = test_parse (
      "fdsrc fd=%d ! csvdec ! rowfilesink name=out location=out.csv " BROKEN_CAMERA
      " ! fakesink",
      ends[0]);
  play_until_error (pipeline);
  g_close (ends[1], NULL);
  assert_keeps_file (pipeline);
  g_close (ends[0], NULL);
}

typedef struct {
  const char *name, *text, *settings;
  const char *kept; /* NULL if the run fails */
} Ending;

static const Ending endings[] = {
  { "half-line", "k,v\n1,2\n3,12", "" },
  { "half-header", "k,v", "" },
  { "half-line-among-bad-rows", "k,v\n1,2\n3,12", "bad-rows=skip" },
  { "whole-line", "k,v\n1,2\n3,12\n", "", "k,v\n1,2\n3,12\n" },
  { "carriage-return", "k,v\r3,12\r", "", "k,v\n3,12\n" },
  { "allowed", "k,v\n3,12", "! rowselect allow-partial=true", "k,v\n3,12\n" },
};

static void
test_ending (gconstpointer data)
{
  const Ending *test = data;
  g_autoptr (GError) error = NULL;
  int ends[2];

  test_write_file ("out.csv", "old\n");
  open_socket (ends, test->text);
  g_close (ends[1], NULL);
  test_launch (&error, "fdsrc fd=%d ! csvdec %s ! rowfilesink location=out.csv", ends[0],
      test->settings);
  g_close (ends[0], NULL);

  if (test->kept == NULL)
    test_assert_error (error, INCOMPLETE, "stops inside this line");
  else
    g_assert_no_error (error);
  test_assert_file ("out.csv", test->kept != NULL ? test->kept : "old\n");
}

static void
test_known_size (gconstpointer link)
{
  test_write_file ("in.csv", "k,v\n3,12");
  g_assert_true (test_launch (NULL,
      "filesrc location=in.csv %s csvdec ! rowfilesink location=out.csv",
      (const char *) link));
  test_assert_file ("out.csv", "k,v\n3,12\n");
}

int
main (int argc, char **argv)
{
  test_pipelines_init (&argc, &argv);
  test_add ("/dropping-handler/file-is-kept", BROKEN_CAMERA, test_file_is_kept);
  test_add ("/dropping-handler/file-is-kept/in-bins", "( ( " BROKEN_CAMERA " ) )",
      test_file_is_kept);
  test_add ("/dropping-handler/pull-fails", NULL, test_pull_fails);
  test_add ("/dropping-handler/reset-connection", NULL, test_reset_connection);
  test_add ("/dropping-handler/other-branch", NULL, test_other_branch);
  for (const Ending *test = endings; test < endings + G_N_ELEMENTS (endings); test++) {
    g_autofree char *path = g_strconcat ("/last-line/unknown-size/", test->name, NULL);

    test_add (path, test, test_ending);
  }
  test_add_for_each_link ("/last-line/known-size", test_known_size);
  return g_test_run ();
}
