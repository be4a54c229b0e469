/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Values and names come back from each database as they went in. */
#include "servers.h"

typedef struct {
  const char *name;
  guint kinds;
  GstRowColumnType type;
  const char *cells; /* each followed by a bar; raw JSON has a # before it */
  const char *native_type;
  guint as_text; /* the databases that give them back as text */
} Case;

#define TYPE(name) GST_ROW_COLUMN_TYPE_##name

static const Case cases[] = {
  { "text", ON_ALL, TYPE (TEXT),
      "| |007|\\N|\\.|a\tb|a\nb|a\r\nb|back\\slash\\|it's \"so\"|\b\f\v\a|São 日本 🙂|"
      "Code: 60, e.displayText() = DB::Exception: no|" },
  { "boolean", ON_ALL, TYPE (BOOLEAN), "#true|#false|" },
  { "integer", ON_ALL, TYPE (INTEGER), "#0|#-9223372036854775808|#9223372036854775807|" },
  { "float", ON_ALL, TYPE (FLOAT),
      "#0.1|#1|#-0|#0.30000000000000004|#123456.78901234567|#5e-324|"
      "#2.2250738585072014e-308|NaN|Infinity|-Infinity|" },
  { "decimal", ON_ALL, TYPE (DECIMAL),
      "#1.10|#-0.05|#123456789012345678901234567890123456.78|", "other:numeric(38,2)" },
  { "decimal-below-one", ON_ALL, TYPE (DECIMAL), "#0.50|#-0.05|", "other:numeric(2,2)" },
  { "decimal-of-any-length", ON_ALL, TYPE (DECIMAL),
      "#1.10|#1.1|#1234567890123456789012345678901234567890.0000000000000000000001|" },
  { "unsigned", ON_ALL, TYPE (DECIMAL), "#18446744073709551615|", "other:UInt64" },
  { "date", ON_ALL, TYPE (DATE), "2025-03-31|2000-02-29|" },
  { "date-far", ON_ALL, TYPE (DATE), "1960-01-01|0001-01-01|9999-12-31|1970-01-01|" },
  { "timestamp", ON_ALL, TYPE (TIMESTAMP), "2025-03-30 02:30:00|2025-01-01 00:00:00|" },
  { "timestamp-fine", ON_ALL, TYPE (TIMESTAMP),
      "2025-03-31 12:00:00.000001|1901-01-01 00:00:00.5|" },
  { "timestamp-nanoseconds", ON_ALL, TYPE (TIMESTAMP), "2025-03-31 12:00:00.000000001|",
      "other:TIMESTAMP_NS", ON_POSTGRESQL | ON_DUCKDB },
  { "timestamp-tz", ON_ALL, TYPE (TIMESTAMP_TZ), "2025-10-26 00:30:00+00|" },
  { "timestamp-tz-fine", ON_ALL, TYPE (TIMESTAMP_TZ), "2025-10-26 00:30:00.25+00|" },
  { "binary", ON_ALL, TYPE (BINARY), "\\x|\\x00ff0a5c09|" },
  { "json", ON_ALL, TYPE (JSON), "#{\"b\": 1.10, \"a\": [\"\\n\"]}|#[]|#null|" },
  { "only-null", ON_ALL, TYPE (BOOLEAN), "" },
};

static void
test_round_trip (const TestServer *server, gconstpointer data)
{
  const Case *test = data;
  gboolean as_text = (test->as_text & 1 << server->kind) != 0;
  g_auto (GStrv) cells = g_strsplit (test->cells, "|", -1);
  g_autoptr (GString) csv = g_string_new ("id,v\n00,NULL\n");
  g_autoptr (GString) rows = g_string_new ("id|v\n00|<null>\n");
  g_autoptr (GstRowSchema) schema = NULL;
  g_autoptr (GError) error = NULL;

  for (guint i = 1; i < g_strv_length (cells); i++) {
    const char *cell = cells[i - 1], *bare = cell + (*cell == '#');
    g_autoptr (GString) quoted = g_string_new (bare);

    if (*bare != '\0')
      g_string_replace (quoted, "\"", "\"\"", 0);
    g_string_append_printf (csv, "%02u,\"%s\"\n", i, quoted->str);
    g_string_append_printf (rows, "%02u|%s\n", i, as_text ? bare : cell);
  }
  test_load (server, &(GstRowDbTable){ NULL, "t" }, csv->str,
      (GstRowColumn[]){ { 0 }, { NULL, test->type, .native_type = test->native_type } });
  test_assert_table (server, "t", rows->str);

  test_launch (
      &error, "sqlsrc uri=%s table=t ! sqlsink uri=%s#copy", server->uri, server->uri);
  g_assert_no_error (error);
  test_assert_table (server, "copy", rows->str);
  schema = gst_row_db_describe (
      server->db, &(GstRowDbSource){ &(GstRowDbTable){ NULL, "copy" } }, NULL, &error);
  g_assert_no_error (error);
  g_assert_cmpint (schema->columns[1].type, ==, as_text ? TYPE (TEXT) : test->type);
}

