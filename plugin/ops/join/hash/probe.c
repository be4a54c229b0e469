/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/hash/probe.h"

#define TESTED_AT_ONCE 256

/* So few that their candidates are still in the cache when they are paired. */
#define LOOKED_UP_AT_ONCE 512

/* Pairs end after so many tests, so that a join soon notices that it is cancelled. */
#define MAX_TESTS (1 << 18)

struct _GstRowProber {
  GstRowStage parent;
  GstRowIndex *index;
  GstRowSearch search;
  GstRowJoinLayout *layout;
  GstRowSide side;
  gboolean keeps_one_partner, counts_keys, has_key;
  GstRowPredicate *predicate;     /* or NULL */
  GstRowPredicate *own_predicate; /* of the side's own test, or NULL */
};

struct _GstRowProbe {
  GstRowOwner owner;
  GstRowProber *prober;
  const GstRowRecord *records;
  GstRowKeys keys;
  guint n_looked_up;
  GstRowLookup lookups[LOOKED_UP_AT_ONCE]; /* of the last of those rows */
  gboolean has_lists; /* one of the first rows has several candidates */
  GQueue ahead;       /* of GstRowPairs */

  guint row;
  gboolean is_listing; /* the row's candidates; the rest is about those */
  GstRowListing listing;
  guint next_candidate;
};

/* One call's work. */
typedef struct {
  GstRowPairWriter writer;
  GstRowJoiner *joiner; /* NULL on the pool, as is the next */
  GstRowBlock **state;
  const GstRowPredicate *predicate;
} Run;

static const GstRowLookup *
get_lookup (const GstRowProbe *self, guint row)
{
  return &self->lookups[row % LOOKED_UP_AT_ONCE];
}

/* Testing */

/* Pairs that wait to be tested together. */
typedef struct {
  GstRowRecord pairs[TESTED_AT_ONCE][2];
  guint8 *verdicts[TESTED_AT_ONCE];
  guint count;
} Tests;

static void
run_tests (Tests *self, const GstRowPredicate *predicate)
{
  guint8 passes[TESTED_AT_ONCE];

  if (self->count > 0 &&
      gst_row_predicate_test (predicate, self->pairs[0], 2, self->count, passes))
    for (guint i = 0; i < self->count; i++)
      *self->verdicts[i] = passes[i] ? GST_ROW_VERDICT_PASSES : GST_ROW_VERDICT_FAILS;
  self->count = 0;
}

static inline void
add_test (const GstRowProbe *self, Tests *tests, const GstRowPredicate *predicate,
    guint row, const GstRowIndexEntry *entry, guint8 *verdict)
{
  const GstRowSide side = self->prober->side;

  if (entry == NULL || *verdict != GST_ROW_VERDICT_UNTESTED)
    return;
  tests->pairs[tests->count][side] = self->records[row];
  tests->pairs[tests->count][!side] = gst_row_packed_record (&entry->row);
  tests->verdicts[tests->count++] = verdict;
  if (tests->count == TESTED_AT_ONCE)
    run_tests (tests, predicate);
}

static void
test_first_candidates (GstRowProbe *self, const GstRowPredicate *predicate)
{
  Tests tests;

  tests.count = 0;
  for (guint i = 0; self->row + i < self->n_looked_up; i++)
    add_test (self, &tests, predicate, self->row + i, self->lookups[i].first,
        &self->lookups[i].verdict);
  run_tests (&tests, predicate);
}

static void
test_listed_candidates (GstRowProbe *self, const GstRowPredicate *predicate)
{
  GstRowCandidate *candidates = (GstRowCandidate *) self->listing.candidates->data;
  Tests tests;

  tests.count = 0;
  for (guint i = 0; i < gst_row_listing_count (&self->listing); i++)
    add_test (
        self, &tests, predicate, self->row, candidates[i].entry, &candidates[i].verdict);
  run_tests (&tests, predicate);
}

static void
look_up_more (GstRowProbe *self, const GstRowPredicate *predicate)
{
  const GstRowProber *prober = self->prober;
  GstRowKeys keys = self->keys;

  keys.keys += self->row;
  keys.n_rows = MIN (keys.n_rows - self->row, LOOKED_UP_AT_ONCE);
  for (guint i = 0; i < G_N_ELEMENTS (keys.measures); i++)
    if (keys.measures[i] != NULL)
      keys.measures[i] += self->row;
  prober->index->kind->look_up (prober->index, &prober->search, &keys, self->lookups);
  self->n_looked_up += keys.n_rows;
  if (predicate != NULL)
    test_first_candidates (self, predicate);
}

