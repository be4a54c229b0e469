/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns a stream's rows into slabs, as a stage of whoever makes the batches. */
#pragma once

#include "formats/format.h"
#include "formats/parquet/slab.h"

typedef struct _GstRowParquetSlabs GstRowParquetSlabs;

/* Takes @rows, also on a failure. */
GstRowParquetSlabs *gst_row_parquet_slabs_new (
    GstRowStream *rows, const GstRowWriteOptions *options, GError **error);
void gst_row_parquet_slabs_close (GstRowParquetSlabs *self);
void gst_row_parquet_slabs_free (GstRowParquetSlabs *self);

/* Reads the first rows, which settle the columns. The layout lasts as long as @self. */
const GstRowParquetLayout *gst_row_parquet_slabs_start (
    GstRowParquetSlabs *self, GCancellable *cancellable, GError **error);

/* NULL at the end, or on a failure. A slab has few rows past @max_size. */
GstRowParquetSlab *gst_row_parquet_slabs_next (
    GstRowParquetSlabs *self, gsize max_size, GCancellable *cancellable, GError **error);
