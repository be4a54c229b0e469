/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The hash join: holds the build side, and streams the other, the probe side.
 *
 * - start: reads the probe side's columns, so that a wrong name fails early, and then the
 *   build side.
 * - probe: gives each probe row's pairs, or the row alone. They come from the index, or
 *   from the disk if the build side is there.
 * - sweep: gives the build rows that the join's kind wants alone, as a right join does.
 */
#include "ops/join/hash/build.h"
#include "ops/join/hash/pair-counter.h"
#include "ops/join/hash/probe.h"
#include "ops/join/joiner-output.h"
#include "ops/join/similar/similar.h"
#include "spill/scratch.h"

typedef struct _Hash Hash;
struct _Hash {
  GstRowMatcher parent;
  GstRowStep (*state) (Hash *self, GstRowJoiner *joiner, GError **error);
  GstRowIndex *given_index; /* an application's, or NULL; the joiner has it */
  GstRowBuild build;
  GstRowPairCounter counter;
  GstRowSimilarSettings *similar; /* or NULL */
  GstRowBlock *best_scores; /* by build row, if those with a partner come out alone */

  GstRowBatch *batch; /* of the probe side, or NULL at its end */
  GstRowProber *prober;
  GstRowProbe *probe; /* of the batch, once it is begun */
  GstRowBlock *search_state;

  guint32 n_swept;
};

static gboolean
is_matched (const Hash *self, guint32 number)
{
  return (self->counter.marks[number] & GST_ROW_MARK_MATCHED) != 0;
}

static GstRowStep
sweep (Hash *self, GstRowJoiner *joiner, GError **error)
{
  const GstRowSide side = self->build.side;
  const gboolean wants[] = { gst_row_joiner_wants (joiner, side, FALSE),
    gst_row_joiner_wants (joiner, side, TRUE) };

  for (; (wants[FALSE] || wants[TRUE]) && self->n_swept < self->build.n_held;
       self->n_swept++) {
    GstRowRecord record;
    gpointer owner;

    if (joiner->output.room == 0)
      return GST_ROW_STEP_PAUSE;
    if (wants[is_matched (self, self->n_swept)] &&
        (g_cancellable_set_error_if_cancelled (joiner->cancellable, error) ||
            !gst_row_build_read (&self->build, self->n_swept, &record, &owner, error) ||
            !gst_row_joiner_emit_alone (
                joiner, side, &record, is_matched (self, self->n_swept), owner, error)))
      return GST_ROW_STEP_ERROR;
    if (self->best_scores != NULL && is_matched (self, self->n_swept))
      gst_row_joiner_set_score (
          joiner, ((guint16 *) self->best_scores->data)[self->n_swept]);
  }
  return joiner->output.room == 0 ? GST_ROW_STEP_PAUSE : GST_ROW_STEP_END;
}

/* Under a condition or a choice, a build row may be without a partner for other reasons
 * than its key. */
static gboolean
sample_build_keys (Hash *self, GstRowJoiner *joiner, GError **error)
{
  const GstRowSide side = self->build.side;
  const gboolean marks_keys =
      joiner->condition == NULL && !joiner->rules.keeps_one_partner;
  /* An application's index serves many joins, each of which may be small. */
  const gboolean has_unmatched = marks_keys && self->given_index == NULL &&
      joiner->stats.sides[side].n_matched < self->build.n_held;
  guint n_later = 0;

  if (!has_unmatched && !gst_row_near_misses_has_unmatched (&joiner->near_misses, !side))
    return TRUE;
  for (guint32 number = 0;
       number < self->build.n_held && n_later < GST_ROW_LATER_SAMPLED_ROWS; number++) {
    GstRowKeyState state = marks_keys ? GST_ROW_KEY_UNMATCHED : GST_ROW_KEY_UNTRIED;
    GstRowRecord record;
    gpointer owner;

    if (is_matched (self, number) && number >= GST_ROW_FIRST_SAMPLED_ROWS)
      continue;
    n_later += number >= GST_ROW_FIRST_SAMPLED_ROWS;
    if (!gst_row_build_read (&self->build, number, &record, &owner, error))
      return FALSE;
    gst_row_near_misses_add (&joiner->near_misses, side,
        is_matched (self, number) ? GST_ROW_KEY_MATCHED : state, &record);
  }
  return TRUE;
}

