/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A GConverter that reads zstd. */
#pragma once

#include <gio/gio.h>

/* Returns G_CONVERTER_FINISHED at the end of each frame. Fails with G_IO_ERROR_NO_SPACE,
 * whose message is the size needed, once it has filled more than @max_window_size of a
 * window. */
GConverter *gst_row_zstd_decompressor_new (guint64 max_window_size);
