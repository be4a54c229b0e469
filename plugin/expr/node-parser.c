/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "expr/node-parser.h"

#include "base/error.h"

/* Only operands that are parsed again can make more nodes than this. */
#define MAX_NODES (4 * GST_ROW_MAX_EXPRESSION_SIZE)

gboolean
gst_row_node_parser_accept_any (
    GstRowNodeParser *self, const GstRowNodeWord *spellings, GstRowNodeKind *kind)
{
  for (; spellings->text != NULL; spellings++) {
    *kind = spellings->kind;
    if (gst_row_lexer_accept (self->lexer, spellings->text))
      return TRUE;
  }
  return FALSE;
}

GstRowNode *
gst_row_node_parser_fail (GstRowNodeParser *self, const GstRowToken *token,
    const char *cause, const char *way_out)
{
  gst_row_lexer_fail (self->lexer, token, cause, way_out, self->error);
  return NULL;
}

GstRowNode *
gst_row_node_parser_fail_expected (
    GstRowNodeParser *self, const char *wanted, const char *way_out)
{
  gst_row_lexer_fail_expected (self->lexer, wanted, way_out, self->error);
  return NULL;
}

static GstRowNode *
fail_too_deep (GstRowNodeParser *self)
{
  gst_row_set_error (self->error, LIMIT,
      "{%s} is nested more than %d deep, which is the limit.", self->lexer->property,
      GST_ROW_MAX_NESTING);
  return NULL;
}

GstRowNode *
gst_row_node_parser_make_leaf (GstRowNodeParser *self, GstRowNodeKind kind,
    const GstRowToken *token, const char *text)
{
  GstRowNode *node = g_new (GstRowNode, 1);

  *node = (GstRowNode){ kind, .text = text, .token = token,
    .index = self->expression->nodes->len, .column = GST_ROW_NO_COLUMN,
    .twin = GST_ROW_NO_COLUMN };
  g_ptr_array_add (self->expression->nodes, node);
  return node;
}

GstRowNode *
gst_row_node_parser_make_parent (GstRowNodeParser *self, GstRowNodeKind kind,
    const GstRowToken *token, GstRowNode *operand)
{
  GstRowNode *node;

  if (operand == NULL)
    return NULL;
  node = gst_row_node_parser_make_leaf (self, kind, token, NULL);
  for (node->operand = operand; operand != NULL; operand = operand->next)
    node->height = MAX (node->height, operand->height + 1);
  return node->height <= GST_ROW_MAX_NESTING ? node : fail_too_deep (self);
}

GstRowNode *
gst_row_node_parser_make_pair (GstRowNodeParser *self, GstRowNodeKind kind,
    const GstRowToken *token, GstRowNode *first, GstRowNode *second)
{
  first->next = second;
  return second != NULL ? gst_row_node_parser_make_parent (self, kind, token, first)
                        : NULL;
}

GstRowNode *
gst_row_node_parser_descend (GstRowNodeParser *self, GstRowNodeParseFunc parse)
{
  GstRowNode *node;

  if (self->depth == GST_ROW_MAX_NESTING)
    return fail_too_deep (self);
  self->depth++;
  node = parse (self);
  self->depth--;
  return node;
}

GstRowNode *
gst_row_node_parse_again (
    GstRowNodeParser *self, const GstRowToken *start, GstRowNodeParseFunc parse)
{
  const GstRowToken *next = self->lexer->token;
  GstRowNode *node;

  if (self->expression->nodes->len > MAX_NODES)
    return gst_row_node_parser_fail (
        self, next - 1, "this has too many of between, case or nullif in it", NULL);
  self->lexer->token = start;
  node = parse (self);
  self->lexer->token = next;
  return node;
}
