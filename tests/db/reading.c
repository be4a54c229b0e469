/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Queries: their forms, their errors, and cancelling them. */
#include "servers.h"

/* The table t has the column a, with b and a in it. */
typedef struct { /* NOLINT(clang-analyzer-optin.performance.Padding) */
  const char *name;
  guint kinds;
  const char *properties;
  const char *output;
  GstRowError code;
  const char *message;
} Case;

#define FAILS(code, message) NULL, GST_ROW_ERROR_##code, message

static const Case cases[] = {
  { "own-order", ON_ALL, "query=\"SELECT a FROM t ORDER BY a\"", "a\na\nb\n" },
  { "semicolon", ON_ALL, "query=\"SELECT a FROM t; \" order-by=a", "a\na\nb\n" },
  { "comment", ON_ALL, "query=\"SELECT a FROM t -- all\" order-by=a", "a\na\nb\n" },
  { "no-rows", ON_ALL, "query=\"SELECT a FROM t WHERE a = 'c'\"", "a\n" },
  { "same-name-twice", ON_POSTGRESQL | ON_DUCKDB, "query=\"SELECT 1 AS a, 2 AS a\"",
      "a,a_1\n1,2\n" },
  { "unknown-table", ON_ALL, "table=nowhere", FAILS (DATABASE, "nowhere") },
  { "unknown-key", ON_ALL, "table=t order-by=b", FAILS (COLUMN, "#t: no column \"b\"") },
  { "unknown-key-type", ON_ALL, "table=t order-by=a key-type=x",
      FAILS (SETTINGS, "is not a type") },
  { "not-a-query", ON_ALL, "query=\"DROP TABLE t\"", FAILS (DATABASE, "yntax error") },
  { "table-and-query", ON_DUCKDB, "table=t query=x",
      FAILS (SETTINGS, "either table=...") },
  { "nothing-to-read", ON_DUCKDB, "", FAILS (SETTINGS, "either table=...") },
  { "three-names", ON_DUCKDB, "table=a.b.c", FAILS (SETTINGS, "is not a table's name") },
  { "not-utf-8", ON_CLICKHOUSE, "query=\"SELECT unhex('ff') AS a\"",
      FAILS (ENCODING, "hex(name)") },
  { "midway", ON_POSTGRESQL,
      "query=\"SELECT 1 / (900000 - n) AS a FROM generate_series(1, 999999) AS n\"",
      FAILS (DATABASE, "division by zero") },
  { "midway", ON_DUCKDB,
      "query=\"SELECT if(range < 900000, 'x', error('too far')) AS a FROM range(999999)\"",
      FAILS (DATABASE, "too far") },
  { "midway", ON_CLICKHOUSE,
      "query=\"SELECT toString(throwIf(number = 900000)) AS a FROM numbers(999999)\"",
      FAILS (DATABASE, "'throwIf' function is non zero") },
};

static void
test_case (const TestServer *server, gconstpointer data)
{
  const Case *test = data;
  g_autoptr (GError) error = NULL;
  g_autofree char *output = NULL;

  test_load (server, &(GstRowDbTable){ NULL, "t" }, "a\nb\na\n", NULL);
  /* With more threads, DuckDB at times words an error in mid-result as "Interrupted!". */
  if (server->kind == GST_ROW_DB_DUCKDB)
    test_execute (server, "SET threads = 1");
  test_launch (&error, "sqlsrc uri=%s %s ! rowfilesink location=out.csv", server->uri,
      test->properties);
  if (test->message != NULL) {
    g_assert_error (error, GST_ROW_ERROR, (int) test->code);
    test_assert_contains (error->message, test->message);
  } else {
    g_assert_no_error (error);
  }
  output = test_read_file ("out.csv");
  g_assert_cmpstr (output, ==, test->output);
}

static void
test_error_is_no_row (const TestServer *server, gconstpointer data)
{
  g_autoptr (GError) error = NULL;
  g_autofree char *rows = test_read (server,
      &(GstRowDbSource){ .query = "SELECT toString(throwIf(number = 900000)) AS a "
                                  "FROM numbers(999999)" },
      &error);

  test_assert_error (error, DATABASE, "throwIf");
  g_assert_true (g_str_has_prefix (rows, "a\n0\n0\n"));
  g_assert_cmpuint (strspn (rows, "a0\n"), ==, strlen (rows));
}

/* Waits until the server runs @count queries that end in the comment of tag_query(). */
static void
await_queries (const TestServer *server, const char *tag, guint count)
{
  g_autofree char *query =
      g_strdup_printf ("SELECT count(*) AS n FROM %s query LIKE concat('%%tag', '%s%%')",
          server->kind == GST_ROW_DB_POSTGRESQL
              ? "pg_stat_activity WHERE state = 'active' AND"
              : "system.processes WHERE",
          tag);
  g_autofree char *expected = g_strdup_printf ("n\n#%u\n", count);

  while (server->kind != GST_ROW_DB_DUCKDB) {
    g_autoptr (GError) error = NULL;
    g_autofree char *rows =
        test_read (server, &(GstRowDbSource){ .query = query }, &error);

    g_assert_no_error (error);
    if (g_str_equal (rows, expected))
      break;
    g_usleep (G_USEC_PER_SEC / 100);
  }
}

/* An endless query that await_queries() can find by @tag. */
static char *
tag_query (const TestServer *server, const char *tag, gboolean gives_rows)
{
  return g_strdup_printf ("SELECT %s, 'tag%s' AS t FROM (%s) AS q",
      gives_rows ? "n" : "sum(n) AS total", tag, test_get_endless_query (server));
}

