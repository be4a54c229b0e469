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
