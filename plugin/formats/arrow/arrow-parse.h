/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From a cell to one of Arrow's values. No cell has escapes. */
#pragma once

#include "formats/arrow/arrow-type.h"
#include "value/value-key.h"

/* For the kinds up to UUID. Writes the type's width to @value; a boolean takes a byte.
 * Returns FALSE if @type cannot hold the cell's value, and then sets @error only if it is
 * no such value at all, or has a zone that @type lacks. @cell is trimmed and not empty.
 * Without @column, a number with a comma is refused, since that could mark decimals or
 * thousands. */
gboolean gst_row_arrow_parse (const GstRowArrowType *type, GstRowCell cell,
    GstRowConvention *column, void *value, GError **error);

/* Sets @error to say that @type cannot hold @cell, unless it is set. Returns FALSE. */
gboolean gst_row_arrow_fail_to_fit (
    const GstRowArrowType *type, GstRowCell cell, GError **error);

/* A word for messages. */
const char *gst_row_arrow_type_get_name (const GstRowArrowType *type);

typedef struct {
  gint64 whole, fraction;
} GstRowArrowDigits;

/* Raises @most to the digits that a decimal needs, or a timestamp for its fraction. A
 * cell that is no such value changes nothing. @cell is trimmed and not empty. */
void gst_row_arrow_count_digits (GstRowCell cell, gboolean is_timestamp,
    GstRowConvention *column, GstRowArrowDigits *most);
