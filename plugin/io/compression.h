/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The table of compressions. */
#pragma once

#include "io/peeker.h"

typedef enum {
  GST_ROW_COMPRESSION_AUTO,
  GST_ROW_COMPRESSION_NONE,
  GST_ROW_COMPRESSION_GZIP,
  GST_ROW_COMPRESSION_ZSTD,
  GST_ROW_COMPRESSION_ZIP,
  GST_ROW_COMPRESSION_XZ,
  GST_ROW_COMPRESSION_BZIP2,
} GstRowCompression;

typedef struct {
  const char *nick; /* NULL ends the table */
  const char *suffix;
  GstRowMagic magics[4];
  gboolean is_read_only;
  const char *description;
} GstRowCompressionInfo;

/* By GstRowCompression. */
extern const GstRowCompressionInfo gst_row_compressions[];

/* The compression that @input starts like. NONE on an error too. */
GstRowCompression gst_row_compression_find (
    GstRowPeeker *input, GCancellable *cancellable, GError **error);

/* Both take @input, and return it if there is nothing to do. ZIP is for io/zip-reader.h.
 * @max_window_size limits the memory in which zstd keeps earlier output. */
GstRowReader *gst_row_decompress (
    GstRowReader *input, GstRowCompression compression, guint64 max_window_size);
GstRowOutput *gst_row_compress (GstRowOutput *input, GstRowCompression compression);
