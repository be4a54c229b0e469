/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The hash join once its index is finished: probing and sweeping. */
#include "ops/join/hash/hash-matcher.h"

#define PREFETCHED_ROWS 12

/* After each so many tests of the condition, their total is estimated. */
#define TESTS_PER_ESTIMATE (1 << 20)

/* What this run knows of each build row. The key's marks are on its last row. */
enum {
  MARK_KEY_SEEN = 1,
  MARK_KEY_SEEN_AGAIN = 2,
  MARK_MATCHED = 4,
  /* Under a condition: some row with the key has passed it twice. */
  MARK_KEY_PROBE_PAIRED_AGAIN = 8,
  MARK_KEY_BUILD_PAIRED_AGAIN = 16,
};

static GstRowStep
sweep (GstRowHash *self, GstRowJoiner *joiner, GError **error)
{
  const GstRowIndexEntry *entry;

  if (!gst_row_joiner_wants (joiner, self->build, TRUE) &&
      !gst_row_joiner_wants (joiner, self->build, FALSE))
    return GST_ROW_STEP_END;

  while (joiner->room > 0) {
    GstRowRecord record;

    if ((entry = gst_row_held_rows_next (self->index->rows, &self->swept)) == NULL)
      return GST_ROW_STEP_END;
    record = gst_row_packed_record (&entry->row);
    if (g_cancellable_set_error_if_cancelled (joiner->cancellable, error) ||
        !gst_row_joiner_emit_alone (joiner, self->build, &record,
            (self->marks[entry->number] & MARK_MATCHED) != 0, self->index, error))
      return GST_ROW_STEP_ERROR;
  }
  return GST_ROW_STEP_PAUSE;
}

/* @first and @second are the numbers of two rows with the key of @record. */
G_GNUC_NO_INLINE static gboolean
fail_on_repeat (GstRowHash *self, GstRowJoiner *joiner, GstRowSide side,
    const GstRowRecord *record, guint64 first, guint64 second, GError **error)
{
  const char *input = joiner->sides[side].name;
  const GstRowPlace places[2] = { gst_row_line_map_locate (
                                      &self->lines[side], input, first),
    gst_row_line_map_locate (&self->lines[side], input, second) };

  return gst_row_joiner_fail_on_repeat (joiner, side, record, places, error);
}

/* Probing */

static const GstRowFound *
get_found (const GstRowHash *self)
{
  return (const GstRowFound *) ((GstRowBlock *) self->found)->data;
}

static inline guint64 *
get_first_probes (const GstRowHash *self)
{
  return self->first_probes != NULL ? (guint64 *) self->first_probes->data : NULL;
}

static void
set_follow_up (GstRowHash *self, const GstRowJoiner *joiner)
{
  self->rule.asof = joiner->asof;
  self->search =
      self->index->order != NULL ? gst_row_search_new (self->index, &self->rule) : NULL;
  g_clear_pointer (&self->lookup, gst_row_owner_unref);
  self->lookup =
      self->search != NULL ? self->search : gst_row_index_lookup_new (self->index);
}

static gboolean
look_up_batch (GstRowHash *self, GstRowJoiner *joiner, GError **error)
{
  const GstRowKeyer *keyer = joiner->sides[self->probe].keyer;

  if (self->rule.asof.is_settled != joiner->asof.is_settled)
    set_follow_up (self, joiner);
  g_clear_pointer (&self->found, gst_row_owner_unref);
  self->found = gst_row_keyer_run_stage (keyer, self->batch, self->lookup);
  self->keys = gst_row_keyer_get_keys (keyer);
  self->row = 0;
  if (self->unmatched_keys == NULL)
    return TRUE;
  gst_row_line_map_add (&self->lines[self->probe], self->batch);
  return gst_row_unmatched_keys_add (self->unmatched_keys, self->batch, get_found (self),
      joiner->stats.sides[self->probe].n_read, joiner->cancellable, error);
}

static inline guint8
see_key (guint8 marks)
{
  return marks | MARK_KEY_SEEN | (marks & MARK_KEY_SEEN) * MARK_KEY_SEEN_AGAIN;
}

