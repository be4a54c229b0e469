/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/wording.h"

#include "base/database-uri.h"
#include "base/error.h"

#define NAME_CHARACTERS G_CSET_a_2_z "-"

/* Advice that is about elements. One with a flag is only for commands that lack it. */
static const struct {
  const char *old;
  const char *new;
  const char *lacking_flag;
} phrases[] = {
  { "Sort with rowsort, or use hashjoin, which takes any order",
      "Leave out --sorted to join in any order, or sort with rowjoin sort" },
  { "or sort with rowsort", "or leave out --sorted" },
  { "Leave the sorting to rowsort", "Leave out --sorted" },
  { "table=", "" },
  { " with query=...", " in a view." },
  { "with rowfilesrc and ", "with " },
  { ", or with jsonldec", "" },
  { " or in rowselect", "" },
  { "\nSet trim=true to compare keys without it.", "", "trim" },
  { ", or raise memory-limit=...", ".", "memory-limit" },
  { "\nPick the columns with select=..., in a join or in rowselect.", "\nLeave it out.",
      "select" },
};

typedef struct {
  const Request *request;
  Scope scope; /* of the input or output that the message is about */
  gboolean is_about_settings;
  const char *message;
  GPtrArray *names; /* of files, which messages give without quotes */
} Context;

static char *
show_place (const char *place)
{
  if (gst_row_is_database_uri (place))
    return gst_row_database_uri_redact (place);
  return g_filename_display_name (g_str_equal (place, "-") ? "standard input" : place);
}

static GPtrArray *
list_names (const Request *request)
{
  GPtrArray *names = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < request->inputs->len; i++)
    g_ptr_array_add (names, show_place (request->inputs->pdata[i]));
  for (guint i = 0; i < request->flags->len; i++) {
    const Flag *flag = request->flags->pdata[i];

    if (flag->value != NULL && flag->type == G_TYPE_STRING &&
        (flag->scope == SCOPE_RUN || g_str_equal (flag->name, "temp-dir")))
      g_ptr_array_add (names, show_place (flag->value));
  }
  return names;
}

static gboolean
is_about (const char *message, const char *name)
{
  return g_str_has_prefix (message, name) && strspn (message + strlen (name), ",:") > 0;
}

static Scope
find_scope (const Context *self, const char *element)
{
  const char *left, *right;

  if (element == NULL)
    return SCOPE_INPUTS;
  if (g_str_equal (element, "src") || g_str_has_prefix (element, "unmatched_"))
    return SCOPE_FILE_OUTPUTS;
  if (self->request->command->id != COMMAND_JOIN)
    return SCOPE_INPUTS;
  if (g_str_equal (element, "left") || g_str_equal (element, "right"))
    return g_str_equal (element, "left") ? SCOPE_LEFT : SCOPE_RIGHT;

  left = self->names->pdata[0];
  right = self->names->pdata[1];
  if (is_about (self->message, left) == is_about (self->message, right))
    return SCOPE_INPUTS;
  return is_about (self->message, left) ? SCOPE_LEFT : SCOPE_RIGHT;
}

/* Advice names the narrowest flag, and a complaint the one that was given. */
static const Flag *
find_flag (const Context *self, const char *property)
{
  const Scope scopes[] = { self->scope, SCOPE_OPERATION, SCOPE_INPUTS, SCOPE_FILE_OUTPUTS,
    SCOPE_TABLE_OUTPUTS };
  gboolean is_side = self->scope == SCOPE_LEFT || self->scope == SCOPE_RIGHT;

  for (guint i = 0; i < G_N_ELEMENTS (scopes); i++) {
    const Flag *flag = flags_find_property (self->request->flags, scopes[i], property);

    if (flag != NULL &&
        !(i == 0 && is_side && self->is_about_settings && flag->value == NULL))
      return flag;
  }
  return NULL;
}

/* Each returns the size of what it finds at @at, or 0. */

