/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "support/rows.h"

typedef struct {
  const char *name;
  const char *input;
  const char *rows;    /* what is read, as far as an error */
  const char *message; /* part of that error */
  GstRowError code;
  gboolean no_header, is_file;
  const char *delimiter, *columns, *null_text, *max_row_size;
  const char *skip_lines;
} Case;

#define CLEAN "id|name\n1|Ada\n2|Bo\n"

static const Case cases[] = {
  { "lf", "id,name\n1,Ada\n2,Bo\n", CLEAN },
  { "crlf", "id,name\r\n1,Ada\r\n2,Bo\r\n", CLEAN },
  { "cr", "id,name\r1,Ada\r2,Bo\r", CLEAN },
  { "cr-cr-lf", "id,name\r\r\n1,Ada\r\r\n2,Bo\r\r\n", CLEAN },
  { "mixed-line-ends", "id,name\r\n1,Ada\n2,Bo\r\n", CLEAN },
  { "no-final-line-end", "id,name\n1,Ada\n2,Bo", CLEAN },
  { "semicolons", "id;name\n1;Ada\n2;Bo\n", CLEAN },
  { "tabs", "id\tname\n1\tAda\n2\tBo\n", CLEAN },
  { "bars", "id|name\n1|Ada\n2|Bo\n", CLEAN },
  { "given-delimiter", "id:name\n1:Ada\n2:Bo\n", CLEAN, .delimiter = ":" },
  { "sep-line", "sep=:\r\nid:name\r\n1:Ada\r\n2:Bo\r\n", CLEAN },
  { "quoted-sep-line", "\"sep=;\"\nid;name\n1;Ada\n2;Bo\n", CLEAN },
  { "padded-sep-line", "sep=;;;\nid;name\n1;Ada\n2;Bo\n", CLEAN },
  { "padded-quoted-sep-line", "\"sep=;\",\"\",\"\"\nid;name\n1;Ada\n2;Bo\n", CLEAN },
  { "name-of-two-lines-like-sep-line", "\"sep=;\nx\",b\n1,2\n", "sep=;\nx|b\n1|2\n" },
  { "sep-line-without-header", "sep=:\n1:Ada\n", "a|b\n1|Ada\n", .no_header = TRUE,
      .columns = "a,b" },
  { "quoted-sep-line-below-title", "title\n\"sep=:\"\n1:Ada\n", "a|b\n1|Ada\n",
      .no_header = TRUE, .columns = "a,b", .skip_lines = "1" },
  { "row-or-sep-line", "\"sep=;\",\";\"\n1,2\n", "", "skip-lines=0", GST_ROW_ERROR_FORMAT,
      .no_header = TRUE },
  { "row-like-sep-line", "\"sep=;\",\";\"\n1,2\n", "a|b\nsep=;|;\n1|2\n",
      .no_header = TRUE, .columns = "a,b", .skip_lines = "0" },
  { "name-like-sep-line", "\"sep=;\",b\n1,2\n", "sep=;|b\n1|2\n" },
  { "all-quoted", "\"id\";\"name\"\r\n\"1\";\"Ada\"\r\n\"2\";\"Bo\"", CLEAN },
  { "blank-lines", "\n\nid,name\n\n1,Ada\n  \n,\n2,Bo\n,,,\n\n", CLEAN },
  { "trailing-delimiter", "id,name,\n1,Ada,\n2,Bo,\n", CLEAN },
  { "trailing-delimiter-in-rows", "id,name\n1,Ada,\n2,Bo,\n", CLEAN },
  { "title", "Customers\nid,name\n1,Ada\n2,Bo\n", CLEAN },
  { "titles-and-blank", "Customers\nMarch; all\n\nid,name\n1,Ada\n2,Bo\n", CLEAN },
  { "padded-title", "Customers;\r\n;\r\nid;name\r\n1;Ada\r\n2;Bo\r\n", CLEAN },
  { "title-over-words", "Staff\nname,city,land\nAda,Oslo,NO\n",
      "name|city|land\nAda|Oslo|NO\n" },
  { "title-over-years", "People\nland;2020;2021\nNO;5;6\n", "land|2020|2021\nNO|5|6\n" },
  { "padded-title-over-years", "People,,\n,,\nland,2020,2021\nNO,5,6\n",
      "land|2020|2021\nNO|5|6\n" },
  { "title-over-index", "People\n;a;b\n0;1;x\n", "column_1|a|b\n0|1|x\n" },
  { "title-over-no-rows", "People\n\nid;name\n", "id|name\n" },
  { "world-bank",
      "\"Source\",\"WDI\",\n\n\"Updated\",\"2024\",\n\n\"Land\",\"Code\",\"1960\",\"1961\",\n\"Aruba\",\"ABW\",\"1\",\"2\",\n",
      "Land|Code|1960|1961\nAruba|ABW|1|2\n" },
  { "years", "2020,2021\na,b\n1,2\n", "2020|2021\na|b\n1|2\n" },
  { "pandas-index", ",a\n0,x\n1,y\n", "column_1|a\n0|x\n1|y\n" },
  { "pandas-series", ",0\nx,y\n", "column_1|0\nx|y\n" },
  { "note-beside-a-list", "id,,\n1,,\nsee,my,note\n2,,\n",
      "id|column_2|column_3\n1||\nsee|my|note\n2||\n" },
  { "footer-of-a-list", "id\n1\n2\n\nall; done\n", "id\n1\n2\nall; done\n" },
  { "one-column-of-lists", "tags\na;b;c\nd;e;f\ng;h\n", "tags\na;b;c\nd;e;f\ng;h\n" },
  { "skip-lines", "a,b\n\"c\nid,name\n1,Ada\n2,Bo\n", CLEAN, .skip_lines = "2" },
  { "no-header", "1,Ada\n2,Bo\n", "column_1|column_2\n1|Ada\n2|Bo\n", .no_header = TRUE },
  { "no-header-named", "1,Ada\n2,Bo\n", CLEAN, .no_header = TRUE, .columns = "id, name" },
  { "renamed", "a,b\n1,Ada\n2,Bo\n", CLEAN, .columns = "id,`name`" },
  { "decimal-commas", "id;price\n1;2,5\n2;3,5\n", "id|price\n1|2,5\n2|3,5\n" },
  { "commas-in-text", "id;name\n1;Lee, Ada\n2;Ng, Bo\n",
      "id|name\n1|Lee, Ada\n2|Ng, Bo\n" },
  { "commas-in-name-and-text", "id;price, EUR\n1;2,5\n", "id|price, EUR\n1|2,5\n" },
  { "one-column-of-prose", "agent\nApp (X11; Linux)\nApp (Mac; Intel)\n",
      "agent\nApp (X11; Linux)\nApp (Mac; Intel)\n" },
  { "one-column", "id\n1\n\"\"\n \n", "id\n1\n\n \n" },
  { "one-column-with-bars", "tags\na|b\nc\nd\n", "tags\na|b\nc\nd\n" },
  { "semicolon-in-one-name", "size (S;M)\nS\nM\n", "size (S;M)\nS\nM\n" },
  { "semicolon-in-first-row", "Lee; Ada\nBo\nCy\n", "column_1\nLee; Ada\nBo\nCy\n",
      .no_header = TRUE },
  { "quoted-names-over-short-rows", "\"a\";\"b\"\n1\n", "a|b\n1|<null>\n" },
  { "table-within-a-cell", "a,b,\n1,\"x\np;q\n1;2\n3;4\n5;6\",\n",
      "a|b\n1|x\np;q\n1;2\n3;4\n5;6\n" },
  { "header-only", "id,name\n", "id|name\n" },
  { "empty", "", "" },
  { "odd-names", "a,a,,b\n1,2,3,4\n", "a|a_1|column_3|b\n1|2|3|4\n" },
  { "made-up-names-give-way", "a,a,,a_1,column_3\n1,2,3,4,5\n",
      "a|a_2|column_3_1|a_1|column_3\n1|2|3|4|5\n" },
  { "unnamed-last-column", "a,b,\n1,2,3\n", "a|b|column_3\n1|2|3\n" },
  { "names-in-brackets", "[id],{a}\n1,2\n", "[id]|{a}\n1|2\n" },
  { "json-cells", "{}\n", "column_1\n{}\n", .no_header = TRUE, .skip_lines = "0" },
  { "unnamed-columns", "a,,,d\n1,2,3,4\n5,6,7,8\n",
      "a|column_2|column_3|d\n1|2|3|4\n5|6|7|8\n" },
  { "short-row", "a,b,c\n1,2,3\n4\n", "a|b|c\n1|2|3\n4|<null>|<null>\n" },
  { "hash-is-data", "a,b\n#1,2\n", "a|b\n#1|2\n" },
  { "empty-row", "a,b\n\"\",\n", "a|b\n|\n" },
  { "quotes", "a,b\n\"x,\"\"y\"\"\r\nz\",\"\"\n", "a|b\nx,\"y\"\r\nz|\n" },
  { "stray-quotes", "a,b\n5\" disk,x\"\"y\n\"q\",3\"\n",
      "a|b\n5\" disk|x\"\"y\nq|3\"\n" },
  { "bare-cr", "a,b\nx\ry,z\n", "a|b\nx\ry|z\n" },
  { "values-stay", "a,b,c,d\n007,1.10,NA, x \n", "a|b|c|d\n007|1.10|NA| x \n" },
  { "null-text", "a,b\nNA,\"NA\"\n,x\n", "a|b\n<null>|NA\n|x\n", .null_text = "NA" },
  { "empty-null-text", "a,b\n,\"\"\n", "a|b\n<null>|\n", .null_text = "" },

  { "too-many-cells", "a,b\n\"1\n\",2\n1,2,3\n", "a|b\n1\n|2\n",
      "test.csv, line 4: too many cells", GST_ROW_ERROR_FORMAT },
  { "too-many-cells-cr", "a,b\r1,2\r1,2,3\r", "a|b\n1|2\n", "line 3: too many cells",
      GST_ROW_ERROR_FORMAT },
  { "unclosed-quote", "a,b\n1,2\n3,\"x\n4,5\n", "a|b\n1|2\n",
      "line 3: a quote is opened and never closed", GST_ROW_ERROR_FORMAT },
  { "unclosed-quote-in-header", "a,\"b\n1,2\n", "", "line 1: a quote is opened",
      GST_ROW_ERROR_FORMAT, .delimiter = "," },
  { "text-after-quote", "a,b\n1,2\n3,\"x\n4,\"y\"\n", "a|b\n1|2\n",
      "line 3: a quoted cell is not closed properly", GST_ROW_ERROR_FORMAT },
  { "quote-in-title", "\"Best\" of all\na,b\n", "", "skip-lines=", GST_ROW_ERROR_FORMAT },
  { "quote-in-unquoted-tsv", "a\tb\n1\t2\n3\t\"Al\" Y\n", "a|b\n1|2\n", "quote=none",
      GST_ROW_ERROR_FORMAT },
  { "quote-in-first-tsv-row", "a\tb\n3\t\"Al\" Y\n", "a|b\n", "quote=none",
      GST_ROW_ERROR_FORMAT },
  { "bad-utf8", "a,b\n1,\xc3\xa9\n2,\xe9x\n", "a|b\n1|\xc3\xa9\n",
      "line 3: the byte 0xe9 is not valid UTF-8", GST_ROW_ERROR_ENCODING },
  { "cut-utf8", "a,b\n1,2\n2,\xe2\x82", "a|b\n1|2\n",
      "encoding=", GST_ROW_ERROR_ENCODING },
  { "two-delimiters", "a,b;c\n1,2;3\n", "", "delimiter=", GST_ROW_ERROR_FORMAT },
  { "two-delimiters-in-one-row", "a;b;c,1\n", "", "delimiter=", GST_ROW_ERROR_FORMAT,
      .no_header = TRUE },
  { "title-or-header", "name\nLee, Ada\nNg, Bo\n", "", "skip-lines=1",
      GST_ROW_ERROR_FORMAT },
  { "title-or-lists", "tags\na;b;c\nd;e;f\n", "", "skip-lines=1", GST_ROW_ERROR_FORMAT },
  { "title-or-addresses", "place\nMain St, Oslo, NO\nHigh St, Bath, UK\n", "",
      "skip-lines=1", GST_ROW_ERROR_FORMAT },
  { "title-or-empty-name", "name,\nAda,Lee\nBo,Ng\n", "", "skip-lines=1",
      GST_ROW_ERROR_FORMAT },
  { "title-over-numbered-columns", "Marks\nid;1;2\n7;8;9\n", "", "skip-lines=1",
      GST_ROW_ERROR_FORMAT },
  { "footer-or-header", "id\n1\n\nmade,today\n", "", "skip-lines=3",
      GST_ROW_ERROR_FORMAT },
  { "bank-statement", "Konto;123;\n;;\nTag;Text;Betrag\n1.1.;x;2\n", "", "skip-lines=2",
      GST_ROW_ERROR_FORMAT },
  { "wide-title", "Sales, March\nid,name,city\n1,Ada,Oslo\n", "Sales| March\n",
      "skip-lines=", GST_ROW_ERROR_FORMAT },
  { "two-header-rows", "Who,,,Where\nid,name,age,city\n1,Ada,36,Oslo\n", "",
      "skip-lines=1", GST_ROW_ERROR_FORMAT },
  { "json-lines", "{\"id\":1,\"a\":2}\n", "", "format=json,", GST_ROW_ERROR_FORMAT },
  { "json-array", "\n[\n  {\n", "", "line 2: this is JSON, not CSV",
      GST_ROW_ERROR_FORMAT },
  { "json-without-header", "\f\n{\n\"id\": 1\n}\n", "", "line 2: this is JSON, not CSV",
      GST_ROW_ERROR_FORMAT, .no_header = TRUE },
  { "tabs-below-first-row", "a\nb\tc\nd\te\n", "", "rows below it have tabs",
      GST_ROW_ERROR_FORMAT, .no_header = TRUE, .is_file = TRUE },
  { "tabs-in-one-row-below-a-stray-quote", "a,\"\nb\"\tc\nd\n", "a,\"\nb\"\tc\nd\n",
      .skip_lines = "0" },
  { "tabs-in-some-rows", "a\nb\tc\nd\n", "x\na\nb\tc\nd\n", .no_header = TRUE,
      .is_file = TRUE, .columns = "x" },
  { "skips-too-many", "a,b\n", "", "skip-lines=", GST_ROW_ERROR_FORMAT,
      .skip_lines = "3" },
  { "long-row", "a,b\n1,2\n12345,7890\n12345,78901\n", "a|b\n1|2\n12345|7890\n",
      "line 4: the row is longer than 10 bytes", GST_ROW_ERROR_LIMIT,
      .max_row_size = "10" },
};

