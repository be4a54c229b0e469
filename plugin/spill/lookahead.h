/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A stream whose rows can be looked at before they are given. Past a few MiB they wait in
 * a temporary file, and lose their lines. */
#pragma once

#include "stream/stream.h"

/* Takes @input, which is flat. */
GstRowStream *gst_row_lookahead_new (GstRowStream *input, const char *temp_dir);

/* The batch after those that have been looked at, until the stream is first asked for
 * rows. NULL at the end and on an error, which the stream gives in their turn. */
GstRowBatch *gst_row_lookahead_peek (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable);
