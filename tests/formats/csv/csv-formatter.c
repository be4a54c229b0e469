/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "support/rows.h"

typedef struct {
  const char *name;
  const char *input;
  const char *output;
  GstRowCsvOptions options; /* with a header, unless no_header */
  const char *message;
  GstRowError code;
  gboolean no_header;
} Case;

static const Case cases[] = {
  { "keeps-source-quotes", "a,b\r\n\"1\",x\r\n", "a,b\n\"1\",x\n" },
  { "header-only", "a,b\n", "a,b\n" },
  { "no-header", "a,b\n1,2\n", "1,2\n", .no_header = TRUE },
  { "other-delimiter", "a,b\n\"x,y\",p;q\n", "a;b\nx,y;\"p;q\"\n", { .delimiter = ";" } },
  { "misleading-names", "a;b,sep=\n1,2\n", "\"a;b\",\"sep=\"\n1,2\n" },
  { "name-like-parquet", "\"PAR1\x15\",b\n1,2\n", "\"PAR1\x15\",b\n1,2\n" },
  { "name-like-byte-order-mark", "\"\xef\xbb\xbf\",b\n1,2\n",
      "\"\xef\xbb\xbf\",b\n1,2\n" },
  { "lone-name-like-sep-line", "a,sep=;\n1,2\n", "sep=,\n\"sep=;\"\n2\n",
      { .columns = "sep=;" } },
  { "names-like-padded-sep-line", "a,sep=;,;\n1,2,3\n", "sep=,\n\"sep=;\",\";\"\n2,3\n",
      { .columns = "sep=;,;" } },
  { "lone-name-unlike-sep-line", "sep=a\n1\n", "\"sep=a\"\n1\n" },
  { "sep-line-for-one-column", "a,sep=;\n1,2\n", "sep=,\n\"sep=;\"\n2\n",
      { .delimiter = " ", .columns = "sep=;" } },
  { "first-row-like-sep-line", "a,b\nsep=,\nsep=,\n", "\"sep=\",\nsep=,\n",
      .no_header = TRUE },
  { "first-cells-like-sep-line", "a,b\nsep,;\n", "\"sep\"=;\n", { .delimiter = "=" },
      .no_header = TRUE },
  { "first-cell-like-byte-order-mark", "a,b\n\xef\xbb\xbfx,1\n\xef\xbb\xbfx,2\n",
      "\"\xef\xbb\xbfx\",1\n\xef\xbb\xbfx,2\n", .no_header = TRUE },
  { "first-cell-like-parquet", "a,b\nPAR1\x15,1\n", "\"PAR1\x15\",1\n",
      .no_header = TRUE },
  { "first-null-like-sep-line", "a,b\nNULL,1\n", "sep=x,1\n", { .null_text = "sep=x" },
      .no_header = TRUE },
  { "name-like-json", "[{a,b\n1,2\n", "\"[{a\",b\n1,2\n" },
  { "one-column", "a\nx;y\nz\n", "a\n\"x;y\"\nz\n" },
  { "null", "a,b\nNULL,1\n2\n", "a,b\n,1\n2,\n" },
  { "null-text", "a,b,c\nNULL,NA,\n", "a,b,c\nNA,\"NA\",\n", { .null_text = "NA" } },
  { "null-text-among-copied-lines", "a,b\n1,2\nNA,3\nNAN,4\n5,NULL\n",
      "a,b\n1,2\n\"NA\",3\nNAN,4\n5,NA\n", { .null_text = "NA" } },
  { "empty-null-text", "a,b,c\nNULL,,1\n", "a,b,c\n,\"\",1\n", { .null_text = "" } },
  { "all-empty", "a,b\n\"\",\nNULL,NULL\n", "a,b\n\"\",\n\"\",\n" },
  { "all-empty-picked", "a,b\n,1\n", "a\n\"\"\n", { .columns = "a" } },
  { "all-blank-picked", "a,b,c\n ,,1\n", "a,b\n ,\n", { .columns = "a,b" } },
  { "formulas", "=a,b,c\n=A1,@x,\"+1,x\"\n-1.5,-x,a=b\n",
      "'=a,b,c\n'=A1,'@x,\"'+1,x\"\n-1.5,'-x,a=b\n", { .escape_formulas = TRUE } },
  { "formulas-untouched", "a\n=A1\n", "a\n=A1\n" },
  { "columns", "a,b,c\n1,2,3\n", "c,a\n3,1\n", { .columns = "c, a" } },

  { "unknown-column", "a,b\n1,2\n", NULL, { .columns = "z" }, .message = "\"z\"",
      GST_ROW_ERROR_COLUMN },
  { "bad-delimiter", "", NULL, { .delimiter = "ab" }, .message = "delimiter=\"ab\"",
      GST_ROW_ERROR_SETTINGS },
  { "bad-null-text", "", NULL, { .null_text = "a,b" },
      .message = "null-text=", GST_ROW_ERROR_SETTINGS },
};

