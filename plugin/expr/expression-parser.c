/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Parses operators, from those that bind most tightly to a whole expression. */
#include "expr/node-parser.h"

static const GstRowNodeWord products[] = { { "*", GST_ROW_NODE_MULTIPLY },
  { "/", GST_ROW_NODE_DIVIDE }, { NULL } };
static const GstRowNodeWord sums[] = { { "+", GST_ROW_NODE_ADD },
  { "-", GST_ROW_NODE_SUBTRACT }, { NULL } };
static const GstRowNodeWord comparisons[] = { { "=", GST_ROW_NODE_EQUAL },
  { "==", GST_ROW_NODE_EQUAL }, { "!=", GST_ROW_NODE_NOT_EQUAL },
  { "<>", GST_ROW_NODE_NOT_EQUAL }, { "<", GST_ROW_NODE_LESS },
  { "<=", GST_ROW_NODE_LESS_OR_EQUAL }, { ">", GST_ROW_NODE_GREATER },
  { ">=", GST_ROW_NODE_GREATER_OR_EQUAL }, { NULL } };
static const GstRowNodeWord likes[] = { { "like", GST_ROW_NODE_LIKE },
  { "ilike", GST_ROW_NODE_ILIKE }, { NULL } };

static GstRowNode *parse_text (GstRowNodeParser *self);

static GstRowNode *
parse_signed (GstRowNodeParser *self)
{
  const GstRowToken *token = self->lexer->token;
  GstRowNodeKind kind;
  GstRowNode *zero;

  if (!gst_row_node_parser_accept_any (self, sums, &kind))
    return gst_row_node_parse_operand (self);
  zero = gst_row_node_parser_make_leaf (self, GST_ROW_NODE_NUMBER, token, "0");
  return gst_row_node_parser_make_pair (
      self, kind, token, zero, gst_row_node_parser_descend (self, parse_signed));
}

static GstRowNode *
parse_arithmetic (GstRowNodeParser *self, const GstRowNodeWord *operators,
    GstRowNodeParseFunc parse_operand)
{
  GstRowNode *node = parse_operand (self);
  GstRowNodeKind kind;

  while (node != NULL && gst_row_node_parser_accept_any (self, operators, &kind)) {
    const GstRowToken *token = self->lexer->token - 1;

    node = gst_row_node_parser_make_pair (self, kind, token, node, parse_operand (self));
  }
  return node;
}

static GstRowNode *
parse_product (GstRowNodeParser *self)
{
  return parse_arithmetic (self, products, parse_signed);
}

static GstRowNode *
parse_sum (GstRowNodeParser *self)
{
  return parse_arithmetic (self, sums, parse_product);
}

/* In SQL, "city" = 'Oslo' tests a column. Here it would be false for every row. */
static gboolean
check_quoting (GstRowNodeParser *self, const GstRowNode *test)
{
  const GstRowNode *first = test->operand;

  if (first->kind != GST_ROW_NODE_STRING || self->lexer->text[first->token->place] != '"')
    return TRUE;
  if (first->next != NULL && first->next->kind != GST_ROW_NODE_STRING &&
      first->next->kind != GST_ROW_NODE_NUMBER)
    return TRUE;
  return gst_row_lexer_fail (self->lexer, first->token,
      "double quotes make a text, so this tests no column", GST_ROW_BACKTICK_ADVICE,
      self->error);
}

static GstRowNode *
finish_test (GstRowNodeParser *self, GstRowNode *test, gboolean is_negated)
{
  if (test == NULL || !check_quoting (self, test))
    return NULL;
  return is_negated
      ? gst_row_node_parser_make_parent (self, GST_ROW_NODE_NOT, test->token, test)
      : test;
}

static GstRowNode *
parse_is (GstRowNodeParser *self, GstRowNode *operand)
{
  const GstRowToken *token = self->lexer->token - 1;
  gboolean is_negated = gst_row_lexer_accept (self->lexer, "not");

  if (gst_row_lexer_accept (self->lexer, "null"))
    return finish_test (self,
        gst_row_node_parser_make_parent (self, GST_ROW_NODE_IS_NULL, token, operand),
        is_negated);
  if (!gst_row_lexer_accept (self->lexer, "distinct"))
    return gst_row_node_parser_fail_expected (
        self, "null or distinct from", "Compare values with = or !=.");
  if (!gst_row_lexer_accept (self->lexer, "from"))
    return gst_row_node_parser_fail_expected (self, "from", NULL);
  return finish_test (self,
      gst_row_node_parser_make_pair (
          self, GST_ROW_NODE_DISTINCT, token, operand, parse_text (self)),
      is_negated);
}

