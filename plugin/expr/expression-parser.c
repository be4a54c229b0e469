/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A recursive descent parser for the grammar in expression.h. Each parse function returns
 * NULL once the error is set. The expression owns all nodes. */
#include "base/error.h"
#include "expr/expression.h"

typedef struct {
  GstRowExpression *expression;
  GstRowLexer *lexer;
  guint n_sides;
  guint depth;
  GError **error;
} Parser;

typedef GstRowNode *(*ParseFunc) (Parser *self);

/* Tables of these end with a NULL text. */
typedef struct {
  const char *text;
  GstRowNodeKind kind;
} Spelling;

static const Spelling constants[] = { { "true", GST_ROW_NODE_TRUE },
  { "false", GST_ROW_NODE_FALSE }, { "null", GST_ROW_NODE_NULL }, { NULL } };
static const Spelling casts[] = { { "number", GST_ROW_NODE_AS_NUMBER },
  { "date", GST_ROW_NODE_AS_DATE }, { "timestamp", GST_ROW_NODE_AS_TIMESTAMP },
  { NULL } };
static const Spelling products[] = { { "*", GST_ROW_NODE_MULTIPLY },
  { "/", GST_ROW_NODE_DIVIDE }, { NULL } };
static const Spelling sums[] = { { "+", GST_ROW_NODE_ADD },
  { "-", GST_ROW_NODE_SUBTRACT }, { NULL } };
static const Spelling comparisons[] = { { "=", GST_ROW_NODE_EQUAL },
  { "==", GST_ROW_NODE_EQUAL }, { "!=", GST_ROW_NODE_NOT_EQUAL },
  { "<>", GST_ROW_NODE_NOT_EQUAL }, { "<", GST_ROW_NODE_LESS },
  { "<=", GST_ROW_NODE_LESS_OR_EQUAL }, { ">", GST_ROW_NODE_GREATER },
  { ">=", GST_ROW_NODE_GREATER_OR_EQUAL }, { NULL } };

static GstRowNode *parse_or (Parser *self);

static gboolean
accept_any (Parser *self, const Spelling *spellings, GstRowNodeKind *kind)
{
  for (; spellings->text != NULL; spellings++) {
    *kind = spellings->kind;
    if (gst_row_lexer_accept (self->lexer, spellings->text))
      return TRUE;
  }
  return FALSE;
}

static GstRowNode *
fail (Parser *self, const GstRowToken *token, const char *cause, const char *way_out)
{
  gst_row_lexer_fail (self->lexer, token, cause, way_out, self->error);
  return NULL;
}

static GstRowNode *
fail_expected (Parser *self, const char *wanted, const char *way_out)
{
  gst_row_lexer_fail_expected (self->lexer, wanted, way_out, self->error);
  return NULL;
}

static GstRowNode *
fail_too_deep (Parser *self)
{
  gst_row_set_error (self->error, LIMIT,
      "{%s} is nested more than %d deep, which is the limit.", self->lexer->property,
      GST_ROW_MAX_NESTING);
  return NULL;
}

static GstRowNode *
make_leaf (Parser *self, GstRowNodeKind kind, const GstRowToken *token, const char *text)
{
  GstRowNode *node = g_new (GstRowNode, 1);

  *node = (GstRowNode){ kind, .text = text, .token = token,
    .index = self->expression->nodes->len, .column = GST_ROW_NO_COLUMN };
  g_ptr_array_add (self->expression->nodes, node);
  return node;
}

/* @operand is the first of a list, or NULL after an error. */
static GstRowNode *
make_parent (
    Parser *self, GstRowNodeKind kind, const GstRowToken *token, GstRowNode *operand)
{
  GstRowNode *node;

  if (operand == NULL)
    return NULL;
  node = make_leaf (self, kind, token, NULL);
  for (node->operand = operand; operand != NULL; operand = operand->next)
    node->height = MAX (node->height, operand->height + 1);
  return node->height <= GST_ROW_MAX_NESTING ? node : fail_too_deep (self);
}

static GstRowNode *
make_pair (Parser *self, GstRowNodeKind kind, const GstRowToken *token, GstRowNode *first,
    GstRowNode *second)
{
  first->next = second;
  return second != NULL ? make_parent (self, kind, token, first) : NULL;
}

