/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Evaluates a condition's tree. Each node has one Value. A literal's is set beforehand,
 * and the others are overwritten for each row, so that no row allocates. */
#include "expr/condition.h"

#include "base/error.h"
#include "expr/expression.h"
#include "row/key-type.h"
#include "row/side.h"
#include "value/decimal.h"
#include "value/learned.h"
#include "value/value-order.h"

/* So many pairs of texts are also read as values. After those, only plain numbers of
 * different lengths are, so that ISO dates and codes cost nothing. */
#define MAX_EXAMINED 4096

/* The node's type says which member is valid. */
typedef struct {
  gboolean is_null;
  gboolean is_true;
  GstRowDecimal number;
  const char *bytes; /* a text, or the key of a date or timestamp */
  gsize size;
  GstRowSpelling spelling; /* of a text */
  guint convention;        /* of a column: the first node that reads it */
  char *literal;           /* owns @bytes for a literal */
} Value;

struct _GstRowCondition {
  GstRowExpression *expression;
  Value *values;
  GstRowNotation notation; /* of quoted literals */
  GstRowNotation side_notations[2];
  GstRowWarnings warnings;
  GstRowLearned *learned; /* with a column for each node */
  guint n_sides;
  GstRowSchema *schemas[2];
  char *inputs[2];
  const GstRowRecord *const *records;

  /* Scratch space for the two operands of a comparison. Two of each are enough, since no
   * operator gives a text or a date, so such comparisons never nest. */
  GstRowBlock *unescaped[2];
  GstRowBlock *keys[2];
};

/* How numeric literals and typed columns are written, whatever the properties say. */
static const GstRowNotation standard = { .decimal_mark = GST_ROW_DECIMAL_MARK_POINT };

static const Value *evaluate (
    GstRowCondition *self, const GstRowNode *node, guint block, GError **error);

static gboolean
is_word (GstRowCell cell, const char *word)
{
  return (cell.size == 1 || cell.size == strlen (word)) &&
      g_ascii_strncasecmp (cell.bytes, word, cell.size) == 0;
}

static gboolean
read_boolean (Value *value, GstRowCell cell, GError **error)
{
  g_autofree char *quoted = NULL;

  value->is_true = is_word (cell, "true");
  if (value->is_true || is_word (cell, "false"))
    return TRUE;
  quoted = gst_row_cell_describe (cell);
  return gst_row_fail (error, VALUE,
      "%s is not true or false.\nCompare the column with a value, as in total > 0.",
      quoted);
}

static gboolean
read_date_time (Value *value, GstRowNodeType type, GstRowCell cell,
    const GstRowNotation *notation, GstRowConvention *column, GstRowBlock **key,
    GError **error)
{
  GstRowKeyType key_type =
      type == GST_ROW_NODE_TYPE_DATE ? GST_ROW_KEY_TYPE_DATE : GST_ROW_KEY_TYPE_TIMESTAMP;

  (*key)->size = 0;
  if (!gst_row_value_append_key (key_type, cell, notation, column, key, error))
    return FALSE;
  value->bytes = (*key)->data;
  value->size = (*key)->size;
  return TRUE;
}

static const GstRowNotation *
get_notation (const GstRowCondition *self, const GstRowNode *node)
{
  if (node->kind == GST_ROW_NODE_NUMBER || node->column_type > GST_ROW_COLUMN_TYPE_TEXT)
    return &standard;
  return node->kind == GST_ROW_NODE_COLUMN ? &self->side_notations[node->side]
                                           : &self->notation;
}

/* Reads @cell, which has no escapes, as a type other than text. */
static gboolean
read_typed (GstRowCondition *self, const GstRowNode *node, GstRowCell cell, guint block,
    GError **error)
{
  Value *value = &self->values[node->index];
  const GstRowNotation *notation = get_notation (self, node);
  GstRowConvention *column = node->kind == GST_ROW_NODE_COLUMN
      ? &self->learned->columns[value->convention]
      : NULL;

  cell = gst_row_cell_trim (cell);
  value->is_null = cell.size == 0;
  if (value->is_null)
    return TRUE;
  if (node->type == GST_ROW_NODE_TYPE_NUMBER)
    return gst_row_decimal_parse (&value->number, cell, notation, column, error);
  if (node->type == GST_ROW_NODE_TYPE_BOOLEAN)
    return read_boolean (value, cell, error);
  return read_date_time (
      value, node->type, cell, notation, column, &self->keys[block], error);
}

static gboolean
name_column (const GstRowCondition *self, const GstRowNode *node, GError **error)
{
  gst_row_error_name_column (error, node->text);
  return self->n_sides > 1 &&
      gst_row_error_prepend (error, "%s ", gst_row_side_name (node->side));
}

