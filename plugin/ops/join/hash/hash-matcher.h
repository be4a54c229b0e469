/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What hash-join.c, which builds, and hash-probe.c share. */
#pragma once

#include "expr/bounds.h"
#include "ops/join/hash/passes.h"
#include "ops/join/hash/unmatched-keys.h"
#include "ops/join/index/search.h"

typedef struct _GstRowHash GstRowHash;
struct _GstRowHash {
  GstRowMatcher parent;
  GstRowStep (*state) (GstRowHash *self, GstRowJoiner *joiner, GError **error);
  GstRowSide build, probe;
  GstRowIndex *index;
  guint8 *marks;
  GstRowPasses *passes; /* NULL while one index holds the build side */

  /* For an ordered index. */
  GstRowRangeSide ranges[2];
  GstRowSearchRule rule;
  GstRowStage *lookup;
  GstRowKeys keys;
  GstRowStage *search; /* the probe side's keyer has the reference */
  gboolean has_ranges;

  guint row; /* of the batch */
  gboolean is_row_begun;
  gboolean has_row_passed;
  GstRowBatch *batch;              /* of the probe side */
  gpointer found;                  /* what the keyer's follow-up has made of it */
  const GstRowIndexEntry *last;    /* has the marks of the row's key */
  const GstRowIndexEntry *partner; /* in a hash table, the next to try, or NULL */
  GstRowSearchCursor cursor;
  guint64 n_tests;

  GstRowHeldCursor swept;

  /* For a side that validate wants unique. */
  GstRowLineMap lines[2];
  GstRowBlock *first_probes; /* for each key, the number of the first probe row with it */
  GstRowUnmatchedKeys *unmatched_keys;
};

/* Once the index is finished. */
GstRowStep gst_row_hash_start_probing (
    GstRowHash *self, GstRowJoiner *joiner, GError **error);
