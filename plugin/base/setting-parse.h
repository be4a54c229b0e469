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

/* Appends @name in backticks, as such a list and an expression take it. */
void gst_row_append_name (GString *list, const char *name);

/* The same for a list alone, with backticks only where it needs them. */
void gst_row_append_list_name (GString *list, const char *name);

typedef struct {
  char *name; /* NULL if the item is only a type */
  char *type;
} GstRowTypedName;

/* A list like total:number,day:date, as an array of GstRowTypedName. */
GArray *gst_row_parse_typed_names (
    const char *text, const char *property, GError **error);
