/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "servers.h"

#include "support/default-options.h"

typedef struct {
  const char *name, *variable;
  const char *create, *drop; /* with SCHEMA for the schema's name */
  const char *list_tables, *endless;
} Kind;

static const Kind all_kinds[TEST_N_KINDS] = {
#ifdef HAVE_POSTGRESQL
  [GST_ROW_DB_POSTGRESQL] = { "postgresql", "ROWJOIN_TEST_POSTGRESQL",
      "CREATE SCHEMA SCHEMA_NAME", "DROP SCHEMA SCHEMA_NAME CASCADE",
      "SELECT tablename AS name FROM pg_tables WHERE schemaname = current_schema()",
      "SELECT generate_series(0, 1000000000000000) AS n" },
#endif
#ifdef HAVE_DUCKDB
  [GST_ROW_DB_DUCKDB] = { "duckdb", "ROWJOIN_DUCKDB_LIBRARY", NULL, NULL,
      "SELECT table_name AS name FROM duckdb_tables()",
      "SELECT range AS n FROM range(1000000000000000)" },
#endif
#ifdef HAVE_CLICKHOUSE
  [GST_ROW_DB_CLICKHOUSE] = { "clickhouse", "ROWJOIN_TEST_CLICKHOUSE",
      "CREATE DATABASE SCHEMA_NAME", "DROP DATABASE SCHEMA_NAME",
      "SELECT name FROM system.tables WHERE database = currentDatabase()",
      "SELECT number AS n FROM system.numbers" },
#endif
};

typedef struct {
  GstRowDbKind kind;
  gconstpointer data;
  TestServerFunc function;
} Test;

char *
test_replace (const char *text, const char *pattern, const char *replacement)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, 0, 0, NULL);
  g_auto (GStrv) parts = g_regex_split_full (regex, text, -1, 0, 0, 2, NULL);

  g_assert_true (g_regex_match (regex, text, 0, NULL));
  return g_strconcat (parts[0], replacement, parts[1], NULL);
}

static gboolean
change_schema (const char *uri, const char *statement, const char *schema, GError **error)
{
  g_autoptr (GstRowDb) db = gst_row_db_connect (uri, NULL, error);
  g_autofree char *sql = test_replace (statement, "SCHEMA_NAME", schema);

  return db != NULL && gst_row_db_execute (db, sql, NULL, error);
}

static char *
make_uri (GstRowDbKind kind, const char *server, const char *schema)
{
  if (kind == GST_ROW_DB_POSTGRESQL)
    return g_strconcat (server, "?options=-csearch_path%3D", schema, NULL);
  if (kind == GST_ROW_DB_CLICKHOUSE)
    return test_replace (server, "default$", schema);
  return g_strconcat ("duckdb:", schema, ".duckdb", NULL);
}

static void
run_test (gconstpointer data)
{
  const Test *test = data;
  const Kind *kind = &all_kinds[test->kind];
  const char *server = g_getenv (kind->variable);
  g_autofree char *id = g_strdelimit (g_uuid_string_random (), "-", '_');
  g_autofree char *schema = g_strconcat ("test_", id, NULL), *uri = NULL;
  g_autoptr (GError) error = NULL;
  GstRowDb *db;

  if (server == NULL) {
    g_test_skip_printf (
        "%s is not set: see tests/support/with-databases", kind->variable);
    return;
  }
  if (kind->create != NULL)
    change_schema (server, kind->create, schema, &error);
  g_assert_no_error (error);
  uri = make_uri (test->kind, server, schema);
  db = gst_row_db_connect (uri, NULL, &error);
  g_assert_no_error (error);

  test->function (&(TestServer){ test->kind, uri, db }, test->data);
  gst_row_db_unref (db);
  /* The test may have killed the server. */
  if (kind->drop != NULL)
    change_schema (server, kind->drop, schema, NULL);
}

