/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An instruction fills the first vector of a stack, and may use those after it. An
 * operand is evaluated only for the rows that still need it, so an earlier one can guard
 * against an error in a later one. */
#include "expr/interpreter.h"

#include "expr/comparison.h"
#include "expr/operations.h"
#include "expr/text-functions.h"
#include "value/time-zone.h"

static gboolean evaluate (GstRowFrame *frame, const GstRowInstruction *instruction,
    GstRowSelection selection, GstRowValue *values);

/* The rows of a selection whose result is still open. */
typedef struct {
  guint8 rows[GST_ROW_VECTOR_LENGTH];
  guint8 places[GST_ROW_VECTOR_LENGTH]; /* of each, in the selection */
  guint count;
} Pending;

static inline void
pending_init (Pending *self, GstRowSelection selection)
{
  for (guint i = 0; i < selection.count; i++) {
    self->rows[i] = selection.rows[i];
    self->places[i] = i;
  }
  self->count = selection.count;
}

/* Evaluates @operand for the pending rows, and returns how many they were. Then none is
 * pending until it is kept. Returns 0 on a failure. */
static inline guint
pending_evaluate (Pending *self, GstRowFrame *frame, const GstRowInstruction *operand,
    GstRowValue *values)
{
  const GstRowSelection selection = { self->rows, self->count };

  self->count = 0;
  return evaluate (frame, operand, selection, values) ? selection.count : 0;
}

/* It takes no branch, since which rows stay is hard to predict. */
static inline void
pending_keep_if (Pending *self, guint i, gboolean stays)
{
  const guint8 row = self->rows[i], place = self->places[i];
  const guint count = self->count;

  self->rows[count] = row;
  self->places[count] = place;
  self->count = count + stays;
}

/* AND and OR. */
static gboolean
evaluate_list (GstRowFrame *frame, const GstRowInstruction *list,
    GstRowSelection selection, GstRowValue *values)
{
  const gboolean decisive = list->kind == GST_ROW_NODE_OR;
  GstRowValue *tests = values + selection.count;
  Pending open;

  pending_init (&open, selection);
  for (guint i = 0; i < selection.count; i++)
    values[i].is_null = FALSE;
  for (const GstRowInstruction *operand = list->operand; operand && open.count > 0;
       operand = operand->next) {
    const guint count = pending_evaluate (&open, frame, operand, tests);

    if (count == 0)
      return FALSE;
    for (guint i = 0; i < count; i++) {
      GstRowValue *value = &values[open.places[i]];
      const gboolean stays = tests[i].is_null || tests[i].is_true != decisive;

      value->is_null = (value->is_null | tests[i].is_null) & stays;
      value->is_true = stays != decisive;
      pending_keep_if (&open, i, stays);
    }
  }
  return TRUE;
}

/* It passes over an empty text too, since that is all that CSV has for a missing value.
 */
static gboolean
evaluate_coalesce (GstRowFrame *frame, const GstRowInstruction *call,
    GstRowSelection selection, GstRowValue *values)
{
  GstRowValue *offers = values + selection.count;
  Pending open;

  pending_init (&open, selection);
  for (const GstRowInstruction *operand = call->operand; operand && open.count > 0;
       operand = operand->next) {
    const guint count = pending_evaluate (&open, frame, operand, offers);

    if (count == 0)
      return FALSE;
    for (guint i = 0; i < count; i++) {
      values[open.places[i]] = offers[i];
      pending_keep_if (&open, i,
          offers[i].is_null ||
              (operand->type == GST_ROW_NODE_TYPE_TEXT && offers[i].text.size == 0));
    }
  }
  return TRUE;
}

/* A part of a text that is being concatenated. */
typedef struct _Part Part;
struct _Part {
  GstRowCell text;
  gsize start;
  const Part *previous;
};

static GstRowCell
join_parts (const Part *last, GstRowScratch *scratch)
{
  const gsize size = last->start + last->text.size;
  char *text = gst_row_scratch_allocate (scratch, size);

  for (const Part *part = last; part != NULL; part = part->previous)
    memcpy (text + part->start, part->text.bytes, part->text.size);
  return (GstRowCell){ text, size, GST_ROW_SPELLING_TEXT };
}