/* Outcomes */

static inline GstRowOutcome
describe_row (const GstRowProbe *self, guint row)
{
  const GstRowLookup *lookup = get_lookup (self, row);
  const GstRowKey *key = &self->keys.keys[row];
  GstRowOutcome outcome = { GST_ROW_OUTCOME_BEGINS_ROW, lookup->key };

  if (G_LIKELY (lookup->key != GST_ROW_NO_KEY))
    outcome.flags |= GST_ROW_OUTCOME_HAS_KEY |
        (lookup->key_repeats & self->prober->counts_keys) * GST_ROW_OUTCOME_KEY_REPEATS;
  else if (key->is_skipped)
    outcome.flags |= GST_ROW_OUTCOME_KEY_IS_SKIPPED;
  if (G_UNLIKELY (key->size <= 0) && self->prober->has_key)
    outcome.flags |=
        GST_ROW_OUTCOME_KEY_IS_BLANK | (key->size < 0) * GST_ROW_OUTCOME_KEY_IS_NULL;
  return outcome;
}

/* @flags are HAS_PARTNER or FAILS, with an @entry, and else none. */
static inline void
add_outcome (const GstRowProbe *self, GstRowPairWriter *writer, guint row,
    const GstRowIndexEntry *entry, guint flags)
{
  GstRowOutcome outcome = describe_row (self, row);

  outcome.flags =
      (outcome.flags | flags) & ~(self->listing.has_partner * GST_ROW_OUTCOME_BEGINS_ROW);
  outcome.partner = entry != NULL ? entry->number : outcome.key;
  if (!self->prober->counts_keys)
    outcome.key = outcome.partner;
  gst_row_pair_writer_add (writer, outcome, &self->records[row],
      entry != NULL ? gst_row_packed_record (&entry->row) : gst_row_padding);
}

/* The usual case: takes rows that have at most one candidate, which needs no more test.
 */
static void
take_simple_rows (GstRowProbe *self, Run *run)
{
  const gboolean keeps_one_partner = self->prober->keeps_one_partner;
  GstRowPairWriter writer = run->writer;
  guint row = self->row;

  for (; row < self->n_looked_up && writer.room > 0; row++) {
    const GstRowLookup *lookup = get_lookup (self, row);

    if (G_LIKELY (lookup->verdict == GST_ROW_VERDICT_PASSES &&
            (!lookup->has_more || keeps_one_partner)))
      add_outcome (self, &writer, row, lookup->first, GST_ROW_OUTCOME_HAS_PARTNER);
    else if (!lookup->has_more &&
        (lookup->first == NULL || lookup->verdict == GST_ROW_VERDICT_FAILS))
      add_outcome (self, &writer, row, NULL, 0);
    else
      break;
  }
  self->row = row;
  run->writer = writer;
}

/* Listing */

static void
start_listing (GstRowProbe *self)
{
  const GstRowLookup *lookup = get_lookup (self, self->row);
  GstRowListing *listing = &self->listing;

  *listing =
      (GstRowListing){ &self->keys, self->row, lookup, .is_done = !lookup->has_more,
        .candidates =
            listing->candidates != NULL ? listing->candidates : gst_row_block_new (0) };
  listing->candidates->size = self->next_candidate = 0;
  self->is_listing = TRUE;
  if (lookup->first == NULL)
    return;
  gst_row_listing_add (listing, lookup->first, FALSE)->verdict = lookup->verdict;
}

static void
end_row (GstRowProbe *self)
{
  self->row++;
  self->is_listing = self->listing.has_partner = FALSE;
}

/* A row that fails its side's own test needs no search. Returns FALSE if the pool cannot
 * tell. */
static gboolean
apply_own_test (GstRowProbe *self, const Run *run)
{
  const GstRowRecord *record = &self->records[self->row];
  GstRowCondition *test =
      run->joiner != NULL ? run->joiner->sides[self->prober->side].own_test : NULL;
  g_autoptr (GError) error = NULL;
  guint8 passes = TRUE;

  if (test != NULL &&
      gst_row_condition_test_rows (test, record, 1, 1, &passes, &error) == 0)
    passes = TRUE;
  if (run->joiner == NULL && self->prober->own_predicate != NULL &&
      !gst_row_predicate_test (self->prober->own_predicate, record, 1, 1, &passes))
    return FALSE;
  self->listing.is_done = !passes;
  return TRUE;
}

