/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What an evaluator does for each row. */
#include "base/error.h"
#include "expr/evaluator.h"
#include "expr/text-functions.h"
#include "row/key-type.h"
#include "row/side.h"
#include "value/date-write.h"
#include "value/json-number.h"
#include "value/value-order.h"

/* So many pairs of texts are also read as values. After those, only plain numbers of
 * different lengths are, so that ISO dates and codes cost nothing. */
#define MAX_EXAMINED 4096

/* How numeric literals and typed columns are written, whatever the properties say. */
static const GstRowNotation standard = { .decimal_mark = GST_ROW_DECIMAL_MARK_POINT };

static const GstRowValue *evaluate (
    GstRowEvaluator *self, const GstRowNode *node, GError **error);

static gboolean
is_word (GstRowCell cell, const char *word)
{
  return (cell.size == 1 || cell.size == strlen (word)) &&
      g_ascii_strncasecmp (cell.bytes, word, cell.size) == 0;
}

static gboolean
read_boolean (GstRowValue *value, GstRowCell cell, GError **error)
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
read_time (GstRowValue *value, GstRowNodeType type, GstRowCell cell,
    GstRowDateOrder order, GstRowConvention *column, GError **error)
{
  GstRowDateTime time;

  if (!gst_row_date_time_parse (&time, cell, order, column, error))
    return FALSE;
  value->time = time.day;
  value->text = GST_ROW_CELL_NULL;
  if (type == GST_ROW_NODE_TYPE_DATE)
    return TRUE;
  value->time = time.day * GST_ROW_SECONDS_A_DAY + time.second;
  if (time.fraction_size > 0)
    value->text =
        (GstRowCell){ time.fraction, time.fraction_size, GST_ROW_SPELLING_TEXT };
  return TRUE;
}

const GstRowNotation *
gst_row_evaluator_get_notation (const GstRowEvaluator *self, const GstRowNode *node)
{
  if (node->kind == GST_ROW_NODE_NUMBER || node->column_type > GST_ROW_COLUMN_TYPE_TEXT)
    return &standard;
  if (node->sides == 0 || node->sides == GST_ROW_BOTH_SIDES)
    return &self->notation;
  return &self->side_notations[node->sides >> 1];
}

/* Sets the node's value from @cell, which has no escapes and is written in @notation. */
static inline gboolean
read_cell (GstRowEvaluator *self, const GstRowNode *node, GstRowCell cell,
    const GstRowNotation *notation, GstRowConvention *column, GError **error)
{
  GstRowValue *value = &self->values[node->index];

  if (node->type == GST_ROW_NODE_TYPE_TEXT) {
    value->is_null = gst_row_cell_is_null (cell);
    value->text = cell;
    return TRUE;
  }
  cell = gst_row_cell_trim (cell);
  value->is_null = cell.size == 0;
  if (value->is_null)
    return TRUE;
  if (node->type == GST_ROW_NODE_TYPE_NUMBER)
    return gst_row_decimal_parse (&value->number, cell, notation, column, error);
  if (node->type == GST_ROW_NODE_TYPE_BOOLEAN)
    return read_boolean (value, cell, error);
  return read_time (value, node->type, cell, notation->date_order, column, error);
}

/* Says which node an error is about. Returns NULL. */
static const GstRowValue *
blame (GstRowEvaluator *self, const GstRowNode *node, GError **error)
{
  self->failed_sides = node->sides;
  if (node->kind != GST_ROW_NODE_COLUMN) {
    gst_row_error_prepend (error, "{%s}: ", self->expression->lexer->property);
    return NULL;
  }
  gst_row_error_name_column (error, node->text);
  if (self->expression->n_sides > 1 && node->twin == GST_ROW_NO_COLUMN)
    gst_row_error_prepend (error, "%s ", gst_row_side_name (node->side));
  return NULL;
}

static inline const GstRowValue *
read_column (GstRowEvaluator *self, const GstRowNode *node, GError **error)
{
  GstRowValue *value = &self->values[node->index];
  const GstRowRecord *record = self->records[node->side];
  GstRowCell cell = gst_row_record_cell (record, node->column);
  const GstRowNotation *notation = gst_row_evaluator_get_notation (self, node);
  GstRowConvention *column = &self->conventions[value->convention];

  if (G_UNLIKELY (node->twin != GST_ROW_NO_COLUMN) &&
      (cell.spelling == GST_ROW_SPELLING_ABSENT ||
          record->shape.form == GST_ROW_FORM_PADDING)) {
    cell = gst_row_record_cell (self->records[GST_ROW_RIGHT], node->twin);
    notation = notation != &standard ? &self->side_notations[GST_ROW_RIGHT] : notation;
    column = &value->twin_convention;
  }
  if (G_UNLIKELY (gst_row_cell_is_escaped (cell)))
    cell = gst_row_cell_plain (cell, gst_row_value_reuse_block (&value->made));
  return read_cell (self, node, cell, notation, column, error)
      ? value
      : blame (self, node, error);
}

