/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A table that has more than columns is replaced by a copy of its own definition. */
#include "db/clickhouse/clickhouse.h"

/* Engines whose copy shares no rows with the original. */
#define LOCAL_ENGINES "^((?!Replicated|Shared)\\w*MergeTree|(Tiny|Stripe)?Log|Memory)$"

/* In a table's definition, outside of names and texts. */
static const struct {
  const char *pattern, *words;
} dependents[] = {
  { "\\) ENGINE = (?!MergeTree(\\(\\))? ORDER BY tuple\\(\\)( SETTINGS index_granularity = 8192)?$)",
      "its engine, key or settings" },
  { " (DEFAULT|MATERIALIZED|ALIAS|EPHEMERAL)\\b", "defaults" },
  { " (INDEX|PROJECTION) ", "indexes" },
  { " CONSTRAINT ", "constraints" },
  { " (CODEC\\(|TTL )", "storage options" },
  { " COMMENT (?!rowjoin)", "comments" },
};

static char *
strip_quoted (const char *definition)
{
  g_autoptr (GRegex) quoted =
      g_regex_new ("'(?:(rowjoin):)?(?:[^'\\\\]|\\\\.)*+'|`(?:[^`\\\\]|\\\\.)*+`",
          G_REGEX_RAW, 0, NULL);

  return g_regex_replace (quoted, definition, -1, 0, "\\1", 0, NULL);
}

static char *
describe_dependents (const char *definition)
{
  g_autofree char *bare = strip_quoted (definition);
  GString *list = g_string_new (NULL);

  for (guint i = 0; i < G_N_ELEMENTS (dependents); i++)
    if (g_regex_match_simple (dependents[i].pattern, bare, G_REGEX_RAW, 0))
      g_string_append_printf (
          list, "%s%s", list->len > 0 ? ", " : "", dependents[i].words);
  return g_string_free (list, FALSE);
}

char *
gst_row_clickhouse_name_database (const GstRowDbLoad *load)
{
  return load->table.schema != NULL ? gst_row_db_quote_text (load->db, load->table.schema)
                                    : g_strdup ("currentDatabase()");
}

char *
gst_row_clickhouse_list_dependents (
    GstRowDbLoad *load, GCancellable *cancellable, GError **error)
{
  g_autofree char *database = gst_row_clickhouse_name_database (load);
  g_autofree char *name = gst_row_db_quote_text (load->db, load->table.name);
  g_autofree char *quoted = gst_row_quote (load->table.name, -1);
  g_autofree char *sql = g_strdup_printf (
      "SELECT engine, create_table_query FROM system.tables WHERE database = %s AND name = %s",
      database, name);
  g_autoptr (GPtrArray) rows =
      gst_row_clickhouse_fetch ((GstRowClickhouse *) load->db, sql, cancellable, error);
  GStrv cells;

  if (rows == NULL || rows->len == 0)
    return rows != NULL ? g_strdup ("") : NULL;
  cells = rows->pdata[0];
  if (g_regex_match_simple (LOCAL_ENGINES, cells[0], 0, 0))
    return describe_dependents (cells[1]);
  gst_row_set_error (error, DATABASE,
      "{input:%s}: the table %s has the engine %s, which its replacement could not keep.\n"
      "Empty it and set {if-exists=append}, or drop it first.",
      load->db->name, quoted, cells[0]);
  return NULL;
}
