/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/explode/explode.h"

#include "support/jsonl.h"

typedef struct {
  const char *name;
  const char *names;
  const char *input;   /* JSON Lines or CSV, with ' for each " */
  const char *rows;    /* likewise; what is given, as far as an error */
  const char *message; /* part of that error */
  GstRowError code;
} Case;

static const Case cases[] = {
  { "as-spelled", "l", "{'l':[1.10, 'a\\tb', null, [ 2 ], {'k': true}],'z':'x'}",
      "l|z\n#1.10|x\na\tb|x\n<null>|x\n#[ 2 ]|x\n#{'k': true}|x\n" },
  { "no-elements", "l", "{'a':1}\n{'a':2,'l':[ ]}\n{'a':3,'l':null}\n{'a':4}\n{'l':[5]}",
      "a|l\n#1\n#2|<null>\n#3|<null>\n#4\n<absent>|#5\n" },
  { "loose-name", "L", "{'l':[1,2]}", "l\n#1\n#2\n" },
  { "two-lists", "a,b", "{'a':[1,2],'b':[3,4]}", "a|b\n#1|#3\n#1|#4\n#2|#3\n#2|#4\n" },
  { "list-of-lists", "a,a", "{'a':[[1,2],[],[3]]}", "a\n#1\n#2\n<null>\n#3\n" },
  { "field", "o.l",
      "{'o':{'a':1, 'l':['x\\n',2,null],'z':0}}\n{'o':{'l':[]}}\n{'o':{}}\n{'o':7}",
      "o\n#{'a':1, 'l':'x\\n','z':0}\n#{'a':1, 'l':2,'z':0}\n#{'a':1, 'l':null,'z':0}\n"
      "#{'l':null}\n#{}\n#7\n" },
  { "through-a-list", "o.l", "{'o':[{'l':[1,2]},{'l':[3]}]}\n{'o':[]}",
      "o\n#{'l':1}\n#{'l':2}\n#{'l':3}\n<null>\n" },
  { "in-order", "o,o.l", "{'o':[{'l':[1,2]}]}", "o\n#{'l':1}\n#{'l':2}\n" },
  { "dots-in-names", "a.b.c.d", "{'a':[0],'a.b':{'c.d':[1,2]}}",
      "a|a.b\n#[0]|#{'c.d':1}\n#[0]|#{'c.d':2}\n" },
  { "no-parent", "a.b.c", "{'a':{'b':[]}}", "a\n#{'b':null}\n" },
  { "csv", "l", "l,z\n' [''a'', 1] ','x''y'\n,1\nnull,2\nNULL,3\n",
      "l|z\na|x'y\n#1|x'y\n<null>|1\n<null>|2\n<null>|3\n" },
  { "csv-field", "o.l", "o\n'{''l'':[1]}'\n{}\n", "o\n#{'l':1}\n#{}\n" },

  { "no-list", "l", "{'l':[1]}\n\n{'l':{}}", "l\n#1\n",
      "line 3, column \"l\": \"{}\" is not a list", GST_ROW_ERROR_VALUE },
  { "no-list-in-field", "o.l", "{'o':[{'l':[1]}]}\n{'o':[{'l':[2]},{'l':'[3]'}]}",
      "o\n#{'l':1}\n#{'l':2}\n", "line 2, column \"o.l\": \"[3]\" is not a list",
      GST_ROW_ERROR_VALUE },
  { "bad-text", "l", "l\n[1]\n[2]x\n", "l\n#1\n#2\n",
      "line 3, column \"l\": \"[2]x\" is not valid JSON", GST_ROW_ERROR_VALUE },
  { "no-column", "m", "{'l':1}", "l\n#1\n", "no column \"m\"", GST_ROW_ERROR_COLUMN },
  { "no-field", "o.m", "{'o':{'l':1}}", "o\n#{'l':1}\n", "has a field \"m\"",
      GST_ROW_ERROR_COLUMN },
};