/* Reads @made, which has the node's own type, as its type. Between a date and a
 * timestamp, a day is one in UTC. */
static const GstRowValue *
convert (GstRowEvaluator *self, const GstRowNode *node, const GstRowValue *made,
    GError **error)
{
  GstRowValue *value = &self->values[node->index];

  if (made->is_null)
    return made;
  value->is_null = FALSE;
  if (node->own_type == GST_ROW_NODE_TYPE_TEXT)
    return read_cell (self, node, made->text, gst_row_evaluator_get_notation (self, node),
               &self->conventions[node->index], error)
        ? value
        : blame (self, node, error);

  if (node->type == GST_ROW_NODE_TYPE_TEXT) {
    value->text =
        gst_row_value_write (made, node->own_type, node->has_zone, &value->written);
  } else {
    value->time = node->type == GST_ROW_NODE_TYPE_DATE
        ? gst_row_second_to_day (made->time)
        : made->time * GST_ROW_SECONDS_A_DAY;
    value->text = GST_ROW_CELL_NULL;
  }
  return value;
}

static inline int
compare (GstRowNodeType type, const GstRowValue *a, const GstRowValue *b)
{
  int order;

  if (type == GST_ROW_NODE_TYPE_NUMBER)
    return gst_row_decimal_compare (&a->number, &b->number);
  if (type == GST_ROW_NODE_TYPE_BOOLEAN)
    return a->is_true - b->is_true;
  if (type != GST_ROW_NODE_TYPE_TEXT && a->time != b->time)
    return a->time < b->time ? -1 : 1;
  order = memcmp (a->text.bytes, b->text.bytes, MIN (a->text.size, b->text.size));
  return order != 0 ? order
                    : (a->text.size > b->text.size) - (a->text.size < b->text.size);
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

static inline gboolean
is_json_number (const GstRowNode *node, const GstRowValue *value)
{
  return gst_row_cell_is_json_number (value->text) &&
      node->column_type == GST_ROW_COLUMN_TYPE_UNTYPED;
}

static gboolean
compare_json_numbers (GstRowEvaluator *self, const GstRowNode *const nodes[2],
    const GstRowValue *const values[2], int *order, GError **error)
{
  for (guint i = 0; i < 2; i++)
    if (!gst_row_decimal_parse (
            &self->json_numbers[i], values[i]->text, &standard, NULL, error))
      return blame (self, nodes[i], error) != NULL;
  *order = gst_row_decimal_compare (&self->json_numbers[0], &self->json_numbers[1]);
  return TRUE;
}

static void
warn_of_text_order (GstRowEvaluator *self, const GstRowCell cells[2], GstRowKeyType type)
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
examine_order (GstRowEvaluator *self, const GstRowNode *node, const GstRowValue *a,
    const GstRowValue *b)
{
  const GstRowNode *first = node->operand, *second = first->next;
  const GstRowCell cells[2] = { a->text, b->text };
  GstRowKeyType type;
  int order;

  if (first->column_type != GST_ROW_COLUMN_TYPE_UNTYPED ||
      second->column_type != GST_ROW_COLUMN_TYPE_UNTYPED)
    return;
  self->learned->n_examined += self->learned->n_examined < MAX_EXAMINED;
  type = gst_row_value_guess_order (cells,
      (const GstRowNotation *[]){ gst_row_evaluator_get_notation (self, first),
          gst_row_evaluator_get_notation (self, second) },
      &self->scratch, &order);
  if (type != GST_ROW_KEY_TYPE_TEXT &&
      holds (node->kind, order) != self->values[node->index].is_true)
    warn_of_text_order (self, cells, type);
}

static inline gboolean
is_all_number (GstRowCell text)
{
  for (gsize i = 0; i < text.size; i++)
    if (!gst_row_is_digit (text.bytes[i]) && text.bytes[i] != '.' &&
        text.bytes[i] != ',' && (i > 0 || text.bytes[i] != '-'))
      return FALSE;
  return TRUE;
}

static inline gboolean
should_examine (const GstRowEvaluator *self, GstRowCell a, GstRowCell b)
{
  return !self->learned->has_warned && self->warnings.warn != NULL &&
      (self->learned->n_examined < MAX_EXAMINED ||
          (a.size != b.size && is_all_number (a) && is_all_number (b))) &&
      gst_row_starts_like_value (a.bytes, a.size) &&
      gst_row_starts_like_value (b.bytes, b.size);
}

/* Operators. These return NULL on an error. */

/* Sets the truth of @node to that of comparing its first operand with @other. */
static inline const GstRowValue *
test_pair (GstRowEvaluator *self, const GstRowNode *node, GstRowNodeKind comparison,
    const GstRowNode *other, const GstRowValue *a, const GstRowValue *b, GError **error)
{
  GstRowValue *value = &self->values[node->index];
  gboolean is_text = other->type == GST_ROW_NODE_TYPE_TEXT;
  int order = 0;

  if (is_text && is_json_number (node->operand, a) && is_json_number (other, b)) {
    if (!compare_json_numbers (self, (const GstRowNode *[]){ node->operand, other },
            (const GstRowValue *[]){ a, b }, &order, error))
      return NULL;
    value->is_true = holds (comparison, order);
    return value;
  }
  value->is_true = holds (comparison, compare (other->type, a, b));
  if (is_text && comparison >= GST_ROW_NODE_LESS &&
      should_examine (self, a->text, b->text))
    examine_order (self, node, a, b);
  return value;
}

static const GstRowValue *
evaluate_comparison (GstRowEvaluator *self, const GstRowNode *node, GError **error)
{
  GstRowValue *value = &self->values[node->index];
  gboolean is_distinct = node->kind == GST_ROW_NODE_DISTINCT;
  const GstRowValue *a = evaluate (self, node->operand, error);
  const GstRowValue *b = a != NULL ? evaluate (self, node->operand->next, error) : NULL;

  if (b == NULL)
    return NULL;
  value->is_null = FALSE;
  if (!a->is_null && !b->is_null)
    return test_pair (self, node, is_distinct ? GST_ROW_NODE_NOT_EQUAL : node->kind,
        node->operand->next, a, b, error);
  value->is_null = !is_distinct;
  value->is_true = a->is_null != b->is_null;
  return value;
}

static const GstRowValue *
evaluate_in (GstRowEvaluator *self, const GstRowNode *node, GError **error)
{
  GstRowValue *value = &self->values[node->index];
  const GstRowValue *a = evaluate (self, node->operand, error);

  if (a == NULL || a->is_null)
    return a;
  value->is_null = value->is_true = FALSE;
  for (const GstRowNode *item = node->operand->next; item && !value->is_true;
       item = item->next) {
    const GstRowValue *b = evaluate (self, item, error);

    if (b == NULL ||
        (!b->is_null &&
            test_pair (self, node, GST_ROW_NODE_EQUAL, item, a, b, error) == NULL))
      return NULL;
    value->is_null = !value->is_true && (value->is_null || b->is_null);
  }
  return value;
}

/* AND and OR. Stops at the first operand that decides the result, so that an earlier test
 * can guard against an error in a later one. */
static const GstRowValue *
evaluate_list (GstRowEvaluator *self, const GstRowNode *node, GError **error)
{
  GstRowValue *value = &self->values[node->index];
  gboolean decisive = node->kind == GST_ROW_NODE_OR;

  value->is_null = FALSE;
  value->is_true = !decisive;
  for (const GstRowNode *operand = node->operand; operand; operand = operand->next) {
    const GstRowValue *test = evaluate (self, operand, error);

    if (test == NULL)
      return NULL;
    if (test->is_null) {
      value->is_null = TRUE;
    } else if (test->is_true == decisive) {
      value->is_null = FALSE;
      value->is_true = decisive;
      break;
    }
  }
  return value;
}

static const GstRowValue *
evaluate_single (GstRowEvaluator *self, const GstRowNode *node, GError **error)
{
  GstRowValue *value = &self->values[node->index];
  const GstRowValue *operand = evaluate (self, node->operand, error);

  if (operand == NULL)
    return NULL;
  value->is_null = node->kind == GST_ROW_NODE_NOT && operand->is_null;
  value->is_true = node->kind == GST_ROW_NODE_NOT ? !operand->is_true : operand->is_null;
  return value;
}

/* It passes over an empty text too, since that is all that CSV has for a missing value.
 */
static const GstRowValue *
evaluate_coalesce (GstRowEvaluator *self, const GstRowNode *node, GError **error)
{
  for (const GstRowNode *operand = node->operand;; operand = operand->next) {
    const GstRowValue *value = evaluate (self, operand, error);

    if (value == NULL || operand->next == NULL ||
        (!value->is_null &&
            (operand->type != GST_ROW_NODE_TYPE_TEXT || value->text.size > 0)))
      return value;
  }
}

static const GstRowValue *
evaluate_concatenation (GstRowEvaluator *self, const GstRowNode *node, GError **error)
{
  GstRowValue *value = &self->values[node->index];
  GstRowBlock **out = gst_row_value_reuse_block (&value->made);

  for (const GstRowNode *operand = node->operand; operand; operand = operand->next) {
    const GstRowValue *part = evaluate (self, operand, error);

    if (part == NULL || part->is_null)
      return part;
    if (!gst_row_text_append (part->text, out, error))
      return blame (self, node, error);
  }
  value->is_null = FALSE;
  value->text = gst_row_value_get_block_text (*out);
  return value;
}

static const GstRowValue *
evaluate_calculation (GstRowEvaluator *self, const GstRowNode *node, GError **error)
{
  GstRowValue *value = &self->values[node->index];
  const GstRowValue *operands[GST_ROW_MAX_OPERANDS] = { NULL }, **next = operands;

  value->is_null = FALSE;
  for (const GstRowNode *operand = node->operand; operand; operand = operand->next) {
    if ((*next = evaluate (self, operand, error)) == NULL)
      return NULL;
    value->is_null |= (*next++)->is_null;
  }
  return value->is_null || gst_row_value_calculate (value, node, operands, error)
      ? value
      : blame (self, node, error);
}

/* Gives the node's own type. */
static inline const GstRowValue *
evaluate_operator (GstRowEvaluator *self, const GstRowNode *node, GError **error)
{
  switch (node->kind) {
    case GST_ROW_NODE_AS_NUMBER:
    case GST_ROW_NODE_AS_DATE:
    case GST_ROW_NODE_AS_TIMESTAMP:
      return evaluate (self, node->operand, error);
    case GST_ROW_NODE_IS_NULL:
    case GST_ROW_NODE_NOT:
      return evaluate_single (self, node, error);
    case GST_ROW_NODE_AND:
    case GST_ROW_NODE_OR:
      return evaluate_list (self, node, error);
    case GST_ROW_NODE_IN:
      return evaluate_in (self, node, error);
    case GST_ROW_NODE_COALESCE:
      return evaluate_coalesce (self, node, error);
    case GST_ROW_NODE_CONCATENATE:
      return evaluate_concatenation (self, node, error);
    default:
      return node->own_type == GST_ROW_NODE_TYPE_BOOLEAN
          ? evaluate_comparison (self, node, error)
          : evaluate_calculation (self, node, error);
  }
}

static const GstRowValue *
evaluate (GstRowEvaluator *self, const GstRowNode *node, GError **error)
{
  const GstRowValue *value = &self->values[node->index];

  if (node->kind == GST_ROW_NODE_COLUMN)
    return read_column (self, node, error);
  if (value->is_constant)
    return value;
  value = evaluate_operator (self, node, error);
  return value == NULL || node->type == node->own_type
      ? value
      : convert (self, node, value, error);
}

gboolean
gst_row_evaluator_read_literal (
    GstRowEvaluator *self, const GstRowNode *node, GError **error)
{
  GstRowValue *value = &self->values[node->index];
  GstRowBlock **text = gst_row_value_reuse_block (&value->made);

  gst_row_block_append (text, node->text, strlen (node->text));
  return read_cell (self, node,
      node->kind != GST_ROW_NODE_NULL ? gst_row_value_get_block_text (*text)
                                      : GST_ROW_CELL_NULL,
      gst_row_evaluator_get_notation (self, node), NULL, error);
}

const GstRowValue *
gst_row_evaluator_run (GstRowEvaluator *self, const GstRowNode *node,
    const GstRowRecord *const *records, GError **error)
{
  self->records = records;
  return evaluate (self, node, error);
}

gboolean
gst_row_evaluator_make_cell (GstRowEvaluator *self, const GstRowNode *node,
    const GstRowRecord *const *records, GstRowCell *cell, GError **error)
{
  const GstRowValue *value = gst_row_evaluator_run (self, node, records, error);

  *cell = value != NULL && !value->is_null
      ? gst_row_value_write (value, node->type, node->has_zone, &self->scratch)
      : GST_ROW_CELL_NULL;
  return value != NULL;
}
