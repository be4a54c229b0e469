/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reads the probe log back, and gives each row its results from its partition. So the
 * pairs are those of a join in memory, in their order. */
#pragma once

#include "ops/join/spill/partition-join.h"
#include "ops/join/spill/probe-log.h"

typedef struct _GstRowJoinReplay GstRowJoinReplay;

/* The arguments outlive the result. */
GstRowJoinReplay *gst_row_join_replay_new (const GstRowPartitionJoin *join,
    const GstRowProbeLog *log, const GstRowFrames *results, guint n_partitions);
void gst_row_join_replay_free (GstRowJoinReplay *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowJoinReplay, gst_row_join_replay_free)

/* The next pairs, or NULL at the end or on an error. They are of the rows of *@batch,
 * which lasts until the next call. */
GstRowPairs *gst_row_join_replay_next (
    GstRowJoinReplay *self, GstRowBatch **batch, GError **error);
