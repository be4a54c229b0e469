/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* COPY rounds and cuts values without an error. So cells that may not fit their column
 * are staged as text, and cast only once each has been seen to stay the same value. */
#include "db/postgresql/postgresql.h"

/* The fields of DESCRIBE_COLUMN and DESCRIBE_TYPE. */
enum {
  BARE_TYPE,
  SIZED_TYPE,
  BASE_TYPE,
  SEQUENCE,
  GENERATED
};

#define DESCRIBE_COLUMN \
  "SELECT format_type(atttypid, -1) AS bare, format_type(atttypid, atttypmod) AS sized, " \
  "(WITH RECURSIVE chain (id, base) AS (SELECT 0::oid, atttypid UNION ALL " \
  "SELECT t.oid, t.typbasetype FROM pg_type AS t, chain WHERE t.oid = chain.base) " \
  "SELECT format_type(id, -1) FROM chain WHERE base = 0) AS base, " \
  "pg_get_serial_sequence(attrelid::regclass::text, attname) AS sequence, attgenerated::text " \
  "FROM pg_attribute WHERE attrelid = %s::regclass AND attname = %s AND attnum > 0"

#define DESCRIBE_TYPE \
  "SELECT format_type(id, -1) AS bare, name, format_type(id, -1) AS base " \
  "FROM (SELECT %s::regtype AS id, %s::text AS name) AS t"

static gboolean
refuse (const GstRowDbLoad *load, const char *cause, const GstRowColumn *column,
    const char *said, GError **error)
{
  g_autofree char *table = gst_row_quote (load->table.name, -1);
  g_autofree char *name = gst_row_quote (column->name, -1);

  gst_row_set_error (error, COLUMN, "{input:%s}: the table %s %s %s%s%s.", load->db->name,
      table, cause, name, said != NULL ? ": " : "", said != NULL ? said : "");
  return gst_row_db_load_advise (load, error);
}

static gboolean
refuse_change (
    const GstRowDbLoad *load, const GstRowColumn *column, GStrv texts, GError **error)
{
  g_autofree char *change = gst_row_db_load_describe_change (load, column);
  g_autofree char *before = gst_row_quote (texts[0], -1);
  g_autofree char *after = gst_row_quote (texts[1], -1);

  gst_row_set_error (error, COLUMN, "{input:%s}: %s, from %s to %s.", load->db->name,
      change, before, after);
  return gst_row_db_load_advise (load, error);
}

/* Fails unless each staged @text is still the same value as @value in its sized type. */
static gboolean
check_values (const GstRowDbLoad *load, const char *staging, const GstRowColumn *column,
    const char *text, const char *value, GStrv facts, GCancellable *cancellable,
    GError **error)
{
  g_autofree char *stored = g_strdup_printf ("CAST(%s AS %s)", value, facts[SIZED_TYPE]);
  g_autofree char *is_same =
      gst_row_postgresql_is_respelling (facts[BASE_TYPE], text, stored);
  g_autofree char *sql = g_strdup_printf (
      "SELECT %s AS given, concat(%s) AS kept FROM %s WHERE "
      "CASE WHEN %s IS NULL OR %s = concat(%s) THEN FALSE ELSE NOT (%s) END LIMIT 1",
      text, stored, staging, text, text, stored, is_same);
  g_autoptr (GError) failure = NULL;
  g_autoptr (GPtrArray) rows = gst_row_db_fetch (load->db, sql, cancellable, &failure);

  if (rows != NULL)
    return rows->len == 0 || refuse_change (load, column, rows->pdata[0], error);
  if (gst_row_error_has_reason (failure, GST_ROW_REASON_SERVER_VALUE))
    return refuse (load, "cannot hold a value of", column,
        gst_row_error_get_parts (failure)->values->pdata[0], error);
  g_propagate_error (error, g_steal_pointer (&failure));
  return FALSE;
}

/* SQL for the staged @column in the type that @facts describe. */
static char *
plan_cast (const GstRowDbLoad *load, const char *staging, const GstRowColumn *column,
    GStrv facts, GCancellable *cancellable, GError **error)
{
  g_autofree char *name = gst_row_db_quote_name (load->db, column->name);
  g_autofree char *text = gst_row_db_load_takes_empty_for_null (load, column)
      ? g_strdup_printf ("nullif(%s, '')", name)
      : gst_row_db_spell (load->db, name, column);
  g_autofree char *value = g_strdup_printf ("CAST(%s AS %s)", text, facts[BARE_TYPE]);
  /* The columns of a kept table need not have the types that the rows were staged in. */
  gboolean may_change = column->has_untyped_cells ||
      (load->dependents != NULL && !g_str_equal (facts[SIZED_TYPE], "text"));

  return !may_change ||
          check_values (load, staging, column, text, value, facts, cancellable, error)
      ? g_steal_pointer (&value)
      : NULL;
}

