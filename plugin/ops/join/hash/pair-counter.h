/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Goes through the outcomes of a hash join's probe rows in their order, whether they come
 * from memory or from disk: marks the build rows, keeps the statistics, checks validate,
 * and hands the output to the joiner. */
#pragma once

#include "ops/join/hash/line-map.h"
#include "ops/join/hash/pairs.h"
#include "ops/join/hash/unmatched-keys.h"

/* In a build row's byte of the marks. The other bits are those of its key, if it stands
 * for that. */
#define GST_ROW_MARK_MATCHED 4

/* Finds the number of the first probe row with a key. */
typedef gboolean (*GstRowFindFirstRow) (
    gpointer data, guint32 key, guint64 *number, GError **error);

typedef struct {
  GstRowSide side; /* that probes */
  guint8 *marks;
  /* For validate: the caller adds the batches, and sets the build side's lines. */
  GstRowLineMap lines;
  const GstRowLineMap *held_lines;

  /*< private >*/
  GstRowBlock *mark_block;
  guint32 n_blank_rows[2];
  guint64 n_tests;
  GstRowUnmatchedKeys *unmatched_keys;
  GstRowBlock *first_rows;  /* by key, unless they can be found */
  GstRowBlock *first_users; /* by build row, if it must not be used twice */
  GstRowFindFirstRow find_first_row;
  gpointer data;

  GstRowBatch *batch;
  guint n_begun; /* of its rows */
  GstRowPairs *pairs;
  guint n_counted, n_given; /* of their outcomes and rows */
} GstRowPairCounter;

/* For @n_held build rows, of which @n_blank_rows have the key "", and null. It may take
 * @budget. @find_first_row is optional, and saves memory. */
gboolean gst_row_pair_counter_start (GstRowPairCounter *self, GstRowJoiner *joiner,
    guint32 n_held, const guint32 n_blank_rows[2], GstRowBudget budget,
    GstRowFindFirstRow find_first_row, gpointer data, GError **error);
void gst_row_pair_counter_clear (GstRowPairCounter *self);

/* Takes @pairs, the next, which are of the rows of @batch. */
void gst_row_pair_counter_feed (GstRowPairCounter *self, GstRowJoiner *joiner,
    GstRowBatch *batch, GstRowPairs *pairs);

/* Counts as many outcomes as the joiner has room for. GST_ROW_STEP_GO_ON asks for the
 * next pairs. */
GstRowStep gst_row_pair_counter_run (
    GstRowPairCounter *self, GstRowJoiner *joiner, GError **error);

/* After the last pairs. */
gboolean gst_row_pair_counter_finish (
    GstRowPairCounter *self, GstRowJoiner *joiner, GError **error);
