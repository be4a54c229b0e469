/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The parts of a JSON value in a cell. Nothing is allocated or copied, and the text may
 * be anything: it is checked as far as it is read. A part has the spelling that it would
 * have as a column of JSON Lines. */
#pragma once

#include "base/cell.h"

/* A way through the members of an object or the elements of an array. */
typedef struct {
  const char *at; /* NULL once the text has turned out not to be JSON */
  const char *end;
  char closer; /* ']' or '}', and 0 after the last part */
  guint depth;
} GstRowJsonWalk;

/* Returns FALSE unless @value, which has no escapes, starts with @opener: '[' or '{'. */
gboolean gst_row_json_walk_start (GstRowJsonWalk *self, GstRowCell value, char opener);

/* The next part. @name is set only in an object, and may be NULL. Returns FALSE after the
 * last, or at a fault. */
gboolean gst_row_json_walk_next (
    GstRowJsonWalk *self, GstRowCell *name, GstRowCell *value);

/* The field of @value, which has no escapes, that @path names, as "geo.lat" does. A
 * member's name may have dots itself, and the longest that leads to a field counts. The
 * field is absent if @value is no object or lacks it. Returns FALSE if @value starts as
 * an object, but is not JSON. */
gboolean gst_row_json_find_field (
    GstRowCell value, const char *path, gsize path_size, GstRowCell *field);
