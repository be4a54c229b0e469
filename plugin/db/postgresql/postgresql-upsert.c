/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* PostgreSQL's part in db/upsert.c. */
#include "db/postgresql/postgresql.h"

static char *
list_primary_key (const GstRowDbLoad *load)
{
  g_autofree char *table = gst_row_db_quote_table (load->db, &load->table);
  g_autofree char *text = gst_row_db_quote_text (load->db, table);

  return g_strdup_printf (
      "SELECT attname FROM pg_constraint, pg_attribute WHERE conrelid = %s::regclass "
      "AND contype = 'p' AND attrelid = conrelid AND attnum = ANY (conkey)",
      text);
}

/* The server gathers no statistics on a temporary table by itself. The lock lets readers
 * in, and keeps other writers from adding a key that was just found to be new. */
static gboolean
prepare (GstRowDbLoad *load, const char *changes, const char *keys,
    GCancellable *cancellable, GError **error)
{
  g_autofree char *table = gst_row_db_quote_table (load->db, &load->table);

  return gst_row_db_executef (
             load->db, cancellable, error, "ANALYZE %s (%s)", changes, keys) &&
      gst_row_db_executef (load->db, cancellable, error,
          "LOCK TABLE %s IN SHARE ROW EXCLUSIVE MODE", table);
}

static gboolean
change_rows (GstRowDbLoad *load, const char *sql, guint64 n_rows,
    GCancellable *cancellable, GError **error)
{
  GstRowPostgresql *self = (GstRowPostgresql *) load->db;
  guint64 expected = self->n_inserted + n_rows;

  if (!gst_row_postgresql_insert (self, sql, cancellable, error))
    return gst_row_db_load_advise (load, error);
  if (!gst_row_postgresql_check_count (load, expected, cancellable, error))
    return FALSE;
  self->n_inserted = expected;
  return TRUE;
}

const GstRowDbUpserter gst_row_postgresql_upserter = {
  .list_primary_key = list_primary_key,
  .list_values = gst_row_postgresql_list_values,
  .prepare = prepare,
  .change_rows = change_rows,
  .insert_options = "OVERRIDING SYSTEM VALUE",
  .truncate = "TRUNCATE",
};
