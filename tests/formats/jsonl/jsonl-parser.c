/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/jsonl/json-fields.h"
#include "support/jsonl.h"

typedef struct {
  const char *name;
  const char *input;   /* with ' for each " */
  const char *rows;    /* what is read, as far as an error */
  const char *message; /* part of that error */
  GstRowError code;
  const char *columns, *max_row_size;
} Case;

#define CLEAN "id|name\n#1|Ada\n#2|Bo\n"
#define GOOD "{'a':1}\n"
#define GOOD_ROWS "a\n#1\n"
#define BAD(name, line, message) \
  { \
    name, GOOD line "\n" GOOD, GOOD_ROWS, "line 2: " message, GST_ROW_ERROR_FORMAT \
  }

static const Case cases[] = {
  { "compact", "{'id':1,'name':'Ada'}\n{'id':2,'name':'Bo'}\n", CLEAN },
  { "spaces", "{'id': 1, 'name': 'Ada'}\n { 'id' :\t2 , 'name':  'Bo' } \n", CLEAN },
  { "crlf", "{'id':1,'name':'Ada'}\r\n{'id':2,'name':'Bo'}\r\n", CLEAN },
  { "blank-lines", "\n{'id':1,'name':'Ada'}\n \n\n{'id':2,'name':'Bo'}\n\n", CLEAN },
  { "no-line-ends", "{'id':1,'name':'Ada'}{'id':2,'name':'Bo'}", CLEAN },
  { "byte-order-marks",
      "\xef\xbb\xbf{'id':1,'name':'Ada'}\n\xef\xbb\xbf{'id':2,'name':'Bo'}", CLEAN },
  { "pretty", "{\n  'id': 1,\n  'name': 'Ada'\n}\n{\n  'id': 2,\n  'name': 'Bo'\n}\n",
      CLEAN },
  { "array", "[\n{'id':1,'name':'Ada'},\n{'id':2,'name':'Bo'}\n]\n", CLEAN },
  { "array-longer-than-a-row", "[{'id':1,'name':'Ada'} , {'id':2,'name':'Bo'}]", CLEAN,
      .max_row_size = "22" },
  { "any-order", "{'id':1,'name':'Ada'}\n{'name':'Bo','id':2}\n", CLEAN },
  { "escaped-name", "{'id':1,'name':'Ada'}\n{'\\u0069d':2,'name':'Bo'}\n", CLEAN },
  { "empty", "", "" },
  { "empty-array", " [ ] ", "" },
  { "empty-objects", "{}\n{ }\n{'a':1}\n{}", "a\n\n\n#1\n\n" },
  { "empty-name", "{'':1,'a':2}", "|a\n#1|#2\n" },
  { "absent-null-and-late", "{'a':1,'b':null}\n{'b':''}\n{'c':3}\n",
      "a|b|c\n#1|<null>\n<absent>|\n<absent>|<absent>|#3\n" },
  { "names-alike", "{'a':1,'ab':2}\n{'ab':3,'a':4}\n{'a':5,'A':6}",
      "a|ab|A\n#1|#2\n#4|#3\n#5|<absent>|#6\n" },
  { "long-names-alike", "{'shipping_address_1':1}\n{'shipping_address_2':2}",
      "shipping_address_1|shipping_address_2\n#1\n<absent>|#2\n" },
  { "numbers-as-written", "{'a':1.10,'b':12345678901234567890123,'c':-0,'d':1E+03}",
      "a|b|c|d\n#1.10|#12345678901234567890123|#-0|#1E+03\n" },
  { "nested-as-written", "{'a':[1, {'b':'}]'},[]],'c':true,'d':false,'e':{}}",
      "a|c|d|e\n#[1, {\"b\":\"}]\"},[]]|#true|#false|#{}\n" },
  { "escapes", "{'a':'\\'\\\\\\/\\t\\u00e3\\ud83d\\uDE00','b':'\\\\'}",
      "a|b\n\"\\/\t\xc3\xa3\xf0\x9f\x98\x80|\\\n" },
  { "declared", "{'a':1,'c':3}", "b|a|c\n<absent>|#1|#3\n", .columns = "b, a" },
  { "declared-without-rows", "\n", "b|a\n", .columns = "b,a" },

  BAD ("repeated-name", "{'b':1,'a':2,'b':3}", "the object has two fields named \"b\""),
  BAD (
      "repeated-null", "{'a':null,'\\u0061':2}", "the object has two fields named \"a\""),
  BAD ("nul-in-name", "{'a\\u0000b':1}", "a field's name contains \\u0000"),
  BAD ("number-line", "7", "expected a row as an object, {...}, but found \"7\""),
  BAD ("array-line", "[{'a':1}]", "expected a row as an object, {...}, but found \"[\""),
  BAD ("comma-between-lines", ",{'a':1}", "expected a row as an object"),
  BAD ("bare-name", "{a:1}", "expected a name in double quotes, but found \"a\""),
  BAD ("trailing-comma", "{'a':1,}", "expected a name in double quotes"),
  BAD ("no-colon", "{'a' 1}", "expected a colon after the name"),
  BAD ("no-value", "{'a':}", "expected a value, but found \"}\""),
  BAD ("no-comma", "{'a':1 'b':2}", "expected a comma or }"),
  BAD ("brace-for-comma", "{'a':1{'a':2}", "expected a comma or }"),
  BAD ("none", "{'a':None}", "expected a value, but found \"N\".\nJSON has no None"),
  BAD ("leading-zero", "{'a':007}", "a number starts with a zero"),
  BAD ("bare-minus", "{'a':-}", "expected a digit"),
  BAD ("bare-point", "{'a':1.}", "expected a digit"),
  BAD ("bare-exponent", "{'a':1e+}", "expected a digit"),
  BAD ("misspelt-word", "{'a':tru}", "expected true"),
  BAD ("open-string", "{'a':'x}", "a string is not closed on its line"),
  BAD ("tab-in-string", "{'a':'x\ty'}", "a string contains the control character 0x09"),
  BAD ("windows-path", "{'a':'C:\\data'}", "a backslash starts no escape"),
  BAD ("short-escape", "{'a':'\\u12'}", "expected four hexadecimal digits"),
  BAD ("wrong-bracket", "{'a':[1}}", "expected a comma or ]"),
  BAD ("nested-trailing-comma", "{'a':[1,]}", "expected a value"),
  { "high-surrogate", GOOD "{'a':'\\ud83d'}\n", GOOD_ROWS,
      "line 2: \\ud83d is half of a character", GST_ROW_ERROR_ENCODING },
  { "low-surrogate", GOOD "{'a':'\\ude00\\ude00'}\n", GOOD_ROWS,
      "line 2: \\ude00 is half of a character", GST_ROW_ERROR_ENCODING },
  { "latin-1", GOOD "{'a':'\xe3o'}\n", GOOD_ROWS, "line 2: the byte 0xe3",
      GST_ROW_ERROR_ENCODING },
  { "cut-line", GOOD "{'a':1\n" GOOD, GOOD_ROWS,
      "line 3: in the object from line 2, expected a comma or }", GST_ROW_ERROR_FORMAT },
  { "cut-object", GOOD "{'b':12", GOOD_ROWS, "line 2: the input ends within an object",
      GST_ROW_ERROR_INCOMPLETE },
  { "cut-array", "[" GOOD, GOOD_ROWS, "ends before the ] that closes its array",
      GST_ROW_ERROR_INCOMPLETE },
  { "cut-array-after-comma", "[" GOOD ",", GOOD_ROWS, "ends before the ]",
      GST_ROW_ERROR_INCOMPLETE },
  { "array-of-numbers", "[{'a':1},2]", GOOD_ROWS,
      "line 1: at element 2 of the array, expected a row", GST_ROW_ERROR_FORMAT },
  { "array-without-comma", "[" GOOD GOOD "]", GOOD_ROWS, "expected a comma or ]",
      GST_ROW_ERROR_FORMAT },
  { "array-with-trailing-comma", "[" GOOD ",]", GOOD_ROWS, "expected a row",
      GST_ROW_ERROR_FORMAT },
  { "text-after-array", "[{'a':1}]\n" GOOD, GOOD_ROWS, "line 2: text follows the array",
      GST_ROW_ERROR_FORMAT },
  { "long-row", GOOD "{'a':'0123456789'}\n", GOOD_ROWS,
      "line 2: the row is longer than 10 bytes", GST_ROW_ERROR_LIMIT,
      .max_row_size = "10" },
};

