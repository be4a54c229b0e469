/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A stream that reads its input on another thread. */
#pragma once

#include "stream/stream.h"

/* Has @input read ahead by its own means. Returns FALSE if it cannot. */
typedef gboolean (*GstRowReadAheadFunc) (GstRowStream *input);

/* Under bulk demand, reads a few batches of @input ahead on a thread of its own, unless
 * @start_own does better. An error is reported after the batches before it. Under a
 * smaller demand it only passes requests on. Takes @input. */
GstRowStream *gst_row_read_ahead_new (GstRowStream *input, GstRowReadAheadFunc start_own);