static GstRowStream *
read_some (const TestServer *server, const char *query, guint n_rows)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstRowDb) db = gst_row_db_connect (server->uri, NULL, NULL);
  GstRowStream *rows =
      gst_row_db_read (db, &(GstRowDbSource){ .query = query }, NULL, &error);

  g_assert_no_error (error);
  for (guint count = 0; count < n_rows;) {
    g_autoptr (GstRowBatch) batch =
        gst_row_stream_next (rows, GST_ROW_BULK_DEMAND, NULL, &error);

    g_assert_no_error (error);
    count += batch->n_rows;
  }
  return rows;
}

static void
test_close (const TestServer *server, gconstpointer data)
{
  g_autofree char *tag = g_uuid_string_random (), *query = tag_query (server, tag, TRUE);
  g_autoptr (GstRowStream) rows = read_some (server, query, 50000);

  await_queries (server, tag, 1);
  gst_row_stream_close (rows);
  await_queries (server, tag, 0);
}

static void
test_limit (const TestServer *server, gconstpointer data)
{
  g_autofree char *tag = g_uuid_string_random (), *query = tag_query (server, tag, TRUE);
  g_autoptr (TestPipeline) pipeline = test_parse (
      "mergejoin name=j on=n key-type=number select=left.n,right.word limit=2 ! "
      "rowfilesink location=out.csv  sqlsrc uri=%s query=\"%s\" ! j.left  "
      "rowfilesrc location=in.csv ! j.right",
      server->uri, query);
  g_autoptr (GError) error = NULL;
  g_autofree char *output = NULL;

  test_write_file ("in.csv", "n,word\n7,few\n90000,many\n900000000000,most\n");
  test_play (pipeline, &error);
  g_assert_no_error (error);
  output = test_read_file ("out.csv");
  g_assert_cmpstr (output, ==, "n,word\n7,few\n90000,many\n");
  /* The pipeline has not been stopped. */
  await_queries (server, tag, 0);
}

static void
test_killed_query (const TestServer *server, gconstpointer data)
{
  g_autofree char *tag = g_uuid_string_random (), *query = tag_query (server, tag, TRUE);
  GstRowStream *rows = read_some (server, query, 1);
  g_autoptr (GError) error = NULL;

  test_execute (server, "%s query LIKE concat('%%tag', '%s%%')",
      server->kind == GST_ROW_DB_POSTGRESQL
          ? "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE"
          : "KILL QUERY WHERE",
      tag);
  g_free (test_drain_stream (rows, GST_ROW_BULK_DEMAND, &error));
  test_assert_error (error, DATABASE,
      server->kind == GST_ROW_DB_POSTGRESQL ? "connection" : "Query was cancelled");
}

static void
test_stop_before_rows (const TestServer *server, gconstpointer data)
{
  g_autofree char *tag = g_uuid_string_random (), *query = tag_query (server, tag, FALSE);
  GstElement *pipeline =
      test_parse ("sqlsrc uri=%s query=\"%s\" ! sqlsink uri=%s table=t", server->uri,
          query, server->uri);

  gst_element_set_state (pipeline, GST_STATE_PLAYING);
  await_queries (server, tag, 1);
  /* DuckDB cannot be asked. Whether it has started or not, it has to stop. */
  g_usleep (G_USEC_PER_SEC / 5);
  test_pipeline_free (pipeline);
  await_queries (server, tag, 0);
  test_assert_tables (server, "");
}

typedef struct {
  const TestServer *server;
  const char *tag;
  GCancellable *cancellable;
} Statement;

static gpointer
cancel_once_running (gpointer data)
{
  const Statement *statement = data;

  await_queries (statement->server, statement->tag, 1);
  /* DuckDB cannot be asked. Whether it has started or not, it has to stop. */
  if (statement->server->kind == GST_ROW_DB_DUCKDB)
    g_usleep (G_USEC_PER_SEC / 10);
  g_cancellable_cancel (statement->cancellable);
  return NULL;
}

static void
test_cancel_statement (const TestServer *server, gconstpointer data)
{
  g_autofree char *tag = g_uuid_string_random (), *query = tag_query (server, tag, FALSE);
  g_autoptr (GstRowDb) db = gst_row_db_connect (server->uri, NULL, NULL);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  Statement statement = { server, tag, cancellable };
  GThread *thread = g_thread_new ("cancel", cancel_once_running, &statement);
  g_autoptr (GError) error = NULL;

  gst_row_db_execute (db, query, cancellable, &error);
  g_thread_join (thread);
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  await_queries (server, tag, 0);
}

int
main (int argc, char **argv)
{
  test_pipelines_init (&argc, &argv);
  test_add_cases ("read", cases, test_case);
  test_add_on (ON_CLICKHOUSE, "read", "error-is-no-row", NULL, test_error_is_no_row);
  test_add_on (ON_SERVERS, "read", "killed-query", NULL, test_killed_query);
  test_add_on (ON_ALL, "cancel", "close", NULL, test_close);
  test_add_on (ON_ALL, "cancel", "limit", NULL, test_limit);
  test_add_on (ON_ALL, "cancel", "before-rows", NULL, test_stop_before_rows);
  test_add_on (ON_ALL, "cancel", "statement", NULL, test_cancel_statement);
  return g_test_run ();
}
