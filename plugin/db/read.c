/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A table or query as a stream: the server spells and sorts, and a decoder does the rest.
 */
#include "db/backend.h"
#include "formats/pgcopy/pgcopy.h"
#include "row/field.h"
#include "value/time-zone.h"

#define FETCH_DEMAND 256

typedef struct {
  GstRowReader parent;
  GstRowDb *db; /* NULL once the query has stopped, so that others can have it */
  GstRowBlock *rows;
  gsize given;
} Reader;

static void
reader_close (GstRowReader *reader)
{
  Reader *self = (Reader *) reader;

  if (self->db != NULL)
    self->db->klass->stop_query (self->db);
  g_clear_pointer (&self->db, gst_row_db_unref);
}

static gssize
reader_read (GstRowReader *reader, char *buffer, gsize size, GCancellable *cancellable,
    GError **error)
{
  Reader *self = (Reader *) reader;

  if (self->given == self->rows->size && self->db != NULL) {
    gboolean is_ok;

    self->given = self->rows->size = 0;
    is_ok = self->db->klass->read_rows (self->db, &self->rows, cancellable, error);
    if (!is_ok || self->rows->size == 0)
      reader_close (reader);
    if (!is_ok)
      return -1;
  }
  size = MIN (size, self->rows->size - self->given);
  memcpy (buffer, self->rows->data + self->given, size);
  self->given += size;
  return (gssize) size;
}

static void
reader_free (GstRowReader *reader)
{
  Reader *self = (Reader *) reader;

  reader_close (reader);
  gst_row_owner_unref (self->rows);
  g_free ((char *) reader->name);
  g_free (self);
}

static GstRowReader *
reader_new (GstRowDb *db, const char *name)
{
  Reader *self = g_new (Reader, 1);

  *self = (Reader){ { reader_read, reader_close, reader_free, g_strdup (name) },
    gst_row_db_ref (db), gst_row_block_new (GST_ROW_DB_READ_SIZE) };
  return &self->parent;
}

static char *
name_source (const GstRowDb *self, const GstRowDbSource *source)
{
  const GstRowDbTable *table = source->table;

  if (table == NULL)
    return g_strdup (self->name);
  if (table->schema == NULL)
    return g_strdup_printf ("%s#%s", self->name, table->name);
  return g_strdup_printf ("%s#%s.%s", self->name, table->schema, table->name);
}

static char *
write_from (const GstRowDb *self, const GstRowDbSource *source)
{
  gsize size;

  if (source->table != NULL)
    return gst_row_db_quote_table (self, source->table);

  /* A query as people type it ends in a semicolon, or in a comment. */
  size = strlen (source->query);
  while (size > 0 && strchr ("; \t\r\n", source->query[size - 1]) != NULL)
    size--;
  return g_strdup_printf ("(%.*s\n)", (int) size, source->query);
}

GstRowSchema *
gst_row_db_describe (GstRowDb *self, const GstRowDbSource *source,
    GCancellable *cancellable, GError **error)
{
  g_autoptr (GstRowSchema) schema = gst_row_schema_new (FALSE);
  g_autofree char *from = write_from (self, source);

  if (self->klass->describe_source != NULL)
    return self->klass->describe_source (self, source, from, cancellable, error);
  if (!self->klass->describe (self, from, schema, cancellable, error) ||
      (source->table != NULL && self->klass->refine != NULL &&
          !self->klass->refine (self, source->table, schema, cancellable, error)))
    return NULL;
  return g_steal_pointer (&schema);
}

/* If @column is to come as JSON, makes that its type and returns the SQL for it. */
static char *
select_json (const GstRowDbDialect *dialect, const GstRowDbSource *source,
    const char *name, GstRowColumn *column)
{
  char *json = NULL;

  if (dialect->spell_json != NULL && source->as_json != NULL &&
      g_strv_contains (source->as_json, column->name))
    json = dialect->spell_json (name, column);
  if (json != NULL) {
    g_free ((char *) g_steal_pointer (&column->native_type));
    column->type = GST_ROW_COLUMN_TYPE_JSON;
  }
  return json;
}

/* No column gets a name, which ORDER BY could take for that of the source's column. */
static char *
write_columns (const GstRowDb *self, const GstRowDbSource *source, GstRowSchema *schema)
{
  const GstRowDbDialect *dialect = self->klass->dialect;
  GString *list = g_string_new (NULL);

  for (guint i = 0; i < schema->n_columns; i++) {
    GstRowColumn *column = &schema->columns[i];
    g_autofree char *name = dialect->quote_name (column->name);
    g_autofree char *value = select_json (dialect, source, name, column);

    if (value == NULL)
      value = (dialect->select != NULL ? dialect->select : dialect->spell) (name, column);
    g_string_append_printf (list, "%s%s", i > 0 ? ", " : "", value);
  }
  return g_string_free (list, FALSE);
}

