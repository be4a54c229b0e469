/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An upsert, after its rows have been staged. They are copied to a temporary table of
 * changes, which has their positions and the columns c0, c1 and so on, in the table's own
 * types and collations. The changes to one key are merged, and an UPDATE and an INSERT
 * apply them. ON CONFLICT would need a unique index, and every NOT NULL column. */
#include "base/count.h"
#include "base/setting-parse.h"
#include "db/backend.h"

#define WHOLE_PARTITION "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING"

typedef struct {
  GstRowDbLoad *load;
  GCancellable *cancellable;
  GPtrArray *texts;    /* owns the SQL */
  const char *table;   /* the load's own, or the staging table that becomes it */
  const char *changes; /* a table */
  GArray *keys;        /* of guint, among the load's columns */
  guint64 n_keys;      /* that differ */
} Upsert;

/* SQL about the column @index. */
typedef const char *(*Term) (Upsert *self, guint index);

typedef enum {
  KEYS = 1 << 0,
  VALUES = 1 << 1,
} Columns;

static const char *
keep (Upsert *self, char *text)
{
  g_ptr_array_add (self->texts, text);
  return text;
}

#define SQL(...) keep (self, g_strdup_printf (__VA_ARGS__))

static gboolean
run (Upsert *self, const char *sql, GError **error)
{
  return gst_row_db_execute (self->load->db, sql, self->cancellable, error);
}

static GPtrArray *
fetch (Upsert *self, const char *sql, GError **error)
{
  return gst_row_db_fetch (self->load->db, sql, self->cancellable, error);
}

static guint64
read_count (const GPtrArray *rows, guint column)
{
  return g_ascii_strtoull (((GStrv) rows->pdata[0])[column], NULL, 10);
}

static const char *
quote (Upsert *self, const char *text)
{
  return keep (self, gst_row_quote (text, -1));
}

static gboolean
is_key (const Upsert *self, guint index)
{
  for (guint i = 0; i < self->keys->len; i++)
    if (g_array_index (self->keys, guint, i) == index)
      return TRUE;
  return FALSE;
}

static const char *
list (Upsert *self, Columns which, Term term, const char *separator)
{
  GString *out = g_string_new (NULL);

  for (guint i = 0; i < self->load->columns->n_columns; i++)
    if (which & (is_key (self, i) ? KEYS : VALUES))
      g_string_append_printf (out, "%s%s", out->len > 0 ? separator : "", term (self, i));
  return keep (self, g_string_free (out, FALSE));
}

static const char *
write_name (Upsert *self, guint index)
{
  return keep (self,
      gst_row_db_quote_name (self->load->db, self->load->columns->columns[index].name));
}

static const char *
write_first_key (Upsert *self)
{
  return write_name (self, g_array_index (self->keys, guint, 0));
}

static const char *
write_alias (Upsert *self, guint index)
{
  return SQL ("c%u", index);
}

static const char *
write_cell (Upsert *self, guint index)
{
  return SQL ("c.c%u", index);
}

/* For finding equal keys among the changes. */
static const char *
write_key (Upsert *self, guint index)
{
  const GstRowDbLoad *load = self->load;
  const GstRowDbUpserter *upserter = load->db->klass->loader->upserter;

  return SQL ("c.c%u%s", index,
      load->existing != NULL && upserter->write_collation != NULL
          ? keep (self,
                upserter->write_collation (load, load->columns->columns[index].name))
          : "");
}

static const char *
write_definition (Upsert *self, guint index)
{
  return SQL ("t.%s AS c%u", write_name (self, index), index);
}

static const char *
write_match (Upsert *self, guint index)
{
  return SQL ("t.%s = c.c%u", write_name (self, index), index);
}

static const char *
write_is_blank (Upsert *self, guint index)
{
  const GstRowColumn *column = &self->load->columns->columns[index];

  return (column->traits & GST_ROW_TRAIT_EMPTY_IS_MISSING) &&
          !gst_row_db_load_takes_empty_for_null (self->load, column)
      ? SQL ("(c.c%u IS NULL OR c.c%u = '')", index, index)
      : SQL ("(c.c%u IS NULL)", index);
}

