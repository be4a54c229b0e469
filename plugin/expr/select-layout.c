/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the columns and fields that a select list names, and places them in a layout. */
#include "base/error.h"
#include "expr/select-list-private.h"
#include "row/side.h"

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
fail_on_both_sides (
    const GstRowSelectList *self, const Item *item, const char *column, GError **error)
{
  g_autofree char *quoted = gst_row_quote (column, -1);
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
  return columns[!side] == GST_ROW_NO_COLUMN ||
      fail_on_both_sides (self, item, item->name, error);
}

static gboolean
apply_expression (
    const GstRowSelectList *self, Item *item, GstRowLayout *layout, GError **error)
{
  const GstRowNode *root = item->evaluator->expression->root;
  const GstRowPick pick = { { self->settings.n_parts, item->cell }, GST_ROW_NO_SOURCE };
  GstRowColumn column;

  if (!gst_row_evaluator_adopt_columns (item->evaluator,
          (const char *[]){ layout->inputs[0].name, layout->inputs[1].name }, error))
    return FALSE;
  self->columns[item->cell] = item->evaluator->compiled;
  if (item->output != GST_ROW_NO_COLUMN) {
    *gst_row_layout_get_pick (layout, item->output) = pick;
    return TRUE;
  }
  item->output = gst_row_layout_count_outputs (layout);
  column = root->field != NULL ? root->source : gst_row_node_describe (root, NULL);
  column.name = item->alias;
  return gst_row_layout_add_column (layout, column, pick, error);
}

static gboolean
is_shared_key (const GstRowLayout *layout, const char *name)
{
  GStrv left = layout->inputs[GST_ROW_LEFT].key_names;

  for (guint i = 0; left != NULL && left[i] != NULL; i++)
    if (g_str_equal (left[i], name) &&
        g_str_equal (layout->inputs[GST_ROW_RIGHT].key_names[i], name))
      return TRUE;
  return FALSE;
}

/* Returns whether the name is a field. Then it sets what each side has for it, of which
 * one may be a column. */
static gboolean
find_fields (const GstRowSelectList *self, const Item *item, const GstRowLayout *layout,
    GstRowField *fields[2])
{
  guint columns[2] = { GST_ROW_NO_COLUMN, GST_ROW_NO_COLUMN };
  guint winner = GST_ROW_NO_SIDE;

  for (guint side = 0; side < 2; side++) {
    const GstRowSchema *schema = get_schema (item, layout, side);

    if (schema == NULL)
      continue;
    fields[side] = gst_row_field_find (schema, item->name);
    gst_row_schema_try_resolve (schema, item->name, "", &columns[side], NULL);
  }
  for (guint side = 0; side < 2; side++)
    if (columns[side] != GST_ROW_NO_COLUMN && columns[!side] == GST_ROW_NO_COLUMN &&
        !item->is_field[!side] && !is_shared_key (layout, item->name))
      winner = side;
  if (winner == GST_ROW_NO_SIDE && self->main_side != GST_ROW_NO_SIDE &&
      (fields[self->main_side] != NULL || columns[self->main_side] != GST_ROW_NO_COLUMN))
    winner = self->main_side;
  if (winner != GST_ROW_NO_SIDE) {
    g_clear_pointer (&fields[!winner], gst_row_owner_unref);
    return fields[winner] != NULL;
  }
  if (fields[GST_ROW_LEFT] == NULL && fields[GST_ROW_RIGHT] == NULL)
    return FALSE;
  for (guint side = 0; side < 2; side++)
    if (fields[side] == NULL && columns[side] != GST_ROW_NO_COLUMN)
      fields[side] = gst_row_field_new (layout->inputs[side].schema, columns[side], NULL);
  return TRUE;
}

/* Takes @fields. A name alone is computed from now on. */
static gboolean
apply_field (GstRowSelectList *self, Item *item, GstRowLayout *layout,
    GstRowField *fields[2], GError **error)
{
  const GstRowSide side = fields[GST_ROW_LEFT] != NULL ? GST_ROW_LEFT : GST_ROW_RIGHT;
  GstRowNode *node = item->node;

  if (node == NULL && item->evaluator == NULL) {
    self->lexer->token = item->token;
    gst_row_select_list_add_evaluator (self, item, NULL);
  }
  if (node == NULL)
    node = item->evaluator->expression->root;
  g_clear_pointer (&node->field, gst_row_owner_unref);
  g_clear_pointer (&node->twin_field, gst_row_owner_unref);
  node->field = fields[side];
  node->twin_field = fields[!side];
  node->side = side;
  node->part = 0;
  node->column = node->twin = GST_ROW_NO_COLUMN;
  gst_row_node_set_source (node, &node->field->column);
  item->is_found = TRUE;
  item->is_field[side] = node->twin_field == NULL;
  item->is_field[!side] = FALSE;
  if (node->twin_field != NULL && !is_shared_key (layout, item->name))
    return fail_on_both_sides (self, item,
        layout->inputs[side].schema->columns[node->field->sources[0].column].name, error);
  return item->node != NULL || apply_expression (self, item, layout, error);
}

static gboolean
apply_name (GstRowSelectList *self, Item *item, GstRowLayout *layout, GError **error)
{
  GstRowPick pick = { layout->added_source, GST_ROW_NO_SOURCE };
  GstRowField *fields[2] = { NULL, NULL };

  if (covers (item, self->main_side) && g_strcmp0 (item->name, layout->added.name) == 0) {
    item->is_found = layout->is_added_named = TRUE;
  } else if (item->may_be_field && find_fields (self, item, layout, fields)) {
    return apply_field (self, item, layout, fields, error);
  } else if (!make_pick (self, item, layout, &pick, error)) {
    return FALSE;
  }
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
    gboolean is_applied = item->name != NULL ? apply_name (self, item, layout, error)
        : item->evaluator != NULL ? apply_expression (self, item, layout, error)
                                  : apply_star (item, layout, GST_ROW_LEFT, error) &&
            apply_star (item, layout, GST_ROW_RIGHT, error);

    if (!is_applied || !check_item_found (self, item, layout, error))
      return FALSE;
  }
  return TRUE;
}

void
gst_row_select_list_search (GstRowSelectList *self, guint side, const GstRowBatch *batch)
{
  for (guint i = 0; self->may_have_field && i < self->items->len; i++) {
    Item *item = &g_array_index (self->items, Item, i);

    if (item->may_be_field && covers (item, side))
      gst_row_field_search_read (&item->searches[side], item->name, batch);
  }
}

/* The join's keyers check a key that both sides share. */
static gboolean
check_field_found (const Item *item, const GstRowLayout *layout, GError **error)
{
  for (guint side = 0; side < 2; side++) {
    const GstRowLayoutInput *input = &layout->inputs[side];

    if (item->is_field[side] && input->has_ended &&
        !gst_row_field_search_finish (
            &item->searches[side], item->name, input->schema, input->name, error))
      return FALSE;
  }
  return TRUE;
}

gboolean
gst_row_select_list_check_found (
    const GstRowSelectList *self, const GstRowLayout *layout, GError **error)
{
  for (guint i = 0; i < self->items->len; i++) {
    const Item *item = &g_array_index (self->items, Item, i);

    if (!check_item_found (self, item, layout, error) ||
        !check_field_found (item, layout, error))
      return FALSE;
  }
  return TRUE;
}
