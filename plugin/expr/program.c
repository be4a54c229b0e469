/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "expr/program.h"

#include "base/error.h"
#include "expr/operations.h"
#include "row/side.h"

GstRowNotation
gst_row_notations_pick (const GstRowNotations *self, const GstRowNode *node)
{
  GstRowNotation notation = node->sides == 0 || node->sides == GST_ROW_BOTH_SIDES
      ? self->literals
      : self->sides[node->sides >> 1];

  /* Numeric literals and typed columns have a point, whatever the properties say. A type
   * that the user has given to a semicolon file's column does not tell. */
  if (node->kind == GST_ROW_NODE_NUMBER ||
      (node->source.type > GST_ROW_COLUMN_TYPE_TEXT &&
          !(node->source.traits & GST_ROW_TRAIT_DOUBTS_POINT)))
    return (GstRowNotation){ .decimal_mark = GST_ROW_DECIMAL_MARK_POINT,
      .zone = notation.zone };
  return notation;
}

/* A column has a second one for its twin. */
static guint
count_own_conventions (const GstRowNode *node)
{
  return node->kind == GST_ROW_NODE_COLUMN ? 2 : node->operand != NULL;
}

guint
gst_row_program_count_conventions (const GstRowExpression *expression)
{
  guint count = 0;

  for (guint i = 0; i < expression->nodes->len; i++)
    count += count_own_conventions (expression->nodes->pdata[i]);
  return count;
}

/* A column has one convention, however often the expression names it, and whether or not
 * it is trimmed. @first_readers has the first instruction for each side's columns, and
 * then for each side's fields. */
static void
assign_convention (GstRowProgram *self, GstRowInstruction *instruction,
    const GstRowNode *node, GHashTable *const first_readers[4])
{
  const GstRowInstruction *first;

  instruction->convention =
      count_own_conventions (node) > 0 ? self->n_conventions : GST_ROW_NO_CONVENTION;
  instruction->twin_convention = self->n_conventions + 1;
  self->n_conventions += count_own_conventions (node);
  if (node->kind == GST_ROW_NODE_TRIM) {
    g_assert (instruction->operand != NULL);
    instruction->convention = instruction->operand->convention;
    instruction->source = instruction->operand->source;
  } else if (node->kind == GST_ROW_NODE_COLUMN && node->side != GST_ROW_NO_SIDE &&
      node->part == 0) {
    GHashTable *readers = first_readers[node->side + 2 * (node->field != NULL)];
    gpointer key = node->field != NULL ? (gpointer) node->text : &instruction->column;

    if ((first = g_hash_table_lookup (readers, key)) != NULL)
      instruction->convention = first->convention;
    else
      g_hash_table_insert (readers, key, instruction);
  }
  if (instruction->source.evidence != NULL)
    g_atomic_rc_box_acquire (instruction->source.evidence);
}

static void
translate (GstRowProgram *self, GstRowInstruction *instruction, const GstRowNode *node)
{
  *instruction = (GstRowInstruction){ node->kind, node->type, node->own_type,
    .is_typed = node->is_typed,
    .blank_is_missing = node->empty_is_missing && node->type == GST_ROW_NODE_TYPE_TEXT,
    .sides = node->sides, .height = node->height,
    .operand = node->operand != NULL ? gst_row_program_find (self, node->operand) : NULL,
    .next = node->next != NULL ? gst_row_program_find (self, node->next) : NULL,
    .notation = gst_row_notations_pick (&self->notations, node), .source = node->source,
    .side = node->side, .column = node->column, .cell = { node->part, node->column },
    .twin = { 0, node->twin }, .twin_side = GST_ROW_RIGHT,
    .twin_notation = node->source.type <= GST_ROW_COLUMN_TYPE_TEXT
        ? &self->notations.sides[GST_ROW_RIGHT]
        : &instruction->notation,
    .field = node->field != NULL ? gst_row_owner_ref (node->field) : NULL,
    .twin_field = node->twin_field != NULL ? gst_row_owner_ref (node->twin_field) : NULL,
    .name = node->text };
}

/* Has a column of the only side read the cell that @view shows for it. */
static void
look_through (GstRowInstruction *column, const GstRowView *view)
{
  const GstRowPick *pick = &view->picks[column->column];

  column->cell = pick->first.part != GST_ROW_NO_PART
      ? pick->first
      : (GstRowSource){ 0, GST_ROW_NO_COLUMN };
  if (pick->fallback.part == GST_ROW_NO_PART)
    return;
  column->twin = pick->fallback;
  column->twin_side = column->side;
  column->twin_notation = &column->notation;
  column->twin_convention = column->convention;
}

/* A literal's type, and so its value, may change with the columns' types. */
static gboolean
read_literal (GstRowProgram *self, GstRowInstruction *literal, GError **error)
{
  gst_row_block_append (gst_row_scratch_start_text (&self->constants), literal->name,
      strlen (literal->name));
  literal->is_constant = TRUE;
  return gst_row_value_read (&literal->constant, literal->type,
      literal->kind != GST_ROW_NODE_NULL ? gst_row_scratch_keep_text (&self->constants)
                                         : GST_ROW_CELL_NULL,
      &literal->notation, NULL, &self->constants, error);
}

/* Works out a cast of a constant, or arithmetic on constants. If that fails, the error is
 * for the first row that needs the value. Only a bad duration is a bad literal. */
