/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "tools/plugins.h"

#include <dlfcn.h>
#include <stdlib.h>

#include "base/error.h"

#define MAIN_PLUGIN "libgstrowjoin.so"
#define SQL_PLUGIN "libgstrowjoinsql.so"

/* The plugins lie below libgstrow, both when installed and in the build folder. */
static char *
find_folder (void)
{
  g_autofree char *library = NULL, *parent = NULL, *built = NULL;
  Dl_info info;

  dladdr ((gpointer) gst_row_error_quark, &info);
  library = realpath (info.dli_fname, NULL);
  parent = g_path_get_dirname (library != NULL ? library : info.dli_fname);
  built = g_build_filename (parent, "elements", MAIN_PLUGIN, NULL);
  return g_file_test (built, G_FILE_TEST_EXISTS)
      ? g_path_get_dirname (built)
      : g_build_filename (parent, "gstreamer-1.0", NULL);
}

static gboolean
load (const char *name, GError **error)
{
  g_autofree char *folder = find_folder ();
  g_autofree char *path = g_build_filename (folder, name, NULL);
  g_autoptr (GError) cause = NULL;
  g_autoptr (GstPlugin) plugin = gst_plugin_load_file (path, &cause);

  return plugin != NULL ||
      gst_row_fail (error, FAILED, "cannot load %s: %s\nInstall rowjoin again.", path,
          cause != NULL ? cause->message : "it is no plugin");
}

gboolean
plugins_start (GError **error)
{
  g_setenv ("GST_REGISTRY_DISABLE", "yes", TRUE);
  return gst_init_check (NULL, NULL, error) && load (MAIN_PLUGIN, error);
}

gboolean
plugins_load_sql (GError **error)
{
  return load (SQL_PLUGIN, error);
}

char *
plugins_find_unlisted_folder (void)
{
  g_autofree char *folder = find_folder ();
  g_autofree char *path =
      g_strjoin (":", SYSTEM_PLUGINS_DIR, g_getenv ("GST_PLUGIN_PATH"), NULL);
  g_auto (GStrv) listed = g_strsplit (path, ":", -1);

  for (guint i = 0; listed[i] != NULL; i++) {
    g_autofree char *real = realpath (listed[i], NULL);

    if (g_strcmp0 (real, folder) == 0)
      return NULL;
  }
  return g_steal_pointer (&folder);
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
