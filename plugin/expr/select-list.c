/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/error.h"
#include "expr/computed-columns.h"
#include "expr/select-list-private.h"
#include "expr/snapshot.h"
#include "row/side.h"

/* Whether the item at @token is no expression. A number alone is a name. */
static gboolean
is_plain (const GstRowToken *token)
{
  if (token->kind == GST_ROW_TOKEN_WORD && gst_row_token_is (token + 1, "."))
    token += 2;
  return gst_row_token_ends_item (token) || gst_row_token_is (token, "*") ||
      (gst_row_token_is_name (token) &&
          (gst_row_token_ends_item (token + 1) || gst_row_token_is (token + 1, "as")));
}

gboolean
gst_row_select_list_add_evaluator (GstRowSelectList *self, Item *item, GError **error)
{
  const GstRowSelectSettings *settings = &self->settings;
  GstRowExpression *expression =
      gst_row_expression_read (self->lexer, settings->n_sides, error);

  if ((item->evaluator =
              gst_row_evaluator_new (expression, &settings->notation, error)) == NULL)
    return FALSE;
  for (guint side = 0; side < settings->n_sides; side++)
    gst_row_evaluator_set_notation (
        item->evaluator, side, settings->side_notations[side]);
  item->cell = self->evaluators->len;
  g_ptr_array_add (self->evaluators, item->evaluator);
  gst_row_evaluator_set_view (item->evaluator, self->view);
  return TRUE;
}

static gboolean
parse_expression (GstRowSelectList *self, Item *item, GError **error)
{
  const GstRowExpression *expression;

  if (!gst_row_select_list_add_evaluator (self, item, error))
    return FALSE;
  expression = item->evaluator->expression;
  for (guint i = 0; i < expression->nodes->len; i++) {
    GstRowNode *node = expression->nodes->pdata[i];

    if (node->kind == GST_ROW_NODE_COLUMN)
      g_array_append_vals (
          self->items, &(Item){ node->token, node->side, node->text, .node = node }, 1);
  }
  if (gst_row_lexer_accept (self->lexer, "as"))
    return gst_row_lexer_read_name (self->lexer, &item->alias, error);
  if (expression->root->kind == GST_ROW_NODE_COLUMN &&
      !gst_row_token_ends_item (self->lexer->token))
    return gst_row_lexer_fail_expected (
        self->lexer, "a comma", GST_ROW_BACKTICK_ADVICE, error);
  return gst_row_lexer_fail (self->lexer, item->token, "a computed column needs a name",
      "Write qty * price as total. " GST_ROW_BACKTICK_ADVICE, error);
}

static gboolean
parse_item (GstRowSelectList *self, GError **error)
{
  GstRowLexer *lexer = self->lexer;
  Item item = { .token = lexer->token, .output = GST_ROW_NO_COLUMN };

  if (!is_plain (lexer->token)) {
    item.side = GST_ROW_NO_SIDE;
    if (!parse_expression (self, &item, error))
      return FALSE;
  } else if (!gst_row_lexer_read_side (
                 lexer, self->settings.n_sides, &item.side, error)) {
    return FALSE;
  } else if (!gst_row_lexer_accept (lexer, "*")) {
    if (!gst_row_lexer_read_name (lexer, &item.name, error))
      return FALSE;
    item.alias = item.name;
    if (gst_row_lexer_accept (lexer, "as") &&
        !gst_row_lexer_read_name (lexer, &item.alias, error))
      return FALSE;
  }
  g_array_append_val (self->items, item);
  return TRUE;
}

static gboolean
parse_list (GstRowSelectList *self, GError **error)
{
  do {
    if (!parse_item (self, error))
      return FALSE;
  } while (gst_row_lexer_accept (self->lexer, ","));

  return self->lexer->token->kind == GST_ROW_TOKEN_END ||
      gst_row_lexer_fail_expected (
          self->lexer, "a comma", GST_ROW_BACKTICK_ADVICE, error);
}

static void
clear_item (gpointer item)
{
  for (guint side = 0; side < 2; side++)
    gst_row_field_search_clear (&((Item *) item)->searches[side]);
}

/* A number alone is only ever a column's name. */
static gboolean
may_be_field (const Item *item)
{
  const GstRowToken *name =
      gst_row_token_is (item->token + 1, ".") ? item->token + 2 : item->token;

  return item->name != NULL && strchr (item->name, '.') != NULL &&
      name->kind != GST_ROW_TOKEN_NUMBER;
}

GstRowSelectList *
gst_row_select_list_parse (
    const char *text, const GstRowSelectSettings *settings, GError **error)
{
  GstRowLexer *lexer = gst_row_lexer_new (text, "select", error);
  GstRowSelectList *self;

  if (lexer == NULL)
    return NULL;

  self = g_new0 (GstRowSelectList, 1);
  self->lexer = lexer;
  self->items = g_array_new (FALSE, FALSE, sizeof (Item));
  g_array_set_clear_func (self->items, clear_item);
  self->evaluators =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_row_evaluator_free);
  self->settings = *settings;
  self->main_side = GST_ROW_NO_SIDE;
  gst_row_evaluation_init (&self->evaluation, FALSE);
  if (!parse_list (self, error)) {
    gst_row_select_list_free (self);
    return NULL;
  }
  self->columns = g_new0 (GstRowEvaluable, self->items->len);
  for (guint i = 0; i < self->items->len; i++) {
    Item *item = &g_array_index (self->items, Item, i);

    item->may_be_field = may_be_field (item);
    self->may_have_field |= item->may_be_field;
  }
  return self;
}

