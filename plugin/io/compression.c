/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "io/compression.h"

#include "base/error.h"
#include "io/archive-decompressor.h"
#include "io/compressor.h"
#include "io/converter-stream.h"
#include "io/gzip-decompressor.h"
#include "io/xz-decompressor.h"
#include "io/zstd-decompressor.h"

/* The second magics are those of pzstd's output, and of empty files. A ZIP archive that
 * was to be split, and has one part, starts with a spanning mark. */
const GstRowCompressionInfo gst_row_compressions[] = {
  [GST_ROW_COMPRESSION_AUTO] = { "auto", .description = "From the content or the name" },
  [GST_ROW_COMPRESSION_NONE] = { "none", .description = "Not compressed" },
  [GST_ROW_COMPRESSION_GZIP] = { "gzip", ".gz", { GST_ROW_MAGIC ("\x1f\x8b") },
      .description = "GNU zip" },
  [GST_ROW_COMPRESSION_ZSTD] = { "zstd", ".zst",
      { GST_ROW_MAGIC ("\x28\xb5\x2f\xfd"), GST_ROW_MAGIC ("P*M\x18") },
      .description = "Zstandard" },
  [GST_ROW_COMPRESSION_ZIP] = { "zip", ".zip",
      { GST_ROW_MAGIC ("PK\3\4"), GST_ROW_MAGIC ("PK\5\6"),
          GST_ROW_MAGIC ("PK\7\10PK\3\4"), GST_ROW_MAGIC ("PK00PK\3\4") },
      TRUE, "A ZIP archive, for reading only" },
  [GST_ROW_COMPRESSION_XZ] = { "xz", ".xz", { GST_ROW_MAGIC ("\3757zXZ\0") }, TRUE,
      "XZ, for reading only" },
  [GST_ROW_COMPRESSION_BZIP2] = { "bzip2", ".bz2",
      { GST_ROW_MAGIC ("BZh#1AY&SY"), GST_ROW_MAGIC ("BZh#\x17rE8P\x90") }, TRUE,
      "Bzip2, for reading only" },
  { NULL },
};

GstRowCompression
gst_row_compression_find (GstRowPeeker *input, GCancellable *cancellable, GError **error)
{
  for (GstRowCompression i = 0; gst_row_compressions[i].nick != NULL; i++)
    for (guint j = 0; j < G_N_ELEMENTS (gst_row_compressions[i].magics); j++)
      if (gst_row_peeker_starts_with (
              input, gst_row_compressions[i].magics[j], cancellable, error))
        return i;
  return GST_ROW_COMPRESSION_NONE;
}

static void
explain_reading (const GstRowConversionFault *fault, GError **error)
{
  if (fault->cause->code == G_IO_ERROR_PARTIAL_INPUT)
    gst_row_set_error (error, INCOMPLETE,
        "{input:%s} is cut off: it ends before its %s data does.\nCopy or export it again.",
        fault->input, fault->subject);
  else if (fault->cause->code == G_IO_ERROR_NO_SPACE)
    gst_row_set_error (error, LIMIT,
        "{input:%s} needs %s of memory for its %s window.\n"
        "Raise {max-window-size}, or compress it with a smaller window.",
        fault->input, fault->cause->message, fault->subject);
  else
    gst_row_set_error (error, FORMAT,
        "{input:%s} is damaged, or is not %s data: %s.\n"
        "Copy or export it again. If it is not compressed, set {compression=none}.",
        fault->input, fault->subject, fault->cause->message);
}

GstRowReader *
gst_row_decompress (
    GstRowReader *input, GstRowCompression compression, guint64 max_window_size)
{
  if (compression == GST_ROW_COMPRESSION_GZIP)
    return gst_row_converting_reader_new (input,
        (GstRowConversion){ gst_row_gzip_decompressor_new (), "gzip", explain_reading });
  if (compression == GST_ROW_COMPRESSION_ZSTD)
    return gst_row_converting_reader_new (input,
        (GstRowConversion){
            gst_row_zstd_decompressor_new (max_window_size), "zstd", explain_reading });
  if (compression == GST_ROW_COMPRESSION_XZ)
    return gst_row_converting_reader_new (input,
        (GstRowConversion){
            gst_row_xz_decompressor_new (max_window_size), "xz", explain_reading });
  if (compression == GST_ROW_COMPRESSION_BZIP2)
    return gst_row_bzip2_reader_new (input);
  return input;
}

GstRowOutput *
gst_row_compress (GstRowOutput *input, GstRowCompression compression)
{
  if (compression == GST_ROW_COMPRESSION_GZIP)
    return gst_row_gzip_compressor_new (input);
  if (compression == GST_ROW_COMPRESSION_ZSTD)
    return gst_row_zstd_compressor_new (input);
  return input;
}
