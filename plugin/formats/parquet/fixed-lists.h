/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* pyarrow refuses a file in which a list of a fixed size is null, as after a left join.
 */
#pragma once

#include "formats/parquet/slab.h"

/* The definition levels at which a leaf in a list has lacked a value, a bit for each. */
typedef struct {
  guint64 words[4];
} GstRowParquetLevelSet;

void gst_row_parquet_level_set_add (
    GstRowParquetLevelSet *self, const GstRowParquetStrip *strip);

/* Declares each such list with a null as a plain one. @levels has a set for each leaf. */
void gst_row_parquet_loosen_fixed_lists (
    const GstRowParquetLayout *layout, const GstRowParquetLevelSet *levels);
