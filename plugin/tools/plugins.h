/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Starts GStreamer with nothing but rowjoin's own plugins, so that no registry is
 * scanned. */
#pragma once

#include <gst/gst.h>

/* Also loads the main plugin, but not the SQL plugin. */
gboolean plugins_start (GError **error);
gboolean plugins_load_sql (GError **error);

/* The plugins' folder, or NULL if gst-launch-1.0 looks there anyway. */
char *plugins_find_unlisted_folder (void);

/* The class of an element of the main plugin. The class stays referenced. */
GstElementClass *find_element_class (const char *factory);
gboolean element_has_pad (const char *factory, const char *template_name);
gboolean element_has_property (const char *factory, const char *property);
