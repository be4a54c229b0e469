/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/show.h"

#include "base/count.h"
#include "base/error.h"
#include "io/location.h"
#include "tools/console.h"
#include "tools/run.h"
#include "tools/table.h"

#define LABEL_WIDTH 15
#define MAX_CHOICES 20

/* The fields of rowfilesrc's found, from the outside of a file inward. */
static const char *const facts[] = { "files", "partitions", "first-file", "members",
  "member", "compression", "format", "sheets", "hidden-sheets", "sheet", "encoding",
  "delimiter", "header-line", "hidden-columns", "hidden-row" };

typedef struct {
  Plan *plan;
  const Request *request;
  Node *source;
  Screen screen;
  guint n_shown; /* of the members and sheets, without an error */
} Show;

static const char *const *
get_list (const GstStructure *found, const char *field)
{
  const GValue *value = found != NULL ? gst_structure_get_value (found, field) : NULL;

  return value != NULL ? g_value_get_boxed (value) : NULL;
}

static void
draw_fact (Screen *screen, const char *name, const char *text)
{
  g_autofree char *label = g_strdelimit (g_strdup (name), "-", ' ');

  screen_add (screen, STYLE_DIM, label);
  g_string_append_printf (screen->text, "%*s", (int) (LABEL_WIDTH - strlen (label)), "");
  screen_add_paragraph (screen, STYLE_PLAIN, text, LABEL_WIDTH);
}

/* NULL if it goes without saying. */
static char *
describe_fact (const char *name, const GValue *value)
{
  g_autofree char *skipped = NULL;
  guint64 line;

  if (G_VALUE_HOLDS (value, G_TYPE_STRV))
    return *(GStrv) g_value_get_boxed (value) != NULL
        ? screen_spell_list (g_value_get_boxed (value))
        : NULL;
  if (g_str_equal (name, "delimiter"))
    return *g_value_get_string (value) == '\t'
        ? g_strdup ("tab")
        : gst_row_quote (g_value_get_string (value), -1);
  if (G_VALUE_HOLDS_STRING (value))
    return screen_spell (g_value_get_string (value), -1);
  line = g_value_get_uint64 (value);
  if (g_str_equal (name, "files"))
    return g_strdup_printf ("%" G_GUINT64_FORMAT, line);
  if (g_str_equal (name, "hidden-row"))
    return g_strdup_printf (
        "line %" G_GUINT64_FORMAT " is the first; all are read", line);
  skipped = gst_row_count_describe (line - 1, "line");
  return line > 1
      ? g_strdup_printf ("%" G_GUINT64_FORMAT ", after %s skipped", line, skipped)
      : NULL;
}

/* The title names the member or the sheet that was chosen. */
static gboolean
is_said (const char *fact, const GstStructure *outer)
{
  return gst_structure_has_field (outer, fact) ||
      g_str_equal (fact, gst_structure_has_field (outer, "sheets") ? "sheet" : "member");
}

/* Leaves out what was said of @outer, which may be NULL. */
static void
draw_found (const GstStructure *found, const GstStructure *outer, Screen *screen)
{
  for (guint i = 0; found != NULL && i < G_N_ELEMENTS (facts); i++) {
    const GValue *value = gst_structure_get_value (found, facts[i]);
    g_autofree char *text = value != NULL ? describe_fact (facts[i], value) : NULL;

    if (text != NULL && (outer == NULL || !is_said (facts[i], outer)))
      draw_fact (screen, facts[i], text);
  }
}

static gboolean
has_types (const GstRowSchema *schema)
{
  for (guint i = 0; i < schema->n_columns; i++)
    if (schema->columns[i].type != GST_ROW_COLUMN_TYPE_UNTYPED)
      return TRUE;
  return FALSE;
}

static void
draw_rows (const Sample *sample, Screen *screen)
{
  const GstRowSchema *schema = sample->schema;
  g_autoptr (Table) table = table_new (schema->n_columns + 1);
  g_autofree char *count =
      g_strdup_printf ("%u%s%s", schema->n_columns, has_types (schema) ? "" : ", untyped",
          schema->is_open ? "; later rows may bring more" : "");

  draw_fact (screen, "columns", count);
  table_align_right (table, 0);
  table_add (table, STYLE_PLAIN, g_strdup (""));
  for (guint i = 0; i < schema->n_columns; i++)
    table_add (table, STYLE_BOLD, screen_spell (schema->columns[i].name, -1));
  if (has_types (schema)) {
    table_add (table, STYLE_PLAIN, g_strdup (""));
    for (guint i = 0; i < schema->n_columns; i++)
      table_add (table, STYLE_DIM,
          g_strdup (gst_row_column_type_names[schema->columns[i].type]));
  }
  for (guint row = 0; row < sample->rows->len; row++) {
    table_add (table, STYLE_DIM, g_strdup_printf ("%u", row + 1));
    for (guint i = 0; i < schema->n_columns; i++)
      table_add_value (table, STYLE_PLAIN, sample_get (sample, row, i));
  }
  if (schema->n_columns > 0)
    table_draw (table, screen);
}

