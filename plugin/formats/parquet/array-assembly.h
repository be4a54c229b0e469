/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes Arrow's arrays of the leaves' levels and values. The arrays lie in @scratch, need
 * no release, and use up the values. */
#pragma once

#include "formats/parquet/leaf-values.h"

/* @leaves and @values start at the first leaf of @column. */
const ArrowArray *gst_row_parquet_assemble (const GstRowParquetNode *column,
    const GstRowParquetLeaf *leaves, GstRowParquetValues *values,
    GstRowParquetScratch *scratch, GError **error);

/* A signed 64-bit array of @count numbers from @first on. */
const ArrowArray *gst_row_parquet_make_range (
    guint64 first, guint64 step, guint count, GstRowParquetScratch *scratch);
