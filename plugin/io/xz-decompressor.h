/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Decompresses xz, with any number of streams. */
#pragma once

#include <gio/gio.h>

/* Fails with G_IO_ERROR_NO_SPACE once the data has filled more than @max_window_size of
 * its window. */
GConverter *gst_row_xz_decompressor_new (guint64 max_window_size);
