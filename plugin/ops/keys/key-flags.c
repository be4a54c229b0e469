/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/keys/key-flags.h"

#include "base/setting-parse.h"
#include "base/shell-word.h"

static const struct {
  const char *name;
  const char *readings[3];
} aspects[] = {
  [GST_ROW_ASPECT_DECIMAL_MARK] = { "decimal-mark", { NULL, "point", "comma" } },
  [GST_ROW_ASPECT_DATE_ORDER] = { "date-order", { NULL, "dmy", "mdy" } },
};

char *
gst_row_key_candidate_list_names (const GstRowKeyCandidate *self, GstRowSide side)
{
  GString *list = g_string_new (NULL);

  for (guint part = 0; part < self->sketches[side]->n_parts; part++)
    gst_row_append_list_name (g_string_append (list, part > 0 ? "," : ""),
        gst_row_key_candidate_get_column (self, side, part)->name);
  return g_string_free (list, FALSE);
}

/* Does nothing without a @value. One that looks like a flag has to be attached. */
static void
add_flag (GString *flags, const char *prefix, const char *name, const char *value)
{
  g_autofree char *word = value != NULL ? gst_row_quote_for_shell (value) : NULL;

  if (value != NULL)
    g_string_append_printf (
        flags, " --%s%s%c%s", prefix, name, *value == '-' ? '=' : ' ', word);
}

static void
add_sided_flags (GString *flags, const char *name, const char *left, const char *right)
{
  if (g_strcmp0 (left, right) == 0) {
    add_flag (flags, "", name, left);
  } else {
    add_flag (flags, "left-", name, left);
    add_flag (flags, "right-", name, right);
  }
}

/* Whether the left's names also find the right's columns. */
static gboolean
shares_names (const GstRowKeyCandidate *self)
{
  for (guint part = 0; self->sketches[1] != NULL && part < self->sketches[0]->n_parts;
       part++) {
    guint found = GST_ROW_NO_COLUMN;

    gst_row_schema_try_resolve (self->sketches[1]->survey->schema,
        gst_row_key_candidate_get_column (self, GST_ROW_LEFT, part)->name, "", &found,
        NULL);
    if (found != gst_row_key_candidate_get_index (self, GST_ROW_RIGHT, part))
      return FALSE;
  }
  return TRUE;
}

char *
gst_row_key_candidate_list_flags (const GstRowKeyCandidate *self)
{
  const GstRowKeySettings *settings = &self->settings;
  g_autofree char *left = gst_row_key_candidate_list_names (self, GST_ROW_LEFT);
  g_autofree char *right = gst_row_key_candidate_list_names (self, !shares_names (self));
  GString *flags = g_string_new (NULL);

  add_sided_flags (flags, "on", left, right);
  if (settings->has_types) {
    add_flag (flags, "", "key-type", gst_row_key_type_get_name (settings->types[0]));
    if (self->sketches[0]->n_parts > 1 && settings->types[1] != settings->types[0])
      g_string_append_printf (
          flags, ",%s", gst_row_key_type_get_name (settings->types[1]));
  }
  g_string_append (flags, settings->trim ? " --trim" : "");
  g_string_append (flags, settings->ignore_case ? " --ignore-case" : "");
  for (GstRowAspect i = 0; i < GST_ROW_N_ASPECTS; i++)
    add_sided_flags (flags, aspects[i].name,
        aspects[i].readings[settings->readings[0][i]],
        aspects[i].readings[settings->readings[1][i]]);
  return g_string_free (g_string_erase (flags, 0, 1), FALSE);
}
