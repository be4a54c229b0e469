/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* How sure a pair is.
 *
 * 1. A search finds a left row's few candidates of the greatest likeness (terms.h).
 * 2. gst_row_fit() takes a closer look at each, which needs both rows' words.
 * 3. Each right row keeps the greatest fit that any left row has with it.
 * 4. gst_row_score_candidates() makes scores of these. */
#pragma once

#include "ops/join/likeness/terms.h"

#define GST_ROW_MAX_CANDIDATES 4

/* Whether a row counts as a candidate beside the left row's most alike one. A search need
 * not find those that do not, and they must be left out from step 2 on. */
static inline gboolean
gst_row_likeness_is_close (guint32 likeness, guint32 greatest)
{
  return likeness > greatest / 2;
}

/* Of a fit, and of a score. */
#define GST_ROW_SCORE_ONE 10000

/* How well two rows agree, up to GST_ROW_SCORE_ONE. With 0 they share nothing after all,
 * and are no pair at any `min-score`. @other_likeness is the greatest among the left
 * row's other candidates, or 0. */
guint16 gst_row_fit (const GstRowTermWeights *weights, const GstRowWords *left,
    const GstRowWords *right, guint32 likeness, guint32 other_likeness);

typedef struct {
  guint16 fit;
  guint16 best_fit; /* the right row's greatest with any left row, this one included */
  guint16 score;    /* the result; 0 only if @fit is */
} GstRowScoredCandidate;

/* Sets the scores of one left row's candidates, which may be in any order. Its partner
 * is the one with the highest score, which need not be the most alike. */
void gst_row_score_candidates (GstRowScoredCandidate *candidates, guint n_candidates);
