/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/flags.h"

#include "base/database-uri.h"
#include "base/error.h"
#include "tools/plugins.h"
#include "value/nanoseconds.h"

/* The operand of a flag whose property is in nanoseconds. */
#define TIME_OPERAND "TIME"

/* The flags that are not made from a property. if-exists is here because its plugin is
 * loaded only for runs that use a database. */
static const struct {
  const char *name;
  char letter;
  Scope scope;
  gboolean is_optional; /* a verb has it only if it says so */
  const char *operand;
  const char *help;
} own_flags[] = {
  { "sorted", 0, SCOPE_OPERATION, TRUE, NULL,
      "Merge inputs that are sorted by the key, in a few MiB, and check their order" },
  { "then", 0, SCOPE_OPERATION, TRUE, "INPUT",
      "Join the result so far with one more input. The flags for joining, for unmatched rows and for the right file that follow belong to that step" },
  { "where", 0, SCOPE_OPERATION, TRUE, "TEST",
      "Keep only the joined rows that pass, such as total > 10" },
  { "left-where", 0, SCOPE_OPERATION, TRUE, "TEST", "Join only the left rows that pass" },
  { "right-where", 0, SCOPE_OPERATION, TRUE, "TEST",
      "Join only the right rows that pass" },
  { "left-query", 0, SCOPE_OPERATION, TRUE, "SQL",
      "Read this SELECT; the left input is then a database's URI" },
  { "right-query", 0, SCOPE_OPERATION, TRUE, "SQL",
      "Read this SELECT; the right input is then a database's URI" },
  { "exit-code", 0, SCOPE_OPERATION, TRUE, NULL,
      "Exit with 3 if rows or columns differ" },
  { "output", 'o', SCOPE_RUN, FALSE, "FILE",
      "Write to this file or URI#table, and not to standard output" },
  { "unmatched-left", 0, SCOPE_RUN, TRUE, "FILE",
      "Also write the left rows that match nothing" },
  { "unmatched-right", 0, SCOPE_RUN, TRUE, "FILE",
      "Also write the right rows that match nothing" },
  { "report", 0, SCOPE_RUN, TRUE, "FILE", "Write the statistics as JSON" },
  { "if-exists", 0, SCOPE_TABLE_OUTPUTS, FALSE, "fail|append|replace",
      "What to do if the table exists; replace also lets concat write to one of its input files (default: fail)" },
  { "decimal-mark", 0, SCOPE_TABLE_OUTPUTS, TRUE, "auto|point|comma",
      "What 1,234 means in a table's column of numbers; auto: as other numbers of the column show" },
  { "time-zone", 0, SCOPE_TABLE_OUTPUTS, TRUE, "ZONE",
      "The zone of times that name none, for a table's column that has zones" },
  { "threads", 0, SCOPE_RUN, FALSE, "N",
      "Work on this many threads (default: the CPUs that it may use)" },
  { "explain", 0, SCOPE_RUN, FALSE, NULL,
      "Print the job as a gst-launch-1.0 line, and do not run it" },
  { "quiet", 'q', SCOPE_RUN, FALSE, NULL, "Print no warnings, progress or summary" },
  { "help", 'h', SCOPE_RUN, FALSE, NULL, "Print the examples and flags" },
  { "version", 0, SCOPE_RUN, FALSE, NULL, "Print the version" },
};

/* Operand names, defaults and help texts that replace those from a property. */
static const Amendment amendments[] = {
  { "asof", "NAME" },
  { "build", .help = "The side that is held in memory; rows come in the other's order" },
  { "check-order", .fallback = "all" },
  { "column-types", "TYPES" },
  { "columns", "NAMES" },
  { "compression", "auto|none|gzip|zstd",
      .help = "The output's compression; auto: from its name, or Snappy within Parquet" },
  { "condition", "TEST" },
  { "delimiter", "CHAR" },
  { "descending", "NAMES" },
  { "drop", "NAMES" },
  { "encoding", "NAME" },
  { "exact-matches", .help = "An equal value is no partner in an as-of join" },
  { "format",
      .help = "The output's format; auto: from its name, else the first input's" },
  { "header", .help = "The first row is data, not the columns' names" },
  { "indicator", "NAME" },
  { "key-type", "TYPES" },
  { "late-columns", .fallback = "spool" },
  { "latency", TIME_OPERAND,
      .help =
          "With --sorted and --asof: how long a left row waits for a live right input, such as 200ms, before it takes the best partner so far" },
  { "left-asof", "NAME" },
  { "left-key", "EXPRESSIONS" },
  { "left-on", "NAMES" },
  { "left-time-zone", "ZONE" },
  { "max-row-size", "SIZE" },
  { "max-window-size", "SIZE" },
  { "member", "NAME" },
  { "memory-limit", "SIZE",
      .help = "Memory for the whole run, such as 256M; further rows go to disk" },
  { "on", "NAMES" },
  { "output-column-types", "TYPES" },
  { "output-columns", "NAMES" },
  { "output-delimiter", "CHAR" },
  { "output-encoding", "NAME" },
  { "output-header", .help = "Do not start with the columns' names" },
  { "overlap", .fallback = "suffix" },
  { "right-asof", "NAME" },
  { "right-key", "EXPRESSIONS" },
  { "right-on", "NAMES" },
  { "right-time-zone", "ZONE" },
  { "select", "COLUMNS" },
  { "source-column", "NAME" },
  { "source-names", "NAMES" },
  { "temp-dir", "FOLDER" },
  { "time-zone", "ZONE" },
  { "tolerance", "DISTANCE" },
  { "where", "TEST" },
  { NULL },
};

