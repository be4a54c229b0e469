/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "stream/stream.h"

/* Gives the flat @batches, which were read from @rest, again, and then what @rest still
 * has. All get the schema of the last. Takes @rest, and empties @batches. */
GstRowStream *gst_row_replay_new (GQueue *batches, GstRowStream *rest);

/* The same for some rows of one @batch, which it does not take. */
GstRowStream *gst_row_replay_rows (
    GstRowBatch *batch, guint start, guint n_rows, GstRowStream *rest);
