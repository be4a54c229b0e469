/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A hash join whose build side does not fit in memory:
 *
 * 1. The build rows are split into partitions by their keys' hash.
 * 2. The probe rows go to a log in their order, and their keys to the same partitions.
 * 3. Each partition is joined in memory, which gives the partners of its keys in their
 * order.
 * 4. The log is read back, and each row takes the next partners from its partition.
 *
 * A kind of index that decides always comes this way, with files that start in memory,
 * and takes step 3 itself.
 *
 * What comes out is counted like the pairs of a join in memory, and so is the same.
 */
#pragma once

#include "ops/join/hash/line-map.h"
#include "ops/join/spill/partition-join.h"

typedef struct _GstRowSpilledJoin GstRowSpilledJoin;

/* @expected_size is what an index of all build rows may take, or 0. @columns are as for
 * gst_row_packer_new(). @search outlives the result. */
GstRowSpilledJoin *gst_row_spilled_join_new (GstRowJoiner *joiner, GstRowSide build,
    const GstRowSearch *search, guint64 expected_size, GArray *columns);
void gst_row_spilled_join_free (GstRowSpilledJoin *self);

/* The stage after the build side's keyer. It is borrowed. */
GstRowStage *gst_row_spilled_join_get_stage (const GstRowSpilledJoin *self);

/* Adds that stage's @result. */
gboolean gst_row_spilled_join_add (
    GstRowSpilledJoin *self, gconstpointer result, GError **error);

/* The number of build rows, and of those with the key "", and null. */
guint32 gst_row_spilled_join_count (
    const GstRowSpilledJoin *self, guint32 n_blank_rows[2]);

/* Steps 2 and 3. @first is the probe side's latest batch, or NULL at its end. Its batches
 * are added to any @lines. An error of that side is kept for its turn. */
gboolean gst_row_spilled_join_run (
    GstRowSpilledJoin *self, GstRowBatch *first, GstRowLineMap *lines, GError **error);

const GstRowRepeat *gst_row_spilled_join_get_repeat (const GstRowSpilledJoin *self);

/* Step 4, as gst_row_join_replay_next(). */
GstRowPairs *gst_row_spilled_join_next (
    GstRowSpilledJoin *self, GstRowBatch **batch, GError **error);

/* A GstRowFindFirstRow. */
gboolean gst_row_spilled_join_find_first_row (
    gpointer data, guint32 key, guint64 *number, GError **error);

/* As gst_row_held_reader_read(), but a lower number starts anew. */
gboolean gst_row_spilled_join_read_held (GstRowSpilledJoin *self, guint32 number,
    GstRowRecord *record, gpointer *owner, GError **error);