/* These come first in the help, and the others by name. */
static const char *const leading_flags[] = { "on", "left-on", "right-on", "how", "sorted",
  "key-type", "ignore", "compare", "compare-as", "where", "select", "then", "output",
  "unmatched-left", "unmatched-right", "report", "format" };

/* The own flags that only a verb with outputs has. */
static const char *const writing_flags[] = { "explain", "if-exists", "output", NULL };

static const char *const hidden_properties[] = { "allow-gaps", "allow-partial",
  "batch-size", "location", "name", NULL };

/* Inputs and outputs both have these properties. The plain flag sets the output's, and
 * --input-NAME sets the inputs'. */
static const char *const output_properties[] = { "compression", "format", NULL };

/* A step of a join has its own flags for the operation and the right input, but for
 * these. */
static const char *const whole_run_flags[] = { "bad-rows", "left-query", "memory-limit",
  "temp-dir", NULL };

static void
flag_clear (gpointer data)
{
  Flag *self = data;

  g_free (self->name);
  g_free (self->operand);
  g_free (self->fallback);
  g_free (self->value);
}

static void
flag_unref (gpointer self)
{
  g_rc_box_release_full (self, flag_clear);
}

Flag *
flags_find (const GPtrArray *flags, const char *name)
{
  for (guint i = 0; i < flags->len; i++)
    if (g_str_equal (((Flag *) flags->pdata[i])->name, name))
      return flags->pdata[i];
  return NULL;
}

Flag *
flags_find_property (const GPtrArray *flags, Scope scope, const char *property)
{
  for (guint i = 0; i < flags->len; i++) {
    Flag *flag = flags->pdata[i];

    if (flag->scope == scope && g_strcmp0 (flag->property, property) == 0)
      return flag;
  }
  return NULL;
}

static char *
describe_operand (const GParamSpec *pspec)
{
  const GEnumClass *choices;
  GString *text;

  if (G_IS_PARAM_SPEC_BOOLEAN (pspec))
    return NULL;
  if (!G_IS_PARAM_SPEC_ENUM (pspec))
    return g_strdup (G_IS_PARAM_SPEC_INT64 (pspec) ? "N" : "TEXT");

  choices = G_PARAM_SPEC_ENUM (pspec)->enum_class;
  text = g_string_new (NULL);
  for (guint i = 0; i < choices->n_values; i++)
    g_string_append_printf (
        text, "%s%s", i > 0 ? "|" : "", choices->values[i].value_nick);
  return g_string_free (text, FALSE);
}

static char *
describe_default (GParamSpec *pspec)
{
  const GValue *value = g_param_spec_get_default_value (pspec);

  if (G_VALUE_HOLDS_STRING (value))
    return g_value_dup_string (value);
  if (!G_VALUE_HOLDS_ENUM (value))
    return gst_value_serialize (value);
  return g_strdup (
      g_enum_get_value (G_PARAM_SPEC_ENUM (pspec)->enum_class, g_value_get_enum (value))
          ->value_nick);
}

static void
amend (Flag *flag, const Amendment *list)
{
  for (const Amendment *at = list; at != NULL && at->name != NULL; at++) {
    if (!g_str_equal (at->name, flag->name))
      continue;
    if (at->operand != NULL) {
      g_free (flag->operand);
      flag->operand = g_strdup (at->operand);
    }
    if (g_strcmp0 (at->operand, TIME_OPERAND) == 0)
      g_clear_pointer (&flag->fallback, g_free);
    if (at->fallback != NULL) {
      g_free (flag->fallback);
      flag->fallback = g_strdup (at->fallback);
      flag->overrides_default = TRUE;
    }
    if (at->help != NULL)
      flag->help = at->help;
  }
}