/* Returns FALSE if the pool cannot. */
static gboolean
list_more (GstRowProbe *self, Run *run)
{
  const GstRowProber *prober = self->prober;
  GstRowListing *listing = &self->listing;
  /* Whatever is tested after the one partner is tested in vain. */
  const guint wanted = prober->keeps_one_partner
      ? MIN (2U << MIN (listing->n_listings, 8), TESTED_AT_ONCE)
      : TESTED_AT_ONCE;

  listing->candidates->size = self->next_candidate = 0;
  listing->state = run->state;
  if (listing->n_listings == 0 && !apply_own_test (self, run))
    return FALSE;
  if (!listing->is_done &&
      !prober->index->kind->list (prober->index, &prober->search, listing, wanted)) {
    listing->candidates->size = 0;
    return FALSE;
  }
  listing->n_listings++;
  if (run->predicate != NULL)
    test_listed_candidates (self, run->predicate);
  return TRUE;
}

/* Returns FALSE if the pool cannot. */
static gboolean
take_candidate (GstRowProbe *self, Run *run)
{
  const GstRowCandidate *candidate =
      (const GstRowCandidate *) self->listing.candidates->data + self->next_candidate;
  const GstRowIndexKind *kind = self->prober->index->kind;
  gboolean passes = candidate->verdict == GST_ROW_VERDICT_PASSES;

  if (candidate->verdict == GST_ROW_VERDICT_UNTESTED) {
    const GstRowRecord partner = gst_row_packed_record (&candidate->entry->row);
    const GstRowRecord *pair[2];

    if (run->joiner == NULL)
      return FALSE;
    pair[self->prober->side] = &self->records[self->row];
    pair[!self->prober->side] = &partner;
    if (!gst_row_condition_test (
            run->joiner->condition, pair, &passes, &run->writer.pairs->error)) {
      add_outcome (
          self, &run->writer, self->row, candidate->entry, GST_ROW_OUTCOME_FAILS);
      end_row (self);
      return TRUE;
    }
    run->predicate = gst_row_condition_get_predicate (run->joiner->condition);
  }
  self->next_candidate++;
  run->writer.pairs->n_tests += !passes || !self->prober->search.is_whole;
  if (!passes)
    return TRUE;
  add_outcome (
      self, &run->writer, self->row, candidate->entry, GST_ROW_OUTCOME_HAS_PARTNER);
  self->listing.has_partner = TRUE;
  if (kind->note_partner != NULL && self->listing.n_listings > 0 &&
      self->listing.state != NULL)
    kind->note_partner (
        self->prober->index, &self->prober->search, &self->listing, candidate);
  if (self->prober->keeps_one_partner)
    end_row (self);
  return TRUE;
}

/* Returns FALSE if the pool cannot. */
static gboolean
step (GstRowProbe *self, Run *run)
{
  if (!self->is_listing) {
    if (self->row == self->n_looked_up)
      look_up_more (self, run->predicate);
    take_simple_rows (self, run);
    if (self->row < self->n_looked_up && run->writer.room > 0)
      start_listing (self);
    return TRUE;
  }
  if (self->next_candidate < gst_row_listing_count (&self->listing))
    return take_candidate (self, run);
  if (!self->listing.is_done)
    return list_more (self, run);
  if (!self->listing.has_partner)
    add_outcome (self, &run->writer, self->row, NULL, 0);
  end_row (self);
  return TRUE;
}

static GstRowPairs *
make_pairs (GstRowProbe *self, GstRowJoiner *joiner, GstRowBlock **state, guint most)
{
  const GstRowProber *prober = self->prober;
  const guint n_left = self->keys.n_rows - self->row;
  Run run = { .joiner = joiner, state, prober->predicate };

  if (n_left == 0)
    return NULL;
  if (joiner != NULL && joiner->condition != NULL)
    run.predicate = gst_row_condition_get_predicate (joiner->condition);
  run.writer = gst_row_pair_writer_start (
      prober->layout, prober->side, self->has_lists ? most : MIN (most, n_left));
  while (self->row < self->keys.n_rows && run.writer.room > 0 &&
      run.writer.pairs->n_tests < MAX_TESTS && step (self, &run))
    continue;
  return gst_row_pair_writer_finish (&run.writer, prober->index);
}

