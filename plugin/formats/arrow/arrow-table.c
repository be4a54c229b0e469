/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/arrow/arrow-table.h"

static void
release_schema (ArrowSchema *schema)
{
  for (gint64 i = 0; i < schema->n_children; i++) {
    gst_row_arrow_release (schema->children[i]);
    g_free (schema->children[i]);
  }
  if (schema->dictionary != NULL)
    gst_row_arrow_release (schema->dictionary);
  g_free (schema->dictionary);
  g_free (schema->children);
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

void
gst_row_arrow_table_describe (GArray *fields, ArrowSchema *schema)
{
  init_schema (schema, fields, "+s");
  schema->n_children = fields->len;
  schema->children = g_new0 (ArrowSchema *, fields->len + 1);
  for (guint i = 0; i < fields->len; i++) {
    const GstRowArrowField *field = &g_array_index (fields, GstRowArrowField, i);
    ArrowSchema *child = schema->children[i] = init_schema (
        g_new (ArrowSchema, 1), fields, field->has_dictionary ? "i" : field->format);

    child->name = field->name;
    if (g_bytes_get_size (field->metadata) > 0)
      child->metadata = g_bytes_get_data (field->metadata, NULL);
    if (field->has_dictionary)
      child->dictionary = init_schema (g_new (ArrowSchema, 1), fields, field->format);
  }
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
