/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/pgcopy/pgcopy.h"
#include "support/rows.h"

typedef struct {
  const char *name;
  const char *input;
  const char *rows;    /* what is read, as far as an error */
  const char *message; /* part of that error */
  GstRowError code;
  gboolean no_header;
  char *delimiter, *columns, *null_text;
  gint64 skip_lines;
  const char *warning;
} Case;

#define CLEAN "id|name\n1|Ada\n2|Bo\n"

static const Case cases[] = {
  { "plain", "id\tname\n1\tAda\n2\tBo\n", CLEAN },
  { "crlf", "id\tname\r\n1\tAda\r\n2\tBo\r\n\\.\r\n", CLEAN },
  { "no-final-line-end", "id\tname\n1\tAda\n2\tBo", CLEAN },
  { "blank-lines", "id\tname\n1\tAda\n\n2\tBo\n\n", CLEAN },
  { "no-header", "1\tAda\n2\tBo\n", "column_1|column_2\n1|Ada\n2|Bo\n",
      .no_header = TRUE },
  { "dump", "COPY t FROM stdin;\n1\tAda\n2\tBo\n\\.\n\n-- done\n", CLEAN,
      .no_header = TRUE, .columns = "id,name", .skip_lines = 1, .warning = "line 6" },
  { "two-files", "a\tb\n1\t2\n\\.\n\n3\t4\n", "a|b\n1|2\n", "line 5: a row follows",
      GST_ROW_ERROR_FORMAT },
  { "empty", "", "" },
  { "empty-named", "\\.\n", "a|b\n", .no_header = TRUE, .columns = "a,b" },
  { "null", "a\tb\tc\n\\N\t\\\\N\t\n", "a|b|c\n<null>|\\N|\n" },
  { "null-text", "a\tb\nNULL\t\\116ULL\n", "a|b\n<null>|NULL\n", .null_text = "NULL" },
  { "quotes-are-text", "a\tb\n\"x\t\"\"\n", "a|b\n\"x|\"\"\n" },
  { "escapes", "a\\tb\n\\b\\f\\n\\r\\t\\v\\\\\\'\\q\n", "a\tb\n\b\f\n\r\t\v\\'q\n" },
  { "codes", "a\n\\1011\\x42\\xz\\303\\251\n", "a\nA1Bxz\xc3\xa9\n" },
  { "one-column", "a\n\n\\\\.\n", "a\n\n\\.\n" },
  { "delimiter", "a;b\nx\\;y\t;z\n", "a|b\nx;y\t|z\n", .delimiter = ";" },
  { "escaped-line-end", "a\tb\nx\\\ny\t1\n2\n", "a|b\nx\ny|1\n",
      "line 4: the row has 1 cell,", GST_ROW_ERROR_FORMAT },
  { "too-many-cells", "a\tb\n1\t2\n1\t2\t3\n", "a|b\n1|2\n",
      "test.csv, line 3: the row has 3 cells", GST_ROW_ERROR_FORMAT },
  { "bad-code", "a\nx\n\\351\n", "a\nx\n", "line 3: an escape spells bytes",
      GST_ROW_ERROR_ENCODING },
  { "cut-escape", "a\nx\ny\\", "a\nx\n", "line 3: the input ends in a backslash",
      GST_ROW_ERROR_INCOMPLETE },
  { "cr", "a\tb\r1\t2\r", "", "line 1: the line has a CR within it",
      GST_ROW_ERROR_FORMAT },
  { "skips-too-many", "a\n", "", "skip-lines=", GST_ROW_ERROR_FORMAT, .skip_lines = 2 },
};

static GstRowStream *
decode (const char *input, gsize piece, GstRowParser *parser)
{
  return gst_row_decoder_new (
      test_reader_new (input, -1, piece), parser, &(GstRowDecoderOptions){ 0 }, NULL);
}

static void
keep_warning (gpointer data, const GError *given)
{
  *(char **) data = g_strdup (given->message);
}

static void
test_case (gconstpointer data)
{
  const Case *test = data;
  GstRowCsvOptions options = { test->delimiter, !test->no_header,
    GST_ROW_DIALECT_POSTGRESQL, test->columns, test->null_text, test->skip_lines };

  for (gsize piece = 1; piece < 100; piece += piece / 2 + 1) {
    g_autoptr (GError) error = NULL;
    g_autofree char *warning = NULL;
    GstRowParser *parser = gst_row_csv_parser_new (
        &options, (GstRowWarnings){ keep_warning, &warning }, NULL);
    g_autofree char *rows =
        test_drain_stream (decode (test->input, piece, parser), 2, &error);

    test_assert_outcome (error, test->code, test->message);
    g_assert_cmpstr (rows, ==, test->rows);
    if (test->warning != NULL)
      test_assert_contains (warning, test->warning);
    else
      g_assert_null (warning);
  }
}

