/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* sqlsink changes a table wholly or not at all. */
#include "db/backend.h"
#include "servers.h"

#define BEFORE "id|name\n#1|Ada\n"
#define TEN "0123456789"

/* The table t has the rows above. */
typedef struct {
  const char *name;
  guint kinds;
  const char *file, *input;
  const char *properties;
  const char *table, *rows; /* afterwards */
  const char *message;
} Case;

static const Case cases[] = {
  { "new", ON_ALL, "in.csv", "a,b\n007,\n", "table=u", "u", "a|b\n007|\n" },
  { "header-only", ON_ALL, "in.csv", "a,b\n", "table=u", "u", "a|b\n" },
  { "append-to-none", ON_ALL, "in.csv", "a\nx\n", "table=u if-exists=append", "u",
      "a\nx\n" },
  { "exists", ON_ALL, "in.csv", "id\n2\n", "table=t", "t", BEFORE,
      "the table \"t\" exists.\nSet if-exists=append or if-exists=replace." },
  { "replace", ON_ALL, "in.csv", "a\nx\n", "table=t if-exists=replace", "t", "a\nx\n" },
  { "append-by-name", ON_ALL, "in.csv", "Name,id\nBo,02\n", "table=t if-exists=append",
      "t", BEFORE "#2|Bo\n" },
  { "append-fewer", ON_ALL, "in.csv", "id\n2\n", "table=t if-exists=append", "t",
      BEFORE "#2|<null>\n" },
  { "append-no-rows", ON_ALL, "in.csv", "id\n", "table=t if-exists=append", "t", BEFORE },
  { "append-nothing", ON_ALL, "in.jsonl", "", "table=t if-exists=append", "t", BEFORE },
  { "append-unknown", ON_ALL, "in.csv", "id,nome\n2,Bo\n", "table=t if-exists=append",
      "t", BEFORE, "no column \"nome\".\nDid you mean \"name\"?" },
  { "append-twice", ON_ALL, "in.csv", "id,ID\n2,3\n", "table=t if-exists=append", "t",
      BEFORE, "two columns of the rows would go to \"id\"" },
  { "append-word", ON_ALL, "in.csv", "id\n2\nthree\n", "table=t if-exists=append", "t",
      BEFORE, "three" },
  { "append-fraction", ON_ALL, "in.csv", "id\n2\n2.5\n", "table=t if-exists=append", "t",
      BEFORE, "2.5" },
  { "append-overflow", ON_ALL, "in.csv", "id\n99999999999999999999\n",
      "table=t if-exists=append", "t", BEFORE, "99999999999999999999" },
  { "late-columns", ON_ALL, "in.jsonl",
      "{\"a\":1}\n{\"a\":2,\"b\":[1],\"c\":\"\\u00e9\"}\n", "table=u", "u",
      "a|b|c\n1|<null>|<null>\n2|[1]|é\n" },
  { "no-columns", ON_ALL, "in.jsonl", "", "table=t if-exists=replace", "t", BEFORE,
      "the input has no columns" },
  { "bad-input-new", ON_ALL, "in.jsonl", "{\"id\":2}\n{", "table=u", "t", BEFORE,
      "in.jsonl, line 2" },
  { "bad-input-append", ON_ALL, "in.jsonl", "{\"id\":2}\n{", "table=t if-exists=append",
      "t", BEFORE, "in.jsonl, line 2" },
  { "bad-input-replace", ON_ALL, "in.jsonl", "{\"id\":2}\n{", "table=t if-exists=replace",
      "t", BEFORE, "in.jsonl, line 2" },
  { "other-branch-fails", ON_ALL, "in.csv", "id\n2\n",
      "table=t if-exists=append rowfilesrc location=in.csv ! rowselect select=none ! "
      "rowfilesink location=out.csv",
      "t", BEFORE, "no column \"none\"" },
  { "long-name", ON_POSTGRESQL, "in.csv", "a" TEN TEN TEN TEN TEN TEN TEN "\nx\n",
      "table=u", "t", BEFORE, "longer than PostgreSQL's 63 bytes" },
};

static void
create_table (const TestServer *server)
{
  test_load (server, &(GstRowDbTable){ NULL, "t" }, "id,name\n1,Ada\n",
      (GstRowColumn[]){ { NULL, GST_ROW_COLUMN_TYPE_INTEGER }, { 0 } });
}

static void
test_case (const TestServer *server, gconstpointer data)
{
  const Case *test = data;
  g_autoptr (GError) error = NULL;

  create_table (server);
  test_write_file (test->file, test->input);
  test_launch (&error, "rowfilesrc location=%s ! sqlsink uri=%s %s", test->file,
      server->uri, test->properties);
  if (test->message != NULL) {
    g_assert_nonnull (error);
    g_assert_cmpuint (error->domain, ==, GST_ROW_ERROR);
    test_assert_contains (error->message, test->message);
  } else {
    g_assert_no_error (error);
  }
  test_assert_table (server, test->table, test->rows);
  test_assert_tables (server, *test->table == 'u' ? "t u " : "t ");
}

