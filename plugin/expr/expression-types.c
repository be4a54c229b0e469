/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Assigns types in two passes. From the leaves up, each node gets its own type. From the
 * root down, each is given the type to read it as, checks that this is possible, and
 * gives its operands theirs. Text can be read as any type, and any type as text. */
#include "expr/date-functions.h"

#define TEXT GST_ROW_NODE_TYPE_TEXT
#define NUMBER GST_ROW_NODE_TYPE_NUMBER
#define DATE GST_ROW_NODE_TYPE_DATE
#define TIMESTAMP GST_ROW_NODE_TYPE_TIMESTAMP
#define BOOLEAN GST_ROW_NODE_TYPE_BOOLEAN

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

static GstRowColumnType
find_column_type (const GstRowNode *self)
{
  switch (self->type) {
    case NUMBER:
      return self->kind == GST_ROW_NODE_LENGTH ||
              gst_row_node_kind_is_date_part (self->kind)
          ? GST_ROW_COLUMN_TYPE_INTEGER
          : GST_ROW_COLUMN_TYPE_DECIMAL;
    case DATE:
      return GST_ROW_COLUMN_TYPE_DATE;
    case TIMESTAMP:
      return self->has_zone ? GST_ROW_COLUMN_TYPE_TIMESTAMP_TZ
                            : GST_ROW_COLUMN_TYPE_TIMESTAMP;
    case BOOLEAN:
      return GST_ROW_COLUMN_TYPE_BOOLEAN;
    default:
      return self->kind == GST_ROW_NODE_AS_TEXT ? GST_ROW_COLUMN_TYPE_TEXT
                                                : GST_ROW_COLUMN_TYPE_UNTYPED;
  }
}

GstRowColumn
gst_row_node_describe (const GstRowNode *self, const char *name)
{
  return (GstRowColumn){ name, find_column_type (self),
    .traits = self->type == TEXT && self->empty_is_missing
        ? GST_ROW_TRAIT_EMPTY_IS_MISSING
        : 0 };
}

static gboolean
is_sum (const GstRowNode *node)
{
  return node->kind == GST_ROW_NODE_ADD || node->kind == GST_ROW_NODE_SUBTRACT;
}

/* The type in which @first and the operands after it compare. A timestamp against a date
 * counts as the date written, as it does in a key. */
static GstRowNodeType
find_common_type (const GstRowNode *first)
{
  GstRowNodeType type = TEXT, otherwise = TEXT;

  for (const GstRowNode *node = first; node != NULL; node = node->next) {
    if (node->may_be_time)
      otherwise = NUMBER;
    else if (type == TEXT || (type == TIMESTAMP && node->own_type == DATE))
      type = node->own_type;
  }
  return type != TEXT ? type : otherwise;
}

/* Whether the operand at @position is a test of a case, and so not among its results. */
static gboolean
is_case_test (const GstRowNode *node, const GstRowNode *operand, guint position)
{
  return node->kind == GST_ROW_NODE_CASE && position % 2 == 0 && operand->next != NULL;
}

/* A type that holds each of the results. */
static GstRowNodeType
find_choice_type (const GstRowNode *node)
{
  GstRowNodeType type = TEXT, otherwise = TEXT;
  guint position = 0;

  for (const GstRowNode *operand = node->operand; operand; operand = operand->next) {
    if (is_case_test (node, operand, position++))
      continue;
    if (operand->may_be_time)
      otherwise = NUMBER;
    else if (type == TEXT || (type == DATE && operand->own_type == TIMESTAMP))
      type = operand->own_type;
  }
  return type != TEXT ? type : otherwise;
}

static GstRowUnit
find_choice_unit (const GstRowNode *node)
{
  GstRowUnit unit = GST_ROW_UNIT_NONE;

  for (const GstRowNode *operand = node->operand; operand; operand = operand->next)
    unit = MAX (unit, operand->unit);
  return unit;
}

/* The type of a sum, and those to read its two operands as. */
static GstRowNodeType
find_sum_types (const GstRowNode *node, GstRowNodeType types[2])
{
  const GstRowNode *operands[] = { node->operand, node->operand->next };
  gboolean subtracts = node->kind == GST_ROW_NODE_SUBTRACT;
  GstRowNodeType common = find_common_type (node->operand);

  g_assert (operands[1] != NULL);
  types[0] = types[1] = NUMBER;
  if (subtracts && gst_row_node_type_is_time (common) &&
      (operands[1]->own_type != NUMBER || operands[1]->may_be_time)) {
    types[0] = types[1] = common;
    return NUMBER;
  }
  for (guint i = 0; i < (subtracts ? 1 : 2); i++) {
    gboolean is_time = gst_row_node_type_is_time (operands[i]->own_type);

    if (operands[!i]->unit == GST_ROW_UNIT_SECONDS &&
        (is_time || operands[i]->own_type == TEXT || operands[i]->may_be_time))
      return types[i] = TIMESTAMP;
    if (is_time)
      return types[i] = operands[i]->own_type;
  }
  return NUMBER;
}

