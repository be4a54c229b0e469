/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/request.h"

#include "base/database-uri.h"
#include "base/error.h"
#include "base/url.h"
#include "row/closest-name.h"

#define NEGATION "no-"

const char *
request_get (const Request *self, const char *name)
{
  const Flag *flag = flags_find (self->flags, name);

  return flag != NULL ? flag->value : NULL;
}

gboolean
request_is_on (const Request *self, const char *name)
{
  return g_strcmp0 (request_get (self, name), "true") == 0;
}

gboolean
request_asks_for_help (const Request *self)
{
  return request_is_on (self, "help") || request_is_on (self, "help-all");
}

const char *
request_get_side (const Request *self, GstRowSide side, const char *name)
{
  g_autofree char *flag = g_strconcat (gst_row_side_name (side), "-", name, NULL);

  return request_get (self, flag);
}

char *
request_name_input (const Request *self, guint index)
{
  const char *input = self->inputs->pdata[index];
  g_autofree char *shown = gst_row_url_redact (input);

  return gst_row_is_database_uri (input)
      ? gst_row_database_uri_redact (input)
      : g_filename_display_name (g_str_equal (input, "-") ? "standard input" : shown);
}

char *
request_name_step (const Request *self)
{
  g_autofree char *shown = request_name_input (self, GST_ROW_RIGHT);

  return g_strconcat ("joining ", shown, NULL);
}

static gboolean
fail_on_unknown (const Request *self, const char *typed, GError **error)
{
  g_autofree char *shown = gst_row_database_uri_redact (typed);
  g_autofree char *quoted = gst_row_quote (shown, -1);
  g_autoptr (GPtrArray) names = g_ptr_array_new_null_terminated (0, g_free, TRUE);
  const char *closest;

  for (guint i = 0; i < self->flags->len; i++) {
    const Flag *flag = self->flags->pdata[i];

    g_ptr_array_add (names, g_strdup (flag->name));
    if (flag->type == G_TYPE_BOOLEAN)
      g_ptr_array_add (names, g_strconcat (NEGATION, flag->name, NULL));
  }
  closest = gst_row_find_closest_name (
      typed + strspn (typed, "-"), (const char *const *) names->pdata);
  if (closest != NULL)
    return gst_row_fail (
        error, SETTINGS, "there is no flag %s.\nDid you mean --%s?", quoted, closest);
  return gst_row_fail (error, SETTINGS, "there is no flag %s.\n%s --help-all lists them.",
      quoted, self->verb->invocation);
}

/* A flag whose value was left out takes an input in its place, and a message about that
 * value would show the input's password or token. */
static gboolean
is_input_with_secret (const Flag *flag, const char *argument)
{
  static const char *const locations[] = { "FILE", "FOLDER", "INPUT", NULL };
  g_autofree char *shown = gst_row_redact_location (argument);

  return flag->type == G_TYPE_STRING && !g_strv_contains (locations, flag->operand) &&
      !g_str_equal (shown, argument);
}

/* Takes the next of *@rest if the flag needs a value and has none @attached. */
static gboolean
read_value (Flag *flag, const char *attached, char ***rest, GError **error)
{
  if (attached != NULL || flag->type == G_TYPE_BOOLEAN)
    return flag_set (flag, attached, error);
  if (**rest == NULL || g_str_has_prefix (**rest, "--"))
    return gst_row_fail (error, SETTINGS, "--%s needs a value.\nWrite --%s=%s.",
        flag->name, flag->name, flag->operand);
  if (is_input_with_secret (flag, **rest))
    return gst_row_fail (error, SETTINGS,
        "--%s needs a value, and a URL that may hold a secret follows it.\n"
        "Put the value before the URL, or write --%s=%s if the URL is the value.",
        flag->name, flag->name, flag->operand);
  return flag_set (flag, *(*rest)++, error);
}

static gboolean
read_long_flag (Request *self, const char *argument, char ***rest, GError **error)
{
  const char *equals = strchr (argument, '=');
  g_autofree char *typed = g_strndup (argument, strcspn (argument, "="));
  const char *name = typed + strlen ("--");
  Flag *flag = flags_find (self->flags, name);

  if (flag != NULL)
    return read_value (flag, equals != NULL ? equals + 1 : NULL, rest, error);
  if (equals == NULL && g_str_has_prefix (name, NEGATION) &&
      (flag = flags_find (self->flags, name + strlen (NEGATION))) != NULL &&
      flag->type == G_TYPE_BOOLEAN)
    return flag_set (flag, "false", error);
  return fail_on_unknown (self, typed, error);
}