/* The key-type property, with each "auto" replaced by the type of its column. */
static char *
settle_key_types (const GstRowDbSource *source, const GstRowSchema *schema)
{
  const char *given = source->keys->key_type;
  g_auto (GStrv) names = given != NULL ? g_strsplit (given, ",", -1) : NULL;

  if (names == NULL || g_strv_length (names) != g_strv_length ((GStrv) source->order_by))
    return g_strdup (given);
  for (guint i = 0; names[i] != NULL; i++) {
    GstRowKeyType type = GST_ROW_KEY_TYPE_TEXT;
    guint place;

    if (!g_str_equal (g_strstrip (names[i]), "auto"))
      continue;
    if (gst_row_schema_resolve (schema, source->order_by[i], "", &place, NULL))
      gst_row_key_type_imply (
          &schema->columns[place], &schema->columns[place], &type, NULL);
    g_free (names[i]);
    names[i] = g_strdup (gst_row_key_type_get_name (
        type == GST_ROW_KEY_TYPE_BOOLEAN ? GST_ROW_KEY_TYPE_TEXT : type));
  }
  return g_strjoinv (",", names);
}

/* A zone keeps the order of times that name none, but moves them among those that do. */
static gboolean
check_zone (GstRowDb *self, const GstRowDbSource *source, const char *from,
    const GstRowColumn *column, GCancellable *cancellable, GError **error)
{
  GstRowNotation notation = source->keys->notation;
  g_autofree char *input = name_source (self, source);
  g_autofree char *name = gst_row_quote (column->name, -1);
  guint forms;

  if (!gst_row_notation_find_zone (&notation, error))
    return FALSE;
  if (notation.zone == NULL || gst_row_db_is_own_zone (notation.zone))
    return TRUE;
  return gst_row_db_find_time_forms (self, from, column, &forms, cancellable, error) &&
      (!gst_row_time_forms_clash (forms) ||
          gst_row_fail (error, UNSUPPORTED,
              "{input:%s}: the database cannot sort {name:%s} in {time-zone}, since only some of its times have a zone.\n"
              "Have the rows sorted on this machine[, with {element:rowsort}].",
              input, name));
}

static gboolean
find_sorted_column (const GstRowSchema *schema, const char *name, const char *input,
    guint *column, GError **error)
{
  g_autoptr (GstRowField) field = NULL;
  g_autofree char *quoted = gst_row_quote (name, -1);

  return gst_row_field_resolve (schema, name, input, column, &field, error) &&
      (*column != GST_ROW_NO_COLUMN ||
          gst_row_fail (error, UNSUPPORTED,
              "{input:%s}: the database cannot sort by %s, which is a field within JSON.\n"
              "{unsorted:Leave the sorting to rowsort}.",
              input, quoted));
}

static gboolean
append_order (GString *sql, GstRowDb *self, const GstRowDbSource *source,
    const char *from, const GstRowSchema *schema, GCancellable *cancellable,
    GError **error)
{
  guint n_keys = g_strv_length ((GStrv) source->order_by);
  g_autofree char *input = name_source (self, source);
  g_autofree char *key_types = settle_key_types (source, schema);
  g_autofree GstRowKeyType *types = gst_row_parse_key_types (key_types, n_keys, error);

  for (guint i = 0; types != NULL && i < n_keys; i++) {
    g_autofree char *name = NULL, *key = NULL, *terms = NULL;
    guint column;

    if (!find_sorted_column (schema, source->order_by[i], input, &column, error) ||
        (types[i] == GST_ROW_KEY_TYPE_TIMESTAMP &&
            !check_zone (
                self, source, from, &schema->columns[column], cancellable, error)))
      return FALSE;
    name = gst_row_db_quote_name (self, schema->columns[column].name);
    key = gst_row_db_key (self, name, &schema->columns[column], types[i], source->keys);
    terms = self->klass->dialect->order (key);
    g_string_append_printf (sql, "%s%s", i > 0 ? ", " : " ORDER BY ", terms);
  }
  return types != NULL;
}

static gboolean
start_query (GstRowDb *self, const GstRowDbSource *source, GstRowSchema *schema,
    GCancellable *cancellable, GError **error)
{
  g_autofree char *columns = write_columns (self, source, schema);
  g_autofree char *rows = write_from (self, source);
  g_autofree char *names =
      source->table == NULL && self->klass->dialect->name_columns != NULL
      ? self->klass->dialect->name_columns (schema)
      : NULL;
  g_autofree char *from = g_strconcat (rows, names, NULL);
  g_autoptr (GString) rest = g_string_append (g_string_new ("FROM "), from);

  if (source->order_by != NULL &&
      !append_order (rest, self, source, from, schema, cancellable, error))
    return FALSE;
  if (source->limit != NULL)
    g_string_append_printf (rest, " LIMIT %" G_GINT64_FORMAT, *source->limit);
  if (self->in_order != NULL && source->table != NULL && source->order_by == NULL)
    g_string_append (rest, self->in_order);
  return self->klass->start_query (self, columns, rest->str, cancellable, error);
}

