/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "pads/own-plugins.h"

#include <dlfcn.h>
#include <gst/gst.h>
#include <stdlib.h>

#include "base/error.h"

static const char *const files[] = {
  [GST_ROW_PLUGIN_MAIN] = "libgstrowjoin.so",
  [GST_ROW_PLUGIN_SQL] = "libgstrowjoinsql.so",
};

/* The plugins lie below libgstrow, both when installed and in the build folder. */
char *
gst_row_plugin_find_folder (void)
{
  g_autofree char *library = NULL, *parent = NULL, *built = NULL;
  Dl_info info;

  dladdr (files, &info);
  library = realpath (info.dli_fname, NULL);
  parent = g_path_get_dirname (library != NULL ? library : info.dli_fname);
  built = g_build_filename (parent, "elements", files[GST_ROW_PLUGIN_MAIN], NULL);
  return g_file_test (built, G_FILE_TEST_EXISTS)
      ? g_path_get_dirname (built)
      : g_build_filename (parent, "gstreamer-1.0", NULL);
}

static gboolean
load_file (const char *name, GError **error)
{
  g_autofree char *folder = gst_row_plugin_find_folder ();
  g_autofree char *path = g_build_filename (folder, name, NULL);
  g_autoptr (GError) cause = NULL;
  g_autoptr (GstPlugin) plugin = gst_plugin_load_file (path, &cause);

  return plugin != NULL ||
      gst_row_fail (error, FAILED, "cannot load %s: %s\nInstall rowjoin again.", path,
          cause != NULL ? cause->message : "it is no plugin");
}

gboolean
gst_row_plugin_load (GstRowPlugin plugin, GError **error)
{
  static gboolean is_loaded[G_N_ELEMENTS (files)];
  static GMutex lock;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (!is_loaded[plugin])
    is_loaded[plugin] =
        gst_init_check (NULL, NULL, error) && load_file (files[plugin], error);
  return is_loaded[plugin];
}
