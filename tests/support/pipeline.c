/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "support/pipeline.h"

#include <glib/gstdio.h>
#include <unistd.h>

/* GLib leaks the names of each test's folders, so only what a test itself allocates
 * counts. A suppression would need whole stacks, which are slow to take. */
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#define count_leaks(counts) ((counts) ? __lsan_enable () : __lsan_disable ())
#else
#define count_leaks(counts)
#endif

#define TIME_OUT_SECONDS 180

typedef struct {
  gconstpointer data;
  GTestDataFunc function;
} Test;

void
test_pipelines_init (int *argc, char ***argv)
{
  count_leaks (FALSE);
  g_test_init (argc, argv, G_TEST_OPTION_ISOLATE_DIRS, NULL);
  gst_init (argc, argv);
}

static void
run_test (gconstpointer data)
{
  const Test *test = data;
  g_autofree char *before = g_get_current_dir ();

  /* GLib removes this folder after the test. */
  g_assert_no_errno (g_mkdir_with_parents (g_get_home_dir (), 0700));
  g_assert_no_errno (g_chdir (g_get_home_dir ()));
  alarm (TIME_OUT_SECONDS);
  count_leaks (TRUE);
  test->function (test->data);
  count_leaks (FALSE);
  alarm (0);
  g_assert_no_errno (g_chdir (before));
}

void
test_add (const char *path, gconstpointer data, GTestDataFunc function)
{
  g_test_add_data_func_full (
      path, g_memdup2 (&(Test){ data, function }, sizeof (Test)), run_test, g_free);
}

void
test_write_file (const char *name, const char *text)
{
  FILE *file = g_fopen (name, "w");

  g_assert_nonnull (file);
  g_assert_cmpint (fputs (text, file), >=, 0);
  g_assert_no_errno (fclose (file));
}

char *
test_read_file (const char *name)
{
  char *text = NULL;

  g_file_get_contents (name, &text, NULL, NULL);
  return text;
}

char *
test_find_data (const char *name)
{
  const char *folder = g_getenv ("ROWJOIN_TEST_DATA");
  g_autofree char *path = g_build_filename (folder != NULL ? folder : "", name, NULL);

  if (folder != NULL && g_file_test (path, G_FILE_TEST_EXISTS))
    return g_steal_pointer (&path);
  g_test_skip (
      "needs real exports in meson's test-data folder; see docs/architecture.md");
  return NULL;
}

G_GNUC_PRINTF (1, 0)
static GstElement *
parse (const char *format, va_list arguments)
{
  g_autofree char *line = g_strdup_vprintf (format, arguments);
  g_autoptr (GError) error = NULL;
  GstElement *pipeline = gst_parse_launch (line, &error);

  g_assert_no_error (error);
  return gst_object_ref_sink (pipeline);
}

GstElement *
test_parse (const char *format, ...)
{
  GstElement *pipeline;
  va_list arguments;

  va_start (arguments, format);
  pipeline = parse (format, arguments);
  va_end (arguments);
  return pipeline;
}

void
test_pipeline_free (GstElement *pipeline)
{
  g_assert_cmpint (
      gst_element_set_state (pipeline, GST_STATE_NULL), ==, GST_STATE_CHANGE_SUCCESS);
  gst_object_unref (pipeline);
}

gpointer
test_get (GstElement *pipeline, const char *name)
{
  GstElement *element = gst_bin_get_by_name (GST_BIN (pipeline), name);

  g_assert_nonnull (element);
  gst_object_unref (element);
  return element;
}

gboolean
test_play (GstElement *pipeline, GError **error)
{
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);
  g_autoptr (GstMessage) message = NULL;

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  message = gst_bus_timed_pop_filtered (
      bus, GST_CLOCK_TIME_NONE, GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  if (GST_MESSAGE_TYPE (message) == GST_MESSAGE_ERROR)
    gst_message_parse_error (message, error, NULL);
  return GST_MESSAGE_TYPE (message) == GST_MESSAGE_EOS;
}

gboolean
test_launch (GError **error, const char *format, ...)
{
  g_autoptr (TestPipeline) pipeline = NULL;
  va_list arguments;

  va_start (arguments, format);
  pipeline = parse (format, arguments);
  va_end (arguments);
  return test_play (pipeline, error);
}

void
test_assert_no_error_posted (GstElement *pipeline)
{
  g_autoptr (GstMessage) message =
      gst_bus_pop_filtered (GST_ELEMENT_BUS (pipeline), GST_MESSAGE_ERROR);
  g_autoptr (GError) error = NULL;

  if (message != NULL)
    gst_message_parse_error (message, &error, NULL);
  g_assert_no_error (error);
}