static GstRowStream *
decode_typed (const char *input)
{
  static const GstRowColumn columns[] = { { "n", GST_ROW_COLUMN_TYPE_DECIMAL },
    { "b", GST_ROW_COLUMN_TYPE_BOOLEAN }, { "j", GST_ROW_COLUMN_TYPE_JSON },
    { "t", GST_ROW_COLUMN_TYPE_TEXT } };
  g_autoptr (GstRowSchema) schema = gst_row_schema_new (FALSE);

  for (guint i = 0; i < G_N_ELEMENTS (columns); i++)
    gst_row_schema_add (schema, columns[i], NULL);
  return decode (input, G_MAXSIZE, gst_row_pgcopy_parser_new_typed (schema));
}

static void
test_typed (void)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *none = test_drain_stream (decode_typed (""), 2, &error);
  g_autofree char *rows = test_drain_stream (decode_typed ("-1.10\tt\t[\"\\\\n\"]\t7\n"
                                                           "NaN\tf\t\\N\tt\n"
                                                           "1e+20\ttrue\t{}\t\\'\n"
                                                           "007\t\\N\t3\t\n"),
      2, &error);

  g_assert_no_error (error);
  g_assert_cmpstr (none, ==, "n|b|j|t\n");
  g_assert_cmpstr (rows, ==,
      "n|b|j|t\n#-1.10|#true|#[\"\\n\"]|7\nNaN|#false|<null>|t\n#1e+20|#true|#{}|'\n"
      "007|<null>|#3|\n");
}

static GString *
encode (GstRowStream *rows, GstRowCsvOptions options)
{
  g_autoptr (GError) error = NULL;
  GString *text;

  options.dialect = GST_ROW_DIALECT_POSTGRESQL;
  text = test_drain_output (
      gst_row_encoder_new (rows, gst_row_csv_formatter_new (&options, &error), 2),
      &error);
  g_assert_no_error (error);
  return text;
}

static void
test_nul_before_digit (void)
{
  static const char expected[] = "1\ttrue\t1\t\0"
                                 "12\n";
  g_autoptr (GString) text =
      encode (decode_typed ("1\tt\t1\t\\012\n"), (GstRowCsvOptions){ 0 });

  g_assert_cmpmem (text->str, text->len, expected, sizeof expected - 1);
}

static void
test_write (void)
{
  static const char csv[] = "a\\,b\nNULL,\"NULL\"\n\\N,\"a long \"\"cell\"\";\t\r\n\"\n";
  g_autoptr (GString) usual =
      encode (test_csv_stream_new (csv), (GstRowCsvOptions){ .header = TRUE });
  g_autoptr (GString) odd = encode (test_csv_stream_new (csv),
      (GstRowCsvOptions){ .delimiter = ";", .null_text = "NULL" });

  g_assert_cmpstr (
      usual->str, ==, "a\\\\\tb\n\\N\tNULL\n\\\\N\ta long \"cell\";\\t\\r\\n\n");
  g_assert_cmpstr (odd->str, ==, "NULL;\\x4eULL\n\\\\N;a long \"cell\"\\;\\t\\r\\n\n");
}

static void
test_write_misleading_cells (void)
{
  static const char csv[] = "\"\uFEFFa\",b\n\uFEFFc,\u2205\n";
  g_autoptr (GString) named = encode (test_csv_stream_new (csv),
      (GstRowCsvOptions){ .header = TRUE, .null_text = "\u2205" });
  g_autoptr (GString) bare = encode (test_csv_stream_new (csv), (GstRowCsvOptions){ 0 });

  g_assert_cmpstr (named->str, ==, "\\xef\\xbb\\xbfa\tb\n\uFEFFc\t\\xe2\\x88\\x85\n");
  g_assert_cmpstr (bare->str, ==, "\\xef\\xbb\\xbfc\t\u2205\n");
}

static void
test_line_numbers (void)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstRowStream) stream = decode_typed ("1\tt\t1\ta\\nb\n2\tf\t2\tc\n");
  g_autofree char *place = NULL;
  GstRowBatch *batch;

  while ((batch = gst_row_stream_next (stream, 1, NULL, &error)) != NULL) {
    g_free (place);
    place = batch->n_rows > 0 ? test_describe_place (batch, 0) : NULL;
    gst_row_batch_unref (batch);
  }
  g_assert_cmpstr (place, ==, "test.csv, line 2");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_add_each (g_test_add_data_func, "/copy/read/", cases, test_case);
  g_test_add_func ("/copy/typed", test_typed);
  g_test_add_func ("/copy/nul-before-digit", test_nul_before_digit);
  g_test_add_func ("/copy/write", test_write);
  g_test_add_func ("/copy/write-misleading-cells", test_write_misleading_cells);
  g_test_add_func ("/copy/line-numbers", test_line_numbers);
  return g_test_run ();
}
