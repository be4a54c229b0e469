/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A server's order is the keyer's, which is the one that mergejoin checks. */
#include "servers.h"

#define TYPE(name) GST_ROW_COLUMN_TYPE_##name
#define SKIP GST_ROW_BLANK_KEYS_SKIP

#define WORDS \
  "b|B|a|A|NULL||_|a b|ab|a-c|Z|é|É|e|f|10|9| a|a |\u00a0b\u3000|\va|\ta| |ß|SS|st|sr|ẞ|" \
  "İ|i|j|Σ|ς|σ|ﬁ|fj|K|🙂|\uffee|𐐀|𐐨|ǅ"

typedef struct { /* NOLINT(clang-analyzer-optin.performance.Padding) */
  const char *name;
  guint kinds;
  const char *cells; /* with bars between them */
  GstRowKeyOptions keys;
  GstRowColumnType type;
  const char *refused; /* the cell that the server cannot compare */
} Case;

static const Case cases[] = {
  { "text", ON_ALL, WORDS },
  { "trim", ON_ALL, WORDS, { .trim = TRUE } },
  { "ignore-case", ON_ALL, WORDS, { .ignore_case = TRUE } },
  { "empty-is-null", ON_ALL, WORDS, { .empty_keys = SKIP } },
  { "everything", ON_ALL, WORDS,
      { .trim = TRUE, .ignore_case = TRUE, .empty_keys = SKIP } },
  { "integers-as-text", ON_ALL, "9|10|-1|NULL|-20", { 0 }, TYPE (INTEGER) },
  { "floats-as-text", ON_ALL, "9|10|1.5|1|NaN|Infinity|1e30|NULL", { 0 }, TYPE (FLOAT) },
  { "booleans-as-text", ON_ALL, "true|NULL|false", { 0 }, TYPE (BOOLEAN) },
  { "binary-as-text", ON_ALL, "\\xff|\\x|\\x0a|NULL|\\x00", { 0 }, TYPE (BINARY) },
  { "integers", ON_ALL, "9|10|-1|NULL|9007199254740993|9007199254740992", { "number" },
      TYPE (INTEGER) },
  { "floats", ON_ALL, "9|NaN|10|-Infinity|NULL|Infinity|1e30|0|-0", { "number" },
      TYPE (FLOAT) },
  { "decimals", ON_ALL, "1.10|1.1|-2|NULL|10|0.000001", { "number" }, TYPE (DECIMAL) },
  { "text-as-number", ON_ALL,
      "10|9|007|7.0| 8 ||NULL|-0.5|+.5|5.|12345678901234567890124|12345678901234567890123",
      { "number" } },
  { "decimal-comma", ON_ALL, "1,5|1,25|10|-2|NULL",
      { "number", .notation.decimal_mark = GST_ROW_DECIMAL_MARK_COMMA } },
  { "dates", ON_ALL, "2025-03-31|NULL|1999-12-31", { "date" }, TYPE (DATE) },
  { "timestamps-as-date", ON_ALL,
      "2025-03-31 23:00:00|2025-03-31 01:00:00|NULL|2025-03-30 12:00:00", { "date" },
      TYPE (TIMESTAMP) },
  { "text-as-date", ON_ALL,
      "2025-03-31T23:00:00-05:00|2025-04-01| 2025-03-31||1960-01-01", { "date" } },
  { "timestamps", ON_ALL, "2025-03-31 10:00:00+00|NULL|2025-03-31 09:00:00+00",
      { "timestamp" }, TYPE (TIMESTAMP_TZ) },
  { "text-as-timestamp", ON_ALL,
      "2025-03-31T10:00:00Z|2025-03-31 10:00:00.50|2025-03-31 10:00:00.5|2025-03-31|"
      "2025-03-31 00:00:00|2025-03-31 10:00|2025-03-31 09:59:59.999999+00:00|",
      { "timestamp", .notation.zone_name = "UTC" } },
  { "offsets", ON_POSTGRESQL | ON_DUCKDB,
      "2025-03-31T10:00:00+02:00|2025-03-31T09:00:00Z|2025-03-31 03:00:00-0500",
      { "timestamp" } },
  { "refuse-offsets", ON_CLICKHOUSE, "2025-03-31|2025-03-31T10:00:00+02:00",
      { "timestamp" }, .refused = "\"2025-03-31T10:00:00+02:00\"" },
  { "refuse-word", ON_ALL, "1|one", { "number" }, .refused = "\"one\"" },
  { "refuse-long-fraction", ON_DUCKDB | ON_CLICKHOUSE, "1|0.0000000000001", { "number" },
      .refused = "\"0.0000000000001\"" },
  { "refuse-local-date", ON_ALL, "2025-03-31|03/04/2025", { "date" },
      .refused = "\"03/04/2025\"" },
};

/* Each cell comes twice, with second keys that show whether the server takes the same
 * cells for equal as the keyer does. Returns the number of rows. */
static guint
load_cells (const TestServer *server, const Case *test)
{
  g_auto (GStrv) cells = g_strsplit (test->cells, "|", -1);
  g_autoptr (GString) csv = g_string_new ("k,second\n");

  for (GStrv cell = cells; *cell != NULL; cell++) {
    const char *quote = g_str_equal (*cell, "NULL") ? "" : "\"";

    for (guint second = 2; second > 0; second--)
      g_string_append_printf (csv, "%s%s%s,%u\n", quote, *cell, quote, second);
  }
  test_load (server, &(GstRowDbTable){ NULL, "t" }, csv->str,
      (GstRowColumn[]){ { NULL, test->type }, { 0 } });
  return 2 * g_strv_length (cells);
}