static const char *
write_assignment (Upsert *self, guint index)
{
  const char *name = write_name (self, index);

  return self->load->blanks == GST_ROW_BLANKS_CLEAR
      ? SQL ("%s = c.c%u", name, index)
      : SQL ("%s = CASE WHEN %s THEN t.%s ELSE c.c%u END", name,
            write_is_blank (self, index), name, index);
}

/* Which of a key's rows has the column's value. */
static const char *
write_choice (Upsert *self, guint index)
{
  return self->load->blanks == GST_ROW_BLANKS_CLEAR && !is_key (self, index)
      ? SQL ("max(n) OVER w AS n%u", index)
      : SQL ("coalesce(max(n) FILTER (WHERE NOT %s) OVER w, 1) AS n%u",
            is_key (self, index) ? "TRUE" : write_is_blank (self, index), index);
}

static const char *
write_chosen (Upsert *self, guint index)
{
  return SQL ("nth_value(c%u, CAST(n%u AS integer)) OVER w AS c%u", index, index, index);
}

static const char *
write_key_text (Upsert *self, guint index)
{
  return SQL ("CAST(c.c%u AS text)", index);
}

gboolean
gst_row_db_upsert_find_key (
    GstRowDbLoad *load, const char *names, GCancellable *cancellable, GError **error)
{
  g_autofree char *table = gst_row_quote (load->table.name, -1), *sql = NULL;
  g_autoptr (GPtrArray) rows = NULL;

  if (names != NULL)
    return (load->key = gst_row_parse_names (names, "output-key", error)) != NULL;
  if (load->existing == NULL)
    return gst_row_fail (error, SETTINGS,
        "{input:%s}: there is no table %s, and so no primary key.\n"
        "Check the name, or set {output-key} to create the table.",
        load->db->name, table);

  sql = load->db->klass->loader->upserter->list_primary_key (load);
  if ((rows = gst_row_db_fetch (load->db, sql, cancellable, error)) == NULL)
    return FALSE;
  load->key = g_new0 (char *, rows->len + 1);
  for (guint i = 0; i < rows->len; i++)
    load->key[i] = g_strdup (*(GStrv) rows->pdata[i]);
  return rows->len > 0 ||
      gst_row_fail (error, SETTINGS,
          "{input:%s}: the table %s has no primary key.\n"
          "Set {output-key} to the columns that identify a row.",
          load->db->name, table);
}

static gboolean
resolve_keys (Upsert *self, GError **error)
{
  const GstRowDbLoad *load = self->load;
  const GstRowSchema *all = load->existing != NULL ? load->existing : load->columns;
  const char *place = SQL ("%s#%s", load->db->name, load->table.name);

  for (GStrv name = load->key; *name != NULL; name++) {
    guint found;
    int index;

    if (!gst_row_schema_resolve (all, *name, place, &found, error))
      return FALSE;
    if ((index = gst_row_schema_find (load->columns, all->columns[found].name)) < 0)
      return gst_row_fail (error, COLUMN,
          "{input:%s}: the rows lack the key column %s.\n"
          "Add it, or set {output-key} to other columns.",
          place, quote (self, all->columns[found].name));
    g_array_append_val (self->keys, index);
  }
  return TRUE;
}

static gboolean
make_changes (Upsert *self, const char *staging, GError **error)
{
  GstRowDbLoad *load = self->load;
  const GstRowDbUpserter *upserter = load->db->klass->loader->upserter;
  const char *values = load->existing != NULL && upserter->list_values != NULL
      ? keep (self, upserter->list_values (load, staging, self->cancellable, error))
      : list (self, KEYS | VALUES, write_name, ", ");

  return values != NULL &&
      run (self,
          SQL ("CREATE TEMPORARY TABLE %s AS SELECT CAST(0 AS bigint) AS place, %s "
               "FROM %s AS t LIMIT 0",
              self->changes, list (self, KEYS | VALUES, write_definition, ", "),
              self->table),
          error) &&
      (run (self,
           SQL ("INSERT INTO %s SELECT row_number() OVER (), %s FROM %s", self->changes,
               values, staging),
           error) ||
          gst_row_db_load_advise (load, error));
}

