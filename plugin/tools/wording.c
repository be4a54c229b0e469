/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/wording.h"

#include "base/error.h"
#include "base/shell-word.h"
#include "io/file-set.h"

static const struct {
  const char *name;
  const char *words;
} terms[] = {
  { "any-order", "Leave out --sorted to join in any order, or sort with rowjoin sort" },
  { "key-finder", "rowjoin keys LEFT RIGHT" },
  { "likeness", "--similar" },
  { "resort", "leave out --sorted" },
  { "unsorted", "Leave out --sorted" },
};

typedef struct {
  const Request *request;
  const Node *node; /* or NULL */
  Scope scope;      /* of the input or output that the message is about */
  gboolean is_about_settings;
} Context;

static gboolean
is_about_input (const Request *request, guint index, const GError *error)
{
  const char *location = request->inputs->pdata[index];
  const char *input = gst_row_error_get_input (error);
  g_autoptr (GstRowFileSet) set = NULL;
  g_autofree char *name = NULL;

  if (location == NULL)
    return FALSE;
  set = gst_row_file_set_new (location);
  name = request_name_input (request, index);
  return g_strcmp0 (input, name) == 0 ||
      (input != NULL && set != NULL && gst_row_file_set_may_have (set, input));
}

static Scope
find_scope (const Request *request, const GError *error, const Node *node)
{
  if (node == NULL)
    return SCOPE_INPUTS;
  if (node->scope != SCOPE_OPERATION)
    return node->scope;
  /* A condition's bad value may be of the other side than the row that is named. */
  if (request_get (request, "condition") != NULL &&
      g_error_matches (error, GST_ROW_ERROR, GST_ROW_ERROR_VALUE))
    return SCOPE_INPUTS;
  if (request->inputs->len != 2 ||
      is_about_input (request, 0, error) == is_about_input (request, 1, error))
    return SCOPE_INPUTS;
  return is_about_input (request, 0, error) ? SCOPE_LEFT : SCOPE_RIGHT;
}

/* The flag for a property. Prefers the flag of one side, such as --left-delimiter, except
 * in an error about a setting, a rename or an explode that was not given through that
 * flag. */
static const Flag *
find_flag (const Context *self, const char *property)
{
  const Scope scopes[] = { self->scope, SCOPE_OPERATION, SCOPE_INPUTS, SCOPE_FILE_OUTPUTS,
    SCOPE_TABLE_OUTPUTS };
  gboolean is_side = self->scope == SCOPE_LEFT || self->scope == SCOPE_RIGHT;

  for (guint i = 0; i < G_N_ELEMENTS (scopes); i++) {
    const Flag *flag = flags_find_property (self->request->flags, scopes[i], property);

    if (flag != NULL &&
        !(i == 0 && is_side && flag->value == NULL &&
            (self->is_about_settings || g_str_equal (property, "rename") ||
                g_str_equal (property, "explode"))))
      return flag;
  }
  return NULL;
}

/* The command's own flag for a property of a filter or a table, or for a pad, or NULL. */
static const Flag *
find_own_flag (const Context *self, const char *property)
{
  const GPtrArray *flags = self->request->flags;
  Scope scope = self->node != NULL ? self->node->scope : SCOPE_OPERATION;
  g_autofree char *sided =
      g_strconcat (scope == SCOPE_LEFT ? "left-" : "right-", property, NULL);

  if (g_str_equal (property, "review"))
    return flags_find (flags, property);
  if (!g_str_equal (property, "where") && !g_str_equal (property, "query"))
    return NULL;
  if (scope != SCOPE_OPERATION && self->request->verb->filters_inputs &&
      g_str_equal (property, "where") &&
      g_strcmp0 (
          node_get (self->node, property), request_get (self->request, property)) == 0)
    return flags_find (flags, property);
  return flags_find (flags, scope == SCOPE_OPERATION ? property : sided);
}

static char *
word_setting (const Context *self, const GstRowPiece *setting)
{
  const Flag *flag = find_flag (self, setting->name);
  g_autofree char *value = NULL;

  if (flag == NULL)
    flag = find_own_flag (self, setting->name);
  /* A table is named in its URI. */
  if (g_str_equal (setting->name, "table"))
    return g_strdup (setting->text);
  if (flag == NULL)
    return NULL;
  if (flag->type == G_TYPE_BOOLEAN)
    return g_strconcat (
        g_strcmp0 (setting->text, "false") == 0 ? "--no-" : "--", flag->name, NULL);
  /* This advice is made to be copied, and has names from the inputs. */
  value = setting->text != NULL &&
          (g_str_equal (setting->name, "compare-as") ||
              g_str_equal (setting->name, "member"))
      ? gst_row_quote_for_shell (setting->text)
      : g_strdup (setting->text);
  return g_strconcat ("--", flag->name, value != NULL ? " " : NULL, value, NULL);
}

/* Whether the message is from an element behind the operation, whose rows have no
 * name. */
static gboolean
is_about_result (const Context *self)
{
  return self->node != NULL && self->node->scope == SCOPE_OPERATION &&
      (g_str_equal (self->node->factory, "rowselect") ||
          g_str_equal (self->node->factory, "rowgroup"));
}

static char *
word (const GstRowPiece *piece, gpointer context)
{
  const Verb *verb = ((const Context *) context)->request->verb;

  if (piece->kind == GST_ROW_PIECE_SETTING)
    return word_setting (context, piece);
  if (g_str_equal (piece->name, "input") && is_about_result (context) &&
      g_strcmp0 (piece->text, "the input") == 0)
    return g_strdup (verb->result_term);
  if (g_str_equal (piece->name, "operation"))
    return g_strdup (verb->operation_term);
  for (guint i = 0; i < G_N_ELEMENTS (terms); i++)
    if (g_str_equal (piece->name, terms[i].name))
      return g_strdup (terms[i].words);
  return NULL;
}

GError *
wording_reword (const Request *request, const GError *error, const Node *node)
{
  const Request *step = node != NULL ? node->step : request;
  Context context = { step, node, find_scope (step, error, node),
    g_error_matches (error, GST_ROW_ERROR, GST_ROW_ERROR_SETTINGS) };
  g_autofree char *message = gst_row_error_word (error, word, &context);
  g_autofree char *name = NULL;

  /* Among several steps, "the left" and "--on" alone would not say which is meant. */
  if (request->next == NULL || node == NULL || node->location != NULL)
    return g_error_new_literal (error->domain, error->code, message);
  name = request_name_step (step);
  return g_error_new (error->domain, error->code, "%s: %s", name, message);
}