static inline gboolean
is_seen_once (guint8 marks)
{
  return (marks & (MARK_KEY_SEEN | MARK_KEY_SEEN_AGAIN)) == MARK_KEY_SEEN;
}

/* Returns whether the probe side had this key before. */
static inline gboolean
count_key (GstRowHash *self, GstRowJoiner *joiner, const GstRowIndexEntry *last)
{
  guint8 seen = self->marks[last->number];
  guint is_first = !(seen & MARK_KEY_SEEN);
  guint is_second = is_seen_once (seen);
  guint build_repeats = last->next != last;

  self->marks[last->number] = see_key (seen);
  joiner->stats.sides[self->build].n_repeated_keys += is_first & build_repeats;
  joiner->stats.sides[self->probe].n_repeated_keys += is_second;
  joiner->stats.n_many_to_many_keys += is_second & build_repeats;
  return !is_first;
}

static inline gboolean
note_key (GstRowHash *self, GstRowJoiner *joiner, GError **error)
{
  const GstRowJoinSide *side = &joiner->sides[self->probe];
  const GstRowKey *key = &side->keyer->keys[self->row];
  const GstRowIndexEntry *last = self->last;
  gboolean is_repeat = count_key (self, joiner, last);

  if (side->must_be_unique) {
    guint64 number = joiner->stats.sides[self->probe].n_read - 1;

    if (is_repeat)
      return fail_on_repeat (self, joiner, self->probe, &self->batch->records[self->row],
          get_first_probes (self)[last->number], number, error);
    get_first_probes (self)[last->number] = number;
  }
  if (gst_row_joiner_is_blank_key (joiner, key))
    joiner->stats.n_blank_key_pairs += self->index->rows->n_blank_rows[key->size < 0];

  /* The partners are all marked, and there are no pairs to give. */
  if (!joiner->gives_pairs && joiner->condition == NULL && !joiner->keeps_one_partner &&
      is_repeat)
    self->partner = last;
  return TRUE;
}

static inline void
drop_candidates (GstRowHash *self)
{
  self->partner = NULL;
  gst_row_search_stop (&self->cursor);
}

static inline gboolean
begin_row (GstRowHash *self, GstRowJoiner *joiner, GError **error)
{
  guint64 number = joiner->stats.sides[self->probe].n_read++;

  joiner->stats.sides[self->probe].n_blank_keys +=
      joiner->sides[self->probe].keyer->keys[self->row].is_skipped;
  self->is_row_begun = TRUE;
  self->has_row_passed =
      self->passes != NULL && gst_row_passes_is_matched (self->passes, number);
  if (self->search != NULL) {
    if (self->row + PREFETCHED_ROWS < joiner->sides[self->probe].keyer->n_good_rows) {
      __builtin_prefetch (&self->batch->records[self->row + PREFETCHED_ROWS]);
      gst_row_search_prefetch_marks (
          self->found, self->marks, self->row + PREFETCHED_ROWS);
    }
    self->last = gst_row_search_start (
        &self->cursor, self->search, self->found, &self->keys, self->row);
  } else {
    self->last = self->partner = get_found (self)[self->row].last;
    if (self->last != NULL &&
        (joiner->match != GST_ROW_MATCH_LAST || joiner->condition != NULL))
      self->partner = self->last->next;
  }
  if (self->last == NULL && self->passes == NULL)
    gst_row_near_misses_note (&joiner->near_misses, self->probe, GST_ROW_KEY_UNMATCHED,
        &self->batch->records[self->row]);
  if (self->has_row_passed && joiner->keeps_one_partner)
    drop_candidates (self);
  return self->last == NULL || !joiner->counts_keys || note_key (self, joiner, error);
}

static inline gboolean
next_candidate (GstRowHash *self, GstRowCandidate *candidate)
{
  const GstRowIndexEntry *entry = self->partner;
  const GstRowCandidate *listed;

  if (entry != NULL) {
    self->partner = entry != self->last ? entry->next : NULL;
    *candidate = (GstRowCandidate){ gst_row_packed_record (&entry->row), entry->number };
    return TRUE;
  }
  if ((listed = gst_row_search_next (&self->cursor)) != NULL)
    *candidate = *listed;
  return listed != NULL;
}

