/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The paths of the lists that a JSON document has, for advice on which to read. */
#pragma once

#include <glib.h>

typedef struct _GstRowJsonLists GstRowJsonLists;

GstRowJsonLists *gst_row_json_lists_new (void);
void gst_row_json_lists_free (GstRowJsonLists *self);
void gst_row_json_lists_reset (GstRowJsonLists *self);

/* @first is the byte that follows the list's bracket and any white space. */
void gst_row_json_lists_add (GstRowJsonLists *self, const char *path, char first);

/* How many bytes of the latest list have been read. It ranks the list. */
void gst_row_json_lists_set_size (GstRowJsonLists *self, guint64 size);

gboolean gst_row_json_lists_have_objects (const GstRowJsonLists *self);

/* Whether there is a list of objects, or there are lists and all are empty. */
gboolean gst_row_json_lists_may_hold_rows (const GstRowJsonLists *self);

/* As in `lists at "a", "b"`, or NULL if there is none. Those of objects come first,
 * and then the larger ones. */
char *gst_row_json_lists_describe (const GstRowJsonLists *self);

/* The first of those paths, safe for a terminal but without quotes, or PATH if several
 * are all empty. There must be one. */
char *gst_row_json_lists_suggest (const GstRowJsonLists *self);
