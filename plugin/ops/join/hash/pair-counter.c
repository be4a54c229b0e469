/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/hash/pair-counter.h"

#include "ops/join/joiner-output.h"
#include "ops/join/joiner-stats.h"
#include "spill/scratch.h"

#define PREFETCHED_OUTCOMES ((gsize) 32)

/* A build row is the one partner of several probe rows. */
#define MARK_REUSED 8

/* Two bits of a key's marks count its probe rows, up to two. */
#define SEEN_SHIFT 4

G_STATIC_ASSERT (
    (GST_ROW_KEY_PAIRING_BITS | GST_ROW_MARK_MATCHED | MARK_REUSED) < 1 << SEEN_SHIFT);

gboolean
gst_row_pair_counter_start (GstRowPairCounter *self, GstRowJoiner *joiner, guint32 n_held,
    const guint32 n_blank_rows[2], GstRowBudget budget, GstRowFindFirstRow find_first_row,
    gpointer data, GError **error)
{
  const GstRowJoinSide *own = &joiner->sides[self->side];

  memcpy (self->n_blank_rows, n_blank_rows, sizeof self->n_blank_rows);
  self->find_first_row = find_first_row;
  self->data = data;
  if (own->must_be_unique) {
    budget.limit /= 2;
    self->unmatched_keys = gst_row_unmatched_keys_new (own->keyer, budget);
    if (find_first_row == NULL)
      self->first_rows = gst_row_block_new (n_held * sizeof (guint64));
  }
  if (joiner->rules.forbids_reuse) {
    budget.limit /= 2;
    self->first_users = gst_row_scratch_new (n_held * sizeof (guint64), budget, error);
    if (self->first_users == NULL)
      return FALSE;
  }
  self->mark_block = gst_row_scratch_new (n_held, budget, error);
  self->marks = self->mark_block != NULL ? (guint8 *) self->mark_block->data : NULL;
  return self->marks != NULL;
}

void
gst_row_pair_counter_clear (GstRowPairCounter *self)
{
  gst_row_line_map_clear (&self->lines);
  g_clear_pointer (&self->mark_block, gst_row_owner_unref);
  g_clear_pointer (&self->unmatched_keys, gst_row_unmatched_keys_free);
  g_clear_pointer (&self->first_rows, gst_row_owner_unref);
  g_clear_pointer (&self->first_users, gst_row_owner_unref);
  g_clear_pointer (&self->batch, gst_row_batch_unref);
  g_clear_pointer (&self->pairs, gst_row_owner_unref);
}

void
gst_row_pair_counter_feed (
    GstRowPairCounter *self, GstRowJoiner *joiner, GstRowBatch *batch, GstRowPairs *pairs)
{
  const GstRowJoinSide *own = &joiner->sides[self->side];
  guint64 n_begun;

  if (batch != self->batch) {
    g_clear_pointer (&self->batch, gst_row_batch_unref);
    self->batch = gst_row_batch_ref (batch);
    self->n_begun = 0;
  }
  self->pairs = pairs;
  self->n_counted = self->n_given = 0;
  gst_row_batch_pin (pairs->rows, batch);
  pairs->rows->never_waits = batch->never_waits;

  n_begun = joiner->stats.sides[self->side].n_read;
  self->n_tests += pairs->n_tests;
  if (pairs->n_tests > 0)
    gst_row_join_estimate_tests (joiner, self->n_tests, n_begun + pairs->n_outcomes,
        MAX (own->n_expected_rows, n_begun + batch->n_rows - self->n_begun));
}

static const GstRowRecord *
get_record (const GstRowPairCounter *self)
{
  return &self->batch->records[self->n_begun - 1];
}

G_GNUC_NO_INLINE static gboolean
fail_on_repeat (
    GstRowPairCounter *self, GstRowJoiner *joiner, guint32 key, GError **error)
{
  const char *input = joiner->sides[self->side].name;
  guint64 first =
      self->first_rows != NULL ? ((guint64 *) self->first_rows->data)[key] : 0;

  return (self->first_rows != NULL ||
             self->find_first_row (self->data, key, &first, error)) &&
      gst_row_joiner_fail_on_repeat (joiner, self->side, get_record (self),
          (GstRowPlace[]){ gst_row_line_map_locate (&self->lines, input, first),
              gst_row_line_map_locate (
                  &self->lines, input, joiner->stats.sides[self->side].n_read - 1) },
          error);
}