/* Counts the keys, and refuses a blank one. */
static gboolean
check_keys (Upsert *self, GError **error)
{
  const GstRowDbLoad *load = self->load;
  g_autoptr (GPtrArray) rows = fetch (self,
      SQL ("SELECT count(*) AS n, min(place) FILTER (WHERE %s) AS blank "
           "FROM (SELECT min(place) AS place, %s FROM %s AS c GROUP BY %s) AS c",
          list (self, KEYS, write_is_blank, " OR "), list (self, KEYS, write_cell, ", "),
          self->changes, list (self, KEYS, write_key, ", ")),
      error);

  if (rows == NULL)
    return FALSE;
  self->n_keys = read_count (rows, 0);
  if (load->is_unordered && (self->n_keys < load->n_rows || read_count (rows, 1) > 0))
    return gst_row_fail (error, UNSUPPORTED,
        "{input:%s}: the database cannot give the exact result for a key of the output "
        "that repeats or is blank.\n"
        "Read the tables with {element:sqlsrc}, and combine them in the pipeline.",
        load->db->name);
  return read_count (rows, 1) == 0 ||
      gst_row_fail (error, VALUE,
          "{input:%s}: row %s of those for the table %s has a blank in its key, %s.\n"
          "Give it a key, or leave it out[ with {where}].",
          load->db->name,
          keep (self, gst_row_count_describe (read_count (rows, 1), NULL)),
          quote (self, load->table.name),
          quote (self, keep (self, g_strjoinv (",", load->key))));
}

/* Leaves one row for each key, in the place of its first. */
static gboolean
merge_changes (Upsert *self, GError **error)
{
  const char *window =
      SQL ("PARTITION BY %s ORDER BY place", list (self, KEYS, write_key, ", "));
  const char *all = self->changes;
  const char *numbered =
      SQL ("SELECT *, row_number() OVER (%s) AS n FROM %s AS c", window, all);
  const char *choices =
      SQL ("SELECT *, %s FROM (%s) AS c WINDOW w AS (%s " WHOLE_PARTITION ")",
          list (self, KEYS | VALUES, write_choice, ", "), numbered, window);
  const char *chosen =
      SQL ("SELECT place, n, %s FROM (%s) AS c WINDOW w AS (%s " WHOLE_PARTITION ")",
          list (self, KEYS | VALUES, write_chosen, ", "), choices, window);

  self->changes = SQL ("%s_keys", self->load->staging.name);
  return run (self,
             SQL ("CREATE TEMPORARY TABLE %s AS SELECT * FROM (%s) AS c WHERE n = 1",
                 self->changes, chosen),
             error) &&
      run (self, SQL ("DROP TABLE %s", all), error);
}

static gboolean
fail_on_repeat (Upsert *self, const char *match, GError **error)
{
  g_autoptr (GPtrArray) rows = fetch (self,
      SQL ("SELECT %s AS repeated FROM %s AS c JOIN %s AS t ON %s "
           "GROUP BY c.place, %s HAVING count(*) > 1 ORDER BY c.place LIMIT 1",
          list (self, KEYS, write_key_text, " || ', ' || "), self->changes, self->table,
          match, list (self, KEYS, write_cell, ", ")),
      error);

  return rows != NULL &&
      gst_row_fail (error, VALUE,
          "{input:%s}: the table %s has several rows with the key %s.\n"
          "Remove the repeats, or set {output-key} to columns that identify a row.",
          self->load->db->name, quote (self, self->load->table.name),
          quote (self, rows->len > 0 ? *(GStrv) rows->pdata[0] : ""));
}

