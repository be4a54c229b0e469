/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Takes the terms on one side out of a join's condition. */
#include "expr/expression.h"

/* The two comparisons of a "between" share their type, and so stay together. */
static gboolean
is_conjunction (const GstRowNode *node)
{
  return node->kind == GST_ROW_NODE_AND &&
      (node->operand->peer == NULL || node->operand->peer != node->operand->next);
}

static void
mark_tree (const GstRowNode *node, gboolean *is_kept)
{
  is_kept[node->index] = TRUE;
  for (const GstRowNode *operand = node->operand; operand; operand = operand->next)
    mark_tree (operand, is_kept);
}

/* Returns whether any of @node is left. A conjunction may be left with one operand. */
static gboolean
prune (GstRowNode *node, guint sides)
{
  if (!is_conjunction (node))
    return node->sides == sides;
  for (GstRowNode **link = &node->operand; *link != NULL;) {
    if (prune (*link, sides))
      link = &(*link)->next;
    else
      *link = (*link)->next;
  }
  return node->operand != NULL;
}

gboolean
gst_row_expression_keep_side (GstRowExpression *self, guint side)
{
  g_autofree gboolean *is_kept = g_new0 (gboolean, self->nodes->len);
  g_autofree gpointer *nodes = NULL;
  gsize n_nodes;

  if (!prune (self->root, 1U << side))
    return FALSE;
  mark_tree (self->root, is_kept);
  nodes = g_ptr_array_steal (self->nodes, &n_nodes);
  for (gsize i = 0; i < n_nodes; i++) {
    GstRowNode *node = nodes[i];

    node->index = self->nodes->len;
    if (is_kept[i])
      g_ptr_array_add (self->nodes, node);
    else
      gst_row_node_free (node);
  }
  return TRUE;
}
