/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/parquet/parquet-layout.h"

#include "base/error.h"
#include "formats/parquet/parquet-schema.h"

#define MAX_DIGITS 76

static GstRowArrowField *
append_like (
    GArray *fields, const GstRowArrowField *model, const char *name, char *format)
{
  GstRowArrowField field = { g_strdup (name), format,
    .metadata = g_bytes_ref (model->metadata), .is_required = model->is_required,
    .children = model->children != NULL ? gst_row_arrow_fields_new () : NULL };

  g_array_append_val (fields, field);
  return &g_array_index (fields, GstRowArrowField, fields->len - 1);
}

static GstRowArrowType
get_type (const GstRowArrowField *field)
{
  GstRowArrowType type = { 0 };

  gst_row_arrow_type_parse (&type, field->format, field->metadata);
  return type;
}

static char *
format_decimal (int precision, int scale, guint width)
{
  return width == 16 ? g_strdup_printf ("d:%d,%d", precision, scale)
                     : g_strdup_printf ("d:%d,%d,%u", precision, scale, 8 * width);
}

/* From the declared fields to those of the arrays */

static char *
choose_array_format (const GstRowArrowField *field, const GstRowParquetElement *leaf)
{
  GstRowArrowType type = get_type (field);

  switch (type.kind) {
    case GST_ROW_ARROW_TEXT:
      return g_strdup ("u");
    case GST_ROW_ARROW_BINARY:
      return g_strdup (type.layout == GST_ROW_ARROW_FIXED ? field->format : "z");
    case GST_ROW_ARROW_LIST:
      return g_strdup ("+l");
    case GST_ROW_ARROW_DECIMAL:
      if (leaf->type < GST_ROW_PARQUET_BYTE_ARRAY)
        return format_decimal (
            type.precision, type.scale, leaf->type == GST_ROW_PARQUET_INT32 ? 4 : 8);
      return format_decimal (type.precision, type.scale, type.precision > 38 ? 32 : 16);
    default:
      return g_strdup (field->format);
  }
}

typedef struct {
  GstRowParquetLayout *layout;
  const GArray *stored; /* the leaves' elements; NULL if they are to be chosen */
  GArray *leaves;       /* of GstRowParquetLeaf */
} Builder;

static void
add_array_fields (Builder *self, GArray *fields, const GArray *declared)
{
  for (guint i = 0; i < declared->len; i++) {
    const GstRowArrowField *model = &g_array_index (declared, GstRowArrowField, i);
    GstRowParquetElement leaf = { 0 };
    GstRowArrowField *field;

    if (self->stored == NULL)
      gst_row_parquet_type_from_field (&leaf, model);
    else if (self->leaves->len < self->stored->len)
      leaf = g_array_index (self->stored, GstRowParquetElement, self->leaves->len);
    field = append_like (fields, model, model->name, choose_array_format (model, &leaf));
    /* A decimal's format follows from its physical type, and for others it is the
     * reverse. */
    if (self->stored == NULL)
      gst_row_parquet_type_from_field (&leaf, field);
    if (model->children != NULL)
      add_array_fields (self, field->children, model->children);
    else if (self->stored == NULL || self->leaves->len < self->stored->len)
      g_array_append_vals (
          self->leaves, &(GstRowParquetLeaf){ NULL, leaf.type, leaf.length }, 1);
  }
}

/* @levels are those of a required child. */
static GstRowParquetNode *
make_nodes (Builder *self, const GArray *fields, GstRowParquetNode levels)
{
  GstRowParquetNode *nodes = g_new (GstRowParquetNode, fields->len);

  for (guint i = 0; i < fields->len; i++) {
    GstRowParquetNode *node = &nodes[i], inner;

    *node = levels;
    node->field = &g_array_index (fields, GstRowArrowField, i);
    node->type = get_type (node->field);
    node->definition += !node->field->is_required;
    node->first_leaf = self->layout->n_leaves;
    inner = *node;
    if (node->type.kind == GST_ROW_ARROW_LIST || node->type.kind == GST_ROW_ARROW_MAP) {
      inner.slot_definition = ++inner.definition;
      inner.repetition++;
    }
    if (node->field->children != NULL) {
      node->children = make_nodes (self, node->field->children, inner);
      node->n_children = node->field->children->len;
    } else if (self->layout->n_leaves < self->leaves->len) {
      g_array_index (self->leaves, GstRowParquetLeaf, self->layout->n_leaves++).node =
          node;
    }
    node->n_leaves = self->layout->n_leaves - node->first_leaf;
  }
  return nodes;
}

static void
free_nodes (GstRowParquetNode *nodes, guint n_nodes)
{
  for (guint i = 0; i < n_nodes; i++)
    free_nodes (nodes[i].children, nodes[i].n_children);
  g_free (nodes);
}

static void
free_layout (GstRowOwner *owner)
{
  GstRowParquetLayout *self = (GstRowParquetLayout *) owner;

  free_nodes (self->columns, self->fields->len);
  g_free (self->leaves);
  g_array_unref (self->fields);
  g_array_unref (self->declared_fields);
  g_free (self);
}

