/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/likeness/score.h"

#define ONE GST_ROW_SCORE_ONE

guint16
gst_row_fit (G_GNUC_UNUSED const GstRowTermWeights *weights, const GstRowWords *left,
    const GstRowWords *right, guint32 likeness)
{
  if (memcmp (left->hash, right->hash, sizeof left->hash) == 0)
    return ONE;
  return (guint64) likeness * (ONE - 1) / GST_ROW_LIKENESS_ONE;
}

void
gst_row_score_candidates (GstRowScoredCandidate *candidates, guint n_candidates)
{
  for (guint i = 0; i < n_candidates; i++) {
    int fit = candidates[i].fit, other = 0, score;

    for (guint j = 0; j < n_candidates; j++)
      if (j != i)
        other = MAX (other, candidates[j].fit);
    score = fit * 3 / 4 + (fit - MAX (other, fit / 2)) - (candidates[i].best_fit - fit);
    if (fit <= other)
      score = MIN (score, ONE * 2 / 5);
    else if (fit == ONE)
      score = ONE;
    candidates[i].score = fit == 0 ? 0 : CLAMP (score, 1, ONE);
  }
}
