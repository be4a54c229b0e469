/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "row/field.h"

#include "value/json-walk.h"

#define MAX_PARENT_DOTS 16
#define MAX_LISTED_NAMES 256

static void
free_field (GstRowOwner *owner)
{
  g_free ((char *) ((GstRowField *) owner)->column.name);
  g_free (owner);
}

/* Takes @name. */
static GstRowField *
make_field (char *name, guint max_sources)
{
  GstRowField *self = g_malloc0 (sizeof *self + max_sources * sizeof *self->sources);

  gst_row_owner_init (&self->owner, 0, free_field);
  self->column.name = name;
  self->own_column = GST_ROW_NO_COLUMN;
  return self;
}

/* @path is NULL, or an end of the field's name. */
static void
add_source (GstRowField *self, const GstRowSchema *schema, guint column, const char *path)
{
  const GstRowColumn *source = &schema->columns[column];

  if (path == NULL) {
    self->own_column = column;
    self->column.traits = source->traits;
  }
  if (self->n_sources == 0)
    self->column.evidence = path != NULL
        ? gst_row_evidence_find_field (source->evidence, path)
        : source->evidence;
  self->sources[self->n_sources++] =
      (GstRowFieldSource){ column, path, path != NULL ? strlen (path) : 0 };
}

static gboolean
may_hold_json (const GstRowColumn *column)
{
  return column->type == GST_ROW_COLUMN_TYPE_JSON ||
      (column->type <= GST_ROW_COLUMN_TYPE_TEXT &&
          g_strcmp0 (gst_row_evidence_get_sample (column->evidence), "") != 0);
}

/* The other formats give each row a cell. */
static gboolean
may_be_absent (const GstRowColumn *column)
{
  return column->type == GST_ROW_COLUMN_TYPE_UNTYPED && column->traits == 0;
}

GstRowField *
gst_row_field_find (const GstRowSchema *schema, const char *name)
{
  g_autoptr (GstRowField) self = NULL;
  const char *dots[MAX_PARENT_DOTS];
  guint n_dots = 0, column;

  if (strchr (name, '.') == NULL || g_str_has_suffix (name, ".") ||
      !gst_row_schema_try_resolve (schema, name, "", &column, NULL) ||
      (column != GST_ROW_NO_COLUMN && !may_be_absent (&schema->columns[column])))
    return NULL;

  self = make_field (g_strdup (name), MAX_PARENT_DOTS + 1);
  name = self->column.name;
  if (column != GST_ROW_NO_COLUMN)
    add_source (self, schema, column, NULL);
  for (const char *at = name; n_dots < MAX_PARENT_DOTS && (at = strchr (at, '.')); at++)
    dots[n_dots++] = at;
  while (n_dots-- > 0) {
    g_autofree char *parent = g_strndup (name, dots[n_dots] - name);

    if (gst_row_schema_try_resolve (schema, parent, "", &column, NULL) &&
        column != GST_ROW_NO_COLUMN && may_hold_json (&schema->columns[column]))
      add_source (self, schema, column, dots[n_dots] + 1);
  }
  return self->n_sources > (self->own_column != GST_ROW_NO_COLUMN)
      ? g_steal_pointer (&self)
      : NULL;
}

GstRowField *
gst_row_field_find_nested (const GstRowSchema *schema, const char *name)
{
  g_autoptr (GstRowField) self = gst_row_field_find (schema, name);

  return self != NULL && self->own_column == GST_ROW_NO_COLUMN ? g_steal_pointer (&self)
                                                               : NULL;
}

GstRowField *
gst_row_field_new (const GstRowSchema *schema, guint column, const char *path)
{
  const char *parent = schema->columns[column].name;
  GstRowField *self = make_field (g_strjoin (".", parent, path, NULL), 1);

  add_source (self, schema, column,
      path != NULL ? self->column.name + strlen (parent) + 1 : NULL);
  return self;
}

gboolean
gst_row_field_resolve (const GstRowSchema *schema, const char *name, const char *input,
    guint *column, GstRowField **field, GError **error)
{
  g_clear_pointer (field, gst_row_owner_unref);
  if ((*field = gst_row_field_find (schema, name)) == NULL)
    return gst_row_schema_resolve (schema, name, input, column, error);
  *column = (*field)->own_column;
  return TRUE;
}

G_GNUC_NO_INLINE static GstRowCell
unescape (GstRowCell cell, GstRowBlock **scratch)
{
  char *text;

  (*scratch)->size = 0;
  text = gst_row_block_reserve (scratch, 2 * (gsize) cell.size);
  (*scratch)->size = gst_row_cell_unescape (cell, text);
  return (GstRowCell){ text, (*scratch)->size, GST_ROW_SPELLING_TEXT };
}

G_GNUC_NO_INLINE static gboolean
fail_on_object (GstRowCell object, GError **error)
{
  g_autofree char *quoted = error != NULL ? gst_row_cell_describe (object) : NULL;

  return gst_row_fail (error, VALUE,
      "%s is not valid JSON, so its fields cannot be read.\n"
      "Check that the cell is whole, and has double quotes around names and texts.",
      quoted);
}

gboolean
gst_row_field_read (const GstRowField *self, const GstRowView *view,
    const GstRowRecord *parts, GstRowBlock **scratch, GstRowCell *cell, GError **error)
{
  GstRowCell missing = GST_ROW_CELL_ABSENT;

  for (const GstRowFieldSource *source = self->sources;
       source < self->sources + self->n_sources; source++) {
    GstRowCell value = view != NULL ? gst_row_view_cell (view, parts, source->column)
                                    : gst_row_record_cell (parts, source->column);

    if (value.spelling == GST_ROW_SPELLING_ABSENT)
      continue;
    if (source->path == NULL) {
      *cell = value;
      return TRUE;
    }
    if (gst_row_cell_is_escaped (value))
      value = unescape (value, scratch);
    if (!gst_row_json_find_field (value, source->path, source->path_size, cell))
      return fail_on_object (value, error);
    if (cell->spelling != GST_ROW_SPELLING_ABSENT)
      return TRUE;
    missing = GST_ROW_CELL_NULL;
  }
  *cell = missing;
  return TRUE;
}

void
gst_row_field_mark_columns (const GstRowField *self, gboolean *is_read)
{
  for (guint i = 0; i < self->n_sources; i++)
    is_read[self->sources[i].column] = TRUE;
}

static void
list_names (const char *parent, GstRowCell value, GPtrArray *names)
{
  GstRowJsonWalk walk;
  GstRowCell name, member;

  if (!gst_row_json_walk_start (&walk, value, '{'))
    return;
  while (
      names->len < MAX_LISTED_NAMES && gst_row_json_walk_next (&walk, &name, &member)) {
    g_autofree char *text = g_malloc0 (name.size + 1);

    gst_row_cell_unescape (name, text);
    g_ptr_array_add (names, g_strconcat (parent, ".", text, NULL));
    if (member.spelling == GST_ROW_SPELLING_JSON)
      list_names (names->pdata[names->len - 1], member, names);
  }
}

void
gst_row_field_list_names (const char *parent, const char *value, GPtrArray *names)
{
  list_names (
      parent, (GstRowCell){ value, strlen (value), GST_ROW_SPELLING_TEXT }, names);
}
