/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What an evaluator does for each row. */
#include "base/error.h"
#include "expr/evaluator.h"
#include "expr/text-functions.h"
#include "row/side.h"
#include "value/clues.h"
#include "value/date-write.h"
#include "value/json-number.h"
#include "value/time-zone.h"
#include "value/value-order.h"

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
set_timestamp (GstRowValue *value, GstRowDateTime *time, GTimeZone *zone, GstRowCell cell,
    GError **error)
{
  if (zone != NULL && !gst_row_date_time_localize (time, zone, cell, error))
    return FALSE;
  value->time = time->day * GST_ROW_SECONDS_A_DAY + time->second;
  value->text = time->fraction_size > 0
      ? (GstRowCell){ time->fraction, time->fraction_size, GST_ROW_SPELLING_TEXT }
      : GST_ROW_CELL_NULL;
  value->form = gst_row_date_time_get_form (time);
  value->offset = time->offset;
  return TRUE;
}

static gboolean
read_time (GstRowValue *value, GstRowNodeType type, GstRowCell cell,
    const GstRowNotation *notation, GstRowConvention *column, GError **error)
{
  GstRowDateTime time;

  if (!gst_row_date_time_parse (&time, cell, notation->date_order, column, error))
    return FALSE;
  if (type == GST_ROW_NODE_TYPE_TIMESTAMP)
    return set_timestamp (value, &time, notation->zone, cell, error);
  value->time = time.day;
  value->text = GST_ROW_CELL_NULL;
  return TRUE;
}

/* Sets @value from @cell, which has no escapes and is written in @notation. */
static inline gboolean
read_cell (GstRowValue *value, GstRowNodeType type, GstRowCell cell,
    const GstRowNotation *notation, GstRowConvention *column, GError **error)
{
  if (type == GST_ROW_NODE_TYPE_TEXT) {
    value->is_null = gst_row_cell_is_null (cell);
    value->text = cell;
    return TRUE;
  }
  cell = gst_row_cell_trim (cell);
  value->is_null = cell.size == 0;
  if (value->is_null)
    return TRUE;
  if (type == GST_ROW_NODE_TYPE_NUMBER)
    return gst_row_decimal_parse (&value->number, cell, notation, column, error);
  if (type == GST_ROW_NODE_TYPE_BOOLEAN)
    return read_boolean (value, cell, error);
  return read_time (value, type, cell, notation, column, error);
}

/* The convention of the cells or texts of @node. NULL for a literal. */
static inline GstRowConvention *
find_convention (GstRowEvaluator *self, const GstRowNode *node)
{
  GstRowConvention *column;

  while (node->kind == GST_ROW_NODE_TRIM)
    node = node->operand;
  if (node->kind != GST_ROW_NODE_COLUMN)
    return node->operand != NULL ? &self->conventions[node->index] : NULL;
  column = &self->conventions[self->values[node->index].convention];
  gst_row_column_inform (&node->source, column);
  return column;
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
  const GstRowNotation *notation = &value->notation;
  GstRowConvention *column = find_convention (self, node);

  if (G_UNLIKELY (node->twin != GST_ROW_NO_COLUMN) &&
      (cell.spelling == GST_ROW_SPELLING_ABSENT ||
          record->shape.form == GST_ROW_FORM_PADDING)) {
    cell = gst_row_record_cell (self->records[GST_ROW_RIGHT], node->twin);
    if (node->source.type <= GST_ROW_COLUMN_TYPE_TEXT)
      notation = &self->side_notations[GST_ROW_RIGHT];
    column = &value->twin_convention;
  }
  if (G_UNLIKELY (gst_row_cell_is_escaped (cell)))
    cell = gst_row_cell_plain (cell, gst_row_value_reuse_block (&value->made));
  return read_cell (value, node->type, cell, notation, column, error)
      ? value
      : blame (self, node, error);
}

