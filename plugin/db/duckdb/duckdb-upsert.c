/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* DuckDB's part in db/upsert.c. It has no lock on a table, and two transactions could
 * each add the same key. The file's lock keeps other processes out, so upserts need to
 * take turns only within this one. */
#include "db/duckdb/duckdb.h"

#define CANCEL_CHECK_US (G_USEC_PER_SEC / 20)

static GMutex turns_lock;
static GCond turn_ended;
static GSList *turns; /* of GstRowDbLoad, under turns_lock */

gboolean
gst_row_duckdb_await_turn (GstRowDbLoad *load, GCancellable *cancellable, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&turns_lock);

  while (g_slist_find_custom (turns, load, gst_row_db_load_compare_tables) != NULL) {
    if (g_cancellable_set_error_if_cancelled (cancellable, error))
      return FALSE;
    g_cond_wait_until (
        &turn_ended, &turns_lock, g_get_monotonic_time () + CANCEL_CHECK_US);
  }
  turns = g_slist_prepend (turns, load);
  return TRUE;
}

void
gst_row_duckdb_end_turn (GstRowDbLoad *load)
{
  g_mutex_lock (&turns_lock);
  turns = g_slist_remove (turns, load);
  g_cond_broadcast (&turn_ended);
  g_mutex_unlock (&turns_lock);
}

static char *
list_primary_key (const GstRowDbLoad *load)
{
  g_autofree char *test = gst_row_duckdb_match_table (&load->table);

  return g_strconcat (
      "SELECT unnest(constraint_column_names) AS name FROM (SELECT *, "
      "database_name AS table_catalog, schema_name AS table_schema "
      "FROM duckdb_constraints()) WHERE constraint_type = 'PRIMARY KEY' AND ",
      test, NULL);
}

static gboolean
change_rows (GstRowDbLoad *load, const char *sql, guint64 n_rows,
    GCancellable *cancellable, GError **error)
{
  return gst_row_db_execute (load->db, sql, cancellable, error) ||
      gst_row_db_load_advise (load, error);
}

const GstRowDbUpserter gst_row_duckdb_upserter = {
  .list_primary_key = list_primary_key,
  .change_rows = change_rows,
  .insert_options = "",
  .truncate = "TRUNCATE",
};