void
gst_row_select_list_free (GstRowSelectList *self)
{
  g_ptr_array_unref (self->evaluators);
  gst_row_lexer_free (self->lexer);
  g_array_unref (self->items);
  g_free (self->columns);
  g_clear_pointer (&self->view, gst_row_view_unref);
  gst_row_evaluation_clear (&self->evaluation);
  g_clear_pointer (&self->projection, gst_row_owner_unref);
  g_free (self);
}

gboolean
gst_row_select_list_set_main_side (
    GstRowSelectList *self, guint side, gboolean allows_other, GError **error)
{
  self->main_side = side;
  for (guint i = 0; i < self->items->len; i++) {
    Item *item = &g_array_index (self->items, Item, i);

    if (item->side == GST_ROW_NO_SIDE && (item->name == NULL || !allows_other))
      item->side = side;
    if (item->side != side && !allows_other)
      return gst_row_lexer_fail (self->lexer, item->token,
          "a semi join gives no columns of this side",
          "For the columns of both sides, set {how=inner}.", error);
  }
  return TRUE;
}

void
gst_row_select_list_set_view (GstRowSelectList *self, GstRowView *view)
{
  gst_row_view_replace (&self->view, view);
  for (guint i = 0; i < self->evaluators->len; i++)
    gst_row_evaluator_set_view (self->evaluators->pdata[i], view);
}

/* A row that a join has copied into its table has no line, but its partner may. */
static gboolean
locate (const GstRowSelectList *self, const GstRowBatch *batch, const GstRowRecord *parts,
    GError **error)
{
  const GstRowEvaluator *evaluator = self->evaluators->pdata[0];
  guint side = self->evaluation.frame.failed_sides == 1U << GST_ROW_RIGHT;
  GstRowPlace place;

  if (gst_row_batch_trace (batch, &parts[side],
          self->settings.n_sides == 1 ? batch->view->n_parts - 1 : 1, &place))
    return gst_row_error_locate (error, place, ", ");
  if (self->settings.n_sides == 1 ||
      !gst_row_batch_trace (batch, &parts[!side], 1, &place))
    return gst_row_error_prepend (error, "{input:%s}, ",
        evaluator->inputs[side] != NULL ? evaluator->inputs[side] : "the input");
  gst_row_error_locate (error, place, ", ");
  return gst_row_error_prepend (error, "in a pair with ");
}

gboolean
gst_row_select_list_compute_rows (GstRowSelectList *self, GstRowBatch *batch,
    const GstRowRecord *rows, guint n_rows, gsize max_bytes, GError **error)
{
  return gst_row_compute_columns (&(GstRowComputeTask){ &self->evaluation, self->columns,
                                      self->evaluators->len, max_bytes },
             batch, rows, n_rows, error) ||
      locate (
          self, batch, rows + (gsize) batch->n_rows * (batch->view->n_parts - 1), error);
}

gboolean
gst_row_select_list_is_computing (const GstRowSelectList *self)
{
  return self->evaluators->len > 0;
}

gboolean
gst_row_select_list_may_compute (const GstRowSelectList *self)
{
  return self->may_have_field || gst_row_select_list_is_computing (self);
}

GstRowProjection *
gst_row_select_list_get_projection (GstRowSelectList *self)
{
  if (self->evaluators->len > 0)
    gst_row_snapshot_update (&self->projection, self->columns, self->evaluators->len);
  return self->projection;
}

gboolean
gst_row_projection_compute (const GstRowProjection *self, GstRowBatch *batch,
    const GstRowRecord *rows, guint n_rows, gsize max_bytes)
{
  g_auto (GstRowEvaluation) evaluation;

  gst_row_evaluation_init (&evaluation, TRUE);
  return gst_row_compute_columns (
      &(GstRowComputeTask){ &evaluation, self->items, self->n_items, max_bytes }, batch,
      rows, n_rows, NULL);
}

void
gst_row_select_list_mark_columns (
    const GstRowSelectList *self, GstRowLayout *layout, guint side, gboolean *is_read)
{
  for (guint i = 0; i < gst_row_layout_count_outputs (layout); i++) {
    const GstRowPick *pick = gst_row_layout_get_pick (layout, i);
    const GstRowSource sources[] = { pick->first, pick->fallback };

    for (guint j = 0; j < G_N_ELEMENTS (sources); j++)
      if (sources[j].part == side &&
          sources[j].cell < gst_row_layout_count_inputs (layout, side))
        is_read[sources[j].cell] = TRUE;
  }
  for (guint i = 0; i < self->evaluators->len; i++)
    gst_row_evaluator_mark_columns (self->evaluators->pdata[i], side, is_read);
}
