/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the text of a number says that its value does not. Cells are trimmed and have no
 * escapes. */
#pragma once

#include "base/cell.h"

/* Whether @cell is written as codes are, so that it cannot be had back from its value:
 * 00501, +4930123 or 12E3. */
gboolean gst_row_cell_is_code (GstRowCell cell);

/* The currency sign in @cell, which is empty if there is none. */
GstRowCell gst_row_cell_find_currency (GstRowCell cell);
