/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "row/renames.h"

#include "base/error.h"
#include "base/setting-parse.h"

#define NAME "( *`(?:[^`]|``)*+` *|[^,:]*)"
#define ITEM "^" NAME ":" NAME "(,|$)"

static void
clear_rename (gpointer item)
{
  g_free (((GstRowRename *) item)->old_name);
  g_free (((GstRowRename *) item)->new_name);
}

static char *
parse_name (const char *text)
{
  g_auto (GStrv) names = gst_row_parse_names (text, "rename", NULL);

  return names != NULL ? g_strdup (names[0]) : NULL;
}

GArray *
gst_row_renames_parse (const char *text, GError **error)
{
  g_autoptr (GRegex) regex =
      g_regex_new (ITEM, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0, NULL);
  g_autoptr (GArray) items = g_array_new (FALSE, TRUE, sizeof (GstRowRename));
  g_autofree char *quoted = NULL;

  g_array_set_clear_func (items, clear_rename);
  for (const char *at = text;;) {
    g_autoptr (GMatchInfo) match = NULL;
    g_auto (GStrv) parts = NULL;
    GstRowRename item;

    if (!g_regex_match (regex, at, 0, &match))
      break;
    parts = g_match_info_fetch_all (match);
    item = (GstRowRename){ parse_name (parts[1]), parse_name (parts[2]) };
    g_array_append_val (items, item);
    if (item.old_name == NULL || item.new_name == NULL || *item.new_name == '\0' ||
        !g_utf8_validate (item.new_name, -1, NULL))
      break;
    if (*parts[3] == '\0')
      return g_steal_pointer (&items);
    at += strlen (parts[0]);
  }
  quoted = gst_row_quote (text, -1);
  gst_row_set_error (error, SETTINGS,
      "{rename=%s} is not a list of old and new names.\n"
      "Write it as in old:new,Id:id, with backticks around a name that has a colon or a comma.",
      quoted);
  return NULL;
}

/* Sets the new name of each column that gets one. */
static gboolean
find_names (const GArray *renames, const GstRowSchema *schema, const char *input,
    const char **names, GError **error)
{
  for (guint i = 0; i < renames->len; i++) {
    const GstRowRename *item = &g_array_index (renames, GstRowRename, i);
    g_autofree char *quoted = NULL;
    guint column;

    if (!gst_row_schema_try_resolve (schema, item->old_name, input, &column, error))
      return gst_row_error_prepend (error, "{rename}: ");
    if (column == GST_ROW_NO_COLUMN)
      continue;
    if (names[column] != NULL && !g_str_equal (names[column], item->new_name)) {
      quoted = gst_row_quote (schema->columns[column].name, -1);
      return gst_row_fail (error, COLUMN,
          "{rename} gives the column %s of {input:%s} two names.\nName it once.", quoted,
          input);
    }
    names[column] = item->new_name;
  }
  return TRUE;
}

static void
fail_on_clash (const char *one, const char *other, const char *name, const char *input,
    GError **error)
{
  g_autofree char *first = gst_row_quote (one, -1), *second = gst_row_quote (other, -1);
  g_autofree char *quoted = gst_row_quote (name, -1);

  gst_row_set_error (error, COLUMN,
      "{rename}: the columns %s and %s of {input:%s} would both be called %s.\n"
      "Give one of them another name.",
      first, second, input, quoted);
}

GstRowSchema *
gst_row_renames_apply (
    const GArray *renames, const GstRowSchema *schema, const char *input, GError **error)
{
  g_autofree const char **names = g_new0 (const char *, schema->n_columns + 1);
  g_autoptr (GstRowSchema) renamed = gst_row_schema_new (schema->is_open);

  if (!find_names (renames, schema, input, names, error))
    return NULL;
  renamed->may_be_title = schema->may_be_title;
  for (guint i = 0; i < schema->n_columns; i++) {
    GstRowColumn column = schema->columns[i];
    int taken;

    if (names[i] != NULL)
      column.name = names[i];
    if ((taken = gst_row_schema_find (renamed, column.name)) >= 0) {
      fail_on_clash (schema->columns[taken].name, schema->columns[i].name, column.name,
          input, error);
      return NULL;
    }
    gst_row_schema_add (renamed, column, NULL);
  }
  return g_steal_pointer (&renamed);
}
