/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The build side of a hash join: in an index, or past the budget in partitions on disk.
 */
#pragma once

#include "ops/join/hash/key-filter.h"
#include "ops/join/spill/spilled-join.h"

typedef struct {
  GstRowSide side;
  gpointer settings; /* for the search */
  GstRowSearch search;
  GstRowIndex *index; /* or else the next */
  GstRowSpilledJoin *spilled;
  guint32 n_held;
  guint32 n_blank_rows[2]; /* of those: with the key "", and null */
  GstRowLineMap lines;     /* for validate */

  /*< private >*/
  guint64 n_read, n_skipped;
  guint64 limit;
  GArray *columns;    /* the only ones that are needed, or NULL */
  GstRowStage *stage; /* that packs or splits, after any filter */
  GstRowKeyFilter *filter;
  guint n_misses; /* of the filter, until it is in use */
  GstRowHeldCursor cursor;
  guint32 last_read;
} GstRowBuild;

/* Reads the side to its end, or takes an application's @index in its place. @probed is
 * the other side's first batch, or NULL. */
gboolean gst_row_build_run (GstRowBuild *self, GstRowJoiner *joiner, GstRowIndex *index,
    const GstRowBatch *probed, GError **error);

/* Once it is known whether a key repeats: checks validate, and counts the rows as read.
 */
gboolean gst_row_build_finish (GstRowBuild *self, GstRowJoiner *joiner, GError **error);

/* The held row with @number, which is quick if numbers ascend. Sets *@owner to its
 * GstRowOwner. */
gboolean gst_row_build_read (GstRowBuild *self, guint32 number, GstRowRecord *record,
    gpointer *owner, GError **error);

void gst_row_build_clear (GstRowBuild *self);
