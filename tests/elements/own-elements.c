/* What a third party's element uses: the batch builder, and rows on buffers. */
#include <fcntl.h>
#include <glib/gstdio.h>

#include "support/numbered.h"

static void
assert_rows (const GstRowBatch *batch, const char *rows)
{
  g_autoptr (GString) text = g_string_new (NULL);

  test_append_rows (text, batch);
  g_assert_cmpstr (text->str, ==, rows);
}

static GstRowBatch *
make_batch (const char *column, const char *text)
{
  g_autoptr (GstRowBatchBuilder) builder = gst_row_batch_builder_new ();

  gst_row_batch_builder_add_column (builder, column, GST_ROW_COLUMN_TYPE_TEXT);
  gst_row_batch_builder_set_text (builder, column, text, -1);
  gst_row_batch_builder_end_row (builder);
  return gst_row_batch_builder_finish (builder, NULL);
}

static void
test_build (gconstpointer unused)
{
  g_autoptr (GstRowBatchBuilder) builder = gst_row_batch_builder_new ();
  g_autoptr (GstRowBatch) batch = NULL;
  g_autoptr (GBytes) cell = NULL;

  gst_row_batch_builder_add_column (builder, "a", GST_ROW_COLUMN_TYPE_DATE);
  gst_row_batch_builder_add_column (builder, "b", GST_ROW_COLUMN_TYPE_TEXT);
  gst_row_batch_builder_set_text (builder, "b", "replaced", -1);
  gst_row_batch_builder_set_text (builder, "b", "x\0\u00e9", 4);
  gst_row_batch_builder_end_row (builder);
  gst_row_batch_builder_set_text (builder, "a", NULL, -1);
  gst_row_batch_builder_end_row (builder);
  batch = gst_row_batch_builder_finish (builder, NULL);

  cell = gst_row_batch_dup_bytes (batch, 0, 1);
  g_assert_cmpmem (
      g_bytes_get_data (cell, NULL), g_bytes_get_size (cell), "x\0\u00e9", 4);
  g_assert_cmpint (gst_row_batch_get_kind (batch, 0, 0), ==, GST_ROW_CELL_KIND_ABSENT);
  g_assert_cmpint (gst_row_batch_get_kind (batch, 1, 0), ==, GST_ROW_CELL_KIND_NULL);
  g_assert_cmpint (gst_row_schema_get_column_type (gst_row_batch_get_schema (batch), 0),
      ==, GST_ROW_COLUMN_TYPE_DATE);
}

static void
test_copy_growing_rows (gconstpointer unused)
{
  g_autoptr (TestPipeline) pipeline = test_parse ("rowsrc name=src ! rowsink name=out");
  g_autoptr (GstRowBatchBuilder) builder = gst_row_batch_builder_new ();
  const char *const expected[] = { "1|own\n", "<absent>|own|2\n" };
  const char *const names[][2] = { { "a" }, { "b" } }, *const cells[] = { "1", "2" };
  GstRowSink *sink = test_start (pipeline);

  for (guint i = 0; i < G_N_ELEMENTS (expected); i++) {
    g_autoptr (GstRowBatch) input = NULL, output = NULL;

    gst_row_src_push_row (test_get (pipeline, "src"), names[i], &cells[i], 1);
    input = gst_row_sink_pull (sink, 1, NULL, NULL);
    gst_row_batch_builder_copy_cells (builder, input, 0);
    if (i == 0)
      gst_row_batch_builder_add_column (builder, "mine", GST_ROW_COLUMN_TYPE_TEXT);
    gst_row_batch_builder_set_text (builder, "mine", "own", -1);
    gst_row_batch_builder_end_row (builder);
    output = gst_row_batch_builder_finish (builder, NULL);
    assert_rows (output, expected[i]);
  }
}

typedef struct {
  const char *name;
  const char *added, *added_late, *copied, *set, *text;
  GstRowError code;
  const char *message;
} Mistake;

static const Mistake mistakes[] = {
  { "twice", .added = "a", .code = GST_ROW_ERROR_COLUMN, "\"a\": it was added twice" },
  { "copied-over-own", .copied = "a", .code = GST_ROW_ERROR_COLUMN, "added twice" },
  { "late", .added_late = "b", .code = GST_ROW_ERROR_COLUMN, "after the first batch" },
  { "unknown", .set = "b", .code = GST_ROW_ERROR_COLUMN, "no column \"b\"" },
  { "bad-name", .added = "\xe9", .code = GST_ROW_ERROR_ENCODING, "byte 1 is 0xE9" },
  { "bad-text", .set = "a", "caf\xe9", GST_ROW_ERROR_ENCODING, "byte 4 is 0xE9" },
  { "row-not-ended", .set = "a", "1", GST_ROW_ERROR_FORMAT, "in the middle of a row" },
};

static void
test_mistake (gconstpointer data)
{
  const Mistake *test = data;
  g_autoptr (GstRowBatchBuilder) builder = gst_row_batch_builder_new ();
  g_autoptr (GstRowBatch) other = test->copied ? make_batch (test->copied, "1") : NULL;
  g_autoptr (GError) error = NULL;

  gst_row_batch_builder_add_column (builder, "a", GST_ROW_COLUMN_TYPE_TEXT);
  if (test->added != NULL)
    gst_row_batch_builder_add_column (builder, test->added, GST_ROW_COLUMN_TYPE_TEXT);
  if (test->added_late != NULL) {
    gst_row_batch_unref (gst_row_batch_builder_finish (builder, NULL));
    gst_row_batch_builder_add_column (
        builder, test->added_late, GST_ROW_COLUMN_TYPE_TEXT);
  }
  if (other != NULL)
    gst_row_batch_builder_copy_cells (builder, other, 0);
  if (test->set != NULL)
    gst_row_batch_builder_set_text (builder, test->set, test->text, -1);

  g_assert_null (gst_row_batch_builder_finish (builder, &error));
  test_assert_outcome (error, test->code, test->message);
}

