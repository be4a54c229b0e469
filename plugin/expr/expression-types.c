/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Assigns types from the root down: each node is given the type to read it as, checks
 * that this is possible, and gives its operands theirs. Text can be read as any type. */
#include "expr/expression.h"

static const char *const type_names[] = { "a text", "a number", "a date", "a timestamp",
  "true or false" };

static GstRowNodeType
get_column_type (GstRowColumnType type)
{
  switch (type) {
    case GST_ROW_COLUMN_TYPE_BOOLEAN:
      return GST_ROW_NODE_TYPE_BOOLEAN;
    case GST_ROW_COLUMN_TYPE_INTEGER:
    case GST_ROW_COLUMN_TYPE_FLOAT:
    case GST_ROW_COLUMN_TYPE_DECIMAL:
      return GST_ROW_NODE_TYPE_NUMBER;
    case GST_ROW_COLUMN_TYPE_DATE:
      return GST_ROW_NODE_TYPE_DATE;
    case GST_ROW_COLUMN_TYPE_TIMESTAMP:
    case GST_ROW_COLUMN_TYPE_TIMESTAMP_TZ:
      return GST_ROW_NODE_TYPE_TIMESTAMP;
    default:
      return GST_ROW_NODE_TYPE_TEXT;
  }
}

static GstRowNodeType
get_own_type (const GstRowNode *node)
{
  switch (node->kind) {
    case GST_ROW_NODE_COLUMN:
      return get_column_type (node->column_type);
    case GST_ROW_NODE_STRING:
    case GST_ROW_NODE_NULL:
      return GST_ROW_NODE_TYPE_TEXT;
    case GST_ROW_NODE_NUMBER:
    case GST_ROW_NODE_AS_NUMBER:
    case GST_ROW_NODE_ADD:
    case GST_ROW_NODE_SUBTRACT:
    case GST_ROW_NODE_MULTIPLY:
    case GST_ROW_NODE_DIVIDE:
      return GST_ROW_NODE_TYPE_NUMBER;
    case GST_ROW_NODE_AS_DATE:
      return GST_ROW_NODE_TYPE_DATE;
    case GST_ROW_NODE_AS_TIMESTAMP:
      return GST_ROW_NODE_TYPE_TIMESTAMP;
    default:
      return GST_ROW_NODE_TYPE_BOOLEAN;
  }
}

/* A timestamp counts as the date written, as it does in a key. */
static gboolean
can_read_as (GstRowNodeType own, GstRowNodeType wanted)
{
  return own == wanted || own == GST_ROW_NODE_TYPE_TEXT ||
      (own == GST_ROW_NODE_TYPE_TIMESTAMP && wanted == GST_ROW_NODE_TYPE_DATE);
}

static GstRowNodeType
get_operand_type (const GstRowNode *node)
{
  GstRowNodeType first = get_own_type (node->operand), second;

  if (node->kind == GST_ROW_NODE_IS_NULL)
    return first;
  if (node->kind < GST_ROW_NODE_EQUAL || node->kind > GST_ROW_NODE_GREATER_OR_EQUAL)
    return node->type;
  second = get_own_type (node->operand->next);
  return can_read_as (first, second) ? second : first;
}

static gboolean
fail_clash (const GstRowExpression *self, const GstRowNode *node, GError **error)
{
  g_autofree char *cause = g_strdup_printf ("expected %s, but this is %s",
      type_names[node->type], type_names[get_own_type (node)]);
  const char *way_out = NULL;

  if (node->type == GST_ROW_NODE_TYPE_BOOLEAN)
    way_out = "Compare it with something, as in total > 0.";
  else if (node->type != GST_ROW_NODE_TYPE_NUMBER)
    way_out = "Put a date in quotes, as in '2025-03-31'.";
  return gst_row_lexer_fail (self->lexer, node->token, cause, way_out, error);
}

static gboolean
assign (
    const GstRowExpression *self, GstRowNode *node, GstRowNodeType type, GError **error)
{
  gboolean is_cast =
      node->kind >= GST_ROW_NODE_AS_NUMBER && node->kind <= GST_ROW_NODE_AS_TIMESTAMP;

  node->type = type;
  if (!can_read_as (get_own_type (node), type))
    return fail_clash (self, node, error);
  if (node->operand == NULL)
    return TRUE;

  /* A cast overrules a column's own type. */
  if (is_cast && node->operand->kind == GST_ROW_NODE_COLUMN) {
    node->operand->type = type;
    return TRUE;
  }

  type = get_operand_type (node);
  for (GstRowNode *operand = node->operand; operand != NULL; operand = operand->next)
    if (!assign (self, operand, type, error))
      return FALSE;
  return TRUE;
}

gboolean
gst_row_expression_assign_types (GstRowExpression *self, GError **error)
{
  return assign (self, self->root, GST_ROW_NODE_TYPE_BOOLEAN, error);
}

gboolean
gst_row_expression_bind (GstRowExpression *self, guint side, const GstRowSchema *schema,
    const char *input, GError **error)
{
  for (guint i = 0; i < self->nodes->len; i++) {
    GstRowNode *node = self->nodes->pdata[i];

    if (node->kind != GST_ROW_NODE_COLUMN || node->side != side)
      continue;
    if (!gst_row_schema_resolve (schema, node->text, input, &node->column, error))
      return FALSE;
    node->column_type = node->column != GST_ROW_NO_COLUMN
        ? schema->columns[node->column].type
        : GST_ROW_COLUMN_TYPE_UNTYPED;
  }
  return gst_row_expression_assign_types (self, error);
}
