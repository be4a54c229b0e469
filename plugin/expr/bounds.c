/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "expr/bounds.h"

#include "expr/condition-private.h"
#include "expr/key-formula.h"
#include "row/side.h"
#include "value/clues.h"

#define N_SAMPLED_ROWS 256

/* A comparison that an index can answer. */
typedef struct {
  const GstRowNode *operands[2]; /* the start and the end, or NULL */
  gboolean is_strict;
  gboolean is_open[2];
  gboolean is_exact; /* the keys say all that the test does */
} Candidate;

typedef struct {
  Candidate by_start[2];
  guint n_tests;
} Search;

static gboolean
is_text (const Candidate *candidate)
{
  return candidate->operands[0]->type == GST_ROW_NODE_TYPE_TEXT;
}

/* The column that @node is, or only casts. Else NULL. */
static const GstRowNode *
get_column (const GstRowNode *node)
{
  while (gst_row_node_is_cast (node) && node->own_type == node->type)
    node = node->operand;
  return node->kind == GST_ROW_NODE_COLUMN ? node : NULL;
}

static gboolean
is_same_column (const GstRowNode *a, const GstRowNode *b)
{
  return a != NULL && b != NULL && a->side == b->side && a->column == b->column &&
      (a->column != GST_ROW_NO_COLUMN || g_str_equal (a->text, b->text));
}

/* Whether @node is null wherever @column is. Unless a blank is missing, it is null only
 * when read as a type. If it is, a function may still make a text of it. */
static gboolean
is_null_with (const GstRowNode *node, const GstRowNode *column)
{
  if (node->kind == GST_ROW_NODE_COLUMN)
    return is_same_column (node, column) &&
        (column->type == GST_ROW_NODE_TYPE_TEXT || node->type != GST_ROW_NODE_TYPE_TEXT);
  if (node->kind == GST_ROW_NODE_COALESCE || gst_row_node_is_choice (node) ||
      node->own_type == GST_ROW_NODE_TYPE_BOOLEAN)
    return FALSE;
  for (const GstRowNode *operand = node->operand; operand; operand = operand->next)
    if ((operand->type != GST_ROW_NODE_TYPE_TEXT || !column->empty_is_missing) &&
        is_null_with (operand, column))
      return TRUE;
  return FALSE;
}

static gboolean
read_comparison (const GstRowNode *node, Candidate *candidate)
{
  gboolean is_reversed = node->kind >= GST_ROW_NODE_GREATER;
  const GstRowNode *first = node->operand;

  if (node->kind < GST_ROW_NODE_LESS || node->kind > GST_ROW_NODE_GREATER_OR_EQUAL ||
      first->type == GST_ROW_NODE_TYPE_BOOLEAN || first->sides == 0 ||
      first->next->sides == 0 ||
      (first->sides ^ first->next->sides) != GST_ROW_BOTH_SIDES)
    return FALSE;
  *candidate = (Candidate){ .is_strict = node->kind == GST_ROW_NODE_LESS ||
        node->kind == GST_ROW_NODE_GREATER,
    .is_exact = TRUE };
  candidate->operands[is_reversed] = first;
  candidate->operands[!is_reversed] = first->next;
  return TRUE;
}

static gboolean
open_operand (Candidate *candidate, const GstRowNode *column)
{
  for (guint i = 0; column != NULL && i < 2; i++) {
    const GstRowNode *operand = candidate->operands[i];

    if (is_null_with (operand, column)) {
      candidate->is_open[i] = TRUE;
      /* A blank is a null key, but "is null" on a text is false for it. */
      candidate->is_exact &=
          get_column (operand) != NULL && column->type != GST_ROW_NODE_TYPE_TEXT;
      return TRUE;
    }
  }
  return FALSE;
}

/* One comparison and null tests of its operands, in any order. */
static gboolean
read_alternatives (const GstRowNode *node, Candidate *candidate)
{
  guint n_comparisons = 0;

  for (const GstRowNode *test = node->operand; test != NULL; test = test->next)
    if (test->kind != GST_ROW_NODE_IS_NULL &&
        (n_comparisons++ > 0 || !read_comparison (test, candidate)))
      return FALSE;
  for (const GstRowNode *test = node->operand; test != NULL; test = test->next)
    if (test->kind == GST_ROW_NODE_IS_NULL &&
        (n_comparisons == 0 || !open_operand (candidate, get_column (test->operand))))
      return FALSE;
  return TRUE;
}

static void
search (Search *self, const GstRowNode *node)
{
  Candidate found = { 0 }, *held;

  if (node->kind == GST_ROW_NODE_AND) {
    for (const GstRowNode *test = node->operand; test != NULL; test = test->next)
      search (self, test);
    return;
  }
  self->n_tests++;
  if (!(node->kind == GST_ROW_NODE_OR ? read_alternatives : read_comparison) (
          node, &found) ||
      found.operands[0] == NULL)
    return;
  held = &self->by_start[found.operands[0]->sides >> 1];
  if (held->operands[0] == NULL || (is_text (held) && !is_text (&found)))
    *held = found;
}

/* "x is null or y <= x" passes two nulls. So y has to be open too, unless the other
 * comparison has it as a column, and fails its nulls. */
