/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* For validate in a hash join: the keys of the probe rows without a partner, which the
 * index cannot check. They are sorted, with their rows' numbers, to find a repeat. */
#pragma once

#include "ops/join/hash/line-map.h"
#include "ops/join/joiner.h"

typedef struct _GstRowUnmatchedKeys GstRowUnmatchedKeys;

/* @keyer is the probe side's, and outlives the result. */
GstRowUnmatchedKeys *gst_row_unmatched_keys_new (
    const GstRowKeyer *keyer, GstRowBudget budget);
void gst_row_unmatched_keys_free (GstRowUnmatchedKeys *self);

/* Adds the probe row with @number. */
gboolean gst_row_unmatched_keys_add (GstRowUnmatchedKeys *self,
    const GstRowRecord *record, guint64 number, GCancellable *cancellable,
    GError **error);

/* After the last row of @side: fails if a key repeats. */
gboolean gst_row_unmatched_keys_check (GstRowUnmatchedKeys *self, GstRowJoiner *joiner,
    GstRowSide side, const GstRowLineMap *lines, GError **error);