static GString *
encode (GstRowStream *rows, const GstRowCsvOptions *options, GError **error)
{
  GstRowFormatter *formatter = gst_row_csv_formatter_new (options, error);

  if (formatter != NULL)
    return test_drain_output (gst_row_encoder_new (rows, formatter, 1000), error);
  gst_row_stream_free (rows);
  return NULL;
}

static void
test_case (gconstpointer data)
{
  const Case *test = data;
  GstRowCsvOptions options = test->options;
  g_autoptr (GError) error = NULL;
  g_autoptr (GString) output = NULL;

  options.header = !test->no_header;
  output = encode (test_csv_stream_new (test->input), &options, &error);
  test_assert_outcome (error, test->code, test->message);
  if (error == NULL)
    g_assert_cmpstr (output->str, ==, test->output);
}

/* A random table, as CSV and as test_drain_stream() should show it. */
typedef struct {
  GRand *random;
  GString *csv;
  GString *shown;
} Model;

static void
add_cell (Model *self, gboolean must_quote)
{
  static const char *const parts[] = { "a", "7", " ", ",", ";", "\t", "\"", "\n", "\r",
    "\r\n", "\\", "\\N", "\\.", "NULL", "\xc3\xa9", "\xf0\x9f\x98\x80",
    "a run of text that is long enough to leave the chunk that it starts in" };
  g_autoptr (GString) text = g_string_new (NULL);

  if (g_rand_int_range (self->random, 0, 40) == 0) {
    g_string_append (self->csv, "NULL");
    g_string_append (self->shown, "<null>");
    return;
  }
  while (g_rand_int_range (self->random, 0, 3) > 0)
    g_string_append (
        text, parts[g_rand_int_range (self->random, 0, G_N_ELEMENTS (parts))]);
  g_string_append (self->shown, text->str);

  if (must_quote || strpbrk (text->str, ",\"\r\nN") != NULL) {
    g_string_replace (text, "\"", "\"\"", 0);
    g_string_append_c (g_string_prepend_c (text, '"'), '"');
  }
  g_string_append (self->csv, text->str);
}

static void
fill_model (Model *self, guint n_columns, gsize size)
{
  for (gboolean is_header = TRUE; self->csv->len < size; is_header = FALSE) {
    for (guint i = 0; i < n_columns; i++) {
      if (is_header) {
        g_string_append_printf (self->csv, "c%u", i);
        g_string_append_printf (self->shown, "c%u", i);
      } else {
        add_cell (self, i == 0);
      }
      g_string_append_c (self->csv, i + 1 < n_columns ? ',' : '\n');
      g_string_append_c (self->shown, i + 1 < n_columns ? '|' : '\n');
    }
  }
}

static GstRowStream *
decode (const GString *text, const GstRowCsvOptions *options, gsize piece)
{
  return gst_row_decoder_new (test_reader_new (text->str, text->len, piece),
      gst_row_csv_parser_new (options, (GstRowWarnings){ 0 }, NULL),
      &(GstRowDecoderOptions){ 0 }, NULL);
}

