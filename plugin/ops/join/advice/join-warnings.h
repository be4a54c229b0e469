/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Warnings of a join's result that the user is unlikely to have meant. */
#pragma once

#include "ops/join/join.h"

typedef struct _GstRowJoiner GstRowJoiner;

typedef struct {
  /* A left or right join is expected to give each row of that side once. */
  gboolean watches_growth[2];
  gboolean are_blanks_meant;
  /* As in the statistics, but only of the pairs that came about. */
  guint64 n_many_to_many_keys;
  guint64 n_blank_key_pairs;
  gboolean has_warned_of_tests;
  gboolean has_compared_texts; /* in a join by likeness, both sides had some key */
} GstRowJoinWarnings;

void gst_row_join_warnings_init (
    GstRowJoinWarnings *self, const GstRowJoinOptions *options);

/* @record, of a side whose growth is watched, has a second partner. */
void gst_row_join_warn_of_growth (
    GstRowJoiner *joiner, GstRowSide side, const GstRowRecord *record);

/* The condition is likely to be tested on about this many pairs. */
void gst_row_join_warn_of_tests (GstRowJoiner *joiner, double n_pairs);

/* The same, for @n_tests on @n_done of @n_rows probe rows. */
void gst_row_join_estimate_tests (
    GstRowJoiner *joiner, guint64 n_tests, guint64 n_done, guint64 n_rows);

/* The wording, which a join in a database shares. @stats is NULL for a join that was cut
 * short, and otherwise has the rows that were read and given. */
void gst_row_join_warn_of_empty (const GstRowWarnings *warnings, GstRowSide side);
void gst_row_join_warn_of_partners (
    const GstRowWarnings *warnings, GstRowSide side, const char *key);
void gst_row_join_warn_of_repeats (
    const GstRowWarnings *warnings, guint64 n_keys, const GstRowJoinStats *stats);
void gst_row_join_warn_of_missing (const GstRowWarnings *warnings, const char *input,
    guint64 n_rows, gboolean is_merged);
void gst_row_join_warn_of_blanks (
    const GstRowWarnings *warnings, guint64 n_pairs, const GstRowJoinStats *stats);

/* Once the join has ended or is no longer needed. */
void gst_row_join_warn_at_end (const GstRowJoiner *joiner);
