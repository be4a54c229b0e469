/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Demand passes through others' elements that can be pulled from. */
#include <gst/base/gstbasetransform.h>

#include "support/numbered.h"

/* A third party's filter: passes on every second row since the last flush. */
G_DECLARE_FINAL_TYPE (TestSieve, test_sieve, TEST, SIEVE, GstBaseTransform)

struct _TestSieve {
  GstBaseTransform parent;
  guint n_rows;
};

G_DEFINE_FINAL_TYPE (TestSieve, test_sieve, GST_TYPE_BASE_TRANSFORM)

static GstFlowReturn
sieve_prepare (GstBaseTransform *filter, GstBuffer *given, GstBuffer **made)
{
  g_autoptr (GstRowBatchBuilder) builder = gst_row_batch_builder_new ();
  g_autoptr (GstCaps) caps = gst_pad_get_current_caps (filter->sinkpad);
  const GstRowBatch *rows = gst_row_buffer_get_batch (given);
  g_autoptr (GstRowBatch) kept = NULL;

  g_assert_nonnull (caps);
  gst_row_batch_builder_add_column (builder, "kept", GST_ROW_COLUMN_TYPE_TEXT);
  for (guint row = 0; row < rows->n_rows; row++) {
    guint n_cells;
    g_auto (GStrv) cells = gst_row_batch_dup_row (rows, row, &n_cells);

    if (TEST_SIEVE (filter)->n_rows++ % 2 != 0)
      continue;
    gst_row_batch_builder_set_text (builder, "kept", cells[0], -1);
    gst_row_batch_builder_end_row (builder);
  }
  kept = gst_row_batch_builder_finish (builder, NULL);
  *made = gst_row_buffer_new_replacing (given, kept);
  return GST_FLOW_OK;
}

static GstFlowReturn
sieve_transform (GstBaseTransform *filter, GstBuffer *given, GstBuffer *made)
{
  return GST_FLOW_OK;
}

static gboolean
sieve_take_event (GstBaseTransform *filter, GstEvent *event)
{
  if (GST_EVENT_TYPE (event) == GST_EVENT_FLUSH_STOP)
    TEST_SIEVE (filter)->n_rows = 0;
  return GST_BASE_TRANSFORM_CLASS (test_sieve_parent_class)->sink_event (filter, event);
}

static void
test_sieve_class_init (TestSieveClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  g_autoptr (GstCaps) caps = gst_caps_from_string (GST_ROW_CAPS);

  gst_element_class_set_static_metadata (
      element_class, "Sieve", "Filter", "A test", "rowjoin");
  gst_element_class_add_pad_template (
      element_class, gst_pad_template_new ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, caps));
  gst_element_class_add_pad_template (
      element_class, gst_pad_template_new ("src", GST_PAD_SRC, GST_PAD_ALWAYS, caps));
  GST_BASE_TRANSFORM_CLASS (klass)->prepare_output_buffer = sieve_prepare;
  GST_BASE_TRANSFORM_CLASS (klass)->transform = sieve_transform;
  GST_BASE_TRANSFORM_CLASS (klass)->sink_event = sieve_take_event;
}

static void
test_sieve_init (TestSieve *self)
{
}

static const char *const filters[] = { "identity", "application/x-rows", "testsieve",
  "identity ! capsfilter ! ( identity ) ! testsieve" };

/* How many rows the sources give for the join's first row. */
static guint
count_reads (const char *before, const char *after)
{
  g_autoptr (TestPipeline) pipeline =
      test_parse ("rowsrc name=left ! %s j.left rowsrc name=right ! j.right "
                  "mergejoin name=j on=k ! %s rowsink name=out",
          before, after);
  GstRowSink *sink;

  test_make_endless (pipeline, "left", "");
  test_make_endless (pipeline, "right", "");
  sink = test_start (pipeline);
  g_assert_cmpuint (test_count_given (pipeline, "left"), ==, 0);
  test_assert_pull (sink, 1, "000000000\n");
  return test_count_given (pipeline, "left") + test_count_given (pipeline, "right");
}

static void
test_demand (gconstpointer filter)
{
  g_autofree char *link = g_strconcat (filter, " !", NULL);

  g_assert_cmpuint (count_reads ("identity !", link), ==, count_reads ("", ""));
}