static void
admit_two_nulls (Candidate *self, const Candidate *other)
{
  guint closed = self->is_open[0];
  const GstRowNode *column;

  if (self->is_open[0] == self->is_open[1])
    return;
  column = get_column (self->operands[closed]);
  if (column != NULL && other->operands[0] != NULL && !other->is_open[0] &&
      !other->is_open[1] && is_null_with (other->operands[!closed], column))
    return;
  self->is_open[closed] = TRUE;
  self->is_exact = FALSE;
}

static GstRowBound
make_bound (const GstRowEvaluator *evaluator, const Candidate *candidate, guint which)
{
  static const char *const key_types[] = {
    [GST_ROW_NODE_TYPE_TEXT] = "text",
    [GST_ROW_NODE_TYPE_NUMBER] = "number",
    [GST_ROW_NODE_TYPE_DATE] = "date",
    [GST_ROW_NODE_TYPE_TIMESTAMP] = "timestamp",
  };
  const GstRowNode *node = candidate->operands[which], *column = get_column (node);
  GstRowKeyOptions options = { (char *) key_types[node->type],
    .empty_keys = GST_ROW_BLANK_KEYS_AUTO };
  GstRowKeyer *keyer;

  if (column != NULL || is_text (candidate))
    options.notation =
        gst_row_notations_pick (&evaluator->notations, column != NULL ? column : node);
  keyer = gst_row_keyer_new (
      (const char *[]){ column != NULL ? column->text : node->token->text, NULL },
      &options, NULL);
  keyer->is_bound = TRUE;
  keyer->is_untyped_bound = is_text (candidate) && !candidate->operands[0]->is_typed &&
      !candidate->operands[1]->is_typed;
  if (column == NULL)
    gst_row_keyer_set_formula (
        keyer, 0, gst_row_key_formula_new (evaluator, node, node->sides >> 1));
  return (GstRowBound){ keyer, candidate->is_open[which] };
}

gboolean
gst_row_condition_find_bounds (const GstRowCondition *self, GstRowBounds *bounds)
{
  const GstRowEvaluator *evaluator = self->evaluator;
  Search found = { 0 };
  guint n_exact = 0;

  *bounds = (GstRowBounds){ 0 };
  if (!evaluator->expression->has_types)
    return FALSE;
  search (&found, evaluator->expression->root);
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    Candidate *candidate = &found.by_start[side];

    if (candidate->operands[0] == NULL)
      continue;
    admit_two_nulls (candidate, &found.by_start[!side]);
    bounds->by_start[side] = (GstRowComparison){ make_bound (evaluator, candidate, 0),
      make_bound (evaluator, candidate, 1), candidate->is_strict };
    n_exact += candidate->is_exact && !is_text (candidate);
  }
  bounds->is_whole = n_exact == found.n_tests;
  return bounds->by_start[GST_ROW_LEFT].start.keyer != NULL ||
      bounds->by_start[GST_ROW_RIGHT].start.keyer != NULL;
}

/* What most of the first cells are. */
static GstRowKeyType
guess_type (GstRowKeyer *keyer, const GstRowBatch *batch)
{
  g_autoptr (GstRowBlock) scratch = gst_row_block_new (0);
  g_autoptr (GstRowKeyer) reader = gst_row_keyer_copy (keyer);
  g_autoptr (GError) later = NULL;
  guint n_numbers = 0, n_dates = 0, n_codes = 0;

  if (!gst_row_keyer_read (reader, batch, &later))
    return GST_ROW_KEY_TYPE_TEXT;
  for (guint row = 0; row < MIN (batch->n_rows, N_SAMPLED_ROWS); row++) {
    GstRowCell cell = gst_row_cell_trim (gst_row_cell_plain (
        gst_row_keyer_get_cell (reader, &batch->records[row], 0), &scratch));
    guint clues = gst_row_cell_find_clues (cell);

    n_numbers += (clues & GST_ROW_CLUE_NUMBER) != 0;
    n_dates += (clues & GST_ROW_CLUE_DATE) != 0;
    n_codes += cell.size > 0 && !(clues & GST_ROW_VALUE_CLUES);
  }
  if (n_codes > MAX (n_numbers, n_dates))
    return GST_ROW_KEY_TYPE_TEXT;
  return n_dates > n_numbers ? GST_ROW_KEY_TYPE_TIMESTAMP : GST_ROW_KEY_TYPE_NUMBER;
}

void
gst_row_bounds_guess_types (GstRowBounds *self, GstRowSide side, const GstRowBatch *batch)
{
  GstRowKeyer *own[] = { self->by_start[side].start.keyer,
    self->by_start[!side].end.keyer };
  GstRowKeyer *others[] = { self->by_start[side].end.keyer,
    self->by_start[!side].start.keyer };
  GstRowKeyer *first = own[0] != NULL && own[0]->is_untyped_bound ? own[0] : own[1];
  GstRowKeyType type;

  if (first == NULL || !first->is_untyped_bound)
    return;
  type = guess_type (first, batch);
  for (guint i = 0; i < 2; i++)
    if (own[i] != NULL && own[i]->is_untyped_bound)
      own[i]->types[0] = others[i]->types[0] = type;
}