static GstRowNode *
descend (Parser *self, ParseFunc parse)
{
  GstRowNode *node;

  if (self->depth == GST_ROW_MAX_NESTING)
    return fail_too_deep (self);
  self->depth++;
  node = parse (self);
  self->depth--;
  return node;
}

static GstRowNode *
parse_brackets (Parser *self)
{
  GstRowNode *node;

  self->lexer->token++;
  node = descend (self, parse_or);
  if (node != NULL && !gst_row_lexer_accept (self->lexer, ")"))
    return fail_expected (self, "an operator or \")\"", GST_ROW_BACKTICK_ADVICE);
  return node;
}

static GstRowNode *
parse_cast (Parser *self)
{
  const GstRowToken *token = self->lexer->token;
  GstRowNodeKind kind;

  if (!accept_any (self, casts, &kind))
    return fail (self, token, "there is no such function",
        "Use number(x), date(x) or timestamp(x).");
  return make_parent (self, kind, token, parse_brackets (self));
}

static GstRowNode *
parse_column (Parser *self)
{
  const GstRowToken *token = self->lexer->token;
  const char *name;
  GstRowNode *node;
  guint side;

  if (!gst_row_lexer_read_side (self->lexer, self->n_sides, &side, self->error) ||
      !gst_row_lexer_read_name (self->lexer, &name, self->error))
    return NULL;
  if (side == GST_ROW_NO_SIDE && self->n_sides > 1)
    return fail (self, token, "this name has no side",
        "Put left. or right. before a column, and single quotes around a text.");

  node = make_leaf (self, GST_ROW_NODE_COLUMN, token, name);
  node->side = side != GST_ROW_NO_SIDE ? side : 0;
  return node;
}

static gboolean
is_operator_word (const GstRowToken *token)
{
  return gst_row_token_is (token, "and") || gst_row_token_is (token, "or") ||
      gst_row_token_is (token, "not") || gst_row_token_is (token, "is");
}

/* 2025-03-31 would quietly be the number 1991. */
static gboolean
is_bare_date (const Parser *self, const GstRowToken *token)
{
  char shape[sizeof "0000-00-00"] = "";
  const char *text = self->lexer->text + token->place;

  for (gsize i = 0; i + 1 < sizeof shape && text[i] != '\0'; i++)
    shape[i] = g_ascii_isdigit (text[i]) ? '0' : text[i];
  g_strdelimit (shape, "/", '-');
  return token->kind == GST_ROW_TOKEN_NUMBER &&
      (g_str_equal (shape, "0000-00-00") || g_str_equal (shape, "00-00-0000"));
}

static GstRowNode *
parse_value (Parser *self)
{
  const GstRowToken *token = self->lexer->token;
  GstRowNodeKind kind;

  if (gst_row_token_is (token, "("))
    return parse_brackets (self);
  if (accept_any (self, constants, &kind))
    return make_leaf (self, kind, token, token->text);
  if (is_bare_date (self, token)) {
    gst_row_lexer_fail (self->lexer, token,
        "this looks like a date, but is a calculation",
        "Put a date in quotes, as in date(shipped) > '2025-03-31', or spaces around an operator.",
        self->error);
    return NULL;
  }
  if (token->kind == GST_ROW_TOKEN_STRING || token->kind == GST_ROW_TOKEN_NUMBER) {
    kind =
        token->kind == GST_ROW_TOKEN_STRING ? GST_ROW_NODE_STRING : GST_ROW_NODE_NUMBER;
    self->lexer->token++;
    return make_leaf (self, kind, token, token->text);
  }
  if (token->kind == GST_ROW_TOKEN_NAME)
    return parse_column (self);
  if (token->kind != GST_ROW_TOKEN_WORD || is_operator_word (token))
    return fail_expected (self, "a column or a value", GST_ROW_BACKTICK_ADVICE);
  return gst_row_token_is (token + 1, "(") ? parse_cast (self) : parse_column (self);
}

static GstRowNode *
parse_signed (Parser *self)
{
  const GstRowToken *token = self->lexer->token;
  GstRowNodeKind kind;
  GstRowNode *zero;

  if (!accept_any (self, sums, &kind))
    return parse_value (self);
  zero = make_leaf (self, GST_ROW_NODE_NUMBER, token, "0");
  return make_pair (self, kind, token, zero, descend (self, parse_signed));
}