void
test_add_on (guint kinds, const char *group, const char *name, gconstpointer data,
    TestServerFunc function)
{
  static GSList *tests; /* they last as long as the program */

  for (GstRowDbKind kind = 0; kind < TEST_N_KINDS; kind++) {
    g_autofree char *path = NULL;

    if (!(kinds & 1 << kind) || all_kinds[kind].name == NULL)
      continue;
    path = g_strdup_printf ("/%s/%s/%s", group, name, all_kinds[kind].name);
    tests = g_slist_prepend (
        tests, g_memdup2 (&(Test){ kind, data, function }, sizeof (Test)));
    test_add (path, tests->data, run_test);
  }
}

void
test_execute (const TestServer *server, const char *format, ...)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *sql = NULL;
  va_list arguments;

  va_start (arguments, format);
  sql = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  gst_row_db_execute (server->db, sql, NULL, &error);
  g_assert_no_error (error);
}

static GstRowBatch *
add_types (GstRowBatch *batch, const GstRowColumn *types)
{
  g_autoptr (GstRowSchema) schema = gst_row_schema_new (FALSE);
  g_autoptr (GstRowView) view = NULL;

  for (guint i = 0; i < batch->schema->n_columns; i++) {
    GstRowColumn column = types != NULL ? types[i] : batch->schema->columns[i];

    column.name = batch->schema->columns[i].name;
    gst_row_schema_add (schema, column, NULL);
  }
  view = gst_row_view_new (schema, 1, NULL);
  return gst_row_batch_new_viewing (batch, view);
}

void
test_load (const TestServer *server, const GstRowDbTable *table, const char *csv,
    const GstRowColumn *types)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstRowStream) rows = test_csv_stream_new (csv);
  g_autoptr (GstRowDbLoad) load = gst_row_db_load_begin (
      server->db, table, &(GstRowDbLoadOptions){ 0 }, NULL, &error);
  GstRowBatch *batch;

  g_assert_no_error (error);
  while ((batch = gst_row_stream_next (rows, GST_ROW_BULK_DEMAND, NULL, &error))) {
    g_autoptr (GstRowBatch) typed = add_types (batch, types);

    gst_row_batch_unref (batch);
    gst_row_db_load_write (load, typed, NULL, &error);
    g_assert_no_error (error);
  }
  g_assert_no_error (error);
  gst_row_db_load_commit (load, NULL, &error);
  g_assert_no_error (error);
}

char *
test_read (const TestServer *server, const GstRowDbSource *source, GError **error)
{
  GstRowStream *rows = gst_row_db_read (server->db, source, NULL, error);

  return rows != NULL ? test_drain_stream (rows, GST_ROW_BULK_DEMAND, error) : NULL;
}

/* Sorted by the first column, since a database has no order of its own. */
static void
assert_rows (const TestServer *server, GstRowDbSource source, const char *expected)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstRowSchema) schema =
      gst_row_db_describe (server->db, &source, NULL, &error);
  g_autofree char *rows = NULL;
  const char *order_by[2] = { NULL };

  g_assert_no_error (error);
  order_by[0] = schema->columns[0].name;
  source.order_by = order_by;
  source.keys = &GST_ROW_KEY_OPTIONS_DEFAULT;
  rows = test_read (server, &source, &error);
  g_assert_no_error (error);
  g_assert_cmpstr (rows, ==, expected);
}

void
test_assert_table (const TestServer *server, const char *table, const char *rows)
{
  g_autoptr (GstRowDbTable) parsed = gst_row_db_table_parse (table, NULL);

  assert_rows (server, (GstRowDbSource){ .table = parsed }, rows);
}

void
test_assert_tables (const TestServer *server, const char *names)
{
  g_autofree char *rows = g_strdelimit (g_strconcat ("name ", names, NULL), " ", '\n');

  assert_rows (
      server, (GstRowDbSource){ .query = all_kinds[server->kind].list_tables }, rows);
}

const char *
test_get_endless_query (const TestServer *server)
{
  return all_kinds[server->kind].endless;
}
