/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Names, values and types in SQL. */
#include "db/backend.h"

static char *
take_name (const GMatchInfo *match, int group)
{
  g_autofree char *text = g_strstrip (g_match_info_fetch (match, group));
  GString *name;

  if (*text != '`')
    return *text != '\0' ? g_steal_pointer (&text) : NULL;
  name = g_string_new_len (text + 1, strlen (text) - 2);
  g_string_replace (name, "``", "`", 0);
  return g_string_free (name, FALSE);
}

GstRowDbTable *
gst_row_db_table_parse (const char *text, GError **error)
{
#define NAME " *(`(?:[^`]|``)++`|[^`. ][^.]*) *"
  g_autoptr (GRegex) form =
      g_regex_new ("^(?:" NAME "\\.)?" NAME "\\z", G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  g_autofree char *quoted = NULL;

  if (g_regex_match (form, text, 0, &match)) {
    g_autoptr (GstRowDbTable) self = g_new (GstRowDbTable, 1);

    *self = (GstRowDbTable){ take_name (match, 1), take_name (match, 2) };
    if (self->name != NULL)
      return g_steal_pointer (&self);
  }

  quoted = gst_row_quote (text, -1);
  gst_row_set_error (error, SETTINGS,
      "{table=%s} is not a table's name.\n"
      "Write name or schema.name, with backticks around a name that has a dot.",
      quoted);
  return NULL;
}

void
gst_row_db_table_free (GstRowDbTable *self)
{
  g_free (self->schema);
  g_free (self->name);
  g_free (self);
}

char *
gst_row_db_enclose (const char *string, char mark, const char *doubled)
{
  GString *out = g_string_append_c (g_string_new (NULL), mark);

  for (; *string != '\0'; string++) {
    if (strchr (doubled, *string) != NULL)
      g_string_append_c (out, *string);
    g_string_append_c (out, *string);
  }
  return g_string_free (g_string_append_c (out, mark), FALSE);
}

/* In one pass, since a column's name may have a $ too. */
char *
gst_row_db_fill_in (const char *sql, ...)
{
  g_auto (GStrv) pieces = g_regex_split_simple ("\\$([a-z]+)", sql, 0, 0);

  for (guint at = 1; at < g_strv_length (pieces); at += 2) {
    const char *name, *value;
    va_list pairs;

    va_start (pairs, sql);
    do {
      name = va_arg (pairs, const char *);
      value = va_arg (pairs, const char *);
    } while (!g_str_equal (name, pieces[at]));
    va_end (pairs);
    g_free (pieces[at]);
    pieces[at] = g_strdup_printf ("(%s)", value);
  }
  return g_strjoinv ("", pieces);
}

char *
gst_row_db_quote_standard_name (const char *name)
{
  return gst_row_db_enclose (name, '"', "\"");
}

char *
gst_row_db_quote_name (const GstRowDb *self, const char *name)
{
  return self->klass->dialect->quote_name (name);
}

char *
gst_row_db_quote_table (const GstRowDb *self, const GstRowDbTable *table)
{
  g_autofree char *name = gst_row_db_quote_name (self, table->name), *schema = NULL;

  if (table->schema == NULL)
    return g_steal_pointer (&name);
  schema = gst_row_db_quote_name (self, table->schema);
  return g_strconcat (schema, ".", name, NULL);
}

char *
gst_row_db_quote_text (const GstRowDb *self, const char *text)
{
  return self->klass->dialect->quote_text (text);
}

char *
gst_row_db_spell (const GstRowDb *self, const char *value, const GstRowColumn *column)
{
  return self->klass->dialect->spell (value, column);
}

char *
gst_row_db_list_names (const GstRowSchema *schema, char *(*quote) (const char *) )
{
  GString *list = g_string_new (NULL);

  for (guint i = 0; i < schema->n_columns; i++) {
    g_autofree char *name = quote (schema->columns[i].name);

    g_string_append_printf (list, "%s%s", i > 0 ? ", " : "", name);
  }
  return g_string_free (list, FALSE);
}

const char *
gst_row_db_get_native_type (const GstRowColumn *column, const char *prefix)
{
  return column->native_type != NULL && g_str_has_prefix (column->native_type, prefix)
      ? column->native_type + strlen (prefix)
      : NULL;
}

gboolean
gst_row_db_have_one_type (
    const GstRowDb *self, const GstRowColumn *one, const GstRowColumn *other)
{
  g_autofree char *first = self->klass->dialect->name_type (one);
  g_autofree char *second = self->klass->dialect->name_type (other);

  return g_str_equal (first, second);
}

char *
gst_row_db_name_decimal (const GstRowColumn *column)
{
  guint precision, scale;

  return gst_row_column_get_decimal_size (column, &precision, &scale)
      ? g_strdup_printf ("DECIMAL(%u,%u)", precision, scale)
      : NULL;
}
