/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "expr/comparison.h"

#include "value/clues.h"
#include "value/json-number.h"

/* The orders for which a comparison holds. */
enum {
  LESS = 1 << 0,
  EQUAL = 1 << 1,
  GREATER = 1 << 2,
};

static const guint8 true_orders[] = {
  [GST_ROW_NODE_EQUAL] = EQUAL,
  [GST_ROW_NODE_NOT_EQUAL] = LESS | GREATER,
  [GST_ROW_NODE_LESS] = LESS,
  [GST_ROW_NODE_LESS_OR_EQUAL] = LESS | EQUAL,
  [GST_ROW_NODE_GREATER] = GREATER,
  [GST_ROW_NODE_GREATER_OR_EQUAL] = GREATER | EQUAL,
  [GST_ROW_NODE_IN] = EQUAL,
  [GST_ROW_NODE_DISTINCT] = LESS | GREATER,
};

typedef struct {
  GstRowFrame *frame;
  const GstRowInstruction *test;
  const GstRowInstruction *operands[2];
  gboolean is_ordering; /* it asks more than whether they are equal */
} Comparison;

/* A constant date starts at midnight in the zone of the time that it is compared with. */
static gboolean
order_timestamps (
    const Comparison *self, const GstRowValue *a, const GstRowValue *b, int *order)
{
  GstRowScratch *scratch = &self->frame->scratch;
  GstRowValue shifted[2];

  if (G_UNLIKELY (gst_row_time_forms_clash (a->form | b->form))) {
    const guint zoneless = (b->form & GST_ROW_TIME_FORM_ZONELESS) != 0;

    shifted[0] = *a;
    shifted[1] = *b;
    if (self->operands[zoneless]->sides != 0 ||
        !(shifted[zoneless].form & GST_ROW_TIME_FORM_DATE_ALONE))
      return gst_row_values_check_zones (a, b, scratch, self->frame->error) ||
          gst_row_frame_blame (self->frame, self->test);
    shifted[zoneless].time -= shifted[!zoneless].offset;
    a = &shifted[0];
    b = &shifted[1];
  }
  *order = gst_row_values_compare (a, b, GST_ROW_NODE_TYPE_TIMESTAMP, scratch);
  return TRUE;
}

static inline gboolean
order_values (const Comparison *self, GstRowNodeType type, const GstRowValue *a,
    const GstRowValue *b, int *order)
{
  if (type == GST_ROW_NODE_TYPE_TIMESTAMP)
    return order_timestamps (self, a, b, order);
  *order = gst_row_values_compare (a, b, type, &self->frame->scratch);
  return TRUE;
}

static gboolean
is_compact_date (GstRowCell cell)
{
  return gst_row_date_time_parse (
      &(GstRowDateTime){ 0 }, cell, GST_ROW_DATE_ORDER_AUTO, NULL, NULL);
}

/* Two texts without a type are ordered by value if both are numbers, or if one is a date.
 * The other then has to be one too, unless it is a constant such as '2025-03'. */
static GstRowNodeType
find_type_of_texts (const Comparison *self, GstRowCell a, GstRowCell b)
{
  GstRowCell cells[2];
  guint clues[2], other;

  clues[0] = gst_row_cell_find_clues (cells[0] = gst_row_cell_trim (a));
  clues[1] = gst_row_cell_find_clues (cells[1] = gst_row_cell_trim (b));
  if (clues[0] & clues[1] & GST_ROW_CLUE_NUMBER)
    return GST_ROW_NODE_TYPE_NUMBER;
  other = (clues[0] & GST_ROW_CLUE_DATE) != 0;
  return (clues[!other] & GST_ROW_CLUE_DATE) && cells[other].size > 0 &&
          (self->operands[other]->sides != 0 || (clues[other] & GST_ROW_CLUE_DATE) ||
              is_compact_date (cells[other]))
      ? GST_ROW_NODE_TYPE_TIMESTAMP
      : GST_ROW_NODE_TYPE_TEXT;
}

G_GNUC_NO_INLINE static gboolean
order_as_type (const Comparison *self, GstRowNodeType type, const GstRowValue *a,
    const GstRowValue *b, int *order)
{
  GstRowValue read[] = { *a, *b };

  return gst_row_frame_read_texts (self->frame, self->operands[0], type, &read[0], 1) &&
      gst_row_frame_read_texts (self->frame, self->operands[1], type, &read[1], 1) &&
      order_values (self, type, &read[0], &read[1], order);
}