static gsize
match_name (const Context *self, const char *at)
{
  gsize longest = 0;

  for (guint i = 0; i < self->names->len; i++)
    if (g_str_has_prefix (at, self->names->pdata[i]))
      longest = MAX (longest, strlen (self->names->pdata[i]));
  return longest;
}

static gsize
match_quotation (const char *at)
{
  if (*at != '"')
    return 0;
  for (gsize size = 1; at[size] != '\0' && at[size] != '\n'; size++) {
    if (at[size] == '"')
      return size + 1;
    if (at[size] == '\\' && at[size + 1] != '\0')
      size++;
  }
  return 0;
}

/* A line of the user's expression, which has a caret below it. */
static gsize
match_excerpt (const Context *self, const char *at)
{
  const char *end = strchr (at, '\n');

  if (at == self->message || at[-1] != '\n' || end == NULL)
    return 0;
  return end[1 + strspn (end + 1, " ")] == '^' ? end - at : 0;
}

static gsize
replace_phrase (const Context *self, const char *at, GString *out)
{
  for (guint i = 0; i < G_N_ELEMENTS (phrases); i++) {
    const char *lacking = phrases[i].lacking_flag;

    if (g_str_has_prefix (at, phrases[i].old) &&
        (at == self->message || !g_ascii_isalpha (*at) || g_ascii_isspace (at[-1])) &&
        (lacking == NULL || flags_find (self->request->flags, lacking) == NULL)) {
      g_string_append (out, phrases[i].new);
      return strlen (phrases[i].old);
    }
  }
  return 0;
}

static gboolean
ends_sentence (const char *after)
{
  return *after == '\0' || *after == '\n' ||
      (*after == ' ' && g_ascii_isupper (after[1]));
}

static gsize
replace_property (const Context *self, const char *at, GString *out)
{
  gsize size = strspn (at, NAME_CHARACTERS);
  g_autofree char *property = g_strndup (at, size);
  const char *value;
  const Flag *flag;

  if (at[size] != '=' || (at > self->message && strchr (" \n(", at[-1]) == NULL) ||
      (flag = find_flag (self, property)) == NULL)
    return 0;

  value = at + size + 1;
  g_string_append_printf (out, "--%s%s",
      flag->type == G_TYPE_BOOLEAN && g_str_has_prefix (value, "false") ? "no-" : "",
      flag->name);
  if (g_str_has_prefix (value, "...")) {
    value += strlen ("...");
    g_string_append (out, ends_sentence (value) ? "." : "");
  } else if (flag->type == G_TYPE_BOOLEAN) {
    value += strspn (value, NAME_CHARACTERS);
  } else {
    g_string_append_c (out, ' ');
  }
  return value - at;
}

/* Whichever is longer wins: users' text, which stays, or something to replace. */
static gsize
rewrite_next (const Context *self, const char *at, GString *out)
{
  gsize kept = MAX (match_name (self, at), match_excerpt (self, at)), start = out->len;
  gsize replaced = replace_phrase (self, at, out);

  if (replaced == 0)
    replaced = replace_property (self, at, out);
  if (replaced > kept)
    return replaced;

  if (kept == 0)
    kept = MAX (match_quotation (at), 1);
  g_string_append_len (g_string_truncate (out, start), at, kept);
  return kept;
}

void
wording_rewrite (const Request *request, GError *error, const char *element)
{
  g_autoptr (GPtrArray) names = list_names (request);
  Context context = { request, SCOPE_INPUTS,
    g_error_matches (error, GST_ROW_ERROR, GST_ROW_ERROR_SETTINGS), error->message,
    names };
  GString *out = g_string_new (NULL);

  context.scope = find_scope (&context, element);
  for (const char *at = error->message; *at != '\0';)
    at += rewrite_next (&context, at, out);
  g_free (error->message);
  error->message = g_string_free (out, FALSE);
}
