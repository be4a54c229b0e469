/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Prints the man page: its template, with the version, flags and functions filled in. */
#include <stdio.h>

#include "expr/functions.h"
#include "tools/help.h"
#include "tools/plugins.h"

static void
append_escaped (GString *out, const char *text)
{
  g_autoptr (GString) escaped = g_string_new (text);

  g_string_replace (escaped, "\\", "\\e", 0);
  g_string_replace (escaped, "-", "\\-", 0);
  g_string_replace (escaped, "'", "\\(aq", 0);
  g_string_replace (escaped, "`", "\\(ga", 0);
  g_string_replace (escaped, "|", "|\\:", 0);
  g_string_append_printf (out, "\\&%s", escaped->str);
}

static void
append_entry (GString *out, const char *term, const char *description)
{
  append_escaped (g_string_append (out, ".TP\n\\fB"), term);
  append_escaped (g_string_append (out, "\\fR\n"), description);
  g_string_append_c (out, '\n');
}

/* A flag, as one or more verbs spell and describe it. */
typedef struct {
  char *spelling;
  char *description;
  guint rank;
  GString *verbs;
  guint n_verbs;
} Entry;

static void
entry_clear (gpointer data)
{
  Entry *self = data;

  g_free (self->spelling);
  g_free (self->description);
  g_string_free (self->verbs, TRUE);
}

static int
compare_entries (gconstpointer a, gconstpointer b)
{
  return (int) ((const Entry *) a)->rank - (int) ((const Entry *) b)->rank;
}

static void
add_flag (GArray *entries, const Verb *verb, const Flag *flag)
{
  Entry entry = { help_spell_flag (flag), help_describe_flag (flag), flag->rank,
    g_string_new (verb->word), 1 };

  for (guint i = 0; i < entries->len; i++) {
    Entry *known = &g_array_index (entries, Entry, i);

    if (g_str_equal (known->spelling, entry.spelling) &&
        g_str_equal (known->description, entry.description)) {
      g_string_append_printf (known->verbs, ", %s", verb->word);
      known->n_verbs++;
      entry_clear (&entry);
      return;
    }
  }
  g_array_append_val (entries, entry);
}

/* The flags of @subject in @n_verbs from @first on. Each names its verbs, unless all have
 * it. */
static void
append_section (GString *out, Subject subject, const Verb *first, guint n_verbs)
{
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (Entry));

  g_array_set_clear_func (entries, entry_clear);
  for (const Verb *verb = first; verb < first + n_verbs; verb++) {
    g_autoptr (GPtrArray) flags = flags_new (verb);

    for (guint i = 0; i < flags->len; i++)
      if (((const Flag *) flags->pdata[i])->subject == subject)
        add_flag (entries, verb, flags->pdata[i]);
  }
  g_array_sort (entries, compare_entries);
  if (entries->len > 0)
    g_string_append_printf (out, ".SS %s\n", help_get_heading (first, subject));
  for (guint i = 0; i < entries->len; i++) {
    const Entry *entry = &g_array_index (entries, Entry, i);

    append_entry (out, entry->spelling, entry->description);
    if (entry->n_verbs < n_verbs || subject == SUBJECT_OPERATION)
      g_string_append_printf (out, "[%s]\n", entry->verbs->str);
  }
}

static void
append_flags (GString *out)
{
  g_autoptr (GPtrArray) flags = flags_new (verbs);
  g_autofree char *side_flags = help_name_flags (flags, SUBJECT_ONE_SIDE);
  guint n_verbs = 0;

  while (verbs[n_verbs].word != NULL)
    n_verbs++;
  for (Subject subject = SUBJECT_KEYS; subject < N_SUBJECTS; subject++) {
    if (subject == SUBJECT_OPERATION) {
      for (guint i = 0; i < n_verbs; i++)
        append_section (out, subject, &verbs[i], 1);
    } else if (subject == SUBJECT_ONE_SIDE) {
      g_string_append_printf (out, ".SS %s\n", help_get_heading (verbs, subject));
      append_escaped (out, side_flags);
      g_string_append_c (out, '\n');
    } else {
      append_section (out, subject, verbs, n_verbs);
    }
  }
}

static void
append_expressions (GString *out)
{
  append_escaped (out, help_on_expressions);
  g_string_append_c (out, '\n');
  for (const GstRowFunction *at = gst_row_functions; at->name != NULL; at++)
    append_entry (out, at->usage, at->description);
}

int
main (int argc, char **argv)
{
  g_autoptr (GString) page = NULL, flags = g_string_new (NULL);
  g_autoptr (GString) examples = g_string_new (NULL), synopsis = g_string_new (NULL);
  g_autoptr (GString) expressions = g_string_new (NULL);
  g_autoptr (GError) error = NULL;
  g_autofree char *template = NULL;

  g_return_val_if_fail (argc == 2, EXIT_FAILURE);
  if (!plugins_start (&error) ||
      !g_file_get_contents (argv[1], &template, NULL, &error)) {
    g_printerr ("%s\n", error->message);
    return EXIT_FAILURE;
  }

  for (const Verb *verb = verbs; verb->word != NULL; verb++) {
    append_escaped (examples, verb->examples);
    if (verb->more_examples != NULL)
      append_escaped (examples, verb->more_examples);
    append_escaped (g_string_append (synopsis, ".br\n\\fB"), verb->invocation);
    append_escaped (g_string_append (synopsis, "\\fR "), verb->operands);
    g_string_append (synopsis, " [FLAG...]\n");
  }
  append_flags (flags);
  append_expressions (expressions);

  page = g_string_new (template);
  g_string_replace (page, "@VERSION@", VERSION, 0);
  g_string_replace (page, "@SYNOPSIS@\n", synopsis->str, 0);
  g_string_replace (page, "@EXAMPLES@\n", examples->str, 0);
  g_string_replace (page, "@FLAGS@\n", flags->str, 0);
  g_string_replace (page, "@EXPRESSIONS@\n", expressions->str, 0);
  return fputs (page->str, stdout) >= 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