/* Tables that the database's own users made. */
typedef struct {
  const char *name;
  guint kinds;
  const char *query, *rows;
} NativeCase;

static const NativeCase native_cases[] = {
  { "own-types", ON_POSTGRESQL,
      "SELECT 'a'::char(3) AS a, '10.0.0.1'::inet AS b, ARRAY[1, 2] AS c, 0.1::real AS d, "
      "'2025-01-01 12:00+02'::timestamptz AS e, '{\"b\":1}'::jsonb AS f",
      "a|b|c|d|e|f\na  |10.0.0.1|{1,2}|#0.1|2025-01-01 10:00:00+00|#{\"b\": 1}\n" },
  { "own-types", ON_DUCKDB,
      "SELECT 'a' || chr(9) AS a, 2::HUGEINT AS b, [1, 2] AS c, 0.1::FLOAT AS d, "
      "'2025-01-01 12:00:00+02'::TIMESTAMPTZ AS e, {x: 1} AS f",
      "a|b|c|d|e|f\na\t|#2|[1, 2]|#0.1|2025-01-01 10:00:00+00|{'x': 1}\n" },
  { "own-types", ON_CLICKHOUSE,
      "SELECT toFixedString('a', 3) AS a, toUInt64(2) AS b, [1, 2] AS c, toFloat32(0.1) AS d, "
      "toDateTime('2025-01-01 12:00:00', 'Europe/Athens') AS e, NULL AS f",
      "a|b|c|d|e|f\na|#2|[1,2]|#0.1|2025-01-01 10:00:00+00|<null>\n" },
};

static void
test_native (const TestServer *server, gconstpointer data)
{
  const NativeCase *test = data;
  g_autoptr (GError) error = NULL;
  g_autoptr (TestPipeline) pipeline = test_parse (
      "sqlsrc name=src uri=%s ! sqlsink uri=%s table=t", server->uri, server->uri);

  g_object_set (test_get (pipeline, "src"), "query", test->query, NULL);
  test_play (pipeline, &error);
  g_assert_no_error (error);
  test_assert_table (server, "t", test->rows);
}

typedef struct {
  const char *name;
  guint kinds;
  const char *odd, *quoted; /* the second as table=... takes it */
} NameCase;

static const NameCase name_cases[] = {
  { "quotes", ON_ALL, "a\"b'c", "a\"b'c" },
  { "backticks", ON_ALL, "`a`b", "```a``b`" },
  { "dots", ON_ALL, "a.b.c", "`a.b.c`" },
  { "spaces", ON_ALL, "Two Words", " Two Words " },
  { "backslash", ON_ALL, "a\\", "a\\" },
  { "keyword", ON_ALL, "select", "select" },
  { "format", ON_ALL, "100%s?$1", "100%s?$1" },
  { "statement", ON_ALL, "x\"'`); DROP TABLE y; --", "x\"'`); DROP TABLE y; --" },
  { "not-ascii", ON_ALL, "größe", "größe" },
};

static void
test_name (const TestServer *server, gconstpointer data)
{
  const NameCase *test = data;
  g_autoptr (GString) cell = g_string_new (test->odd);
  g_autofree char *rows = g_strdup_printf ("%s|b\n1|x\n1|x\n", test->odd);
  g_autofree char *literal = gst_row_db_quote_text (server->db, test->odd);
  g_autofree char *query = g_strdup_printf ("SELECT %s AS a", literal);
  g_autofree char *expected = g_strdup_printf ("a\n%s\n", test->odd), *csv = NULL,
                  *text = NULL;
  g_autoptr (GError) error = NULL;

  g_string_replace (cell, "\"", "\"\"", 0);
  csv = g_strdup_printf ("\"%s\",b\n1,x\n", cell->str);
  test_write_file ("in.csv", csv);
  for (guint i = 0; i < 3; i++) {
    g_autoptr (TestPipeline) pipeline =
        test_parse ("rowfilesrc location=in.csv ! sqlsink name=sink uri=%s if-exists=%s",
            server->uri, i < 2 ? "replace" : "append");

    g_object_set (test_get (pipeline, "sink"), "table", test->quoted, NULL);
    test_play (pipeline, &error);
    g_assert_no_error (error);
  }
  test_assert_table (server, test->quoted, rows);

  text = test_read (server, &(GstRowDbSource){ .query = query }, &error);
  g_assert_no_error (error);
  g_assert_cmpstr (text, ==, expected);
}

static void
test_schema (const TestServer *server, gconstpointer data)
{
  g_autofree char *name = g_strdup_printf ("odd. \"schema\" %08x", g_random_int ());
  g_autofree char *quoted = gst_row_db_quote_name (server->db, name);
  g_autofree char *table = g_strdup_printf ("`%s`.t", name);
  gboolean is_clickhouse = server->kind == GST_ROW_DB_CLICKHOUSE;

  test_execute (server, "CREATE %s %s", is_clickhouse ? "DATABASE" : "SCHEMA", quoted);
  test_load (server, &(GstRowDbTable){ NULL, "t" }, "a\nhere\n", NULL);
  test_load (server, &(GstRowDbTable){ name, "t" }, "a\nthere\n", NULL);
  test_assert_table (server, "t", "a\nhere\n");
  test_assert_table (server, table, "a\nthere\n");
  test_execute (
      server, is_clickhouse ? "DROP DATABASE %s" : "DROP SCHEMA %s CASCADE", quoted);
}

