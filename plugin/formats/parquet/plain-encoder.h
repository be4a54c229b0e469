/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* From Arrow's values of a fixed width to Parquet's. */
#pragma once

#include "formats/parquet/parquet-layout.h"

static inline gboolean
gst_row_parquet_get_bit (const void *bits, gsize index)
{
  return ((const guint8 *) bits)[index / 8] >> index % 8 & 1;
}

/* Whether Parquet's type can hold a value that is not null. Only an interval may not. */
gboolean gst_row_parquet_value_fits (
    const GstRowParquetNode *node, const ArrowArray *array, gsize slot);

/* Writes the values in @slots, or without these the array's first. A boolean takes a
 * byte. */
void gst_row_parquet_write_plain (const GstRowParquetLeaf *leaf, const ArrowArray *array,
    const guint32 *slots, gsize count, char *to);
