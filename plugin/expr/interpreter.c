/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An instruction fills the first vector of a stack, and may use those after it. An
 * operand is evaluated only for the rows that still need it, so an earlier one can guard
 * against an error in a later one. */
#include "expr/interpreter.h"

#include "expr/comparison.h"
#include "expr/operations.h"
#include "expr/text-functions.h"

#define FOUR(n) (n), (n) + 1, (n) + 2, (n) + 3
#define SIXTEEN(n) FOUR (n), FOUR ((n) + 4), FOUR ((n) + 8), FOUR ((n) + 12)
#define SIXTY_FOUR(n) \
  SIXTEEN (n), SIXTEEN ((n) + 16), SIXTEEN ((n) + 32), SIXTEEN ((n) + 48)

static const guint8 all_rows[GST_ROW_VECTOR_LENGTH] = { SIXTY_FOUR (0), SIXTY_FOUR (64),
  SIXTY_FOUR (128), SIXTY_FOUR (192) };

static gboolean evaluate (GstRowFrame *frame, const GstRowInstruction *instruction,
    GstRowSelection selection, GstRowValue *values);

/* The rows of a selection whose result is still open. */
typedef struct {
  /* Those that the latest operand was evaluated for, and their places in the selection.
   */
  GstRowSelection latest;
  const guint8 *places;

  /* Those that are kept for the next operand. */
  guint8 kept_rows[GST_ROW_VECTOR_LENGTH];
  guint8 kept_places[GST_ROW_VECTOR_LENGTH];
  guint n_kept;
} Pending;

static inline void
pending_init (Pending *self, GstRowSelection selection)
{
  self->latest = selection;
  self->places = all_rows;
  self->n_kept = 0;
}

/* Keeps row @i of the latest. It takes no branch, since that would be hard to predict. */
static inline void
pending_keep_if (Pending *self, guint i, gboolean stays)
{
  const guint8 row = self->latest.rows[i], place = self->places[i];
  const guint n_kept = self->n_kept;

  self->kept_rows[n_kept] = row;
  self->kept_places[n_kept] = place;
  self->n_kept = n_kept + stays;
}

/* Moves on to the rows that were kept. Returns whether there are any. */
static inline gboolean
pending_advance (Pending *self)
{
  self->latest = (GstRowSelection){ self->kept_rows, self->n_kept };
  self->places = self->kept_places;
  self->n_kept = 0;
  return self->latest.count > 0;
}

/* AND and OR. */
G_GNUC_NO_INLINE static gboolean
evaluate_list (GstRowFrame *frame, const GstRowInstruction *list,
    GstRowSelection selection, GstRowValue *values)
{
  const gboolean decisive = list->kind == GST_ROW_NODE_OR;
  const GstRowInstruction *operand = list->operand;
  GstRowValue *tests = values;
  Pending open;

  pending_init (&open, selection);
  do {
    if (!evaluate (frame, operand, open.latest, tests))
      return FALSE;
    for (guint i = 0, count = open.latest.count; i < count; i++) {
      GstRowValue *value = &values[open.places[i]];
      const gboolean stays = tests[i].is_null || tests[i].is_true != decisive;

      value->is_null = (value->is_null | tests[i].is_null) & stays;
      value->is_true = stays != decisive;
      pending_keep_if (&open, i, stays);
    }
    tests = values + selection.count;
  } while ((operand = operand->next) != NULL && pending_advance (&open));
  return TRUE;
}

/* It passes over an empty text too, since that is all that CSV has for a missing value.
 */
G_GNUC_NO_INLINE static gboolean
evaluate_coalesce (GstRowFrame *frame, const GstRowInstruction *call,
    GstRowSelection selection, GstRowValue *values)
{
  const GstRowInstruction *operand = call->operand;
  GstRowValue *offers = values;
  Pending open;

  pending_init (&open, selection);
  do {
    if (!evaluate (frame, operand, open.latest, offers))
      return FALSE;
    for (guint i = 0, count = open.latest.count; i < count; i++) {
      if (offers != values)
        values[open.places[i]] = offers[i];
      pending_keep_if (&open, i,
          offers[i].is_null ||
              (operand->type == GST_ROW_NODE_TYPE_TEXT && offers[i].text.size == 0));
    }
    offers = values + selection.count;
  } while ((operand = operand->next) != NULL && pending_advance (&open));
  return TRUE;
}

