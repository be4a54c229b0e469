/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Floats of 2, 4 and 8 bytes, and their text. */
#pragma once

#include "base/cell.h"

double gst_row_arrow_float_load (const void *value, guint width);

/* Stores the nearest float of that width. */
void gst_row_arrow_float_store (double number, guint width, void *value);

/* Appends the fewest digits that read back as the same float of that width, laid out as
 * Python does: 1.0, 0.0001, 1e-05, 1e+16. @number is finite. */
void gst_row_arrow_float_write (double number, guint width, GstRowBlock **out);

/* Also reads NaN and Infinity. @cell is trimmed and has no escapes. */
gboolean gst_row_arrow_float_parse (
    GstRowCell cell, GstRowBlock **scratch, double *number);