/* The day of a timestamp: in @zone, or else in UTC. */
static gint64
find_day (const GstRowValue *timestamp, GTimeZone *zone)
{
  gint64 second = timestamp->time;

  if (zone != NULL && timestamp->form != 0)
    second += g_time_zone_get_offset (
        zone, g_time_zone_find_interval (zone, G_TIME_TYPE_UNIVERSAL, second));
  return gst_row_second_to_day (second);
}

/* Reads @made, which has the node's own type, as its type. */
static const GstRowValue *
convert (GstRowEvaluator *self, const GstRowNode *node, const GstRowValue *made,
    GError **error)
{
  GstRowValue *value = &self->values[node->index];

  if (made->is_null)
    return made;
  value->is_null = FALSE;
  if (node->own_type == GST_ROW_NODE_TYPE_TEXT)
    return read_cell (value, node->type, made->text, &value->notation,
               find_convention (self, node), error)
        ? value
        : blame (self, node, error);

  if (node->type == GST_ROW_NODE_TYPE_TEXT) {
    value->text = gst_row_value_write (made, node->own_type, &value->written);
  } else if (node->type == GST_ROW_NODE_TYPE_DATE) {
    value->time = find_day (made, value->notation.zone);
    value->text = GST_ROW_CELL_NULL;
  } else {
    set_timestamp (value, &(GstRowDateTime){ made->time }, value->notation.zone,
        GST_ROW_CELL_NULL, NULL);
  }
  return value;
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

/* A constant date starts at midnight in the zone of the time that it is compared with. */
static gboolean
compare_timestamps (const GstRowNode *const nodes[2], const GstRowValue *const values[2],
    int *order, GError **error)
{
  gint64 times[2] = { values[0]->time, values[1]->time };

  if (G_UNLIKELY (gst_row_time_forms_clash (values[0]->form | values[1]->form))) {
    const guint zoneless = (values[1]->form & GST_ROW_TIME_FORM_ZONELESS) != 0;

    if (nodes[zoneless]->sides != 0 ||
        !(values[zoneless]->form & GST_ROW_TIME_FORM_DATE_ALONE))
      return gst_row_values_check_zones (values[0], values[1], error);
    times[zoneless] -= values[!zoneless]->offset;
  }
  *order = times[0] != times[1]
      ? (times[0] < times[1] ? -1 : 1)
      : gst_row_texts_compare (values[0]->text, values[1]->text);
  return TRUE;
}

static inline gboolean
compare (GstRowNodeType type, const GstRowNode *const nodes[2],
    const GstRowValue *const values[2], int *order, GError **error)
{
  const GstRowValue *a = values[0], *b = values[1];

  if (type == GST_ROW_NODE_TYPE_TIMESTAMP)
    return compare_timestamps (nodes, values, order, error);
  if (type == GST_ROW_NODE_TYPE_NUMBER)
    *order = gst_row_decimal_compare (&a->number, &b->number);
  else if (type == GST_ROW_NODE_TYPE_BOOLEAN)
    *order = a->is_true - b->is_true;
  else if (type == GST_ROW_NODE_TYPE_DATE)
    *order = (a->time > b->time) - (a->time < b->time);
  else
    *order = gst_row_texts_compare (a->text, b->text);
  return TRUE;
}

/* Texts */

/* Whether a value that is not null stands for one that is missing. */
static inline gboolean
is_blank (const GstRowNode *node, const GstRowValue *value)
{
  return node->empty_is_missing && node->type == GST_ROW_NODE_TYPE_TEXT &&
      value->text.size == 0;
}

/* The type in which two texts without a type compare. They are ordered by value if both
 * are numbers, or both dates. Only JSON numbers are equal by value. */
static inline GstRowNodeType
find_type_of_texts (GstRowNodeKind comparison, GstRowCell a, GstRowCell b)
{
  guint kind;

  if (gst_row_cell_is_json_number (a) && gst_row_cell_is_json_number (b))
    return GST_ROW_NODE_TYPE_NUMBER;
  if (comparison < GST_ROW_NODE_LESS || gst_row_texts_order_as_values (a, b) ||
      (kind = gst_row_cell_find_clues (gst_row_cell_trim (a)) & GST_ROW_VALUE_CLUES) ==
          0 ||
      !(gst_row_cell_find_clues (gst_row_cell_trim (b)) & kind))
    return GST_ROW_NODE_TYPE_TEXT;
  return kind == GST_ROW_CLUE_NUMBER ? GST_ROW_NODE_TYPE_NUMBER
                                     : GST_ROW_NODE_TYPE_TIMESTAMP;
}

/* Operators. These return NULL on an error. */

/* Sets the truth of @node to that of comparing its first operand with @other. A blank
 * has no order, and is equal only to a constant. */
static inline const GstRowValue *
test_pair (GstRowEvaluator *self, const GstRowNode *node, GstRowNodeKind comparison,
    const GstRowNode *other, const GstRowValue *a, const GstRowValue *b, GError **error)
{
  const GstRowNode *const nodes[] = { node->operand, other };
  const GstRowValue *values[] = { a, b };
  GstRowValue *value = &self->values[node->index];
  GstRowNodeType type = other->type;
  int order = 0;

  if (type == GST_ROW_NODE_TYPE_TEXT && !nodes[0]->is_typed && !nodes[1]->is_typed)
    type = find_type_of_texts (comparison, a->text, b->text);
  for (guint i = 0; i < 2 && type != other->type; i++) {
    if (!read_cell (&self->compared[i], type, values[i]->text,
            &self->values[nodes[i]->index].notation, find_convention (self, nodes[i]),
            error))
      return blame (self, nodes[i], error);
    values[i] = &self->compared[i];
  }
  if (!compare (type, nodes, values, &order, error))
    return blame (self, node, error);
  value->is_null = G_UNLIKELY (is_blank (nodes[0], a) || is_blank (nodes[1], b)) &&
      node->kind != GST_ROW_NODE_DISTINCT &&
      (comparison >= GST_ROW_NODE_LESS ||
          (order == 0 && nodes[0]->sides != 0 && nodes[1]->sides != 0));
  value->is_true = !value->is_null && holds (comparison, order);
  return value;
}

static const GstRowValue *
evaluate_comparison (GstRowEvaluator *self, const GstRowNode *node, GError **error)
{
  GstRowValue *value = &self->values[node->index];
  const GstRowNode *first = node->operand, *second = first->next;
  gboolean is_distinct = node->kind == GST_ROW_NODE_DISTINCT;
  const GstRowValue *a = evaluate (self, first, error);
  const GstRowValue *b = a != NULL ? evaluate (self, second, error) : NULL;

  if (b == NULL)
    return NULL;
  if (!a->is_null && !b->is_null)
    return test_pair (self, node, is_distinct ? GST_ROW_NODE_NOT_EQUAL : node->kind,
        second, a, b, error);
  value->is_null = !is_distinct;
  value->is_true =
      (a->is_null || is_blank (first, a)) != (b->is_null || is_blank (second, b));
  return value;
}

static const GstRowValue *
evaluate_in (GstRowEvaluator *self, const GstRowNode *node, GError **error)
{
  GstRowValue *value = &self->values[node->index];
  const GstRowValue *a = evaluate (self, node->operand, error);
  gboolean has_null = FALSE;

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
    has_null |= value->is_null || b->is_null;
  }
  value->is_null = has_null && !value->is_true;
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
  value->is_true = node->kind == GST_ROW_NODE_NOT
      ? !operand->is_true
      : operand->is_null || is_blank (node->operand, operand);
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
  return read_cell (value, node->type,
      node->kind != GST_ROW_NODE_NULL ? gst_row_value_get_block_text (*text)
                                      : GST_ROW_CELL_NULL,
      &value->notation, NULL, error);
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
      ? gst_row_value_write (value, node->type, &self->scratch)
      : GST_ROW_CELL_NULL;
  return value != NULL;
}
