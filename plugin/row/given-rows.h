/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Checks on the columns and cells that an application gives. */
#pragma once

#include "row/batch.h"

/* Fails unless @text, which may have NUL bytes and needs no padding, is UTF-8. */
gboolean gst_row_given_check_text (const char *text, gsize size, GError **error);

/* Adds the cell's size to that of its row, and fails past the limit. */
gboolean gst_row_given_add_size (gsize *row_size, GstRowCell cell, GError **error);

/* Fails if both have a type, and these differ. */
gboolean gst_row_given_check_type (
    const GstRowColumn *known, const GstRowColumn *given, GError **error);

/* Whether a stream may go on with @schema after a batch with @before. */
gboolean gst_row_given_may_follow (
    const GstRowSchema *schema, const GstRowSchema *before);

/* A size past 32 bits stays past the limit on a row. */
static inline GstRowCell
gst_row_given_cell (const char *text, gsize size)
{
  return (GstRowCell){ size > 0 ? text : gst_row_no_bytes, MIN (size, G_MAXUINT32),
    GST_ROW_SPELLING_TEXT };
}
