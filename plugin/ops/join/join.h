/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The two joins, as streams. */
#pragma once

#include "base/warning.h"
#include "ops/join/join-options.h"
#include "stream/stream.h"

typedef struct {
  guint64 n_read; /* rows that the join has used, whatever was fetched ahead */
  guint64 n_matched;
  guint64 n_repeated_keys; /* keys that both sides have, and this one more than once */
  gboolean is_read_to_end;
  GPtrArray *sample_keys; /* the first few key cells, as strings, and then NULL */
  guint64 n_blank_keys;   /* rows that were read, and whose key matches nothing */
  guint64 n_bad_rows;     /* that the join has skipped, and not counted as read */
} GstRowSideStats;

typedef struct {
  GstRowSideStats sides[2];
  guint64 n_many_to_many_keys;
  guint64 n_blank_key_pairs;
  guint64 n_rows_out;
  /* Right rows in several pairs, where each left row keeps one partner. */
  guint64 n_reused_partners;
  guint64 n_doubtful;       /* left rows that are worth a review */
  guint64 n_decided;        /* left rows that a decision applies to */
  gboolean counts_reuse;    /* @n_reused_partners was counted */
  gboolean is_by_likeness;  /* @n_doubtful and @n_decided were counted */
  gboolean has_spilled;     /* a hash join outgrew its memory */
  gboolean ignores_repeats; /* repeated keys were not counted */
  gboolean is_cut_short;    /* it was stopped before it had tried all rows */
} GstRowJoinStats;

/* Called on the thread that asks the join for rows. Any function may be NULL. */
typedef struct {
  GstRowWarnings warnings;
  gpointer data;
  /* After each request, and with @is_final when the join ends without an error. */
  void (*report) (gpointer data, const GstRowJoinStats *stats, gboolean is_final);
  /* For each side, takes a batch of its unmatched rows. */
  gboolean (*take_unmatched[2]) (gpointer data, GstRowBatch *batch, GError **error);
  /* Takes a batch of doubtful left rows with their candidates. */
  gboolean (*take_review) (gpointer data, GstRowBatch *batch, GError **error);
  const char *review_path; /* the file that those rows will replace, or NULL */
} GstRowJoinListener;

typedef struct _GstRowIndex GstRowIndex;

/* Both take the @inputs, also on a failure. */

GstRowStream *gst_row_merge_join_new (GstRowStream *inputs[2],
    const GstRowJoinOptions *options, const GstRowJoinListener *listener, GError **error);

/* With an @index, the build side's input is NULL. */
GstRowStream *gst_row_hash_join_new (GstRowStream *inputs[2], GstRowIndex *index,
    const GstRowJoinOptions *options, const GstRowJoinListener *listener, GError **error);