static void
check_case (const Case *test, gsize piece)
{
  g_autofree char *input = g_strdelimit (g_strdup (test->input), "'", '"');
  g_autoptr (GError) error = NULL;
  g_autofree char *rows = test_drain_stream (
      test_jsonl_stream_new (input, piece, test->columns, test->max_row_size), 2, &error);

  test_assert_outcome (error, test->code, test->message);
  g_assert_cmpstr (rows, ==, test->rows);
}

/* Spaces before the input move each of its bytes across the edge of a vector. */
static void
test_case (gconstpointer data)
{
  for (const GstRowSimd *const *simd = gst_row_simd_list (); *simd != NULL; simd++) {
    g_setenv ("GST_ROW_SIMD", (*simd)->name, TRUE);
    for (int step = 0; step < GST_ROW_SIMD_CHUNK; step++) {
      Case moved = *(const Case *) data;
      g_autofree char *input = g_strdup_printf ("%*s%s", step, "", moved.input);

      check_case (data, step + 1);
      moved.input = input;
      check_case (&moved, G_MAXSIZE);
    }
  }
  g_unsetenv ("GST_ROW_SIMD");
}

typedef struct {
  guint n_rows, n_columns, n_schemas;
  gsize heaviest_batch;
} Tally;

static Tally
count (const GString *input, GError **error)
{
  g_autoptr (GstRowStream) stream =
      test_jsonl_stream_new (input->str, G_MAXSIZE, NULL, NULL);
  g_autoptr (GstRowSchema) schema = NULL;
  Tally tally = { 0 };
  GstRowBatch *batch;

  while ((batch = gst_row_stream_next (stream, G_MAXINT, NULL, error)) != NULL) {
    tally.n_rows += batch->n_rows;
    tally.n_columns = batch->schema->n_columns;
    tally.n_schemas += gst_row_schema_replace (&schema, batch->schema);
    tally.heaviest_batch = MAX (tally.heaviest_batch, batch->owner.weight);
    gst_row_batch_unref (batch);
  }
  return tally;
}