static inline gboolean
read_column (GstRowCondition *self, const GstRowNode *node, guint block, GError **error)
{
  Value *value = &self->values[node->index];
  GstRowCell cell =
      gst_row_cell_plain (gst_row_record_cell (self->records[node->side], node->column),
          &self->unescaped[block]);

  if (node->type != GST_ROW_NODE_TYPE_TEXT)
    return read_typed (self, node, cell, block, error) || name_column (self, node, error);

  value->is_null = gst_row_cell_is_null (cell);
  value->bytes = cell.bytes;
  value->size = cell.size;
  value->spelling = cell.spelling;
  return TRUE;
}

static gboolean
calculate (GstRowCondition *self, const GstRowNode *node, const Value *a, const Value *b,
    GError **error)
{
  Value *value = &self->values[node->index];

  switch (node->kind) {
    case GST_ROW_NODE_ADD:
      return gst_row_decimal_add (&value->number, &a->number, &b->number, error);
    case GST_ROW_NODE_SUBTRACT:
      return gst_row_decimal_subtract (&value->number, &a->number, &b->number, error);
    case GST_ROW_NODE_MULTIPLY:
      return gst_row_decimal_multiply (&value->number, &a->number, &b->number, error);
    default:
      value->is_null = b->number.kind == GST_ROW_NUMBER_ZERO;
      return value->is_null ||
          gst_row_decimal_divide (&value->number, &a->number, &b->number, error);
  }
}

static int
compare (GstRowNodeType type, const Value *a, const Value *b)
{
  int order;

  if (type == GST_ROW_NODE_TYPE_NUMBER)
    return gst_row_decimal_compare (&a->number, &b->number);
  if (type == GST_ROW_NODE_TYPE_BOOLEAN)
    return a->is_true - b->is_true;
  order = memcmp (a->bytes, b->bytes, MIN (a->size, b->size));
  return order != 0 ? order : (a->size > b->size) - (a->size < b->size);
}

static gboolean
holds (GstRowNodeKind comparison, int order)
{
  switch (comparison) {
    case GST_ROW_NODE_EQUAL:
      return order == 0;
    case GST_ROW_NODE_NOT_EQUAL:
      return order != 0;
    case GST_ROW_NODE_LESS:
      return order < 0;
    case GST_ROW_NODE_LESS_OR_EQUAL:
      return order <= 0;
    case GST_ROW_NODE_GREATER:
      return order > 0;
    default:
      return order >= 0;
  }
}

/* Texts */

static inline GstRowCell
get_text (const Value *value)
{
  return (GstRowCell){ value->bytes, value->size, value->spelling };
}

static inline gboolean
is_json_number (const GstRowNode *node, const Value *value)
{
  return value->spelling == GST_ROW_SPELLING_JSON &&
      node->column_type == GST_ROW_COLUMN_TYPE_UNTYPED &&
      strchr ("tf[{", *value->bytes) == NULL;
}

static gboolean
compare_json_numbers (GstRowCondition *self, const GstRowNode *node, GError **error)
{
  Value *a = &self->values[node->operand->index],
        *b = &self->values[node->operand->next->index];

  if (!gst_row_decimal_parse (&a->number, get_text (a), &standard, NULL, error))
    return name_column (self, node->operand, error);
  if (!gst_row_decimal_parse (&b->number, get_text (b), &standard, NULL, error))
    return name_column (self, node->operand->next, error);
  self->values[node->index].is_true =
      holds (node->kind, gst_row_decimal_compare (&a->number, &b->number));
  return TRUE;
}

static void
warn_of_text_order (GstRowCondition *self, const GstRowCell cells[2], GstRowKeyType type)
{
  g_autofree char *first = gst_row_cell_describe (cells[0]);
  g_autofree char *second = gst_row_cell_describe (cells[1]);
  const char *name = gst_row_key_type_get_name (type);

  gst_row_warn (&self->warnings,
      "{%s} compares %s and %s as text, and as %ss they order differently.\n"
      "Put %s() around a column to compare %ss.",
      self->expression->lexer->property, first, second, name, name, name);
  self->learned->has_warned = TRUE;
}

/* Warns if the comparison @node, of two texts, would go the other way for their values.
 */
static void
examine_order (
    GstRowCondition *self, const GstRowNode *node, const Value *a, const Value *b)
{
  const GstRowNode *first = node->operand, *second = first->next;
  const GstRowCell cells[2] = { get_text (a), get_text (b) };
  GstRowKeyType type;
  int order;

  if (first->column_type != GST_ROW_COLUMN_TYPE_UNTYPED ||
      second->column_type != GST_ROW_COLUMN_TYPE_UNTYPED)
    return;
  self->learned->n_examined += self->learned->n_examined < MAX_EXAMINED;
  type = gst_row_value_guess_order (cells,
      (const GstRowNotation *[]){
          get_notation (self, first), get_notation (self, second) },
      &self->keys[0], &order);
  if (type != GST_ROW_KEY_TYPE_TEXT &&
      holds (node->kind, order) != self->values[node->index].is_true)
    warn_of_text_order (self, cells, type);
}