static inline gboolean
begin_row (GstRowPairCounter *self, GstRowJoiner *joiner, const GstRowOutcome *outcome,
    GError **error)
{
  const guint flags = outcome->flags;
  const guint64 number = joiner->stats.sides[self->side].n_read;
  guint n_before;

  self->n_begun++;
  gst_row_joiner_record_read (
      joiner, self->side, 1, (flags & GST_ROW_OUTCOME_KEY_IS_SKIPPED) != 0);
  if (!(flags & GST_ROW_OUTCOME_HAS_KEY)) {
    gst_row_near_misses_note (
        &joiner->near_misses, self->side, GST_ROW_KEY_UNMATCHED, get_record (self));
    return self->unmatched_keys == NULL || (flags & GST_ROW_OUTCOME_KEY_IS_SKIPPED) ||
        gst_row_unmatched_keys_add (
            self->unmatched_keys, get_record (self), number, joiner->cancellable, error);
  }
  if (!joiner->rules.counts_keys)
    return TRUE;

  n_before = self->marks[outcome->key] >> SEEN_SHIFT;
  self->marks[outcome->key] += (n_before < 2) << SEEN_SHIFT;
  gst_row_joiner_record_key (joiner, self->side, n_before, 1,
      flags & GST_ROW_OUTCOME_KEY_IS_BLANK
          ? self->n_blank_rows[(flags & GST_ROW_OUTCOME_KEY_IS_NULL) != 0]
          : 1U + ((flags & GST_ROW_OUTCOME_KEY_REPEATS) != 0),
      (flags & GST_ROW_OUTCOME_KEY_IS_BLANK) != 0);
  if (self->unmatched_keys == NULL)
    return TRUE;
  if (n_before > 0)
    return fail_on_repeat (self, joiner, outcome->key, error);
  if (self->first_rows != NULL)
    ((guint64 *) self->first_rows->data)[outcome->key] = number;
  return TRUE;
}

G_GNUC_NO_INLINE static gboolean
fail_on_reuse (
    GstRowPairCounter *self, GstRowJoiner *joiner, guint32 partner, GError **error)
{
  const char *input = joiner->sides[self->side].name;

  return gst_row_joiner_fail_on_reuse (joiner, get_record (self),
      (GstRowPlace[]){ gst_row_line_map_locate (
                           self->held_lines, joiner->sides[!self->side].name, partner),
          gst_row_line_map_locate (
              &self->lines, input, ((guint64 *) self->first_users->data)[partner]),
          gst_row_line_map_locate (
              &self->lines, input, joiner->stats.sides[self->side].n_read - 1) },
      error);
}

static inline gboolean
count_use (GstRowPairCounter *self, GstRowJoiner *joiner, guint32 partner, GError **error)
{
  if ((self->marks[partner] & (GST_ROW_MARK_MATCHED | MARK_REUSED)) ==
      GST_ROW_MARK_MATCHED) {
    self->marks[partner] |= MARK_REUSED;
    return gst_row_joiner_record_reuse (joiner) ||
        fail_on_reuse (self, joiner, partner, error);
  }
  if (self->first_users != NULL)
    ((guint64 *) self->first_users->data)[partner] =
        joiner->stats.sides[self->side].n_read - 1;
  return TRUE;
}

static inline gboolean
count_outcome (GstRowPairCounter *self, GstRowJoiner *joiner,
    const GstRowOutcome *outcome, GError **error)
{
  const GstRowBatch *rows = self->pairs->rows;
  const guint flags = outcome->flags;

  if ((flags & GST_ROW_OUTCOME_BEGINS_ROW) && !begin_row (self, joiner, outcome, error))
    return FALSE;
  if (G_UNLIKELY (flags & GST_ROW_OUTCOME_FAILS)) {
    g_propagate_error (error, g_steal_pointer (&self->pairs->error));
    return gst_row_joiner_locate_pair (self->batch, self->n_begun - 1, error);
  }
  if (!(flags & GST_ROW_OUTCOME_HAS_PARTNER))
    return !joiner->sides[self->side].wants_unmatched ||
        gst_row_joiner_list_unmatched (joiner, self->side, get_record (self),
            self->batch->schema, self->batch, error);
  if (joiner->stats.counts_reuse && !count_use (self, joiner, outcome->partner, error))
    return FALSE;

  gst_row_joiner_record_pair (joiner, self->side,
      (GstRowPartners){ get_record (self), 1, !(flags & GST_ROW_OUTCOME_BEGINS_ROW) },
      (GstRowPartners){
          &rows->records[(gsize) self->n_given * rows->view->n_parts + !self->side], 1,
          (self->marks[outcome->partner] & GST_ROW_MARK_MATCHED) != 0 },
      (flags & GST_ROW_OUTCOME_KEY_IS_BLANK) != 0, &self->marks[outcome->key]);
  self->marks[outcome->partner] |= GST_ROW_MARK_MATCHED;
  return TRUE;
}

static inline void
prefetch_marks (const GstRowPairCounter *self, const GstRowOutcome *outcome)
{
  __builtin_prefetch (outcome + 4 * PREFETCHED_OUTCOMES);
  __builtin_prefetch (&self->marks[outcome->partner], TRUE);
  if (self->first_rows != NULL)
    __builtin_prefetch ((guint64 *) self->first_rows->data + outcome->key, TRUE);
}

/* The usual case, of rows whose one partner is the only held row with their key. Counts
 * up to @most of them. */
