/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* For formats that are read from their end. */
#pragma once

#include "base/byte-stream.h"

/* A reader with the bytes of @input and read_at(). Unless @input has that, this reads it
 * to its end, into a temporary file. Of a remote file it fetches the last bytes, and
 * keeps them. Takes @input, also on a failure. Closing the result reports a file that has
 * changed meanwhile. */
GstRowReader *gst_row_whole_file_new (
    GstRowReader *input, const char *temp_dir, GCancellable *cancellable, GError **error);
