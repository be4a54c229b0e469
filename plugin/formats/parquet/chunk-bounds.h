/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The least and the greatest value of a column chunk. Readers skip rows by them, so where
 * these disagree on the order, there are none. */
#pragma once

#include "formats/parquet/slab.h"

/* A longer byte array is shortened. */
#define GST_ROW_PARQUET_MAX_BOUND_SIZE 64

typedef struct {
  /*< private >*/
  guint8 order;
  guint8 width;
  guint8 has_values;
  guint8 sizes[2];
  gint64 keys[2]; /* numbers in the values' order; of bytes, their first eight */
  guint8 bytes[2][GST_ROW_PARQUET_MAX_BOUND_SIZE + 1];
} GstRowParquetBounds;

void gst_row_parquet_bounds_init (
    GstRowParquetBounds *self, const GstRowParquetLeaf *leaf);
void gst_row_parquet_bounds_add (
    GstRowParquetBounds *self, const GstRowParquetRun *values);

/* Sets those of @chunk, which point into @self. */
void gst_row_parquet_bounds_finish (GstRowParquetBounds *self, GstRowParquetChunk *chunk);