static const char *
choose_prefix (const GPtrArray *flags, Scope scope, const char *property)
{
  gboolean is_outputs = g_strv_contains (output_properties, property);

  if (scope == SCOPE_LEFT || scope == SCOPE_RIGHT)
    return scope == SCOPE_LEFT ? "left-" : "right-";
  if (scope == SCOPE_INPUTS && is_outputs)
    return "input-";
  if (scope == SCOPE_FILE_OUTPUTS && !is_outputs &&
      flags_find_property (flags, SCOPE_INPUTS, property) != NULL)
    return "output-";
  return "";
}

static gboolean
makes_a_flag (const GParamSpec *pspec, Scope scope)
{
  /* The inputs follow the one --temp-dir and --memory-limit. */
  if ((g_str_equal (pspec->name, "temp-dir") ||
          g_str_equal (pspec->name, "memory-limit")) &&
      scope != SCOPE_OPERATION && scope != SCOPE_FILE_OUTPUTS)
    return FALSE;
  /* The one --allow-empty is for the outputs too. */
  if (g_str_equal (pspec->name, "allow-empty") && scope == SCOPE_FILE_OUTPUTS)
    return FALSE;
  return (pspec->flags & G_PARAM_WRITABLE) &&
      !g_strv_contains (hidden_properties, pspec->name) &&
      (G_IS_PARAM_SPEC_STRING (pspec) || G_IS_PARAM_SPEC_BOOLEAN (pspec) ||
          G_IS_PARAM_SPEC_INT64 (pspec) || G_IS_PARAM_SPEC_ENUM (pspec));
}

/* If an earlier element has already made a flag of this name, that flag stays. */
static void
add_property (GPtrArray *flags, Scope scope, GParamSpec *pspec)
{
  g_autofree char *name =
      g_strconcat (choose_prefix (flags, scope, pspec->name), pspec->name, NULL);
  Flag *flag;

  if (flags_find (flags, name) != NULL)
    return;
  flag = g_rc_box_new (Flag);
  *flag = (Flag){ g_steal_pointer (&name), 0, scope, pspec->name,
    G_TYPE_FUNDAMENTAL (pspec->value_type), describe_operand (pspec),
    g_param_spec_get_blurb (pspec), describe_default (pspec) };
  /* The flag is for the whole run, and this default only for the writer. */
  if (scope == SCOPE_FILE_OUTPUTS && g_str_equal (pspec->name, "memory-limit"))
    g_clear_pointer (&flag->fallback, g_free);
  g_ptr_array_add (flags, flag);
}

static void
add_element (GPtrArray *flags, Scope scope, const char *factory_name)
{
  guint count;
  g_autofree GParamSpec **pspecs = g_object_class_list_properties (
      G_OBJECT_CLASS (find_element_class (factory_name)), &count);

  for (guint i = 0; i < count; i++)
    if (makes_a_flag (pspecs[i], scope))
      add_property (flags, scope, pspecs[i]);
}

static gboolean
has_flag (const Verb *verb, const char *name)
{
  return g_str_equal (name, "sorted") ? verb->sorted_factory != NULL
                                      : g_strv_contains (verb->own_flags, name);
}

static void
add_own_flags (GPtrArray *flags, const Verb *verb)
{
  for (guint i = 0; i < G_N_ELEMENTS (own_flags); i++) {
    const char *operand = own_flags[i].operand;
    Flag flag = { NULL, own_flags[i].letter, own_flags[i].scope, .type = G_TYPE_BOOLEAN,
      .help = own_flags[i].help };

    if ((own_flags[i].is_optional && !has_flag (verb, own_flags[i].name)) ||
        (verb->lacks_outputs && g_strv_contains (writing_flags, own_flags[i].name)))
      continue;
    if (operand != NULL)
      flag.type = strchr (operand, '|') != NULL ? G_TYPE_ENUM : G_TYPE_STRING;
    if (flag.scope == SCOPE_TABLE_OUTPUTS)
      flag.property = own_flags[i].name;
    flag.name = g_strdup (own_flags[i].name);
    flag.operand = g_strdup (operand);
    g_ptr_array_add (flags, g_rc_box_dup (sizeof flag, &flag));
  }
}

static int
rank (const Flag *flag)
{
  guint i = 0;

  while (i < G_N_ELEMENTS (leading_flags) && !g_str_equal (leading_flags[i], flag->name))
    i++;
  return i;
}

static int
compare_flags (gconstpointer a, gconstpointer b)
{
  const Flag *first = *(Flag *const *) a, *second = *(Flag *const *) b;

  return rank (first) != rank (second) ? rank (first) - rank (second)
                                       : strcmp (first->name, second->name);
}

