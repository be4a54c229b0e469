/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "support/pipeline.h"

#define A "rowfilesrc location=a.csv "
#define B "rowfilesrc location=b.csv "
#define STACKED "id,name,city\n1,Ada,\n2,Bo,\n3,,Oslo\n"
#define N_MANY_ROWS 50000

typedef struct {
  const char *name;
  const char *properties;
  const char *inputs; /* linked to the element c */
  const char *output; /* NULL if the run fails */
  GstRowError code;
  const char *message;
} Case;

static const Case cases[] = {
  { "outer", "", A "! c. " B "! c.", STACKED },
  { "inner", "join=inner", A "! c. " B "! c.", "id\n1\n2\n3\n" },
  { "index", "join=inner ignore-index=true", B "! c. " A "! c.",
      "__index__,id\n1,3\n2,1\n3,2\n" },
  { "beside", "axis=1", A "! c. " B "! c.", "id,name,city,id_1\n1,Ada,Oslo,3\n2,Bo,,\n" },
  { "beside-inner", "axis=1 join=inner", A "! c. " B "! c.",
      "id,name,city,id_1\n1,Ada,Oslo,3\n" },
  { "pads-in-numeric-order", "", B "! c.sink_10 " A "! c.sink_9", STACKED },
  { "pushed-inputs", "", A "! queue ! c. " B "! queue ! c.", STACKED },
  { "chained", "join=inner", "rowconcat name=d ! c. " A "! d. " B "! d. " B "! c.",
      "id,city\n1,\n2,\n3,Oslo\n3,Oslo\n" },
  { "json-lines", "", A "! c. rowfilesrc location=c.jsonl ! c.",
      "id,name,total\n1,Ada,\n2,Bo,\n4,,1.10\n" },
  { "one-input", "", A "! c.", "id,name\n1,Ada\n2,Bo\n" },
  { "bad-axis", "axis=2", A "! c. " B "! c.", NULL, GST_ROW_ERROR_SETTINGS,
      "axis must be 0 or 1" },
  { "no-common-column", "join=inner", A "! c. " B "header=false columns=x,y ! c.", NULL,
      GST_ROW_ERROR_COLUMN, "No columns available after join resolution" },
  { "missing-input", "", A "! c. rowfilesrc location=missing.csv ! c.", NULL,
      GST_ROW_ERROR_IO, "missing.csv" },
};

static void
test_case (gconstpointer data)
{
  const Case *test = data;
  g_autoptr (GError) error = NULL;
  g_autofree char *output = NULL;

  test_write_file ("a.csv", "id,name\n1,Ada\n2,Bo\n");
  test_write_file ("b.csv", "city;id\nOslo;3\n");
  test_write_file ("c.jsonl", "{\"total\":1.10,\"id\":4}\n");
  test_launch (&error, "rowconcat name=c %s ! rowfilesink location=out.csv %s",
      test->properties, test->inputs);

  test_assert_outcome (error, test->code, test->message);
  output = test_read_file ("out.csv");
  g_assert_cmpstr (output, ==, test->output);
}

/* The inputs' rows differ in size, so their batches end at different rows. */
static void
test_many_rows (gconstpointer data)
{
  g_autoptr (GString) a = g_string_new ("a\n"), b = g_string_new ("b\n");
  g_autoptr (GString) expected = g_string_new ("__index__,a,b\n");
  g_autoptr (GError) error = NULL;
  g_autofree char *output = NULL;

  for (guint i = 1; i <= N_MANY_ROWS; i++) {
    g_string_append_printf (a, "%u\n", i);
    g_string_append_printf (b, "%070u\n", i);
    g_string_append_printf (expected, "%u,%u,%070u\n", i, i, i);
  }
  test_write_file ("a.csv", a->str);
  test_write_file ("b.csv", b->str);
  test_launch (&error,
      "rowconcat name=c axis=1 ignore-index=true ! rowfilesink location=out.csv " A
      "! c. " B "! c.");
  g_assert_no_error (error);
  output = test_read_file ("out.csv");
  g_assert_true (g_strcmp0 (output, expected->str) == 0);
}

static void
test_pad_names (gconstpointer data)
{
  g_autoptr (GstElement) concat =
      gst_object_ref_sink (gst_element_factory_make ("rowconcat", NULL));
  g_autoptr (GstPad) named = gst_element_request_pad_simple (concat, "sink_5");
  g_autoptr (GstPad) next = gst_element_request_pad_simple (concat, "sink_%u");

  g_assert_cmpstr (GST_PAD_NAME (named), ==, "sink_5");
  g_assert_cmpstr (GST_PAD_NAME (next), ==, "sink_6");
  gst_element_release_request_pad (concat, named);
  g_assert_cmpuint (concat->numsinkpads, ==, 1);
}

int
main (int argc, char **argv)
{
  test_pipelines_init (&argc, &argv);
  test_add_each (test_add, "/rowconcat/", cases, test_case);
  test_add ("/rowconcat/many-rows", NULL, test_many_rows);
  test_add ("/rowconcat/pad-names", NULL, test_pad_names);
  return g_test_run ();
}