static void
draw_row_count (Show *self, guint64 n_rows)
{
  gint64 limit =
      g_ascii_strtoll (node_get (self->plan->steps->pdata[0], "limit"), NULL, 10);
  g_autofree char *count = gst_row_count_describe (n_rows, "row");
  g_autofree char *text = (gint64) n_rows == limit
      ? g_strdup_printf ("Stopped after %s; --limit shows more.", count)
      : g_strdup_printf ("%s in all.", count);

  screen_add_paragraph (&self->screen, STYLE_DIM, text, 0);
}

static void
draw_title (Show *self)
{
  g_autofree char *input = request_name_input (self->request, 0);
  g_autofree char *name = g_strjoin ("#", input, node_get (self->source, "member"), NULL);
  g_autofree char *escaped = screen_escape (name);
  g_autoptr (GString) title = g_string_new (escaped);

  g_string_replace (title, "\n", "\\n", 0);
  screen_add_paragraph (&self->screen, STYLE_BOLD, title->str, 0);
}

static void
draw (Show *self, const Outcome *outcome, const GstStructure *outer, gboolean is_whole)
{
  const char *const *columns = get_list (outcome->found, "columns");

  draw_title (self);
  draw_found (outcome->found, outer, &self->screen);
  if (outcome->sample->schema != NULL) {
    draw_rows (outcome->sample, &self->screen);
  } else if (columns != NULL && *columns != NULL) {
    g_autofree char *list = screen_spell_list (columns);

    draw_fact (&self->screen, "columns", list);
  }
  if (is_whole)
    draw_row_count (self, outcome->sample->n_rows);
}

static gboolean
has_anything (const Outcome *outcome)
{
  for (guint i = 0; outcome->found != NULL && i < G_N_ELEMENTS (facts); i++)
    if (gst_structure_has_field (outcome->found, facts[i]))
      return TRUE;
  return outcome->sample->schema != NULL;
}

static gboolean show_member (Show *self, const GstStructure *outer, GError **error);

/* One that cannot be read, such as a picture in an archive, does not stop the others. */
static gboolean
show_choices (Show *self, const GstStructure *found, GError **error)
{
  const char *const *choices = get_list (found, "choices");
  g_autofree char *within = g_strdup (node_get (self->source, "member"));
  guint most = gst_row_location_can_reopen (self->source->location) ? MAX_CHOICES : 0,
        i = 0;

  for (; choices[i] != NULL && i < most; i++) {
    g_autofree char *member = within != NULL ? g_strconcat (within, "#", choices[i], NULL)
                                             : g_strdup (choices[i]);

    node_set (self->source, "member", member);
    screen_add (&self->screen, STYLE_PLAIN, "\n");
    if (!screen_flush (&self->screen, error) || !show_member (self, found, error))
      return FALSE;
  }
  if (choices[i] == NULL)
    return self->n_shown > 0 || within != NULL ||
        gst_row_fail (error, FORMAT, "none of them can be read.");
  screen_add (&self->screen, STYLE_PLAIN, "\n");
  screen_add_paragraph (&self->screen, STYLE_DIM,
      i > 0 ? "To see one of the others, name it with --member."
            : "To see one, name it with --member.",
      0);
  return screen_flush (&self->screen, error);
}

/* @outer is what was found in the archive or workbook that this is a choice of, or NULL.
 */
static gboolean
show_member (Show *self, const GstStructure *outer, GError **error)
{
  g_auto (Outcome) outcome = { sample_new (G_MAXUINT) };
  g_autoptr (GError) failure = NULL;
  gboolean is_whole = run_plan (self->plan, self->request, &outcome, &failure);

  if (is_whole || outer != NULL || has_anything (&outcome))
    draw (self, &outcome, outer, is_whole);
  if (!screen_flush (&self->screen, error))
    return FALSE;
  self->n_shown += is_whole;
  if (is_whole)
    return TRUE;
  if (get_list (outcome.found, "choices") != NULL)
    return show_choices (self, outcome.found, error);
  if (outer != NULL)
    console_say ("%s", failure->message);
  else
    g_propagate_error (error, g_steal_pointer (&failure));
  return outer != NULL;
}

gboolean
show_run (Plan *plan, const Request *request, Outcome *outcome, GError **error)
{
  Show self = { plan, request, plan->sources->pdata[0] };
  gboolean is_done;

  screen_init (&self.screen);
  is_done = show_member (&self, NULL, error);
  screen_clear (&self.screen);
  return is_done;
}
