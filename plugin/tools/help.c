/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/help.h"

#include "expr/functions.h"

#define WIDTH 80
#define INDENT 26
#define VERB_INDENT 10

const char help_on_expressions[] =
    "A TEST, and each item of COLUMNS or EXPRESSIONS, is written as in SQL. It has columns "
    "(total, `unit price`, and in a join left.total), 'text', numbers, + - * /, || to join "
    "texts, = != < <= > >=, between, in, like, ilike, is null, is distinct from, not, "
    "and, or, case when ... then ... else ... end, and these functions:";

const char *
help_get_heading (const Verb *verb, Subject subject)
{
  static const char *const headings[N_SUBJECTS] = {
    [SUBJECT_KEYS] = "Keys",
    [SUBJECT_RESULT] = "Choosing rows and columns",
    [SUBJECT_OUTPUTS] = "Outputs",
    [SUBJECT_ASOF] = "The closest partner (as-of joins)",
    [SUBJECT_LIKENESS] = "Matching by likeness",
    [SUBJECT_NOTATION] = "Numbers, dates and times",
    [SUBJECT_READING] = "Reading files",
    [SUBJECT_ONE_SIDE] = "The same for one file only",
    [SUBJECT_WRITING] = "Writing files",
    [SUBJECT_TABLES] = "Databases",
    [SUBJECT_MEMORY] = "Memory and speed",
    [SUBJECT_RUNNING] = "Messages and help",
  };

  return subject == SUBJECT_OPERATION ? verb->heading : headings[subject];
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
help_name_flags (const GPtrArray *flags, Subject subject)
{
  GString *names = g_string_new (NULL);

  for (guint i = 0; i < flags->len; i++)
    if (((const Flag *) flags->pdata[i])->subject == subject)
      append_name (g_string_append (names, names->len > 0 ? " " : ""), flags->pdata[i]);
  return g_string_free (names, FALSE);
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

/* The first clause, with the default only where that is a choice of its own. */
static char *
describe_briefly (const Flag *flag)
{
  g_auto (GStrv) clauses = g_regex_split_simple ("[;.] ", flag->help, 0, 0);

  if (flag->type != G_TYPE_ENUM || flag->fallback == NULL ||
      g_str_equal (flag->fallback, "auto"))
    return g_strdup (clauses[0]);
  return g_strdup_printf ("%s (default: %s)", clauses[0], flag->fallback);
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

/* A long list of choices in @term goes on after a bar. */
static void
append_entry (GString *out, const char *term, const char *description, gsize indent)
{
  const char *margin = "  ", *bar;

  while (strlen (margin) + strlen (term) > WIDTH &&
      (bar = memrchr (term, '|', WIDTH - strlen (margin))) != NULL) {
    g_string_append_printf (out, "%s%.*s\n", margin, (int) (bar + 1 - term), term);
    margin = "        ";
    term = bar + 1;
  }
  g_string_append_printf (out, "%s%s", margin, term);
  append_wrapped (out, description, strlen (margin) + strlen (term), indent);
}

static void
append_subject (GString *out, const Request *request, Subject subject, gboolean is_brief)
{
  g_autoptr (GString) list = g_string_new (NULL);

  for (guint i = 0; i < request->flags->len; i++) {
    const Flag *flag = request->flags->pdata[i];
    g_autofree char *spelling = NULL, *description = NULL;

    if (flag->subject != subject || (is_brief && !flag->is_common))
      continue;
    spelling = help_spell_flag (flag);
    description = is_brief ? describe_briefly (flag) : help_describe_flag (flag);
    append_entry (list, spelling, description, INDENT);
  }
  if (list->len > 0)
    g_string_append_printf (
        out, "\n%s:\n%s", help_get_heading (request->verb, subject), list->str);
}

static void
append_side_flags (GString *out, const Request *request)
{
  g_autofree char *names = help_name_flags (request->flags, SUBJECT_ONE_SIDE);

  if (*names == '\0')
    return;
  g_string_append_printf (
      out, "\n%s:\n", help_get_heading (request->verb, SUBJECT_ONE_SIDE));
  append_wrapped (out, names, 0, 2);
}

static void
append_expressions (GString *out)
{
  append_wrapped (g_string_append (out, "\nExpressions:\n"), help_on_expressions, 0, 2);
  for (const GstRowFunction *at = gst_row_functions; at->name != NULL; at++)
    append_entry (out, at->usage, at->description, INDENT);
}

/* Bash's completion takes the verbs from here. */
static void
append_verbs (GString *out)
{
  g_string_append (out, "\nVerbs, each with its own --help:\n");
  for (const Verb *verb = verbs; verb->word != NULL; verb++)
    append_entry (out, verb->word, verb->summary, VERB_INDENT);
}

static GString *
start (const Verb *verb)
{
  GString *out = g_string_new (NULL);

  g_string_printf (out,
      "Usage: %s %s [FLAG...]\n\n%s\n"
      "An input is a file, folder or URL of CSV, JSON, Parquet or xlsx, also zipped;\n"
      "FILE#name for a sheet or member; - for standard input; a database's URI#table.\n"
      "\nExamples:\n%s",
      verb->invocation, verb->operands, verb->purpose, verb->examples);
  return out;
}

char *
help_new_brief (const Request *request)
{
  const Verb *verb = request->verb;
  GString *out = start (verb);

  for (Subject subject = SUBJECT_KEYS; subject < N_SUBJECTS; subject++)
    append_subject (out, request, subject, TRUE);
  if (verb == verbs)
    append_verbs (out);
  g_string_append_printf (
      out, "\n%s --help-all and man rowjoin have every flag.\n", verb->invocation);
  return g_string_free (out, FALSE);
}

char *
help_new_full (const Request *request)
{
  GString *out = start (request->verb);

  if (request->verb->more_examples != NULL)
    g_string_append (out, request->verb->more_examples);
  for (Subject subject = SUBJECT_KEYS; subject < N_SUBJECTS; subject++) {
    if (subject == SUBJECT_ONE_SIDE)
      append_side_flags (out, request);
    else
      append_subject (out, request, subject, FALSE);
  }
  if (flags_find (request->flags, "where") != NULL)
    append_expressions (out);
  append_verbs (out);
  g_string_append (
      out, "\nThe exit status is 0 for success, 1 for a failed run and 2 for misuse.\n");
  return g_string_free (out, FALSE);
}
