/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "support/jsonl.h"

/* Both have ' for each ". */
typedef struct {
  const char *name;
  const char *input; /* CSV, unless it starts with a brace */
  const char *output;
} Case;

static const Case cases[] = {
  { "compact", "{'a':null,'b':1.10,'c':'\\u00e3'}\n{'a':'','b':[],'c':null}\n",
      "{'a':null,'b':1.10,'c':'\\u00e3'}\n{'a':'','b':[],'c':null}\n" },
  { "spaces", "{ 'a': null, 'b': [1, 2], 'c': 'x y' }\r\n",
      "{'a':null,'b':[1, 2],'c':'x y'}\n" },
  { "absent-and-reordered", "{'a':1,'b':2}\n{'a':3}\n{'b':4}\n{}\n{'b':5,'a':6}\n",
      "{'a':1,'b':2}\n{'a':3}\n{'b':4}\n{}\n{'a':6,'b':5}\n" },
  { "no-columns", "{}\n{}\n", "{}\n{}\n" },
  { "value-on-several-lines", "{'a':[\r\n  'x \\' y\\\\',\n  {'b': 1}\n]}\n",
      "{'a':['x \\' y\\\\',{'b':1}]}\n" },
  { "escaped-names", "{'\\u0061':1,'\\'\\n':2}\n", "{'a':1,'\\'\\n':2}\n" },
  { "csv-stays-text", "a,b,c\n007,true,\n", "{'a':'007','b':'true','c':''}\n" },
  { "csv-null", "a,b,c\n1,2,3\nNULL,x\n",
      "{'a':'1','b':'2','c':'3'}\n{'a':null,'b':'x','c':null}\n" },
  { "csv-escapes", "a,b\n'say ''hi''\r\n',C:\\long\\path\t\x01\x1f\x7f\xc3\xa3\n",
      "{'a':'say \\'hi\\'\\r\\n','b':'C:\\\\long\\\\path\\t\\u0001\\u001f\x7f\xc3\xa3'}\n" },
  { "csv-header-only", "a,b\n", "" },
};

static void
test_case (gconstpointer data)
{
  const Case *test = data;
  g_autofree char *input = g_strdelimit (g_strdup (test->input), "'", '"');
  g_autofree char *expected = g_strdelimit (g_strdup (test->output), "'", '"');
  g_autofree char *output = test_write_jsonl (*input == '{'
          ? test_jsonl_stream_new (input, G_MAXSIZE, NULL, NULL)
          : test_csv_stream_new (input));

  g_assert_cmpstr (output, ==, expected);
}

/* A run that is copied must not bring its own first name, nor one that was changed. */
static void
test_renamed_runs (void)
{
  static const char *const names[] = { "x", "c", "y", "none", "a" };
  const GstRowPick picks[] = { { { 0, 1 }, GST_ROW_NO_SOURCE, TRUE },
    { { 0, 2 }, GST_ROW_NO_SOURCE }, { { 0, 3 }, GST_ROW_NO_SOURCE, TRUE },
    { GST_ROW_NO_SOURCE, GST_ROW_NO_SOURCE }, { { 1, 0 }, { 0, 0 } } };
  g_autoptr (GstRowStream) stream = test_jsonl_stream_new (
      "{\"a\":1,\"b\":\"B\",\"c\":null,\"d\":[4]}\n", G_MAXSIZE, NULL, NULL);
  g_autoptr (GError) error = NULL;
  g_autoptr (GstRowBatch) batch = gst_row_stream_next (stream, 1, NULL, &error);
  g_autoptr (GstRowSchema) schema = gst_row_schema_new (FALSE);
  g_autoptr (GstRowView) view = NULL;
  g_autoptr (GstRowBlock) out = gst_row_block_new (0);
  GstRowFormatter *formatter = gst_row_jsonl_formatter_new ();

  g_assert_cmpint (batch->records[0].shape.form, ==, GST_ROW_FORM_MEMBERS);
  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    gst_row_schema_add (schema, (GstRowColumn){ names[i] }, NULL);
  view = gst_row_view_new (schema, 2, picks);

  g_assert_true (formatter->set_view (formatter, view, &out, &error));
  formatter->write (
      formatter, (GstRowRecord[]){ batch->records[0], gst_row_padding }, 1, &out);
  formatter->free (formatter);
  gst_row_block_append_byte (&out, '\0');
  g_assert_cmpstr (
      out->data, ==, "{\"x\":\"B\",\"c\":null,\"y\":[4],\"none\":null,\"a\":1}\n");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_add_each (g_test_add_data_func, "/jsonl-formatter/", cases, test_case);
  g_test_add_func ("/jsonl-formatter/renamed-runs", test_renamed_runs);
  return g_test_run ();
}
