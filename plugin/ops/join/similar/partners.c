/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/review/doubt.h"
#include "ops/join/similar/similar.h"
#include "spill/scratch.h"

/* A left row's candidates that no decision refuses, the surest first. */
typedef struct {
  guint32 numbers[GST_ROW_MAX_CANDIDATES];
  guint scores[GST_ROW_MAX_CANDIDATES];
  guint count;
  guint n_sure;
} Ranking;

static Ranking
rank (const GstRowSimilarPartition *self, const GstRowLeftState *left)
{
  GstRowScoredCandidate scored[GST_ROW_MAX_CANDIDATES] = { { 0 } };
  Ranking ranking = { { 0 } };

  if (left->flags & (GST_ROW_LEFT_IS_ACCEPTED | GST_ROW_LEFT_FAILS))
    return (Ranking){ { left->candidates[0] }, { GST_ROW_FULL_SCORE }, 1, 1 };
  /* A refused candidate is no rival of the others. */
  for (guint i = 0; i < left->n_candidates; i++)
    scored[i] = (GstRowScoredCandidate){ left->refused >> i & 1 ? 0 : left->fits[i],
      self->rights[left->candidates[i]].best_fit };
  gst_row_score_candidates (scored, left->n_candidates);

  for (guint i = 0; i < left->n_candidates; i++) {
    const guint32 number = left->candidates[i];
    guint at = ranking.count;

    if (scored[i].score == 0)
      continue;
    for (; at > 0 &&
         (ranking.scores[at - 1] < scored[i].score ||
             (ranking.scores[at - 1] == scored[i].score &&
                 ranking.numbers[at - 1] > number));
         at--) {
      ranking.numbers[at] = ranking.numbers[at - 1];
      ranking.scores[at] = ranking.scores[at - 1];
    }
    ranking.numbers[at] = number;
    ranking.scores[at] = scored[i].score;
    ranking.count++;
  }
  /* Rounded down, so that only a certain pair reads as 1. */
  for (guint i = 0; i < ranking.count; i++) {
    ranking.scores[i] = ranking.scores[i] * GST_ROW_FULL_SCORE / GST_ROW_SCORE_ONE;
    ranking.n_sure += ranking.scores[i] >= self->join->settings->min_score;
  }
  return ranking;
}

static GstRowBlock *
read_states (const GstRowSimilarPartition *self, guint extent, GError **error)
{
  return gst_row_extent_read (
      self->join->parent->file, self->lefts[extent].extent, error);
}

/* One to one. The pairs that are sure enough are put in order by a counting sort. */

typedef struct {
  guint32 left, right;
} Pair;

/* Counts each score's pairs in @places, from which on they go to any @pairs. */
static gboolean
place_pairs (
    const GstRowSimilarPartition *self, guint64 *places, Pair *pairs, GError **error)
{
  for (guint extent = 0; extent < self->rows[GST_ROW_LEFT]->frames.extents->len;
       extent++) {
    g_autoptr (GstRowBlock) states = read_states (self, extent, error);

    if (states == NULL ||
        g_cancellable_set_error_if_cancelled (
            self->join->parent->joiner->cancellable, error))
      return FALSE;
    for (guint row = 0; row < states->size / sizeof (GstRowLeftState); row++) {
      const GstRowLeftState *left = (const GstRowLeftState *) states->data + row;
      const Ranking ranking = rank (self, left);

      if (left->flags & (GST_ROW_LEFT_IS_ACCEPTED | GST_ROW_LEFT_FAILS))
        continue;
      for (guint i = 0; i < ranking.n_sure; i++) {
        const guint64 at = places[ranking.scores[i]]++;

        if (pairs != NULL)
          pairs[at] = (Pair){ self->lefts[extent].first + row, ranking.numbers[i] };
      }
    }
  }
  return TRUE;
}

/* For each left row, its partner's number plus one, or 0. */
static GstRowBlock *
pair_once (const GstRowSimilarPartition *self, GError **error)
{
  const GstRowBudget budget =
      gst_row_budget_divide (self->join->parent->joiner->budget, 8);
  guint64 places[GST_ROW_FULL_SCORE + 1] = { 0 }, n_pairs = 0;
  g_autoptr (GstRowBlock) pairs = NULL;
  GstRowBlock *partners;

  if (!place_pairs (self, places, NULL, error))
    return NULL;
  for (guint score = G_N_ELEMENTS (places); score-- > 0;) {
    n_pairs += places[score];
    places[score] = n_pairs - places[score];
  }
  if ((pairs = gst_row_scratch_new (n_pairs * sizeof (Pair), budget, error)) == NULL ||
      !place_pairs (self, places, (Pair *) pairs->data, error))
    return NULL;
  partners = gst_row_scratch_new (
      self->rows[GST_ROW_LEFT]->n_rows * sizeof (guint32), budget, error);
  for (guint64 i = 0; i < n_pairs && partners != NULL; i++) {
    const Pair pair = ((const Pair *) pairs->data)[i];
    guint32 *partner = (guint32 *) partners->data + pair.left;

    if (*partner == 0 && !self->rights[pair.right].is_taken) {
      *partner = pair.right + 1;
      self->rights[pair.right].is_taken = TRUE;
    }
  }
  return partners;
}

