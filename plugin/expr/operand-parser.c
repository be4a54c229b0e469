/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Parses what stands between operators. */
#include "expr/date-functions.h"
#include "expr/functions.h"
#include "expr/node-parser.h"
#include "expr/total-list.h"

static const GstRowNodeWord constants[] = { { "true", GST_ROW_NODE_TRUE },
  { "false", GST_ROW_NODE_FALSE }, { "null", GST_ROW_NODE_NULL }, { NULL } };

static GstRowNode *
parse_brackets (GstRowNodeParser *self)
{
  GstRowNode *node;

  self->lexer->token++;
  node = gst_row_node_parser_descend (self, gst_row_node_parse_or);
  if (node != NULL && !gst_row_lexer_accept (self->lexer, ")"))
    return gst_row_node_parser_fail_expected (
        self, "an operator or \")\"", GST_ROW_BACKTICK_ADVICE);
  return node;
}

GstRowNode *
gst_row_node_parse_list (GstRowNodeParser *self, guint *count)
{
  GstRowNode *first = NULL, **link = &first;

  *count = 0;
  if (!gst_row_lexer_accept (self->lexer, "("))
    return gst_row_node_parser_fail_expected (
        self, "\"(\"", "Put the values in brackets, as in x in (1, 2).");
  do {
    if ((*link = gst_row_node_parser_descend (self, gst_row_node_parse_or)) == NULL)
      return NULL;
    link = &(*link)->next;
    ++*count;
  } while (gst_row_lexer_accept (self->lexer, ","));
  if (!gst_row_lexer_accept (self->lexer, ")"))
    return gst_row_node_parser_fail_expected (
        self, "an operator or \")\"", GST_ROW_BACKTICK_ADVICE);
  return first;
}

static GstRowNode *
fail_unknown_function (GstRowNodeParser *self)
{
  g_autoptr (GString) advice = g_string_new ("Use one of ");

  for (const GstRowFunction *at = gst_row_functions; at->name != NULL; at++)
    g_string_append_printf (advice, "%s%s", at->name, at[1].name != NULL ? ", " : ".");
  return gst_row_node_parser_fail (
      self, self->lexer->token, "there is no such function", advice->str);
}

/* case when x = y then null else x end. @first is x, and y follows it. */
static GstRowNode *
make_nullif (GstRowNodeParser *self, const GstRowToken *token, GstRowNode *first)
{
  GstRowNode *test =
      gst_row_node_parser_make_parent (self, GST_ROW_NODE_EQUAL, token, first);

  if (test == NULL)
    return NULL;
  test->next = gst_row_node_parser_make_leaf (self, GST_ROW_NODE_NULL, token, "null");
  test->next->next = gst_row_node_parse_again (self, token + 2, gst_row_node_parse_or);
  return test->next->next != NULL
      ? gst_row_node_parser_make_parent (self, GST_ROW_NODE_CASE, token, test)
      : NULL;
}

static GstRowNode *
parse_call (GstRowNodeParser *self)
{
  const GstRowToken *token = self->lexer->token;

  for (const GstRowFunction *at = gst_row_functions; at->name != NULL; at++) {
    GstRowNode *first;
    guint count;

    if (!gst_row_lexer_accept (self->lexer, at->name))
      continue;
    first = gst_row_node_parse_list (self, &count);
    if (first != NULL && (count < at->fewest || count > at->most)) {
      g_autofree char *advice = g_strdup_printf ("Write %s.", at->usage);

      return gst_row_node_parser_fail (self, token,
          count < at->fewest ? "this function needs more values"
                             : "this function takes fewer values",
          advice);
    }
    if (first != NULL && at->kind == GST_ROW_NODE_CASE)
      return make_nullif (self, token, first);
    if (first != NULL && at->kind == GST_ROW_NODE_DATE_TRUNC &&
        gst_row_time_unit_find (first) == NULL)
      return gst_row_node_parser_fail (
          self, first->token, "this is no unit of time", GST_ROW_TIME_UNIT_ADVICE);
    return gst_row_node_parser_make_parent (self, at->kind, token, first);
  }
  if (gst_row_token_starts_aggregate (token))
    return gst_row_node_parser_fail (
        self, token, "an aggregate cannot stand here", GST_ROW_AGGREGATE_ADVICE);
  return fail_unknown_function (self);
}