static void
infer_sum (GstRowNode *node)
{
  const GstRowNode *first = node->operand, *second = first->next;
  GstRowNodeType types[2];

  node->own_type = find_sum_types (node, types);
  if (node->own_type != NUMBER)
    return;
  node->unit = types[0] == DATE ? GST_ROW_UNIT_DAYS : MAX (first->unit, second->unit);
  node->may_be_time = types[0] == NUMBER && second->own_type == NUMBER &&
      (first->own_type == TEXT || first->may_be_time);
}

static GstRowNodeType
find_own_type (const GstRowNode *node)
{
  switch (node->kind) {
    case GST_ROW_NODE_COLUMN:
      return get_column_type (node->source.type);
    case GST_ROW_NODE_STRING:
    case GST_ROW_NODE_NULL:
    case GST_ROW_NODE_CONCATENATE:
    case GST_ROW_NODE_AS_TEXT:
    case GST_ROW_NODE_LOWER:
    case GST_ROW_NODE_UPPER:
    case GST_ROW_NODE_TRIM:
    case GST_ROW_NODE_UNACCENT:
    case GST_ROW_NODE_SUBSTR:
    case GST_ROW_NODE_REPLACE:
    case GST_ROW_NODE_LPAD:
    case GST_ROW_NODE_SPLIT_PART:
    case GST_ROW_NODE_REGEXP_EXTRACT:
    case GST_ROW_NODE_REGEXP_REPLACE:
      return TEXT;
    case GST_ROW_NODE_NUMBER:
    case GST_ROW_NODE_AS_NUMBER:
    case GST_ROW_NODE_MULTIPLY:
    case GST_ROW_NODE_DIVIDE:
    case GST_ROW_NODE_LENGTH:
    case GST_ROW_NODE_ABS:
    case GST_ROW_NODE_ROUND:
    case GST_ROW_NODE_DURATION:
    case GST_ROW_NODE_YEAR ... GST_ROW_NODE_DAY:
      return NUMBER;
    case GST_ROW_NODE_AS_DATE:
      return DATE;
    case GST_ROW_NODE_AS_TIMESTAMP:
      return TIMESTAMP;
    case GST_ROW_NODE_COALESCE:
      return find_common_type (node->operand);
    case GST_ROW_NODE_CASE ... GST_ROW_NODE_GREATEST:
      return find_choice_type (node);
    case GST_ROW_NODE_DATE_TRUNC:
      return gst_row_time_unit_get_type (gst_row_time_unit_find (node->operand));
    default:
      return BOOLEAN;
  }
}

static GstRowUnit
find_unit (const GstRowNode *node)
{
  const GstRowNode *first = node->operand;

  switch (node->kind) {
    case GST_ROW_NODE_DURATION:
      return GST_ROW_UNIT_SECONDS;
    case GST_ROW_NODE_ABS:
    case GST_ROW_NODE_ROUND:
    case GST_ROW_NODE_COALESCE:
      return first->unit;
    case GST_ROW_NODE_CASE ... GST_ROW_NODE_GREATEST:
      return find_choice_unit (node);
    case GST_ROW_NODE_MULTIPLY:
      return first->unit == GST_ROW_UNIT_SECONDS ||
              first->next->unit == GST_ROW_UNIT_SECONDS
          ? GST_ROW_UNIT_SECONDS
          : GST_ROW_UNIT_NONE;
    case GST_ROW_NODE_DIVIDE:
      return first->unit == GST_ROW_UNIT_SECONDS && first->next->unit == GST_ROW_UNIT_NONE
          ? GST_ROW_UNIT_SECONDS
          : GST_ROW_UNIT_NONE;
    default:
      return GST_ROW_UNIT_NONE;
  }
}