static void
test_era (const TestServer *server, gconstpointer data)
{
  test_load (server, &(GstRowDbTable){ NULL, "t" },
      "a,b,c\n0044-03-15 BC,0044-03-15 10:00:00 BC,0044-03-15 10:00:00+00 BC\n",
      (GstRowColumn[]){ { NULL, TYPE (DATE) }, { NULL, TYPE (TIMESTAMP) },
          { NULL, TYPE (TIMESTAMP_TZ) } });
  test_assert_table (server, "t",
      "a|b|c\n0044-03-15 (BC)|0044-03-15 (BC) 10:00:00|0044-03-15 (BC) 10:00:00+00\n");
}

/* What current ClickHouse servers write, given as text so that an old one can spell it.
 */
typedef struct { /* NOLINT(clang-analyzer-optin.performance.Padding) */
  const char *name;
  guint kinds;
  GstRowColumnType type;
  const char *native_type, *written, *cell;
} SpellingCase;

static const SpellingCase spelling_cases[] = {
  { "short-decimal", ON_CLICKHOUSE, TYPE (DECIMAL), "clickhouse:Decimal(9, 2)", "-1.1",
      "-1.10" },
  { "whole-decimal", ON_CLICKHOUSE, TYPE (DECIMAL), "clickhouse:Decimal(9, 2)", "100",
      "100.00" },
  { "no-scale", ON_CLICKHOUSE, TYPE (DECIMAL), "clickhouse:Decimal(9, 0)", "100", "100" },
  { "fraction", ON_CLICKHOUSE, TYPE (TIMESTAMP), "clickhouse:DateTime64(3)",
      "2025-03-31 12:00:00.050", "2025-03-31 12:00:00.05" },
  { "whole-second", ON_CLICKHOUSE, TYPE (TIMESTAMP), "clickhouse:DateTime64(3)",
      "2025-03-31 12:00:00.000", "2025-03-31 12:00:00" },
};

static void
test_spelling (const TestServer *server, gconstpointer data)
{
  const SpellingCase *test = data;
  g_autofree char *value = gst_row_db_quote_text (server->db, test->written);
  g_autofree char *text = gst_row_db_spell (server->db, value,
      &(GstRowColumn){ NULL, test->type, .native_type = test->native_type });
  g_autofree char *query = g_strdup_printf ("SELECT %s AS a", text);
  g_autofree char *expected = g_strdup_printf ("a\n%s\n", test->cell);
  g_autoptr (GError) error = NULL;
  g_autofree char *rows = test_read (server, &(GstRowDbSource){ .query = query }, &error);

  g_assert_no_error (error);
  g_assert_cmpstr (rows, ==, expected);
}

/* Where a type can hold the values, it is not a String that does. */
static void
test_clickhouse_types (const TestServer *server, gconstpointer data)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *types = NULL;

  test_load (server, &(GstRowDbTable){ NULL, "t" },
      "a,b,c,d,e,f\n1,0.5,1.50,2025-03-31,2025-03-31T01:00:00,2025-03-31 01:00:00Z\n"
      "NULL,NULL,NULL,NULL,NULL,NULL\n",
      (GstRowColumn[]){ { NULL, TYPE (INTEGER) }, { NULL, TYPE (FLOAT) },
          { NULL, TYPE (DECIMAL), .native_type = "other:numeric(9,2)" },
          { NULL, TYPE (DATE) }, { NULL, TYPE (TIMESTAMP) },
          { NULL, TYPE (TIMESTAMP_TZ) } });
  types = test_read (server,
      &(GstRowDbSource){ .query = "SELECT type FROM system.columns "
                                  "WHERE database = currentDatabase() ORDER BY name" },
      &error);
  g_assert_no_error (error);
  g_assert_cmpstr (types, ==,
      "type\nNullable(Int64)\nNullable(Float64)\nNullable(Decimal(9, 2))\nNullable(Date)\n"
      "Nullable(DateTime)\nNullable(DateTime('UTC'))\n");
}

int
main (int argc, char **argv)
{
  test_pipelines_init (&argc, &argv);
  test_add_cases ("round-trip", cases, test_round_trip);
  test_add_cases ("round-trip", native_cases, test_native);
  test_add_cases ("spelling", spelling_cases, test_spelling);
  test_add_cases ("names", name_cases, test_name);
  test_add_on (ON_ALL, "names", "schema", NULL, test_schema);
  test_add_on (ON_CLICKHOUSE, "types", "native", NULL, test_clickhouse_types);
  test_add_on (ON_DUCKDB, "types", "era", NULL, test_era);
  return g_test_run ();
}