GstRowPairs *
gst_row_probe_try (GstRowProbe *self)
{
  GstRowPairs *pairs = make_pairs (self, NULL, NULL, GST_ROW_MAX_OUTCOMES);

  if (pairs != NULL && pairs->n_outcomes == 0 && pairs->n_tests == 0)
    g_clear_pointer (&pairs, gst_row_owner_unref);
  return pairs;
}

GstRowPairs *
gst_row_probe_next (
    GstRowProbe *self, GstRowJoiner *joiner, GstRowBlock **state, guint most)
{
  return self->ahead.length > 0
      ? g_queue_pop_head (&self->ahead)
      : make_pairs (self, joiner, state, MIN (most, GST_ROW_MAX_OUTCOMES));
}

static void
free_probe (GstRowOwner *owner)
{
  GstRowProbe *self = (GstRowProbe *) owner;

  g_queue_clear_full (&self->ahead, gst_row_owner_unref);
  g_clear_pointer (&self->listing.candidates, gst_row_owner_unref);
  gst_row_owner_unref (self->prober);
  g_free (self);
}

GstRowProbe *
gst_row_probe_new (
    const GstRowProber *prober, const GstRowRecord *records, const GstRowKeys *keys)
{
  GstRowProbe *self = g_new0 (GstRowProbe, 1);

  gst_row_owner_init (&self->owner, 0, free_probe);
  self->prober = gst_row_owner_ref ((gpointer) prober);
  self->records = records;
  self->keys = *keys;
  look_up_more (self, prober->predicate);
  for (guint row = 0; row < self->n_looked_up && !prober->keeps_one_partner &&
       prober->search.match != GST_ROW_MATCH_ONCE && !self->has_lists;
       row++)
    self->has_lists = get_lookup (self, row)->has_more;
  return self;
}

/* The stage */

static gpointer
run_stage (const GstRowStage *stage, const GstRowBatch *batch, gconstpointer keys)
{
  const GstRowProber *prober = (const GstRowProber *) stage;
  GstRowProbe *self = gst_row_probe_new (prober, batch->records, keys);
  GstRowPairs *pairs;

  while (self->ahead.length < GST_ROW_MAX_PAIRS_AHEAD &&
      (pairs = gst_row_probe_try (self)) != NULL) {
    gst_row_pairs_run_stages (pairs, prober->layout);
    g_queue_push_tail (&self->ahead, pairs);
    self->owner.weight += pairs->owner.weight;
  }
  return self;
}

static void
clear_prober (gpointer stage)
{
  GstRowProber *self = stage;

  gst_row_owner_unref (self->index);
  gst_row_owner_unref (self->layout);
  g_clear_pointer (&self->predicate, gst_row_owner_unref);
  g_clear_pointer (&self->own_predicate, gst_row_owner_unref);
}

static GstRowPredicate *
get_predicate (GstRowCondition *condition)
{
  return condition != NULL ? gst_row_condition_get_predicate (condition) : NULL;
}

void
gst_row_prober_update (GstRowProber **self, GstRowJoiner *joiner, GstRowSide side,
    GstRowIndex *index, const GstRowSearch *search)
{
  GstRowPredicate *predicate = get_predicate (joiner->condition),
                  *own_predicate = get_predicate (joiner->sides[side].own_test);
  const GstRowProber *old = *self;
  GstRowProber *prober;

  if (old != NULL && old->layout == joiner->output.layout &&
      old->predicate == predicate && old->own_predicate == own_predicate &&
      old->search.asof.is_settled == joiner->asof.is_settled)
    return;
  g_clear_pointer (self, gst_row_owner_unref);
  prober = *self =
      gst_row_stage_new ((GstRowStage){ .run = run_stage }, sizeof *prober, clear_prober);
  *prober = (GstRowProber){ prober->parent, gst_row_owner_ref (index), *search,
    gst_row_owner_ref (joiner->output.layout), side,
    .keeps_one_partner = joiner->rules.keeps_one_partner,
    .counts_keys = joiner->rules.counts_keys,
    .has_key = joiner->sides[side].keyer->n_keys > 0,
    .predicate = predicate != NULL ? gst_row_owner_ref (predicate) : NULL,
    .own_predicate = own_predicate != NULL ? gst_row_owner_ref (own_predicate) : NULL };
  prober->search.asof = joiner->asof;
}