/* Gives the rows of @chosen the values of @result. */
static gboolean
take_branch (GstRowFrame *frame, const GstRowInstruction *result, const Pending *chosen,
    GstRowValue *values, GstRowValue *stack)
{
  if (!evaluate (frame, result, chosen->latest, stack))
    return FALSE;
  for (guint i = 0; i < chosen->latest.count; i++)
    values[chosen->places[i]] = stack[i];
  return TRUE;
}

G_GNUC_NO_INLINE static gboolean
evaluate_case (GstRowFrame *frame, const GstRowInstruction *choice,
    GstRowSelection selection, GstRowValue *values)
{
  const GstRowInstruction *test = choice->operand;
  GstRowValue *const stack = values + selection.count;
  Pending open, chosen;

  pending_init (&open, selection);
  for (; test->next != NULL; test = test->next->next) {
    if (!evaluate (frame, test, open.latest, stack))
      return FALSE;
    pending_init (&chosen, open.latest);
    chosen.places = open.places;
    for (guint i = 0, count = open.latest.count; i < count; i++) {
      const gboolean holds = !stack[i].is_null && stack[i].is_true;

      pending_keep_if (&chosen, i, holds);
      pending_keep_if (&open, i, !holds);
    }
    if (pending_advance (&chosen) &&
        !take_branch (frame, test->next, &chosen, values, stack))
      return FALSE;
    if (!pending_advance (&open))
      return TRUE;
  }
  return take_branch (frame, test, &open, values, stack);
}