/* A source pushes two buffers, and a filter replaces each. */
typedef struct {
  const char *name;
  gboolean is_cut_off;
  guint dropped; /* after the filter, from 1 */
  const char *second_column;
  GstRowError code;
  const char *message;
} Journey;

static const Journey journeys[] = {
  { "complete" },
  { "cut-off", .is_cut_off = TRUE, .code = GST_ROW_ERROR_INCOMPLETE, "was cut off" },
  { "first-dropped", .dropped = 1, .code = GST_ROW_ERROR_INCOMPLETE, "were dropped" },
  { "last-dropped", .dropped = 2, .code = GST_ROW_ERROR_INCOMPLETE, "were dropped" },
  { "other-columns", .second_column = "c", GST_ROW_ERROR_COLUMN, "have changed" },
};

static GstPadProbeReturn
replace_rows (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  const Journey *test = data;
  GstBuffer *given = GST_PAD_PROBE_INFO_BUFFER (info);
  g_autofree char *text = gst_row_batch_dup_text (gst_row_buffer_get_batch (given), 0, 0);
  g_autofree char *doubled = g_strconcat (text, text, NULL);
  const guint number = text[0] - '0';
  g_autoptr (GstRowBatch) batch = make_batch (
      number == 2 && test->second_column ? test->second_column : "b", doubled);

  info->data = gst_row_buffer_new_replacing (given, batch);
  gst_buffer_unref (given);
  return number == test->dropped ? GST_PAD_PROBE_DROP : GST_PAD_PROBE_OK;
}

static void
test_journey (gconstpointer data)
{
  const Journey *test = data;
  g_autoptr (TestPipeline) pipeline =
      test_parse ("queue name=src ! rowfilesink location=out.csv");
  g_autoptr (GstPad) in = gst_element_get_static_pad (test_get (pipeline, "src"), "sink");
  g_autoptr (GstPad) out = gst_element_get_static_pad (test_get (pipeline, "src"), "src");
  g_autoptr (GError) error = NULL;
  GstSegment segment;

  gst_pad_add_probe (out, GST_PAD_PROBE_TYPE_BUFFER, replace_rows, (gpointer) test, NULL);
  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  gst_segment_init (&segment, GST_FORMAT_BYTES);
  gst_pad_send_event (in, gst_event_new_stream_start ("rows"));
  gst_pad_send_event (in, gst_event_new_segment (&segment));
  for (guint i = 0; i < 2; i++) {
    g_autoptr (GstRowBatch) batch = make_batch ("a", i == 0 ? "1" : "2");

    gst_pad_chain (in, gst_row_buffer_new (out, batch, i));
  }
  if (!test->is_cut_off)
    gst_pad_send_event (in, gst_row_event_new_complete (out, 2));
  gst_pad_send_event (in, gst_event_new_eos ());

  test_play (pipeline, &error);
  test_assert_outcome (error, test->code, test->message);
  test_assert_file ("out.csv", test->message == NULL ? "b\n11\n22\n" : NULL);
}

static void
test_bytes_are_no_rows (gconstpointer unused)
{
  g_autoptr (GstBuffer) buffer = gst_buffer_new_memdup ("a,b\n", 4);

  g_assert_null (gst_row_buffer_get_batch (buffer));
}

/* A critical would end the test. */
static void
test_byte_sink (gconstpointer sink)
{
  int fd = g_open ("out", O_WRONLY | O_CREAT, 0600);
  g_autoptr (TestPipeline) pipeline = sink != NULL
      ? test_parse ("rowfilesrc location=a.csv ! %s location=out", (char *) sink)
      : test_parse ("rowfilesrc location=a.csv ! fdsink fd=%d", fd);
  g_autoptr (GError) error = NULL;
  GStatBuf status;

  test_write_numbered ("a.csv", "a", 10000, 1);
  test_play (pipeline, &error);
  gst_element_set_state (pipeline, GST_STATE_READY);

  test_assert_error (error, SETTINGS, "Put csvenc or jsonlenc before it");
  test_assert_no_error_posted (pipeline);
  g_assert_no_errno (g_stat ("out", &status));
  g_assert_cmpint (status.st_size, ==, 0);
  g_close (fd, NULL);
}

int
main (int argc, char **argv)
{
  test_pipelines_init (&argc, &argv);
  test_add ("/own-elements/build", NULL, test_build);
  test_add ("/own-elements/copy-growing-rows", NULL, test_copy_growing_rows);
  test_add_each (test_add, "/own-elements/mistake/", mistakes, test_mistake);
  test_add_each (test_add, "/own-elements/journey/", journeys, test_journey);
  test_add ("/own-elements/bytes-are-no-rows", NULL, test_bytes_are_no_rows);
  test_add ("/own-elements/byte-sink/filesink", "filesink", test_byte_sink);
  test_add ("/own-elements/byte-sink/unbuffered", "filesink buffer-mode=unbuffered",
      test_byte_sink);
  test_add ("/own-elements/byte-sink/full", "filesink buffer-mode=full", test_byte_sink);
  test_add ("/own-elements/byte-sink/fdsink", NULL, test_byte_sink);
  return g_test_run ();
}
