/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Floats of 2, 4 and 8 bytes. A double holds each of them exactly. */
#pragma once

#include "value/number-parse.h"

#define GST_ROW_HALF_BITS 11

double gst_row_float_load (const void *value, guint width);

/* The float of @width bytes that is nearest to @digits times ten to the @exponent. */
double gst_row_float_compose (guint64 digits, gint64 exponent, guint width);

/* Stores the nearest float, which stands for a fraction of up to 17 digits, as in any
 * program. Returns FALSE if a whole number or a longer one would lose a digit, or the
 * number is out of range. @is_negative is for zero. */
gboolean gst_row_float_store (
    const GstRowNumber *number, gboolean is_negative, guint width, void *value);