/* Its operands have been inferred. */
static void
infer (GstRowNode *node)
{
  guint position = 0;

  node->own_type = find_own_type (node);
  node->unit = find_unit (node);
  node->may_be_time = FALSE;
  node->sides = 0;
  if (node->kind == GST_ROW_NODE_COLUMN)
    node->sides = node->side != GST_ROW_NO_SIDE ? 1U << node->side : GST_ROW_BOTH_SIDES;
  node->is_typed = node->kind == GST_ROW_NODE_AS_TEXT ||
      node->source.type != GST_ROW_COLUMN_TYPE_UNTYPED;
  node->empty_is_missing = (node->source.traits & GST_ROW_TRAIT_EMPTY_IS_MISSING) != 0;
  for (const GstRowNode *operand = node->operand; operand; operand = operand->next) {
    node->sides |= operand->sides;
    if (is_case_test (node, operand, position++))
      continue;
    node->is_typed |= operand->is_typed;
    node->empty_is_missing |= operand->empty_is_missing;
  }
  if (is_sum (node) && node->operand != NULL)
    infer_sum (node);
}

static GstRowNodeType
get_compared_type (const GstRowNode *node)
{
  GstRowNodeType type = find_common_type (node->operand);

  return type == TEXT && node->peer != NULL ? find_common_type (node->peer->operand)
                                            : type;
}

/* The type of the first operand, and that of the others. */
static void
find_operand_types (const GstRowNode *node, GstRowNodeType types[2])
{
  types[0] = types[1] = node->own_type;
  if (is_sum (node)) {
    if (!node->may_be_time)
      find_sum_types (node, types);
    else
      types[1] = NUMBER;
  } else if (node->kind == GST_ROW_NODE_IS_NULL) {
    types[0] = node->operand->own_type;
  } else if ((node->kind >= GST_ROW_NODE_EQUAL &&
                 node->kind <= GST_ROW_NODE_GREATER_OR_EQUAL) ||
      node->kind == GST_ROW_NODE_IN || node->kind == GST_ROW_NODE_DISTINCT) {
    types[0] = types[1] = get_compared_type (node);
  } else if (node->kind == GST_ROW_NODE_SUBSTR || node->kind == GST_ROW_NODE_LPAD) {
    types[1] = NUMBER;
  } else if (node->kind == GST_ROW_NODE_LENGTH || node->kind == GST_ROW_NODE_DURATION ||
      node->kind == GST_ROW_NODE_DATE_TRUNC) {
    types[0] = TEXT;
  } else if (gst_row_node_kind_tests_text (node->kind)) {
    types[0] = types[1] = TEXT;
  } else if (gst_row_node_kind_is_date_part (node->kind)) {
    types[0] = DATE;
  }
}

/* @types are those that find_operand_types() gives. */
static GstRowNodeType
pick_operand_type (const GstRowNode *node, const GstRowNode *operand, guint position,
    const GstRowNodeType types[2])
{
  if (is_case_test (node, operand, position))
    return BOOLEAN;
  if (position == 2 && node->kind == GST_ROW_NODE_LPAD)
    return TEXT;
  if (position == 2 && node->kind == GST_ROW_NODE_SPLIT_PART)
    return NUMBER;
  return types[position > 0];
}

static gboolean
fail_clash (const GstRowExpression *self, const GstRowNode *node, GError **error)
{
  g_autofree char *cause = g_strdup_printf (
      "expected %s, but this is %s", type_names[node->type], type_names[node->own_type]);
  const char *way_out = NULL;

  if (node->type == BOOLEAN)
    way_out = "Compare it with something, as in total > 0.";
  else if (node->type != NUMBER)
    way_out = "Put a date in quotes, as in '2025-03-31'.";
  return gst_row_lexer_fail (self->lexer, node->token, cause, way_out, error);
}

static gboolean
can_read_as (const GstRowNode *node, GstRowNodeType type)
{
  return node->own_type == type || node->own_type == TEXT || type == TEXT ||
      (gst_row_node_type_is_time (type) &&
          (node->may_be_time || gst_row_node_type_is_time (node->own_type)));
}

/* Whether the node has its operands read as its type, rather than convert its result. */
static gboolean
passes_type_on (const GstRowNode *node)
{
  if (node->may_be_time)
    return gst_row_node_type_is_time (node->type);
  return (node->kind == GST_ROW_NODE_COALESCE || gst_row_node_is_choice (node) ||
             gst_row_node_is_cast (node)) &&
      (node->own_type == TEXT || (node->own_type == TIMESTAMP && node->type == DATE));
}

static void
lend_type (const GstRowNode *operand, GstRowNode *column)
{
  while (gst_row_node_is_cast (operand))
    operand = operand->operand;
  if (operand->kind == GST_ROW_NODE_COLUMN && operand->side == column->side &&
      g_str_equal (operand->text, column->text))
    column->type = operand->type;
}

