/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A recursive descent parser for the grammar in expression.h. Each parse function returns
 * NULL once the error is set. The expression owns all nodes. */
#include "base/error.h"
#include "expr/date-functions.h"
#include "expr/functions.h"
#include "expr/total-list.h"

/* Only operands that are parsed again can make more nodes than this. */
#define MAX_NODES (4 * GST_ROW_MAX_EXPRESSION_SIZE)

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
static const Spelling products[] = { { "*", GST_ROW_NODE_MULTIPLY },
  { "/", GST_ROW_NODE_DIVIDE }, { NULL } };
static const Spelling sums[] = { { "+", GST_ROW_NODE_ADD },
  { "-", GST_ROW_NODE_SUBTRACT }, { NULL } };
static const Spelling comparisons[] = { { "=", GST_ROW_NODE_EQUAL },
  { "==", GST_ROW_NODE_EQUAL }, { "!=", GST_ROW_NODE_NOT_EQUAL },
  { "<>", GST_ROW_NODE_NOT_EQUAL }, { "<", GST_ROW_NODE_LESS },
  { "<=", GST_ROW_NODE_LESS_OR_EQUAL }, { ">", GST_ROW_NODE_GREATER },
  { ">=", GST_ROW_NODE_GREATER_OR_EQUAL }, { NULL } };
static const Spelling likes[] = { { "like", GST_ROW_NODE_LIKE },
  { "ilike", GST_ROW_NODE_ILIKE }, { NULL } };

static GstRowNode *parse_or (Parser *self);
static GstRowNode *parse_text (Parser *self);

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
    .index = self->expression->nodes->len, .column = GST_ROW_NO_COLUMN,
    .twin = GST_ROW_NO_COLUMN };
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

