/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading the properties that are written as text. Errors name @property. */
#pragma once

#include <glib.h>

/* A number of bytes, at least 1, with an optional K, M, G or T for a power of 1024. */
gboolean gst_row_parse_size (
    const char *text, const char *property, guint64 *size, GError **error);

/* One or more names with commas between them. Spaces around a name do not count.
 * Backticks quote a name, and a backtick within them is doubled. */
GStrv gst_row_parse_names (const char *text, const char *property, GError **error);