GstRowParquetLayout *
gst_row_parquet_layout_new_for_schema (const GstRowParquetSchema *schema)
{
  GstRowParquetLayout *self = g_new0 (GstRowParquetLayout, 1);
  Builder builder = { self, schema->leaves,
    g_array_new (FALSE, FALSE, sizeof (GstRowParquetLeaf)) };

  gst_row_owner_init (&self->owner, 0, free_layout);
  self->declared_fields = g_array_ref (schema->fields);
  self->fields = gst_row_arrow_fields_new ();
  add_array_fields (&builder, self->fields, schema->fields);
  self->columns = make_nodes (&builder, self->fields, (GstRowParquetNode){ 0 });
  self->leaves = (GstRowParquetLeaf *) g_array_free (builder.leaves, FALSE);
  return self;
}

/* From any fields to those that a file can declare */

static char *
choose_decimal (const GstRowArrowType *type)
{
  int scale = MAX (type->scale, 0);
  int precision = MAX (type->precision + scale - type->scale, scale);

  if (precision > MAX_DIGITS)
    return g_strdup ("u");
  if (type->precision == 0) /* Polars' Int128 */
    return format_decimal (38, 0, 16);
  return format_decimal (precision, scale,
      precision == type->precision ? type->width : 16U << (precision > 38));
}

static char *
choose_declared_format (const GstRowArrowField *field, const GstRowArrowType *type)
{
  switch (type->kind) {
    case GST_ROW_ARROW_DECIMAL:
      return choose_decimal (type);
    case GST_ROW_ARROW_DATE:
      return g_strdup ("tdD");
    case GST_ROW_ARROW_INTERVAL:
      return g_strdup ("tin");
    case GST_ROW_ARROW_BINARY:
      return g_strdup (type->width > 0 ? field->format : "z");
    case GST_ROW_ARROW_TIME:
      return g_strdup (type->ticks > 1 ? field->format : "ttm");
    case GST_ROW_ARROW_TIMESTAMP:
      if (type->ticks == 1 || type->width > 8)
        return g_strconcat (
            type->ticks == 1 ? "tsm" : "tsn", strchr (field->format, ':'), NULL);
      return g_strdup (field->format);
    default:
      return g_strdup (field->format);
  }
}

typedef enum {
  MEMBER,
  ITEM,
  ENTRIES,
  KEY,
  VALUE,
} Role;

static Role
find_child_role (const GstRowArrowType *type, Role role, guint child)
{
  if (role == ENTRIES)
    return child == 0 ? KEY : VALUE;
  if (type->kind == GST_ROW_ARROW_STRUCT)
    return MEMBER;
  return type->kind == GST_ROW_ARROW_MAP ? ENTRIES : ITEM;
}

static gboolean
declare (
    GArray *fields, const GstRowArrowField *model, Role role, guint depth, GError **error)
{
  static const char *const names[] = { NULL, "element", "key_value", "key", "value" };
  GstRowArrowType type = get_type (model);
  GstRowArrowField *field = append_like (fields, model,
      role == MEMBER ? model->name : names[role], choose_declared_format (model, &type));
  guint n_children = gst_row_arrow_field_count_children (model);

  field->has_dictionary = model->has_dictionary && type.layout != GST_ROW_ARROW_FIXED &&
      (type.kind == GST_ROW_ARROW_TEXT || type.kind == GST_ROW_ARROW_BINARY);
  /* Stacked inputs may have more values than a narrow index counts, and pyarrow would
   * refuse the file. */
  if (strchr ("IlL", model->index_format) != NULL)
    field->index_format = model->index_format;
  field->is_required = role == ENTRIES || role == KEY ||
      (model->is_required && type.kind != GST_ROW_ARROW_NULL);
  if (depth > GST_ROW_PARQUET_MAX_DEPTH)
    return gst_row_fail (
        error, LIMIT, "it is nested more than %d deep.", GST_ROW_PARQUET_MAX_DEPTH);
  if (type.kind == GST_ROW_ARROW_STRUCT && n_children == 0)
    return gst_row_fail (error, FORMAT,
        "Parquet cannot hold a struct without fields.\n"
        "Leave the column out[, or make it text with {output-column-types}].");
  if (n_children == 0)
    g_clear_pointer (&field->children, g_array_unref);
  for (guint i = 0; i < n_children; i++)
    if (!declare (field->children, gst_row_arrow_field_get_child (model, i),
            find_child_role (&type, role, i), depth + 1, error))
      return FALSE;
  return TRUE;
}

GstRowParquetLayout *
gst_row_parquet_layout_new (GArray *fields, GError **error)
{
  g_auto (GstRowParquetSchema) schema = { gst_row_arrow_fields_new () };

  for (guint i = 0; i < fields->len; i++) {
    const GstRowArrowField *field = &g_array_index (fields, GstRowArrowField, i);

    if (!gst_row_arrow_field_check (field, error) ||
        !declare (schema.fields, field, MEMBER, 1, error)) {
      gst_row_error_name_column (error, field->name);
      return NULL;
    }
  }
  return gst_row_parquet_layout_new_for_schema (&schema);
}
