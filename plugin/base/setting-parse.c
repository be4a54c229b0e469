/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/setting-parse.h"

#include <string.h>

#include "base/error.h"

static gboolean
read_size (const char *text, guint64 *size)
{
  static const char units[] = "KMGT";
  char *rest;
  double number = g_ascii_strtod (text, &rest);
  const char *unit;

  rest += strspn (rest, " ");
  unit = *rest != '\0' ? strchr (units, g_ascii_toupper (*rest)) : NULL;
  if (unit != NULL) {
    number *= (double) (G_GUINT64_CONSTANT (1) << (10 * (unit - units + 1)));
    rest += g_ascii_tolower (rest[1]) == 'i' ? 2 : 1;
  }
  if (g_ascii_toupper (*rest) == 'B')
    rest++;
  if (*rest != '\0' || !(number >= 1 && number < 0x1p62))
    return FALSE;
  *size = (guint64) number;
  return TRUE;
}

gboolean
gst_row_parse_size (const char *text, const char *property, guint64 *size, GError **error)
{
  g_autofree char *quoted = NULL;

  if (text != NULL && read_size (text, size))
    return TRUE;
  quoted = gst_row_quote (text != NULL ? text : "", -1);
  return gst_row_fail (error, SETTINGS, "{%s=%s} is not a size.\nWrite one such as 256M.",
      property, quoted);
}

/* Each returns the end of the name at @text, or NULL if it is malformed. */

static const char *
read_quoted_name (const char *text, GString *name)
{
  for (text++; *text != '\0'; text++) {
    if (*text == '`' && *++text != '`')
      return text + strspn (text, " ");
    g_string_append_c (name, *text);
  }
  return NULL;
}

static const char *
read_bare_name (const char *text, GString *name)
{
  gsize span = strcspn (text, ","), length = span;

  while (length > 0 && text[length - 1] == ' ')
    length--;
  g_string_append_len (name, text, length);
  return length > 0 ? text + span : NULL;
}

GStrv
gst_row_parse_names (const char *text, const char *property, GError **error)
{
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  g_autofree char *quoted = NULL;

  for (const char *at = text;; at++) {
    g_autoptr (GString) name = g_string_new (NULL);

    at += strspn (at, " ");
    at = *at == '`' ? read_quoted_name (at, name) : read_bare_name (at, name);
    if (at == NULL || (*at != ',' && *at != '\0'))
      break;
    g_strv_builder_add (names, name->str);
    if (*at == '\0')
      return g_strv_builder_end (names);
  }

  quoted = gst_row_quote (text, -1);
  gst_row_set_error (error, SETTINGS,
      "{%s=%s} is not a list of names.\n"
      "Put commas between the names, and backticks around an odd one.",
      property, quoted);
  return NULL;
}

void
gst_row_append_name (GString *list, const char *name)
{
  g_autoptr (GString) escaped = g_string_new (name);

  g_string_replace (escaped, "`", "``", 0);
  g_string_append_printf (list, "`%s`", escaped->str);
}

void
gst_row_append_list_name (GString *list, const char *name)
{
  if (*name == '\0' || *name == ' ' || *name == '`' || g_str_has_suffix (name, " ") ||
      strchr (name, ',') != NULL)
    gst_row_append_name (list, name);
  else
    g_string_append (list, name);
}

/* An optional name and a colon, a type, and a comma or the end. Any text matches. */
#define TYPED_NAME "^(?:( *`(?:[^`]|``)*` *|[^,]*):)?([^,:]*)(,|$)"

static char *
parse_name (const char *text, const char *property, GError **error)
{
  g_auto (GStrv) names = gst_row_parse_names (text, property, error);

  return names != NULL ? g_strdup (names[0]) : NULL;
}

static void
clear_typed_name (gpointer item)
{
  g_free (((GstRowTypedName *) item)->name);
  g_free (((GstRowTypedName *) item)->type);
}

GArray *
gst_row_parse_typed_names (const char *text, const char *property, GError **error)
{
  g_autoptr (GRegex) regex = g_regex_new (TYPED_NAME, G_REGEX_RAW, 0, NULL);
  g_autoptr (GArray) items = g_array_new (FALSE, TRUE, sizeof (GstRowTypedName));

  g_array_set_clear_func (items, clear_typed_name);
  for (;;) {
    g_autoptr (GMatchInfo) match = NULL;
    g_auto (GStrv) parts = NULL;
    GstRowTypedName *item;

    g_regex_match (regex, text, 0, &match);
    parts = g_match_info_fetch_all (match);
    g_array_set_size (items, items->len + 1);
    item = &g_array_index (items, GstRowTypedName, items->len - 1);
    if ((item->type = parse_name (parts[2], property, error)) == NULL ||
        (*parts[1] != '\0' &&
            (item->name = parse_name (parts[1], property, error)) == NULL))
      return NULL;
    if (*parts[3] == '\0')
      return g_steal_pointer (&items);
    text += strlen (parts[0]);
  }
}