/* Gives an operand a second time, by parsing from @start again. */
static GstRowNode *
parse_again (Parser *self, const GstRowToken *start, ParseFunc parse)
{
  const GstRowToken *next = self->lexer->token;
  GstRowNode *node;

  if (self->expression->nodes->len > MAX_NODES)
    return fail (
        self, next - 1, "this has too many of between, case or nullif in it", NULL);
  self->lexer->token = start;
  node = parse (self);
  self->lexer->token = next;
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

/* Returns the first of *@count operands in brackets. */
static GstRowNode *
parse_operands (Parser *self, guint *count)
{
  GstRowNode *first = NULL, **link = &first;

  *count = 0;
  if (!gst_row_lexer_accept (self->lexer, "("))
    return fail_expected (
        self, "\"(\"", "Put the values in brackets, as in x in (1, 2).");
  do {
    if ((*link = descend (self, parse_or)) == NULL)
      return NULL;
    link = &(*link)->next;
    ++*count;
  } while (gst_row_lexer_accept (self->lexer, ","));
  if (!gst_row_lexer_accept (self->lexer, ")"))
    return fail_expected (self, "an operator or \")\"", GST_ROW_BACKTICK_ADVICE);
  return first;
}

static GstRowNode *
fail_unknown_function (Parser *self)
{
  g_autoptr (GString) advice = g_string_new ("Use one of ");

  for (const GstRowFunction *at = gst_row_functions; at->name != NULL; at++)
    g_string_append_printf (advice, "%s%s", at->name, at[1].name != NULL ? ", " : ".");
  return fail (self, self->lexer->token, "there is no such function", advice->str);
}

/* case when x = y then null else x end. @first is x, and y follows it. */
static GstRowNode *
make_nullif (Parser *self, const GstRowToken *token, GstRowNode *first)
{
  GstRowNode *test = make_parent (self, GST_ROW_NODE_EQUAL, token, first);

  if (test == NULL)
    return NULL;
  test->next = make_leaf (self, GST_ROW_NODE_NULL, token, "null");
  test->next->next = parse_again (self, token + 2, parse_or);
  return test->next->next != NULL ? make_parent (self, GST_ROW_NODE_CASE, token, test)
                                  : NULL;
}

static GstRowNode *
parse_call (Parser *self)
{
  const GstRowToken *token = self->lexer->token;

  for (const GstRowFunction *at = gst_row_functions; at->name != NULL; at++) {
    GstRowNode *first;
    guint count;

    if (!gst_row_lexer_accept (self->lexer, at->name))
      continue;
    first = parse_operands (self, &count);
    if (first != NULL && (count < at->fewest || count > at->most)) {
      g_autofree char *advice = g_strdup_printf ("Write %s.", at->usage);

      return fail (self, token,
          count < at->fewest ? "this function needs more values"
                             : "this function takes fewer values",
          advice);
    }
    if (first != NULL && at->kind == GST_ROW_NODE_CASE)
      return make_nullif (self, token, first);
    if (first != NULL && at->kind == GST_ROW_NODE_DATE_TRUNC &&
        gst_row_time_unit_find (first) == NULL)
      return fail (
          self, first->token, "this is no unit of time", GST_ROW_TIME_UNIT_ADVICE);
    return make_parent (self, at->kind, token, first);
  }
  if (gst_row_token_starts_aggregate (token))
    return fail (self, token, "an aggregate cannot stand here", GST_ROW_AGGREGATE_ADVICE);
  return fail_unknown_function (self);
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
  if (side == GST_ROW_NO_SIDE && self->n_sides > 1 && self->expression->is_condition)
    return fail (self, token, "this name has no side",
        "Put left. or right. before a column, and single quotes around a text.");

  node = make_leaf (self, GST_ROW_NODE_COLUMN, token, name);
  node->side = self->n_sides > 1 ? side : 0;
  return node;
}

static gboolean
is_operator_word (const GstRowToken *token)
{
  return gst_row_token_is (token, "and") || gst_row_token_is (token, "or") ||
      gst_row_token_is (token, "not") || gst_row_token_is (token, "is");
}

/* A column may be named case. Then no value follows the word. */
static gboolean
starts_case (const GstRowToken *token)
{
  static const char *const after_column[] = { "and", "as", "between", "else", "end",
    "escape", "ilike", "in", "is", "like", "not", "or", "then" };
  const GstRowToken *next = token + 1;

  if (!gst_row_token_is (token, "case") || next->kind == GST_ROW_TOKEN_END)
    return FALSE;
  for (guint i = 0; i < G_N_ELEMENTS (after_column); i++)
    if (gst_row_token_is (next, after_column[i]))
      return gst_row_token_is (next + 1, "when") && !gst_row_token_is (next, "end");
  return next->kind != GST_ROW_TOKEN_SYMBOL || gst_row_token_is (next, "(");
}

static gboolean
expect_case_word (Parser *self, const char *word)
{
  return gst_row_lexer_accept (self->lexer, word) ||
      gst_row_lexer_fail_expected (self->lexer, word,
          "Write case when x > 0 then 'a' else 'b' end. " GST_ROW_BACKTICK_ADVICE,
          self->error);
}

/* Returns the test of a branch, which its result follows. @subject is the x of
 * "case x when", or NULL. */
static GstRowNode *
parse_branch (Parser *self, GstRowNode *subject)
{
  const GstRowToken *token = self->lexer->token;
  GstRowNode *test = expect_case_word (self, "when") ? descend (self, parse_or) : NULL;

  if (subject != NULL)
    test = make_pair (self, GST_ROW_NODE_EQUAL, token, subject, test);
  if (test == NULL || !expect_case_word (self, "then"))
    return NULL;
  return (test->next = descend (self, parse_or)) != NULL ? test : NULL;
}

static GstRowNode *
parse_case (Parser *self)
{
  const GstRowToken *token = self->lexer->token++;
  const gboolean has_subject = !gst_row_token_is (token + 1, "when");
  GstRowNode *first = NULL, **link = &first;

  do {
    GstRowNode *subject = NULL;

    if (has_subject &&
        (subject = first == NULL ? descend (self, parse_or)
                                 : parse_again (self, token + 1, parse_or)) == NULL)
      return NULL;
    if ((*link = parse_branch (self, subject)) == NULL)
      return NULL;
    link = &(*link)->next->next;
  } while (gst_row_token_is (self->lexer->token, "when"));

  *link = gst_row_lexer_accept (self->lexer, "else")
      ? descend (self, parse_or)
      : make_leaf (self, GST_ROW_NODE_NULL, token, "null");
  return *link != NULL && expect_case_word (self, "end")
      ? make_parent (self, GST_ROW_NODE_CASE, token, first)
      : NULL;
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
  if (starts_case (token))
    return parse_case (self);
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
  return gst_row_token_is (token + 1, "(") ? parse_call (self) : parse_column (self);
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
finish_test (Parser *self, GstRowNode *test, gboolean is_negated)
{
  if (test == NULL || !check_quoting (self, test))
    return NULL;
  return is_negated ? make_parent (self, GST_ROW_NODE_NOT, test->token, test) : test;
}

static GstRowNode *
parse_is (Parser *self, GstRowNode *operand)
{
  const GstRowToken *token = self->lexer->token - 1;
  gboolean is_negated = gst_row_lexer_accept (self->lexer, "not");

  if (gst_row_lexer_accept (self->lexer, "null"))
    return finish_test (
        self, make_parent (self, GST_ROW_NODE_IS_NULL, token, operand), is_negated);
  if (!gst_row_lexer_accept (self->lexer, "distinct"))
    return fail_expected (self, "null or distinct from", "Compare values with = or !=.");
  if (!gst_row_lexer_accept (self->lexer, "from"))
    return fail_expected (self, "from", NULL);
  return finish_test (self,
      make_pair (self, GST_ROW_NODE_DISTINCT, token, operand, parse_text (self)),
      is_negated);
}

static GstRowNode *
parse_between (Parser *self, GstRowNode *operand, const GstRowToken *start)
{
  const GstRowToken *token = self->lexer->token - 1;
  GstRowNode *again = parse_again (self, start, parse_text), *low, *high;

  if (again == NULL)
    return NULL;
  low = finish_test (self,
      make_pair (self, GST_ROW_NODE_GREATER_OR_EQUAL, token, operand, parse_text (self)),
      FALSE);
  if (low == NULL)
    return NULL;
  if (!gst_row_lexer_accept (self->lexer, "and"))
    return fail_expected (self, "and", "Write x between 1 and 9.");
  high = make_pair (self, GST_ROW_NODE_LESS_OR_EQUAL, token, again, parse_text (self));
  if (high == NULL)
    return NULL;
  low->peer = high;
  high->peer = low;
  return make_pair (self, GST_ROW_NODE_AND, token, low, high);
}

static GstRowNode *
parse_like (Parser *self, GstRowNodeKind kind, GstRowNode *operand)
{
  const GstRowToken *token = self->lexer->token - 1;
  GstRowNode *pattern = parse_text (self);

  if (pattern != NULL && gst_row_lexer_accept (self->lexer, "escape") &&
      (pattern->next = parse_text (self)) == NULL)
    return NULL;
  return make_pair (self, kind, token, operand, pattern);
}

/* What follows @operand, which begins at @start. Without a test, returns @operand. */
static GstRowNode *
parse_test (Parser *self, GstRowNode *operand, const GstRowToken *start)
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
    test =
        make_pair (self, GST_ROW_NODE_IN, token, operand, parse_operands (self, &count));
  else if (accept_any (self, likes, &kind))
    test = parse_like (self, kind, operand);
  else if (accept_any (self, comparisons, &kind))
    test = make_pair (self, kind, token, operand, parse_text (self));
  else
    return operand;

  test = finish_test (self, test, is_negated);
  if (test != NULL && accept_any (self, comparisons, &kind))
    return fail (self, self->lexer->token - 1, "comparisons do not chain",
        "Write a < b and b < c.");
  return test;
}

static GstRowNode *
parse_comparison (Parser *self)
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
parse_text (Parser *self)
{
  return parse_list (self, "||", GST_ROW_NODE_CONCATENATE, parse_sum);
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

/* Takes @lexer if @model owns it, and then reads it to its end. */
static GstRowExpression *
parse (GstRowLexer *lexer, GstRowExpression model, GError **error)
{
  g_autoptr (GstRowExpression) self = NULL;
  Parser parser;

  if (lexer == NULL)
    return NULL;

  self = g_memdup2 (&model, sizeof model);
  self->lexer = lexer;
  self->nodes = g_ptr_array_new_with_free_func (g_free);
  parser = (Parser){ self, lexer, self->n_sides, .error = error };
  self->root = parse_or (&parser);
  if (self->root != NULL && self->owns_lexer && lexer->token->kind != GST_ROW_TOKEN_END)
    self->root = fail_expected (&parser, "an operator",
        "Use + - * / || = != < <= > >=, between, in, like, is null, and, or. " GST_ROW_BACKTICK_ADVICE);
  if (self->root != NULL && !self->is_condition &&
      self->root->kind == GST_ROW_NODE_STRING &&
      lexer->text[self->root->token->place] == '"')
    self->root = fail (&parser, self->root->token,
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
gst_row_expression_free (GstRowExpression *self)
{
  g_ptr_array_unref (self->nodes);
  if (self->owns_lexer)
    gst_row_lexer_free (self->lexer);
  g_free (self);
}