static void
check_round_trip (const Model *model, GstRowCsvOptions options, gsize piece)
{
  GstRowCsvOptions source = { ",", TRUE, .null_text = "NULL" };
  g_autoptr (GError) error = NULL;
  g_autoptr (GString) written = NULL;
  g_autofree char *shown = NULL;

  /* Without a null text, lines are copied, and NULL is read as null only afterwards. */
  if (options.null_text == NULL && options.dialect == GST_ROW_DIALECT_CSV)
    source.null_text = NULL;
  written = encode (decode (model->csv, &source, piece), &options, &error);
  g_assert_no_error (error);
  if (source.null_text == NULL)
    options.null_text = "NULL";
  /* A cell of tabs and line breaks can look like whole rows. */
  options.is_quote_set = TRUE;
  shown = test_drain_stream (decode (written, &options, piece), 777, &error);
  g_assert_no_error (error);
  g_assert_cmpstr (shown, ==, model->shown->str);
}

static void
test_round_trip (void)
{
  static const GstRowCsvOptions forms[] = { { ",", TRUE },
    { ";", TRUE, .null_text = "NULL" }, { "tab", TRUE, .null_text = "\\N" },
    { NULL, TRUE, .dialect = GST_ROW_DIALECT_POSTGRESQL },
    { ";", TRUE, .null_text = "NULL", .dialect = GST_ROW_DIALECT_POSTGRESQL } };

  for (guint seed = 0; seed < 24; seed++) {
    g_autoptr (GRand) random = g_rand_new_with_seed (seed);
    g_autoptr (GString) csv = g_string_new (NULL);
    g_autoptr (GString) shown = g_string_new (NULL);
    Model model = { random, csv, shown };
    gboolean spans_blocks = seed < TEST_ROUNDS (4);

    fill_model (&model, 1 + seed % 7, spans_blocks ? 600000 : 3000);
    for (const GstRowSimd *const *simd = gst_row_simd_list (); *simd != NULL; simd++) {
      g_setenv ("GST_ROW_SIMD", (*simd)->name, TRUE);
      for (guint i = 0; i < G_N_ELEMENTS (forms); i++)
        check_round_trip (&model, forms[i], spans_blocks ? G_MAXSIZE : 5 * seed - 19);
    }
  }
}

/* Small tables of cells that look like titles, names, lists and other formats. */
static char *
make_misleading_csv (GRand *random)
{
  static const char *const cells[] = { "", "a", "b", "7", "2020", "x;y", "x;1", "p|q|r",
    "\"x,y\"", "x\ty", "\"a\nb;c\n1;2\"", "sep=;a", "\"sep=;\ra\"", "{}", " ",
    "5\" disk" };
  GString *csv = g_string_new (NULL);
  guint n_columns = g_rand_int_range (random, 1, 4);

  for (guint i = 1; i <= n_columns * 4; i++) {
    g_string_append (csv, cells[g_rand_int_range (random, 0, G_N_ELEMENTS (cells))]);
    g_string_append (csv, i % n_columns == 0 ? "\n" : ",");
  }
  return g_string_free (csv, FALSE);
}

static void
test_reads_back_unaided (void)
{
  static char *const delimiters[] = { ",", ";", "tab", "|" };
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (guint i = 0; i < TEST_ROUNDS (20000); i++) {
    g_autofree char *csv = make_misleading_csv (random);
    g_autoptr (GError) error = NULL;
    g_autofree char *expected = test_drain_stream (test_csv_stream_new (csv), 9, &error);
    g_autoptr (GString) written = NULL;
    g_autofree char *found = NULL;

    if (error != NULL || *expected == '\0')
      continue; /* The table's own header was blank, or too short. */
    written = encode (test_csv_stream_new (csv),
        &(GstRowCsvOptions){ delimiters[i % 4], TRUE,
            .null_text = strstr (expected, "<null>") ? "NULL" : NULL },
        &error);
    found = test_drain_stream (decode (written,
                                   &(GstRowCsvOptions){ .header = TRUE,
                                       .skip_lines = GST_ROW_SKIP_LINES_AUTO,
                                       .null_text = "NULL" },
                                   5),
        9, &error);
    if (error != NULL || !g_str_equal (found, expected))
      g_error ("this does not read back:\n%s", written->str);
  }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  test_add_each (g_test_add_data_func, "/csv-formatter/", cases, test_case);
  g_test_add_func ("/csv-formatter/round-trip", test_round_trip);
  g_test_add_func ("/csv-formatter/reads-back-unaided", test_reads_back_unaided);
  return g_test_run ();
}