/* Gives the select list, and appends its columns to @names. */
static char *
plan_values (GstRowDbLoad *load, const char *staging, GString *names,
    GstRowPostgresqlSequenceFunc on_sequence, GCancellable *cancellable, GError **error)
{
  g_autofree char *table = gst_row_db_quote_table (load->db, &load->table);
  g_autofree char *table_text = gst_row_db_quote_text (load->db, table);
  g_autoptr (GString) values = g_string_new (NULL);

  for (guint i = 0; i < load->columns->n_columns; i++) {
    const GstRowColumn *column = &load->columns->columns[i];
    g_autofree char *name = gst_row_db_quote_text (load->db, column->name), *value = NULL;
    g_autofree char *quoted = gst_row_db_quote_name (load->db, column->name);
    g_autofree char *sql = g_strdup_printf (DESCRIBE_COLUMN, table_text, name);
    g_autoptr (GPtrArray) rows = gst_row_db_fetch (load->db, sql, cancellable, error);
    GStrv facts;

    if (rows == NULL ||
        (rows->len == 0 && !refuse (load, "has no column", column, NULL, error)))
      return NULL;
    facts = rows->pdata[0];
    /* Rows that were read from the table have its generated columns, which it computes
     * anew. */
    if (load->replaces && *facts[GENERATED] != '\0')
      continue;
    if ((value = plan_cast (load, staging, column, facts, cancellable, error)) == NULL)
      return NULL;
    if (on_sequence != NULL && *facts[SEQUENCE] != '\0' &&
        g_regex_match_simple (
            "^(smallint|integer|bigint|numeric)$", facts[BASE_TYPE], 0, 0))
      on_sequence (load, staging, value, facts[SEQUENCE]);
    g_string_append_printf (names, "%s%s", names->len > 0 ? ", " : "", quoted);
    g_string_append_printf (values, "%s%s", values->len > 0 ? ", " : "", value);
  }
  if (names->len == 0) {
    refuse (load, "computes the column", &load->columns->columns[0],
        "the rows have no other", error);
    return NULL;
  }
  return g_string_free (g_steal_pointer (&values), FALSE);
}

char *
gst_row_postgresql_plan_insert (GstRowDbLoad *load, const char *staging,
    GstRowPostgresqlSequenceFunc on_sequence, GCancellable *cancellable, GError **error)
{
  g_autofree char *table = gst_row_db_quote_table (load->db, &load->table);
  g_autoptr (GString) names = g_string_new (NULL);
  g_autofree char *values =
      plan_values (load, staging, names, on_sequence, cancellable, error);

  if (values == NULL)
    return NULL;
  return g_strdup_printf ("INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE SELECT %s FROM %s",
      table, names->str, values, staging);
}

char *
gst_row_postgresql_list_values (
    GstRowDbLoad *load, const char *staging, GCancellable *cancellable, GError **error)
{
  g_autoptr (GString) names = g_string_new (NULL);

  return plan_values (load, staging, names, NULL, cancellable, error);
}

static gboolean
add_alteration (const GstRowDbLoad *load, const char *staging, const GstRowColumn *column,
    GString *list, GCancellable *cancellable, GError **error)
{
  g_autofree char *type = gst_row_postgresql_dialect.name_type (column);
  g_autofree char *type_text = gst_row_db_quote_text (load->db, type);
  g_autofree char *name = gst_row_db_quote_name (load->db, column->name);
  g_autofree char *sql = g_strdup_printf (DESCRIBE_TYPE, type_text, type_text);
  g_autoptr (GPtrArray) rows = gst_row_db_fetch (load->db, sql, cancellable, error);
  g_autofree char *value = rows != NULL
      ? plan_cast (load, staging, column, rows->pdata[0], cancellable, error)
      : NULL;

  if (value != NULL)
    g_string_append_printf (list, "%sALTER %s TYPE %s USING %s",
        list->len > 0 ? ", " : "", name, type, value);
  return value != NULL;
}

gboolean
gst_row_postgresql_cast_staged (
    GstRowDbLoad *load, const char *staging, GCancellable *cancellable, GError **error)
{
  g_autoptr (GString) list = g_string_new (NULL);

  for (guint i = 0; i < load->columns->n_columns; i++)
    if (load->columns->columns[i].has_untyped_cells &&
        !add_alteration (
            load, staging, &load->columns->columns[i], list, cancellable, error))
      return FALSE;
  return list->len == 0 ||
      gst_row_db_executef (
          load->db, cancellable, error, "ALTER TABLE %s %s", staging, list->str);
}
