/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "expr/select-list.h"

#include "base/error.h"
#include "expr/computed-columns.h"
#include "expr/evaluator.h"
#include "expr/snapshot.h"
#include "row/side.h"

/* An item of the list. Before an expression stands one for each name in it, so that those
 * are found as all others are. */
typedef struct {
  const GstRowToken *token;
  guint side;                 /* or GST_ROW_NO_SIDE */
  const char *name;           /* NULL for a star or an expression */
  const char *alias;          /* the output's name */
  guint output;               /* GST_ROW_NO_COLUMN until it is in the layout */
  gboolean is_found;          /* an input has the name */
  guint n_starred[2];         /* how many of each side's columns a star has placed */
  GstRowNode *node;           /* of a name in an expression */
  GstRowEvaluator *evaluator; /* of an expression */
  guint cell;                 /* of an expression, among the computed ones */
} Item;

struct _GstRowSelectList {
  GstRowLexer *lexer;
  GArray *items;
  GPtrArray *evaluators;
  GstRowSelectSettings settings;
  guint main_side; /* or GST_ROW_NO_SIDE */

  GstRowEvaluable
      *columns; /* what each evaluator had compiled when it was last applied */
  GstRowEvaluation evaluation;
  GstRowProjection *projection; /* the latest that was asked for, or NULL */
};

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

static gboolean
parse_expression (GstRowSelectList *self, Item *item, GError **error)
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
  self->evaluators =
      g_ptr_array_new_with_free_func ((GDestroyNotify) gst_row_evaluator_free);
  self->settings = *settings;
  self->main_side = GST_ROW_NO_SIDE;
  gst_row_evaluation_init (&self->evaluation, FALSE);
  if (parse_list (self, error))
    self->columns = g_new0 (GstRowEvaluable, self->evaluators->len);
  else
    g_clear_pointer (&self, gst_row_select_list_free);
  return self;
}

void
gst_row_select_list_free (GstRowSelectList *self)
{
  g_ptr_array_unref (self->evaluators);
  gst_row_lexer_free (self->lexer);
  g_array_unref (self->items);
  g_free (self->columns);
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
  for (guint i = 0; i < self->evaluators->len; i++)
    gst_row_evaluator_set_view (self->evaluators->pdata[i], view);
}

static gboolean
covers (const Item *item, guint side)
{
  return item->side == GST_ROW_NO_SIDE || item->side == side;
}

/* The schema of @side, if @item may mean one of its columns. */
static const GstRowSchema *
get_schema (const Item *item, const GstRowLayout *layout, guint side)
{
  return covers (item, side) ? layout->inputs[side].schema : NULL;
}

static gboolean
apply_star (Item *item, GstRowLayout *layout, guint side, GError **error)
{
  const GstRowSchema *schema = get_schema (item, layout, side);

  while (schema != NULL && item->n_starred[side] < schema->n_columns) {
    guint column = item->n_starred[side]++;

    if (!gst_row_layout_add (layout, schema->columns[column].name,
            (GstRowPick){ { side, column }, GST_ROW_NO_SOURCE }, error))
      return FALSE;
  }
  return TRUE;
}

/* An exact match on either side wins over a match that ignores case and spaces. */
static gboolean
find_columns (
    const Item *item, const GstRowLayout *layout, guint columns[2], GError **error)
{
  for (guint side = 0; side < 2; side++) {
    const GstRowSchema *schema = get_schema (item, layout, side);

    columns[side] = schema != NULL ? (guint) gst_row_schema_find (schema, item->name)
                                   : GST_ROW_NO_COLUMN;
  }
  if (columns[0] != GST_ROW_NO_COLUMN || columns[1] != GST_ROW_NO_COLUMN)
    return TRUE;

  for (guint side = 0; side < 2; side++)
    if (get_schema (item, layout, side) != NULL &&
        !gst_row_schema_try_resolve (layout->inputs[side].schema, item->name,
            layout->inputs[side].name, &columns[side], error))
      return FALSE;
  return TRUE;
}

/* The source for a column that may still appear. */
static GstRowSource
await_column (const Item *item, const GstRowLayout *layout)
{
  for (guint side = 0; side < 2; side++) {
    const GstRowSchema *schema = get_schema (item, layout, side);

    if (schema != NULL && schema->is_open)
      return (GstRowSource){ side, GST_ROW_AWAITED_CELL };
  }
  return GST_ROW_NO_SOURCE;
}

/* A key that both sides share is one column, from the left row, else the right. */
static gboolean
pick_shared_key (const GstRowLayout *layout, const guint columns[2], GstRowPick *pick)
{
  for (guint side = 0; side < 2; side++) {
    const guint *shared_keys = layout->inputs[side].shared_keys;
    guint pair[2];

    if (columns[side] == GST_ROW_NO_COLUMN || shared_keys == NULL ||
        shared_keys[columns[side]] == GST_ROW_NO_COLUMN)
      continue;
    pair[side] = columns[side];
    pair[!side] = shared_keys[columns[side]];
    *pick = (GstRowPick){ { 0, pair[0] }, { 1, pair[1] } };
    return TRUE;
  }
  return FALSE;
}

static gboolean
fail_on_both_sides (const GstRowSelectList *self, const Item *item, GError **error)
{
  g_autofree char *quoted = gst_row_quote (item->name, -1);
  g_autofree char *cause = g_strdup_printf ("both sides have a column %s", quoted);

  gst_row_lexer_fail (
      self->lexer, item->token, cause, "Put left. or right. before the name.", error);
  if (error != NULL)
    (*error)->code = GST_ROW_ERROR_COLUMN;
  return FALSE;
}

