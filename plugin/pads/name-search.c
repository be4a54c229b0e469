/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "pads/name-search.h"

#include "row/schema.h"

static char *
normalize (const char *text)
{
  g_autofree char *loose = gst_row_loosen_name (text);
  GString *bare = g_string_new (loose);

  g_string_replace (bare, "`", "", 0);
  return g_string_free (bare, FALSE);
}

void
gst_row_name_search_add (GString *texts, GstElement *element, const char *property)
{
  g_autofree char *text = NULL, *normal = NULL;

  if (g_object_class_find_property (G_OBJECT_GET_CLASS (element), property) != NULL)
    g_object_get (element, property, &text, NULL);
  if (text == NULL)
    return;
  normal = normalize (text);
  g_string_append_printf (texts, "%s\n", normal);
}

gboolean
gst_row_name_search_find (const GString *texts, const char *name)
{
  g_autofree char *normal = normalize (name);

  return strstr (texts->str, normal) != NULL;
}
