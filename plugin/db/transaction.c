/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A load in one transaction. A new table is filled under another name, so that the one it
 * replaces is not locked meanwhile, and can even be the source of the rows. */
#include "db/backend.h"

gboolean
gst_row_db_transaction_begin (
    GstRowDbLoad *load, GCancellable *cancellable, GError **error)
{
  return gst_row_db_execute (load->db, "BEGIN", cancellable, error);
}

char *
gst_row_db_transaction_name_type (const GstRowDbLoad *load, const GstRowColumn *column)
{
  const GstRowDbClass *klass = load->db->klass;

  return klass->dialect->name_type (
      column->has_untyped_cells && klass->loader->stages_text ? &(GstRowColumn){ 0 }
                                                              : column);
}

char *
gst_row_db_transaction_define_columns (const GstRowDbLoad *load, guint first, guint end)
{
  GString *list = g_string_new (NULL);

  for (guint i = first; i < end; i++) {
    const GstRowColumn *column = &load->columns->columns[i];
    g_autofree char *name = gst_row_db_quote_name (load->db, column->name);
    g_autofree char *type = gst_row_db_transaction_name_type (load, column);

    g_string_append_printf (list, "%s%s %s", i > first ? ", " : "", name, type);
  }
  return g_string_free (list, FALSE);
}

gboolean
gst_row_db_transaction_add_columns (
    GstRowDbLoad *load, guint first, GCancellable *cancellable, GError **error)
{
  g_autofree char *table = gst_row_db_quote_table (load->db, &load->staging);
  guint count = load->columns->n_columns, step = first == 0 ? count : 1;

  for (guint i = first; !gst_row_db_load_is_direct (load) && i < count; i += step) {
    g_autofree char *list = gst_row_db_transaction_define_columns (load, i, i + step);

    if (!gst_row_db_executef (load->db, cancellable, error,
            first > 0                    ? "ALTER TABLE %s ADD %s"
                : load->existing != NULL ? "CREATE TEMPORARY TABLE %s (%s)"
                                         : "CREATE TABLE %s (%s)",
            table, list))
      return FALSE;
  }
  return TRUE;
}

char *
gst_row_db_transaction_name_target (const GstRowDbLoad *load)
{
  g_autofree char *table = gst_row_db_quote_table (
      load->db, gst_row_db_load_is_direct (load) ? &load->table : &load->staging);
  g_autofree char *names =
      gst_row_db_list_names (load->columns, load->db->klass->dialect->quote_name);

  return g_strdup_printf ("%s (%s)", table, names);
}

gboolean
gst_row_db_transaction_comment (
    GstRowDbLoad *load, const char *text, GCancellable *cancellable, GError **error)
{
  g_autofree char *table = gst_row_db_quote_table (load->db, &load->staging);
  g_autofree char *quoted = gst_row_db_quote_text (load->db, text);

  return gst_row_db_executef (
      load->db, cancellable, error, "COMMENT ON TABLE %s IS %s", table, quoted);
}

gboolean
gst_row_db_transaction_commit (
    GstRowDbLoad *load, GCancellable *cancellable, GError **error)
{
  GstRowDb *db = load->db;
  g_autofree char *table = gst_row_db_quote_table (db, &load->table);
  g_autofree char *staging = gst_row_db_quote_table (db, &load->staging);
  g_autofree char *name = gst_row_db_quote_name (db, load->table.name);

  if (load->replaces && load->existing == NULL &&
      !gst_row_db_executef (db, cancellable, error, "DROP TABLE %s", table))
    return FALSE;
  if (load->existing == NULL &&
      !gst_row_db_executef (
          db, cancellable, error, "ALTER TABLE %s RENAME TO %s", staging, name))
    return FALSE;
  /* Cancelling the commit itself would leave its outcome unknown. */
  return !g_cancellable_set_error_if_cancelled (cancellable, error) &&
      gst_row_db_execute (db, "COMMIT", NULL, error);
}
