/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The compression and the checksum of pages. Any thread may call these. */
#pragma once

#include "formats/parquet/parquet-metadata.h"

/* Fails if pages of @codec cannot be read, as when its library is missing. */
gboolean gst_row_parquet_codec_load (GstRowParquetCodec codec, GError **error);

/* For a @codec that is loaded. Returns FALSE unless @from gives exactly @to_size bytes.
 * Both sizes are at most G_MAXINT32. */
gboolean gst_row_parquet_decompress (
    GstRowParquetCodec codec, const char *from, gsize size, char *to, gsize to_size);

/* Appends to *@out. @codec is loaded, and is UNCOMPRESSED, SNAPPY or ZSTD. */
void gst_row_parquet_compress (
    GstRowParquetCodec codec, const char *from, gsize size, GstRowBlock **out);

/* The CRC-32 of a page as it is stored, without its header. */
guint32 gst_row_parquet_crc (const char *bytes, gsize size);
