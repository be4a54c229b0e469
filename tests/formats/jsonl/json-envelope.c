/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Rows at a path, and an object that wraps its rows but was given none. */
#include "support/jsonl.h"

typedef struct {
  const char *name;
  const char *path;    /* or NULL */
  const char *input;   /* with ' for each " */
  const char *rows;    /* what is read, as far as an error */
  const char *message; /* part of that error */
  GstRowError code;
  const char *max_row_size;
} Case;

#define LIST "[{'a':1},{'a':2}]"
#define ROWS "a\n#1\n#2\n"
#define PAGE "{'data':" LIST "}\n"
#define OTHERS \
  "'s':'x\\'\\\\\\ud83d\\ude00]}\xc3\xa3','n':-12.5e+3,'l':[[],{'data':[{}]},null]"
#define BAD_AFTER(name, rest, message) \
  { \
    name, "data", "{'data':" LIST rest, ROWS, message, GST_ROW_ERROR_FORMAT \
  }

static const Case cases[] = {
  { "plain", "data", PAGE, ROWS },
  { "among-others", "x.data", "{" OTHERS ",'x':{" OTHERS ",'data':" LIST "}," OTHERS "}",
      ROWS },
  { "indented", "data", "{\r\n 'data' : [\r\n {'a':1} ,\r\n {'a':2}\r\n ] ,'b' : { } }",
      ROWS },
  { "no-rows", "data", "{'data':[]}", "" },
  { "names-alike", "data", "{'dat':[{}],'data2':[{}],'Data':[{}],'data':" LIST "}",
      ROWS },
  { "escaped-name", "d\xc3\xa3.\"", "{'d\\u00e3':{'\\'':" LIST "}}", ROWS },
  { "dot-in-name", "a.b.c", "{'a':{'b':1},'a.b':{'c':" LIST "}}", ROWS },
  { "backticks-join", "`a.b`", "{'a':{'b':[{}]},'a.b':" LIST "}", ROWS },
  { "backticks-split", "`a`.b", "{'a.b':[{}],'a':{'b':" LIST "}}", ROWS },
  { "backtick-in-name", "`a``b`", "{'a`b':" LIST "}", ROWS },
  { "pages", "data", "{'data':null}" PAGE "{'data':[]}\n\xef\xbb\xbf{'data':[{'b':3}]}",
      "a|b\n#1\n#2\n<absent>|#3\n" },
  { "array-of-pages", "data", "[{'data':[{'a':1}]}, {'data':[{'a':2}]}] []", ROWS },
  { "others-longer-than-a-row", "data",
      "{'s':'0123456789\\n0123456789','l':[1,2,3,4,5,6,7,8,9],'data':" LIST "}", ROWS,
      .max_row_size = "12" },

  { "wrong-path", "dat", "{'t':[1],'x':{'y.z':[{'deep':[]}],'`':[]}}", "",
      "no list at \"dat\".\nThe object has lists at \"x.y.z\", \"t\", \"x.````\".",
      GST_ROW_ERROR_SETTINGS },
  { "object-at-path", "x", "{'x':" PAGE "}", "",
      "\"x\", but an object.\nThe object has a list at \"x.data\".",
      GST_ROW_ERROR_SETTINGS },
  { "array-of-rows", "data", LIST, "", "leave out the path", GST_ROW_ERROR_SETTINGS },
  { "only-null", "data", "{'data':null}", "", "only null", GST_ROW_ERROR_SETTINGS },
  { "list-of-numbers", "data", "{'data':[1]}", "", "give it to explode",
      GST_ROW_ERROR_FORMAT },
  { "nothing", "data", " \n", "", "is empty", GST_ROW_ERROR_INCOMPLETE },
  { "bad-row-of-a-later-page", "data", PAGE "{'data':[{'a':3},4]}", ROWS "#3\n",
      "line 2: at element 2 of the array", GST_ROW_ERROR_FORMAT },
  BAD_AFTER (
      "page-without-list", "}\n{'error':1}", "line 2: there is no list at \"data\""),
  BAD_AFTER ("path-twice", ",\n'data':[]}", "line 2: the object has \"data\" twice"),
  BAD_AFTER ("wrong-bracket", ",'b':[1}}", "expected a comma or ]"),
  BAD_AFTER ("trailing-comma", ",}", "expected a name"),
  BAD_AFTER ("bad-escape", ",'b':'\\x'}", "a backslash starts no escape"),
  BAD_AFTER ("bad-number", ",'b':01}", "a number starts with a zero"),
  BAD_AFTER ("text-after", "}\n7", "line 2: expected an object"),

  { "wrapper", NULL, "{'n':1,'x':{'data':" LIST "}}\n\n", "",
      "is one object, with a list at \"x.data\".\nTo read a list's rows, add #x.data",
      GST_ROW_ERROR_FORMAT },
  { "largest-list-first", NULL,
      "{'links':[{}],'n':[1,2,3,4,5,6,7,8,9],'data':" LIST ",'z':[{}]}", "",
      "lists at \"data\", \"links\", \"z\", \"n\".\nTo read a list's rows, add #data",
      GST_ROW_ERROR_FORMAT },
  { "wrapper-without-rows", NULL, "{'data':[]}", "", "#data", GST_ROW_ERROR_FORMAT },
  { "only-empty-lists", NULL, "{'errors':[],'data':[]}", "", "#PATH",
      GST_ROW_ERROR_FORMAT },
  { "long-wrapper", NULL, "{'data':" LIST "}", "", "#PATH", GST_ROW_ERROR_LIMIT,
      .max_row_size = "12" },
  { "rows-with-lists", NULL, "{'l':[{}]}\n\n{'l':[]}", "l\n#[{}]\n#[]\n" },
  { "one-row", NULL, "{'l':[1],'m':[]}", "l|m\n#[1]|#[]\n" },
  { "one-element", NULL, "[{'l':[{}]}]", "l\n#[{}]\n" },
};