static inline gboolean
is_all_number (const Value *value)
{
  for (gsize i = 0; i < value->size; i++)
    if (!gst_row_is_digit (value->bytes[i]) && value->bytes[i] != '.' &&
        value->bytes[i] != ',' && (i > 0 || value->bytes[i] != '-'))
      return FALSE;
  return TRUE;
}

static inline gboolean
compare_texts (GstRowCondition *self, const GstRowNode *node, const Value *a,
    const Value *b, GError **error)
{
  if (is_json_number (node->operand, a) && is_json_number (node->operand->next, b))
    return compare_json_numbers (self, node, error);

  self->values[node->index].is_true =
      holds (node->kind, compare (GST_ROW_NODE_TYPE_TEXT, a, b));
  if (node->kind >= GST_ROW_NODE_LESS && !self->learned->has_warned &&
      (self->learned->n_examined < MAX_EXAMINED ||
          (a->size != b->size && is_all_number (a) && is_all_number (b))) &&
      gst_row_starts_like_value (a->bytes, a->size) &&
      gst_row_starts_like_value (b->bytes, b->size))
    examine_order (self, node, a, b);
  return TRUE;
}

/* Operators */

static gboolean
evaluate_pair (GstRowCondition *self, const GstRowNode *node, GError **error)
{
  Value *value = &self->values[node->index];
  const Value *a = evaluate (self, node->operand, 0, error);
  const Value *b = a != NULL ? evaluate (self, node->operand->next, 1, error) : NULL;

  if (b == NULL)
    return FALSE;
  value->is_null = a->is_null || b->is_null;
  if (value->is_null)
    return TRUE;

  if (node->operand->type == GST_ROW_NODE_TYPE_TEXT)
    return compare_texts (self, node, a, b, error);
  if (node->type != GST_ROW_NODE_TYPE_NUMBER) {
    value->is_true = holds (node->kind, compare (node->operand->type, a, b));
  } else if (!calculate (self, node, a, b, error)) {
    return gst_row_error_prepend (error, "{%s}: ", self->expression->lexer->property);
  }
  return TRUE;
}

/* AND and OR. Stops at the first operand that decides the result, so that an earlier test
 * can guard against an error in a later one. */
static gboolean
evaluate_list (GstRowCondition *self, const GstRowNode *node, GError **error)
{
  Value *value = &self->values[node->index];
  gboolean decisive = node->kind == GST_ROW_NODE_OR;

  value->is_null = FALSE;
  value->is_true = !decisive;
  for (const GstRowNode *operand = node->operand; operand; operand = operand->next) {
    const Value *test = evaluate (self, operand, 0, error);

    if (test == NULL)
      return FALSE;
    if (test->is_null) {
      value->is_null = TRUE;
    } else if (test->is_true == decisive) {
      value->is_null = FALSE;
      value->is_true = decisive;
      break;
    }
  }
  return TRUE;
}

static gboolean
evaluate_single (GstRowCondition *self, const GstRowNode *node, GError **error)
{
  Value *value = &self->values[node->index];
  const Value *operand = evaluate (self, node->operand, 0, error);

  if (operand == NULL)
    return FALSE;
  value->is_null = node->kind == GST_ROW_NODE_NOT && operand->is_null;
  value->is_true = node->kind == GST_ROW_NODE_NOT ? !operand->is_true : operand->is_null;
  return TRUE;
}

/* NULL on an error. */
static const Value *
evaluate (GstRowCondition *self, const GstRowNode *node, guint block, GError **error)
{
  const Value *value = &self->values[node->index];

  switch (node->kind) {
    case GST_ROW_NODE_COLUMN:
      return read_column (self, node, block, error) ? value : NULL;
    case GST_ROW_NODE_AS_NUMBER:
    case GST_ROW_NODE_AS_DATE:
    case GST_ROW_NODE_AS_TIMESTAMP:
      return evaluate (self, node->operand, block, error);
    case GST_ROW_NODE_IS_NULL:
    case GST_ROW_NODE_NOT:
      return evaluate_single (self, node, error) ? value : NULL;
    case GST_ROW_NODE_AND:
    case GST_ROW_NODE_OR:
      return evaluate_list (self, node, error) ? value : NULL;
    default:
      return node->operand == NULL || evaluate_pair (self, node, error) ? value : NULL;
  }
}

/* Takes @failure. Drops the advice on correcting a cell, which does not fit a literal,
 * but keeps advice on decimal-mark and date-order. */
