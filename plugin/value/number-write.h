/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writing binary numbers as text. */
#pragma once

#include "base/block.h"

/* @value divided by ten to the power of @scale, with that many places. */
void gst_row_scaled_write (__int128_t value, int scale, GstRowBlock **out);

/* The same for a signed integer of up to 32 bytes. */
void gst_row_wide_write (const guint8 *value, guint width, int scale, GstRowBlock **out);

/* The powers of ten that are written without an exponent: at least those below. */
typedef struct {
  int least, most;
} GstRowFloatStyle;

/* As in Python and DuckDB: 0.0001, 1e-05, 1e+16. */
#define GST_ROW_FLOAT_STYLE ((GstRowFloatStyle){ -4, 15 })

/* The fewest digits that read back as the same float of @width bytes, or else NaN,
 * Infinity or -Infinity. */
void gst_row_float_write (
    double value, guint width, GstRowFloatStyle style, GstRowBlock **out);