static guint
count_usual_outcomes (GstRowPairCounter *self, GstRowJoiner *joiner, guint most)
{
  const guint usual = GST_ROW_OUTCOME_BEGINS_ROW | GST_ROW_OUTCOME_HAS_KEY |
      GST_ROW_OUTCOME_HAS_PARTNER | GST_ROW_OUTCOME_IS_GIVEN;
  const guint8 once = GST_ROW_MARK_MATCHED | 1 << SEEN_SHIFT,
               often = GST_ROW_MARK_MATCHED | 2 << SEEN_SHIFT | 1 << !self->side;
  const GstRowOutcome *const outcomes = self->pairs->outcomes + self->n_counted;
  const guint n_left = self->pairs->n_outcomes - self->n_counted;
  const gboolean must_be_unique = joiner->sides[self->side].must_be_unique;
  const guint64 n_read = joiner->stats.sides[self->side].n_read;
  guint64 *const first_rows =
      self->first_rows != NULL ? (guint64 *) self->first_rows->data : NULL;
  guint8 *const marks = self->marks;
  guint count = 0, n_first = 0, n_second = 0;

  for (most = MIN (most, n_left); count < most && outcomes[count].flags == usual;
       count++) {
    const guint8 mark = marks[outcomes[count].key];

    if (mark != 0 && must_be_unique)
      break;
    if (count + PREFETCHED_OUTCOMES < n_left)
      prefetch_marks (self, &outcomes[count + PREFETCHED_OUTCOMES]);
    if (first_rows != NULL)
      first_rows[outcomes[count].key] = n_read + count;
    n_first += mark == 0;
    n_second += mark == once;
    marks[outcomes[count].key] = often - (mark == 0) * (often - once);
  }
  gst_row_joiner_record_read (joiner, self->side, count, 0);
  gst_row_joiner_record_unique_partners (joiner, self->side, count, n_first, n_second);
  return count;
}

/* The same for rows that come out without a partner, and that nothing else looks at. */
static guint
count_lone_outcomes (GstRowPairCounter *self, GstRowJoiner *joiner, guint most)
{
  const guint lone = GST_ROW_OUTCOME_BEGINS_ROW | GST_ROW_OUTCOME_IS_GIVEN;
  const GstRowOutcome *const outcomes = self->pairs->outcomes + self->n_counted;
  guint64 *const n_unsampled =
      &joiner->near_misses.samples[self->side][GST_ROW_KEY_UNMATCHED].n_to_skip;
  guint count = 0;

  if (self->unmatched_keys != NULL || joiner->listener.take_unmatched[self->side] != NULL)
    return 0;
  most = MIN (MIN (most, self->pairs->n_outcomes - self->n_counted), *n_unsampled);
  while (count < most && outcomes[count].flags == lone)
    count++;
  *n_unsampled -= count;
  gst_row_joiner_record_read (joiner, self->side, count, 0);
  return count;
}

GstRowStep
gst_row_pair_counter_run (GstRowPairCounter *self, GstRowJoiner *joiner, GError **error)
{
  GstRowPairs *pairs = self->pairs;
  const guint first = self->n_given, last = first + joiner->output.room;
  const gboolean is_plain = joiner->rules.counts_keys && joiner->condition == NULL &&
      !joiner->rules.keeps_one_partner && !joiner->warnings.watches_growth[!self->side];
  gboolean is_well = TRUE;

  if (pairs == NULL)
    return GST_ROW_STEP_GO_ON;
  while (self->n_counted < pairs->n_outcomes && self->n_given < last) {
    const guint room = last - self->n_given;
    const guint n_usual =
        !(pairs->outcomes[self->n_counted].flags & GST_ROW_OUTCOME_HAS_KEY)
        ? count_lone_outcomes (self, joiner, room)
        : is_plain ? count_usual_outcomes (self, joiner, room)
                   : 0;
    const GstRowOutcome *outcome;

    self->n_counted += n_usual;
    self->n_begun += n_usual;
    self->n_given += n_usual;
    if (n_usual > 0)
      continue;
    outcome = &pairs->outcomes[self->n_counted++];
    if (self->n_counted + PREFETCHED_OUTCOMES < pairs->n_outcomes)
      prefetch_marks (self, outcome + PREFETCHED_OUTCOMES);
    if (!(is_well = count_outcome (self, joiner, outcome, error)))
      break;
    self->n_given += (outcome->flags & GST_ROW_OUTCOME_IS_GIVEN) != 0;
  }

  if (self->n_given > first)
    gst_row_joiner_give_batch (
        joiner, gst_row_batch_slice (pairs->rows, first, self->n_given - first));
  if (self->n_counted == pairs->n_outcomes)
    g_clear_pointer (&self->pairs, gst_row_owner_unref);
  if (!is_well)
    return GST_ROW_STEP_ERROR;
  return self->n_given > first ? GST_ROW_STEP_PAUSE : GST_ROW_STEP_GO_ON;
}

gboolean
gst_row_pair_counter_finish (
    GstRowPairCounter *self, GstRowJoiner *joiner, GError **error)
{
  g_clear_pointer (&self->batch, gst_row_batch_unref);
  return self->unmatched_keys == NULL ||
      gst_row_unmatched_keys_check (
          self->unmatched_keys, joiner, self->side, &self->lines, error);
}
