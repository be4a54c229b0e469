/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* GConverters for zstd, like GZlibCompressor and GZlibDecompressor for gzip. */
#pragma once

#include <gio/gio.h>

GConverter *gst_row_zstd_compressor_new (void);

/* Returns G_CONVERTER_FINISHED at the end of each frame. */
GConverter *gst_row_zstd_decompressor_new (void);