static gboolean
allow_nothing (gpointer unused, const char *name, GError **error)
{
  return FALSE;
}

static GstRowStream *
explode (GstRowStream *input, const char *list)
{
  g_auto (GStrv) names = g_strsplit (list, ",", -1);

  return gst_row_explode_new (
      input, (const char *const *) names, (GstRowLackPolicy){ allow_nothing });
}

static void
test_case (gconstpointer data)
{
  static const guint demands[] = { 1, 2, GST_ROW_BULK_DEMAND };
  const Case *test = data;
  g_autofree char *input = g_strdelimit (g_strdup (test->input), "'", '"');
  g_autofree char *expected = g_strdelimit (g_strdup (test->rows), "'", '"');

  for (guint i = 0; i < G_N_ELEMENTS (demands); i++) {
    GstRowStream *given = *input == '{'
        ? test_jsonl_stream_new (input, demands[i], NULL, NULL)
        : test_csv_stream_new (input);
    g_autoptr (GError) error = NULL;
    g_autofree char *rows =
        test_drain_stream (explode (given, test->names), demands[i], &error);

    test_assert_outcome (error, test->code, test->message);
    g_assert_cmpstr (rows, ==, expected);
  }
}

/* Both elements of the first row come before the second row is read. */
static void
test_demand_of_one (void)
{
  GstRowStream *input =
      test_jsonl_stream_new ("{\"l\":[1,2]}\n{\"l\":[3]}\n", G_MAXSIZE, NULL, NULL);
  g_autoptr (GstRowStream) stream = explode (input, "l");
  g_autoptr (GError) error = NULL;
  g_autoptr (GstRowBatch) unread = NULL;

  for (guint i = 0; i < 2; i++)
    gst_row_batch_unref (gst_row_stream_next (stream, 1, NULL, &error));
  unread = gst_row_stream_next (input, 1, NULL, &error);
  g_assert_nonnull (unread);
  g_assert_cmpuint (gst_row_batch_locate (unread, 0).number, ==, 2);
}

/* Line N has a list of Ns, and one of the lists is long. */
static void
test_lines_in_small_batches (void)
{
  g_autoptr (GString) input = g_string_new (NULL);
  g_autoptr (GstRowStream) stream = NULL;
  g_autoptr (GError) error = NULL;
  guint n_rows = 0, n_elements = 0;
  GstRowBatch *batch;

  for (guint line = 1; line <= 20000; line++) {
    g_string_append (input, "{\"l\":");
    for (guint i = 0; i < (line == 15000 ? 200000 : 1 + line % 3); i++, n_elements++)
      g_string_append_printf (input, "%c%u", i == 0 ? '[' : ',', line);
    g_string_append (input, "]}\n");
  }
  stream = explode (test_jsonl_stream_new (input->str, G_MAXSIZE, NULL, NULL), "l");
  while ((batch = gst_row_stream_next (stream, G_MAXINT, NULL, &error)) != NULL) {
    g_assert_cmpuint (batch->owner.weight, <, 1 << 20);
    for (guint row = 0; row < batch->n_rows; row++, n_rows++) {
      const GstRowCell cell = gst_row_batch_cell (batch, row, 0);
      char text[8] = "";

      memcpy (text, cell.bytes, cell.size);
      g_assert_cmpuint (gst_row_batch_locate (batch, row).number, ==,
          g_ascii_strtoull (text, NULL, 10));
    }
    gst_row_batch_unref (batch);
  }
  g_assert_no_error (error);
  g_assert_cmpuint (n_rows, ==, n_elements);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_add_each (g_test_add_data_func, "/explode/", cases, test_case);
  g_test_add_func ("/explode/demand-of-one", test_demand_of_one);
  g_test_add_func ("/explode/lines-in-small-batches", test_lines_in_small_batches);
  return g_test_run ();
}
