/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What is decoded of one leaf for some rows, and the memory that it lies in. */
#pragma once

#include "base/error.h"
#include "formats/parquet/parquet-layout.h"

/* Memory that is freed all at once. It starts as zeros. */
typedef struct {
  GSList *blocks;
  gsize block_size; /* the least of a new block */
  gsize weight;
} GstRowParquetScratch;

/* Aligned for any value, and followed by GST_ROW_PADDING bytes that may be read. */
gpointer gst_row_parquet_scratch_alloc (GstRowParquetScratch *self, gsize size);
gpointer gst_row_parquet_scratch_alloc0 (GstRowParquetScratch *self, gsize size);
void gst_row_parquet_scratch_clear (GstRowParquetScratch *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstRowParquetScratch, gst_row_parquet_scratch_clear)

typedef struct {
  gpointer data;
  gsize size, capacity;
} GstRowParquetBuffer;

/* This many bytes after those that a buffer has just got may be overwritten. */
#define GST_ROW_PARQUET_SLACK 32

/* Adds @size bytes, for the caller to fill. May move the others. */
gpointer gst_row_parquet_buffer_extend (
    GstRowParquetBuffer *self, gsize size, GstRowParquetScratch *scratch);

/* An entry is a value, a null or an empty list. It starts as zeros. */
typedef struct {
  guint n_entries, n_values;
  /* A guint32 for each entry. Without them each is a row, or has a value. */
  GstRowParquetBuffer repetitions, definitions;
  /* As in the plain encoding, but a boolean is a byte, and byte arrays have n_values + 1
   * offsets of 32 bits instead of lengths. */
  GstRowParquetBuffer data, offsets;
  gboolean has_indices; /* instead, @data has a guint32 into a dictionary for each */
} GstRowParquetValues;

/* The bytes of one of the leaf's values in @data, or 0 for a BYTE_ARRAY. */
gsize gst_row_parquet_leaf_get_width (const GstRowParquetLeaf *self);

/* Sets the error for a damaged file. Returns FALSE. */
gboolean gst_row_parquet_fail_on_page (GError **error, const char *cause);
