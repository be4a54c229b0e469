/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "expr/total-list.h"

#include "base/error.h"
#include "base/setting-parse.h"

static const char *const aggregate_names[] = {
  [GST_ROW_AGGREGATE_COUNT] = "count",
  [GST_ROW_AGGREGATE_SUM] = "sum",
  [GST_ROW_AGGREGATE_AVG] = "avg",
  [GST_ROW_AGGREGATE_MIN] = "min",
  [GST_ROW_AGGREGATE_MAX] = "max",
};

typedef struct {
  const GstRowToken *token;
  GString *value;     /* the text before "as", with each aggregate as a name */
  const char *column; /* if the value is one name */
  char *alias;
  GPtrArray *columns; /* those in the value, outside of aggregates */
  gboolean has_aggregate;
  const char *key; /* if it is one, its name among the keys */
} Item;

static void
clear_item (gpointer data)
{
  Item *self = data;

  g_string_free (self->value, TRUE);
  g_free (self->alias);
  g_ptr_array_unref (self->columns);
}

static void
clear_call (gpointer data)
{
  GstRowAggregateCall *self = data;

  g_free (self->name);
  g_clear_pointer (&self->operand, gst_row_expression_free);
}

static gboolean
find_kind (const GstRowToken *token, GstRowAggregateKind *kind)
{
  for (*kind = GST_ROW_AGGREGATE_COUNT; *kind < G_N_ELEMENTS (aggregate_names); ++*kind)
    if (gst_row_token_is (token, aggregate_names[*kind]))
      return gst_row_token_is (token + 1, "(");
  return FALSE;
}

gboolean
gst_row_token_starts_aggregate (const GstRowToken *token)
{
  GstRowAggregateKind kind;

  return find_kind (token, &kind);
}

gboolean
gst_row_select_has_aggregate (const char *select)
{
  g_autoptr (GError) later = NULL;
  GstRowLexer *lexer =
      select != NULL ? gst_row_lexer_new (select, "select", &later) : NULL;
  gboolean is_found = FALSE;

  if (lexer == NULL)
    return FALSE;
  for (const GstRowToken *at = lexer->token; at->kind != GST_ROW_TOKEN_END; at++)
    is_found |= gst_row_token_starts_aggregate (at);
  gst_row_lexer_free (lexer);
  return is_found;
}

static gboolean
has_name (GPtrArray *names, const char *name)
{
  return g_ptr_array_find_with_equal_func (names, name, g_str_equal, NULL);
}

static gboolean
add_name (GPtrArray *names, const char *name)
{
  if (has_name (names, name))
    return FALSE;
  g_ptr_array_add (names, g_strdup (name));
  return TRUE;
}

static GString *
start_item (GString *list)
{
  return g_string_append (list, list->len > 0 ? ", " : "");
}

static const GstRowAggregateCall *
find_call (const GstRowTotalList *self, const char *name)
{
  for (guint i = 0; i < self->calls->len; i++)
    if (g_str_equal (g_array_index (self->calls, GstRowAggregateCall, i).name, name))
      return &g_array_index (self->calls, GstRowAggregateCall, i);
  return NULL;
}

/* Parsing */

static gboolean
parse_operand (GstRowLexer *lexer, GstRowAggregateCall *call, GError **error)
{
  const gboolean counts = call->kind == GST_ROW_AGGREGATE_COUNT;

  if (counts && gst_row_lexer_accept (lexer, "*")) {
    call->kind = GST_ROW_AGGREGATE_COUNT_ROWS;
    return TRUE;
  }
  if (gst_row_token_is (lexer->token, "distinct") &&
      !gst_row_token_is (lexer->token + 1, ")")) {
    if (!counts)
      return gst_row_lexer_fail (
          lexer, lexer->token, "only count takes distinct", "Leave it out.", error);
    call->kind = GST_ROW_AGGREGATE_COUNT_DISTINCT;
    lexer->token++;
  }
  return (call->operand = gst_row_expression_read (lexer, 1, error)) != NULL;
}

/* Returns the name of the aggregate that is next, or NULL on an error. */
static const char *
parse_call (GstRowTotalList *self, GError **error)
{
  GstRowLexer *lexer = self->lexer;
  const gsize start = lexer->token->place;
  GstRowAggregateCall call = { 0 };
  const GstRowAggregateCall *same;

  find_kind (lexer->token, &call.kind);
  lexer->token += 2;
  if (!parse_operand (lexer, &call, error))
    return NULL;
  if (!gst_row_token_is (lexer->token, ")")) {
    gst_row_lexer_fail_expected (lexer, "an operator or \")\"",
        gst_row_token_is (lexer->token, ",") ? "An aggregate takes one value."
                                             : GST_ROW_BACKTICK_ADVICE,
        error);
    clear_call (&call);
    return NULL;
  }
  call.name = g_strndup (lexer->text + start, lexer->token++->place + 1 - start);
  if ((same = find_call (self, call.name)) != NULL) {
    clear_call (&call);
    return same->name;
  }
  g_array_append_val (self->calls, call);
  return call.name;
}

