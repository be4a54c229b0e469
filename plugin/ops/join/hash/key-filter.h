/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* For a probe side that is much smaller than the build side: its keys, so that only the
 * build rows which may have a partner are held. */
#pragma once

#include "ops/join/joiner.h"

/* A GstRowOwner. */
typedef struct _GstRowKeyFilter GstRowKeyFilter;

/* Reads the rest of @side, whose latest batch is @first, and gives it back to its input.
 * NULL if it has more than @max_rows or @budget bytes, or may wait. *@weight is what it
 * has taken.
 */
GstRowKeyFilter *gst_row_key_filter_read (GstRowJoiner *joiner, GstRowSide side,
    const GstRowBatch *first, guint64 max_rows, guint64 budget, guint64 *weight);

/* How many of the keys are surely not among its own. */
guint gst_row_key_filter_count_misses (
    const GstRowKeyFilter *self, const GstRowKeys *keys);

/* A stage that gives the result of @inner for the other rows. */
GstRowStage *gst_row_key_filter_wrap (GstRowKeyFilter *self, GstRowStage *inner);
