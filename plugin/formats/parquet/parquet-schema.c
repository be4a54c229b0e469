/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/parquet/parquet-schema.h"

#include "base/error.h"
#include "formats/parquet/parquet-geo.h"
#include "row/record.h"

/* Reading. The legacy shapes are those of "Backward-compatibility rules" in the format's
 * LogicalTypes.md. */

typedef struct {
  const GstRowParquetElement *next;
  GArray *leaves;
  GBytes *no_metadata;
  GError **error;
} Reader;

static gboolean add_field (Reader *self, GArray *fields, gboolean is_item, guint depth);

static GstRowArrowField *
append_field (Reader *self, GArray *fields, const GstRowParquetElement *element)
{
  GstRowArrowField field = { g_strndup (element->name.bytes, element->name.size),
    .metadata = g_bytes_ref (self->no_metadata),
    .is_required = element->repetition != GST_ROW_PARQUET_OPTIONAL };

  g_array_append_val (fields, field);
  return &g_array_index (fields, GstRowArrowField, fields->len - 1);
}

static GArray *
nest (GstRowArrowField *field, const char *format)
{
  field->format = g_strdup (format);
  return field->children = gst_row_arrow_fields_new ();
}

static gboolean
has_name (const GstRowParquetElement *element, const char *start, const char *end)
{
  g_autofree char *name = g_strconcat (start, end, NULL);

  return element->name.size == strlen (name) &&
      memcmp (element->name.bytes, name, element->name.size) == 0;
}

/* Whether the repeated element of the list @name only wraps the item. */
static gboolean
wraps_item (const GstRowParquetElement *repeated, const char *name)
{
  return repeated->n_children == 1 &&
      repeated[1].repetition != GST_ROW_PARQUET_REPEATED &&
      !has_name (repeated, "array", "") && !has_name (repeated, name, "_tuple");
}

static gboolean
add_members (Reader *self, const GstRowParquetElement *element, GstRowArrowField *field,
    guint depth)
{
  if (!gst_row_parquet_type_to_field (element, field, self->error))
    return FALSE;
  if (element->type != GST_ROW_PARQUET_GROUP) {
    g_array_append_vals (self->leaves, element, 1);
    return TRUE;
  }
  if (element->n_children == 0)
    return gst_row_fail (self->error, FORMAT,
        "it has a group without fields, which Parquet does not allow.\n"
        "Export the file without that column.");
  field->children = gst_row_arrow_fields_new ();
  for (guint i = 0; i < element->n_children; i++)
    if (!add_field (self, field->children, FALSE, depth + 1))
      return FALSE;
  return TRUE;
}

/* With @is_item, a repeated element stands for one of its values. */
static gboolean
add_field (Reader *self, GArray *fields, gboolean is_item, guint depth)
{
  const GstRowParquetElement *element = self->next, *repeated = element + 1;
  GstRowArrowField *field = append_field (self, fields, element);
  GstRowLogicalKind kind = element->logical.kind;

  if (depth > GST_ROW_PARQUET_MAX_DEPTH)
    return gst_row_fail (
        self->error, LIMIT, "it is nested more than %d deep.", GST_ROW_PARQUET_MAX_DEPTH);
  if (element->repetition == GST_ROW_PARQUET_REPEATED && !is_item)
    return add_field (self, nest (field, "+l"), TRUE, depth + 1);

  self->next++;
  if (element->n_children != 1 || repeated->repetition != GST_ROW_PARQUET_REPEATED)
    return add_members (self, element, field, depth);
  if (kind == GST_ROW_LOGICAL_MAP && repeated->n_children == 2) {
    self->next++;
    return add_members (
        self, repeated, append_field (self, nest (field, "+m"), repeated), depth + 1);
  }
  if (kind != GST_ROW_LOGICAL_LIST && kind != GST_ROW_LOGICAL_MAP)
    return add_members (self, element, field, depth);

  /* A map without values is the list of its keys. */
  is_item = !wraps_item (repeated, field->name);
  self->next += !is_item;
  return add_field (self, nest (field, "+l"), is_item, depth + 1);
}

/* Checks that the elements make one tree, so that nothing looks past the last. */
static GArray *
read_elements (GstRowThrift *thrift, guint n_elements)
{
  GArray *elements = g_array_new (FALSE, FALSE, sizeof (GstRowParquetElement));
  guint64 n_due = 1;

  while (elements->len < n_elements && n_due > 0 && !thrift->has_failed) {
    GstRowParquetElement element;

    gst_row_parquet_element_read (&element, thrift);
    if (!thrift->has_failed &&
        !g_utf8_validate_len (element.name.bytes, element.name.size, NULL))
      gst_row_thrift_fail (thrift);
    n_due = n_due - 1 + element.n_children;
    g_array_append_val (elements, element);
  }
  if (n_due > 0 || elements->len < n_elements)
    gst_row_thrift_fail (thrift);
  return elements;
}

