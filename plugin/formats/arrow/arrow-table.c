/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/arrow/arrow-table.h"

#include "base/error.h"

void
gst_row_arrow_schema_free_parts (ArrowSchema *schema)
{
  for (gint64 i = 0; i < schema->n_children; i++) {
    gst_row_arrow_release (schema->children[i]);
    g_free (schema->children[i]);
  }
  if (schema->dictionary != NULL)
    gst_row_arrow_release (schema->dictionary);
  g_free (schema->dictionary);
  g_free (schema->children);
}

static void
release_schema (ArrowSchema *schema)
{
  gst_row_arrow_schema_free_parts (schema);
  g_array_unref (schema->private_data);
  schema->release = NULL;
}

/* A consumer may move a child out, so each holds the fields for itself. */
static ArrowSchema *
init_schema (ArrowSchema *schema, GArray *fields, const char *format)
{
  *schema = (ArrowSchema){ format, "", .flags = GST_ROW_ARROW_NULLABLE,
    .release = release_schema, .private_data = g_array_ref (fields) };
  return schema;
}

static void
describe_children (GArray *fields, ArrowSchema *schema)
{
  schema->n_children = fields->len;
  schema->children = g_new0 (ArrowSchema *, fields->len + 1);
  for (guint i = 0; i < fields->len; i++) {
    const GstRowArrowField *field = &g_array_index (fields, GstRowArrowField, i);
    ArrowSchema *values = init_schema (g_new (ArrowSchema, 1), fields, field->format);
    ArrowSchema *child = values;
    GstRowArrowType type;

    if (field->has_dictionary) {
      child = init_schema (g_new (ArrowSchema, 1), fields, "i");
      child->dictionary = values;
    }
    child->name = field->name;
    child->flags = field->is_required ? 0 : GST_ROW_ARROW_NULLABLE;
    /* A UUID's name belongs to its bytes, but Polars' categories to the indices. */
    gst_row_arrow_type_parse (&type, field->format, field->metadata);
    if (g_bytes_get_size (field->metadata) > 0)
      (type.kind == GST_ROW_ARROW_UUID || type.meaning != GST_ROW_ARROW_PLAIN ? values
                                                                              : child)
          ->metadata = g_bytes_get_data (field->metadata, NULL);
    if (field->children != NULL)
      describe_children (field->children, values);
    schema->children[i] = child;
  }
}

void
gst_row_arrow_table_describe (GArray *fields, ArrowSchema *schema)
{
  describe_children (fields, init_schema (schema, fields, "+s"));
}

static GArray *read_children (const ArrowSchema *schema, guint depth, GError **error);

static gboolean
read_field (
    GstRowArrowField *field, const ArrowSchema *schema, guint depth, GError **error)
{
  const ArrowSchema *values = schema->dictionary != NULL ? schema->dictionary : schema;

  *field = (GstRowArrowField){ g_strdup (schema->name != NULL ? schema->name : ""),
    g_strdup (values->format), values != schema,
    gst_row_arrow_copy_metadata (values->metadata),
    (schema->flags & GST_ROW_ARROW_NULLABLE) == 0 };
  if (values != schema)
    field->index_format = schema->format[0];
  if (g_bytes_get_size (field->metadata) == 0) {
    g_bytes_unref (field->metadata);
    field->metadata = gst_row_arrow_copy_metadata (schema->metadata);
  }
  if (values->dictionary != NULL)
    return gst_row_fail (error, UNSUPPORTED,
        "a dictionary of a dictionary is not supported.\nCast the column first.");
  if (depth > GST_ROW_ARROW_MAX_DEPTH)
    return gst_row_fail (
        error, LIMIT, "it is nested more than %d deep.", GST_ROW_ARROW_MAX_DEPTH);
  return values->format[0] != '+' ||
      (field->children = read_children (values, depth + 1, error)) != NULL;
}

static GArray *
read_children (const ArrowSchema *schema, guint depth, GError **error)
{
  g_autoptr (GArray) fields =
      g_array_set_size (gst_row_arrow_fields_new (), schema->n_children);

  for (guint i = 0; i < fields->len; i++) {
    GstRowArrowField *field = &g_array_index (fields, GstRowArrowField, i);

    if (!read_field (field, schema->children[i], depth, error)) {
      if (depth == 0)
        gst_row_error_name_column (error, field->name);
      return NULL;
    }
  }
  return g_steal_pointer (&fields);
}

GArray *
gst_row_arrow_table_read_fields (const ArrowSchema *schema, GError **error)
{
  if (g_str_equal (schema->format, "+s"))
    return read_children (schema, 0, error);
  gst_row_set_error (error, FORMAT,
      "The Arrow stream is one column, not a table.\nMake a frame of it first.");
  return NULL;
}

static void
release_array (ArrowArray *array)
{
  for (gint64 i = 0; i < array->n_children; i++) {
    gst_row_arrow_release (array->children[i]);
    g_free (array->children[i]);
  }
  g_free (array->children);
  array->release = NULL;
}

ArrowArray
gst_row_arrow_table_make (gsize n_rows, guint n_columns)
{
  static const void *no_validity[1];
  ArrowArray **children = g_new0 (ArrowArray *, n_columns + 1);

  for (guint i = 0; i < n_columns; i++)
    children[i] = g_new0 (ArrowArray, 1);
  return (ArrowArray){ .length = (gint64) n_rows,
    .n_buffers = 1,
    .n_children = n_columns,
    .buffers = no_validity,
    .children = children,
    .release = release_array };
}
