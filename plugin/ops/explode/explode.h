/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A row for each element of a list. The element takes the list's place, and a row without
 * elements is kept. */
#pragma once

#include "stream/stream.h"

typedef struct {
  /* @error says that the input has no list @name. Returns TRUE, and clears the error, if
   * another input may have it. */
  gboolean (*allows) (gpointer data, const char *name, GError **error);
  gpointer data;
} GstRowLackPolicy;

/* Takes @input. Each of @names is a column, or a field as in orders.items, and applies to
 * the rows that the one before it gives. Lists on the way to a field are exploded too. */
GstRowStream *gst_row_explode_new (
    GstRowStream *input, const char *const *names, GstRowLackPolicy policy);

/* The column whose name is the longest start of @name, or GST_ROW_NO_COLUMN. *@size is
 * the size of that start. */
gboolean gst_row_explode_find_column (const GstRowSchema *schema, const char *name,
    const char *input, guint *column, gsize *size, GError **error);

/* Whether exploding one of @names may change the column @column. */
gboolean gst_row_explode_may_change (const char *const *names, const char *column);