static GstRowNode *
parse_between (GstRowNodeParser *self, GstRowNode *operand, const GstRowToken *start)
{
  const GstRowToken *token = self->lexer->token - 1;
  GstRowNode *again = gst_row_node_parse_again (self, start, parse_text), *low, *high;

  if (again == NULL)
    return NULL;
  low = finish_test (self,
      gst_row_node_parser_make_pair (
          self, GST_ROW_NODE_GREATER_OR_EQUAL, token, operand, parse_text (self)),
      FALSE);
  if (low == NULL)
    return NULL;
  if (!gst_row_lexer_accept (self->lexer, "and"))
    return gst_row_node_parser_fail_expected (self, "and", "Write x between 1 and 9.");
  high = gst_row_node_parser_make_pair (
      self, GST_ROW_NODE_LESS_OR_EQUAL, token, again, parse_text (self));
  if (high == NULL)
    return NULL;
  low->peer = high;
  high->peer = low;
  return gst_row_node_parser_make_pair (self, GST_ROW_NODE_AND, token, low, high);
}

static GstRowNode *
parse_like (GstRowNodeParser *self, GstRowNodeKind kind, GstRowNode *operand)
{
  const GstRowToken *token = self->lexer->token - 1;
  GstRowNode *pattern = parse_text (self);

  if (pattern != NULL && gst_row_lexer_accept (self->lexer, "escape") &&
      (pattern->next = parse_text (self)) == NULL)
    return NULL;
  return gst_row_node_parser_make_pair (self, kind, token, operand, pattern);
}

/* What follows @operand, which begins at @start. Without a test, returns @operand. */
static GstRowNode *
parse_test (GstRowNodeParser *self, GstRowNode *operand, const GstRowToken *start)
{
  const GstRowToken *token = self->lexer->token;
  gboolean is_negated = gst_row_token_is (token, "not") &&
      (gst_row_token_is (token + 1, "between") || gst_row_token_is (token + 1, "in") ||
          gst_row_token_is (token + 1, "like") || gst_row_token_is (token + 1, "ilike"));
  GstRowNodeKind kind;
  GstRowNode *test;
  guint count;

  self->lexer->token += is_negated;
  if (gst_row_lexer_accept (self->lexer, "between"))
    test = parse_between (self, operand, start);
  else if (gst_row_lexer_accept (self->lexer, "in"))
    test = gst_row_node_parser_make_pair (
        self, GST_ROW_NODE_IN, token, operand, gst_row_node_parse_list (self, &count));
  else if (gst_row_node_parser_accept_any (self, likes, &kind))
    test = parse_like (self, kind, operand);
  else if (gst_row_node_parser_accept_any (self, comparisons, &kind))
    test = gst_row_node_parser_make_pair (self, kind, token, operand, parse_text (self));
  else
    return operand;

  test = finish_test (self, test, is_negated);
  if (test != NULL && gst_row_node_parser_accept_any (self, comparisons, &kind))
    return gst_row_node_parser_fail (self, self->lexer->token - 1,
        "comparisons do not chain", "Write a < b and b < c.");
  return test;
}

static GstRowNode *
parse_comparison (GstRowNodeParser *self)
{
  const GstRowToken *start = self->lexer->token;
  GstRowNode *node = parse_text (self);

  if (node != NULL)
    node = parse_test (self, node, start);
  if (node != NULL && gst_row_lexer_accept (self->lexer, "is"))
    return parse_is (self, node);
  return node;
}

static GstRowNode *
parse_not (GstRowNodeParser *self)
{
  const GstRowToken *token = self->lexer->token;

  if (!gst_row_lexer_accept (self->lexer, "not"))
    return parse_comparison (self);
  return gst_row_node_parser_make_parent (
      self, GST_ROW_NODE_NOT, token, gst_row_node_parser_descend (self, parse_not));
}

