/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Only a join knows sides. So it gives left.x as a column of that very name. */
#include "tools/totals.h"

#include "base/error.h"
#include "base/setting-parse.h"
#include "expr/total-list.h"
#include "tools/plugins.h"
#include "tools/where.h"

gboolean
totals_are_wanted (const Request *step)
{
  return step->verb->has_totals &&
      (request_get (step, "group-by") != NULL ||
          gst_row_select_has_aggregate (request_get (step, "select")));
}

/* Turns each left.x into a name. As in any join, an item of no more is named x. */
static char *
rewrite_sides (const char *select, GError **error)
{
  GstRowLexer *lexer = gst_row_lexer_new (select, "select", error);
  GString *list;
  gsize done = 0;
  int depth = 0;

  if (lexer == NULL)
    return NULL;
  list = g_string_new (NULL);
  for (const GstRowToken *at = lexer->token; at->kind != GST_ROW_TOKEN_END; at++) {
    g_autofree char *name = NULL;

    depth += gst_row_token_is (at, "(") - gst_row_token_is (at, ")");
    if (!where_token_is_side (at) || !gst_row_token_is_name (at + 2))
      continue;
    name = g_strconcat (
        gst_row_token_is (at, "left") ? "left." : "right.", at[2].text, NULL);
    g_string_append_len (list, select + done, (gssize) (at->place - done));
    gst_row_append_name (list, name);
    if (depth == 0 && (at == lexer->token || gst_row_token_is (at - 1, ",")) &&
        gst_row_token_ends_item (at + 3))
      gst_row_append_name (g_string_append (list, " as "), at[2].text);
    at += 2;
    done = at[1].place - (select[at[1].place - 1] == ' ');
  }
  g_string_append (list, select + done);
  gst_row_lexer_free (lexer);
  return g_string_free (list, FALSE);
}

static void
append_column (GString *list, const char *name)
{
  const gsize side_size =
      g_str_has_prefix (name, "left.") || g_str_has_prefix (name, "right.")
      ? strcspn (name, ".") + 1
      : 0;

  g_string_append (list, list->len > 0 ? ", " : "");
  g_string_append_len (list, name, (gssize) side_size);
  gst_row_append_name (list, name + side_size);
  gst_row_append_name (g_string_append (list, " as "), name);
}

/* What a side's flag or else the shared one says of @property, or NULL. */
static const char *
get_notation (const Request *step, GstRowSide side, const char *property)
{
  const char *own = request_get_side (step, side, property);

  return own != NULL && !g_str_equal (own, "auto") ? own : request_get (step, property);
}

static gboolean
is_key (const GstRowTotalList *list, const char *name)
{
  return g_strv_contains ((const char *const *) list->keys->pdata, name);
}

/* A rowgroup has one notation, so the columns that it reads have to share theirs. */
static gboolean
set_notation (
    Node *totals, const GstRowTotalList *list, const char *property, GError **error)
{
  const Request *step = totals->step;
  const char *left = get_notation (step, GST_ROW_LEFT, property);
  const char *right = get_notation (step, GST_ROW_RIGHT, property);
  gboolean reads_left = FALSE, reads_right = FALSE;

  for (guint i = 0; i < list->columns->len; i++) {
    const char *name = list->columns->pdata[i];

    reads_left |= !is_key (list, name) && !g_str_has_prefix (name, "right.");
    reads_right |= !is_key (list, name) && !g_str_has_prefix (name, "left.");
  }
  if (reads_left && reads_right && g_strcmp0 (left, right) != 0)
    return gst_row_fail (error, SETTINGS,
        "the sides differ in their --%s, so totals can read only one of them.\n"
        "Put left. or right. before each column in an aggregate.",
        property);
  node_set (totals, property, reads_right ? right : left);
  return TRUE;
}

static gboolean
select_in_join (Node *join, Node *filter, const GstRowTotalList *parsed, GError **error)
{
  g_autoptr (GString) list = g_string_new (NULL);

  /* The indicator follows any list. */
  for (guint i = 0; i < parsed->columns->len; i++)
    if (g_strcmp0 (parsed->columns->pdata[i], node_get (join, "indicator")) != 0)
      append_column (list, parsed->columns->pdata[i]);
  if (list->len == 0)
    g_string_append (list, "'' as `no column`");
  if (filter != NULL)
    return where_select_in_join (join, filter, list->str, error);
  node_set (join, "select", list->str);
  return TRUE;
}

gboolean
totals_share (Node *operation, Node *filter, Node *totals, GError **error)
{
  static const char *const notations[] = { "date-order", "decimal-mark", "time-zone" };
  const Request *step = operation->step;
  const gboolean is_join = element_has_pad (operation->factory, "left");
  const char *select = request_get (step, "select");
  const char *group_by = request_get (step, "group-by");
  g_autofree char *rewritten = NULL;
  g_autoptr (GstRowTotalList) list = NULL;

  flags_find (step->flags, "select")->is_used = TRUE;
  flags_find (step->flags, "group-by")->is_used = TRUE;
  if (is_join && select != NULL) {
    if ((rewritten = rewrite_sides (select, error)) == NULL)
      return FALSE;
    select = rewritten;
  }
  if ((list = gst_row_total_list_parse (select, group_by, error)) == NULL)
    return FALSE;
  node_set (totals, "group-by", group_by);
  node_set (totals, "select", select);
  node_set (totals, "temp-dir", request_get (step, "temp-dir"));
  for (guint i = 0; i < G_N_ELEMENTS (notations); i++)
    if (!set_notation (totals, list, notations[i], error))
      return FALSE;
  if (is_join)
    return select_in_join (operation, filter, list, error);
  flags_find (step->flags, "sorted")->is_used = TRUE;
  node_set (totals, "sorted", request_get (step, "sorted"));
  return TRUE;
}
