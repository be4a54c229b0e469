/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The table rowjoin_registry has a row for each upload and result of its schema. Later
 * releases must be able to read this format:
 *
 *   format    1. A release refuses a registry with a format that it does not know
 *   position  a number that is greater in later rows
 *   name      the table's name
 *   mark      a random text. The table's comment ends in "rowjoin-mark:" and this; on
 *             ClickHouse, the comment of its first column does
 *   note      a JSON object, whose unknown members are ignored:
 *     kind      "upload" or "result"
 *     parents   the marks of its sides; "table:" and the name for a user's own table
 *     columns   each with name, type, a frame's dtype or null, and traits: the sum of
 *               1 if empty text equals null in a diff, 2 if it is a missing value, and
 *               4 if 1.234 is ambiguous
 *
 * A table is opened or dropped only if it has its mark, so one that has since taken a
 * result's name is safe.
 */
#include "db/registry.h"

#include "db/backend.h"
#include "row/batch-builder.h"

#define TABLE_NAME "rowjoin_registry"
#define FORMAT "1"

/* Of a row of the registry, and the first two of a table in the catalog. */
enum {
  NAME_CELL,
  MARK_CELL,
  NOTE_CELL,
  FORMAT_CELL,
};

#define STANDARD_COLUMNS \
  "(format integer, position bigint, name text, mark text, note text)"

static const struct {
  const char *create_schema;
  const char *columns;
  const char *list_tables; /* and their comments; the schema follows */
  const char *after_schema;
  const char *before_delete, *after_delete;
} dialects[] = {
  [GST_ROW_DB_POSTGRESQL] = { "CREATE SCHEMA", STANDARD_COLUMNS,
      "SELECT relname, obj_description(c.oid, 'pg_class') FROM pg_class AS c "
      "JOIN pg_namespace AS n ON n.oid = relnamespace WHERE nspname =",
      /* To a user who may not read the registry, there is none. */
      "AND (relname <> '" TABLE_NAME "' OR has_schema_privilege(n.oid, 'USAGE') "
      "AND has_table_privilege(c.oid, 'SELECT'))",
      "DELETE FROM", "WHERE" },
  [GST_ROW_DB_DUCKDB] = { "CREATE SCHEMA", STANDARD_COLUMNS,
      "SELECT table_name, table_comment FROM information_schema.tables "
      "WHERE table_catalog = current_database() AND table_schema COLLATE nocase =",
      "", "DELETE FROM", "WHERE" },
  [GST_ROW_DB_CLICKHOUSE] = { "CREATE DATABASE",
      "(format Int32, position Int64, name String, mark String, note String) "
      "ENGINE = MergeTree() ORDER BY position",
      "SELECT table, maxIf(comment, position(comment, '" GST_ROW_DB_MARK "') > 0) "
      "FROM system.columns WHERE database =",
      "GROUP BY table", "ALTER TABLE", "DELETE WHERE" },
};

static char *
name_table (const GstRowDb *db, const char *schema, const char *name)
{
  return gst_row_db_quote_table (db, &(GstRowDbTable){ (char *) schema, (char *) name });
}

/* The comment of each table, by its name. */
static GHashTable *
read_catalog (GstRowDb *db, const char *schema, GCancellable *cancellable, GError **error)
{
  g_autofree char *text = gst_row_db_quote_text (db, schema);
  g_autofree char *sql =
      g_strdup_printf ("%s %s %s", dialects[db->klass->kind].list_tables, text,
          dialects[db->klass->kind].after_schema);
  g_autoptr (GPtrArray) rows = gst_row_db_fetch (db, sql, cancellable, error);
  GHashTable *catalog;

  if (rows == NULL)
    return NULL;
  catalog = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  for (guint i = 0; i < rows->len; i++) {
    GStrv cells = rows->pdata[i];

    g_hash_table_insert (
        catalog, g_strdup (cells[NAME_CELL]), g_strdup (cells[MARK_CELL]));
  }
  return catalog;
}

static gboolean
is_marked (GHashTable *catalog, const char *name, const char *mark)
{
  const char *comment = g_hash_table_lookup (catalog, name);
  g_autofree char *ending = g_strconcat (GST_ROW_DB_MARK, mark, NULL);

  return comment != NULL && g_str_has_suffix (comment, ending);
}

gboolean
gst_row_registry_check (const GstRowDb *db, GError **error)
{
  return db->klass->planner != NULL ||
      gst_row_fail (error, UNSUPPORTED,
          "{input:%s}: this database cannot keep datasets.\nUse DuckDB or a server.",
          db->name);
}

gboolean
gst_row_registry_create (GstRowDb *db, const GstRowRegistryEntry *entry,
    GCancellable *cancellable, GError **error)
{
  g_autofree char *schema = gst_row_db_quote_name (db, entry->schema);
  g_autofree char *registry = name_table (db, entry->schema, TABLE_NAME);
  g_autoptr (GError) no_schema = NULL, no_table = NULL;
  gboolean exists = FALSE;
  /* DuckDB does not wait for another connection's CREATE to commit. All its writers are
   * in this process, so they take turns. */
  static GMutex duckdb_lock;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker =
      db->klass->kind == GST_ROW_DB_DUCKDB ? g_mutex_locker_new (&duckdb_lock) : NULL;

  /* Each step can fail where it has nothing to do: for want of the right to do it, or
   * because another connection does it at the same time. */
  gst_row_db_executef (db, cancellable, &no_schema, "%s IF NOT EXISTS %s",
      dialects[db->klass->kind].create_schema, schema);
  if (gst_row_db_executef (db, cancellable, &no_table, "CREATE TABLE IF NOT EXISTS %s %s",
          registry, dialects[db->klass->kind].columns) ||
      (gst_row_db_has_table (db, &(GstRowDbTable){ entry->schema, TABLE_NAME }, &exists,
           cancellable, NULL) &&
          exists))
    return TRUE;
  g_propagate_error (error, g_error_copy (no_schema != NULL ? no_schema : no_table));
  return FALSE;
}

