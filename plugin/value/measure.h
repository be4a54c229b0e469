/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A measure: the key of a number, timestamp or duration, of at most 16 bytes, as one
 * integer. Measures order as their values do, and their distances are exact. */
#pragma once

#include <glib.h>

typedef __uint128_t GstRowMeasure;

#define GST_ROW_MEASURE_MAX (~(GstRowMeasure) 0)
#define GST_ROW_MEASURE_DIGITS 29

/* The distance from @low up to @high. */
typedef struct {
  GstRowMeasure low, high;
  gboolean is_timestamp; /* the distance is then in seconds */
} GstRowDistance;

/* The measure of the number 0. */
#define GST_ROW_MEASURE_ZERO ((GstRowMeasure) 0x80 << 120)

/* The value in units of GST_ROW_FIXED_ONE. Returns FALSE unless that is exact, and leaves
 * room for a difference. */
gboolean gst_row_measure_to_fixed (
    GstRowMeasure bits, gboolean is_timestamp, __int128_t *value);

/* Whether @a is at most @b. */
gboolean gst_row_distance_is_within (const GstRowDistance *a, const GstRowDistance *b);
