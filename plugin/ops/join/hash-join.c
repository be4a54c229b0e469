/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The hash join: holds the build side in an index, and streams the other, the probe side.
 *
 * start    read the probe side's columns, so that a wrong name fails before the build
 * build    fill the index; if it outgrows the budget, sort both sides and merge instead
 * probe    give each probe row's pairs, and the row alone if the join's kind wants that
 * sweep    give the build rows that the join's kind wants alone, as a right join does
 */
#include "base/error.h"
#include "ops/join/hash-index.h"
#include "ops/join/merge-matcher.h"
#include "ops/join/unmatched-keys.h"

/* What this run knows of each build row. The key's marks are on its last row. */
enum {
  MARK_KEY_SEEN = 1,
  MARK_KEY_SEEN_AGAIN = 2,
  MARK_MATCHED = 4,
  /* Under a condition: some row with the key has passed it twice. */
  MARK_KEY_PROBE_PAIRED_AGAIN = 8,
  MARK_KEY_BUILD_PAIRED_AGAIN = 16,
};

typedef struct _Hash Hash;
struct _Hash {
  GstRowMatcher parent;
  GstRowStep (*state) (Hash *self, GstRowJoiner *joiner, GError **error);
  GstRowSide build, probe;
  GstRowIndex *index;
  guint8 *marks;

  GstRowBatch *batch; /* of the probe side */
  GstRowBlock *found; /* a GstRowFound for each of its good rows */
  guint row;
  gboolean is_row_begun;
  gboolean has_row_passed;
  const GstRowIndexEntry *partner; /* the next to try, or NULL */

  GstRowHeldCursor swept;

  /* For a side that validate wants unique. */
  GstRowLineMap lines[2];
  guint64 *first_probes; /* for each key, the number of the first probe row with it */
  GstRowUnmatchedKeys *unmatched_keys;
};

static GstRowStep
sweep (Hash *self, GstRowJoiner *joiner, GError **error)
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
        !gst_row_joiner_settle (joiner, self->build, &record,
            (self->marks[entry->number] & MARK_MATCHED) != 0, self->index, error))
      return GST_ROW_STEP_ERROR;
  }
  return GST_ROW_STEP_PAUSE;
}

