/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The types of a file's columns: those that they came with, or else what their first rows
 * tell. */
#pragma once

#include "formats/parquet/parquet-layout.h"
#include "row/batch.h"

typedef struct _GstRowParquetSample GstRowParquetSample;

GstRowParquetSample *gst_row_parquet_sample_new (const GstRowSchema *schema);
void gst_row_parquet_sample_free (GstRowParquetSample *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowParquetSample, gst_row_parquet_sample_free)

/* Shows it the next rows, and returns whether it wants more. */
gboolean gst_row_parquet_sample_add (
    GstRowParquetSample *self, const GstRowBatch *batch, GstRowConvention *conventions);

GstRowParquetLayout *gst_row_parquet_sample_make_layout (
    GstRowParquetSample *self, GError **error);
