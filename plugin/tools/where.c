/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The filter usually selects too, and so tests the joined columns. But only the join
 * knows sides, and the filter must find an alias made. Then the join selects, and adds
 * the other columns of the test under names that the filter drops. */
#include "tools/where.h"

#include "base/setting-parse.h"
#include "expr/expression.h"
#include "ops/join/join-options.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowLexer, gst_row_lexer_free)

typedef struct {
  GString *where;
  GString *select;
  GString *drop;
  GHashTable *known; /* the names that the test will find */
} Split;

static gboolean
is_name (const GstRowToken *token)
{
  return token->kind == GST_ROW_TOKEN_WORD || token->kind == GST_ROW_TOKEN_NAME;
}

gboolean
where_token_is_side (const GstRowToken *token)
{
  return (gst_row_token_is (token, "left") || gst_row_token_is (token, "right")) &&
      gst_row_token_is (token + 1, ".");
}

static gboolean
ends_item (const GstRowToken *token)
{
  return token->kind == GST_ROW_TOKEN_END || gst_row_token_is (token, ",");
}

static gboolean
has_name (const GstRowToken *tokens, const char *name)
{
  for (const GstRowToken *at = tokens; at->kind != GST_ROW_TOKEN_END; at++)
    if (is_name (at) && g_ascii_strcasecmp (at->text, name) == 0 &&
        !gst_row_token_is (at + 1, "("))
      return TRUE;
  return FALSE;
}

/* A name with a dot that is all in backticks is taken for a column. */
static gboolean
has_field (const GstRowLexer *lexer, const char *name)
{
  for (const GstRowToken *at = lexer->token; at->kind != GST_ROW_TOKEN_END; at++) {
    const char *spelled = lexer->text + at->place;

    if (at->kind == GST_ROW_TOKEN_NAME && g_str_equal (at->text, name) &&
        strchr (name, '.') != NULL &&
        !(*spelled == '`' && g_str_has_prefix (spelled + 1, name)))
      return TRUE;
  }
  return FALSE;
}

static GStrv
parse_keys (const Node *join, const char *property)
{
  const char *names =
      node_get (join, node_get (join, property) != NULL ? property : "on");

  return names != NULL ? gst_row_parse_names (names, property, NULL) : NULL;
}

/* Where both sides' key is one field, only the join finds it in a right row without a
 * partner. */
static gboolean
names_shared_field (const Node *join, const GstRowLexer *select, const GstRowLexer *where)
{
  const char *how = node_get (join, "how");
  g_auto (GStrv) left = parse_keys (join, "left-on"),
                 right = parse_keys (join, "right-on");

  if (how == NULL || left == NULL || right == NULL ||
      !g_strv_contains ((const char *[]){ "right", "outer", "full", NULL }, how))
    return FALSE;
  for (guint i = 0; left[i] != NULL && right[i] != NULL; i++)
    if (g_str_equal (left[i], right[i]) &&
        (has_field (select, left[i]) || has_field (where, left[i])))
      return TRUE;
  return FALSE;
}

static gboolean
needs_join_to_select (const GstRowToken *select, const GstRowToken *where)
{
  for (const GstRowToken *at = where; at->kind != GST_ROW_TOKEN_END; at++)
    if (where_token_is_side (at))
      return TRUE;
  for (const GstRowToken *at = select; at->kind != GST_ROW_TOKEN_END; at++)
    if (where_token_is_side (at) || (gst_row_token_is (at, "*") && ends_item (at + 1)) ||
        (gst_row_token_is (at, "as") && is_name (at + 1) && has_name (where, at[1].text)))
      return TRUE;
  return FALSE;
}

static void
note_outputs (Split *self, const GstRowToken *select)
{
  int depth = 0;

  for (const GstRowToken *at = select; at->kind != GST_ROW_TOKEN_END; at++) {
    depth += gst_row_token_is (at, "(") - gst_row_token_is (at, ")");
    if (depth == 0 && is_name (at) && ends_item (at + 1))
      g_hash_table_add (self->known, g_utf8_casefold (at->text, -1));
  }
}

/* The test finds the column despite the spaces around @name, unless a star gives one with
 * just that name. @side is "" or ends in a dot. */
static void
add_column (Split *self, const char *side, const char *column, const char *name)
{
  g_autofree char *alias = g_strconcat (" ", name, " ", NULL);

  if (!g_hash_table_add (self->known, g_utf8_casefold (name, -1)))
    return;
  g_string_append_printf (self->select, ", %s", side);
  gst_row_append_name (self->select, column);
  gst_row_append_name (g_string_append (self->select, " as "), alias);
  gst_row_append_name (
      g_string_append (self->drop, self->drop->len > 0 ? "," : ""), alias);
}

