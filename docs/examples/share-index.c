/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* share-index KEY TABLE FILE...: reads TABLE once, and joins each FILE with it into
 * FILE.joined.csv. */
#include <gst/row/row.h>

/* File names and keys are set as properties: in a launch line they would need quoting. */
static GstRowIndex *
build_index (const char *key, const char *table, GError **error)
{
  g_autoptr (GstElement) pipeline =
      gst_parse_launch_full ("rowfilesrc name=src ! rowsink name=sink", NULL,
          GST_PARSE_FLAG_FATAL_ERRORS, error);
  g_autoptr (GstElement) sink = NULL;
  GstRowIndex *index;

  if (pipeline == NULL)
    return NULL;
  gst_child_proxy_set (GST_CHILD_PROXY (pipeline), "src::location", table, NULL);
  sink = gst_bin_get_by_name (GST_BIN (pipeline), "sink");

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  index = gst_row_index_new (GST_ROW_SINK (sink), key, NULL, NULL, error);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  return index;
}

/* The index stands for the right input, so that pad stays unlinked. */
static void
join_file (GstRowIndex *index, const char *key, const char *file, GError **error)
{
  g_autofree char *output = g_strconcat (file, ".joined.csv", NULL);
  g_autoptr (GstElement) pipeline = gst_parse_launch (
      "hashjoin name=j ! rowfilesink name=sink  rowfilesrc name=src ! j.left", NULL);
  g_autoptr (GstMessage) end = NULL;

  gst_child_proxy_set (GST_CHILD_PROXY (pipeline), "src::location", file, "j::on", key,
      "j::index", index, "sink::location", output, NULL);

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  end = gst_bus_timed_pop_filtered (GST_ELEMENT_BUS (pipeline), GST_CLOCK_TIME_NONE,
      GST_MESSAGE_EOS | GST_MESSAGE_ERROR);
  if (GST_MESSAGE_TYPE (end) == GST_MESSAGE_ERROR)
    gst_message_parse_error (end, error, NULL);
  gst_element_set_state (pipeline, GST_STATE_NULL);
}

int
main (int argc, char **argv)
{
  g_autoptr (GstRowIndex) index = NULL;
  g_autoptr (GError) error = NULL;

  gst_init (&argc, &argv);
  if (argc < 4) {
    g_printerr ("Usage: %s KEY TABLE FILE...\n", argv[0]);
    return 2;
  }

  index = build_index (argv[1], argv[2], &error);
  for (int i = 3; i < argc && error == NULL; i++)
    join_file (index, argv[1], argv[i], &error);
  if (error != NULL)
    g_printerr ("%s\n", error->message);
  return error != NULL;
}
