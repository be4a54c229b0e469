/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What only old or unusual writers put in a page. */
#include "formats/parquet/parquet-codec.h"
#include "formats/parquet/rle-decoder.h"

#define BYTES(text) text, sizeof (text) - 1
#define GZIP_ABC \
  "\x1f\x8b\x08\0\0\0\0\0\0\x03\x4b\x4c\x4a\x06\0\xc2\x41\x24\x35\x03\0\0\0"
#define HADOOP_ABC "\0\0\0\3\0\0\0\4\060abc"

typedef struct {
  const char *path;
  GstRowParquetCodec codec;
  const char *bytes;
  gsize size;
} Case;

static const Case cases[] = {
  { "/codec/gzip-members", GST_ROW_PARQUET_GZIP, BYTES (GZIP_ABC GZIP_ABC) },
  { "/codec/lz4-hadoop", GST_ROW_PARQUET_LZ4, BYTES (HADOOP_ABC HADOOP_ABC) },
  { "/codec/lz4-unframed", GST_ROW_PARQUET_LZ4, BYTES ("\140abcabc") },
};

static void
test_codec (gconstpointer data)
{
  const Case *test = data;
  char out[8];

  g_assert_true (
      gst_row_parquet_decompress (test->codec, test->bytes, test->size, out, 6));
  g_assert_cmpmem (out, 6, "abcabc", 6);
  g_assert_false (
      gst_row_parquet_decompress (test->codec, test->bytes, test->size, out, 5));
  g_assert_false (
      gst_row_parquet_decompress (test->codec, test->bytes, test->size, out, 7));
  g_assert_false (
      gst_row_parquet_decompress (test->codec, test->bytes, test->size - 1, out, 6));
}

/* The specification's example. */
static void
test_bit_packed (void)
{
  static const guint8 bytes[GST_ROW_PADDING] = { 0x05, 0x39, 0x77 };
  static const guint32 expected[] = { 0, 1, 2, 3, 4, 5, 6, 7 };
  guint32 levels[G_N_ELEMENTS (expected)];
  GstRowRleDecoder decoder;

  gst_row_rle_decoder_init_packed (&decoder, bytes, 3, 3, TRUE);
  g_assert_true (gst_row_rle_decoder_read (&decoder, levels, G_N_ELEMENTS (levels), 7));
  g_assert_cmpmem (levels, sizeof levels, expected, sizeof expected);
  g_assert_false (gst_row_rle_decoder_read (&decoder, levels, 1, 7));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    g_test_add_data_func (cases[i].path, &cases[i], test_codec);
  g_test_add_func ("/levels/bit-packed", test_bit_packed);
  return g_test_run ();
}
