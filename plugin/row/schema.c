/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "row/schema.h"

#include "base/error.h"
#include "base/hash.h"
#include "row/record.h"

const char *const gst_row_column_type_names[] = { "untyped", "text", "boolean", "integer",
  "float", "decimal", "date", "timestamp", "timestamp-tz", "binary", "json", NULL };

G_DEFINE_BOXED_TYPE (
    GstRowSchema, gst_row_schema, gst_row_schema_ref, gst_row_schema_unref)

typedef struct {
  guint column;
  guint last_suffix; /* spares a search from _1 for each of many equal names */
} Position;

guint
gst_row_schema_hash_name (gconstpointer name)
{
  return gst_row_hash_bytes (name, strlen (name), gst_row_hash_seed ());
}

GstRowSchema *
gst_row_schema_new (gboolean is_open)
{
  GstRowSchema *self = g_atomic_rc_box_new0 (GstRowSchema);

  self->is_open = is_open;
  self->positions =
      g_hash_table_new_full (gst_row_schema_hash_name, g_str_equal, NULL, g_free);
  return self;
}

GstRowSchema *
gst_row_schema_copy (const GstRowSchema *self)
{
  GstRowSchema *copy = gst_row_schema_new (self->is_open);

  copy->may_be_title = self->may_be_title;
  for (guint i = 0; i < self->n_columns; i++)
    gst_row_schema_add (copy, self->columns[i], NULL);
  return copy;
}

static char *
make_unique (GstRowSchema *self, const char *name)
{
  Position *taken = g_hash_table_lookup (self->positions, name);
  char *unique = g_strdup (name);

  while (taken != NULL && g_hash_table_contains (self->positions, unique)) {
    g_free (unique);
    unique = g_strdup_printf ("%s_%u", name, ++taken->last_suffix);
  }
  return unique;
}

gboolean
gst_row_schema_add (GstRowSchema *self, GstRowColumn column, GError **error)
{
  Position position = { .column = self->n_columns };
  char *name;

  if (self->n_columns == GST_ROW_MAX_COLUMNS)
    return gst_row_fail (
        error, LIMIT, "more than %d columns, which is the limit.", GST_ROW_MAX_COLUMNS);

  if (self->n_columns == self->capacity) {
    self->capacity = MAX (16, 2 * self->capacity);
    self->columns = g_renew (GstRowColumn, self->columns, self->capacity);
  }
  g_clear_pointer (&self->loose_positions, g_hash_table_unref);
  name = make_unique (self, column.name);
  column.name = name;
  column.native_type = g_strdup (column.native_type);
  if (column.evidence != NULL)
    g_atomic_rc_box_acquire (column.evidence);
  self->columns[self->n_columns++] = column;
  g_hash_table_insert (self->positions, name, g_memdup2 (&position, sizeof position));
  return TRUE;
}

gboolean
gst_row_schema_starts_with (const GstRowSchema *self, const GstRowSchema *start)
{
  if (self->n_columns < start->n_columns)
    return FALSE;
  for (guint i = 0; self != start && i < start->n_columns; i++) {
    const GstRowColumn *one = &self->columns[i], *other = &start->columns[i];

    if (!g_str_equal (one->name, other->name) || one->type != other->type ||
        g_strcmp0 (one->native_type, other->native_type) != 0)
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_row_schema_replace (GstRowSchema **held, GstRowSchema *schema)
{
  if (*held == schema)
    return FALSE;
  g_clear_pointer (held, gst_row_schema_unref);
  *held = gst_row_schema_ref (schema);
  return TRUE;
}

static void
clear (gpointer data)
{
  GstRowSchema *self = data;

  for (guint i = 0; i < self->n_columns; i++) {
    g_free ((char *) self->columns[i].name);
    g_free ((char *) self->columns[i].native_type);
    g_clear_pointer (&self->columns[i].evidence, gst_row_evidence_unref);
  }
  g_clear_pointer (&self->original, gst_row_schema_unref);
  g_free (self->columns);
  g_hash_table_unref (self->positions);
  g_clear_pointer (&self->loose_positions, g_hash_table_unref);
}

/**
 * gst_row_schema_ref:
 * @self: a #GstRowSchema
 *
 * Adds a reference.
 *
 * Returns: (transfer full): @self
 */
GstRowSchema *
gst_row_schema_ref (GstRowSchema *self)
{
  return g_atomic_rc_box_acquire (self);
}

/**
 * gst_row_schema_unref:
 * @self: (transfer full): a #GstRowSchema
 *
 * Drops a reference.
 */
void
gst_row_schema_unref (GstRowSchema *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

/**
 * gst_row_schema_get_n_columns:
 * @self: a #GstRowSchema
 *
 * Counts the columns.
 *
 * Returns: the number of columns
 */
guint
gst_row_schema_get_n_columns (const GstRowSchema *self)
{
  g_return_val_if_fail (self != NULL, 0);

  return self->n_columns;
}

/**
 * gst_row_schema_get_column_name:
 * @self: a #GstRowSchema
 * @column: a position, from 0
 *
 * Gets a column's name, which no other column has.
 *
 * Returns: (transfer none): the column's name
 */
const char *
gst_row_schema_get_column_name (const GstRowSchema *self, guint column)
{
  g_return_val_if_fail (self != NULL && column < self->n_columns, NULL);

  return self->columns[column].name;
}

/**
 * gst_row_schema_get_column_type:
 * @self: a #GstRowSchema
 * @column: a position, from 0
 *
 * Gets what the column's source says about its values.
 *
 * Returns: the column's type
 */
GstRowColumnType
gst_row_schema_get_column_type (const GstRowSchema *self, guint column)
{
  g_return_val_if_fail (self != NULL && column < self->n_columns, 0);

  return self->columns[column].type;
}

/**
 * gst_row_schema_dup_names:
 * @self: a #GstRowSchema
 *
 * Copies all the names.
 *
 * Returns: (transfer full) (array zero-terminated=1): the columns' names, in order
 */
char **
gst_row_schema_dup_names (const GstRowSchema *self)
{
  char **names;

  g_return_val_if_fail (self != NULL, NULL);

  names = g_new0 (char *, self->n_columns + 1);
  for (guint i = 0; i < self->n_columns; i++)
    names[i] = g_strdup (self->columns[i].name);
  return names;
}

/**
 * gst_row_schema_find:
 * @self: a #GstRowSchema
 * @name: a column's exact name
 *
 * Looks a column up by its name.
 *
 * Returns: the column's position, or -1 if there is none
 */
int
gst_row_schema_find (const GstRowSchema *self, const char *name)
{
  const Position *position;

  g_return_val_if_fail (self != NULL && name != NULL, -1);

  position = g_hash_table_lookup (self->positions, name);
  return position != NULL ? (int) position->column : -1;
}