static void
check_case (const Case *test, gsize piece)
{
  GstRowCsvOptions options = { (char *) test->delimiter, !test->no_header,
    GST_ROW_DIALECT_CSV, (char *) test->columns, (char *) test->null_text,
    test->skip_lines ? g_ascii_strtoll (test->skip_lines, NULL, 10)
                     : GST_ROW_SKIP_LINES_AUTO };
  g_autoptr (GError) error = NULL;
  GstRowReader *reader = test_reader_new (test->input, -1, piece);
  g_autofree char *rows = NULL;
  GstRowStream *stream;

  reader->never_waits = test->is_file;
  stream = gst_row_decoder_new (reader,
      gst_row_csv_parser_new (&options, (GstRowWarnings){ 0 }, &error),
      &(GstRowDecoderOptions){ .max_row_size = (char *) test->max_row_size }, &error);
  rows = test_drain_stream (stream, 2, &error);
  test_assert_outcome (error, test->code, test->message);
  g_assert_cmpstr (rows, ==, test->rows);
}

static void
test_case (gconstpointer data)
{
  for (const GstRowSimd *const *simd = gst_row_simd_list (); *simd != NULL; simd++) {
    g_setenv ("GST_ROW_SIMD", (*simd)->name, TRUE);
    for (gsize piece = 1; piece < 100; piece += piece / 2 + 1)
      check_case (data, piece);
  }
}

