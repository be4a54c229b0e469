/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Encodes a column chunk, a page at a time. One thread uses it at a time. */
#pragma once

#include "formats/parquet/chunk-bounds.h"
#include "formats/parquet/dictionary-encoder.h"

/* A page as the file has it, in a list. Free it with g_free(). */
typedef struct _GstRowParquetStoredPage GstRowParquetStoredPage;
struct _GstRowParquetStoredPage {
  GstRowParquetStoredPage *next;
  gsize size;
  char bytes[];
};

/* A task's room to work in. */
typedef struct {
  GstRowBlock *numbers, *page, *compressed, *header;
} GstRowParquetPageScratch;

void gst_row_parquet_page_scratch_init (GstRowParquetPageScratch *self);
void gst_row_parquet_page_scratch_clear (GstRowParquetPageScratch *self);

typedef struct {
  GstRowParquetChunk chunk; /* its offsets count from its own start */
  GstRowParquetStoredPage *first_page, *last_page;

  /*< private >*/
  const GstRowParquetLeaf *leaf;
  GstRowParquetBounds bounds;
  GstRowParquetDictionaryEncoder dictionary;
  gboolean is_past_dictionary;
  guint n_pages;
} GstRowParquetChunkWriter;

void gst_row_parquet_chunk_writer_init (GstRowParquetChunkWriter *self,
    const GstRowParquetLeaf *leaf, GstRowParquetCodec codec);
void gst_row_parquet_chunk_writer_clear (GstRowParquetChunkWriter *self);

/* Adds one page with all of @strips. The whole chunk is likely to have @n_pages. */
void gst_row_parquet_chunk_writer_add_page (GstRowParquetChunkWriter *self,
    const GstRowParquetStrip *strips, guint n_strips, guint n_pages,
    GstRowParquetPageScratch *scratch);

/* Completes the pages and the statistics. */
void gst_row_parquet_chunk_writer_finish (
    GstRowParquetChunkWriter *self, GstRowParquetPageScratch *scratch);

/* The memory that it holds. */
gsize gst_row_parquet_chunk_writer_measure (const GstRowParquetChunkWriter *self);
