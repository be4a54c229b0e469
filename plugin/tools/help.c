/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/help.h"

#define WIDTH 80
#define INDENT 26

const char *
help_get_heading (const Verb *verb, Scope scope)
{
  switch (scope) {
    case SCOPE_OPERATION:
      return verb->heading;
    case SCOPE_INPUTS:
      return "Reading files";
    case SCOPE_FILE_OUTPUTS:
      return !verb->lacks_outputs ? "Writing files" : NULL;
    case SCOPE_TABLE_OUTPUTS:
      return !verb->lacks_outputs ? "Writing tables" : NULL;
    case SCOPE_RUN:
      return !verb->lacks_outputs ? "Outputs and messages" : "Running";
    default:
      return NULL;
  }
}

static gboolean
is_on_by_default (const Flag *flag)
{
  return flag->type == G_TYPE_BOOLEAN && g_strcmp0 (flag->fallback, "true") == 0;
}

static void
append_name (GString *out, const Flag *flag)
{
  g_string_append_printf (
      out, "--%s%s", is_on_by_default (flag) ? "no-" : "", flag->name);
}

char *
help_spell_flag (const Flag *flag)
{
  GString *out = g_string_new (NULL);

  if (flag->letter != 0)
    g_string_append_printf (out, "-%c, ", flag->letter);
  append_name (out, flag);
  if (flag->operand != NULL)
    g_string_append_printf (out, " %s", flag->operand);
  return g_string_free (out, FALSE);
}

char *
help_describe_flag (const Flag *flag)
{
  if (flag->type == G_TYPE_BOOLEAN || flag->fallback == NULL || *flag->fallback == '\0')
    return g_strdup (flag->help);
  return g_strdup_printf ("%s (default: %s)", flag->help, flag->fallback);
}

/* Appends @text from @column on, in lines that start at @indent. */
static void
append_wrapped (GString *out, const char *text, gsize column, gsize indent)
{
  g_auto (GStrv) words = g_strsplit (text, " ", -1);

  for (guint i = 0; words[i] != NULL; i++) {
    gsize gap = i > 0 ? 1 : indent - column;

    if (i > 0 ? column + 1 + strlen (words[i]) > WIDTH
              : column > 0 && column + 2 > indent) {
      g_string_append_c (out, '\n');
      column = 0;
      gap = indent;
    }
    g_string_append_printf (out, "%*s%s", (int) gap, "", words[i]);
    column += gap + strlen (words[i]);
  }
  g_string_append_c (out, '\n');
}

static void
append_flags (GString *out, const GPtrArray *flags, Scope scope)
{
  for (guint i = 0; i < flags->len; i++) {
    const Flag *flag = flags->pdata[i];
    g_autofree char *spelling = help_spell_flag (flag);
    g_autofree char *description = help_describe_flag (flag);

    if (flag->scope != scope)
      continue;
    g_string_append_printf (out, "  %s", spelling);
    append_wrapped (out, description, 2 + strlen (spelling), INDENT);
  }
}

static void
append_side_flags (GString *out, const GPtrArray *flags, Scope scope)
{
  g_autoptr (GString) names = g_string_new (NULL);

  for (guint i = 0; i < flags->len; i++)
    if (((const Flag *) flags->pdata[i])->scope == scope)
      append_name (g_string_append (names, names->len > 0 ? " " : ""), flags->pdata[i]);
  if (names->len == 0)
    return;
  g_string_append_printf (
      out, "\nThe same for the %s file only:\n", scope == SCOPE_LEFT ? "left" : "right");
  append_wrapped (out, names->str, 0, 2);
}

/* Bash's completion takes the verbs from here. */
static void
append_other_verbs (GString *out)
{
  g_autoptr (GString) text = g_string_new ("See also:");

  for (const Verb *verb = verbs + 1; verb->word != NULL; verb++)
    g_string_append_printf (text, " %s --help,", verb->invocation);
  append_wrapped (out, g_string_append (text, " man rowjoin.")->str, 0, 0);
}

char *
help_new (const Request *request)
{
  const Verb *verb = request->verb;
  GString *out = g_string_new (NULL);

  g_string_append_printf (out,
      "Examples:\n%s\nUsage: %s %s [FLAG...]\n\n%s\n"
      "An input is a CSV, TSV, JSON Lines, Parquet or xlsx file (also .gz, .zst, .zip,\n"
      ".xz or .bz2), FILE#member for a sheet or a file in a ZIP archive, a pipe, - for\n"
      "standard input, or a database's URI#table.\n",
      verb->examples, verb->invocation, verb->operands, verb->purpose);

  for (Scope scope = 0; scope < N_SCOPES; scope++) {
    const char *heading = help_get_heading (verb, scope);

    if (heading == NULL) {
      append_side_flags (out, request->flags, scope);
      continue;
    }
    g_string_append_printf (out, "\n%s:\n", heading);
    append_flags (out, request->flags, scope);
  }
  g_string_append (
      out, "\nThe exit status is 0 for success, 1 for a failed run and 2 for misuse.\n");
  if (flags_find (request->flags, "exit-code") != NULL)
    g_string_append (out, "If asked for, it is 3 when the inputs differ.\n");
  append_other_verbs (out);
  return g_string_free (out, FALSE);
}