static void
begin_batch (Hash *self, GstRowJoiner *joiner)
{
  const GstRowSide side = self->counter.side;
  const GstRowKeyer *keyer = joiner->sides[side].keyer;
  const GstRowKeys keys = gst_row_keyer_get_keys (keyer);

  if (gst_row_joiner_needs_lines (joiner, side))
    gst_row_line_map_add (&self->counter.lines, self->batch);
  gst_row_prober_update (
      &self->prober, joiner, side, self->build.index, &self->build.search);
  self->probe =
      gst_row_keyer_take_result (keyer, self->batch, (GstRowStage *) self->prober);
  if (self->probe == NULL)
    self->probe = gst_row_probe_new (self->prober, self->batch->records, &keys);
}

/* The next pairs, of the rows of *@batch, or NULL at the end or on an error. */
static GstRowPairs *
probe_index (Hash *self, GstRowJoiner *joiner, GstRowBatch **batch, GError **error)
{
  const GstRowSide side = self->counter.side;

  while (self->batch != NULL) {
    GstRowPairs *pairs;

    if (self->probe == NULL)
      begin_batch (self, joiner);
    *batch = self->batch;
    pairs = gst_row_probe_next (self->probe, joiner, &self->search_state, joiner->demand);
    if (pairs != NULL)
      return pairs;
    g_clear_pointer (&self->probe, gst_row_owner_unref);
    g_clear_pointer (&self->batch, gst_row_batch_unref);
    if (!gst_row_keyer_check_rows (joiner->sides[side].keyer, error) ||
        gst_row_joiner_read (joiner, side, joiner->demand, &self->batch, error) !=
            GST_ROW_STEP_GO_ON)
      break;
  }
  return NULL;
}

static void
note_scores (guint16 *best_scores, const GstRowPairs *pairs)
{
  for (const GstRowOutcome *outcome = pairs->outcomes;
       outcome < pairs->outcomes + pairs->n_outcomes; outcome++)
    if (outcome->flags & GST_ROW_OUTCOME_HAS_PARTNER)
      best_scores[outcome->partner] = MAX (
          best_scores[outcome->partner], outcome->flags >> GST_ROW_OUTCOME_SCORE_SHIFT);
}

static GstRowStep
probe (Hash *self, GstRowJoiner *joiner, GError **error)
{
  GstRowStep step;

  while ((step = gst_row_pair_counter_run (&self->counter, joiner, error)) ==
      GST_ROW_STEP_GO_ON) {
    GstRowBatch *batch = NULL;
    GstRowPairs *pairs;

    if (g_cancellable_set_error_if_cancelled (joiner->cancellable, error))
      return GST_ROW_STEP_ERROR;
    pairs = self->build.spilled != NULL
        ? gst_row_spilled_join_next (self->build.spilled, &batch, error)
        : probe_index (self, joiner, &batch, error);
    if (pairs == NULL) {
      self->state = sweep;
      return *error == NULL && sample_build_keys (self, joiner, error) &&
              gst_row_pair_counter_finish (&self->counter, joiner, error)
          ? GST_ROW_STEP_GO_ON
          : GST_ROW_STEP_ERROR;
    }
    if (self->best_scores != NULL)
      note_scores ((guint16 *) self->best_scores->data, pairs);
    gst_row_pair_counter_feed (&self->counter, joiner, batch, pairs);
  }
  return step;
}

static gboolean
start_probing (Hash *self, GstRowJoiner *joiner, GError **error)
{
  GstRowBuild *build = &self->build;
  const GstRowSide side = self->counter.side;
  const GstRowKeyer *keyer = joiner->sides[side].keyer;
  GstRowBudget rest = gst_row_budget_divide (joiner->budget, 2);

  /* The build side may have changed what the keyer makes. */
  if (self->batch != NULL &&
      (keyer->types_are_implied ||
          (build->search.kind->add != NULL && !joiner->rules.is_asof)) &&
      !gst_row_joiner_read_again (joiner, side, self->batch, error))
    return FALSE;
  if (build->spilled != NULL) {
    g_autoptr (GstRowBatch) first = g_steal_pointer (&self->batch);

    if (!gst_row_spilled_join_run (build->spilled, first,
            gst_row_joiner_needs_lines (joiner, side) ? &self->counter.lines : NULL,
            error))
      return FALSE;
  } else {
    rest.limit = MAX (joiner->budget.limit / 8 + build->n_held,
        joiner->budget.limit -
            MIN (gst_row_index_measure (build->index), joiner->budget.limit));
  }
  if (self->similar != NULL && joiner->sides[build->side].gives_matched &&
      (self->best_scores = gst_row_scratch_new (
           build->n_held * sizeof (guint16), rest, error)) == NULL)
    return FALSE;
  return gst_row_build_finish (build, joiner, error) &&
      gst_row_pair_counter_start (&self->counter, joiner, build->n_held,
          build->n_blank_rows, rest,
          build->spilled != NULL ? gst_row_spilled_join_find_first_row : NULL,
          build->spilled, error);
}