static GstRowStream *
open_input (const char *input, gssize size, gsize piece, const Case *test)
{
  return gst_row_decoder_new (test_reader_new (input, size, piece),
      gst_row_jsonl_parser_new (
          &(GstRowJsonlOptions){ .member = (char *) test->path, .refuses_wrapper = TRUE },
          NULL),
      /* None of these faults may be taken for a bad row. */
      &(GstRowDecoderOptions){ .max_row_size = (char *) test->max_row_size,
          .bad_rows = test->code != GST_ROW_ERROR_LIMIT ? GST_ROW_BAD_ROWS_SKIP
                                                        : GST_ROW_BAD_ROWS_ERROR },
      NULL);
}

static void
test_case (gconstpointer data)
{
  const Case *test = data;
  g_autofree char *input = g_strdelimit (g_strdup (test->input), "'", '"');

  for (gsize piece = 1; piece <= strlen (input); piece++) {
    g_autoptr (GError) error = NULL;
    g_autofree char *rows =
        test_drain_stream (open_input (input, -1, piece, test), 2, &error);

    test_assert_outcome (error, test->code, test->message);
    g_assert_cmpstr (rows, ==, test->rows);
  }
}

static void
test_any_cut (void)
{
  const Case *test = &cases[1];
  g_autofree char *input = g_strdelimit (g_strdup (test->input), "'", '"');

  for (gssize size = 0; input[size] != '\0'; size++) {
    g_autoptr (GError) error = NULL;

    g_free (test_drain_stream (open_input (input, size, G_MAXSIZE, test), 2, &error));
    g_assert_nonnull (error);
  }
}

/* Each value is many times the limit of a row, and all are on one line. */
static void
test_large_values (void)
{
  static const char *const parts[][2] = { { "{\"s\":\"", "\xc3\xa3\\u00e3\\\\" },
    { "\",\"data\":[{}", ",{\"a\":12}" },
    { "],\"o\":{\"k\":0", ",\"key\":[true,-1.5]" } };
  const guint count = 40000;
  g_autoptr (GString) input = g_string_new (NULL);
  g_autoptr (GstRowStream) stream = NULL;
  g_autoptr (GError) error = NULL;
  GstRowBatch *batch;
  guint n_rows = 0;

  for (guint part = 0; part < G_N_ELEMENTS (parts); part++)
    for (guint i = 0; i <= count; i++)
      g_string_append (input, parts[part][i > 0]);
  stream = open_input (g_string_append (input, "}}")->str, -1, G_MAXSIZE,
      &(Case){ .path = "data", .max_row_size = "1K" });
  while ((batch = gst_row_stream_next (stream, G_MAXINT, NULL, &error)) != NULL) {
    n_rows += batch->n_rows;
    gst_row_batch_unref (batch);
  }
  g_assert_no_error (error);
  g_assert_cmpuint (n_rows, ==, count + 1);
}

/* The list starts late, among more lists than are kept, and the input is cut off. */
static void
test_large_wrapper (void)
{
  g_autoptr (GString) input = g_string_new ("{");

  for (guint i = 0; input->len < 1500000; i++)
    g_string_append_printf (input, "\"%u\":[0],", i);
  g_string_append (input, "\"data\":[");
  while (input->len < 2200000)
    g_string_append (input, "{\"a\":1},");
  for (gsize piece = 1000; piece < input->len; piece *= 1000) {
    g_autoptr (GError) error = NULL;

    g_free (
        test_drain_stream (open_input (input->str, -1, piece, &(Case){ 0 }), 2, &error));
    test_assert_error (
        error, FORMAT, "starts with a large object, with lists at \"data\"");
  }
}

static void
test_depth_limit (void)
{
  g_autofree char *openers = g_strnfill (600, '[');
  g_autofree char *input = g_strconcat ("{\"a\":", openers, NULL);
  g_autoptr (GError) error = NULL;

  g_free (test_drain_stream (open_input (input, -1, G_MAXSIZE, cases), 2, &error));
  test_assert_error (error, LIMIT, "nested more than 512");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_add_each (g_test_add_data_func, "/json-envelope/", cases, test_case);
  g_test_add_func ("/json-envelope/any-cut", test_any_cut);
  g_test_add_func ("/json-envelope/large-values", test_large_values);
  g_test_add_func ("/json-envelope/large-wrapper", test_large_wrapper);
  g_test_add_func ("/json-envelope/depth-limit", test_depth_limit);
  return g_test_run ();
}