static GstRowNode *
parse_column (GstRowNodeParser *self)
{
  const GstRowToken *token = self->lexer->token;
  const char *name;
  GstRowNode *node;
  guint side;

  if (!gst_row_lexer_read_side (self->lexer, self->n_sides, &side, self->error) ||
      !gst_row_lexer_read_name (self->lexer, &name, self->error))
    return NULL;
  if (side == GST_ROW_NO_SIDE && self->n_sides > 1 && self->expression->is_condition)
    return gst_row_node_parser_fail (self, token, "this name has no side",
        "Put left. or right. before a column, and single quotes around a text.");

  node = gst_row_node_parser_make_leaf (self, GST_ROW_NODE_COLUMN, token, name);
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
expect_case_word (GstRowNodeParser *self, const char *word)
{
  return gst_row_lexer_accept (self->lexer, word) ||
      gst_row_lexer_fail_expected (self->lexer, word,
          "Write case when x > 0 then 'a' else 'b' end. " GST_ROW_BACKTICK_ADVICE,
          self->error);
}

/* Returns the test of a branch, which its result follows. @subject is the x of
 * "case x when", or NULL. */
static GstRowNode *
parse_branch (GstRowNodeParser *self, GstRowNode *subject)
{
  const GstRowToken *token = self->lexer->token;
  GstRowNode *test = expect_case_word (self, "when")
      ? gst_row_node_parser_descend (self, gst_row_node_parse_or)
      : NULL;

  if (subject != NULL)
    test = gst_row_node_parser_make_pair (self, GST_ROW_NODE_EQUAL, token, subject, test);
  if (test == NULL || !expect_case_word (self, "then"))
    return NULL;
  return (test->next = gst_row_node_parser_descend (self, gst_row_node_parse_or)) != NULL
      ? test
      : NULL;
}

static GstRowNode *
parse_case (GstRowNodeParser *self)
{
  const GstRowToken *token = self->lexer->token++;
  const gboolean has_subject = !gst_row_token_is (token + 1, "when");
  GstRowNode *first = NULL, **link = &first;

  do {
    GstRowNode *subject = NULL;

    if (has_subject &&
        (subject = first == NULL
                ? gst_row_node_parser_descend (self, gst_row_node_parse_or)
                : gst_row_node_parse_again (self, token + 1, gst_row_node_parse_or)) ==
            NULL)
      return NULL;
    if ((*link = parse_branch (self, subject)) == NULL)
      return NULL;
    link = &(*link)->next->next;
  } while (gst_row_token_is (self->lexer->token, "when"));

  *link = gst_row_lexer_accept (self->lexer, "else")
      ? gst_row_node_parser_descend (self, gst_row_node_parse_or)
      : gst_row_node_parser_make_leaf (self, GST_ROW_NODE_NULL, token, "null");
  return *link != NULL && expect_case_word (self, "end")
      ? gst_row_node_parser_make_parent (self, GST_ROW_NODE_CASE, token, first)
      : NULL;
}

/* 2025-03-31 would quietly be the number 1991. */
static gboolean
is_bare_date (const GstRowNodeParser *self, const GstRowToken *token)
{
  char shape[sizeof "0000-00-00"] = "";
  const char *text = self->lexer->text + token->place;

  for (gsize i = 0; i + 1 < sizeof shape && text[i] != '\0'; i++)
    shape[i] = g_ascii_isdigit (text[i]) ? '0' : text[i];
  g_strdelimit (shape, "/", '-');
  return token->kind == GST_ROW_TOKEN_NUMBER &&
      (g_str_equal (shape, "0000-00-00") || g_str_equal (shape, "00-00-0000"));
}

GstRowNode *
gst_row_node_parse_operand (GstRowNodeParser *self)
{
  const GstRowToken *token = self->lexer->token;
  GstRowNodeKind kind;

  if (gst_row_token_is (token, "("))
    return parse_brackets (self);
  if (starts_case (token))
    return parse_case (self);
  if (gst_row_node_parser_accept_any (self, constants, &kind))
    return gst_row_node_parser_make_leaf (self, kind, token, token->text);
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
    return gst_row_node_parser_make_leaf (self, kind, token, token->text);
  }
  if (token->kind == GST_ROW_TOKEN_NAME)
    return parse_column (self);
  if (token->kind != GST_ROW_TOKEN_WORD || is_operator_word (token))
    return gst_row_node_parser_fail_expected (
        self, "a column or a value", GST_ROW_BACKTICK_ADVICE);
  return gst_row_token_is (token + 1, "(") ? parse_call (self) : parse_column (self);
}
