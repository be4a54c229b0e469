/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sets an evaluator up, and binds it to its inputs' columns. */
#include "expr/evaluator.h"

#include "base/error.h"
#include "row/side.h"
#include "value/time-zone.h"

/* Takes @failure. Drops the advice on correcting a cell, which does not fit a literal,
 * but keeps advice on decimal-mark and date-order. */
static gboolean
fail_literal (
    const GstRowEvaluator *self, const GstRowNode *node, GError *failure, GError **error)
{
  if (gst_row_error_has_reason (failure, GST_ROW_REASON_NOT_A_VALUE))
    gst_row_error_advise (&failure, NULL);
  g_propagate_error (error, failure);
  return gst_row_lexer_locate (self->expression->lexer, node->token, error);
}

GstRowNotation
gst_row_evaluator_get_notation (const GstRowEvaluator *self, const GstRowNode *node)
{
  GstRowNotation notation = node->sides == 0 || node->sides == GST_ROW_BOTH_SIDES
      ? self->notation
      : self->side_notations[node->sides >> 1];

  /* Numeric literals and typed columns have a point, whatever the properties say. A type
   * that the user has given to a semicolon file's column does not tell. */
  if (node->kind == GST_ROW_NODE_NUMBER ||
      (node->source.type > GST_ROW_COLUMN_TYPE_TEXT &&
          !(node->source.traits & GST_ROW_TRAIT_DOUBTS_POINT)))
    return (GstRowNotation){ .decimal_mark = GST_ROW_DECIMAL_MARK_POINT,
      .zone = notation.zone };
  return notation;
}

/* A literal's type, and so its value, may change with the columns' types. */
static gboolean
read_literals (GstRowEvaluator *self, GError **error)
{
  for (guint i = 0; self->expression->has_types && i < self->expression->nodes->len;
       i++) {
    const GstRowNode *node = self->expression->nodes->pdata[i];
    GstRowValue *value = &self->values[i];
    GError *failure = NULL;

    value->is_constant = TRUE;
    value->notation = gst_row_evaluator_get_notation (self, node);
    if (node->operand == NULL && node->kind != GST_ROW_NODE_COLUMN)
      gst_row_evaluator_read_literal (self, node, &failure);
    else if (node->kind == GST_ROW_NODE_DURATION && node->type == node->own_type &&
        node->operand->kind == GST_ROW_NODE_STRING)
      gst_row_value_calculate (value, node,
          (const GstRowValue *[GST_ROW_MAX_OPERANDS]){
              &self->values[node->operand->index] },
          &failure);
    else
      value->is_constant = FALSE;
    if (failure != NULL)
      return fail_literal (self, node, failure, error);
  }
  return TRUE;
}

GstRowEvaluator *
gst_row_evaluator_new (
    GstRowExpression *expression, const GstRowNotation *notation, GError **error)
{
  g_autoptr (GstRowEvaluator) self = NULL;

  if (expression == NULL)
    return NULL;

  self = g_new0 (GstRowEvaluator, 1);
  self->expression = expression;
  self->values = g_new0 (GstRowValue, expression->nodes->len);
  self->notation = *notation;
  self->conventions = self->own_conventions =
      g_new0 (GstRowConvention, expression->nodes->len);
  self->scratch = gst_row_block_new (0);
  if (!gst_row_notation_find_zone (&self->notation, error))
    return NULL;
  for (guint side = 0; side < 2; side++)
    gst_row_evaluator_set_notation (self, side, self->notation);
  return read_literals (self, error) ? g_steal_pointer (&self) : NULL;
}

void
gst_row_evaluator_set_notation (
    GstRowEvaluator *self, guint side, GstRowNotation notation)
{
  gst_row_notation_find_zone (&notation, NULL);
  self->side_notations[side] = notation;
  self->expression->has_time_zone |= notation.zone != NULL;
}

void
gst_row_evaluator_free (GstRowEvaluator *self)
{
  for (guint i = 0; i < self->expression->nodes->len; i++)
    gst_row_value_clear (&self->values[i]);
  for (guint i = 0; i < 2; i++) {
    g_clear_pointer (&self->schemas[i], gst_row_schema_unref);
    g_free (self->inputs[i]);
    gst_row_value_clear (&self->compared[i]);
  }
  gst_row_owner_unref (self->scratch);
  g_free (self->values);
  g_free (self->own_conventions);
  gst_row_expression_free (self->expression);
  g_free (self);
}

/* A column has one convention, however often the expression names it. */
static void
share_conventions (GstRowEvaluator *self, guint side)
{
  g_autoptr (GHashTable) first_nodes = g_hash_table_new (g_int_hash, g_int_equal);

  for (guint i = 0; i < self->expression->nodes->len; i++) {
    GstRowNode *node = self->expression->nodes->pdata[i];
    const GstRowNode *first;

    if (node->kind != GST_ROW_NODE_COLUMN || node->side != side)
      continue;
    if ((first = g_hash_table_lookup (first_nodes, &node->column)) == NULL)
      g_hash_table_insert (first_nodes, &node->column, node);
    self->values[node->index].convention = first != NULL ? first->index : node->index;
  }
}

gboolean
gst_row_evaluator_bind (GstRowEvaluator *self, guint side, GstRowSchema *schema,
    const char *input, GError **error)
{
  char *name = g_strdup (input);

  g_free (self->inputs[side]);
  self->inputs[side] = name;
  if (schema == self->schemas[side])
    return TRUE;
  if (!gst_row_expression_bind (self->expression, side, schema, name, error) ||
      !read_literals (self, error))
    return FALSE;
  gst_row_schema_replace (&self->schemas[side], schema);
  share_conventions (self, side);
  return TRUE;
}

gboolean
gst_row_evaluator_adopt_columns (
    GstRowEvaluator *self, const char *const inputs[2], GError **error)
{
  self->expression->bound_sides = GST_ROW_BOTH_SIDES;
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    g_free (self->inputs[side]);
    self->inputs[side] = g_strdup (inputs[side]);
    share_conventions (self, side);
  }
  return gst_row_expression_assign_types (self->expression, error) &&
      read_literals (self, error);
}

gboolean
gst_row_evaluator_finish (const GstRowEvaluator *self, guint side, GError **error)
{
  /* Without any known column the input had no rows, so nothing is missing. */
  if (self->schemas[side] == NULL || self->schemas[side]->n_columns == 0)
    return TRUE;

  for (guint i = 0; i < self->expression->nodes->len; i++) {
    const GstRowNode *node = self->expression->nodes->pdata[i];

    if (node->kind == GST_ROW_NODE_COLUMN && node->side == side &&
        node->column == GST_ROW_NO_COLUMN)
      return gst_row_schema_fail_unknown (
          self->schemas[side], node->text, self->inputs[side], error);
  }
  return TRUE;
}