/* LEAST and GREATEST. A text is compared as the operand that gave it is written. */
G_GNUC_NO_INLINE static gboolean
evaluate_extreme (GstRowFrame *frame, const GstRowInstruction *call,
    GstRowSelection selection, GstRowValue *values)
{
  GstRowInstruction test = { call->kind == GST_ROW_NODE_LEAST ? GST_ROW_NODE_GREATER
                                                              : GST_ROW_NODE_LESS,
    .sides = call->sides };
  GstRowValue *const offers = values + selection.count;
  const GstRowInstruction **givers =
      gst_row_scratch_allocate (&frame->scratch, selection.count * sizeof (gpointer));

  for (guint i = 0; i < selection.count; i++)
    values[i].is_null = TRUE;
  for (const GstRowInstruction *operand = call->operand; operand;
       operand = operand->next) {
    if (!evaluate (frame, operand, selection, offers))
      return FALSE;
    for (guint i = 0; i < selection.count; i++) {
      if (offers[i].is_null || gst_row_value_is_blank (&offers[i], operand))
        continue;
      if (!values[i].is_null) {
        GstRowValue is_beaten = values[i];

        test.operand = givers[i];
        if (!gst_row_compare (frame, &test, operand, &is_beaten, &offers[i], 1))
          return FALSE;
        if (!is_beaten.is_true)
          continue;
      }
      values[i] = offers[i];
      givers[i] = operand;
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

G_GNUC_NO_INLINE static gboolean
evaluate_concatenation (GstRowFrame *frame, const GstRowInstruction *list,
    GstRowSelection selection, GstRowValue *values)
{
  GstRowValue *texts = values + selection.count;
  const Part **lasts =
      gst_row_scratch_allocate (&frame->scratch, selection.count * sizeof (Part *));
  Pending open;

  pending_init (&open, selection);
  for (const GstRowInstruction *operand = list->operand;
       operand != NULL && open.latest.count > 0; operand = operand->next) {
    const guint count = open.latest.count;
    Part *parts = gst_row_scratch_allocate (&frame->scratch, count * sizeof *parts);

    if (!gst_row_scratch_has_room (&frame->scratch) ||
        !evaluate (frame, operand, open.latest, texts))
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
    pending_advance (&open);
  }
  for (guint i = 0; i < open.latest.count && gst_row_scratch_has_room (&frame->scratch);
       i++)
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

/* Compares the rows that were kept, whose @values are still those of the first operand of
 * @test, with one item after the other. @stack has room for two vectors. */
static gboolean
search_items (GstRowFrame *frame, const GstRowInstruction *test, Pending *open,
    GstRowValue *values, GstRowValue *stack)
{
  for (const GstRowInstruction *item = test->operand->next;
       item && pending_advance (open); item = item->next) {
    const guint count = open->latest.count;
    GstRowValue *others = stack + count;

    for (guint i = 0; i < count; i++) {
      stack[i] = values[open->places[i]];
      stack[i].is_null = FALSE;
    }
    if (!evaluate (frame, item, open->latest, others) ||
        !gst_row_compare (frame, test, item, stack, others, count))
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

G_GNUC_NO_INLINE static gboolean
evaluate_in (GstRowFrame *frame, const GstRowInstruction *test, GstRowSelection selection,
    GstRowValue *values)
{
  Pending open;

  if (!evaluate (frame, test->operand, selection, values))
    return FALSE;
  pending_init (&open, selection);
  for (guint i = 0; i < selection.count; i++) {
    GstRowValue *value = &values[i];

    if (value->is_null)
      continue;
    if (can_look_up (test, value)) {
      value->is_true = gst_row_value_set_contains (test->set, value, &frame->scratch);
      value->is_null = test->set->has_null && !value->is_true;
    } else {
      pending_keep_if (&open, i, TRUE);
    }
  }
  return search_items (frame, test, &open, values, values + selection.count);
}

/* Any instruction that needs all of its operands. */
G_GNUC_NO_INLINE static gboolean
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
  if (instruction->own_type == GST_ROW_NODE_TYPE_BOOLEAN &&
      !gst_row_node_kind_tests_text (instruction->kind))
    return gst_row_compare (frame, instruction, second, values, seconds, selection.count);
  return gst_row_calculate (instruction, values, seconds, thirds, selection.count,
             &frame->scratch, frame->error) ||
      gst_row_frame_blame (frame, instruction);
}

/* NOT and IS NULL. */
G_GNUC_NO_INLINE static gboolean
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
    case GST_ROW_NODE_CASE:
      return evaluate_case (frame, instruction, selection, values);
    case GST_ROW_NODE_LEAST:
    case GST_ROW_NODE_GREATEST:
      return evaluate_extreme (frame, instruction, selection, values);
    case GST_ROW_NODE_CONCATENATE:
      return evaluate_concatenation (frame, instruction, selection, values);
    default:
      return evaluate_strict (frame, instruction, selection, values);
  }
}

/* Reads @values, which have the instruction's own type, as its type. */
G_GNUC_NO_INLINE static gboolean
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

G_GNUC_NO_INLINE static gboolean
evaluate_and_convert (GstRowFrame *frame, const GstRowInstruction *instruction,
    GstRowSelection selection, GstRowValue *values)
{
  return evaluate_operator (frame, instruction, selection, values) &&
      convert (frame, instruction, values, selection.count);
}

static inline gboolean
evaluate (GstRowFrame *frame, const GstRowInstruction *instruction,
    GstRowSelection selection, GstRowValue *values)
{
  if (instruction->kind == GST_ROW_NODE_COLUMN)
    return gst_row_frame_read_column (frame, instruction, selection, values);
  if (!instruction->is_constant)
    return (instruction->type == instruction->own_type
            ? evaluate_operator
            : evaluate_and_convert) (frame, instruction, selection, values);
  for (guint i = 0; i < selection.count; i++)
    values[i] = instruction->constant;
  return TRUE;
}

const GstRowValue *
gst_row_interpret (GstRowFrame *frame, const GstRowInstruction *instruction, guint count)
{
  const gsize n_vectors = 1 + (gsize) instruction->height * (GST_ROW_MAX_OPERANDS - 1);
  GstRowValue *stack =
      gst_row_scratch_allocate (&frame->scratch, n_vectors * count * sizeof *stack);

  return gst_row_scratch_has_room (&frame->scratch) &&
          evaluate (frame, instruction, (GstRowSelection){ all_rows, count }, stack)
      ? stack
      : NULL;
}