static gboolean
count_matches (Upsert *self, const char *match, GError **error)
{
  GstRowDbLoad *load = self->load;
  g_autoptr (GPtrArray) rows = fetch (self,
      SQL ("SELECT count(*) AS n, count(t.%s) AS matched FROM %s AS c LEFT JOIN %s AS t "
           "ON %s",
          write_first_key (self), self->changes, self->table, match),
      error);

  if (rows == NULL)
    return FALSE;
  load->n_updated = read_count (rows, 1);
  load->n_added = self->n_keys - load->n_updated;
  return read_count (rows, 0) == self->n_keys || fail_on_repeat (self, match, error);
}

static const char *
write_insert (Upsert *self, const char *choice)
{
  return SQL ("INSERT INTO %s (%s) %s SELECT %s FROM %s AS c %s ORDER BY c.place",
      self->table, list (self, KEYS | VALUES, write_name, ", "),
      self->load->db->klass->loader->upserter->insert_options,
      list (self, KEYS | VALUES, write_cell, ", "), self->changes, choice);
}

static gboolean
change_rows (Upsert *self, const char *sql, guint64 n_rows, GError **error)
{
  return n_rows == 0 ||
      self->load->db->klass->loader->upserter->change_rows (
          self->load, sql, n_rows, self->cancellable, error);
}

/* For NOT EXISTS, SQLite would scan a table without an index once for each row. */
static gboolean
change_table (Upsert *self, GError **error)
{
  GstRowDbLoad *load = self->load;
  const GstRowDbUpserter *upserter = load->db->klass->loader->upserter;
  const char *match = list (self, KEYS, write_match, " AND ");
  const char *assignments = list (self, VALUES, write_assignment, ", ");

  return (upserter->prepare == NULL ||
             upserter->prepare (load, self->changes, list (self, KEYS, write_alias, ", "),
                 self->cancellable, error)) &&
      count_matches (self, match, error) &&
      change_rows (self,
          SQL ("UPDATE %s AS t SET %s FROM %s AS c WHERE %s", self->table, assignments,
              self->changes, match),
          *assignments != '\0' ? load->n_updated : 0, error) &&
      change_rows (self,
          write_insert (self,
              SQL ("LEFT JOIN %s AS t ON %s WHERE t.%s IS NULL", self->table, match,
                  write_first_key (self))),
          load->n_added, error);
}

/* The staging table has all rows already. */
static gboolean
fill_new_table (Upsert *self, GError **error)
{
  self->load->n_added = self->n_keys;
  return self->n_keys == self->load->n_rows ||
      (run (self,
           SQL ("%s %s", self->load->db->klass->loader->upserter->truncate, self->table),
           error) &&
          run (self, write_insert (self, ""), error));
}

gboolean
gst_row_db_upsert (GstRowDbLoad *load, GCancellable *cancellable, GError **error)
{
  g_autoptr (GPtrArray) texts = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GArray) keys = g_array_new (FALSE, FALSE, sizeof (guint));
  Upsert upsert = { load, cancellable, texts, .keys = keys }, *self = &upsert;
  const char *staging = keep (self, gst_row_db_quote_table (load->db, &load->staging));

  if (load->columns->n_columns == 0)
    return TRUE;
  self->changes = SQL ("%s_all", load->staging.name);
  self->table = load->existing != NULL
      ? keep (self, gst_row_db_quote_table (load->db, &load->table))
      : staging;

  return resolve_keys (self, error) && make_changes (self, staging, error) &&
      (load->existing == NULL || run (self, SQL ("DROP TABLE %s", staging), error)) &&
      check_keys (self, error) &&
      (self->n_keys == load->n_rows || merge_changes (self, error)) &&
      (load->existing != NULL ? change_table : fill_new_table) (self, error) &&
      run (self, SQL ("DROP TABLE %s", self->changes), error);
}
