/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Cuts a file's rows into slices, each about enough for a batch. Where it cuts depends
 * only on the file and on what is needed of it, and so do the rows before an error. */
#pragma once

#include "formats/parquet/page-reader.h"

/* Some rows of the leaves that are needed, decoded. It needs no page. It starts as
 * zeros. */
typedef struct {
  guint64 first_row; /* from 0 */
  guint n_rows;
  GstRowParquetScratch scratch;
  GstRowParquetValues *values; /* for each of those leaves */
  GstRowArrowSlice *columns;   /* for each column; they hold their spellings */
  guint n_columns;
} GstRowParquetSlice;

/* Any thread may do this: gives the columns their arrays. */
gboolean gst_row_parquet_slice_assemble (
    GstRowParquetSlice *self, const GstRowParquetSource *source, GError **error);
void gst_row_parquet_slice_clear (GstRowParquetSlice *self);

/* One thread uses it at a time. */
typedef struct _GstRowParquetSliceReader GstRowParquetSliceReader;

GstRowParquetSliceReader *gst_row_parquet_slice_reader_new (
    const GstRowParquetSource *source);
void gst_row_parquet_slice_reader_free (GstRowParquetSliceReader *self);

/* Returns FALSE at the end, or on an error. */
gboolean gst_row_parquet_slice_reader_read (
    GstRowParquetSliceReader *self, GstRowParquetSlice *slice, GError **error);

/* A task's share of the pages that will soon be needed, for it to load and unref. All
 * that are loaded ahead weigh at most @max_weight. */
GSList *gst_row_parquet_slice_reader_look_ahead (
    GstRowParquetSliceReader *self, gsize max_weight);
