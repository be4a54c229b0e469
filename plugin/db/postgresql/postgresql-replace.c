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

/* The fields of DESCRIBE_COLUMN. */
enum {
  BARE_TYPE,
  SIZED_TYPE,
  BASE_TYPE,
  SEQUENCE
};

#define DESCRIBE_COLUMN \
  "SELECT format_type(atttypid, -1) AS bare, format_type(atttypid, atttypmod) AS sized, " \
  "(WITH RECURSIVE chain (id, base) AS (SELECT 0::oid, atttypid UNION ALL " \
  "SELECT t.oid, t.typbasetype FROM pg_type AS t, chain WHERE t.oid = chain.base) " \
  "SELECT format_type(id, -1) FROM chain WHERE base = 0) AS base, " \
  "pg_get_serial_sequence(attrelid::regclass::text, attname) AS sequence " \
  "FROM pg_attribute WHERE attrelid = %s::regclass AND attname = %s AND attnum > 0"

/* Only ever forward, since a rollback does not undo it. */
#define ADVANCE_SEQUENCE \
  "SELECT setval(seqrelid, edge) FROM (SELECT seqrelid, seqincrement, seqmin, seqmax, " \
  "(SELECT CASE WHEN seqincrement > 0 THEN max(v) ELSE min(v) END " \
  "FROM (SELECT CAST(%s AS bigint) AS v FROM %s) AS staged) AS edge " \
  "FROM pg_sequence WHERE seqrelid = %s::regclass) AS q, %s AS s " \
  "WHERE edge BETWEEN seqmin AND seqmax AND " \
  "CASE WHEN seqincrement > 0 THEN edge >= s.last_value ELSE edge <= s.last_value END"

typedef struct {
  GstRowDbLoad *load;
  const char *table, *staging; /* quoted */
  GPtrArray *statements;
} Refill;

static gboolean
refuse (const Refill *self, const char *cause, const GstRowColumn *column,
    const char *detail, GError **error)
{
  g_autofree char *table = gst_row_quote (self->load->table.name, -1);
  g_autofree char *name = gst_row_quote (column->name, -1);

  return gst_row_fail (error, COLUMN, "{input:%s}: the table %s %s %s%s.",
      self->load->db->name, table, cause, name, detail);
}

static gboolean
refuse_cast (
    const Refill *self, const GstRowColumn *column, const GError *failure, GError **error)
{
  const GPtrArray *said = gst_row_error_get_parts (failure)->values;
  g_autofree char *detail = g_strconcat (": ", said->pdata[0], NULL);

  return refuse (self, "cannot hold a value of", column, detail, error);
}

static gboolean
refuse_change (
    const Refill *self, const GstRowColumn *column, GStrv texts, GError **error)
{
  g_autofree char *before = gst_row_quote (texts[0], -1);
  g_autofree char *after = gst_row_quote (texts[1], -1);
  g_autofree char *detail = g_strdup_printf (", from %s to %s", before, after);

  return refuse (self, "would round, cut or change a value of", column, detail, error);
}

