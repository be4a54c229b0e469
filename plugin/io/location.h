/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An input's location, which may name a member, as in bundle.zip#orders.csv. */
#pragma once

#include <glib.h>

/* Whether @path is a descriptor's name, or exists and is no folder. */
gboolean gst_row_path_names_file (const char *path);

/* A descriptor's name does not count, whatever is behind it. */
gboolean gst_row_path_is_regular_file (const char *path);

/* The path or URL of the file. A path is all of @location, unless no file has that name
 * and one has the name before a "#". *@member, if given, points behind that "#", or is
 * NULL. */
char *gst_row_location_split (const char *location, const char **member);

/* Whether it is a regular file or a URL, which can be read more than once. */
gboolean gst_row_location_can_reopen (const char *location);

/* Fails if @location is a malformed URL or another URI. Taken for a path, it would be
 * shown with its password. */
gboolean gst_row_location_check (const char *location, GError **error);

/* The same for a comma-separated list. Call it before parsing the list, since a password
 * may hold a comma. */
gboolean gst_row_location_check_list (const char *list, GError **error);

/* Fails if @location is a URL. */
gboolean gst_row_location_check_output (const char *location, GError **error);
