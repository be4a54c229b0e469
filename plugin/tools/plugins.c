/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/plugins.h"

#include <stdlib.h>

#include "pads/own-plugins.h"

gboolean
plugins_start (GError **error)
{
  g_setenv ("GST_REGISTRY_DISABLE", "yes", TRUE);
  return gst_row_plugin_load (GST_ROW_PLUGIN_MAIN, error);
}

gboolean
plugins_load_sql (GError **error)
{
  return gst_row_plugin_load (GST_ROW_PLUGIN_SQL, error);
}

char *
plugins_find_unlisted_folder (void)
{
#ifdef BUNDLE_PREFIX
  return NULL; /* only the wheel's own GStreamer can load its plugins */
#else
  g_autofree char *folder = gst_row_plugin_find_folder ();
  g_autofree char *path =
      g_strjoin (":", SYSTEM_PLUGINS_DIR, g_getenv ("GST_PLUGIN_PATH"), NULL);
  g_auto (GStrv) listed = g_strsplit (path, ":", -1);

  for (guint i = 0; listed[i] != NULL; i++) {
    g_autofree char *real = realpath (listed[i], NULL);

    if (g_strcmp0 (real, folder) == 0)
      return NULL;
  }
  return g_steal_pointer (&folder);
#endif
}

GstElementClass *
find_element_class (const char *factory)
{
  g_autoptr (GstElementFactory) found = gst_element_factory_find (factory);

  return g_type_class_ref (gst_element_factory_get_element_type (found));
}

gboolean
element_has_pad (const char *factory, const char *template_name)
{
  return gst_element_class_get_pad_template (
             find_element_class (factory), template_name) != NULL;
}

gboolean
element_has_property (const char *factory, const char *property)
{
  return g_object_class_find_property (
             G_OBJECT_CLASS (find_element_class (factory)), property) != NULL;
}
