/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A pull tells why its pipeline did not start. */
#include <gst/row/row.h>

#include "support/pipeline.h"

typedef struct {
  const char *path;
  const char *upstream;
  GstRowError code;
  const char *message;
} Case;

static const Case cases[] = {
  { "/rowsink/start/missing-file", "rowfilesrc location=absent.csv", GST_ROW_ERROR_IO,
      "absent.csv: No such file" },
  { "/rowsink/start/behind-a-queue", "rowfilesrc location=absent.csv ! queue",
      GST_ROW_ERROR_IO, "absent.csv: No such file" },
  { "/rowsink/start/unlinked-pad", "rowsrc ! j.left mergejoin name=j on=id",
      GST_ROW_ERROR_SETTINGS, "j:right is not linked" },
};

static void
test_failed_start (gconstpointer data)
{
  const Case *test = data;
  g_autoptr (TestPipeline) pipeline = test_parse ("%s ! rowsink name=s", test->upstream);
  g_autoptr (GError) error = NULL;

  g_assert_cmpint (
      gst_element_set_state (pipeline, GST_STATE_PLAYING), ==, GST_STATE_CHANGE_FAILURE);
  g_assert_null (gst_row_sink_pull (test_get (pipeline, "s"), 1, NULL, &error));
  g_assert_error (error, GST_ROW_ERROR, (int) test->code);
  g_assert_nonnull (strstr (error->message, test->message));
}

static void
test_next_start_forgets (gconstpointer data)
{
  g_autoptr (TestPipeline) pipeline =
      test_parse ("rowfilesrc location=late.csv ! rowsink name=s");
  g_autoptr (GstRowBatch) batch = NULL;
  g_autoptr (GError) error = NULL;

  g_assert_cmpint (
      gst_element_set_state (pipeline, GST_STATE_PLAYING), ==, GST_STATE_CHANGE_FAILURE);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  test_write_file ("late.csv", "id,name\n1,Ada\n");
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  batch = gst_row_sink_pull (test_get (pipeline, "s"), 10, NULL, &error);
  g_assert_no_error (error);
  g_assert_cmpuint (gst_row_batch_get_n_rows (batch), ==, 1);
}

int
main (int argc, char **argv)
{
  test_pipelines_init (&argc, &argv);
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    test_add (cases[i].path, &cases[i], test_failed_start);
  test_add ("/rowsink/start/next-start-forgets", NULL, test_next_start_forgets);
  return g_test_run ();
}
