/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The type of a column once an element has taken the place of a list in it. */
#pragma once

#include "row/schema.h"

/* A copy of @schema. The list is @column itself, or with @path that field of it. */
GstRowSchema *gst_row_schema_new_exploded (
    const GstRowSchema *schema, guint column, const char *path);