G_GNUC_NO_INLINE static void
estimate_tests (const GstRowHash *self, GstRowJoiner *joiner)
{
  guint64 n_begun = joiner->stats.sides[self->probe].n_read;
  guint64 n_rows = MAX (joiner->sides[self->probe].n_expected_rows,
      n_begun + self->batch->n_rows - self->row);

  gst_row_join_warn_of_tests (
      joiner, (double) self->n_tests / (double) n_begun * (double) n_rows);
}

static inline gboolean
test_candidate (GstRowHash *self, GstRowJoiner *joiner, const GstRowCandidate *candidate,
    gboolean *passes, GError **error)
{
  const GstRowRecord *pair[2];

  *passes = TRUE;
  if (joiner->condition == NULL || candidate->is_sure)
    return TRUE;
  if (++self->n_tests % TESTS_PER_ESTIMATE == 0)
    estimate_tests (self, joiner);
  pair[self->probe] = &self->batch->records[self->row];
  pair[self->build] = &candidate->record;
  return gst_row_joiner_test (joiner, pair, self->probe, self->batch, passes, error);
}

/* Sets *@is_found if the row has another partner. */
static inline gboolean
find_partner (GstRowHash *self, GstRowJoiner *joiner, GstRowCandidate *partner,
    gboolean *is_found, GError **error)
{
  GstRowCandidate later;
  gboolean passes;

  *is_found = FALSE;
  while (!*is_found && next_candidate (self, partner))
    if (!test_candidate (self, joiner, partner, is_found, error))
      return FALSE;
  while (joiner->match == GST_ROW_MATCH_LAST && next_candidate (self, &later)) {
    if (!test_candidate (self, joiner, &later, &passes, error))
      return FALSE;
    if (passes)
      *partner = later;
  }
  if (joiner->keeps_one_partner)
    drop_candidates (self);
  return TRUE;
}

/* For the warnings: counts a pair that has passed the condition, or has been chosen. */
static inline void
count_passed (GstRowHash *self, GstRowJoiner *joiner, gboolean was_marked)
{
  const guint8 both = MARK_KEY_PROBE_PAIRED_AGAIN | MARK_KEY_BUILD_PAIRED_AGAIN;
  gboolean was_many_to_many;
  guint8 *mark;

  joiner->warnings.n_blank_key_pairs += gst_row_joiner_is_blank_key (
      joiner, &joiner->sides[self->probe].keyer->keys[self->row]);
  if (joiner->keeps_one_partner || !joiner->counts_keys)
    return;
  mark = &self->marks[self->last->number];
  was_many_to_many = (*mark & both) == both;
  *mark |= self->has_row_passed * MARK_KEY_PROBE_PAIRED_AGAIN |
      was_marked * MARK_KEY_BUILD_PAIRED_AGAIN;
  joiner->warnings.n_many_to_many_keys += !was_many_to_many && (*mark & both) == both;
}

static inline void
take_partner (GstRowHash *self, GstRowJoiner *joiner, const GstRowCandidate *partner)
{
  const GstRowRecord *record = &self->batch->records[self->row];
  gboolean was_marked = (self->marks[partner->number] & MARK_MATCHED) != 0;

  if (joiner->condition != NULL || joiner->keeps_one_partner)
    count_passed (self, joiner, was_marked);
  if (G_UNLIKELY (joiner->warnings.watches_growth[self->probe] & self->has_row_passed))
    gst_row_join_warn_of_growth (joiner, self->probe, record);
  if (G_UNLIKELY (joiner->warnings.watches_growth[self->build] & was_marked))
    gst_row_join_warn_of_growth (joiner, self->build, &partner->record);
  joiner->stats.sides[self->probe].n_matched += !self->has_row_passed;
  joiner->stats.sides[self->build].n_matched += !was_marked;
  self->has_row_passed = TRUE;
  self->marks[partner->number] |= MARK_MATCHED;
  if (joiner->gives_pairs) {
    GstRowRecord *parts = gst_row_joiner_add_row (joiner, GST_ROW_INDICATE_BOTH);

    parts[self->probe] = *record;
    parts[self->build] = partner->record;
  }
}

