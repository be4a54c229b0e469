/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writes the encodings that pack numbers into bits. */
#pragma once

#include "base/block.h"

/* The differences of a DELTA_BINARY_PACKED page may take this many bits. */
#define GST_ROW_PARQUET_MAX_DELTA_BITS 56

/* These append to *@out. @values lie in a block, whose padding they overwrite. */

/* PLAIN booleans. */
void gst_row_parquet_write_bits (guint16 *values, gsize count, GstRowBlock **out);

/* The hybrid of run lengths and bit packing, without a length or a width before it. */
void gst_row_parquet_write_hybrid (
    guint16 *values, gsize count, guint width, GstRowBlock **out);

/* The same, for @count times one @value. */
void gst_row_parquet_write_repeat (
    guint16 value, gsize count, guint width, GstRowBlock **out);

/* DELTA_BINARY_PACKED, for at least one value. */
void gst_row_parquet_write_deltas (const gint64 *values, gsize count, GstRowBlock **out);
