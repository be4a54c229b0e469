/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A condition in SQL. Its columns and literals are read as keys are, which makes texts
 * compare by their bytes and numbers as exact decimals. */
#include "db/plan/plan.h"
#include "expr/condition.h"

#define TRUE_SQL "(1 = 1)"
#define FALSE_SQL "(1 = 0)"

static const char *const operators[] = {
  [GST_ROW_NODE_ADD] = "+",
  [GST_ROW_NODE_SUBTRACT] = "-",
  [GST_ROW_NODE_MULTIPLY] = "*",
  [GST_ROW_NODE_EQUAL] = "=",
  [GST_ROW_NODE_NOT_EQUAL] = "<>",
  [GST_ROW_NODE_LESS] = "<",
  [GST_ROW_NODE_LESS_OR_EQUAL] = "<=",
  [GST_ROW_NODE_GREATER] = ">",
  [GST_ROW_NODE_GREATER_OR_EQUAL] = ">=",
  [GST_ROW_NODE_AND] = "AND",
  [GST_ROW_NODE_OR] = "OR",
};

static const char *
read_as (const GstRowPlanJoin *join, const GstRowNode *node, const char *value,
    const GstRowColumn *column)
{
  static const GstRowKeyType types[] = {
    [GST_ROW_NODE_TYPE_TEXT] = GST_ROW_KEY_TYPE_TEXT,
    [GST_ROW_NODE_TYPE_NUMBER] = GST_ROW_KEY_TYPE_NUMBER,
    [GST_ROW_NODE_TYPE_DATE] = GST_ROW_KEY_TYPE_DATE,
    [GST_ROW_NODE_TYPE_TIMESTAMP] = GST_ROW_KEY_TYPE_TIMESTAMP,
  };
  GstRowPlan *plan = join->plan;
  GstRowKeyOptions options = { 0 };

  if (node->type == GST_ROW_NODE_TYPE_BOOLEAN)
    return gst_row_plan_sql (plan, "(%s = 'true')",
        gst_row_plan_keep (plan, gst_row_db_spell (plan->db, value, column)));
  if (node->kind == GST_ROW_NODE_COLUMN)
    options.notation = gst_row_join_options_get_key (join->options, node->side).notation;
  else if (node->kind != GST_ROW_NODE_NUMBER)
    options.notation = join->options->key.notation;
  return gst_row_plan_write_key (plan, value, column, types[node->type], &options);
}

static const char *
write_column (GstRowPlanJoin *join, const GstRowNode *node)
{
  GstRowPlan *plan = join->plan;
  GstRowSource source = { node->side, node->column };
  const char *alias = gst_row_plan_alias (plan, "c", node->index);
  const char *value = read_as (join, node, gst_row_plan_name_column (plan, source),
      gst_row_plan_get_column (plan, source));
  GstRowPlanSide *side = &join->sides[node->side];

  gst_row_plan_list_add (plan, &side->list, value, alias);
  g_ptr_array_add (side->operands, (char *) alias);
  g_ptr_array_add (side->operand_values, (char *) value);
  return alias;
}

static const char *
write_literal (const GstRowPlanJoin *join, const GstRowNode *node)
{
  static const GstRowColumn text = { 0 };
  GstRowPlan *plan = join->plan;
  g_autofree char *type = plan->db->klass->dialect->name_type (&text);
  g_autofree char *value = node->kind == GST_ROW_NODE_NULL
      ? g_strdup ("NULL")
      : gst_row_db_quote_text (plan->db, node->text);

  return read_as (join, node, plan->planner->convert (plan, value, NULL, type), &text);
}

static const char *write_node (GstRowPlanJoin *join, const GstRowNode *node);

static const char *
combine (GstRowPlan *plan, GstRowNodeKind kind, const char *a, const char *b)
{
  if (plan->planner->write_logic != NULL && (b == NULL || kind >= GST_ROW_NODE_AND))
    return plan->planner->write_logic (plan, kind, a, b);
  return b == NULL ? gst_row_plan_sql (plan, "(NOT %s)", a)
                   : gst_row_plan_sql (plan, "(%s %s %s)", a, operators[kind], b);
}

static const char *
write_operation (GstRowPlanJoin *join, const GstRowNode *node)
{
  const char *sql = write_node (join, node->operand);

  if (node->kind == GST_ROW_NODE_IS_NULL)
    return gst_row_plan_sql (join->plan, "(%s IS NULL)", sql);
  if (node->kind == GST_ROW_NODE_NOT)
    return combine (join->plan, node->kind, sql, NULL);
  for (const GstRowNode *next = node->operand->next; next != NULL; next = next->next)
    sql = combine (join->plan, node->kind, sql, write_node (join, next));
  return sql;
}