/* Needs room for a row. */
static inline gboolean
end_row (GstRowHash *self, GstRowJoiner *joiner, GError **error)
{
  if (self->passes != NULL &&
      !gst_row_passes_note_row (self->passes, joiner->stats.sides[self->probe].n_read - 1,
          &joiner->sides[self->probe].keyer->keys[self->row], self->has_row_passed))
    return TRUE;
  return !gst_row_joiner_wants (joiner, self->probe, self->has_row_passed) ||
      gst_row_joiner_emit_alone (joiner, self->probe, &self->batch->records[self->row],
          self->has_row_passed, self->batch, error);
}

/* Whether a row with one partner needs no more than pair_only_partners() does. */
static gboolean
is_plain (const GstRowHash *self, const GstRowJoiner *joiner)
{
  return joiner->gives_pairs && joiner->condition == NULL && !joiner->keeps_one_partner &&
      !joiner->warnings.watches_growth[self->build];
}

/* The usual case: takes rows that have one partner, or have none and are not wanted. */
static void
pair_only_partners (GstRowHash *self, GstRowJoiner *joiner, guint end)
{
  const gboolean stops_at_unmatched = gst_row_joiner_wants (joiner, self->probe, FALSE) ||
      joiner->sides[self->probe].keyer->has_skipped;
  const GstRowSide probe = self->probe;
  const GstRowRecord *records = self->batch->records;
  const GstRowFound *found = get_found (self);
  const guint64 first_number = joiner->stats.sides[probe].n_read - self->row;
  guint64 *first_probes = get_first_probes (self);
  guint8 *marks = self->marks;
  guint row = self->row, room = joiner->room, n_first = 0, n_second = 0;

  for (; row < end && joiner->room > 0; row++) {
    GstRowRecord *parts;
    guint8 seen;

    if (G_UNLIKELY (!found[row].is_only)) {
      if (found[row].last != NULL || stops_at_unmatched ||
          !gst_row_near_misses_skip (&joiner->near_misses, probe, GST_ROW_KEY_UNMATCHED))
        break;
      continue;
    }
    seen = marks[found[row].number];
    if (first_probes != NULL) {
      guint32 later = found[MIN (row + PREFETCHED_ROWS, end - 1)].number;

      __builtin_prefetch (&marks[later], TRUE);
      __builtin_prefetch (&first_probes[later], TRUE);
      if (seen & MARK_KEY_SEEN)
        break;
      first_probes[found[row].number] = first_number + row;
    }
    marks[found[row].number] = see_key (seen) | MARK_MATCHED;
    n_first += !(seen & MARK_KEY_SEEN);
    n_second += is_seen_once (seen);
    parts = gst_row_joiner_add_row (joiner, GST_ROW_INDICATE_BOTH);
    parts[probe] = records[row];
    parts[!probe] = gst_row_found_record (&found[row]);
  }
  joiner->stats.sides[probe].n_read += row - self->row;
  joiner->stats.sides[probe].n_matched += room - joiner->room;
  joiner->stats.sides[probe].n_repeated_keys += n_second;
  joiner->stats.sides[self->build].n_matched += n_first;
  self->row = row;
}

static GstRowStep
probe_batch (GstRowHash *self, GstRowJoiner *joiner, GError **error)
{
  const GstRowKeyer *keyer = joiner->sides[self->probe].keyer;
  const gboolean may_hurry = is_plain (self, joiner);

  gst_row_joiner_pin (joiner, self->probe, self->batch);
  gst_row_joiner_pin (joiner, self->build, self->index);

  for (; self->row < keyer->n_good_rows; self->row++, self->is_row_begun = FALSE) {
    gboolean is_found;

    if (may_hurry && !self->is_row_begun)
      pair_only_partners (self, joiner, keyer->n_good_rows);
    if (joiner->room == 0 || self->row == keyer->n_good_rows)
      break;
    if (!self->is_row_begun && !begin_row (self, joiner, error))
      return GST_ROW_STEP_ERROR;
    do {
      GstRowCandidate partner;

      if (!find_partner (self, joiner, &partner, &is_found, error))
        return GST_ROW_STEP_ERROR;
      if (is_found)
        take_partner (self, joiner, &partner);
      if (joiner->room == 0)
        return GST_ROW_STEP_PAUSE;
    } while (is_found);
    if (!end_row (self, joiner, error))
      return GST_ROW_STEP_ERROR;
  }
  if (joiner->room == 0)
    return GST_ROW_STEP_PAUSE;
  return gst_row_keyer_check_rows (keyer, error) ? GST_ROW_STEP_GO_ON
                                                 : GST_ROW_STEP_ERROR;
}