static void
test_replace_source (const TestServer *server, gconstpointer data)
{
  g_autoptr (GError) error = NULL;

  create_table (server);
  test_launch (&error,
      "sqlsrc uri=%s#t ! rowselect select=name ! sqlsink uri=%s#t if-exists=replace",
      server->uri, server->uri);
  g_assert_no_error (error);
  test_assert_table (server, "t", "name\nAda\n");
}

/* New tables go to public, and t is found further along the search path. */
static void
test_replace_in_place (const TestServer *server, gconstpointer data)
{
  g_autofree char *uri = test_replace (server->uri, "%3D", "%3Dpublic,");
  g_autoptr (GError) error = NULL;

  create_table (server);
  test_write_file ("in.csv", "a\nx\n");
  test_launch (
      &error, "rowfilesrc location=in.csv ! sqlsink uri=\"%s#t\" if-exists=replace", uri);
  g_assert_no_error (error);
  test_assert_table (server, "t", "a\nx\n");
}

static void
test_no_database_file (const TestServer *server, gconstpointer path)
{
  g_autoptr (GError) error = NULL;

  test_write_file ("in.csv", "a\nx\n");
  test_launch (&error, "rowfilesrc location=in.csv ! sqlsink uri=duckdb:%s#t",
      (const char *) path);
  test_assert_error (error, DATABASE, "this is no database file");
}

/* More than any one request or buffer takes. */
static GString *
make_many_rows (void)
{
  GString *csv = g_string_new ("id,name\n");

  for (guint i = 0; i < 250000; i++)
    g_string_append_printf (csv, "%u,%080u\n", i * 7919 % 250000, i);
  return csv;
}

static void
test_many_rows (const TestServer *server, gconstpointer data)
{
  g_autoptr (GString) csv = make_many_rows ();
  g_autoptr (GError) error = NULL;
  g_autofree char *output = NULL;

  test_write_file ("in.csv", csv->str);
  test_launch (&error, "rowfilesrc location=in.csv ! sqlsink uri=%s#t", server->uri);
  g_assert_no_error (error);
  test_launch (&error, "sqlsrc uri=%s#t order-by=name ! rowfilesink location=out.csv",
      server->uri);
  g_assert_no_error (error);
  output = test_read_file ("out.csv");
  g_assert_true (g_str_equal (output, csv->str));
}

static void
test_late_failure (const TestServer *server, gconstpointer data)
{
  g_autoptr (GString) csv = make_many_rows ();
  g_autoptr (GError) error = NULL;

  create_table (server);
  test_write_file ("in.csv", g_string_append (csv, "1,\"cut")->str);
  test_launch (&error, "rowfilesrc location=in.csv ! sqlsink uri=%s#t if-exists=append",
      server->uri);
  g_assert_nonnull (error);
  test_assert_contains (error->message, "in.csv, line 250002");
  test_assert_table (server, "t", BEFORE);
  test_assert_tables (server, "t ");
}

/* The staged rows go away behind the load's back. */
static void
test_lost_rows (const TestServer *server, gconstpointer data)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GstRowStream) rows = test_csv_stream_new ("id\n2\n");
  g_autoptr (GstRowDbLoad) load = gst_row_db_load_begin (
      server->db, &(GstRowDbTable){ NULL, "t" }, &(GstRowDbLoadOptions){ 0 }, NULL, NULL);
  GstRowBatch *batch;

  while ((batch = gst_row_stream_next (rows, GST_ROW_BULK_DEMAND, NULL, NULL))) {
    g_assert_true (gst_row_db_load_write (load, batch, NULL, NULL));
    gst_row_batch_unref (batch);
  }
  g_assert_true (server->db->klass->loader->end_rows (load, NULL, NULL));
  test_execute (server, "TRUNCATE TABLE %s_text", load->staging.name);
  gst_row_db_load_commit (load, NULL, &error);
  test_assert_error (error, DATABASE, "has 0 of the 1 rows");
}

int
main (int argc, char **argv)
{
  test_pipelines_init (&argc, &argv);
  test_add_cases ("load", cases, test_case);
  test_add_on (ON_ALL, "load", "replace-source", NULL, test_replace_source);
  test_add_on (ON_POSTGRESQL, "load", "replace-in-place", NULL, test_replace_in_place);
  test_add_on (ON_ALL, "load", "many-rows", NULL, test_many_rows);
  test_add_on (ON_ALL, "load", "late-failure", NULL, test_late_failure);
  test_add_on (ON_CLICKHOUSE, "load", "lost-rows", NULL, test_lost_rows);
  test_add_on (ON_DUCKDB, "load", "no-path", "", test_no_database_file);
  test_add_on (ON_DUCKDB, "load", "path-of-csv", "in.csv", test_no_database_file);
  return g_test_run ();
}