/* The position comes from the registry, since the clients' clocks need not agree. */
gboolean
gst_row_registry_add (GstRowDb *db, const GstRowRegistryEntry *entry,
    GCancellable *cancellable, GError **error)
{
  g_autofree char *registry = name_table (db, entry->schema, TABLE_NAME);
  g_autofree char *query = g_strdup_printf ("SELECT max(position) FROM %s", registry);
  g_autofree char *name = gst_row_db_quote_text (db, entry->name);
  g_autofree char *mark = gst_row_db_quote_text (db, entry->mark);
  g_autofree char *note =
      gst_row_db_quote_text (db, entry->note != NULL ? entry->note : "");
  g_autoptr (GPtrArray) rows = gst_row_db_fetch (db, query, cancellable, error);
  gint64 last;

  if (rows == NULL)
    return FALSE;
  last = rows->len > 0 ? g_ascii_strtoll (*(GStrv) rows->pdata[0], NULL, 10) : 0;
  return gst_row_db_executef (db, cancellable, error,
      "INSERT INTO %s (format, position, name, mark, note) "
      "VALUES (" FORMAT ", %" G_GINT64_FORMAT ", %s, %s, %s)",
      registry, last + 1, name, mark, note);
}

gboolean
gst_row_registry_drop (GstRowDb *db, const GstRowRegistryEntry *entry,
    GCancellable *cancellable, GError **error)
{
  g_autoptr (GHashTable) catalog = read_catalog (db, entry->schema, cancellable, error);
  g_autofree char *table = name_table (db, entry->schema, entry->name);
  g_autofree char *registry = name_table (db, entry->schema, TABLE_NAME);
  g_autofree char *mark = gst_row_db_quote_text (db, entry->mark);

  if (catalog == NULL ||
      (is_marked (catalog, entry->name, entry->mark) &&
          !gst_row_db_executef (
              db, cancellable, error, "DROP TABLE IF EXISTS %s", table)))
    return FALSE;
  return !g_hash_table_contains (catalog, TABLE_NAME) ||
      gst_row_db_executef (db, cancellable, error, "%s %s %s mark = %s",
          dialects[db->klass->kind].before_delete, registry,
          dialects[db->klass->kind].after_delete, mark);
}

static GPtrArray *
read_entries (GstRowDb *db, const char *schema, GCancellable *cancellable, GError **error)
{
  g_autofree char *registry = name_table (db, schema, TABLE_NAME);
  g_autofree char *sql = g_strdup_printf (
      "SELECT name, mark, note, format FROM %s ORDER BY position", registry);
  g_autoptr (GPtrArray) rows = gst_row_db_fetch (db, sql, cancellable, error);

  for (guint i = 0; rows != NULL && i < rows->len; i++) {
    const char *format = ((GStrv) rows->pdata[i])[FORMAT_CELL];

    if (!g_str_equal (format, FORMAT)) {
      g_autofree char *quoted = gst_row_quote (format, -1);

      gst_row_set_error (error, FORMAT,
          "{input:%s}: the registry has the format %s, and this rowjoin knows only " FORMAT
          ".\n"
          "Use a newer rowjoin, or choose another schema with {schema}.",
          db->name, quoted);
      return NULL;
    }
  }
  return g_steal_pointer (&rows);
}

static void
add_row (GstRowBuilder *builder, char *const *cells, guint n_cells)
{
  for (guint i = 0; i < n_cells; i++)
    gst_row_builder_set (
        builder, i, (GstRowCell){ cells[i], strlen (cells[i]), GST_ROW_SPELLING_TEXT });
  gst_row_builder_end_row (builder);
}

static GstRowBatch *
make_list (GHashTable *catalog, const GPtrArray *entries)
{
  static const char *const names[] = { "name", "mark", "note" };
  g_autoptr (GstRowBuilder) builder = gst_row_builder_new ();
  g_autoptr (GstRowSchema) schema = gst_row_schema_new (FALSE);
  g_autofree char **others = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    gst_row_schema_add (
        schema, (GstRowColumn){ names[i], GST_ROW_COLUMN_TYPE_TEXT }, NULL);
  for (guint i = 0; entries != NULL && i < entries->len; i++) {
    GStrv cells = entries->pdata[i];

    if (is_marked (catalog, cells[NAME_CELL], cells[MARK_CELL])) {
      add_row (builder, cells, G_N_ELEMENTS (names));
      g_hash_table_remove (catalog, cells[NAME_CELL]);
    }
  }
  others = (char **) g_hash_table_get_keys_as_array (catalog, NULL);
  for (char **name = others; *name != NULL; name++)
    add_row (builder, name, 1);
  return gst_row_builder_finish (builder, schema);
}

GstRowBatch *
gst_row_registry_list (
    GstRowDb *db, const char *schema, GCancellable *cancellable, GError **error)
{
  g_autoptr (GHashTable) catalog = read_catalog (db, schema, cancellable, error);
  g_autoptr (GPtrArray) entries = NULL;

  if (catalog == NULL ||
      (g_hash_table_contains (catalog, TABLE_NAME) &&
          !(entries = read_entries (db, schema, cancellable, error))))
    return NULL;
  return make_list (catalog, entries);
}