static gboolean
fail_literal (
    const GstRowCondition *self, const GstRowNode *node, GError *failure, GError **error)
{
  if (gst_row_error_has_reason (failure, GST_ROW_REASON_NOT_A_VALUE))
    gst_row_error_advise (&failure, NULL);
  g_propagate_error (error, failure);
  return gst_row_lexer_locate (self->expression->lexer, node->token, error);
}

static gboolean
read_literal (GstRowCondition *self, const GstRowNode *node, GError **error)
{
  Value *value = &self->values[node->index];
  GError *failure = NULL;
  GstRowCell cell = { .size = strlen (node->text), .spelling = GST_ROW_SPELLING_TEXT };

  value->is_null = node->kind == GST_ROW_NODE_NULL;
  value->bytes = node->text;
  value->size = cell.size;
  value->spelling = cell.spelling;
  if (value->is_null)
    return TRUE;

  /* The parsers may read a block's padding, so the text gets as much. */
  g_free (value->literal);
  value->literal = g_malloc0 (cell.size + GST_ROW_PADDING);
  value->bytes = cell.bytes = memcpy (value->literal, node->text, cell.size);
  if (node->type == GST_ROW_NODE_TYPE_TEXT)
    return TRUE;
  if (!read_typed (self, node, cell, 0, &failure))
    return fail_literal (self, node, failure, error);

  if (value->bytes != value->literal) {
    g_free (value->literal);
    value->bytes = value->literal = g_memdup2 (value->bytes, value->size);
  }
  return TRUE;
}

/* A literal's type, and so its value, may change with the columns' types. */
static gboolean
read_literals (GstRowCondition *self, GError **error)
{
  for (guint i = 0; i < self->expression->nodes->len; i++) {
    const GstRowNode *node = self->expression->nodes->pdata[i];

    if (node->operand == NULL && node->kind != GST_ROW_NODE_COLUMN &&
        !read_literal (self, node, error))
      return FALSE;
  }
  return TRUE;
}

GstRowCondition *
gst_row_condition_parse (const char *text, const char *property, guint n_sides,
    const GstRowNotation *notation, GError **error)
{
  GstRowExpression *expression =
      gst_row_expression_parse (text, property, n_sides, error);
  g_autoptr (GstRowCondition) self = NULL;

  if (expression == NULL)
    return NULL;

  self = g_new0 (GstRowCondition, 1);
  self->expression = expression;
  self->values = g_new0 (Value, expression->nodes->len);
  self->notation = self->side_notations[0] = self->side_notations[1] = *notation;
  self->learned = g_malloc0 (gst_row_learned_size (expression->nodes->len));
  self->n_sides = n_sides;
  for (guint i = 0; i < 2; i++) {
    self->unescaped[i] = gst_row_block_new (0);
    self->keys[i] = gst_row_block_new (0);
  }
  return read_literals (self, error) ? g_steal_pointer (&self) : NULL;
}

void
gst_row_condition_free (GstRowCondition *self)
{
  for (guint i = 0; i < self->expression->nodes->len; i++) {
    gst_row_decimal_clear (&self->values[i].number);
    g_free (self->values[i].literal);
  }
  for (guint i = 0; i < 2; i++) {
    g_clear_pointer (&self->schemas[i], gst_row_schema_unref);
    g_free (self->inputs[i]);
    gst_row_owner_unref (self->unescaped[i]);
    gst_row_owner_unref (self->keys[i]);
  }
  g_free (self->values);
  g_free (self->learned);
  gst_row_expression_free (self->expression);
  g_free (self);
}

void
gst_row_condition_set_notation (
    GstRowCondition *self, guint side, GstRowNotation notation)
{
  self->side_notations[side] = notation;
}

void
gst_row_condition_set_warnings (GstRowCondition *self, GstRowWarnings warnings)
{
  self->warnings = warnings;
}

/* A column has one convention, however often the condition names it. */
static void
share_conventions (GstRowCondition *self, guint side)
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
gst_row_condition_bind (GstRowCondition *self, guint side, GstRowSchema *schema,
    const char *input, GError **error)
{
  if (!gst_row_schema_replace (&self->schemas[side], schema))
    return TRUE;
  g_free (self->inputs[side]);
  self->inputs[side] = g_strdup (input);
  if (!gst_row_expression_bind (self->expression, side, schema, input, error))
    return FALSE;
  share_conventions (self, side);
  return read_literals (self, error);
}

gboolean
gst_row_condition_finish (GstRowCondition *self, guint side, GError **error)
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

gboolean
gst_row_condition_test (GstRowCondition *self, const GstRowRecord *const *records,
    gboolean *is_true, GError **error)
{
  const Value *value;

  self->records = records;
  value = evaluate (self, self->expression->root, 0, error);
  *is_true = value != NULL && !value->is_null && value->is_true;
  return value != NULL;
}