/* A value is never attached, so that -on is a mistake and not the output file "n". */
static gboolean
read_short_flag (Request *self, const char *argument, char ***rest, GError **error)
{
  g_autofree char *typed = g_strndup (argument, strcspn (argument, "="));

  for (guint i = 0; i < self->flags->len && argument[2] == '\0'; i++)
    if (((Flag *) self->flags->pdata[i])->letter == argument[1])
      return read_value (self->flags->pdata[i], NULL, rest, error);
  return fail_on_unknown (self, typed, error);
}

/* A first argument that is a plain word and no file was probably meant as a verb. */
static gboolean
check_first_word (const Request *self, const char *word, GError **error)
{
  g_autoptr (GPtrArray) words = g_ptr_array_new_null_terminated (0, NULL, TRUE);
  g_autofree char *list = NULL;
  const char *closest;

  if (word == NULL || request_asks_for_help (self) || request_is_on (self, "version") ||
      !g_regex_match_simple (
          "^[A-Za-z][-A-Za-z]*$", word, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0) ||
      g_file_test (word, G_FILE_TEST_EXISTS))
    return TRUE;
  for (const Verb *verb = verbs; verb->word != NULL; verb++)
    g_ptr_array_add (words, (gpointer) verb->word);
  closest = gst_row_find_closest_name (word, (const char *const *) words->pdata);
  if (closest != NULL)
    return gst_row_fail (error, SETTINGS,
        "there is no verb or file \"%s\".\nDid you mean %s?", word, closest);
  list = g_strjoinv (", ", (char **) words->pdata);
  return gst_row_fail (error, SETTINGS,
      "there is no verb or file \"%s\".\nThe verbs are %s. See rowjoin --help.", word,
      list);
}

/* The step that the next flags belong to: a new one if --then has just been read. */
static Request *
follow_then (Request *step)
{
  const char *input = request_get (step, "then");

  if (input == NULL)
    return step;
  step->next = g_new (Request, 1);
  *step->next = (Request){ step->verb, flags_new_for_step (step->verb, step->flags),
    g_ptr_array_new () };
  g_ptr_array_add (step->next->inputs, NULL);
  g_ptr_array_add (step->next->inputs, (gpointer) input);
  return step->next;
}

static gboolean
parse_as (Request *self, const Verb *verb, char **arguments, GError **error)
{
  Request *step = self;
  gboolean takes_flags = TRUE;

  *self = (Request){ verb, flags_new (verb), g_ptr_array_new () };
  while (*arguments != NULL) {
    char *argument = *arguments++;

    if (!takes_flags || argument[0] != '-' || argument[1] == '\0')
      g_ptr_array_add (self->inputs, argument);
    else if (g_str_equal (argument, "--"))
      takes_flags = FALSE;
    else if (!(argument[1] == '-' ? read_long_flag : read_short_flag) (
                 step, argument, &arguments, error))
      return FALSE;
    step = follow_then (step);
  }
  return TRUE;
}

/* Whether a line that starts with a verb is rather a join of a file of that name:
 * it is if only that reading has the right flags and number of inputs. */
static gboolean
joins_a_file (const Verb *verb, char **arguments)
{
  g_auto (Request) as_verb = { NULL };
  g_auto (Request) as_join = { NULL };

  return g_file_test (verb->word, G_FILE_TEST_EXISTS) &&
      !g_file_test (verb->word, G_FILE_TEST_IS_DIR) &&
      (!parse_as (&as_verb, verb, arguments + 1, NULL) ||
          as_verb.inputs->len < verb->min_inputs) &&
      parse_as (&as_join, verbs, arguments, NULL) &&
      as_join.inputs->len == verbs->min_inputs;
}

gboolean
request_parse (Request *self, char **arguments, GError **error)
{
  for (const Verb *verb = verbs; verb->word != NULL; verb++)
    if (g_strcmp0 (*arguments, verb->word) == 0 && !joins_a_file (verb, arguments))
      return parse_as (self, verb, arguments + 1, error);
  return parse_as (self, verbs, arguments, error) &&
      check_first_word (self, *arguments, error);
}

void
request_clear (Request *self)
{
  if (self->next != NULL)
    request_clear (self->next);
  g_clear_pointer (&self->next, g_free);
  g_clear_pointer (&self->flags, g_ptr_array_unref);
  g_clear_pointer (&self->inputs, g_ptr_array_unref);
}
