/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A condition in SQL. Its columns and literals are read as keys are, which makes texts
 * compare by their bytes and numbers as exact decimals. */
#include "db/plan/plan.h"
#include "expr/condition.h"
#include "value/clues.h"
#include "value/time-zone.h"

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

static GstRowNotation
get_notation (const GstRowPlanJoin *join, const GstRowNode *node)
{
  if (node->kind == GST_ROW_NODE_COLUMN)
    return gst_row_join_options_get_key (join->options, node->side).notation;
  return node->kind != GST_ROW_NODE_NUMBER ? join->options->key.notation
                                           : (GstRowNotation){ 0 };
}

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
  GstRowKeyOptions options = { .empty_keys = GST_ROW_BLANK_KEYS_MATCH,
    .notation = get_notation (join, node) };

  if (node->type == GST_ROW_NODE_TYPE_BOOLEAN)
    return gst_row_plan_sql (plan, "(%s = 'true')",
        gst_row_plan_keep (plan, gst_row_db_spell (plan->db, value, column)));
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

static gboolean
is_ordering (const GstRowNode *node)
{
  return node->kind >= GST_ROW_NODE_LESS && node->kind <= GST_ROW_NODE_GREATER_OR_EQUAL;
}

static gboolean
may_be_blank (const GstRowNode *node)
{
  return node->empty_is_missing && node->type == GST_ROW_NODE_TYPE_TEXT;
}

/* As write_node(), but null for a missing value. */
static const char *
write_unless_blank (GstRowPlanJoin *join, const GstRowNode *node)
{
  const char *sql = write_node (join, node);

  return may_be_blank (node) ? gst_row_plan_sql (join->plan, "nullIf(%s, '')", sql) : sql;
}

/* = or <>, of the operand @first, whose SQL is @a, and @second. It is null for two
 * blanks, unless one is a constant. */
static const char *
write_equality (GstRowPlanJoin *join, GstRowNodeKind kind, const GstRowNode *first,
    const char *a, const GstRowNode *second)
{
  GstRowPlan *plan = join->plan;
  const char *b = write_node (join, second), *is_equal;

  if (first->sides == 0 || second->sides == 0 ||
      !(may_be_blank (first) || may_be_blank (second)))
    return combine (plan, kind, a, b);
  is_equal = combine (plan, GST_ROW_NODE_AND, combine (plan, GST_ROW_NODE_EQUAL, a, b),
      gst_row_plan_sql (plan, "(nullIf(%s, '') = %s)", a, a));
  return kind == GST_ROW_NODE_EQUAL ? is_equal
                                    : combine (plan, GST_ROW_NODE_NOT, is_equal, NULL);
}

static const char *
write_operation (GstRowPlanJoin *join, const GstRowNode *node)
{
  const GstRowNode *first = node->operand;
  const char *sql;

  if (node->kind == GST_ROW_NODE_EQUAL || node->kind == GST_ROW_NODE_NOT_EQUAL)
    return write_equality (
        join, node->kind, first, write_node (join, first), first->next);
  sql = write_unless_blank (join, first);
  if (node->kind == GST_ROW_NODE_IS_NULL)
    return gst_row_plan_sql (join->plan, "(%s IS NULL)", sql);
  if (node->kind == GST_ROW_NODE_NOT)
    return combine (join->plan, node->kind, sql, NULL);
  for (const GstRowNode *next = first->next; next != NULL; next = next->next)
    sql = combine (join->plan, node->kind, sql, write_unless_blank (join, next));
  return sql;
}

