/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The property rename: a list like old:new,`a, b`:c. All its items apply at once, so two
 * columns can swap their names. */
#pragma once

#include "row/schema.h"

typedef struct {
  char *old_name;
  char *new_name;
} GstRowRename;

/* An array of GstRowRename. */
GArray *gst_row_renames_parse (const char *text, GError **error);

/* A copy of @schema with the new names. An old name that it lacks is passed over, and a
 * clash is an error. */
GstRowSchema *gst_row_renames_apply (
    const GArray *renames, const GstRowSchema *schema, const char *input, GError **error);
