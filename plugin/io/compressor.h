/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Compressing output on the pool. It is cut into chunks of one size, so the bytes do not
 * depend on the number of threads. Both functions take @input. */
#pragma once

#include "base/byte-stream.h"

/* Writes a single member, since some readers stop after the first. */
GstRowOutput *gst_row_gzip_compressor_new (GstRowOutput *input);

/* Writes a frame for each chunk. */
GstRowOutput *gst_row_zstd_compressor_new (GstRowOutput *input);