static gboolean
ends_value (const GstRowToken *token, int depth)
{
  return token->kind == GST_ROW_TOKEN_END ||
      (depth <= 0 && (gst_row_token_is (token, ",") || gst_row_token_is (token, "as")));
}

static gboolean
copy_value (GstRowTotalList *self, Item *item, GError **error)
{
  GstRowLexer *lexer = self->lexer;
  int depth = 0;

  for (gboolean is_first = TRUE; is_first || !ends_value (lexer->token, depth);
       is_first = FALSE) {
    const GstRowToken *token = lexer->token;
    const char *name = gst_row_token_is_name (token) ? token->text : NULL;

    if (gst_row_token_starts_aggregate (token)) {
      if ((name = parse_call (self, error)) == NULL)
        return FALSE;
      item->has_aggregate = TRUE;
      gst_row_append_name (g_string_append_c (item->value, ' '), name);
      g_string_append_c (item->value, ' ');
    } else {
      depth += gst_row_token_is (token, "(") - gst_row_token_is (token, ")");
      g_string_append_len (item->value, lexer->text + token->place,
          (gssize) ((++lexer->token)->place - token->place));
    }
    item->column = is_first ? name : NULL;
  }
  g_string_set_size (item->value, strlen (g_strstrip (item->value->str)));
  return TRUE;
}

static gboolean
list_columns (const GstRowTotalList *self, Item *item, GError **error)
{
  g_autoptr (GstRowExpression) value = NULL;

  if (item->column != NULL) {
    if (!item->has_aggregate)
      add_name (item->columns, item->column);
    return TRUE;
  }
  if ((value = gst_row_expression_parse_value (item->value->str, "select", error)) ==
      NULL)
    return FALSE;
  for (guint i = 0; i < value->nodes->len; i++) {
    const GstRowNode *node = value->nodes->pdata[i];

    if (node->kind == GST_ROW_NODE_COLUMN && find_call (self, node->text) == NULL)
      add_name (item->columns, node->text);
  }
  return TRUE;
}

/* An aggregate without a name has its text as one. */
static gboolean
parse_alias (GstRowLexer *lexer, Item *item, GError **error)
{
  const char *name = item->column;
  GString *alias;

  if (gst_row_lexer_accept (lexer, "as") &&
      !gst_row_lexer_read_name (lexer, &name, error))
    return FALSE;
  if (name == NULL)
    return gst_row_lexer_fail (lexer, item->token, "a computed column needs a name",
        "Write sum(a) / count(*) as share.", error);
  alias = g_string_new (name);
  if (name == item->column && item->has_aggregate)
    g_string_replace (alias, "`", "", 0);
  item->alias = g_string_free (alias, FALSE);
  return TRUE;
}

static gboolean
parse_items (GstRowTotalList *self, GArray *items, GError **error)
{
  GstRowLexer *lexer = self->lexer;

  do {
    Item *item;

    if (gst_row_token_ends_item (lexer->token))
      return gst_row_lexer_fail_expected (lexer, "a name", NULL, error);
    if (gst_row_token_is (lexer->token, "*"))
      return gst_row_lexer_fail (lexer, lexer->token, "totals have no star",
          "List the grouped columns and the aggregates.", error);
    g_array_append_vals (items,
        &(Item){ lexer->token, g_string_new (NULL),
            .columns = g_ptr_array_new_with_free_func (g_free) },
        1);
    item = &g_array_index (items, Item, items->len - 1);
    if (!copy_value (self, item, error) || !list_columns (self, item, error) ||
        !parse_alias (lexer, item, error))
      return FALSE;
  } while (gst_row_lexer_accept (lexer, ","));
  return lexer->token->kind == GST_ROW_TOKEN_END ||
      gst_row_lexer_fail_expected (lexer, "a comma", GST_ROW_BACKTICK_ADVICE, error);
}

/* The two lists */