static GstRowNode *
parse_arithmetic (Parser *self, const Spelling *operators, ParseFunc parse_operand)
{
  GstRowNode *node = parse_operand (self);
  GstRowNodeKind kind;

  while (node != NULL && accept_any (self, operators, &kind)) {
    const GstRowToken *token = self->lexer->token - 1;

    node = make_pair (self, kind, token, node, parse_operand (self));
  }
  return node;
}

static GstRowNode *
parse_product (Parser *self)
{
  return parse_arithmetic (self, products, parse_signed);
}

static GstRowNode *
parse_sum (Parser *self)
{
  return parse_arithmetic (self, sums, parse_product);
}

/* In SQL, "city" = 'Oslo' tests a column. Here it would be false for every row. */
static gboolean
check_quoting (Parser *self, const GstRowNode *test)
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
parse_null_test (Parser *self, GstRowNode *operand)
{
  const GstRowToken *token = self->lexer->token - 1;
  gboolean is_negated = gst_row_lexer_accept (self->lexer, "not");
  GstRowNode *node;

  if (!gst_row_lexer_accept (self->lexer, "null"))
    return fail_expected (self, "null", "Compare values with = or !=.");
  node = make_parent (self, GST_ROW_NODE_IS_NULL, token, operand);
  if (node == NULL || !check_quoting (self, node))
    return NULL;
  return is_negated ? make_parent (self, GST_ROW_NODE_NOT, token, node) : node;
}

static GstRowNode *
parse_comparison (Parser *self)
{
  GstRowNode *node = parse_sum (self);
  const GstRowToken *token = self->lexer->token;
  GstRowNodeKind kind;

  if (node != NULL && accept_any (self, comparisons, &kind)) {
    node = make_pair (self, kind, token, node, parse_sum (self));
    if (node == NULL || !check_quoting (self, node))
      return NULL;
    if (accept_any (self, comparisons, &kind))
      return fail (self, self->lexer->token - 1, "comparisons do not chain",
          "Write a < b and b < c.");
  }
  if (node != NULL && gst_row_lexer_accept (self->lexer, "is"))
    return parse_null_test (self, node);
  return node;
}

static GstRowNode *
parse_not (Parser *self)
{
  const GstRowToken *token = self->lexer->token;

  if (!gst_row_lexer_accept (self->lexer, "not"))
    return parse_comparison (self);
  return make_parent (self, GST_ROW_NODE_NOT, token, descend (self, parse_not));
}

/* One node for the whole list, so that thousands of alternatives nest no deeper. */
static GstRowNode *
parse_list (Parser *self, const char *word, GstRowNodeKind kind, ParseFunc parse_operand)
{
  GstRowNode *first = parse_operand (self), *last = first;
  const GstRowToken *token = self->lexer->token;

  while (last != NULL && gst_row_lexer_accept (self->lexer, word)) {
    last->next = parse_operand (self);
    last = last->next;
  }
  return last == NULL || last == first ? last : make_parent (self, kind, token, first);
}

static GstRowNode *
parse_and (Parser *self)
{
  return parse_list (self, "and", GST_ROW_NODE_AND, parse_not);
}

static GstRowNode *
parse_or (Parser *self)
{
  return parse_list (self, "or", GST_ROW_NODE_OR, parse_and);
}

GstRowExpression *
gst_row_expression_parse (
    const char *text, const char *property, guint n_sides, GError **error)
{
  GstRowLexer *lexer = gst_row_lexer_new (text, property, error);
  g_autoptr (GstRowExpression) self = NULL;
  Parser parser;

  if (lexer == NULL)
    return NULL;

  self = g_new0 (GstRowExpression, 1);
  self->lexer = lexer;
  self->nodes = g_ptr_array_new_with_free_func (g_free);
  parser = (Parser){ self, lexer, n_sides, .error = error };
  self->root = parse_or (&parser);
  if (self->root != NULL && lexer->token->kind != GST_ROW_TOKEN_END)
    self->root = fail_expected (&parser, "an operator",
        "Use + - * / = != < <= > >=, is null, and, or. " GST_ROW_BACKTICK_ADVICE);

  if (self->root == NULL || !gst_row_expression_assign_types (self, error))
    return NULL;
  return g_steal_pointer (&self);
}

void
gst_row_expression_free (GstRowExpression *self)
{
  g_ptr_array_unref (self->nodes);
  gst_row_lexer_free (self->lexer);
  g_free (self);
}