GPtrArray *
flags_new (const Verb *verb)
{
  GPtrArray *flags = g_ptr_array_new_with_free_func (flag_unref);

  add_element (flags, SCOPE_OPERATION, verb->factory);
  add_own_flags (flags, verb);
  add_element (flags, SCOPE_INPUTS, "rowfilesrc");
  if (verb->sorted_factory != NULL)
    add_element (flags, SCOPE_OPERATION, verb->sorted_factory);
  if (element_has_pad (verb->factory, "left")) {
    add_element (flags, SCOPE_LEFT, "rowfilesrc");
    add_element (flags, SCOPE_RIGHT, "rowfilesrc");
  }
  if (!verb->lacks_outputs)
    add_element (flags, SCOPE_FILE_OUTPUTS, "rowfilesink");
  else
    add_property (flags, SCOPE_INPUTS,
        g_object_class_find_property (
            G_OBJECT_CLASS (find_element_class ("rowfilesrc")), "temp-dir"));
  for (guint i = 0; i < flags->len; i++) {
    amend (flags->pdata[i], amendments);
    amend (flags->pdata[i], verb->amendments);
  }
  g_ptr_array_sort (flags, compare_flags);
  return flags;
}

static gboolean
belongs_to_step (const Flag *flag)
{
  return flag->scope == SCOPE_RIGHT || g_str_has_prefix (flag->name, "unmatched-") ||
      (flag->scope == SCOPE_OPERATION && !g_strv_contains (whole_run_flags, flag->name));
}

GPtrArray *
flags_new_for_step (const Verb *verb, const GPtrArray *first)
{
  GPtrArray *flags = flags_new (verb);

  for (guint i = 0; i < flags->len; i++) {
    if (belongs_to_step (flags->pdata[i]))
      continue;
    flag_unref (flags->pdata[i]);
    flags->pdata[i] = g_rc_box_acquire (first->pdata[i]);
  }
  return flags;
}

/* Returns the choice that @text spells, or NULL. */
static char *
read_choice (const char *choices, const char *text)
{
  g_auto (GStrv) names = g_strsplit (choices, "|", -1);
  g_autofree char *name = g_strdelimit (g_ascii_strdown (text, -1), "_", '-');

  return g_strv_contains ((const char *const *) names, name) ? g_steal_pointer (&name)
                                                             : NULL;
}

/* Returns the number in plain decimal, since a launch line takes 010 for octal. */
static char *
read_number (const char *text)
{
  gint64 number;

  return g_ascii_string_to_signed (text, 10, G_MININT64, G_MAXINT64, &number, NULL)
      ? g_strdup_printf ("%" G_GINT64_FORMAT, number)
      : NULL;
}

static gboolean
takes_time (const Flag *self)
{
  return g_strcmp0 (self->operand, TIME_OPERAND) == 0;
}

/* Returns the nanoseconds of a duration or of a number of seconds, or NULL. */
static char *
read_time (const char *text)
{
  const GstRowCell cell =
      gst_row_cell_trim ((GstRowCell){ text, strlen (text), GST_ROW_SPELLING_TEXT });
  g_autoptr (GError) error = NULL;
  GstRowTime time;

  return cell.size > 0 &&
          gst_row_time_read (&time, cell,
              &(GstRowNotation){ .decimal_mark = GST_ROW_DECIMAL_MARK_POINT }, NULL,
              &error) &&
          !time.is_timestamp && time.nanoseconds >= 0 && time.nanoseconds <= G_MAXINT64
      ? g_strdup_printf ("%" G_GINT64_FORMAT, (gint64) time.nanoseconds)
      : NULL;
}

static gboolean
fail_on_value (const Flag *self, const char *choices, const char *text, GError **error)
{
  g_autofree char *shown = gst_row_database_uri_redact (text);
  g_autofree char *quoted = gst_row_quote (shown, -1);
  g_autoptr (GString) list = g_string_new (choices);
  const char *number =
      takes_time (self) ? "a time such as 200ms or 2s" : "a whole number";

  g_string_replace (list, "|", ", ", 0);
  return gst_row_fail (error, SETTINGS, "--%s cannot be %s.\nGive %s%s.", self->name,
      quoted, choices != NULL ? "one of " : number, list->str);
}

gboolean
flag_set (Flag *self, const char *text, GError **error)
{
  const char *choices = self->type == G_TYPE_BOOLEAN ? "true|false" : self->operand;
  g_autofree char *value = NULL;

  if (text == NULL)
    text = "true";
  if (self->type == G_TYPE_STRING)
    value = g_strdup (text);
  else if (takes_time (self))
    value = read_time (text);
  else
    value = self->type == G_TYPE_INT64 ? read_number (text) : read_choice (choices, text);

  if (value == NULL)
    return fail_on_value (self, self->type == G_TYPE_INT64 ? NULL : choices, text, error);
  if (self->value != NULL && !g_str_equal (self->value, value))
    return gst_row_fail (error, SETTINGS,
        "--%s is given twice.\nGive it once; a list has commas between its items.",
        self->name);
  g_free (self->value);
  self->value = g_steal_pointer (&value);
  return TRUE;
}