static const char *
write_in (GstRowPlanJoin *join, const GstRowNode *node)
{
  const char *value = write_node (join, node->operand), *sql = NULL;

  for (const GstRowNode *item = node->operand->next; item != NULL; item = item->next) {
    const char *test =
        combine (join->plan, GST_ROW_NODE_EQUAL, value, write_node (join, item));

    sql = sql != NULL ? combine (join->plan, GST_ROW_NODE_OR, sql, test) : test;
  }
  return sql;
}

static const char *
write_node (GstRowPlanJoin *join, const GstRowNode *node)
{
  switch (node->kind) {
    case GST_ROW_NODE_COLUMN:
      return write_column (join, node);
    case GST_ROW_NODE_IN:
      return write_in (join, node);
    case GST_ROW_NODE_TRUE:
      return TRUE_SQL;
    case GST_ROW_NODE_FALSE:
      return FALSE_SQL;
    case GST_ROW_NODE_NULL:
    case GST_ROW_NODE_STRING:
    case GST_ROW_NODE_NUMBER:
      return write_literal (join, node);
    default:
      return write_operation (join, node);
  }
}

/* What keeps the server from giving the value of @node, or NULL. */
static const char *
find_obstacle (const GstRowPlan *plan, const GstRowNode *node)
{
  gboolean is_column = node->kind == GST_ROW_NODE_COLUMN;

  if (node->kind > GST_ROW_NODE_IN)
    return "a function, || or is distinct from, for which it has its own rules";
  if ((node->kind == GST_ROW_NODE_ADD || node->kind == GST_ROW_NODE_SUBTRACT) &&
      (node->operand->type != GST_ROW_NODE_TYPE_NUMBER ||
          node->operand->next->type != GST_ROW_NODE_TYPE_NUMBER))
    return "arithmetic on dates or timestamps";
  if (node->operand != NULL && node->type != node->own_type)
    return "a date that is read as a timestamp";
  if (node->kind == GST_ROW_NODE_DIVIDE)
    return "a division, which it rounds in its own way";
  if (node->kind == GST_ROW_NODE_MULTIPLY && !plan->planner->multiplies)
    return "a multiplication, which could overflow";
  if (node->type == GST_ROW_NODE_TYPE_BOOLEAN &&
      (node->kind == GST_ROW_NODE_STRING ||
          (is_column && node->source.type != GST_ROW_COLUMN_TYPE_BOOLEAN)))
    return "a text that is read as true or false";
  if (is_column && node->type == GST_ROW_NODE_TYPE_TIMESTAMP &&
      gst_row_column_has_nanoseconds (
          gst_row_plan_get_column (plan, (GstRowSource){ node->side, node->column })))
    return "a condition on nanoseconds";
  return NULL;
}

/* The evaluator is there for its errors, as about a literal that is no date. */
static GstRowExpression *
parse (const GstRowPlanJoin *join, GError **error)
{
  const char *text = join->options->condition;
  guint n_sides = join->plan->n_inputs;
  const char *property = n_sides == 1 ? "where" : "condition";
  g_autoptr (GstRowCondition) evaluator = gst_row_condition_parse (
      text, property, n_sides, &join->options->key.notation, error);
  g_autoptr (GstRowExpression) expression = evaluator != NULL
      ? gst_row_expression_parse (text, property, n_sides, error)
      : NULL;

  for (guint side = 0; expression != NULL && side < n_sides; side++) {
    const GstRowPlanInput *input = &join->plan->inputs[side];

    if (!gst_row_condition_bind (evaluator, side, input->schema, input->name, error) ||
        !gst_row_expression_bind (expression, side, input->schema, input->name, error))
      return NULL;
  }
  return g_steal_pointer (&expression);
}

gboolean
gst_row_plan_add_condition (GstRowPlanJoin *join, GError **error)
{
  g_autoptr (GstRowExpression) expression = parse (join, error);

  if (expression == NULL)
    return FALSE;
  for (guint i = 0; i < expression->nodes->len; i++) {
    const char *obstacle = find_obstacle (join->plan, expression->nodes->pdata[i]);

    if (obstacle != NULL)
      return gst_row_plan_decline (join->plan, obstacle, error);
  }
  join->condition = write_node (join, expression->root);
  return TRUE;
}
