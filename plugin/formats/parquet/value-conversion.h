/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns Parquet's physical values into those of Arrow's types. */
#pragma once

#include "formats/parquet/leaf-values.h"

/* Replaces the data of @values. A boolean stays a byte. Fails on a value that the leaf's
 * type cannot hold. */
gboolean gst_row_parquet_convert_values (const GstRowParquetLeaf *leaf,
    GstRowParquetValues *values, GstRowParquetScratch *scratch, GError **error);