static gboolean
evaluate_concatenation (GstRowFrame *frame, const GstRowInstruction *list,
    GstRowSelection selection, GstRowValue *values)
{
  GstRowValue *texts = values + selection.count;
  const Part **lasts =
      gst_row_scratch_allocate (&frame->scratch, selection.count * sizeof (Part *));
  Pending open;

  pending_init (&open, selection);
  for (const GstRowInstruction *operand = list->operand; operand && open.count > 0;
       operand = operand->next) {
    const guint count = pending_evaluate (&open, frame, operand, texts);
    Part *parts = gst_row_scratch_allocate (&frame->scratch, count * sizeof *parts);

    if (count == 0 || !gst_row_scratch_has_room (&frame->scratch))
      return FALSE;
    for (guint i = 0; i < count; i++) {
      const guint place = open.places[i];
      const Part *last = operand != list->operand ? lasts[place] : NULL;

      if ((values[place].is_null = texts[i].is_null))
        continue;
      parts[i] = (Part){ texts[i].text, last ? last->start + last->text.size : 0, last };
      if (!gst_row_text_check_size (parts[i].start + parts[i].text.size, frame->error))
        return gst_row_frame_blame (frame, list);
      lasts[place] = &parts[i];
      pending_keep_if (&open, i, TRUE);
    }
  }
  for (guint i = 0; i < open.count && gst_row_scratch_has_room (&frame->scratch); i++)
    values[open.places[i]].text = join_parts (lasts[open.places[i]], &frame->scratch);
  return gst_row_scratch_has_room (&frame->scratch);
}

/* Whether the set of an "in" says all that comparing with each item would. */
static inline gboolean
can_look_up (const GstRowInstruction *test, const GstRowValue *value)
{
  return test->set != NULL &&
      (test->operand->type != GST_ROW_NODE_TYPE_TIMESTAMP ||
          !gst_row_time_forms_clash (value->form | test->set->forms));
}

/* Compares the pending rows, whose @values are still those of the first operand of @test,
 * with one item after the other. @stack has room for two vectors. */
static gboolean
search_items (GstRowFrame *frame, const GstRowInstruction *test, Pending *open,
    GstRowValue *values, GstRowValue *stack)
{
  for (const GstRowInstruction *item = test->operand->next; item && open->count > 0;
       item = item->next) {
    GstRowValue *others = stack + open->count;
    const guint count = pending_evaluate (open, frame, item, others);

    for (guint i = 0; i < count; i++) {
      stack[i] = values[open->places[i]];
      stack[i].is_null = FALSE;
    }
    if (count == 0 || !gst_row_compare (frame, test, item, stack, others, count))
      return FALSE;
    for (guint i = 0; i < count; i++) {
      GstRowValue *value = &values[open->places[i]];
      const gboolean stays = stack[i].is_null || !stack[i].is_true;

      value->is_null = (value->is_null | stack[i].is_null) & stays;
      if (!stays || item->next == NULL)
        value->is_true = !stays;
      pending_keep_if (open, i, stays);
    }
  }
  return TRUE;
}

static gboolean
evaluate_in (GstRowFrame *frame, const GstRowInstruction *test, GstRowSelection selection,
    GstRowValue *values)
{
  Pending open;

  if (!evaluate (frame, test->operand, selection, values))
    return FALSE;
  open.count = 0;
  for (guint i = 0; i < selection.count; i++) {
    GstRowValue *value = &values[i];

    if (value->is_null)
      continue;
    if (can_look_up (test, value)) {
      value->is_true = gst_row_value_set_contains (test->set, value, &frame->scratch);
      value->is_null = test->set->has_null && !value->is_true;
    } else {
      open.rows[open.count] = selection.rows[i];
      open.places[open.count++] = i;
    }
  }
  return search_items (frame, test, &open, values, values + selection.count);
}

/* Any instruction that needs all of its operands. */
static inline gboolean
evaluate_strict (GstRowFrame *frame, const GstRowInstruction *instruction,
    GstRowSelection selection, GstRowValue *values)
{
  const GstRowInstruction *const first = instruction->operand,
                                 *const second = first->next;
  GstRowValue *const seconds = second != NULL ? values + selection.count : NULL;
  GstRowValue *const thirds = second && second->next ? seconds + selection.count : NULL;

  if (!evaluate (frame, first, selection, values) ||
      (seconds != NULL && !evaluate (frame, second, selection, seconds)) ||
      (thirds != NULL && !evaluate (frame, second->next, selection, thirds)))
    return FALSE;
  if (instruction->own_type == GST_ROW_NODE_TYPE_BOOLEAN)
    return gst_row_compare (frame, instruction, second, values, seconds, selection.count);
  return gst_row_calculate (instruction, values, seconds, thirds, selection.count,
             &frame->scratch, frame->error) ||
      gst_row_frame_blame (frame, instruction);
}

