/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Dropping a table would take along what belongs to it. So a table that has anything of
 * the kind stays, and gets the rows of the staging table in place of its own. */
#include "db/postgresql/postgresql.h"

#define ANY(catalog, column, words) \
  "CASE WHEN EXISTS (SELECT FROM " catalog " WHERE " column " = t.oid) THEN '" words \
  "' END, "

/* A publication of all tables, or of a schema, does not hold on to a dataset, whose next
 * version may have other columns. The view pg_publication_tables fails if another session
 * drops a publication meanwhile. A schema's publications are found in pg_depend, since
 * servers before version 15 have no pg_publication_namespace. */
#define IS_PUBLISHED \
  "EXISTS (SELECT FROM pg_publication_rel WHERE prrelid = t.oid) OR " \
  "(EXISTS (SELECT FROM pg_publication WHERE puballtables) OR " \
  "EXISTS (SELECT FROM pg_depend WHERE classid = to_regclass('pg_publication_namespace') " \
  "AND refclassid = 'pg_namespace'::regclass AND refobjid = t.relnamespace)) AND " \
  "t.relpersistence = 'p' AND " \
  "concat(obj_description(t.oid, 'pg_class')) NOT LIKE '" GST_ROW_DB_MARK "%%'"

/* Servers before version 14 have no attcompression. */
#define HAS_STORAGE_OPTIONS \
  "t.reloptions IS NOT NULL OR t.relpersistence = 'u' OR t.relam NOT IN (0, s.relam) OR " \
  "t.reltablespace <> s.reltablespace OR " \
  "EXISTS (SELECT FROM pg_class WHERE oid = t.reltoastrelid AND reloptions IS NOT NULL) OR " \
  "EXISTS (SELECT FROM pg_attribute AS a, pg_type AS y WHERE attrelid = t.oid AND " \
  "attnum > 0 AND y.oid = atttypid AND (attstorage <> typstorage OR attstattarget >= 0 OR " \
  "attoptions IS NOT NULL OR row_to_json(a) ->> 'attcompression' <> ''))"

/* What the table has and the staging table lacks. A parent of the kind that INHERITS
 * makes is left to DROP, which refuses it: TRUNCATE would empty its children. */
/* clang-format off */
#define LIST_DEPENDENTS \
  "SELECT concat_ws(', ', " \
  ANY ("pg_policy", "polrelid", "policies") \
  ANY ("pg_index", "indrelid", "indexes") \
  ANY ("pg_constraint", "conrelid", "constraints") \
  ANY ("pg_attrdef", "adrelid", "defaults") \
  ANY ("pg_trigger", "NOT tgisinternal AND tgrelid", "triggers") \
  ANY ("pg_rewrite", "ev_class", "rules") \
  ANY ("pg_inherits", "inhrelid", "a parent") \
  "CASE WHEN " IS_PUBLISHED " THEN 'a publication' END, " \
  "CASE WHEN t.relreplident <> 'd' THEN 'a replica identity' END, " \
  "CASE WHEN " HAS_STORAGE_OPTIONS " THEN 'storage options' END, " \
  ANY ("pg_statistic_ext", "stxrelid", "statistics") \
  ANY ("pg_depend", "deptype = 'n' AND refclassid = 'pg_class'::regclass AND " \
      "classid IN ('pg_rewrite'::regclass, 'pg_proc'::regclass) AND refobjid", \
      "views or functions that read it") \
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

  g_ptr_array_add (((GstRowPostgresql *) load->db)->after_refill,
      g_strdup_printf (ADVANCE_SEQUENCE, value, staging, text, name));
}

static gboolean
plan_refill (
    GstRowDbLoad *load, const char *staging, GCancellable *cancellable, GError **error)
{
  GstRowPostgresql *self = (GstRowPostgresql *) load->db;

  self->after_refill = g_ptr_array_new_with_free_func (g_free);
  self->refill = gst_row_postgresql_plan_insert (
      load, staging, advance_sequence, cancellable, error);
  g_ptr_array_add (self->after_refill, g_strconcat ("DROP TABLE ", staging, NULL));
  return self->refill != NULL;
}

/* Sets the load's dependents, if the table has any that @staging lacks. */
static gboolean
compare_tables (
    GstRowDbLoad *load, const char *staging, GCancellable *cancellable, GError **error)
{
  g_autofree char *table = gst_row_db_quote_table (load->db, &load->table);
  g_autofree char *table_text = gst_row_db_quote_text (load->db, table);
  g_autofree char *staging_text = gst_row_db_quote_text (load->db, staging);
  g_autofree char *sql = g_strdup_printf (LIST_DEPENDENTS, table_text, staging_text);
  g_autoptr (GPtrArray) rows = gst_row_db_fetch (load->db, sql, cancellable, error);

  if (rows != NULL && rows->len > 0 && **(GStrv) rows->pdata[0] != '\0')
    load->dependents = g_strdup (*(GStrv) rows->pdata[0]);
  return rows != NULL;
}

gboolean
gst_row_postgresql_find_dependents (
    GstRowDbLoad *load, GCancellable *cancellable, GError **error)
{
  g_autofree char *staging = gst_row_db_quote_table (load->db, &load->staging);

  return gst_row_db_executef (
             load->db, cancellable, error, "CREATE TABLE %s ()", staging) &&
      compare_tables (load, staging, cancellable, error) &&
      gst_row_db_executef (load->db, cancellable, error, "DROP TABLE %s", staging);
}

gboolean
gst_row_postgresql_finish (GstRowDbLoad *load, GCancellable *cancellable, GError **error)
{
  g_autofree char *staging = gst_row_db_quote_table (load->db, &load->staging);

  if (load->existing != NULL)
    return load->key != NULL ||
        gst_row_postgresql_check_count (load, load->n_rows, cancellable, error);
  /* The table may have gained some while the rows came. */
  if (load->replaces && load->dependents == NULL &&
      !compare_tables (load, staging, cancellable, error))
    return FALSE;
  return load->dependents != NULL
      ? plan_refill (load, staging, cancellable, error)
      : gst_row_postgresql_cast_staged (load, staging, cancellable, error);
}

gboolean
gst_row_postgresql_commit (GstRowDbLoad *load, GCancellable *cancellable, GError **error)
{
  GstRowPostgresql *self = (GstRowPostgresql *) load->db;
  g_autofree char *table = gst_row_db_quote_table (load->db, &load->table);

  if (self->refill == NULL)
    return gst_row_db_transaction_commit (load, cancellable, error);
  /* DELETE would spare the rows that a policy hides, and cascade to other tables. */
  if (!gst_row_db_executef (load->db, cancellable, error, "TRUNCATE %s", table) ||
      !gst_row_postgresql_insert (self, self->refill, cancellable, error))
    return gst_row_db_load_advise (load, error);
  if (!gst_row_postgresql_check_count (load, load->n_rows, cancellable, error))
    return FALSE;
  for (guint i = 0; i < self->after_refill->len; i++)
    if (!gst_row_db_execute (load->db, self->after_refill->pdata[i], cancellable, error))
      return gst_row_db_load_advise (load, error);
  return gst_row_db_execute (load->db, "COMMIT", NULL, error);
}