/* Fails unless each staged @text is still the same value as @value in its sized type. */
static gboolean
check_values (const Refill *self, const GstRowColumn *column, const char *text,
    const char *value, GStrv facts, GCancellable *cancellable, GError **error)
{
  g_autofree char *stored = g_strdup_printf ("CAST(%s AS %s)", value, facts[SIZED_TYPE]);
  g_autofree char *is_same =
      gst_row_postgresql_is_respelling (facts[BASE_TYPE], text, stored);
  g_autofree char *sql = g_strdup_printf (
      "SELECT %s AS given, concat(%s) AS kept FROM %s WHERE "
      "CASE WHEN %s IS NULL OR %s = concat(%s) THEN FALSE ELSE NOT (%s) END LIMIT 1",
      text, stored, self->staging, text, text, stored, is_same);
  g_autoptr (GError) failure = NULL;
  g_autoptr (GPtrArray) rows =
      gst_row_db_fetch (self->load->db, sql, cancellable, &failure);

  if (rows != NULL)
    return rows->len == 0 || refuse_change (self, column, rows->pdata[0], error);
  if (gst_row_error_has_reason (failure, GST_ROW_REASON_SERVER_VALUE))
    return refuse_cast (self, column, failure, error);
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

/* SQL for the staged @column in the type that the table has for it. */
static char *
plan_column (const Refill *self, const GstRowColumn *column, GCancellable *cancellable,
    GError **error)
{
  GstRowDb *db = self->load->db;
  g_autofree char *table = gst_row_db_quote_text (db, self->table);
  g_autofree char *literal = gst_row_db_quote_text (db, column->name);
  g_autofree char *name = gst_row_db_quote_name (db, column->name);
  g_autofree char *text = gst_row_db_spell (db, name, column), *value = NULL;
  g_autofree char *sql = g_strdup_printf (DESCRIBE_COLUMN, table, literal);
  g_autoptr (GPtrArray) rows = gst_row_db_fetch (db, sql, cancellable, error);
  GStrv facts;

  if (rows == NULL ||
      (rows->len == 0 && !refuse (self, "has no column", column, "", error)))
    return NULL;
  facts = rows->pdata[0];
  value = g_strdup_printf ("CAST(%s AS %s)", text, facts[BARE_TYPE]);
  if (!g_str_equal (facts[SIZED_TYPE], "text") &&
      !check_values (self, column, text, value, facts, cancellable, error))
    return NULL;
  if (*facts[SEQUENCE] != '\0' &&
      g_regex_match_simple (
          "^(smallint|integer|bigint|numeric)$", facts[BASE_TYPE], 0, 0)) {
    g_autofree char *sequence = gst_row_db_quote_text (db, facts[SEQUENCE]);

    g_ptr_array_add (self->statements,
        g_strdup_printf (
            ADVANCE_SEQUENCE, value, self->staging, sequence, facts[SEQUENCE]));
  }
  return g_steal_pointer (&value);
}

static gboolean
plan_refill (const Refill *self, GCancellable *cancellable, GError **error)
{
  const GstRowSchema *columns = self->load->columns;
  g_autofree char *names =
      gst_row_db_list_names (columns, gst_row_db_quote_standard_name);
  g_autoptr (GString) values = g_string_new (NULL);

  for (guint i = 0; i < columns->n_columns; i++) {
    g_autofree char *value = plan_column (self, &columns->columns[i], cancellable, error);

    if (value == NULL)
      return FALSE;
    g_string_append_printf (values, "%s%s", i > 0 ? ", " : "", value);
  }
  /* DELETE would spare the rows that a policy hides, and cascade to other tables. */
  g_ptr_array_insert (self->statements, 0, g_strconcat ("TRUNCATE ", self->table, NULL));
  g_ptr_array_insert (self->statements, 1,
      g_strdup_printf ("INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE SELECT %s FROM %s",
          self->table, names, values->str, self->staging));
  g_ptr_array_add (self->statements, g_strconcat ("DROP TABLE ", self->staging, NULL));
  return TRUE;
}

/* Returns FALSE. */
static gboolean
explain_keeping (const GstRowPostgresql *self, GError **error)
{
  g_autofree char *advice = g_strdup_printf (
      "The table is kept, since a new one would lack what belongs to it: %s. "
      "Correct the rows, alter the table, or drop it first."
      "[ If empty cells are nulls, read them with {null-text=\"\"}.]",
      self->belongings);

  return gst_row_error_advise (error, advice);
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
  self->belongings = g_strdup (*(GStrv) rows->pdata[0]);
  self->refill = g_ptr_array_new_with_free_func (g_free);
  return plan_refill (
             &(Refill){ load, table, staging, self->refill }, cancellable, error) ||
      explain_keeping (self, error);
}

gboolean
gst_row_postgresql_commit (GstRowDbLoad *load, GCancellable *cancellable, GError **error)
{
  const GstRowPostgresql *self = (GstRowPostgresql *) load->db;

  if (self->refill == NULL)
    return gst_row_db_transaction_commit (load, cancellable, error);
  for (guint i = 0; i < self->refill->len; i++)
    if (!gst_row_db_execute (load->db, self->refill->pdata[i], cancellable, error))
      return explain_keeping (self, error);
  return gst_row_db_execute (load->db, "COMMIT", NULL, error);
}