/* Results */

typedef struct {
  GstRowExtentJob parent;
  const guint32 *partners; /* under match=once, else NULL */
  GstRowFrames *results, *doubts;
} Job;

typedef struct {
  GstRowExtentTask parent;
  GstRowFrames results, doubts;
  guint n_doubtful;
} Task;

/* The partner's place in @ranking, or GST_ROW_NO_PARTNER. */
static guint
choose (const Task *self, guint row, const GstRowLeftState *left, const Ranking *ranking)
{
  const Job *job = (const Job *) self->parent.job;
  const guint32 number = job->parent.partition->lefts[self->parent.extent].first + row;

  for (guint i = 0; i < ranking->n_sure; i++)
    if (job->partners == NULL || job->partners[number] == ranking->numbers[i] + 1 ||
        (left->flags & (GST_ROW_LEFT_IS_ACCEPTED | GST_ROW_LEFT_FAILS)))
      return i;
  return GST_ROW_NO_PARTNER;
}

static gboolean
write_row (Task *self, guint row, const GstRowLeftState *left, GError **error)
{
  const Job *job = (const Job *) self->parent.job;
  const GstRowPartitionJoin *join = job->parent.partition->join->parent;
  const GstRowKey *key = &self->parent.rows.keys.keys[row];
  const Ranking ranking = rank (job->parent.partition, left);
  const guint chosen = choose (self, row, left, &ranking);
  const guint n_listed = gst_row_count_worth_review (ranking.scores, ranking.count,
      chosen, job->parent.partition->join->settings->min_score);
  GstRowResult result = { { GST_ROW_OUTCOME_BEGINS_ROW }, gst_row_padding };
  GstRowOutcome *outcome = &result.outcome;
  GstRowStoredRight right;

  if (left->flags & GST_ROW_LEFT_HAS_KEY)
    outcome->flags |= GST_ROW_OUTCOME_HAS_KEY;
  if (key->size <= 0 && join->joiner->sides[GST_ROW_LEFT].keyer->n_keys > 0)
    outcome->flags |=
        GST_ROW_OUTCOME_KEY_IS_BLANK | (key->size < 0) * GST_ROW_OUTCOME_KEY_IS_NULL;
  if (chosen != GST_ROW_NO_PARTNER) {
    if (!gst_row_extent_task_read_right (
            &self->parent, ranking.numbers[chosen], &right, &result.partner, error))
      return FALSE;
    outcome->key = outcome->partner = right.number;
    outcome->flags |= left->flags & GST_ROW_LEFT_FAILS ? GST_ROW_OUTCOME_FAILS
                                                       : GST_ROW_OUTCOME_HAS_PARTNER |
            ranking.scores[chosen] << GST_ROW_OUTCOME_SCORE_SHIFT;
  }
  if (n_listed > 0) {
    self->n_doubtful++;
    if (job->doubts != NULL &&
        !gst_row_doubts_add (&self->doubts, &self->parent, row, ranking.numbers,
            ranking.scores, n_listed, error))
      return FALSE;
  }
  return gst_row_result_write (&result, gst_row_partition_join_get_format (join),
      self->parent.rows.tags[row], &self->results, error);
}

static gboolean
write_extent (gpointer data, GError **error)
{
  Task *self = data;
  const GstRowSimilarPartition *partition = self->parent.job->partition;
  const GstRowPartitionJoin *join = partition->join->parent;
  g_autoptr (GstRowBlock) states = read_states (partition, self->parent.extent, error);

  if (states == NULL)
    return FALSE;
  gst_row_frames_init (&self->results, join->file, join->extent_size);
  gst_row_frames_init (&self->doubts, join->file, join->extent_size);
  for (guint row = 0; row < self->parent.rows.keys.n_rows; row++)
    if (!write_row (self, row, (const GstRowLeftState *) states->data + row, error))
      return FALSE;
  return gst_row_frames_flush (&self->results, error) &&
      gst_row_frames_flush (&self->doubts, error);
}

static gboolean
take_extent (gpointer data, GError **error)
{
  Task *self = data;
  const Job *job = (const Job *) self->parent.job;

  job->parent.partition->join->parent->joiner->stats.n_doubtful += self->n_doubtful;
  return gst_row_frames_append (job->results, &self->results, error) &&
      (job->doubts == NULL || gst_row_frames_append (job->doubts, &self->doubts, error));
}

static void
clear_task (gpointer data)
{
  Task *self = data;

  gst_row_frames_clear (&self->results);
  gst_row_frames_clear (&self->doubts);
}

gboolean
gst_row_similar_choose_partners (GstRowSimilarPartition *self, GstRowFrames *results,
    GstRowFrames *doubts, GError **error)
{
  g_autoptr (GstRowBlock) partners = NULL;
  Job job = { { self, GST_ROW_LEFT, sizeof (Task), NULL, write_extent, take_extent,
                  clear_task },
    NULL, results, doubts };

  if (self->join->parent->joiner->rules.match == GST_ROW_MATCH_ONCE) {
    if ((partners = pair_once (self, error)) == NULL)
      return FALSE;
    job.partners = (const guint32 *) partners->data;
  }
  return gst_row_extent_job_run (&job.parent, error);
}
