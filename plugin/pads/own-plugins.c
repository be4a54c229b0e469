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

#ifdef BUNDLE_PREFIX
/* The wheel's GStreamer can load no plugin of the system's. The variables are put back,
 * since they are meant for the system's GStreamer, which may be in this process too. */
static gboolean
start_gstreamer (GError **error)
{
  static const char *const names[] = { "GST_PLUGIN_LOADING_WHITELIST",
    "GST_REGISTRY_DISABLE", "GST_TRACERS" };
  g_auto (GStrv) before = NULL;
  gboolean is_started;

  if (gst_is_initialized ())
    return TRUE;
  before = g_get_environ ();
  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    g_unsetenv (names[i]);
  g_setenv ("GST_REGISTRY_DISABLE", "yes", TRUE);
  is_started = gst_init_check (NULL, NULL, error);
  g_unsetenv ("GST_REGISTRY_DISABLE");
  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    if (g_environ_getenv (before, names[i]) != NULL)
      g_setenv (names[i], g_environ_getenv (before, names[i]), TRUE);
  return is_started;
}
#else
static gboolean
start_gstreamer (GError **error)
{
  return gst_init_check (NULL, NULL, error);
}
#endif

gboolean
gst_row_plugin_load (GstRowPlugin plugin, GError **error)
{
  static gboolean is_loaded[G_N_ELEMENTS (files)];
  static GMutex lock;
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);

  if (!is_loaded[plugin])
    is_loaded[plugin] = start_gstreamer (error) && load_file (files[plugin], error);
  return is_loaded[plugin];
}
