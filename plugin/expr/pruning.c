/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Rules out rows by the least and the greatest values of their columns. */
#include "expr/comparison.h"
#include "expr/condition-private.h"

typedef struct {
  GstRowEvaluation *evaluation;
  GstRowEvaluable what;
  const GstRowRecord *bounds;
  gboolean is_exact; /* there is one record, with the cells of all rows */
} Pruning;

/* Whether the column is compared in the order of its bounds. Those leave out NaN, and a
 * local time may repeat. */
static gboolean
is_ordered (const GstRowInstruction *column)
{
  if (column->kind != GST_ROW_NODE_COLUMN || column->source.has_untyped_cells)
    return FALSE;
  switch (column->source.type) {
    case GST_ROW_COLUMN_TYPE_TEXT:
      return column->type == GST_ROW_NODE_TYPE_TEXT;
    case GST_ROW_COLUMN_TYPE_INTEGER:
    case GST_ROW_COLUMN_TYPE_DECIMAL:
      return column->type == GST_ROW_NODE_TYPE_NUMBER;
    case GST_ROW_COLUMN_TYPE_DATE:
    case GST_ROW_COLUMN_TYPE_TIMESTAMP:
    case GST_ROW_COLUMN_TYPE_TIMESTAMP_TZ:
      return gst_row_node_type_is_time (column->type) && column->notation.zone == NULL;
    default:
      return FALSE;
  }
}

/* FALSE if @first is surely not in the relation @kind to @second, in the row @bound. */
static gboolean
may_hold (const Pruning *self, guint bound, const GstRowInstruction *first,
    GstRowNodeKind kind, const GstRowInstruction *second)
{
  const GstRowInstruction test = { kind, .operand = first };
  const GstRowValue *values[2];
  GstRowValue result;

  gst_row_evaluation_start (self->evaluation, &self->bounds[bound], 1, 1, NULL);
  if ((values[0] = gst_row_evaluation_run (self->evaluation, self->what, first)) ==
          NULL ||
      (values[1] = gst_row_evaluation_run (self->evaluation, self->what, second)) == NULL)
    return TRUE;
  result = *values[0];
  return !gst_row_compare (
             &self->evaluation->frame, &test, second, &result, values[1], 1) ||
      result.is_null || result.is_true;
}

static gboolean
may_compare (const Pruning *self, const GstRowInstruction *first, GstRowNodeKind kind,
    const GstRowInstruction *second)
{
  /* The bound at which @first is least, compared with @second. */
  const guint low = first->is_constant;

  if (!(low ? is_ordered (second) : is_ordered (first) && second->is_constant))
    return TRUE;
  if (kind == GST_ROW_NODE_EQUAL)
    return may_hold (self, low, first, GST_ROW_NODE_LESS_OR_EQUAL, second) &&
        may_hold (self, !low, first, GST_ROW_NODE_GREATER_OR_EQUAL, second);
  return may_hold (
      self, kind <= GST_ROW_NODE_LESS_OR_EQUAL ? low : !low, first, kind, second);
}

static gboolean
reads_only_bound_columns (const GstRowInstruction *instruction)
{
  for (const GstRowInstruction *at = instruction->operand; at != NULL; at = at->next)
    if (!reads_only_bound_columns (at))
      return FALSE;
  return instruction->kind != GST_ROW_NODE_COLUMN ||
      instruction->column != GST_ROW_NO_COLUMN;
}

static gboolean
may_be_true (const Pruning *self, const GstRowInstruction *test)
{
  const GstRowValue *value;

  if (!reads_only_bound_columns (test))
    return TRUE;
  gst_row_evaluation_start (self->evaluation, self->bounds, 1, 1, NULL);
  value = gst_row_evaluation_run (self->evaluation, self->what, test);
  return value == NULL || (!value->is_null && value->is_true);
}

static gboolean
may_pass (const Pruning *self, const GstRowInstruction *test)
{
  const GstRowInstruction *operand = test->operand;

  if (self->is_exact && test->kind != GST_ROW_NODE_AND && test->kind != GST_ROW_NODE_OR)
    return may_be_true (self, test);
  switch (test->kind) {
    case GST_ROW_NODE_AND:
      while (operand != NULL && may_pass (self, operand))
        operand = operand->next;
      return operand == NULL;
    case GST_ROW_NODE_OR:
      while (operand != NULL && !may_pass (self, operand))
        operand = operand->next;
      return operand != NULL;
    case GST_ROW_NODE_IN:
      do
        operand = operand->next;
      while (operand != NULL &&
          !may_compare (self, test->operand, GST_ROW_NODE_EQUAL, operand));
      return operand != NULL;
    case GST_ROW_NODE_EQUAL:
    case GST_ROW_NODE_LESS ... GST_ROW_NODE_GREATER_OR_EQUAL:
      return may_compare (self, operand, test->kind, operand->next);
    default:
      return TRUE;
  }
}

gboolean
gst_row_condition_may_pass (
    GstRowCondition *self, const GstRowRecord *bounds, guint n_bounds)
{
  const GstRowEvaluable what = self->evaluator->compiled;
  g_auto (GstRowEvaluation) evaluation;

  gst_row_evaluation_init (&evaluation, TRUE);
  return what.program == NULL ||
      may_pass (
          &(Pruning){ &evaluation, what, bounds, n_bounds == 1 }, what.program->root);
}
