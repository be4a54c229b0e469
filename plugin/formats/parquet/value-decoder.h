/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads a page's values, in any of the encodings. */
#pragma once

#include "formats/parquet/delta-decoder.h"
#include "formats/parquet/leaf-values.h"
#include "formats/parquet/rle-decoder.h"

/* The most bytes that a page may have, packed or not. */
#define GST_ROW_PARQUET_MAX_PAGE_SIZE ((gsize) 1 << 30)

typedef struct {
  guint n_values;
  gsize mean_size, max_size;
  /* Without them, indices are read as they are. */
  const GstRowParquetValues *values;
} GstRowParquetDictionary;

/* It starts as zeros. */
typedef struct {
  const GstRowParquetLeaf *leaf;
  const GstRowParquetDictionary *dictionary; /* NULL unless the page has indices */
  GstRowParquetEncoding encoding;
  const guint8 *at, *end;
  union {
    GstRowRleDecoder runs;
    struct {
      GstRowDeltaDecoder deltas, prefixes;
    };
    gsize stream_size; /* of BYTE_STREAM_SPLIT */
  };
  GByteArray *previous; /* the last value of DELTA_BYTE_ARRAY, or NULL */
} GstRowParquetDecoder;

/* Starts on bytes that lie in a block. @dictionary is that of the chunk, or NULL. */
gboolean gst_row_parquet_decoder_start (GstRowParquetDecoder *self,
    const GstRowParquetLeaf *leaf, GstRowParquetEncoding encoding,
    const GstRowParquetDictionary *dictionary, const guint8 *bytes, const guint8 *end,
    GError **error);
void gst_row_parquet_decoder_clear (GstRowParquetDecoder *self);

/* The bytes that a value takes, roughly, if the page has @n_entries. */
gsize gst_row_parquet_decoder_estimate (
    const GstRowParquetDecoder *self, guint n_entries);

/* From 1 to @count: fewer if that many values could take far more than the page does,
 * and more than @max_size. */
guint gst_row_parquet_decoder_limit (
    const GstRowParquetDecoder *self, guint count, gsize max_size);

/* Adds @count values to @out. */
gboolean gst_row_parquet_decoder_read (GstRowParquetDecoder *self, guint count,
    GstRowParquetValues *out, GstRowParquetScratch *scratch, GError **error);
