/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A GConverter that inflates with ISA-L, which is several times as fast as zlib. */
#pragma once

#include <gio/gio.h>

/* Returns G_CONVERTER_FINISHED at the end of each member, and after zero bytes that
 * follow one. */
GConverter *gst_row_gzip_decompressor_new (void);
