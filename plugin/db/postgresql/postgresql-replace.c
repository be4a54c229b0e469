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
  "CASE WHEN t.relowner <> s.relowner THEN 'another owner' END, " \
  "CASE WHEN t.relacl::text IS DISTINCT FROM s.relacl::text THEN 'grants' END) " \
  "FROM pg_class AS t, pg_class AS s WHERE t.oid = %s::regclass AND s.oid = %s::regclass " \
  "AND (t.relkind = 'p' OR t.relkind = 'r' " \
  "AND NOT EXISTS (SELECT FROM pg_inherits WHERE inhparent = t.oid))"
/* clang-format on */

typedef struct {
  GstRowDbLoad *load;
  const char *table, *staging; /* quoted */
  const char *belongings;
} Refill;

static gboolean
refuse (const Refill *self, const char *cause, const GstRowColumn *column, GError **error)
{
  g_autofree char *table = gst_row_quote (self->load->table.name, -1);
  g_autofree char *name = gst_row_quote (column->name, -1);

  return gst_row_fail (error, COLUMN,
      "{input:%s}: the table %s %s %s, and a new table would lack what belongs to it: %s.\n"
      "Alter the table, or drop it first.",
      self->load->db->name, table, cause, name, self->belongings);
}

/* A type's size, as in numeric(10,2), rounds or cuts a value without an error. */
static gboolean
check_size (const Refill *self, const GstRowColumn *column, const char *value,
    const char *sized_type, GCancellable *cancellable, GError **error)
{
  g_autofree char *sql =
      g_strdup_printf ("SELECT 1 FROM %s WHERE CAST(%s AS %s) <> %s LIMIT 1",
          self->staging, value, sized_type, value);
  g_autoptr (GPtrArray) rows = gst_row_db_fetch (self->load->db, sql, cancellable, error);

  return rows != NULL &&
      (rows->len == 0 || refuse (self, "would round or cut a value of", column, error));
}

/* SQL for the staged @column in the type that the table has for it. */
static char *
write_value (const Refill *self, const GstRowColumn *column, GCancellable *cancellable,
    GError **error)
{
  GstRowDb *db = self->load->db;
  g_autofree char *table = gst_row_db_quote_text (db, self->table);
  g_autofree char *literal = gst_row_db_quote_text (db, column->name);
  g_autofree char *name = gst_row_db_quote_name (db, column->name);
  g_autofree char *text = gst_row_db_spell (db, name, column), *value = NULL;
  g_autofree char *sql = g_strdup_printf (
      "SELECT format_type(atttypid, -1) AS bare, format_type(atttypid, atttypmod) AS sized "
      "FROM pg_attribute WHERE attrelid = %s::regclass AND attname = %s AND attnum > 0",
      table, literal);
  g_autoptr (GPtrArray) rows = gst_row_db_fetch (db, sql, cancellable, error);
  GStrv types;

  if (rows == NULL || (rows->len == 0 && !refuse (self, "has no column", column, error)))
    return NULL;
  types = rows->pdata[0];
  value = g_strdup_printf ("CAST(%s AS %s)", text, types[0]);
  if (!g_str_equal (types[0], types[1]) &&
      !check_size (self, column, value, types[1], cancellable, error))
    return NULL;
  return g_steal_pointer (&value);
}

static char *
write_insert (const Refill *self, GCancellable *cancellable, GError **error)
{
  const GstRowSchema *columns = self->load->columns;
  g_autofree char *names =
      gst_row_db_list_names (columns, gst_row_db_quote_standard_name);
  g_autoptr (GString) values = g_string_new (NULL);

  for (guint i = 0; i < columns->n_columns; i++) {
    g_autofree char *value = write_value (self, &columns->columns[i], cancellable, error);

    if (value == NULL)
      return NULL;
    g_string_append_printf (values, "%s%s", i > 0 ? ", " : "", value);
  }
  return g_strdup_printf ("INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE SELECT %s FROM %s",
      self->table, names, values->str, self->staging);
}

gboolean
gst_row_postgresql_plan_replace (
    GstRowDbLoad *load, GCancellable *cancellable, GError **error)
{
  GstRowPostgresql *self = (GstRowPostgresql *) load->db;
  g_autofree char *table = gst_row_db_quote_table (load->db, &load->table);
  g_autofree char *staging = gst_row_db_quote_table (load->db, &load->staging);
  g_autofree char *table_text = gst_row_db_quote_text (load->db, table);
  g_autofree char *staging_text = gst_row_db_quote_text (load->db, staging);
  g_autofree char *sql = g_strdup_printf (LIST_BELONGINGS, table_text, staging_text);
  g_autoptr (GPtrArray) rows = NULL;

  if (!load->replaces)
    return TRUE;
  if ((rows = gst_row_db_fetch (load->db, sql, cancellable, error)) == NULL)
    return FALSE;
  if (rows->len == 0 || **(GStrv) rows->pdata[0] == '\0')
    return TRUE;
  self->refill = write_insert (
      &(Refill){ load, table, staging, *(GStrv) rows->pdata[0] }, cancellable, error);
  return self->refill != NULL;
}

gboolean
gst_row_postgresql_commit (GstRowDbLoad *load, GCancellable *cancellable, GError **error)
{
  GstRowDb *db = load->db;
  const char *refill = ((GstRowPostgresql *) db)->refill;
  g_autofree char *table = gst_row_db_quote_table (db, &load->table);
  g_autofree char *staging = gst_row_db_quote_table (db, &load->staging);

  if (refill == NULL)
    return gst_row_db_transaction_commit (load, cancellable, error);
  /* DELETE would spare the rows that a policy hides, and cascade to other tables. */
  return gst_row_db_executef (db, cancellable, error, "TRUNCATE %s", table) &&
      gst_row_db_execute (db, refill, cancellable, error) &&
      gst_row_db_executef (db, cancellable, error, "DROP TABLE %s", staging) &&
      gst_row_db_execute (db, "COMMIT", NULL, error);
}
