/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "expr/evaluator.h"

#include "row/side.h"
#include "value/time-zone.h"

static gboolean
compile (GstRowEvaluator *self, GError **error)
{
  g_clear_pointer (&self->compiled.program, gst_row_owner_unref);
  if (!self->expression->has_types)
    return TRUE;
  self->compiled.program =
      gst_row_program_compile (self->expression, &self->notations, self->view, error);
  return self->compiled.program != NULL;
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
  self->notations.literals = *notation;
  self->compiled.conventions =
      g_new0 (GstRowConvention, gst_row_program_count_conventions (expression));
  if (!gst_row_notation_find_zone (&self->notations.literals, error))
    return NULL;
  for (guint side = 0; side < 2; side++)
    gst_row_evaluator_set_notation (self, side, self->notations.literals);
  return compile (self, error) ? g_steal_pointer (&self) : NULL;
}

/* No step can fail, since each has succeeded for @model. */
GstRowEvaluator *
gst_row_evaluator_new_like (GstRowExpression *expression, const GstRowEvaluator *model)
{
  GstRowEvaluator *self =
      gst_row_evaluator_new (expression, &model->notations.literals, NULL);

  for (guint side = 0; side < expression->n_sides; side++) {
    gst_row_evaluator_set_notation (self, side, model->notations.sides[side]);
    if (model->schemas[side] != NULL)
      gst_row_evaluator_bind (
          self, side, model->schemas[side], model->inputs[side], NULL);
  }
  return self;
}

void
gst_row_evaluator_set_notation (
    GstRowEvaluator *self, guint side, GstRowNotation notation)
{
  gst_row_notation_find_zone (&notation, NULL);
  self->notations.sides[side] = notation;
  self->expression->has_time_zone |= notation.zone != NULL;
}

/* Compiling cannot fail, since it has not before. */
void
gst_row_evaluator_set_view (GstRowEvaluator *self, GstRowView *view)
{
  if (gst_row_view_replace (&self->view, view) && self->compiled.program != NULL)
    compile (self, NULL);
}

void
gst_row_evaluator_free (GstRowEvaluator *self)
{
  for (guint i = 0; i < 2; i++) {
    g_clear_pointer (&self->schemas[i], gst_row_schema_unref);
    g_free (self->inputs[i]);
  }
  g_clear_pointer (&self->compiled.program, gst_row_owner_unref);
  g_clear_pointer (&self->view, gst_row_view_unref);
  g_free (self->compiled.conventions);
  gst_row_expression_free (self->expression);
  g_free (self);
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
      !compile (self, error))
    return FALSE;
  gst_row_schema_replace (&self->schemas[side], schema);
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
  }
  return gst_row_expression_assign_types (self->expression, error) &&
      compile (self, error);
}

void
gst_row_evaluator_search (GstRowEvaluator *self, guint side, const GstRowBatch *batch)
{
  for (guint i = 0; i < self->expression->nodes->len; i++) {
    GstRowNode *node = self->expression->nodes->pdata[i];

    if (node->kind == GST_ROW_NODE_COLUMN && node->side == side)
      gst_row_field_search_read (&node->search, node->text, batch);
  }
}

gboolean
gst_row_evaluator_finish (const GstRowEvaluator *self, guint side, GError **error)
{
  /* Without any known column the input had no rows, so nothing is missing. */
  if (self->schemas[side] == NULL || self->schemas[side]->n_columns == 0)
    return TRUE;

  for (guint i = 0; i < self->expression->nodes->len; i++) {
    const GstRowNode *node = self->expression->nodes->pdata[i];

    if (node->kind != GST_ROW_NODE_COLUMN || node->side != side ||
        node->column != GST_ROW_NO_COLUMN)
      continue;
    if (node->field == NULL)
      return gst_row_schema_fail_unknown (
          self->schemas[side], node->text, self->inputs[side], error);
    if (!gst_row_field_search_finish (
            &node->search, node->text, self->schemas[side], self->inputs[side], error))
      return FALSE;
  }
  return TRUE;
}

void
gst_row_evaluator_mark_columns (
    const GstRowEvaluator *self, guint side, gboolean *is_read)
{
  for (guint i = 0; i < self->expression->nodes->len; i++) {
    const GstRowNode *node = self->expression->nodes->pdata[i];

    if (node->side == side && node->part == 0 && node->column != GST_ROW_NO_COLUMN)
      is_read[node->column] = TRUE;
    if (side == GST_ROW_RIGHT && node->twin != GST_ROW_NO_COLUMN)
      is_read[node->twin] = TRUE;
    if (node->side == side && node->field != NULL)
      gst_row_field_mark_columns (node->field, is_read);
    if (side == GST_ROW_RIGHT && node->twin_field != NULL)
      gst_row_field_mark_columns (node->twin_field, is_read);
  }
}
