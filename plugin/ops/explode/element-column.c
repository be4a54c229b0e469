/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/explode/element-column.h"

#include "formats/arrow/arrow-field.h"

/* The list's item takes its place, and its name. */
static void
unwrap (GstRowArrowField *list)
{
  GstRowArrowField *child = gst_row_arrow_field_get_child (list, 0);
  GstRowArrowField item = *child;

  *child = (GstRowArrowField){ item.name };
  item.name = g_steal_pointer (&list->name);
  item.is_required = FALSE;
  gst_row_arrow_field_clear (list);
  *list = item;
}

/* Returns FALSE if the type does not tell what the result is. A struct stays as it is,
 * since it may lie on the way to a list. */
static gboolean
explode_field (GstRowArrowField *field, const char *path)
{
  GstRowArrowField *longest = NULL;
  GstRowArrowType type;

  gst_row_arrow_type_parse (&type, field->format, field->metadata);
  if (path == NULL && type.kind == GST_ROW_ARROW_LIST) {
    unwrap (field);
    return TRUE;
  }
  if (path == NULL || type.kind != GST_ROW_ARROW_STRUCT)
    return type.kind == GST_ROW_ARROW_STRUCT;

  for (guint i = 0; i < gst_row_arrow_field_count_children (field); i++) {
    GstRowArrowField *child = gst_row_arrow_field_get_child (field, i);
    const gsize size = strlen (child->name);

    if (g_str_has_prefix (path, child->name) &&
        (path[size] == '\0' || path[size] == '.') &&
        (longest == NULL || size > strlen (longest->name)))
      longest = child;
  }
  if (longest == NULL)
    return TRUE;
  path += strlen (longest->name);
  return explode_field (longest, *path != '\0' ? path + 1 : NULL);
}

static void
add_exploded (GstRowSchema *schema, const GstRowColumn *column, const char *path)
{
  g_auto (GstRowArrowField) field = { 0 };

  gst_row_arrow_field_init_for_column (&field, column);
  if (explode_field (&field, path) &&
      gst_row_arrow_field_add_to_schema (&field, schema, NULL))
    return;
  /* A text that is an element is no JSON document, but an object around it is. */
  gst_row_schema_add (schema,
      (GstRowColumn){ column->name,
          path != NULL && column->type == GST_ROW_COLUMN_TYPE_JSON
              ? GST_ROW_COLUMN_TYPE_JSON
              : GST_ROW_COLUMN_TYPE_UNTYPED },
      NULL);
}

GstRowSchema *
gst_row_schema_new_exploded (const GstRowSchema *schema, guint column, const char *path)
{
  GstRowSchema *self = gst_row_schema_new (schema->is_open);

  for (guint i = 0; i < schema->n_columns; i++)
    if (i == column)
      add_exploded (self, &schema->columns[i], path);
    else
      gst_row_schema_add (self, schema->columns[i], NULL);
  return self;
}