/* In "x is null or day <= x", a blank x is null to the comparison, and so must be to the
 * test. */
static void
type_null_tests (const GstRowNode *alternatives)
{
  const GstRowNode *comparison = NULL;

  for (const GstRowNode *test = alternatives->operand; test != NULL; test = test->next) {
    if (test->kind == GST_ROW_NODE_IS_NULL)
      continue;
    if (comparison != NULL || test->kind < GST_ROW_NODE_LESS ||
        test->kind > GST_ROW_NODE_GREATER_OR_EQUAL)
      return;
    comparison = test;
  }
  for (const GstRowNode *test = alternatives->operand; test != NULL && comparison != NULL;
       test = test->next) {
    if (test == comparison || test->operand->kind != GST_ROW_NODE_COLUMN ||
        test->operand->type != TEXT)
      continue;
    lend_type (comparison->operand, test->operand);
    lend_type (comparison->operand->next, test->operand);
  }
}

static gboolean
assign (
    const GstRowExpression *self, GstRowNode *node, GstRowNodeType type, GError **error)
{
  GstRowNodeType types[2];
  guint position = 0;

  node->type = type;
  node->has_zone =
      node->kind == GST_ROW_NODE_COLUMN && !gst_row_node_type_is_time (node->own_type);
  node->has_zone |=
      self->has_time_zone || node->source.type == GST_ROW_COLUMN_TYPE_TIMESTAMP_TZ;
  if (!can_read_as (node, type))
    return fail_clash (self, node, error);
  if (node->operand == NULL)
    return TRUE;
  if (passes_type_on (node))
    node->own_type = type;

  find_operand_types (node, types);
  for (GstRowNode *operand = node->operand; operand != NULL;
       operand = operand->next, position++) {
    GstRowNodeType wanted = pick_operand_type (node, operand, position, types);

    /* A cast overrules a column's own type. */
    if (gst_row_node_is_cast (node) && operand->kind == GST_ROW_NODE_COLUMN &&
        !can_read_as (operand, wanted))
      operand->own_type = TEXT;
    if (!assign (self, operand, wanted, error))
      return FALSE;
    if (node->own_type == BOOLEAN && operand->unit != node->operand->unit &&
        operand->unit != GST_ROW_UNIT_NONE && node->operand->unit != GST_ROW_UNIT_NONE)
      return gst_row_lexer_fail (self->lexer, node->token,
          "two dates differ by days, but a duration is in seconds",
          "Compare with a number of days, or subtract timestamps.", error);
    node->has_zone |= operand->has_zone && (wanted == TIMESTAMP || wanted == TEXT);
    node->has_zone |=
        wanted == TIMESTAMP && operand->own_type == TEXT && operand->operand != NULL;
  }
  if (node->kind == GST_ROW_NODE_OR)
    type_null_tests (node);
  return TRUE;
}

gboolean
gst_row_expression_assign_types (GstRowExpression *self, GError **error)
{
  self->has_types = TRUE;
  /* A node comes after its operands. */
  for (guint i = 0; i < self->nodes->len; i++) {
    GstRowNode *node = self->nodes->pdata[i];

    infer (node);
    if (is_sum (node) && (node->sides & ~self->bound_sides) != 0)
      self->has_types = FALSE;
  }
  if (!self->is_condition)
    return !self->has_types ||
        assign (self, self->root, self->is_number ? NUMBER : self->root->own_type, error);
  return (!self->has_types && can_read_as (self->root, BOOLEAN)) ||
      assign (self, self->root, BOOLEAN, error);
}

gboolean
gst_row_expression_bind (GstRowExpression *self, guint side, const GstRowSchema *schema,
    const char *input, GError **error)
{
  for (guint i = 0; i < self->nodes->len; i++) {
    GstRowNode *node = self->nodes->pdata[i];

    if (node->kind != GST_ROW_NODE_COLUMN || node->side != side)
      continue;
    if (!gst_row_field_resolve (
            schema, node->text, input, &node->column, &node->field, error))
      return FALSE;
    if (node->field != NULL)
      node->column = GST_ROW_NO_COLUMN;
    gst_row_node_set_source (node,
        node->field != NULL                     ? &node->field->column
            : node->column != GST_ROW_NO_COLUMN ? &schema->columns[node->column]
                                                : &(GstRowColumn){ 0 });
  }
  self->bound_sides |= 1U << side;
  return gst_row_expression_assign_types (self, error);
}