static void
test_depth_limit (void)
{
  g_autoptr (GString) input = g_string_new (NULL);
  g_autoptr (GError) error = NULL;

  for (guint depth = GST_ROW_JSON_MAX_DEPTH; depth <= GST_ROW_JSON_MAX_DEPTH + 1;
       depth++) {
    g_autofree char *openers = g_strnfill (depth - 1, '[');
    g_autofree char *closers = g_strnfill (depth - 1, ']');

    g_string_append_printf (input, "{\"a\":%s%s}\n", openers, closers);
  }
  g_assert_cmpuint (count (input, &error).n_rows, ==, 1);
  test_assert_error (error, LIMIT, "line 2: arrays and objects are nested more than 512");
}

/* Each row has a name of its own, as in a file that has ids for names. */
static void
test_column_limit (void)
{
  g_autoptr (GString) input = g_string_new (NULL);
  g_autoptr (GError) error = NULL;
  Tally tally;

  for (guint i = 0; i <= GST_ROW_MAX_COLUMNS; i++)
    g_string_append_printf (input, "{\"%u\":1}\n", i);
  tally = count (input, &error);

  test_assert_error (error, LIMIT, "line 32769: more than 32768 columns");
  g_assert_cmpuint (tally.n_rows, ==, GST_ROW_MAX_COLUMNS);
  g_assert_cmpuint (tally.n_columns, ==, GST_ROW_MAX_COLUMNS);
  g_assert_cmpuint (tally.n_schemas, <, 10);
  g_assert_cmpuint (tally.heaviest_batch, <, 2 << 20);
}

static void
test_names_limit (void)
{
  g_autofree char *stem = g_strnfill (GST_ROW_JSON_MAX_NAMES_SIZE / 4 - 1, 'n');
  g_autoptr (GString) input = g_string_new (NULL);
  g_autoptr (GError) error = NULL;

  for (guint i = 0; i < 5; i++)
    g_string_append_printf (input, "{\"%s%u\":1}\n", stem, i);
  g_assert_cmpuint (count (input, &error).n_rows, ==, 4);
  test_assert_error (error, LIMIT, "line 5: the columns' names take more than 4 MiB");
}

static void
test_line_after_many_blocks (void)
{
  g_autoptr (GString) input = g_string_new (NULL);
  g_autoptr (GError) error = NULL;
  Tally tally;

  for (guint i = 0; i < 50000; i++)
    g_string_append_printf (input, "{\"a\":%u,\n\"b\":\"x\"}\n", i);
  tally = count (g_string_append (input, "oops\n"), &error);

  test_assert_error (error, FORMAT, "line 100001: expected a row");
  g_assert_cmpuint (tally.n_rows, ==, 50000);
  g_assert_cmpuint (tally.n_schemas, ==, 1);
}

static void
test_declared_twice (void)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (gst_row_jsonl_parser_new (&(GstRowJsonlOptions){ "a,b,a" }, &error));
  test_assert_error (error, SETTINGS, "columns=... names \"a\" twice");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_add_each (g_test_add_data_func, "/jsonl-parser/", cases, test_case);
  g_test_add_func ("/jsonl-parser/depth-limit", test_depth_limit);
  g_test_add_func ("/jsonl-parser/column-limit", test_column_limit);
  g_test_add_func ("/jsonl-parser/names-limit", test_names_limit);
  g_test_add_func ("/jsonl-parser/line-after-many-blocks", test_line_after_many_blocks);
  g_test_add_func ("/jsonl-parser/declared-twice", test_declared_twice);
  return g_test_run ();
}