static GstRowStep
start (Hash *self, GstRowJoiner *joiner, GError **error)
{
  self->state = probe;
  return gst_row_joiner_read (joiner, self->counter.side, joiner->demand, &self->batch,
             error) == GST_ROW_STEP_GO_ON &&
          gst_row_build_run (
              &self->build, joiner, self->given_index, self->batch, error) &&
          start_probing (self, joiner, error)
      ? GST_ROW_STEP_GO_ON
      : GST_ROW_STEP_ERROR;
}

static GstRowStep
hash_run (GstRowMatcher *matcher, GstRowJoiner *joiner, GError **error)
{
  return ((Hash *) matcher)->state ((Hash *) matcher, joiner, error);
}

static void
hash_free (GstRowMatcher *matcher)
{
  Hash *self = (Hash *) matcher;

  g_clear_pointer (&self->probe, gst_row_owner_unref);
  g_clear_pointer (&self->prober, gst_row_owner_unref);
  g_clear_pointer (&self->batch, gst_row_batch_unref);
  g_clear_pointer (&self->search_state, gst_row_owner_unref);
  gst_row_pair_counter_clear (&self->counter);
  gst_row_build_clear (&self->build);
  g_clear_pointer (&self->similar, gst_row_similar_settings_free);
  g_clear_pointer (&self->best_scores, gst_row_owner_unref);
  g_free (self);
}

static gboolean
check_index (const GstRowIndex *index, const GstRowJoiner *joiner, GstRowSide build,
    GError **error)
{
  const GstRowKeyer *keyer = joiner->sides[build].keyer;
  g_autofree char *names = NULL;

  if (index != NULL && joiner->rules.is_similar)
    return gst_row_fail (error, SETTINGS,
        "an index cannot serve {similar}.\nLink the rows themselves instead.");
  if (index != NULL &&
      (joiner->rules.is_asof ||
          (joiner->rules.keeps_one_partner && build == GST_ROW_LEFT)))
    return gst_row_fail (error, SETTINGS,
        "an index cannot serve {asof}, nor {match} from the left.\nLink the rows themselves instead.");
  if (index == NULL || gst_row_keyer_equal (index->keyer, keyer))
    return TRUE;
  names = gst_row_keyer_describe_names (index->keyer);
  return gst_row_fail (error, SETTINGS,
      "the index was made for other keys.\n"
      "Give the build side the key %s, and the key properties that the index was made with.",
      names);
}

GstRowStream *
gst_row_hash_join_new (GstRowStream *inputs[2], GstRowIndex *index,
    const GstRowJoinOptions *options, const GstRowJoinListener *listener, GError **error)
{
  GstRowJoiner *joiner = gst_row_joiner_new (inputs, index, options, listener, error);
  g_autoptr (GstRowStream) stream = (GstRowStream *) joiner;
  Hash *self;

  if (joiner == NULL || !check_index (index, joiner, options->build, error) ||
      !gst_row_review_check (options, listener, error))
    return NULL;
  if (options->bad_rows == GST_ROW_BAD_ROWS_SKIP)
    gst_row_joiner_skip_bad_rows (joiner, GST_ROW_REQUIRE_NO_ORDER);

  self = g_new0 (Hash, 1);
  self->parent = (GstRowMatcher){ hash_run, hash_free };
  self->state = start;
  self->given_index = index;
  if (joiner->rules.is_similar)
    self->build.settings = self->similar =
        gst_row_similar_settings_new (options, listener);
  self->build.side = joiner->rules.keeps_one_partner ? GST_ROW_RIGHT : options->build;
  self->counter.side = !self->build.side;
  self->counter.held_lines = &self->build.lines;
  return gst_row_joiner_start ((GstRowJoiner *) g_steal_pointer (&stream), &self->parent);
}
