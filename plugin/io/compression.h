/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* gzip and zstd. Both functions take @input, and return it if there is nothing to do. */
#pragma once

#include "io/peeker.h"

typedef enum {
  GST_ROW_COMPRESSION_AUTO,
  GST_ROW_COMPRESSION_NONE,
  GST_ROW_COMPRESSION_GZIP,
  GST_ROW_COMPRESSION_ZSTD,
} GstRowCompression;

typedef struct {
  const char *nick; /* NULL ends the table */
  const char *suffix;
  GstRowMagic magic;
} GstRowCompressionInfo;

/* By GstRowCompression. */
extern const GstRowCompressionInfo gst_row_compressions[];

/* @max_window_size limits the memory in which zstd keeps earlier output. */
GstRowReader *gst_row_decompress (
    GstRowReader *input, GstRowCompression compression, guint64 max_window_size);
GstRowOutput *gst_row_compress (GstRowOutput *input, GstRowCompression compression);
