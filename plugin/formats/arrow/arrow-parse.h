/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From a cell to one of Arrow's values. No cell has escapes. */
#pragma once

#include "base/cell.h"
#include "formats/arrow/arrow-type.h"

/* For the kinds up to UUID. Writes the type's width to @value; a boolean takes a byte.
 * Returns FALSE if @type cannot hold the cell's value. @cell is trimmed and not empty. */
gboolean gst_row_arrow_parse (
    const GstRowArrowType *type, GstRowCell cell, GstRowBlock **scratch, void *value);

/* Reads \x00ff into @bytes, which has room for the cell. Returns their number, or -1. */
gssize gst_row_arrow_parse_binary (GstRowCell cell, char *bytes);

typedef struct {
  gint64 whole, fraction;
} GstRowArrowDigits;

/* Raises @most to the digits that a decimal needs, or a timestamp for its fraction. A
 * cell that is no such value changes nothing. @cell is trimmed and not empty. */
void gst_row_arrow_count_digits (
    GstRowCell cell, gboolean is_timestamp, GstRowArrowDigits *most);
