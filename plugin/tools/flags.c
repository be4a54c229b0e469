/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/flags.h"

#include "base/database-uri.h"
#include "base/error.h"
#include "row/closest-name.h"
#include "tools/plugins.h"
#include "value/nanoseconds.h"

/* For a flag whose row names no subject, or that has no row. */
static const Subject subjects_of_scopes[N_SCOPES] = {
  [SCOPE_OPERATION] = SUBJECT_OPERATION,
  [SCOPE_INPUTS] = SUBJECT_READING,
  [SCOPE_LEFT] = SUBJECT_ONE_SIDE,
  [SCOPE_RIGHT] = SUBJECT_ONE_SIDE,
  [SCOPE_FILE_OUTPUTS] = SUBJECT_WRITING,
  [SCOPE_TABLE_OUTPUTS] = SUBJECT_TABLES,
  [SCOPE_RUN] = SUBJECT_RUNNING,
};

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
spell_fraction (double number)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  return g_strdup (g_ascii_formatd (text, sizeof text, "%.15g", number));
}

static char *
describe_default (GParamSpec *pspec)
{
  const GValue *value = g_param_spec_get_default_value (pspec);

  if (G_VALUE_HOLDS_STRING (value))
    return g_value_dup_string (value);
  if (G_VALUE_HOLDS_DOUBLE (value))
    return spell_fraction (g_value_get_double (value));
  if (!G_VALUE_HOLDS_ENUM (value))
    return gst_value_serialize (value);
  return g_strdup (
      g_enum_get_value (G_PARAM_SPEC_ENUM (pspec)->enum_class, g_value_get_enum (value))
          ->value_nick);
}

/* The end of @rows if none has @name. */
static const FlagRow *
find_row (const FlagRow *rows, const char *name)
{
  while (rows->name != NULL && !g_str_equal (rows->name, name))
    rows++;
  return rows;
}

static void
amend (Flag *flag, const FlagRow *row)
{
  if (row->subject != SUBJECT_UNSET)
    flag->subject = row->subject;
  flag->is_common |= row->is_common;
  if (row->operand != NULL) {
    g_free (flag->operand);
    flag->operand = g_strdup (row->operand);
  }
  if (g_strcmp0 (row->operand, TIME_OPERAND) == 0)
    g_clear_pointer (&flag->fallback, g_free);
  if (row->fallback != NULL) {
    g_free (flag->fallback);
    flag->fallback = g_strdup (row->fallback);
    flag->overrides_default = TRUE;
  }
  if (row->help != NULL && row->own == OWN_NEVER)
    flag->help = row->help;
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
          G_IS_PARAM_SPEC_INT64 (pspec) || G_IS_PARAM_SPEC_DOUBLE (pspec) ||
          G_IS_PARAM_SPEC_ENUM (pspec));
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
has_own_flag (const Verb *verb, const FlagRow *row)
{
  return row->own == OWN_ALWAYS ||
      (row->own == OWN_WITH_OUTPUTS && !verb->lacks_outputs) ||
      (row->own == OWN_IF_LISTED && g_strv_contains (verb->own_flags, row->name));
}

static void
add_own_flags (GPtrArray *flags, const Verb *verb)
{
  for (const FlagRow *row = flag_table; row->name != NULL; row++) {
    Flag flag = { NULL, row->letter, row->scope, .type = G_TYPE_BOOLEAN,
      .help = row->help };

    if (!has_own_flag (verb, row) || flags_find (flags, row->name) != NULL)
      continue;
    if (row->operand != NULL)
      flag.type = strchr (row->operand, '|') != NULL ? G_TYPE_ENUM : G_TYPE_STRING;
    if (flag.scope == SCOPE_TABLE_OUTPUTS)
      flag.property = row->name;
    flag.name = g_strdup (row->name);
    g_ptr_array_add (flags, g_rc_box_dup (sizeof flag, &flag));
  }
}

static void
add_totals_flags (GPtrArray *flags)
{
  static const char *const names[] = { "group-by", "sorted" };

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    add_property (flags, SCOPE_OPERATION,
        g_object_class_find_property (
            G_OBJECT_CLASS (find_element_class ("rowgroup")), names[i]));
}

static int
compare_flags (gconstpointer a, gconstpointer b)
{
  const Flag *first = *(Flag *const *) a, *second = *(Flag *const *) b;

  return first->rank != second->rank ? (int) first->rank - (int) second->rank
                                     : strcmp (first->name, second->name);
}

GPtrArray *
flags_new (const Verb *verb)
{
  GPtrArray *flags = g_ptr_array_new_with_free_func (flag_unref);

  add_element (flags, SCOPE_OPERATION, verb->factory);
  for (const char *const *name = verb->hidden_properties; *name != NULL; name++)
    g_ptr_array_remove (flags, flags_find (flags, *name));
  add_own_flags (flags, verb);
  if (verb->selects_result)
    add_element (flags, SCOPE_OPERATION, "rowselect");
  if (verb->has_totals)
    add_totals_flags (flags);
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
    Flag *flag = flags->pdata[i];
    const FlagRow *row = find_row (flag_table, flag->name);

    flag->rank = row - flag_table;
    flag->subject = subjects_of_scopes[flag->scope];
    amend (flag, row);
    if (verb->amendments != NULL)
      amend (flag, find_row (verb->amendments, flag->name));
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

static char *
read_fraction (const char *text)
{
  char *end;
  double number = g_ascii_strtod (text, &end);

  return end > text && *end == '\0' && number >= -G_MAXDOUBLE && number <= G_MAXDOUBLE
      ? spell_fraction (number)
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
  g_auto (GStrv) names = NULL;
  g_autofree char *list = NULL;
  const char *closest;

  if (choices == NULL)
    return gst_row_fail (error, SETTINGS, "--%s cannot be %s.\nGive %s.", self->name,
        quoted,
        takes_time (self)                 ? "a time such as 200ms or 2s"
            : self->type == G_TYPE_DOUBLE ? "a number such as 0.8"
                                          : "a whole number");
  names = g_strsplit (choices, "|", -1);
  list = g_strjoinv (", ", names);
  closest = gst_row_find_closest_name (text, (const char *const *) names);
  if (closest != NULL)
    return gst_row_fail (error, SETTINGS,
        "--%s cannot be %s.\nDid you mean %s? Give one of %s.", self->name, quoted,
        closest, list);
  return gst_row_fail (
      error, SETTINGS, "--%s cannot be %s.\nGive one of %s.", self->name, quoted, list);
}

gboolean
flag_set (Flag *self, const char *text, GError **error)
{
  const char *choices = self->type == G_TYPE_BOOLEAN ? "true|false"
      : self->type == G_TYPE_ENUM                    ? self->operand
                                                     : NULL;
  g_autofree char *value = NULL;

  if (text == NULL)
    text = "true";
  if (self->type == G_TYPE_STRING)
    value = g_strdup (text);
  else if (takes_time (self))
    value = read_time (text);
  else if (self->type == G_TYPE_DOUBLE)
    value = read_fraction (text);
  else
    value = self->type == G_TYPE_INT64 ? read_number (text) : read_choice (choices, text);

  if (value == NULL)
    return fail_on_value (self, choices, text, error);
  if (self->value != NULL && !g_str_equal (self->value, value))
    return gst_row_fail (error, SETTINGS,
        "--%s is given twice.\nGive it once; a list has commas between its items.",
        self->name);
  g_free (self->value);
  self->value = g_steal_pointer (&value);
  return TRUE;
}
