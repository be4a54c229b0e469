/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What GZlibCompressor and GZlibDecompressor are for gzip. */
#pragma once

#include <gio/gio.h>

GConverter *gst_row_zstd_compressor_new (void);

/* Finishes with each frame. */
GConverter *gst_row_zstd_decompressor_new (void);