/* A line end that is cut in two is no empty row, and neither is a cut escape a quote. */
static void
test_settings_in_pieces (void)
{
  static const char *const ends[] = { "\n", "\r\n", "\r", "\r\r\n" };
  const GstRowCsvOptions options = { .header = TRUE,
    .escape = GST_ROW_ESCAPE_BACKSLASH,
    .empty_rows = GST_ROW_EMPTY_ROWS_KEEP };

  for (guint i = 0; i < G_N_ELEMENTS (ends); i++) {
    g_autoptr (GString) input = g_string_new ("a,b/"), expected = g_string_new ("a|b\n");

    for (guint row = 0; row < 70; row++) {
      g_string_append (input, "1,\"\\\\\\\",\"//,/");
      g_string_append (expected, "1|\\\",\n|<null>\n|\n");
    }
    g_string_replace (input, "/", ends[i], 0);
    for (gsize piece = 1; piece < 2000; piece += piece / 2 + 1) {
      g_autoptr (GError) error = NULL;
      g_autofree char *rows = test_drain_stream (
          gst_row_decoder_new (test_reader_new (input->str, -1, piece),
              gst_row_csv_parser_new (&options, (GstRowWarnings){ 0 }, &error),
              &(GstRowDecoderOptions){ 0 }, &error),
          2, &error);

      g_assert_no_error (error);
      g_assert_cmpstr (rows, ==, expected->str);
    }
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_add_each (g_test_add_data_func, "/csv-parser/", cases, test_case);
  g_test_add_func ("/csv-parser/settings-in-pieces", test_settings_in_pieces);
  return g_test_run ();
}