/* A computed key is named by its text, since its alias may be a column's name too. */
static void
add_key (GstRowTotalList *self, GArray *items, const char *name)
{
  Item *item = NULL;

  for (guint i = 0; i < items->len && item == NULL; i++)
    if (!g_array_index (items, Item, i).has_aggregate &&
        g_str_equal (g_array_index (items, Item, i).alias, name))
      item = &g_array_index (items, Item, i);
  if (item != NULL)
    name = item->key = item->column != NULL ? item->column : item->value->str;
  if (!add_name (self->keys, name))
    return;

  start_item (self->before);
  if (item != NULL && item->column == NULL)
    g_string_append_printf (self->before, "%s as ", name);
  gst_row_append_name (self->before, name);
  if (item == NULL)
    add_name (self->columns, name);
  for (guint i = 0; item != NULL && i < item->columns->len; i++)
    add_name (self->columns, item->columns->pdata[i]);
}

static void
add_operands (GstRowTotalList *self)
{
  g_autoptr (GPtrArray) listed = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < self->calls->len; i++) {
    const GstRowExpression *operand =
        g_array_index (self->calls, GstRowAggregateCall, i).operand;

    for (guint j = 0; operand != NULL && j < operand->nodes->len; j++) {
      const GstRowNode *node = operand->nodes->pdata[j];

      if (node->kind != GST_ROW_NODE_COLUMN)
        continue;
      add_name (self->columns, node->text);
      if (!has_name (self->keys, node->text) && add_name (listed, node->text))
        gst_row_append_name (start_item (self->before), node->text);
    }
  }
}

/* Names have to be equal, since only the input shows whether id and ID are one column. */
static gboolean
check_grouped (const GstRowTotalList *self, const Item *item, GError **error)
{
  for (guint i = 0; i < item->columns->len; i++) {
    g_autofree char *quoted = NULL, *cause = NULL;

    if (has_name (self->keys, item->columns->pdata[i]))
      continue;
    quoted = gst_row_quote (item->columns->pdata[i], -1);
    cause = g_strdup_printf ("the column %s is neither grouped nor aggregated", quoted);
    return gst_row_lexer_fail (self->lexer, item->token, cause,
        "Write it the same way in {group-by}, or put it in an aggregate such as min().",
        error);
  }
  return TRUE;
}

static gboolean
add_result (GstRowTotalList *self, const Item *item, GError **error)
{
  start_item (self->after);
  if (item->key != NULL)
    gst_row_append_name (self->after, item->key);
  else if (check_grouped (self, item, error))
    g_string_append (self->after, item->value->str);
  else
    return FALSE;
  gst_row_append_name (g_string_append (self->after, " as "), item->alias);
  return TRUE;
}

static gboolean
parse (GstRowTotalList *self, const char *select, const char *group_by, GError **error)
{
  g_autoptr (GArray) items = g_array_new (FALSE, FALSE, sizeof (Item));
  g_auto (GStrv) names = NULL;

  g_array_set_clear_func (items, clear_item);
  if (group_by != NULL &&
      (names = gst_row_parse_names (group_by, "group-by", error)) == NULL)
    return FALSE;
  if (select != NULL &&
      ((self->lexer = gst_row_lexer_new (select, "select", error)) == NULL ||
          !parse_items (self, items, error)))
    return FALSE;
  if (names == NULL && self->calls->len == 0)
    return gst_row_fail (error, SETTINGS,
        "There is nothing to total.\n"
        "Set {group-by}, or put an aggregate such as count(*) in {select}.");

  for (char **name = names; name != NULL && *name != NULL; name++)
    add_key (self, items, *name);
  if (select == NULL)
    g_string_assign (self->after, "*");
  add_operands (self);
  for (guint i = 0; i < items->len; i++)
    if (!add_result (self, &g_array_index (items, Item, i), error))
      return FALSE;
  return TRUE;
}

GstRowTotalList *
gst_row_total_list_parse (const char *select, const char *group_by, GError **error)
{
  g_autoptr (GstRowTotalList) self = g_new (GstRowTotalList, 1);

  *self = (GstRowTotalList){ g_array_new (FALSE, FALSE, sizeof (GstRowAggregateCall)),
    g_ptr_array_new_with_free_func (g_free),
    g_ptr_array_new_null_terminated (1, g_free, TRUE), g_string_new (NULL),
    g_string_new (NULL) };
  g_array_set_clear_func (self->calls, clear_call);
  return parse (self, select, group_by, error) ? g_steal_pointer (&self) : NULL;
}

void
gst_row_total_list_free (GstRowTotalList *self)
{
  g_array_unref (self->calls);
  g_ptr_array_unref (self->columns);
  g_ptr_array_unref (self->keys);
  g_string_free (self->before, TRUE);
  g_string_free (self->after, TRUE);
  g_clear_pointer (&self->lexer, gst_row_lexer_free);
  g_free (self);
}
