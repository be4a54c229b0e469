/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The structures of a Parquet file's footer and page headers. The numbers are those of
 * parquet.thrift in apache/parquet-format. */
#pragma once

#include "base/block.h"

#define GST_ROW_PARQUET_MAGIC "PAR1"

typedef enum {
  GST_ROW_PARQUET_GROUP = -1,
  GST_ROW_PARQUET_BOOLEAN,
  GST_ROW_PARQUET_INT32,
  GST_ROW_PARQUET_INT64,
  GST_ROW_PARQUET_INT96,
  GST_ROW_PARQUET_FLOAT,
  GST_ROW_PARQUET_DOUBLE,
  GST_ROW_PARQUET_BYTE_ARRAY,
  GST_ROW_PARQUET_FIXED_LEN_BYTE_ARRAY,
} GstRowParquetType;

typedef enum {
  GST_ROW_PARQUET_PLAIN = 0,
  GST_ROW_PARQUET_PLAIN_DICTIONARY = 2,
  GST_ROW_PARQUET_RLE,
  GST_ROW_PARQUET_BIT_PACKED,
  GST_ROW_PARQUET_DELTA_BINARY_PACKED,
  GST_ROW_PARQUET_DELTA_LENGTH_BYTE_ARRAY,
  GST_ROW_PARQUET_DELTA_BYTE_ARRAY,
  GST_ROW_PARQUET_RLE_DICTIONARY,
  GST_ROW_PARQUET_BYTE_STREAM_SPLIT,
} GstRowParquetEncoding;

typedef enum {
  GST_ROW_PARQUET_UNCOMPRESSED,
  GST_ROW_PARQUET_SNAPPY,
  GST_ROW_PARQUET_GZIP,
  GST_ROW_PARQUET_LZO,
  GST_ROW_PARQUET_BROTLI,
  GST_ROW_PARQUET_LZ4,
  GST_ROW_PARQUET_ZSTD,
  GST_ROW_PARQUET_LZ4_RAW,
} GstRowParquetCodec;

typedef enum {
  GST_ROW_PARQUET_DATA_PAGE,
  GST_ROW_PARQUET_INDEX_PAGE,
  GST_ROW_PARQUET_DICTIONARY_PAGE,
  GST_ROW_PARQUET_DATA_PAGE_V2,
} GstRowParquetPageType;

typedef struct {
  GstRowParquetPageType type;
  guint32 size, compressed_size; /* without the header */
  gboolean has_crc;
  guint32 crc;
  guint32 n_values; /* with the nulls */
  GstRowParquetEncoding encoding;
  GstRowParquetEncoding repetition_encoding, definition_encoding; /* version 1 */
  /* Version 2. */
  guint32 n_nulls, n_rows;
  guint32 repetition_size, definition_size;
  gboolean is_compressed;
} GstRowParquetPageHeader;

/* Returns the header's size, or 0 if @size bytes end within it, or -1 on an error. */
gssize gst_row_parquet_page_header_read (
    GstRowParquetPageHeader *self, const char *bytes, gsize size, GError **error);
void gst_row_parquet_page_header_write (
    const GstRowParquetPageHeader *self, GstRowBlock **out);

/* A value in the plain encoding, without the length of a byte array. */
typedef struct {
  const char *bytes; /* NULL if there is none */
  guint32 size;
  gboolean is_exact; /* some row has it */
} GstRowParquetBound;

/* A column of a row group. */
typedef struct {
  GstRowParquetCodec codec;
  guint encodings; /* a bit for each */
  guint64 n_values;
  guint64 offset;                /* of its first page */
  guint64 data_offset;           /* for writing: of the first that is no dictionary */
  guint64 size, compressed_size; /* with the headers */
  gint64 n_nulls;                /* or -1 */
  GstRowParquetBound min, max;   /* only if they are in the order of the column's type */
} GstRowParquetChunk;

typedef struct {
  guint64 n_rows;
  GstRowParquetChunk *chunks; /* for writing: one for each leaf */
} GstRowParquetRowGroup;