/* NOT and IS NULL. */
static gboolean
evaluate_single (GstRowFrame *frame, const GstRowInstruction *test,
    GstRowSelection selection, GstRowValue *values)
{
  if (!evaluate (frame, test->operand, selection, values))
    return FALSE;
  for (GstRowValue *value = values; value < values + selection.count; value++) {
    if (test->kind == GST_ROW_NODE_NOT) {
      value->is_true = !value->is_null && !value->is_true;
    } else {
      value->is_true = value->is_null || gst_row_value_is_blank (value, test->operand);
      value->is_null = FALSE;
    }
  }
  return TRUE;
}

/* Gives the instruction's own type. */
static inline gboolean
evaluate_operator (GstRowFrame *frame, const GstRowInstruction *instruction,
    GstRowSelection selection, GstRowValue *values)
{
  switch (instruction->kind) {
    case GST_ROW_NODE_AS_NUMBER:
    case GST_ROW_NODE_AS_DATE:
    case GST_ROW_NODE_AS_TIMESTAMP:
      return evaluate (frame, instruction->operand, selection, values);
    case GST_ROW_NODE_IS_NULL:
    case GST_ROW_NODE_NOT:
      return evaluate_single (frame, instruction, selection, values);
    case GST_ROW_NODE_AND:
    case GST_ROW_NODE_OR:
      return evaluate_list (frame, instruction, selection, values);
    case GST_ROW_NODE_IN:
      return evaluate_in (frame, instruction, selection, values);
    case GST_ROW_NODE_COALESCE:
      return evaluate_coalesce (frame, instruction, selection, values);
    case GST_ROW_NODE_CONCATENATE:
      return evaluate_concatenation (frame, instruction, selection, values);
    default:
      return evaluate_strict (frame, instruction, selection, values);
  }
}

/* Reads @values, which have the instruction's own type, as its type. */
static gboolean
convert (GstRowFrame *frame, const GstRowInstruction *instruction, GstRowValue *values,
    guint count)
{
  if (instruction->own_type == GST_ROW_NODE_TYPE_TEXT)
    return gst_row_frame_read_texts (
        frame, instruction, instruction->type, values, count);

  for (GstRowValue *value = values; value < values + count; value++) {
    if (value->is_null)
      continue;
    if (instruction->type == GST_ROW_NODE_TYPE_TEXT)
      value->text = gst_row_value_write (value, instruction->own_type, &frame->scratch);
    else
      gst_row_value_convert_time (value, instruction->type, instruction->notation.zone);
    if (!gst_row_scratch_has_room (&frame->scratch))
      return FALSE;
  }
  return TRUE;
}

static gboolean
evaluate_inner (GstRowFrame *frame, const GstRowInstruction *instruction,
    GstRowSelection selection, GstRowValue *values)
{
  return evaluate_operator (frame, instruction, selection, values) &&
      (instruction->type == instruction->own_type ||
          convert (frame, instruction, values, selection.count));
}

static inline gboolean
evaluate (GstRowFrame *frame, const GstRowInstruction *instruction,
    GstRowSelection selection, GstRowValue *values)
{
  if (instruction->kind == GST_ROW_NODE_COLUMN)
    return gst_row_frame_read_column (frame, instruction, selection, values);
  if (!instruction->is_constant)
    return evaluate_inner (frame, instruction, selection, values);
  for (guint i = 0; i < selection.count; i++)
    values[i] = instruction->constant;
  return TRUE;
}

#define FOUR(n) (n), (n) + 1, (n) + 2, (n) + 3
#define SIXTEEN(n) FOUR (n), FOUR ((n) + 4), FOUR ((n) + 8), FOUR ((n) + 12)
#define SIXTY_FOUR(n) \
  SIXTEEN (n), SIXTEEN ((n) + 16), SIXTEEN ((n) + 32), SIXTEEN ((n) + 48)

const GstRowValue *
gst_row_interpret (GstRowFrame *frame, const GstRowInstruction *instruction, guint count)
{
  static const guint8 all_rows[GST_ROW_VECTOR_LENGTH] = { SIXTY_FOUR (0), SIXTY_FOUR (64),
    SIXTY_FOUR (128), SIXTY_FOUR (192) };
  const gsize n_vectors = 1 + (gsize) instruction->height * (GST_ROW_MAX_OPERANDS - 1);
  GstRowValue *stack =
      gst_row_scratch_allocate (&frame->scratch, n_vectors * count * sizeof *stack);

  return gst_row_scratch_has_room (&frame->scratch) &&
          evaluate (frame, instruction, (GstRowSelection){ all_rows, count }, stack)
      ? stack
      : NULL;
}