/* The fast path for two texts like 12.5. */
G_GNUC_NO_INLINE static gboolean
order_plain_numbers (
    const Comparison *self, const GstRowValue *a, const GstRowValue *b, int *order)
{
  GstRowValue numbers[2];

  if (!gst_row_fixed_parse_plain (&numbers[0].fixed, a->text,
          gst_row_frame_find_form (self->frame, self->operands[0])) ||
      !gst_row_fixed_parse_plain (&numbers[1].fixed, b->text,
          gst_row_frame_find_form (self->frame, self->operands[1])))
    return FALSE;
  numbers[0].is_decimal = numbers[1].is_decimal = FALSE;
  *order = gst_row_values_compare (
      &numbers[0], &numbers[1], GST_ROW_NODE_TYPE_NUMBER, &self->frame->scratch);
  return TRUE;
}

/* Of texts without a type, only JSON numbers are equal by value. */
static inline gboolean
order_texts (
    const Comparison *self, const GstRowValue *a, const GstRowValue *b, int *order)
{
  const gboolean is_untyped =
      !self->operands[0]->is_typed && !self->operands[1]->is_typed;
  GstRowNodeType type;

  if (is_untyped && gst_row_cell_is_json_number (a->text) &&
      gst_row_cell_is_json_number (b->text))
    return order_as_type (self, GST_ROW_NODE_TYPE_NUMBER, a, b, order);
  if (is_untyped && self->is_ordering &&
      !gst_row_texts_order_as_values (a->text, b->text)) {
    if (a->text.size > 0 && gst_row_is_digit (a->text.bytes[a->text.size - 1]) &&
        order_plain_numbers (self, a, b, order))
      return TRUE;
    if ((type = find_type_of_texts (self, a->text, b->text)) != GST_ROW_NODE_TYPE_TEXT)
      return order_as_type (self, type, a, b, order);
  }
  *order = gst_row_values_compare_texts (a, b);
  return TRUE;
}

/* A blank has no order, and is equal only to a constant. */
static inline gboolean
is_unknown (const Comparison *self, const GstRowValue *a, const GstRowValue *b, int order)
{
  return G_UNLIKELY (gst_row_value_is_blank (a, self->operands[0]) ||
             gst_row_value_is_blank (b, self->operands[1])) &&
      self->test->kind != GST_ROW_NODE_DISTINCT &&
      (self->is_ordering ||
          (order == 0 && self->operands[0]->sides != 0 && self->operands[1]->sides != 0));
}

static void
compare_with_null (const Comparison *self, GstRowValue *a, const GstRowValue *b)
{
  a->is_true = (a->is_null || gst_row_value_is_blank (a, self->operands[0])) !=
      (b->is_null || gst_row_value_is_blank (b, self->operands[1]));
  a->is_null = self->test->kind != GST_ROW_NODE_DISTINCT;
}

/* It is inlined for each @type. */
G_ALWAYS_INLINE static inline gboolean
compare_each (const Comparison *self, GstRowNodeType type, GstRowValue *values,
    const GstRowValue *others, guint count)
{
  const guint orders = true_orders[self->test->kind];

  for (guint i = 0; i < count; i++) {
    GstRowValue *a = &values[i];
    const GstRowValue *b = &others[i];
    int order = 0;

    if (G_UNLIKELY (a->is_null || b->is_null)) {
      compare_with_null (self, a, b);
      continue;
    }
    if (!(type == GST_ROW_NODE_TYPE_TEXT ? order_texts (self, a, b, &order)
                                         : order_values (self, type, a, b, &order)))
      return FALSE;
    a->is_null = type == GST_ROW_NODE_TYPE_TEXT && is_unknown (self, a, b, order);
    a->is_true = orders >> ((order >= 0) + (order > 0)) & 1;
  }
  return TRUE;
}

gboolean
gst_row_compare (GstRowFrame *frame, const GstRowInstruction *test,
    const GstRowInstruction *other, GstRowValue *values, const GstRowValue *others,
    guint count)
{
  const Comparison self = { frame, test, { test->operand, other },
    test->kind >= GST_ROW_NODE_LESS && test->kind <= GST_ROW_NODE_GREATER_OR_EQUAL };

  if (other->type == GST_ROW_NODE_TYPE_NUMBER)
    return compare_each (&self, GST_ROW_NODE_TYPE_NUMBER, values, others, count);
  if (other->type == GST_ROW_NODE_TYPE_TEXT)
    return compare_each (&self, GST_ROW_NODE_TYPE_TEXT, values, others, count);
  if (other->type == GST_ROW_NODE_TYPE_DATE)
    return compare_each (&self, GST_ROW_NODE_TYPE_DATE, values, others, count);
  return compare_each (&self, other->type, values, others, count);
}