/* Turns each left.x into a name. */
static void
rewrite_sides (Split *self, const GstRowLexer *where)
{
  gsize done = 0;

  for (const GstRowToken *at = where->token; at->kind != GST_ROW_TOKEN_END; at++) {
    g_autofree char *side = NULL, *name = NULL;

    if (!where_token_is_side (at) || !is_name (at + 2))
      continue;
    side = g_strconcat (at->text, ".", NULL);
    name = g_strconcat (side, at[2].text, NULL);
    add_column (self, side, at[2].text, name);
    g_string_append_len (self->where, where->text + done, (gssize) (at->place - done));
    gst_row_append_name (self->where, name);
    g_string_append_c (self->where, ' ');
    at += 2;
    done = at[1].place;
  }
  g_string_append (self->where, where->text + done);
}

/* NULL unless @join goes by likeness. */
static const char *
get_score_name (const Node *join)
{
  const char *name = node_get (join, "score");

  if (node_get (join, "similar") == NULL && node_get (join, "left-similar") == NULL)
    return NULL;
  return name != NULL ? name : GST_ROW_DEFAULT_SCORE_COLUMN;
}

static gboolean
select_in_join (Node *join, Node *filter, const GstRowLexer *select,
    const GstRowLexer *where, GError **error)
{
  g_autoptr (GString) test = g_string_new (NULL), drop = g_string_new (NULL);
  g_autoptr (GString) list = g_string_new (select->text);
  g_autoptr (GHashTable) known =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GstRowExpression) expression = NULL;
  const char *indicator = node_get (join, "indicator");
  const char *score = get_score_name (join);
  Split self = { test, list, drop, known };

  if (score != NULL && !has_name (select->token, score))
    g_hash_table_add (known, g_utf8_casefold (score, -1));
  if (indicator != NULL)
    g_hash_table_add (known, g_utf8_casefold (indicator, -1));
  note_outputs (&self, select->token);
  rewrite_sides (&self, where);
  if ((expression = gst_row_expression_parse (test->str, "where", 1, error)) == NULL)
    return FALSE;
  for (guint i = 0; i < expression->nodes->len; i++) {
    const GstRowNode *node = expression->nodes->pdata[i];

    if (node->kind == GST_ROW_NODE_COLUMN)
      add_column (&self, "", node->text, node->text);
  }
  node_set (join, "select", list->str);
  node_set (filter, "where", test->str);
  node_set (filter, "drop", drop->len > 0 ? drop->str : NULL);
  return TRUE;
}

/* As in a join, the score and the indicator follow the list. */
static void
select_in_filter (const Node *join, Node *filter, const GstRowLexer *select)
{
  g_autoptr (GString) list = g_string_new (select->text);
  const char *indicator = node_get (join, "indicator");
  const char *score = get_score_name (join);

  if (score != NULL && !has_name (select->token, score))
    gst_row_append_name (g_string_append (list, ", "), score);
  if (indicator != NULL)
    gst_row_append_name (g_string_append (list, ", "), indicator);
  node_set (filter, "select", list->str);
}

gboolean
where_share (Node *join, Node *filter, GError **error)
{
  const char *list = request_get (join->step, "select");
  const char *test = request_get (join->step, "where");
  g_autoptr (GstRowLexer) select = NULL, where = NULL;

  flags_find (join->step->flags, "select")->is_used = TRUE;
  flags_find (join->step->flags, "limit")->is_used = TRUE;
  node_set (filter, "where", test);
  node_set (filter, "limit", request_get (join->step, "limit"));
  if (list == NULL)
    return TRUE;
  if ((select = gst_row_lexer_new (list, "select", error)) == NULL ||
      (where = gst_row_lexer_new (test, "where", error)) == NULL)
    return FALSE;
  /* A name that is given never gives way to an input's, so the filter can rely on it. */
  if (node_get (join, "score") == NULL)
    node_set (join, "score", get_score_name (join));
  if (needs_join_to_select (select->token, where->token) ||
      names_shared_field (join, select, where))
    return select_in_join (join, filter, select, where, error);
  select_in_filter (join, filter, select);
  return TRUE;
}

gboolean
where_select_in_join (Node *join, Node *filter, const char *list, GError **error)
{
  g_autoptr (GstRowLexer) select = gst_row_lexer_new (list, "select", error);
  g_autoptr (GstRowLexer) where = select != NULL
      ? gst_row_lexer_new (request_get (join->step, "where"), "where", error)
      : NULL;

  return where != NULL && select_in_join (join, filter, select, where, error);
}
