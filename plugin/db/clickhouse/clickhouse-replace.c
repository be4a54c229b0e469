/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A table that has more than columns is replaced by a copy of its own definition. */
#include "db/clickhouse/clickhouse.h"

/* Engines whose copy shares no rows with the original. */
#define LOCAL_ENGINES "^((?!Replicated|Shared)\\w*MergeTree|(Tiny|Stripe)?Log|Memory)$"

#define ENGINE_MARK ") ENGINE = "

/* In a table's definition, outside of names and texts. */
static const struct {
  const char *pattern, *words;
} dependents[] = {
  { "\\) ENGINE = (?!MergeTree(\\(\\))? ORDER BY tuple\\(\\)( SETTINGS index_granularity = 8192)?$)",
      "its engine, key or settings" },
  { " (DEFAULT|MATERIALIZED|ALIAS|EPHEMERAL)\\b", "defaults" },
  { " (INDEX|PROJECTION) ", "indexes" },
  { " CONSTRAINT ", "constraints" },
  { " ((CODEC|STATISTICS|SETTINGS )\\(|TTL )", "storage options" },
  { " COMMENT (?!rowjoin)", "comments" },
};

/* On one line, and without names and texts in quotes, but for an engine's name. */
static char *
simplify (const char *definition)
{
  g_autoptr (GRegex) quoted =
      g_regex_new ("(?|(?<=ENGINE = )[`\"](\\w+).|'(?:(rowjoin):)?(?:[^'\\\\]|\\\\.)*+'"
                   "|`(?:[^`\\\\]|\\\\.)*+`|\"(?:[^\"\\\\]|\\\\.)*+\")",
          G_REGEX_RAW, 0, NULL);
  char *bare = g_regex_replace (quoted, definition, -1, 0, "\\1", 0, NULL);

  return g_strdelimit (bare, "\n", ' ');
}

static char *
describe_dependents (const char *bare)
{
  GString *list = g_string_new (NULL);

  for (guint i = 0; i < G_N_ELEMENTS (dependents); i++)
    if (g_regex_match_simple (dependents[i].pattern, bare, G_REGEX_RAW, 0))
      g_string_append_printf (
          list, "%s%s", list->len > 0 ? ", " : "", dependents[i].words);
  return g_string_free (list, FALSE);
}

static char *
find_engine (const char *bare)
{
  const char *engine = strstr (bare, ENGINE_MARK);

  if (g_str_has_prefix (bare, "CREATE DICTIONARY "))
    return g_strdup ("Dictionary");
  if (!g_str_has_prefix (bare, "CREATE TABLE "))
    return g_strdup ("View");
  if (engine == NULL)
    return g_strdup ("of a table function");
  engine += strlen (ENGINE_MARK);
  return g_strndup (engine, strcspn (engine, "( "));
}

/* Not from system.tables, which other loads can make fail on an old server. */
char *
gst_row_clickhouse_list_dependents (
    GstRowDbLoad *load, GCancellable *cancellable, GError **error)
{
  g_autofree char *table = gst_row_db_quote_table (load->db, &load->table);
  g_autofree char *quoted = gst_row_quote (load->table.name, -1);
  g_autofree char *sql = g_strconcat ("SHOW CREATE TABLE ", table, NULL);
  g_autoptr (GPtrArray) rows =
      gst_row_clickhouse_fetch ((GstRowClickhouse *) load->db, sql, cancellable, error);
  g_autofree char *bare = NULL, *engine = NULL;

  if (rows == NULL || rows->len == 0)
    return rows != NULL ? g_strdup ("") : NULL;
  bare = simplify (*(GStrv) rows->pdata[0]);
  engine = find_engine (bare);
  if (g_regex_match_simple (LOCAL_ENGINES, engine, G_REGEX_RAW, 0))
    return describe_dependents (bare);
  gst_row_set_error (error, DATABASE,
      "{input:%s}: the table %s has the engine %s, which its replacement could not keep.\n"
      "Empty it and set {if-exists=append}, or drop it first.",
      load->db->name, quoted, engine);
  return NULL;
}