static const char *
write_in (GstRowPlanJoin *join, const GstRowNode *node)
{
  const char *value = write_node (join, node->operand), *sql = NULL;

  for (const GstRowNode *item = node->operand->next; item != NULL; item = item->next) {
    const char *test =
        write_equality (join, GST_ROW_NODE_EQUAL, node->operand, value, item);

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

static guint
find_literal_clues (const GstRowNode *node)
{
  g_autoptr (GstRowBlock) text = gst_row_block_new (0);

  if (node->kind != GST_ROW_NODE_STRING)
    return 0;
  gst_row_block_append (&text, node->text, strlen (node->text));
  return gst_row_cell_find_clues (
      gst_row_cell_trim ((GstRowCell){ text->data, text->size, GST_ROW_SPELLING_TEXT }));
}

/* Whether @node and the operands after it may all be numbers or dates without a type. */
static gboolean
may_be_untyped_values (const GstRowNode *node)
{
  for (; node != NULL; node = node->next)
    if (node->type != GST_ROW_NODE_TYPE_TEXT || node->is_typed ||
        (node->kind != GST_ROW_NODE_COLUMN &&
            !(find_literal_clues (node) & GST_ROW_VALUE_CLUES)))
      return FALSE;
  return TRUE;
}

/* What keeps the server from giving the value of @node, or NULL. */
static const char *
find_obstacle (const GstRowPlan *plan, const GstRowNode *node)
{
  gboolean is_column = node->kind == GST_ROW_NODE_COLUMN;

  if (node->field != NULL)
    return "a field within JSON";
  if (node->kind > GST_ROW_NODE_IN)
    return "a function, case, like, || or is distinct from, for which it has its own rules";
  if ((node->kind == GST_ROW_NODE_ADD || node->kind == GST_ROW_NODE_SUBTRACT) &&
      (node->operand->type != GST_ROW_NODE_TYPE_NUMBER ||
          node->operand->next->type != GST_ROW_NODE_TYPE_NUMBER))
    return "arithmetic on dates or timestamps";
  if (node->operand != NULL && node->type != node->own_type)
    return "a date that is read as a timestamp";
  if (is_ordering (node) && may_be_untyped_values (node->operand))
    return "the order of values without a type, which number() or date() would give them";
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

/* For a comparison of timestamps. A constant day starts in the zone of the time that it
 * meets, which for a typed column is the server's. */
static gboolean
check_zones (const GstRowPlanJoin *join, const GstRowNode *comparison, GError **error)
{
  GstRowPlan *plan = join->plan;
  guint all_forms = 0, text_forms = 0, day_forms = 0;

  for (const GstRowNode *operand = comparison->operand; operand;
       operand = operand->next) {
    const GstRowNode *node = operand;
    guint clues, forms;

    while (gst_row_node_is_cast (node))
      node = node->operand;
    clues = find_literal_clues (node);
    forms = (clues & GST_ROW_CLUE_ZONED ? GST_ROW_TIME_FORM_ZONED : 0) |
        (clues & GST_ROW_CLUE_ZONELESS ? GST_ROW_TIME_FORM_ZONELESS : 0);
    if (node->kind == GST_ROW_NODE_COLUMN
            ? !gst_row_plan_find_time_forms (plan,
                  (GstRowSource){ node->side, node->column }, get_notation (join, node),
                  &forms, error)
            : !gst_row_plan_apply_zone (plan, get_notation (join, node), &forms, error))
      return FALSE;
    if (node->kind == GST_ROW_NODE_STRING && forms == GST_ROW_TIME_FORM_ZONELESS &&
        strchr (node->text, ':') == NULL) {
      day_forms = forms;
      continue;
    }
    all_forms |= forms;
    if (node->source.type <= GST_ROW_COLUMN_TYPE_TEXT)
      text_forms |= forms;
  }
  return !(gst_row_time_forms_clash (all_forms) ||
             gst_row_time_forms_clash (text_forms | day_forms)) ||
      gst_row_plan_decline_zones (plan, error);
}

static gboolean
check_notation (const GstRowPlanJoin *join, const GstRowNode *node, GError **error)
{
  GstRowNotation notation = get_notation (join, node);

  if (node->kind == GST_ROW_NODE_COLUMN && node->type == GST_ROW_NODE_TYPE_NUMBER)
    return gst_row_plan_check_decimal_mark (
        join->plan, (GstRowSource){ node->side, node->column }, &notation, error);
  return node->kind < GST_ROW_NODE_EQUAL ||
      node->operand->type != GST_ROW_NODE_TYPE_TIMESTAMP ||
      check_zones (join, node, error);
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
  for (guint i = 0; i < expression->nodes->len; i++)
    if (!check_notation (join, expression->nodes->pdata[i], error))
      return FALSE;
  join->condition = write_node (join, expression->root);
  return TRUE;
}
