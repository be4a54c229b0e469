/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A server that dies in mid-result gives an error, never a short result. */
#include <signal.h>

#include "servers.h"

static void
test_dying (const TestServer *server, gconstpointer data)
{
  gboolean is_postgresql = server->kind == GST_ROW_DB_POSTGRESQL;
  const char *pid = g_getenv (
      is_postgresql ? "ROWJOIN_TEST_POSTGRESQL_PID" : "ROWJOIN_TEST_CLICKHOUSE_PID");
  g_autoptr (GError) error = NULL;
  g_autoptr (GstRowBatch) first = NULL;
  GstRowStream *rows;

  if (g_getenv ("ROWJOIN_TEST_MAY_KILL") == NULL) {
    g_test_skip ("other tests use these servers");
    return;
  }
  rows = gst_row_db_read (server->db,
      &(GstRowDbSource){ .query = test_get_endless_query (server) }, NULL, &error);
  g_assert_no_error (error);
  do {
    g_clear_pointer (&first, gst_row_batch_unref);
    first = gst_row_stream_next (rows, 1, NULL, &error);
    g_assert_no_error (error);
  } while (first->n_rows == 0);

  /* On SIGQUIT PostgreSQL ends all its processes at once, as in a crash. */
  g_assert_no_errno (
      kill ((pid_t) g_ascii_strtoll (pid, NULL, 10), is_postgresql ? SIGQUIT : SIGKILL));
  g_free (test_drain_stream (rows, GST_ROW_BULK_DEMAND, &error));
  test_assert_error (error, DATABASE, "server closed the connection unexpectedly");
}

int
main (int argc, char **argv)
{
  test_pipelines_init (&argc, &argv);
  test_add_on (ON_SERVERS, "dying", "in-mid-result", NULL, test_dying);
  return g_test_run ();
}
