/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A trigger or a rule can drop a row without an error, and the server's count then lacks
 * it. It also lacks a row that is sent on to a child table, which is not lost. */
#include "db/postgresql/postgresql.h"

#define FIND_CHILD \
  "SELECT 1 AS one FROM pg_inherits WHERE inhparent = %s::regclass LIMIT 1"

/* A visible row whose writer is still in progress is this transaction's, or that of one
 * of its subtransactions. The range spares txid_status() the numbers of frozen rows. */
#define COUNT_OWN_ROWS \
  "SELECT count(*) FROM %s WHERE CASE WHEN -age(xmin)::bigint BETWEEN 0 AND " \
  "greatest(txid_snapshot_xmax(txid_current_snapshot()) - txid_current(), 0) + " \
  "16 * %" G_GUINT64_FORMAT "::bigint " \
  "THEN txid_status(txid_current() - age(xmin)) = 'in progress' END"

/* Leaves *@count as it is if the table has no children. */
static gboolean
count_with_children (
    GstRowDbLoad *load, guint64 *count, GCancellable *cancellable, GError **error)
{
  g_autofree char *table = gst_row_db_quote_table (load->db, &load->table);
  g_autofree char *text = gst_row_db_quote_text (load->db, table);
  g_autofree char *find = g_strdup_printf (FIND_CHILD, text);
  g_autofree char *sql = g_strdup_printf (COUNT_OWN_ROWS, table, load->n_rows);
  g_autoptr (GPtrArray) children = gst_row_db_fetch (load->db, find, cancellable, error);
  g_autoptr (GPtrArray) rows = NULL;

  if (children == NULL || children->len == 0)
    return children != NULL;
  if ((rows = gst_row_db_fetch (load->db, sql, cancellable, error)) != NULL)
    *count = g_ascii_strtoull (*(GStrv) rows->pdata[0], NULL, 10);
  return rows != NULL;
}

gboolean
gst_row_postgresql_check_count (
    GstRowDbLoad *load, guint64 expected, GCancellable *cancellable, GError **error)
{
  guint64 count = ((GstRowPostgresql *) load->db)->n_inserted;
  g_autofree char *name = gst_row_quote (load->table.name, -1);

  if (count < expected && !count_with_children (load, &count, cancellable, error))
    return FALSE;
  return count >= expected ||
      gst_row_fail (error, DATABASE,
          "{input:%s}: the table %s took %" G_GUINT64_FORMAT " of the %" G_GUINT64_FORMAT
          " rows, since a trigger or a rule dropped the others or sent them elsewhere.\n"
          "Leave those rows out, or load them into the table that they are meant for.",
          load->db->name, name, count, expected);
}
