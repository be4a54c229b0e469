/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "db/load-columns.h"

/* Of PostgreSQL and DuckDB, with or without the prefix of a native type. */
#define STRING_TYPES "^([a-z]+:)?(text|character( varying)?|bpchar|VARCHAR)[(0-9)]*$"

gboolean
gst_row_db_takes_empty_for_null (const GstRowColumn *column)
{
  return (column->traits & GST_ROW_TRAIT_EMPTY_FOR_NULL) &&
      column->type > GST_ROW_COLUMN_TYPE_TEXT &&
      column->type != GST_ROW_COLUMN_TYPE_BINARY;
}

gboolean
gst_row_db_load_takes_empty_for_null (
    const GstRowDbLoad *self, const GstRowColumn *column)
{
  g_autofree char *type = NULL;

  if (self->key == NULL || !(column->traits & GST_ROW_TRAITS_OF_EMPTY))
    return gst_row_db_takes_empty_for_null (column);
  if (self->db->klass->kind == GST_ROW_DB_SQLITE)
    return column->type > GST_ROW_COLUMN_TYPE_TEXT;
  type = self->existing != NULL ? g_strdup (column->native_type)
                                : self->db->klass->dialect->name_type (column);
  /* A type of a user's, such as an enum, has no native type. */
  return type == NULL || !g_regex_match_simple (STRING_TYPES, type, 0, 0);
}

/* @target, as it takes the cells of @given. */
static GstRowColumn
adapt_target (const GstRowDbLoad *self, const GstRowColumn *given, GstRowColumn target)
{
  gboolean is_text = target.type <= GST_ROW_COLUMN_TYPE_TEXT &&
      gst_row_db_have_one_type (self->db, &target, &(GstRowColumn){ 0 });

  target.traits = given->traits;
  target.has_untyped_cells = !is_text &&
      (given->has_untyped_cells || gst_row_db_load_takes_empty_for_null (self, &target) ||
          (given->native_type != target.native_type &&
              gst_row_native_type_merge (given->native_type, target.native_type) ==
                  NULL) ||
          /* A server cuts a time off a date, and guesses at 03/04/2025. */
          (given->native_type == NULL && target.type >= GST_ROW_COLUMN_TYPE_DATE &&
              target.type <= GST_ROW_COLUMN_TYPE_TIMESTAMP_TZ));
  return target;
}

/* In a table that replaces another, untyped cells get the type that their column had. All
 * do if they are staged for a table that is kept. */
static gboolean
add_new_column (GstRowDbLoad *self, const GstRowColumn *column, GError **error)
{
  GstRowColumn target = *column;
  guint found;

  if (self->old != NULL &&
      (column->type == GST_ROW_COLUMN_TYPE_UNTYPED || column->has_untyped_cells ||
          self->dependents != NULL) &&
      gst_row_schema_try_resolve (
          self->old, column->name, self->table.name, &found, NULL) &&
      found != GST_ROW_NO_COLUMN)
    target = self->old->columns[found];
  target.name = column->name;
  return gst_row_schema_add (self->columns, adapt_target (self, column, target), error);
}

gboolean
gst_row_db_load_add_column (GstRowDbLoad *self, const GstRowColumn *given, GError **error)
{
  g_autofree char *place = NULL, *quoted = NULL;
  const GstRowColumn *column;
  guint found;

  if (self->existing == NULL)
    return add_new_column (self, given, error);

  place = g_strdup_printf ("%s#%s", self->db->name, self->table.name);
  if (!gst_row_schema_resolve (self->existing, given->name, place, &found, error))
    return self->replaces && gst_row_db_load_advise (self, error);
  column = &self->existing->columns[found];
  if (gst_row_schema_find (self->columns, column->name) < 0)
    return gst_row_schema_add (self->columns, adapt_target (self, given, *column), error);

  quoted = gst_row_quote (column->name, -1);
  return gst_row_fail (error, COLUMN,
      "{input:%s}: two columns of the rows would go to %s.\nKeep only one of them[, with {element:rowselect}].",
      place, quoted);
}
