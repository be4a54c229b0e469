/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The forms of file that rowfilesrc and rowfilesink read and write. */
#include "support/pipeline.h"

typedef struct {
  const char *name;
  const char *input_name, *input, *reading;
  const char *output_name, *writing, *output;
  const char *message; /* part of the error or, with an output, of a warning */
  GstRowError code;
} Case;

#define CSV "id,name\n1,Ada\n"
#define TSV "id\tname\n1\tAda\n"
#define JSONL "{\"id\":\"1\",\"name\":\"Ada\"}\n"

static const Case cases[] = {
  { "csv-to-tsv", "a.csv", CSV, "", "b.tsv", "", TSV },
  { "tab-to-jsonl", "a.TAB", TSV, "", "b.Jsonl", "", JSONL },
  { "json-to-txt", "a.json", "[" JSONL "]", "", "b.txt", "", CSV },
  { "ndjson-to-nameless", "a.ndjson", JSONL, "", "b", "", CSV },
  { "format-overrules", "a.csv", JSONL, "format=jsonl", "b.jsonl", "format=tsv", TSV },
  { "format-overrules-foreign-name", "a.csv", CSV, "", "b.xls", "format=tsv", TSV },
  { "compression-overrules", "a.gz", CSV, "compression=none", "b.zst", "compression=none",
      CSV },
  { "tsv-with-semicolons", "a.tsv", "id;name\n1;Ada\n", "", "b.csv", "", CSV },
  { "tsv-settles-a-tie", "a.tsv", "a,b\tc\n1,2\t3\n", "", "b.csv", "",
      "\"a,b\",c\n\"1,2\",3\n" },
  { "tsv-of-one-column", "a.tsv", "name\nLee, Ada\nNg, Bo\n", "", "b.csv", "",
      "name\n\"Lee, Ada\"\n\"Ng, Bo\"\n" },
  { "tsv-by-property", "a.tsv", "a;b\n1;2\n", "format=tsv", "b.csv", "",
      "\"a;b\"\n\"1;2\"\n" },
  { "encodings", "a.csv", "a\n\xa4\n", "encoding=iso-8859-15", "b.csv",
      "encoding=windows-1252", "a\n\x80\n" },
  { "from-postgresql", "a", "1\t\\N\n", "dialect=postgresql header=false columns=a,b",
      "b.jsonl", "", "{\"a\":\"1\",\"b\":null}\n" },
  { "to-postgresql", "a.csv", "a,b\n\"x\ny\",NA\n", "null-text=NA", "b",
      "dialect=postgresql header=false", "x\\ny\t\\N\n" },
  { "empty", "a.csv", "", "", "b.csv", "", "", "a.csv is empty" },
  { "empty-allowed", "a.csv", "", "allow-empty=true", "b.csv", "", "" },
  { "title", "a.csv", "People\n\n" CSV, "", "b.csv", "", CSV,
      "took line 3 for the header" },
  { "spaces", "a.csv", "a, b\n1, 2\n", "", "b.csv", "", "a, b\n1, 2\n", "trim=true" },

  { "json-as-csv", "a.csv", JSONL, "", "b", "", NULL, "format=json,",
      GST_ROW_ERROR_FORMAT },
  { "json-without-suffix", "a", JSONL, "", "b.jsonl", "", JSONL },
  { "text-as-gzip", "a.csv.gz", CSV, "", "b", "", NULL, "compression=none",
      GST_ROW_ERROR_FORMAT },
  { "lacking-character", "a.csv", "a\n\xc3\xa9\n", "", "b", "encoding=ascii", NULL,
      "has no character \"\xc3\xa9\"", GST_ROW_ERROR_ENCODING },
  { "foreign-name", "a.csv", CSV, "", "b.ODS", "", NULL,
      "a format that rowjoin does not write", GST_ROW_ERROR_SETTINGS },
  { "jsonl-columns", "a.csv", CSV, "", "b.jsonl", "columns=id", NULL,
      "select=", GST_ROW_ERROR_SETTINGS },
  { "long-row", "a.csv", CSV "2,a long name\n", "max-row-size=8", "b", "", NULL,
      "a.csv, line 3: the row is longer than 8 bytes", GST_ROW_ERROR_LIMIT },
};

static void
keep_warning (GstBus *bus, GstMessage *message, gpointer warning)
{
  gst_message_parse_warning (message, warning, NULL);
}

static void
test_case (gconstpointer data)
{
  const Case *test = data;
  g_autoptr (GError) error = NULL;
  g_autoptr (GError) warning = NULL;
  g_autoptr (TestPipeline) pipeline =
      test_parse ("rowfilesrc location=%s %s ! rowfilesink location=%s %s",
          test->input_name, test->reading, test->output_name, test->writing);
  g_autoptr (GstBus) bus = gst_element_get_bus (pipeline);
  g_autofree char *output = NULL;

  gst_bus_enable_sync_message_emission (bus);
  g_signal_connect (bus, "sync-message::warning", G_CALLBACK (keep_warning), &warning);
  test_write_file (test->input_name, test->input);
  test_play (pipeline, &error);
  output = test_read_file (test->output_name);

  if (test->output == NULL) {
    test_assert_outcome (error, test->code, test->message);
  } else if (test->message != NULL) {
    test_assert_contains (warning != NULL ? warning->message : NULL, test->message);
  } else {
    g_assert_no_error (error);
    g_assert_no_error (warning);
  }
  g_assert_cmpstr (output, ==, test->output);
}

