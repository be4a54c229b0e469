/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A number as an integer of 256 bits, scaled by a power of ten. */
#pragma once

#include "value/number-parse.h"

/* In two's complement, the lowest word first. */
typedef guint64 GstRowWide[4];

void gst_row_wide_negate (GstRowWide words);

/* Sets @words to @number times ten to the power of @scale. Returns FALSE unless that is
 * whole, and has at most @precision digits. */
gboolean gst_row_number_scale (
    const GstRowNumber *number, int precision, int scale, GstRowWide words);

/* The places of @number, which is @cell's. Trailing zeros count, so 1.50 stays 1.50. */
gint64 gst_row_number_count_places (const GstRowNumber *number, GstRowCell cell);