gboolean
gst_row_parquet_schema_read (
    GstRowParquetSchema *self, GstRowThrift *thrift, GError **error)
{
  GstRowThriftType item_type;
  guint n_elements = gst_row_thrift_read_list (thrift, GST_ROW_THRIFT_LIST, &item_type);
  g_autoptr (GBytes) no_metadata = g_bytes_new (NULL, 0);
  g_autoptr (GArray) elements = NULL;
  const GstRowParquetElement *root;
  Reader reader;

  if (n_elements > GST_ROW_PARQUET_MAX_ELEMENTS)
    return gst_row_fail (error, LIMIT,
        "its schema has more than %d columns and parts of columns, which is the limit.",
        GST_ROW_PARQUET_MAX_ELEMENTS);
  elements = read_elements (thrift, n_elements);
  if (thrift->has_failed)
    return FALSE;
  root = &g_array_index (elements, GstRowParquetElement, 0);
  if (root->n_children > GST_ROW_MAX_COLUMNS)
    return gst_row_fail (error, LIMIT, "it has more than %d columns, which is the limit.",
        GST_ROW_MAX_COLUMNS);

  self->fields = gst_row_arrow_fields_new ();
  self->leaves = g_array_new (FALSE, FALSE, sizeof (GstRowParquetElement));
  reader = (Reader){ root + 1, self->leaves, no_metadata, error };
  for (guint i = 0; i < root->n_children; i++)
    if (!add_field (&reader, self->fields, FALSE, 1))
      return gst_row_error_name_column (
          error, g_array_index (self->fields, GstRowArrowField, i).name);
  return TRUE;
}

void
gst_row_parquet_schema_clear (GstRowParquetSchema *self)
{
  g_clear_pointer (&self->fields, g_array_unref);
  g_clear_pointer (&self->leaves, g_array_unref);
}

/* Writing */

static guint
count_elements (const GstRowParquetNode *nodes, guint n_nodes)
{
  guint count = n_nodes;

  for (guint i = 0; i < n_nodes; i++)
    count += (nodes[i].type.kind == GST_ROW_ARROW_LIST) +
        count_elements (nodes[i].children, nodes[i].n_children);
  return count;
}

static GstRowParquetElement
make_group (const char *name, GstRowParquetRepetition repetition, guint n_children)
{
  return (GstRowParquetElement){ { name, strlen (name) }, GST_ROW_PARQUET_GROUP, 0,
    repetition, n_children };
}

static void
write_node (const GstRowParquetNode *node, gboolean is_repeated, GstRowBlock **out)
{
  const GstRowArrowField *field = node->field;
  GstRowParquetRepetition repetition =
      field->is_required ? GST_ROW_PARQUET_REQUIRED : GST_ROW_PARQUET_OPTIONAL;
  GstRowParquetElement element = make_group (
      field->name, is_repeated ? GST_ROW_PARQUET_REPEATED : repetition, node->n_children);
  char *crs = NULL;

  gst_row_parquet_type_from_field (&element, field);
  if (node->type.meaning == GST_ROW_ARROW_GEOMETRY &&
      element.type == GST_ROW_PARQUET_BYTE_ARRAY)
    crs = gst_row_parquet_geo_type_from_field (&element.logical, field);
  gst_row_parquet_element_write (&element, out);
  g_free (crs);
  if (node->type.kind == GST_ROW_ARROW_LIST) {
    element = make_group (GST_ROW_PARQUET_LIST_NAME, GST_ROW_PARQUET_REPEATED, 1);
    gst_row_parquet_element_write (&element, out);
  }
  for (guint i = 0; i < node->n_children; i++)
    write_node (&node->children[i], node->type.kind == GST_ROW_ARROW_MAP, out);
}

void
gst_row_parquet_schema_write (
    const GstRowParquetLayout *layout, GstRowThriftStruct *footer, guint id)
{
  guint n_columns = layout->fields->len;
  GstRowParquetElement root = make_group ("schema", GST_ROW_PARQUET_REQUIRED, n_columns);

  gst_row_thrift_put_list (
      footer, id, GST_ROW_THRIFT_STRUCT, 1 + count_elements (layout->columns, n_columns));
  gst_row_parquet_element_write (&root, footer->out);
  for (guint i = 0; i < n_columns; i++)
    write_node (&layout->columns[i], FALSE, footer->out);
}
