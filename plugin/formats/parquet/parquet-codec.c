/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/parquet/parquet-codec.h"

#include <brotli/decode.h>
#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <lz4.h>
#include <snappy-c.h>
#include <zstd.h>

#include "base/error.h"
#include "base/library.h"

#define HADOOP_HEADER_SIZE 8

/* Snappy is opened at run time, since it brings the C++ library, which would add a tenth
 * to the memory of a merge join. */
typedef struct {
  __typeof__ (snappy_compress) *compress;
  __typeof__ (snappy_max_compressed_length) *max_compressed_length;
  __typeof__ (snappy_uncompress) *uncompress;
} Snappy;

static Snappy snappy;

static gboolean
load_snappy (GError **error)
{
  static const GstRowSymbol symbols[] = {
    { "snappy_compress", offsetof (Snappy, compress) },
    { "snappy_max_compressed_length", offsetof (Snappy, max_compressed_length) },
    { "snappy_uncompress", offsetof (Snappy, uncompress) },
    { NULL },
  };
  static GModule *module;

  return gst_row_library_require (
      &module, "libsnappy.so.1", "Snappy", "libsnappy1v5", symbols, &snappy, error);
}

gboolean
gst_row_parquet_codec_load (GstRowParquetCodec codec, GError **error)
{
  if (codec == GST_ROW_PARQUET_LZO || (guint) codec > GST_ROW_PARQUET_LZ4_RAW)
    return gst_row_fail (error, FORMAT,
        "it is compressed with %s, which cannot be read.\n"
        "Export it with Snappy or zstd.",
        codec == GST_ROW_PARQUET_LZO ? "LZO" : "an unknown codec");
  return codec != GST_ROW_PARQUET_SNAPPY || load_snappy (error);
}

static gboolean
decompress_gzip (const char *from, gsize size, char *to, gsize to_size)
{
  g_autofree struct inflate_state *state = g_new (struct inflate_state, 1);

  while (size > 0) {
    isal_inflate_init (state);
    state->crc_flag = ISAL_GZIP;
    state->next_in = (guint8 *) from;
    state->avail_in = size;
    state->next_out = (guint8 *) to;
    state->avail_out = to_size;
    if (isal_inflate (state) != ISAL_DECOMP_OK ||
        state->block_state != ISAL_BLOCK_FINISH || state->avail_in >= size)
      return FALSE;
    from += size - state->avail_in;
    size = state->avail_in;
    to += to_size - state->avail_out;
    to_size = state->avail_out;
  }
  return to_size == 0;
}

static gboolean
decompress_lz4 (const char *from, gsize size, char *to, gsize to_size)
{
  return LZ4_decompress_safe (from, to, (int) size, (int) to_size) == (int) to_size;
}

/* Each block follows its two sizes, big-endian. */
static gboolean
decompress_hadoop_lz4 (const char *from, gsize size, char *to, gsize to_size)
{
  while (size >= HADOOP_HEADER_SIZE) {
    guint32 sizes[2];
    gsize plain, packed;

    memcpy (sizes, from, sizeof sizes);
    plain = GUINT32_FROM_BE (sizes[0]);
    packed = GUINT32_FROM_BE (sizes[1]);
    from += HADOOP_HEADER_SIZE;
    size -= HADOOP_HEADER_SIZE;
    if (packed > size || plain > to_size || !decompress_lz4 (from, packed, to, plain))
      return FALSE;
    from += packed;
    size -= packed;
    to += plain;
    to_size -= plain;
  }
  return size == 0 && to_size == 0;
}

gboolean
gst_row_parquet_decompress (
    GstRowParquetCodec codec, const char *from, gsize size, char *to, gsize to_size)
{
  size_t done = to_size;

  if (size == 0)
    return to_size == 0;
  switch (codec) {
    case GST_ROW_PARQUET_SNAPPY:
      return snappy.uncompress (from, size, to, &done) == SNAPPY_OK && done == to_size;
    case GST_ROW_PARQUET_GZIP:
      return decompress_gzip (from, size, to, to_size);
    case GST_ROW_PARQUET_BROTLI:
      return BrotliDecoderDecompress (size, (const guint8 *) from, &done,
                 (guint8 *) to) == BROTLI_DECODER_RESULT_SUCCESS &&
          done == to_size;
    case GST_ROW_PARQUET_LZ4:
      return decompress_hadoop_lz4 (from, size, to, to_size) ||
          decompress_lz4 (from, size, to, to_size);
    case GST_ROW_PARQUET_ZSTD:
      return ZSTD_decompress (to, to_size, from, size) == to_size;
    case GST_ROW_PARQUET_LZ4_RAW:
      return decompress_lz4 (from, size, to, to_size);
    default:
      memcpy (to, from, MIN (size, to_size));
      return size == to_size;
  }
}

void
gst_row_parquet_compress (
    GstRowParquetCodec codec, const char *from, gsize size, GstRowBlock **out)
{
  size_t room;

  if (codec == GST_ROW_PARQUET_SNAPPY) {
    room = snappy.max_compressed_length (size);
    snappy.compress (from, size, gst_row_block_reserve (out, room), &room);
  } else if (codec == GST_ROW_PARQUET_ZSTD) {
    room = ZSTD_compressBound (size);
    room = ZSTD_compress (
        gst_row_block_reserve (out, room), room, from, size, ZSTD_CLEVEL_DEFAULT);
    /* With this much room only an allocation can fail. */
    if (ZSTD_isError (room))
      g_error ("zstd failed: %s", ZSTD_getErrorName (room));
  } else {
    room = size;
    memcpy (gst_row_block_reserve (out, room), from, size);
  }
  (*out)->size += room;
}

guint32
gst_row_parquet_crc (const char *bytes, gsize size)
{
  return crc32_gzip_refl (0, (const guint8 *) bytes, size);
}
