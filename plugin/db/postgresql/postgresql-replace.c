/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Dropping a table would take along what belongs to it. So a table that has anything of
 * the kind stays, and gets the rows of the staging table in place of its own. */
#include "db/postgresql/postgresql.h"

#define ANY(catalog, column, words) \
  "CASE WHEN EXISTS (SELECT FROM " catalog " WHERE " column " = t.oid) THEN '" words \
  "' END, "

/* What the table has and the staging table lacks. A parent of the kind that INHERITS
 * makes is left to DROP, which refuses it: TRUNCATE would empty its children. */
/* clang-format off */
#define LIST_BELONGINGS \
  "SELECT concat_ws(', ', " \
  ANY ("pg_policy", "polrelid", "policies") \
  ANY ("pg_index", "indrelid", "indexes") \
  ANY ("pg_constraint", "conrelid", "constraints") \
  ANY ("pg_attrdef", "adrelid", "defaults") \
  ANY ("pg_trigger", "NOT tgisinternal AND tgrelid", "triggers") \
  ANY ("pg_rewrite", "ev_class", "rules") \
  ANY ("pg_inherits", "inhrelid", "a parent") \
  ANY ("pg_publication_rel", "prrelid", "a publication") \
  ANY ("pg_attribute", "attacl IS NOT NULL AND attrelid", "grants on columns") \
  "CASE WHEN t.relrowsecurity THEN 'row security' END, " \
  "CASE WHEN t.relkind = 'p' THEN 'partitions' END, " \
  ANY ("pg_attribute", "attnotnull AND attnum > 0 AND NOT attisdropped AND attrelid", \
      "not-null columns") \
  ANY ("pg_attribute", "attidentity <> '' AND NOT attisdropped AND attrelid", "an identity") \
  ANY ("pg_description", "description NOT LIKE '" GST_ROW_DB_MARK "%%' " \
      "AND classoid = 'pg_class'::regclass AND objoid", "comments") \
  "CASE WHEN t.relowner <> s.relowner THEN 'another owner' END, " \
  "CASE WHEN t.relacl::text IS DISTINCT FROM s.relacl::text THEN 'grants' END) " \
  "FROM pg_class AS t, pg_class AS s WHERE t.oid = %s::regclass AND s.oid = %s::regclass " \
  "AND (t.relkind = 'p' OR t.relkind = 'r' " \
  "AND NOT EXISTS (SELECT FROM pg_inherits WHERE inhparent = t.oid))"
/* clang-format on */

/* Only ever forward, since a rollback does not undo it. */
#define ADVANCE_SEQUENCE \
  "SELECT setval(seqrelid, edge) FROM (SELECT seqrelid, seqincrement, seqmin, seqmax, " \
  "(SELECT CASE WHEN seqincrement > 0 THEN max(v) ELSE min(v) END " \
  "FROM (SELECT CAST(%s AS bigint) AS v FROM %s) AS staged) AS edge " \
  "FROM pg_sequence WHERE seqrelid = %s::regclass) AS q, %s AS s " \
  "WHERE edge BETWEEN seqmin AND seqmax AND " \
  "CASE WHEN seqincrement > 0 THEN edge >= s.last_value ELSE edge <= s.last_value END"

static void
advance_sequence (
    GstRowDbLoad *load, const char *staging, const char *value, const char *name)
{
  g_autofree char *text = gst_row_db_quote_text (load->db, name);

  g_ptr_array_add (((GstRowPostgresql *) load->db)->refill,
      g_strdup_printf (ADVANCE_SEQUENCE, value, staging, text, name));
}

static gboolean
plan_refill (GstRowDbLoad *load, const char *table, const char *staging,
    GCancellable *cancellable, GError **error)
{
  GPtrArray *refill = ((GstRowPostgresql *) load->db)->refill =
      g_ptr_array_new_with_free_func (g_free);
  char *insert = gst_row_postgresql_plan_insert (
      load, staging, advance_sequence, cancellable, error);

  if (insert == NULL)
    return FALSE;
  /* DELETE would spare the rows that a policy hides, and cascade to other tables. */
  g_ptr_array_insert (refill, 0, g_strconcat ("TRUNCATE ", table, NULL));
  g_ptr_array_insert (refill, 1, insert);
  g_ptr_array_add (refill, g_strconcat ("DROP TABLE ", staging, NULL));
  return TRUE;
}

gboolean
gst_row_postgresql_finish (GstRowDbLoad *load, GCancellable *cancellable, GError **error)
{
  g_autofree char *table = gst_row_db_quote_table (load->db, &load->table);
  g_autofree char *staging = gst_row_db_quote_table (load->db, &load->staging);
  g_autofree char *table_text = gst_row_db_quote_text (load->db, table);
  g_autofree char *staging_text = gst_row_db_quote_text (load->db, staging);
  g_autofree char *sql = g_strdup_printf (LIST_BELONGINGS, table_text, staging_text);
  g_autoptr (GPtrArray) rows = NULL;

  if (load->existing != NULL)
    return TRUE;
  if (load->replaces &&
      (rows = gst_row_db_fetch (load->db, sql, cancellable, error)) == NULL)
    return FALSE;
  if (rows == NULL || rows->len == 0 || **(GStrv) rows->pdata[0] == '\0')
    return gst_row_postgresql_cast_staged (load, staging, cancellable, error);
  load->belongings = g_strdup (*(GStrv) rows->pdata[0]);
  return plan_refill (load, table, staging, cancellable, error);
}

gboolean
gst_row_postgresql_commit (GstRowDbLoad *load, GCancellable *cancellable, GError **error)
{
  const GstRowPostgresql *self = (GstRowPostgresql *) load->db;

  if (self->refill == NULL)
    return gst_row_db_transaction_commit (load, cancellable, error);
  for (guint i = 0; i < self->refill->len; i++)
    if (!gst_row_db_execute (load->db, self->refill->pdata[i], cancellable, error))
      return gst_row_db_load_advise (load, error);
  return gst_row_db_execute (load->db, "COMMIT", NULL, error);
}