static guint
count_sorted_rows (GstRowStream *rows, const GstRowDbSource *source, GError **error)
{
  g_autoptr (GstRowKeyer) keyer =
      gst_row_keyer_new (source->order_by, source->keys, NULL);
  g_autoptr (GBytes) previous = NULL;
  g_autoptr (GString) seen = g_string_new (NULL);
  GstRowBatch *batch;
  guint count = 0;

  while ((batch = gst_row_stream_next (rows, 1, NULL, error)) != NULL) {
    g_assert_true (gst_row_keyer_read (keyer, batch, NULL));
    g_assert_no_error (keyer->error);
    test_append_rows (seen, batch);
    if (batch->n_rows > 0) {
      GBytes *key = g_bytes_new (keyer->keys[0].bytes, keyer->keys[0].size);

      if (previous != NULL && g_bytes_compare (previous, key) > 0)
        g_error ("The last of these rows is out of order:\n%s", seen->str);
      g_bytes_unref (previous);
      previous = key;
      count++;
    }
    gst_row_batch_unref (batch);
  }
  return count;
}

static void
test_order (const TestServer *server, gconstpointer data)
{
  const Case *test = data;
  g_autofree char *types =
      g_strconcat (test->keys.key_type ? test->keys.key_type : "text", ",text", NULL);
  GstRowKeyOptions keys = test->keys;
  GstRowDbSource source = { &(GstRowDbTable){ NULL, "t" }, NULL,
    (const char *const[]){ "k", "second", NULL }, &keys };
  guint n_loaded = load_cells (server, test), n_read = 0;
  g_autoptr (GstRowStream) rows = NULL;
  g_autoptr (GError) error = NULL;

  /* The PostgreSQL server has such a collation by default. */
  if (server->kind == GST_ROW_DB_DUCKDB && test->type == TYPE (UNTYPED))
    test_execute (server, "ALTER TABLE t ALTER k TYPE VARCHAR COLLATE NOCASE.NOACCENT");
  keys.key_type = types;
  rows = gst_row_db_read (server->db, &source, NULL, &error);
  if (rows != NULL)
    n_read = count_sorted_rows (rows, &source, &error);

  if (test->refused != NULL) {
    test_assert_error (error, VALUE, test->refused);
    test_assert_contains (error->message, "rowsort");
  } else {
    g_assert_no_error (error);
    g_assert_cmpuint (n_read, ==, n_loaded);
  }
}

/* These are in ISO 8859-1, but the Greek letter that the micro sign folds to is not. */
#define LATIN_WORDS "b|B|a|NULL|| |é|É|à|À|\u00a0b| a|a\u00a0|ß|SS|st|µ|ÿ|Z|\u00a0"

static const Case latin_cases[] = {
  { .cells = LATIN_WORDS },
  { .cells = LATIN_WORDS, .keys = { .trim = TRUE } },
  { .cells = LATIN_WORDS, .keys = { .ignore_case = TRUE } },
  { .cells = LATIN_WORDS,
      .keys = { .trim = TRUE, .ignore_case = TRUE, .empty_keys = SKIP } },
  { .cells = "10| 9|NULL||007", .keys = { "number" } },
};

static void
test_encoding (const TestServer *server, gconstpointer encoding)
{
  g_autofree char *name = g_strdup_printf ("encoded_%08x", g_random_int ());
  g_autofree char *uri = test_replace (server->uri, "postgres\\?.*", name);
  TestServer other = { server->kind, uri };

  test_execute (server,
      "CREATE DATABASE %s ENCODING %s LOCALE 'C' LOCALE_PROVIDER libc TEMPLATE template0",
      name, (const char *) encoding);
  other.db = gst_row_db_connect (uri, NULL, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (latin_cases); i++) {
    test_order (&other, &latin_cases[i]);
    test_execute (&other, "DROP TABLE t");
  }
  gst_row_db_unref (other.db);
  test_execute (server, "DROP DATABASE %s", name);
}

static void
test_collation_differs (const TestServer *server, gconstpointer data)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *rows = NULL;

  test_load (server, &(GstRowDbTable){ NULL, "t" }, "k\nB\na\n", NULL);
  rows = test_read (
      server, &(GstRowDbSource){ .query = "SELECT k FROM t ORDER BY k" }, &error);
  g_assert_no_error (error);
  g_assert_cmpstr (rows, ==, "k\na\nB\n");
  test_assert_table (server, "t", "k\nB\na\n");
}

static void
test_properties (const TestServer *server, gconstpointer data)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *output = NULL;

  test_load (server, &(GstRowDbTable){ NULL, "t" },
      "Name,n\nB,1\n a,10\nA,9\nNULL,2\n\"\",1\n", NULL);
  test_launch (&error,
      "sqlsrc uri=%s query=\"SELECT * FROM t\" order-by=name,n key-type=text,number trim=true "
      "ignore-case=true empty-keys=skip null-keys=match ! rowfilesink location=out.csv",
      server->uri);
  g_assert_no_error (error);
  output = test_read_file ("out.csv");
  g_assert_cmpstr (output, ==, "Name,n\n,1\n,2\nA,9\n a,10\nB,1\n");
}

int
main (int argc, char **argv)
{
  test_pipelines_init (&argc, &argv);
  test_add_cases ("order", cases, test_order);
  test_add_on (ON_POSTGRESQL, "order", "collation-differs", NULL, test_collation_differs);
  test_add_on (ON_POSTGRESQL, "order", "latin-1", "LATIN1", test_encoding);
  test_add_on (ON_POSTGRESQL, "order", "no-encoding", "SQL_ASCII", test_encoding);
  test_add_on (ON_ALL, "order", "properties", NULL, test_properties);
  return g_test_run ();
}