static void
test_byte_elements (gconstpointer data)
{
  g_autofree char *output = NULL;

  test_write_file ("a", "a\tb\n\xa4\\t\t\\N\n");
  g_assert_true (test_launch (NULL,
      "filesrc location=a ! csvdec dialect=postgresql encoding=iso-8859-15 ! "
      "csvenc dialect=postgresql delimiter=| encoding=windows-1252 ! filesink location=b"));
  output = test_read_file ("b");
  g_assert_cmpstr (output, ==, "a|b\n\x80\\t|\\N\n");
}

static void
convert (const char *input, const char *output, const char *properties)
{
  g_autoptr (GError) error = NULL;

  test_launch (&error, "rowfilesrc location=\"%s\" ! rowfilesink location=%s %s", input,
      output, properties);
  g_assert_no_error (error);
}

static void
check_round_trip (const char *csv, const char *name)
{
  g_autofree char *output = NULL;

  test_write_file ("a.csv", csv);
  convert ("a.csv", name, "");
  convert (name, "b.csv", "");
  output = test_read_file ("b.csv");
  g_assert_true (g_str_equal (output, csv));
}

static void
test_compressed (gconstpointer name)
{
  g_autofree char *packed = NULL;

  check_round_trip (CSV, name);
  packed = test_read_file (name);
  g_assert_true (g_str_has_prefix (
      packed, g_str_has_suffix (name, "zst") ? "\x28\xb5\x2f\xfd" : "\x1f\x8b"));
}

static void
test_large_cell (gconstpointer name)
{
  g_autoptr (GString) csv = g_string_new ("id,text\n1,\"");

  while (csv->len < 10 << 20)
    g_string_append (csv, "some \"\"text\"\", \xc3\xa9\n");
  check_round_trip (g_string_append (csv, "\"\n2,x\n")->str, name);
}

static char *
make_wide_csv (guint n_columns)
{
  GString *csv = g_string_new (NULL);

  for (guint i = 0; i < 20 * n_columns; i++)
    g_string_append_printf (csv, "c%u%c", i, (i + 1) % n_columns != 0 ? ',' : '\n');
  return g_string_free (csv, FALSE);
}

static void
test_many_columns (gconstpointer n_columns)
{
  g_autofree char *csv = make_wide_csv (GPOINTER_TO_UINT (n_columns));

  check_round_trip (csv, "wide.tsv");
}

static void
test_too_many_columns (gconstpointer dialect)
{
  g_autofree char *csv = make_wide_csv (GST_ROW_MAX_COLUMNS + 1);
  g_autoptr (GError) error = NULL;

  test_write_file ("a.csv", csv);
  test_launch (&error, "rowfilesrc location=a.csv delimiter=, dialect=%s ! fakesink",
      (const char *) dialect);
  test_assert_error (error, LIMIT, "32768 columns");
}

static char *
join_invoices (const char *invoices, const char *customers)
{
  g_autoptr (GError) error = NULL;

  test_launch (&error,
      "hashjoin name=j on=CustomerId ! rowfilesink location=joined.jsonl "
      "rowfilesrc location=\"%s\" ! j.left rowfilesrc location=\"%s\" ! j.right",
      invoices, customers);
  g_assert_no_error (error);
  return test_read_file ("joined.jsonl");
}

static void
test_chinook (gconstpointer data)
{
  g_autofree char *invoices = test_find_data ("chinook/invoices.jsonl");
  g_autofree char *customers = test_find_data ("chinook/customers.csv");
  g_autofree char *clean = NULL;
  g_autofree char *messy = NULL;
  g_auto (GStrv) lines = NULL;

  if (invoices == NULL || customers == NULL)
    return;
  convert (customers, "customers.csv.gz", "delimiter=\";\"");
  clean = join_invoices (invoices, customers);
  messy = join_invoices (invoices, "customers.csv.gz");

  g_assert_cmpstr (messy, ==, clean);
  lines = g_strsplit (g_strchomp (messy), "\n", -1);
  g_assert_cmpuint (g_strv_length (lines), ==, 412);
  test_assert_contains (lines[0], "\"Address\":\"Av. Brigadeiro Faria Lima, 2170\"");
}

int
main (int argc, char **argv)
{
  test_pipelines_init (&argc, &argv);
  test_add_each (test_add, "/files/", cases, test_case);
  test_add ("/files/byte-elements", NULL, test_byte_elements);
  test_add ("/files/gzip", "a.TSV.GZ", test_compressed);
  test_add ("/files/zstd", "a.jsonl.zst", test_compressed);
  test_add ("/files/large-cell/tsv", "large.tsv", test_large_cell);
  test_add ("/files/large-cell/zstd", "large.csv.zst", test_large_cell);
  test_add ("/files/columns/10000", GUINT_TO_POINTER (10000), test_many_columns);
  test_add (
      "/files/columns/most", GUINT_TO_POINTER (GST_ROW_MAX_COLUMNS), test_many_columns);
  test_add ("/files/columns/too-many", "csv", test_too_many_columns);
  test_add ("/files/columns/too-many-postgresql", "postgresql", test_too_many_columns);
  test_add ("/files/chinook", NULL, test_chinook);
  return g_test_run ();
}
