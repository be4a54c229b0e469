/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A fit is the logarithm of the odds that two rows are a pair: a sum of points, whose
 * weights come from a logistic regression (docs/matching.md). */
#include "ops/join/likeness/score.h"

#include "ops/join/likeness/alignment.h"

#define ONE GST_ROW_SCORE_ONE
#define EXACT_FIT ONE
#define SAME_WORDS_FIT (ONE - 1)

#define POINT 256             /* doubles the odds */
#define EVEN_FIT (16 * POINT) /* odds of 1 */
#define BASE_FIT (EVEN_FIT - 19 * POINT / 2)
#define COVERAGE_POINTS (10 * POINT)
#define EVIDENCE_POINTS (8 * POINT)
#define LEAD_POINTS (8 * POINT)
#define NUMBER_POINTS (2 * POINT)
#define RIVAL_POINTS (2 * POINT)
#define CONFLICT_POINTS (6 * POINT)

/* The rarity of a unique token among a few right rows, and among about 200. */
#define TINY_TABLE_RARITY 40
#define LARGE_TABLE_RARITY 64

typedef struct {
  guint64 weight, agreed_weight;
  guint64 lone_weight; /* of the rare tokens that agree with nothing */
  guint evidence;      /* the agreeing tokens' rarity among the right rows */
  gboolean has_other_word, has_other_number;
} Agreement;

static Agreement
sum_agreement (const GstRowTermWeights *weights, const GstRowAlignedRow *row)
{
  Agreement sum = { 0 };

  for (guint i = 0; i < row->text.n_tokens; i++) {
    guint slot = gst_row_token_slot (&row->text.tokens[i]);
    guint64 rarity = weights->tokens[slot].rarity;
    gboolean is_number = gst_row_aligned_row_is_number (row, i);
    guint64 weight = rarity * rarity * (is_number ? 2 : 1);

    sum.weight += weight * GST_ROW_AGREEMENT_ONE;
    sum.agreed_weight += weight * row->agreements[i];
    sum.evidence += weights->tokens[slot].right_rarity * row->agreements[i];
    if (row->agreements[i] == 0 && 3 * rarity > 2 * weights->unique_rarity)
      sum.lone_weight += weight * GST_ROW_AGREEMENT_ONE;
    if (row->agreements[i] < GST_ROW_AGREEMENT_ONE)
      *(is_number ? &sum.has_other_number : &sum.has_other_word) = TRUE;
  }
  return sum;
}

static gboolean
is_complete (Agreement sum)
{
  return !sum.has_other_word && !sum.has_other_number;
}

static int
coverage_points (Agreement sum)
{
  return (int) (COVERAGE_POINTS * sum.agreed_weight / MAX (sum.weight, 1));
}

/* All of the points once lone tokens are a quarter of the row. */
static guint
lone_points (Agreement sum)
{
  return MIN (4 * sum.lone_weight, sum.weight) * CONFLICT_POINTS / MAX (sum.weight, 1);
}

/* A small table cannot show that the words which two rows share are common ones. So there
 * it counts against them if each has a word that the other lacks. */
static int
conflict_points (const GstRowTermWeights *weights, Agreement a, Agreement b)
{
  guint smallness = LARGE_TABLE_RARITY - MIN (weights->unique_rarity, LARGE_TABLE_RARITY);

  return (int) (MIN (lone_points (a), lone_points (b)) * smallness /
      (LARGE_TABLE_RARITY - TINY_TABLE_RARITY));
}

guint16
gst_row_fit (const GstRowTermWeights *weights, const GstRowWords *left,
    const GstRowWords *right, guint32 likeness, guint32 other_likeness)
{
  /* Two tokens that only this row has give half of the points for evidence. */
  guint half_evidence = 2 * weights->unique_rarity * GST_ROW_AGREEMENT_ONE;
  gint64 lead = (gint64) likeness - MAX (other_likeness, likeness / 2);
  GstRowAlignedRow rows[2];
  Agreement a, b;
  int fit = BASE_FIT;

  if (left->size == 0 || right->size == 0)
    return 0;
  if (memcmp (left->hash, right->hash, sizeof left->hash) == 0)
    return EXACT_FIT;
  gst_row_align (rows, left, right);
  a = sum_agreement (weights, &rows[0]);
  b = sum_agreement (weights, &rows[1]);
  if (is_complete (a) && is_complete (b) && rows[0].text.n_chars == rows[1].text.n_chars)
    return SAME_WORDS_FIT;
  /* Different texts may have the same term for the whole text. */
  if (a.agreed_weight == 0 && likeness < GST_ROW_LIKENESS_ONE / 512)
    return 0;

  fit += (coverage_points (a) + coverage_points (b)) / 2;
  fit += (int) ((guint64) EVIDENCE_POINTS * b.evidence / (b.evidence + half_evidence));
  fit += (int) (LEAD_POINTS * lead / GST_ROW_LIKENESS_ONE);
  if (a.has_other_number && b.has_other_number)
    fit -= NUMBER_POINTS;
  return MAX (fit - conflict_points (weights, a, b), 1);
}

/* 2 to the power of @fit's points, to 0.3%. */
static guint64
odds_of (guint fit)
{
  guint64 part = fit % POINT;

  return (POINT + part * (168 * POINT + 88 * part) / POINT / POINT) << fit / POINT >> 8;
}

static guint64
odds_of_candidate (const GstRowScoredCandidate *candidate, guint n_equally_good)
{
  int fit = candidate->fit, behind = MAX (candidate->best_fit - fit, 0);

  if (fit == 0)
    return 0;
  if (fit == EXACT_FIT)
    fit += 8 * POINT;
  /* However far ahead the rival is, both may be spellings of that right row. */
  else if (fit < SAME_WORDS_FIT && n_equally_good == 1)
    fit -= MIN (8 * behind, RIVAL_POINTS);
  return odds_of (MAX (fit, 0));
}

void
gst_row_score_candidates (GstRowScoredCandidate *candidates, guint n_candidates)
{
  guint64 odds[GST_ROW_MAX_CANDIDATES], total = odds_of (EVEN_FIT);

  for (guint i = 0; i < n_candidates; i++) {
    guint n_equally_good = 0;

    for (guint j = 0; j < n_candidates; j++)
      n_equally_good += candidates[j].fit == candidates[i].fit;
    odds[i] = odds_of_candidate (&candidates[i], n_equally_good);
    total += odds[i];
  }
  for (guint i = 0; i < n_candidates; i++) {
    /* The other outcomes count twice, since a wrong pair is worse than none. */
    guint64 all = odds[i] + 2 * (total - odds[i]);
    guint score = (odds[i] * ONE + all / 2) / all;

    if (candidates[i].fit == EXACT_FIT && score > ONE / 2)
      score = ONE;
    /* So that under `match=once` an exact equal goes before the same words. */
    else if (candidates[i].fit < candidates[i].best_fit)
      score = MIN (score, ONE - 1);
    candidates[i].score = candidates[i].fit == 0 ? 0 : MAX (score, 1);
  }
}