static void
test_rows_are_changed_and_flushed (gconstpointer unused)
{
  g_autoptr (TestPipeline) pipeline = test_parse (
      "rowfilesrc location=in.csv ! rowselect ! testsieve ! rowsink name=out");
  g_autoptr (GError) error = NULL;
  GstRowSink *sink;

  test_write_file ("in.csv", "k\na\nb\nc\nd\ne\n");
  sink = test_start (pipeline);
  test_assert_pull (sink, 1, "a\n");
  test_assert_pull (sink, 1, "c\n");
  g_assert_true (
      gst_element_seek_simple (pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, 0));
  test_assert_pull (sink, 1, "a\n");
  g_assert_cmpuint (test_count_rows (sink, 1, &error), ==, 2);
  g_assert_no_error (error);
}

static void
test_allowed_early_end (gconstpointer unused)
{
  test_write_numbered ("in.csv", "v", 100000, 1);
  g_assert_true (test_launch (NULL,
      "rowfilesrc location=in.csv ! identity eos-after=2 ! "
      "rowfilesink location=out.csv allow-partial=true"));
  g_assert_true (g_file_test ("out.csv", G_FILE_TEST_EXISTS));
}

static GstPadProbeReturn
drop_third_buffer (GstPad *pad, GstPadProbeInfo *info, gpointer count)
{
  return ++*(guint *) count == 3 ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_OK;
}

static void
test_dropping_probe (gconstpointer settings)
{
  g_autoptr (TestPipeline) pipeline = test_parse (
      "rowfilesrc location=in.csv ! identity name=i ! rowfilesink location=out.csv %s",
      (const char *) settings);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (test_get (pipeline, "i"), "src");
  g_autoptr (GError) error = NULL;
  guint count = 0;

  test_write_numbered ("in.csv", "v", 100000, 1);
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, drop_third_buffer, &count, NULL);
  test_play (pipeline, &error);
  gst_element_set_state (pipeline, GST_STATE_NULL);
  g_assert_error (error, GST_ROW_ERROR, GST_ROW_ERROR_INCOMPLETE);
  g_assert_false (g_file_test ("out.csv", G_FILE_TEST_EXISTS));
}

static GstPadProbeReturn
repeat_first_buffer (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstBuffer **first = data;

  if (*first == NULL)
    *first = gst_buffer_ref (info->data);
  gst_buffer_replace ((GstBuffer **) &info->data, *first);
  return GST_PAD_PROBE_OK;
}

static void
test_lost_buffers (gconstpointer unused)
{
  g_autoptr (GstBuffer) first = NULL;
  g_autoptr (TestPipeline) pipeline = test_parse (
      "rowfilesrc location=in.csv ! identity name=i ! rowfilesink location=out.csv");
  g_autoptr (GstPad) pad = gst_element_get_static_pad (test_get (pipeline, "i"), "src");
  g_autoptr (GError) error = NULL;

  test_write_numbered ("in.csv", "v", 100000, 1);
  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, repeat_first_buffer, &first, NULL);
  test_play (pipeline, &error);
  test_assert_error (error, INCOMPLETE, "were dropped");
}

static void
test_allowed_gaps (gconstpointer unused)
{
  g_autoptr (TestPipeline) pipeline =
      test_parse ("rowfilesrc location=in.csv ! identity drop-probability=1 ! "
                  "rowsink name=out allow-gaps=true");
  g_autoptr (GError) error = NULL;

  test_write_numbered ("in.csv", "v", 100, 1);
  g_assert_cmpuint (test_count_rows (test_start (pipeline), 10, &error), ==, 0);
  g_assert_no_error (error);
}

int
main (int argc, char **argv)
{
  test_pipelines_init (&argc, &argv);
  gst_element_register (NULL, "testsieve", GST_RANK_NONE, test_sieve_get_type ());
  for (guint i = 0; i < G_N_ELEMENTS (filters); i++) {
    g_autofree char *path = g_strdup_printf ("/filters/demand/%u", i);

    test_add (path, filters[i], test_demand);
  }
  test_add ("/filters/changed-and-flushed", NULL, test_rows_are_changed_and_flushed);
  test_add ("/filters/allowed-early-end", NULL, test_allowed_early_end);
  test_add ("/filters/dropping-probe", "", test_dropping_probe);
  test_add ("/filters/dropping-probe/partial", "allow-partial=true", test_dropping_probe);
  test_add ("/filters/lost-buffers", NULL, test_lost_buffers);
  test_add ("/filters/allowed-gaps", NULL, test_allowed_gaps);
  return g_test_run ();
}