/* Under a condition or a choice, a build row may be without a partner for other reasons
 * than its key. */
static void
sample_build_keys (const GstRowHash *self, GstRowJoiner *joiner)
{
  const gboolean marks_keys = joiner->condition == NULL && !joiner->keeps_one_partner;
  /* A prebuilt index serves many joins, each of which may be small. */
  const gboolean has_unmatched = marks_keys && !joiner->has_text_index &&
      joiner->stats.sides[self->build].n_matched < self->index->n_rows;

  if (self->passes == NULL &&
      (has_unmatched ||
          gst_row_near_misses_has_unmatched (&joiner->near_misses, self->probe)))
    gst_row_near_misses_note_held (&joiner->near_misses, self->build, self->index->rows,
        self->marks, MARK_MATCHED,
        marks_keys ? GST_ROW_KEY_UNMATCHED : GST_ROW_KEY_UNTRIED);
}

static GstRowStep
probe (GstRowHash *self, GstRowJoiner *joiner, GError **error)
{
  while (self->batch != NULL) {
    GstRowStep step = probe_batch (self, joiner, error);
    GstRowBatch *next;

    if (step == GST_ROW_STEP_GO_ON)
      step = gst_row_joiner_read (joiner, self->probe, joiner->demand, &next, error);
    if (step != GST_ROW_STEP_GO_ON)
      return step;
    gst_row_batch_unref (self->batch);
    self->batch = next;
    if (next != NULL && !look_up_batch (self, joiner, error))
      return GST_ROW_STEP_ERROR;
  }

  sample_build_keys (self, joiner);
  self->state = sweep;
  return self->unmatched_keys == NULL ||
          gst_row_unmatched_keys_check (
              self->unmatched_keys, joiner, self->probe, &self->lines[self->probe], error)
      ? GST_ROW_STEP_GO_ON
      : GST_ROW_STEP_ERROR;
}

GstRowStep
gst_row_hash_start_probing (GstRowHash *self, GstRowJoiner *joiner, GError **error)
{
  const GstRowIndex *index = self->index;
  GstRowKeyer *keyer = joiner->sides[self->probe].keyer;
  GstRowBudget rest = joiner->budget;

  if (joiner->sides[self->build].must_be_unique && index->repeat != NULL) {
    GstRowRecord record = gst_row_packed_record (&index->repeat->row);

    fail_on_repeat (self, joiner, self->build, &record, index->repeated_number,
        index->repeat->number, error);
    return GST_ROW_STEP_ERROR;
  }

  rest.limit -= MIN (gst_row_index_measure (index), rest.limit - rest.limit / 8);
  if (joiner->sides[self->probe].must_be_unique) {
    self->first_probes = gst_row_block_new (index->n_rows * sizeof (guint64));
    self->unmatched_keys = gst_row_unmatched_keys_new (keyer, rest);
  }
  joiner->stats.sides[self->build].n_read += index->n_rows;
  joiner->stats.sides[self->build].n_blank_keys += index->n_skipped;
  self->marks = g_malloc0 (index->n_rows + (gsize) 1);
  set_follow_up (self, joiner);
  if (self->batch != NULL && (keyer->types_are_implied || self->has_ranges) &&
      !gst_row_joiner_read_again (joiner, self->probe, self->batch, error))
    return GST_ROW_STEP_ERROR;
  if (self->batch != NULL && !look_up_batch (self, joiner, error))
    return GST_ROW_STEP_ERROR;
  self->state = probe;
  return GST_ROW_STEP_GO_ON;
}