static GstRowStream *
read_text (GstRowDb *self, const GstRowDbSource *source, GCancellable *cancellable,
    GError **error)
{
  g_autoptr (GstRowSchema) schema =
      gst_row_db_describe (self, source, cancellable, error);
  g_autofree char *name = name_source (self, source);
  g_autofree char *max_row_size = g_strdup_printf ("%zu", GST_ROW_MAX_ROW_SIZE);

  if (schema == NULL || !start_query (self, source, schema, cancellable, error))
    return NULL;
  return gst_row_decoder_new (reader_new (self, name),
      gst_row_pgcopy_parser_new_typed (schema),
      &(GstRowDecoderOptions){ .max_row_size = max_row_size }, error);
}

static GstRowStream *
read_values (GstRowDb *self, const GstRowDbSource *source, GCancellable *cancellable,
    GError **error)
{
  g_autofree char *from = write_from (self, source), *name = name_source (self, source);
  g_autofree char *key_types = NULL;
  const gboolean sorts =
      source->order_by != NULL && (source->limit == NULL || *source->limit > 0);
  GstRowDbSource unsorted = *source;
  g_autoptr (GstRowStream) rows = NULL;
  GstRowKeyOptions keys;
  GstRowBatch *first;

  if (sorts)
    unsorted.limit = NULL;
  rows = self->klass->read_source (self, &unsorted, from, name, cancellable, error);
  if (rows == NULL || !sorts)
    return g_steal_pointer (&rows);

  if ((first = gst_row_stream_next (rows, 1, cancellable, error)) == NULL)
    return NULL;
  key_types = settle_key_types (source, first->schema);
  keys = *source->keys;
  keys.key_type = key_types;
  gst_row_stream_put_back (rows, first);
  return gst_row_db_sort_locally (
      g_steal_pointer (&rows), source->order_by, &keys, source->limit, error);
}

GstRowStream *
gst_row_db_read (GstRowDb *self, const GstRowDbSource *source, GCancellable *cancellable,
    GError **error)
{
  return (self->klass->read_source != NULL ? read_values : read_text) (
      self, source, cancellable, error);
}

static GStrv
copy_row (const GstRowBatch *batch, guint row)
{
  GStrv cells = g_new0 (char *, batch->schema->n_columns + 1);

  for (guint i = 0; i < batch->schema->n_columns; i++)
    if ((cells[i] = gst_row_batch_dup_text (batch, row, i)) == NULL)
      cells[i] = g_strdup ("");
  return cells;
}

GPtrArray *
gst_row_db_fetch (
    GstRowDb *self, const char *query, GCancellable *cancellable, GError **error)
{
  GError *failure = NULL;
  g_autoptr (GPtrArray) rows =
      g_ptr_array_new_with_free_func ((GDestroyNotify) g_strfreev);
  g_autoptr (GstRowStream) stream = gst_row_db_read (self,
      &(GstRowDbSource){ .query = query, .needs_no_types = TRUE }, cancellable, &failure);
  GstRowBatch *batch;

  while (stream != NULL &&
      (batch = gst_row_stream_next (stream, FETCH_DEMAND, cancellable, &failure))) {
    for (guint row = 0; row < batch->n_rows; row++)
      g_ptr_array_add (rows, copy_row (batch, row));
    gst_row_batch_unref (batch);
  }
  if (failure == NULL)
    return g_steal_pointer (&rows);
  g_propagate_error (error, failure);
  return NULL;
}

gboolean
gst_row_db_has_table (GstRowDb *self, const GstRowDbTable *table, gboolean *exists,
    GCancellable *cancellable, GError **error)
{
  g_autofree char *query = self->klass->dialect->find_table (self, table);
  g_autoptr (GPtrArray) rows = gst_row_db_fetch (self, query, cancellable, error);

  *exists = rows != NULL && rows->len > 0;
  return rows != NULL;
}

gboolean
gst_row_db_has_rows (GstRowDb *self, const GstRowDbTable *table, gboolean *has_rows,
    GCancellable *cancellable, GError **error)
{
  g_autofree char *name = gst_row_db_quote_table (self, table);
  g_autofree char *sql = g_strdup_printf ("SELECT 'row' AS found FROM %s LIMIT 1", name);
  g_autoptr (GPtrArray) rows = gst_row_db_fetch (self, sql, cancellable, error);

  *has_rows = rows != NULL && rows->len > 0;
  return rows != NULL;
}