/* @first and @second are the numbers of two rows with the key of @record. */
G_GNUC_NO_INLINE static gboolean
fail_on_repeat (Hash *self, GstRowJoiner *joiner, GstRowSide side,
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
get_found (const Hash *self)
{
  return (const GstRowFound *) self->found->data;
}

static gboolean
look_up_batch (Hash *self, GstRowJoiner *joiner, GError **error)
{
  const GstRowKeyer *keyer = joiner->sides[self->probe].keyer;

  g_clear_pointer (&self->found, gst_row_owner_unref);
  self->found = gst_row_keyer_follow_up (keyer, self->batch);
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
count_key (Hash *self, GstRowJoiner *joiner, const GstRowIndexEntry *last)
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
begin_row (Hash *self, GstRowJoiner *joiner, const GstRowIndexEntry *last, GError **error)
{
  const GstRowJoinSide *side = &joiner->sides[self->probe];
  const GstRowRecord *record = &self->batch->records[self->row];
  const GstRowKey *key = &side->keyer->keys[self->row];
  gboolean is_repeat;

  joiner->stats.sides[self->probe].n_read++;
  self->is_row_begun = TRUE;
  self->has_row_passed = FALSE;
  self->partner = last != NULL ? last->next : NULL;
  if (last == NULL)
    return TRUE;

  is_repeat = count_key (self, joiner, last);
  if (side->must_be_unique) {
    guint64 number = joiner->stats.sides[self->probe].n_read - 1;

    if (is_repeat)
      return fail_on_repeat (self, joiner, self->probe, record,
          self->first_probes[last->number], number, error);
    self->first_probes[last->number] = number;
  }
  if (gst_row_joiner_is_blank_key (joiner, key))
    joiner->stats.n_blank_key_pairs += self->index->rows->n_blank_rows[key->size < 0];

  /* The partners are all marked, and there are no pairs to give. */
  if (!joiner->gives_pairs && joiner->condition == NULL && is_repeat)
    self->partner = last;
  return TRUE;
}

/* For the warnings: counts a pair that has passed the condition. */
static void
count_passed (Hash *self, GstRowJoiner *joiner, gboolean was_marked)
{
  const guint8 both = MARK_KEY_PROBE_PAIRED_AGAIN | MARK_KEY_BUILD_PAIRED_AGAIN;
  guint8 *mark = &self->marks[get_found (self)[self->row].number];
  gboolean was_many_to_many = (*mark & both) == both;

  *mark |= self->has_row_passed * MARK_KEY_PROBE_PAIRED_AGAIN |
      was_marked * MARK_KEY_BUILD_PAIRED_AGAIN;
  joiner->surprises.n_many_to_many_keys += !was_many_to_many && (*mark & both) == both;
  joiner->surprises.n_blank_key_pairs += gst_row_joiner_is_blank_key (
      joiner, &joiner->sides[self->probe].keyer->keys[self->row]);
}

static inline gboolean
try_partner (
    Hash *self, GstRowJoiner *joiner, const GstRowIndexEntry *entry, GError **error)
{
  const GstRowRecord held = gst_row_packed_record (&entry->row);
  const GstRowRecord *pair[2];
  gboolean passes = TRUE, was_marked = (self->marks[entry->number] & MARK_MATCHED) != 0;

  pair[self->probe] = &self->batch->records[self->row];
  pair[self->build] = &held;
  if (joiner->condition != NULL &&
      !gst_row_joiner_test (joiner, pair, self->probe, self->batch, &passes, error))
    return FALSE;
  if (!passes)
    return TRUE;

  if (joiner->condition != NULL)
    count_passed (self, joiner, was_marked);
  if (G_UNLIKELY (joiner->surprises.watches_growth[self->probe] & self->has_row_passed))
    gst_row_surprises_warn_of_growth (
        joiner, self->probe, &self->batch->records[self->row]);
  if (G_UNLIKELY (joiner->surprises.watches_growth[self->build] & was_marked))
    gst_row_surprises_warn_of_growth (joiner, self->build, &held);
  joiner->stats.sides[self->probe].n_matched += !self->has_row_passed;
  joiner->stats.sides[self->build].n_matched += !was_marked;
  self->has_row_passed = TRUE;
  self->marks[entry->number] |= MARK_MATCHED;
  if (joiner->gives_pairs)
    gst_row_joiner_give (
        joiner, pair[GST_ROW_LEFT], pair[GST_ROW_RIGHT], GST_ROW_INDICATE_BOTH);
  return TRUE;
}

/* Whether a row with one partner needs no more than pair_only_partners() does. */
static gboolean
is_plain (const Hash *self, const GstRowJoiner *joiner)
{
  return joiner->gives_pairs && joiner->condition == NULL &&
      !joiner->sides[self->probe].must_be_unique &&
      !joiner->surprises.watches_growth[self->build];
}

/* The usual case: takes rows that have one partner, or have none and are not wanted. */
static void
pair_only_partners (Hash *self, GstRowJoiner *joiner, guint end)
{
  const gboolean stops_at_unmatched = gst_row_joiner_wants (joiner, self->probe, FALSE);
  const GstRowSide probe = self->probe;
  const GstRowRecord *records = self->batch->records;
  const GstRowFound *found = get_found (self);
  guint8 *marks = self->marks;
  guint row = self->row, room = joiner->room, n_first = 0, n_second = 0;

  for (; row < end && joiner->room > 0; row++) {
    GstRowRecord *parts;
    guint8 seen;

    if (G_UNLIKELY (!found[row].is_only)) {
      if (found[row].last != NULL || stops_at_unmatched)
        break;
      continue;
    }
    seen = marks[found[row].number];
    marks[found[row].number] = see_key (seen) | MARK_MATCHED;
    n_first += !(seen & MARK_KEY_SEEN);
    n_second += is_seen_once (seen);
    parts = gst_row_joiner_give_pair (joiner);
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
probe_batch (Hash *self, GstRowJoiner *joiner, GError **error)
{
  const GstRowKeyer *keyer = joiner->sides[self->probe].keyer;
  const gboolean may_hurry = is_plain (self, joiner);

  gst_row_joiner_pin (joiner, self->probe, self->batch);
  gst_row_joiner_pin (joiner, self->build, self->index);

  for (; self->row < keyer->n_good_rows; self->row++, self->is_row_begun = FALSE) {
    const GstRowIndexEntry *last;

    if (may_hurry && !self->is_row_begun)
      pair_only_partners (self, joiner, keyer->n_good_rows);
    if (joiner->room == 0 || self->row == keyer->n_good_rows)
      break;
    last = get_found (self)[self->row].last;
    if (!self->is_row_begun && !begin_row (self, joiner, last, error))
      return GST_ROW_STEP_ERROR;
    while (self->partner != NULL) {
      const GstRowIndexEntry *entry = self->partner;

      self->partner = entry != last ? entry->next : NULL;
      if (!try_partner (self, joiner, entry, error))
        return GST_ROW_STEP_ERROR;
      if (joiner->room == 0)
        return GST_ROW_STEP_PAUSE;
    }
    if (gst_row_joiner_wants (joiner, self->probe, self->has_row_passed) &&
        !gst_row_joiner_settle (joiner, self->probe, &self->batch->records[self->row],
            self->has_row_passed, self->batch, error))
      return GST_ROW_STEP_ERROR;
  }
  if (joiner->room == 0)
    return GST_ROW_STEP_PAUSE;
  return gst_row_keyer_check_rows (keyer, error) ? GST_ROW_STEP_GO_ON
                                                 : GST_ROW_STEP_ERROR;
}

static GstRowStep
probe (Hash *self, GstRowJoiner *joiner, GError **error)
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

  self->state = sweep;
  return self->unmatched_keys == NULL ||
          gst_row_unmatched_keys_check (
              self->unmatched_keys, joiner, self->probe, &self->lines[self->probe], error)
      ? GST_ROW_STEP_GO_ON
      : GST_ROW_STEP_ERROR;
}

/* Building */

static GstRowStep
start_probing (Hash *self, GstRowJoiner *joiner, GError **error)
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
    self->first_probes = g_new (guint64, index->n_rows);
    self->unmatched_keys = gst_row_unmatched_keys_new (keyer, rest);
  }
  joiner->stats.sides[self->build].n_read = index->n_rows;
  self->marks = g_malloc0 (index->n_rows + (gsize) 1);
  gst_row_keyer_set_follow_up (keyer, gst_row_index_lookup_new (self->index));
  if (self->batch != NULL && keyer->types_are_implied &&
      !gst_row_keyer_read (keyer, self->batch, error))
    return GST_ROW_STEP_ERROR;
  if (self->batch != NULL && !look_up_batch (self, joiner, error))
    return GST_ROW_STEP_ERROR;
  self->state = probe;
  return GST_ROW_STEP_GO_ON;
}

/* The index has outgrown the budget: sorts both sides, replaces this matcher with a merge
 * matcher, and frees @self. */
static GstRowStep
go_on_by_sorting (Hash *self, GstRowJoiner *joiner, GError **error)
{
  GstRowBudget eighth = gst_row_budget_divide (joiner->budget, 8);
  GstRowJoinSide *built = &joiner->sides[self->build];
  GstRowBatch *first;

  gst_row_keyer_set_follow_up (built->keyer, NULL);
  built->input =
      gst_row_held_rows_dissolve (self->index->rows, self->index->head, built->input);
  if (self->batch != NULL)
    gst_row_stream_put_back (
        joiner->sides[self->probe].input, g_steal_pointer (&self->batch));

  gst_row_joiner_sort_inputs (joiner);
  joiner->stats.has_spilled = TRUE;
  joiner->awaits_key_types = FALSE;
  joiner->matcher = gst_row_merge_matcher_new (joiner, GST_ROW_CHECK_ORDER_ALL, eighth);
  self->parent.free (&self->parent);

  /* The index's rows fill the budget, so sort them, and free the index, before the other
   * side. */
  first = gst_row_stream_next (built->input, 1, joiner->cancellable, error);
  if (first != NULL)
    gst_row_stream_put_back (built->input, first);
  return *error == NULL ? GST_ROW_STEP_GO_ON : GST_ROW_STEP_ERROR;
}

static void
hold_only_used_columns (const Hash *self, const GstRowJoiner *joiner)
{
  GArray *columns = gst_row_joiner_list_few_used_columns (joiner, self->build);

  if (columns != NULL)
    gst_row_keyer_set_follow_up (joiner->sides[self->build].keyer,
        gst_row_packer_new (joiner->budget.limit, columns));
}

static GstRowStep
build (Hash *self, GstRowJoiner *joiner, GError **error)
{
  GstRowKeyer *keyer = joiner->sides[self->build].keyer;

  self->index = gst_row_index_start (keyer, joiner->budget.limit);
  for (;;) {
    g_autoptr (GstRowBatch) batch = NULL;

    if (gst_row_joiner_read (joiner, self->build, GST_ROW_BULK_DEMAND, &batch, error) !=
        GST_ROW_STEP_GO_ON)
      return GST_ROW_STEP_ERROR;
    if (batch == NULL)
      break;
    if (self->index->head == NULL)
      hold_only_used_columns (self, joiner);
    if (!gst_row_index_add (self->index, batch, keyer, error))
      return GST_ROW_STEP_ERROR;
    if (joiner->sides[self->build].must_be_unique)
      gst_row_line_map_add (&self->lines[self->build], batch);
    if (batch->n_rows > 0 && gst_row_index_measure (self->index) > joiner->budget.limit)
      return go_on_by_sorting (self, joiner, error);
  }
  if (!gst_row_index_finish (self->index, joiner->cancellable, error))
    return GST_ROW_STEP_ERROR;
  return start_probing (self, joiner, error);
}

static GstRowStep
start (Hash *self, GstRowJoiner *joiner, GError **error)
{
  if (gst_row_joiner_read (joiner, self->probe, joiner->demand, &self->batch, error) !=
      GST_ROW_STEP_GO_ON)
    return GST_ROW_STEP_ERROR;
  if (self->index == NULL)
    return build (self, joiner, error);

  if ((self->index->head != NULL &&
          !gst_row_joiner_accept (joiner, self->build, self->index->head, error)) ||
      !gst_row_joiner_accept (joiner, self->build, NULL, error))
    return GST_ROW_STEP_ERROR;
  return start_probing (self, joiner, error);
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

  g_clear_pointer (&self->index, gst_row_owner_unref);
  g_clear_pointer (&self->batch, gst_row_batch_unref);
  g_clear_pointer (&self->unmatched_keys, gst_row_unmatched_keys_free);
  gst_row_line_map_clear (&self->lines[GST_ROW_LEFT]);
  gst_row_line_map_clear (&self->lines[GST_ROW_RIGHT]);
  g_free (self->first_probes);
  g_clear_pointer (&self->found, gst_row_owner_unref);
  g_free (self->marks);
  g_free (self);
}

static gboolean
check_index (const GstRowIndex *index, const GstRowKeyer *keyer, GError **error)
{
  g_autofree char *names = NULL;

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
  GstRowJoiner *joiner = gst_row_joiner_new (inputs, options, listener, error);
  g_autoptr (GstRowStream) stream = (GstRowStream *) joiner;
  Hash *self;

  if (joiner == NULL || !check_index (index, joiner->sides[options->build].keyer, error))
    return NULL;

  self = g_new0 (Hash, 1);
  self->parent = (GstRowMatcher){ hash_run, hash_free };
  self->state = start;
  self->build = options->build;
  self->probe = !options->build;
  self->index = index != NULL ? gst_row_owner_ref (index) : NULL;
  joiner->has_text_index = index != NULL;
  joiner->index_head = index != NULL ? index->head : NULL;
  joiner->matcher = &self->parent;
  return g_steal_pointer (&stream);
}