/* One node for the whole list, so that thousands of alternatives nest no deeper. */
static GstRowNode *
parse_chain (GstRowNodeParser *self, const char *word, GstRowNodeKind kind,
    GstRowNodeParseFunc parse_operand)
{
  GstRowNode *first = parse_operand (self), *last = first;
  const GstRowToken *token = self->lexer->token;

  while (last != NULL && gst_row_lexer_accept (self->lexer, word)) {
    last->next = parse_operand (self);
    last = last->next;
  }
  return last == NULL || last == first
      ? last
      : gst_row_node_parser_make_parent (self, kind, token, first);
}

static GstRowNode *
parse_text (GstRowNodeParser *self)
{
  return parse_chain (self, "||", GST_ROW_NODE_CONCATENATE, parse_sum);
}

static GstRowNode *
parse_and (GstRowNodeParser *self)
{
  return parse_chain (self, "and", GST_ROW_NODE_AND, parse_not);
}

GstRowNode *
gst_row_node_parse_or (GstRowNodeParser *self)
{
  return parse_chain (self, "or", GST_ROW_NODE_OR, parse_and);
}

/* Takes @lexer if @model owns it, and then reads it to its end. */
static GstRowExpression *
parse (GstRowLexer *lexer, GstRowExpression model, GError **error)
{
  g_autoptr (GstRowExpression) self = NULL;
  GstRowNodeParser parser;

  if (lexer == NULL)
    return NULL;

  self = g_memdup2 (&model, sizeof model);
  self->lexer = lexer;
  self->nodes = g_ptr_array_new_with_free_func (gst_row_node_free);
  parser = (GstRowNodeParser){ self, lexer, self->n_sides, .error = error };
  self->root = gst_row_node_parse_or (&parser);
  if (self->root != NULL && self->owns_lexer && lexer->token->kind != GST_ROW_TOKEN_END)
    self->root = gst_row_node_parser_fail_expected (&parser, "an operator",
        "Use + - * / || = != < <= > >=, between, in, like, is null, and, or. " GST_ROW_BACKTICK_ADVICE);
  if (self->root != NULL && !self->is_condition &&
      self->root->kind == GST_ROW_NODE_STRING &&
      lexer->text[self->root->token->place] == '"')
    self->root = gst_row_node_parser_fail (&parser, self->root->token,
        "double quotes make a text, so this is no column", GST_ROW_BACKTICK_ADVICE);

  if (self->root == NULL || !gst_row_expression_assign_types (self, error))
    return NULL;
  return g_steal_pointer (&self);
}

GstRowExpression *
gst_row_expression_parse (
    const char *text, const char *property, guint n_sides, GError **error)
{
  return parse (gst_row_lexer_new (text, property, error),
      (GstRowExpression){ .owns_lexer = TRUE, .is_condition = TRUE, .n_sides = n_sides },
      error);
}

GstRowExpression *
gst_row_expression_parse_value (const char *text, const char *property, GError **error)
{
  return parse (gst_row_lexer_new (text, property, error),
      (GstRowExpression){ .owns_lexer = TRUE, .n_sides = 1 }, error);
}

GstRowExpression *
gst_row_expression_read (GstRowLexer *lexer, guint n_sides, GError **error)
{
  return parse (lexer, (GstRowExpression){ .n_sides = n_sides }, error);
}

GstRowExpression *
gst_row_expression_parse_again (const GstRowExpression *self)
{
  return parse (gst_row_lexer_new (self->lexer->text, self->lexer->property, NULL),
      (GstRowExpression){ .owns_lexer = TRUE,
          .is_condition = self->is_condition,
          .n_sides = self->n_sides },
      NULL);
}

void
gst_row_node_free (gpointer node)
{
  GstRowNode *self = node;

  g_clear_pointer (&self->field, gst_row_owner_unref);
  g_clear_pointer (&self->twin_field, gst_row_owner_unref);
  gst_row_field_search_clear (&self->search);
  g_free (self);
}

void
gst_row_expression_free (GstRowExpression *self)
{
  g_ptr_array_unref (self->nodes);
  if (self->owns_lexer)
    gst_row_lexer_free (self->lexer);
  g_free (self);
}
