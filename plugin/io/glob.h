/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Matching paths with *, ?, [...] and **, one name at a time, alike in any locale. */
#pragma once

#include <glib.h>

#define GST_ROW_MAX_GLOB_DEPTH 62

/* A bit for each of the pattern's names that may come next, and one for its end. */
typedef guint64 GstRowGlobState;

/* Whether the first @size bytes of @text have a wildcard. */
gboolean gst_row_glob_has_wildcard (const char *text, gsize size);

/* The first "#" outside of brackets, or else the end. */
const char *gst_row_glob_find_end (const char *text);

/* @pattern is a list of names. Without any, it matches everything. */
GstRowGlobState gst_row_glob_start (const char *const *pattern);

/* The state after a file's or a folder's @name, or 0 if nothing there can match. All that
 * lies in a matching folder matches. Hidden names, such as _SUCCESS, match only a name of
 * the pattern that starts as they do. */
GstRowGlobState gst_row_glob_step (const char *const *pattern, GstRowGlobState state,
    const char *name, gboolean is_folder);
