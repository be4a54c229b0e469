/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Loads the plugins that were installed with this library, so that the command and Python
 * need no search path. */
#pragma once

#include <glib.h>

typedef enum {
  GST_ROW_PLUGIN_MAIN,
  GST_ROW_PLUGIN_SQL, /* loads the databases' client libraries */
} GstRowPlugin;

/* Starts GStreamer first, if need be. Calling it again is cheap, in any thread. */
gboolean gst_row_plugin_load (GstRowPlugin plugin, GError **error);

char *gst_row_plugin_find_folder (void);
