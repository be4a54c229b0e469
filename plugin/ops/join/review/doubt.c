/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* With a min-score of 0.5, the doubtful scores are those from 0.2 to 0.7. */
#include "ops/join/review/doubt.h"

/* A runner-up below this is hardly ever the right one. */
#define MIN_LISTED_SCORE (GST_ROW_FULL_SCORE / 50)

static guint
two_fifths (guint score)
{
  return score * 2 / 5;
}

static gboolean
is_doubtful (const guint *scores, guint n_scores, guint chosen, guint min_score)
{
  guint sum = 0;

  if (chosen != GST_ROW_NO_PARTNER)
    return scores[chosen] < min_score + two_fifths (GST_ROW_FULL_SCORE - min_score);
  /* Equally good candidates share their score. */
  for (guint i = 0; i < n_scores; i++)
    sum += scores[i];
  return n_scores > 0 && sum >= two_fifths (min_score);
}

guint
gst_row_count_worth_review (
    const guint *scores, guint n_scores, guint chosen, guint min_score)
{
  guint count = 1;

  if (!is_doubtful (scores, n_scores, chosen, min_score))
    return 0;
  while (count < MIN (n_scores, GST_ROW_MAX_REVIEWED) &&
      scores[count] >= MIN (MIN_LISTED_SCORE, min_score))
    count++;
  return count;
}
