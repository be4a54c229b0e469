/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Prints the man page: its template, with the version and the flags filled in. */
#include <stdio.h>

#include "tools/help.h"
#include "tools/plugins.h"

static void
append_escaped (GString *out, const char *text)
{
  g_autoptr (GString) escaped = g_string_new (text);

  g_string_replace (escaped, "\\", "\\e", 0);
  g_string_replace (escaped, "-", "\\-", 0);
  g_string_replace (escaped, "|", "|\\:", 0);
  g_string_append_printf (out, "\\&%s", escaped->str);
}

static void
append_section (GString *out, const Verb *verb, Scope scope)
{
  g_autoptr (GPtrArray) flags = flags_new (verb);

  g_string_append_printf (out, ".SS %s\n", help_get_heading (verb, scope));
  for (guint i = 0; i < flags->len; i++) {
    const Flag *flag = flags->pdata[i];
    g_autofree char *spelling = help_spell_flag (flag);
    g_autofree char *description = help_describe_flag (flag);

    if (flag->scope != scope)
      continue;
    append_escaped (g_string_append (out, ".TP\n\\fB"), spelling);
    append_escaped (g_string_append (out, "\\fR\n"), description);
    g_string_append_c (out, '\n');
  }
}

int
main (int argc, char **argv)
{
  g_autoptr (GString) page = NULL, flags = g_string_new (NULL);
  g_autoptr (GString) examples = g_string_new (NULL), synopsis = g_string_new (NULL);
  g_autoptr (GError) error = NULL;
  g_autofree char *template = NULL;

  g_return_val_if_fail (argc == 2, EXIT_FAILURE);
  if (!plugins_start (&error) ||
      !g_file_get_contents (argv[1], &template, NULL, &error)) {
    g_printerr ("%s\n", error->message);
    return EXIT_FAILURE;
  }

  for (const Verb *verb = verbs; verb->word != NULL; verb++) {
    append_section (flags, verb, SCOPE_OPERATION);
    append_escaped (g_string_append (synopsis, ".br\n\\fB"), verb->invocation);
    append_escaped (g_string_append (synopsis, "\\fR "), verb->operands);
    g_string_append (synopsis, " [FLAG...]\n");
  }
  for (Scope scope = SCOPE_INPUTS; scope < N_SCOPES; scope++)
    if (help_get_heading (verbs, scope) != NULL)
      append_section (flags, verbs, scope);
  append_escaped (examples, verbs->examples);

  page = g_string_new (template);
  g_string_replace (page, "@VERSION@", VERSION, 0);
  g_string_replace (page, "@SYNOPSIS@\n", synopsis->str, 0);
  g_string_replace (page, "@EXAMPLES@\n", examples->str, 0);
  g_string_replace (page, "@FLAGS@\n", flags->str, 0);
  return fputs (page->str, stdout) >= 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