static gboolean
make_pick (const GstRowSelectList *self, Item *item, const GstRowLayout *layout,
    GstRowPick *pick, GError **error)
{
  guint columns[2], side;

  if (!find_columns (item, layout, columns, error))
    return FALSE;
  if (self->main_side != GST_ROW_NO_SIDE && columns[self->main_side] != GST_ROW_NO_COLUMN)
    columns[!self->main_side] = GST_ROW_NO_COLUMN;

  side = columns[GST_ROW_LEFT] != GST_ROW_NO_COLUMN ? GST_ROW_LEFT : GST_ROW_RIGHT;
  item->is_found = columns[side] != GST_ROW_NO_COLUMN;
  *pick = (GstRowPick){ { side, columns[side] }, GST_ROW_NO_SOURCE };
  if (!item->is_found) {
    pick->first = await_column (item, layout);
    return TRUE;
  }
  if (item->side == GST_ROW_NO_SIDE && pick_shared_key (layout, columns, pick))
    return TRUE;
  return columns[!side] == GST_ROW_NO_COLUMN || fail_on_both_sides (self, item, error);
}

static gboolean
apply_name (
    const GstRowSelectList *self, Item *item, GstRowLayout *layout, GError **error)
{
  GstRowPick pick = { layout->added_source, GST_ROW_NO_SOURCE };

  if (covers (item, self->main_side) && g_strcmp0 (item->name, layout->added.name) == 0)
    item->is_found = layout->is_added_named = TRUE;
  else if (!make_pick (self, item, layout, &pick, error))
    return FALSE;
  if (item->node != NULL) {
    const GstRowColumn column = gst_row_layout_describe (layout, pick);
    const guint part =
        pick.first.part != GST_ROW_NO_PART ? pick.first.part : GST_ROW_LEFT;

    item->node->side = MIN (part, GST_ROW_RIGHT);
    item->node->part = part - item->node->side;
    item->node->column = item->is_found ? pick.first.cell : GST_ROW_NO_COLUMN;
    item->node->twin =
        pick.fallback.part != GST_ROW_NO_PART ? pick.fallback.cell : GST_ROW_NO_COLUMN;
    gst_row_node_set_source (item->node, &column);
    return TRUE;
  }
  if (item->output == GST_ROW_NO_COLUMN) {
    item->output = gst_row_layout_count_outputs (layout);
    return gst_row_layout_add (layout, item->alias, pick, error);
  }
  *gst_row_layout_get_pick (layout, item->output) = pick;
  return TRUE;
}

static gboolean
apply_expression (
    const GstRowSelectList *self, Item *item, GstRowLayout *layout, GError **error)
{
  if (!gst_row_evaluator_adopt_columns (item->evaluator,
          (const char *[]){ layout->inputs[0].name, layout->inputs[1].name }, error))
    return FALSE;
  self->columns[item->cell] = item->evaluator->compiled;
  if (item->output != GST_ROW_NO_COLUMN)
    return TRUE;
  item->output = gst_row_layout_count_outputs (layout);
  return gst_row_layout_add_column (layout,
      gst_row_node_describe (item->evaluator->expression->root, item->alias),
      (GstRowPick){ { self->settings.n_parts, item->cell }, GST_ROW_NO_SOURCE }, error);
}

/* Whether all of the input's columns are known. An input without any had no rows, and
 * never counts, so that no name is reported missing from it. */
static gboolean
is_complete (const GstRowLayoutInput *input)
{
  return input->schema != NULL && input->schema->n_columns > 0 &&
      (!input->schema->is_open || input->has_ended);
}

static gboolean
check_item_found (const GstRowSelectList *self, const Item *item,
    const GstRowLayout *layout, GError **error)
{
  g_autoptr (GstRowSchema) known = NULL;
  const char *inputs[2] = { NULL };
  guint n_inputs = 0;

  if (item->name == NULL || item->is_found)
    return TRUE;
  for (guint side = 0; side < self->settings.n_sides; side++)
    if (covers (item, side) && !is_complete (&layout->inputs[side]))
      return TRUE;

  known = gst_row_schema_new (FALSE);
  for (guint side = 0; side < self->settings.n_sides; side++) {
    const GstRowSchema *schema = get_schema (item, layout, side);

    if (schema == NULL)
      continue;
    inputs[n_inputs++] = layout->inputs[side].name;
    for (guint i = 0; i < schema->n_columns; i++)
      if (gst_row_schema_find (known, schema->columns[i].name) < 0)
        gst_row_schema_add (known, schema->columns[i], NULL);
  }
  gst_row_schema_fail_unknown (known, item->name, inputs[n_inputs > 1], error);
  return n_inputs > 1 && gst_row_error_prepend (error, "{input:%s} with ", inputs[0]);
}

gboolean
gst_row_select_list_apply (GstRowSelectList *self, GstRowLayout *layout, GError **error)
{
  for (guint i = 0; i < self->items->len; i++) {
    Item *item = &g_array_index (self->items, Item, i);
    gboolean is_applied = item->evaluator != NULL
        ? apply_expression (self, item, layout, error)
        : item->name != NULL ? apply_name (self, item, layout, error)
                             : apply_star (item, layout, GST_ROW_LEFT, error) &&
            apply_star (item, layout, GST_ROW_RIGHT, error);

    if (!is_applied || !check_item_found (self, item, layout, error))
      return FALSE;
  }
  return TRUE;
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

gboolean
gst_row_select_list_check_found (
    const GstRowSelectList *self, const GstRowLayout *layout, GError **error)
{
  for (guint i = 0; i < self->items->len; i++)
    if (!check_item_found (self, &g_array_index (self->items, Item, i), layout, error))
      return FALSE;
  return TRUE;
}