static gboolean
fold (GstRowProgram *self, GstRowInstruction *instruction, const GstRowNode *node,
    GError **error)
{
  const GstRowInstruction *first = instruction->operand, *second = first->next;
  const gboolean is_literal =
      node->kind == GST_ROW_NODE_DURATION && first->kind == GST_ROW_NODE_STRING;

  if (node->type != node->own_type || !first->is_constant ||
      (second != NULL && !second->is_constant))
    return TRUE;
  instruction->constant = first->constant;
  if (gst_row_node_is_cast (node)) {
    instruction->is_constant = TRUE;
  } else if (is_literal ||
      (node->kind >= GST_ROW_NODE_ADD && node->kind <= GST_ROW_NODE_DIVIDE)) {
    instruction->is_constant = gst_row_calculate (instruction, &instruction->constant,
        second != NULL ? &second->constant : NULL, NULL, 1, &self->constants,
        is_literal ? error : NULL);
  }
  return instruction->is_constant || !is_literal;
}

static void
make_set (GstRowProgram *self, GstRowInstruction *test)
{
  const GstRowInstruction *const items = test->operand->next;
  GstRowValueSet *set;
  gsize count = 0;

  for (const GstRowInstruction *item = items; item != NULL; item = item->next, count++)
    if (!item->is_constant)
      return;
  test->set = set = gst_row_value_set_new (test->operand->type, count, &self->constants);
  for (const GstRowInstruction *item = items; item != NULL; item = item->next)
    gst_row_value_set_add (set, &item->constant, &self->constants);
}

static gboolean
prepare_constants (GstRowProgram *self, GstRowInstruction *instruction,
    const GstRowNode *node, GError **error)
{
  if (node->operand == NULL)
    return node->kind == GST_ROW_NODE_COLUMN || read_literal (self, instruction, error);
  if (node->kind >= GST_ROW_NODE_REGEXP_MATCHES &&
      node->kind <= GST_ROW_NODE_REGEXP_REPLACE)
    return (instruction->regex = gst_row_regex_new (node, error)) != NULL;
  if (node->kind == GST_ROW_NODE_DATE_TRUNC)
    instruction->time_unit = gst_row_time_unit_find (node->operand);
  if (node->kind != GST_ROW_NODE_IN)
    return fold (self, instruction, node, error);
  make_set (self, instruction);
  return TRUE;
}

/* Takes @failure. Drops the advice on correcting a cell, which does not fit a literal,
 * but keeps advice on decimal-mark and date-order. */
static void
fail_literal (const GstRowExpression *expression, const GstRowNode *node, GError *failure,
    GError **error)
{
  if (gst_row_error_has_reason (failure, GST_ROW_REASON_NOT_A_VALUE))
    gst_row_error_advise (&failure, NULL);
  g_propagate_error (error, failure);
  gst_row_lexer_locate (expression->lexer, node->token, error);
}

static void
free_program (GstRowOwner *owner)
{
  GstRowProgram *self = (GstRowProgram *) owner;

  for (guint i = 0; i < self->n_instructions; i++) {
    g_clear_pointer (&self->instructions[i].source.evidence, gst_row_evidence_unref);
    g_clear_pointer (&self->instructions[i].field, gst_row_owner_unref);
    g_clear_pointer (&self->instructions[i].twin_field, gst_row_owner_unref);
    g_clear_pointer (&self->instructions[i].regex, gst_row_regex_free);
  }
  g_clear_pointer (&self->view, gst_row_view_unref);
  gst_row_scratch_clear (&self->constants);
  g_free (self);
}

GstRowProgram *
gst_row_program_compile (const GstRowExpression *expression,
    const GstRowNotations *notations, GstRowView *view, GError **error)
{
  const gsize size =
      sizeof (GstRowProgram) + expression->nodes->len * sizeof (GstRowInstruction);
  g_autoptr (GstRowProgram) self = g_malloc0 (size);
  g_autoptr (GHashTable) left_readers = g_hash_table_new (g_int_hash, g_int_equal);
  g_autoptr (GHashTable) right_readers = g_hash_table_new (g_int_hash, g_int_equal);
  g_autoptr (GHashTable) left_fields = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) right_fields = g_hash_table_new (g_str_hash, g_str_equal);

  gst_row_owner_init (&self->owner, size, free_program);
  gst_row_scratch_init (&self->constants);
  self->n_sides = expression->n_sides;
  self->property = expression->lexer->property;
  self->notations = *notations;
  gst_row_view_replace (&self->view, view);
  self->root = gst_row_program_find (self, expression->root);
  self->n_instructions = expression->nodes->len;

  /* A node comes after its operands. */
  for (guint i = 0; i < self->n_instructions; i++) {
    const GstRowNode *node = expression->nodes->pdata[i];
    GError *failure = NULL;

    translate (self, &self->instructions[i], node);
    assign_convention (self, &self->instructions[i], node,
        (GHashTable *[]){ left_readers, right_readers, left_fields, right_fields });
    if (view != NULL && node->kind == GST_ROW_NODE_COLUMN &&
        node->column < view->schema->n_columns)
      look_through (&self->instructions[i], view);
    if (!prepare_constants (self, &self->instructions[i], node, &failure)) {
      fail_literal (expression, node, failure, error);
      return NULL;
    }
  }
  return g_steal_pointer (&self);
}
