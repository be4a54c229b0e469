/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The merge join: the inputs ascend by key, and arrive as whole groups.
 *
 * START   settle the key types, unless key-type is set                -> TAKE
 * TAKE    each side that needs one takes a group, the left first     -> compare
 *         rows whose keys are skipped                                -> SWEEP
 * compare the keys differ, or one side has ended and the other is
 *         to be read on: that group is unmatched                     -> SWEEP
 *         the keys are equal                                         -> PAIR
 *         otherwise the join ends, and the rest stays unread
 * PAIR    each left row with each right row; the left rows are
 *         settled on the way, and then the right ones                -> SWEEP
 * ZIP     in place of PAIR, for match=once without a condition: the
 *         rows pair in order, and those left over are unmatched      -> SWEEP
 * SWEEP   settle a group's rows, if that does anything               -> TAKE
 *
 * It pauses as soon as the output is full, so the groups after a key's last pair are
 * taken only on the next request.
 *
 * Where a left row can have only one partner, a live left's group comes row by row. The
 * right's group is then held, and settled only once the left has another key.
 */
#include "ops/join/joiner-output.h"
#include "ops/join/joiner-stats.h"
#include "ops/join/merge/asof-merge.h"
#include "ops/join/merge/grouper.h"
#include "ops/join/merge/merge-order.h"
#include "ops/join/merge/merge-start.h"

/* Looking further ahead would be wasted whenever a row has no partner. */
#define MAX_SINGLES 64

typedef enum {
  STATE_START,
  STATE_TAKE,
  STATE_PAIR,
  STATE_ZIP,
  STATE_SWEEP,
} State;

typedef struct {
  GstRowGrouper grouper;
  GstRowGroupCursor cursor;
  gboolean needs_group;
  gboolean has_ended;
  gboolean is_read_on; /* keep reading it after the other side has ended */
} Side;

typedef struct {
  GstRowMatcher parent;
  State state;
  Side sides[2];
  gboolean checks_all;
  gboolean expects_singles;
  gboolean pairs_one_by_one; /* since there is a condition, or a choice */
  gboolean holds_right;

  GstRowSide swept_side;
  gboolean sweeps_matched; /* applies to all rows, unless sweeps_by_marks */
  gboolean sweeps_by_marks;

  /* Under a condition: which rows have passed it. */
  gboolean left_has_passed;
  guint64 chosen;        /* for match=last, the position of the last that has, plus 1 */
  gboolean is_rereading; /* up to that one */
  double n_pairs;
  GByteArray *right_marks; /* two bits a row, which count its pairs up to two */
  guint8 key_bits;
  GstRowGroupCursor first_free; /* for match=once: the right rows before it are paired */
} Merge;

static inline void
start_sweep (Merge *self, GstRowJoiner *joiner, GstRowSide side, gboolean is_matched)
{
  self->state = STATE_TAKE;
  if (!gst_row_joiner_wants (joiner, side, is_matched))
    return;
  gst_row_group_cursor_start (
      &self->sides[side].cursor, &self->sides[side].grouper.group);
  self->swept_side = side;
  self->sweeps_matched = is_matched;
  self->sweeps_by_marks = FALSE;
  self->state = STATE_SWEEP;
}

static guint
count_pairs (const Merge *self, guint64 row)
{
  return self->right_marks->data[row / 4] >> row % 4 * 2 & 3;
}

static gboolean
is_marked (const Merge *self, guint64 row)
{
  return count_pairs (self, row) > 0;
}

static GstRowStep
sweep (Merge *self, GstRowJoiner *joiner, GError **error)
{
  GstRowGroupCursor *cursor = &self->sides[self->swept_side].cursor;

  for (; !gst_row_group_cursor_is_done (cursor); gst_row_group_cursor_skip (cursor, 1)) {
    gboolean is_matched =
        self->sweeps_by_marks ? is_marked (self, cursor->position) : self->sweeps_matched;

    if (joiner->output.room == 0)
      return GST_ROW_STEP_PAUSE;
    if (!gst_row_group_cursor_fill (cursor, error) ||
        !gst_row_joiner_emit_alone (
            joiner, self->swept_side, cursor->next, is_matched, cursor->batch, error))
      return GST_ROW_STEP_ERROR;
  }
  self->state = STATE_TAKE;
  return GST_ROW_STEP_GO_ON;
}

/* Names the group's first row in the error. Rows copied to a spool have no line numbers,
 * and the message must not depend on which rows were copied. Returns FALSE. */
static gboolean
locate_error (const Merge *self, GError **error)
{
  GstRowPlace place =
      gst_row_grouper_locate_group (&self->sides[GST_ROW_LEFT].grouper, 0);

  if (place.input == NULL)
    return FALSE;
  gst_row_error_locate (error, place, ", ");
  return gst_row_error_prepend (error, "in a pair with the key of ");
}

/* For match=last, the right group is read twice: to find the row, and to give it. */
static gboolean
test_pair (Merge *self, GstRowJoiner *joiner, GError **error)
{
  GstRowGroupCursor *left = &self->sides[GST_ROW_LEFT].cursor;
  GstRowGroupCursor *right = &self->sides[GST_ROW_RIGHT].cursor;
  gboolean passes = TRUE;

  if (joiner->rules.match == GST_ROW_MATCH_ONCE && is_marked (self, right->position))
    return TRUE;
  if (self->is_rereading)
    passes = right->position + 1 == self->chosen;
  else if (joiner->condition != NULL &&
      !gst_row_joiner_test (joiner, (const GstRowRecord *[]){ left->next, right->next },
          GST_ROW_LEFT, NULL, &passes, error))
    return locate_error (self, error);
  if (!passes)
    return TRUE;
  if (joiner->rules.match == GST_ROW_MATCH_LAST && !self->is_rereading) {
    self->chosen = right->position + 1;
    return TRUE;
  }
  if (joiner->stats.counts_reuse && count_pairs (self, right->position) == 1 &&
      !gst_row_joiner_record_reuse (joiner))
    return gst_row_joiner_fail_on_reuse (joiner, left->next, NULL, error);

  gst_row_joiner_record_pair (joiner, GST_ROW_LEFT,
      (GstRowPartners){ left->next, 1, self->left_has_passed },
      (GstRowPartners){ right->next, 1, is_marked (self, right->position) },
      gst_row_joiner_is_blank_key (joiner, &self->sides[GST_ROW_LEFT].grouper.group.key),
      &self->key_bits);
  self->left_has_passed = TRUE;
  self->right_marks->data[right->position / 4] +=
      (count_pairs (self, right->position) < 2) << right->position % 4 * 2;
  if (joiner->rules.gives_pairs) {
    gst_row_joiner_pin (joiner, GST_ROW_LEFT, left->batch);
    gst_row_joiner_pin (joiner, GST_ROW_RIGHT, right->batch);
    gst_row_joiner_give (joiner, left->next, right->next, GST_ROW_INDICATE_BOTH);
  }
  return TRUE;
}

/* Pairs the left row with as much of the right piece as there is room for. */
static void
give_pairs (GstRowJoiner *joiner, const GstRowGroupCursor *left, GstRowGroupCursor *right)
{
  gst_row_joiner_pin (joiner, GST_ROW_LEFT, left->batch);
  gst_row_joiner_pin (joiner, GST_ROW_RIGHT, right->batch);
  for (; right->next < right->end && joiner->output.room > 0;
       gst_row_group_cursor_skip (right, 1))
    gst_row_joiner_give (joiner, left->next, right->next, GST_ROW_INDICATE_BOTH);
}

static gboolean
skip_paired (Merge *self, GstRowGroupCursor *right, GError **error)
{
  GstRowGroupCursor *first = &self->first_free;

  for (; !gst_row_group_cursor_is_done (first) && is_marked (self, first->position);
       gst_row_group_cursor_skip (first, 1))
    if (!gst_row_group_cursor_fill (first, error))
      return FALSE;
  gst_row_group_cursor_copy (right, first);
  return TRUE;
}

static GstRowStep
pair_left_row (Merge *self, GstRowJoiner *joiner, GError **error)
{
  GstRowGroupCursor *left = &self->sides[GST_ROW_LEFT].cursor;
  GstRowGroupCursor *right = &self->sides[GST_ROW_RIGHT].cursor;

  if (joiner->rules.match == GST_ROW_MATCH_ONCE && right->position == 0 &&
      !skip_paired (self, right, error))
    return GST_ROW_STEP_ERROR;
  while (joiner->output.room > 0 &&
      !(joiner->rules.keeps_one_partner && self->left_has_passed)) {
    if (gst_row_group_cursor_is_done (right) && self->chosen == 0)
      break;
    if (gst_row_group_cursor_is_done (right)) {
      gst_row_group_cursor_start (right, &self->sides[GST_ROW_RIGHT].grouper.group);
      self->is_rereading = TRUE;
    }
    if (!gst_row_group_cursor_fill (right, error))
      return GST_ROW_STEP_ERROR;
    if (!self->pairs_one_by_one)
      give_pairs (joiner, left, right);
    else if (test_pair (self, joiner, error))
      gst_row_group_cursor_skip (right, 1);
    else
      return GST_ROW_STEP_ERROR;
  }
  if (joiner->output.room == 0)
    return GST_ROW_STEP_PAUSE;
  if (self->pairs_one_by_one &&
      !gst_row_joiner_emit_alone (
          joiner, GST_ROW_LEFT, left->next, self->left_has_passed, left->batch, error))
    return GST_ROW_STEP_ERROR;
  return GST_ROW_STEP_GO_ON;
}

static GstRowStep
pair (Merge *self, GstRowJoiner *joiner, GError **error)
{
  Side *left = &self->sides[GST_ROW_LEFT], *right = &self->sides[GST_ROW_RIGHT];

  while (!gst_row_group_cursor_is_done (&left->cursor)) {
    GstRowStep step = gst_row_group_cursor_fill (&left->cursor, error)
        ? pair_left_row (self, joiner, error)
        : GST_ROW_STEP_ERROR;

    if (step != GST_ROW_STEP_GO_ON)
      return step;
    gst_row_group_cursor_skip (&left->cursor, 1);
    gst_row_group_cursor_start (&right->cursor, &right->grouper.group);
    self->left_has_passed = self->is_rereading = FALSE;
    self->chosen = 0;
  }

  self->swept_side = GST_ROW_RIGHT;
  self->sweeps_by_marks = TRUE;
  self->state = self->pairs_one_by_one && !self->holds_right ? STATE_SWEEP : STATE_TAKE;
  return GST_ROW_STEP_GO_ON;
}

static GstRowStep
zip (Merge *self, GstRowJoiner *joiner, GError **error)
{
  GstRowGroupCursor *left = &self->sides[GST_ROW_LEFT].cursor;
  GstRowGroupCursor *right = &self->sides[GST_ROW_RIGHT].cursor;
  const GstRowSide shown = joiner->sides[GST_ROW_RIGHT].gives_matched;

  while (!gst_row_group_cursor_is_done (left) && !gst_row_group_cursor_is_done (right)) {
    if (joiner->output.room == 0)
      return GST_ROW_STEP_PAUSE;
    if (!gst_row_group_cursor_fill (left, error) ||
        !gst_row_group_cursor_fill (right, error))
      return GST_ROW_STEP_ERROR;
    if (joiner->rules.gives_pairs) {
      gst_row_joiner_pin (joiner, GST_ROW_LEFT, left->batch);
      gst_row_joiner_pin (joiner, GST_ROW_RIGHT, right->batch);
      gst_row_joiner_give (joiner, left->next, right->next, GST_ROW_INDICATE_BOTH);
    } else if (!gst_row_joiner_emit_alone (joiner, shown, self->sides[shown].cursor.next,
                   TRUE, self->sides[shown].cursor.batch, error)) {
      return GST_ROW_STEP_ERROR;
    }
    gst_row_joiner_record_pair (joiner, GST_ROW_LEFT, (GstRowPartners){ .n_rows = 1 },
        (GstRowPartners){ .n_rows = 1 },
        gst_row_joiner_is_blank_key (joiner, &left->group->key), &(guint8){ 0 });
    gst_row_group_cursor_skip (left, 1);
    gst_row_group_cursor_skip (right, 1);
  }
  self->swept_side = gst_row_group_cursor_is_done (left) ? GST_ROW_RIGHT : GST_ROW_LEFT;
  self->sweeps_matched = self->sweeps_by_marks = FALSE;
  self->state = STATE_SWEEP;
  return GST_ROW_STEP_GO_ON;
}

/* @n_before is of the left's rows with the key. */
static inline void
record_groups (const Merge *self, GstRowJoiner *joiner, guint64 n_before)
{
  const GstRowGroup *left = &self->sides[GST_ROW_LEFT].grouper.group,
                    *right = &self->sides[GST_ROW_RIGHT].grouper.group;
  const gboolean is_blank = gst_row_joiner_is_blank_key (joiner, &left->key);

  if (joiner->rules.counts_keys)
    gst_row_joiner_record_key (
        joiner, GST_ROW_LEFT, n_before, left->n_rows, right->n_rows, is_blank);
  if (!self->pairs_one_by_one)
    gst_row_joiner_record_pair (joiner, GST_ROW_LEFT,
        (GstRowPartners){ left->records, left->n_rows },
        (GstRowPartners){ right->records, right->n_rows, n_before > 0 }, is_blank,
        &(guint8){ 0 });
}

/* The usual case, which needs no cursors: all pairs of two whole groups fit the output.
 */
static inline gboolean
give_all_pairs (GstRowJoiner *joiner, const GstRowGroup *left, const GstRowGroup *right)
{
  if (left->spool != NULL || right->spool != NULL)
    return FALSE;
  gst_row_joiner_pin (joiner, GST_ROW_LEFT, left->batch);
  gst_row_joiner_pin (joiner, GST_ROW_RIGHT, right->batch);
  if (left->n_rows * right->n_rows > joiner->output.room)
    return FALSE;
  gst_row_joiner_give_product (
      joiner, left->records, left->n_records, right->records, right->n_records);
  return TRUE;
}

static inline void
start_pairing (Merge *self, State state)
{
  for (Side *side = self->sides; side < self->sides + 2; side++)
    gst_row_group_cursor_start (&side->cursor, &side->grouper.group);
  self->state = state;
}

/* For a further row of the left's group. */
G_GNUC_NO_INLINE static void
resume_match (Merge *self, GstRowJoiner *joiner)
{
  record_groups (self, joiner, self->sides[GST_ROW_LEFT].grouper.n_before);
  if (self->pairs_one_by_one || joiner->rules.gives_pairs)
    start_pairing (self, STATE_PAIR);
  else
    start_sweep (self, joiner, GST_ROW_LEFT, TRUE);
}

G_GNUC_NO_INLINE static GstRowStep
release_right (Merge *self)
{
  Side *right = &self->sides[GST_ROW_RIGHT];

  self->holds_right = FALSE;
  right->needs_group = TRUE;
  if (self->pairs_one_by_one) {
    gst_row_group_cursor_start (&right->cursor, &right->grouper.group);
    self->swept_side = GST_ROW_RIGHT;
    self->sweeps_by_marks = TRUE;
    self->state = STATE_SWEEP;
  }
  return GST_ROW_STEP_GO_ON;
}

static inline void
start_match (Merge *self, GstRowJoiner *joiner)
{
  Side *left = &self->sides[GST_ROW_LEFT], *right = &self->sides[GST_ROW_RIGHT];

  left->needs_group = right->needs_group = TRUE;
  if (G_UNLIKELY (left->grouper.is_eager)) {
    right->needs_group = FALSE;
    if (self->holds_right) {
      resume_match (self, joiner);
      return;
    }
    self->holds_right = TRUE;
  }
  if (G_UNLIKELY (joiner->rules.pairs_in_order)) {
    start_pairing (self, STATE_ZIP);
    return;
  }
  record_groups (self, joiner, 0);

  if (self->pairs_one_by_one) {
    self->n_pairs +=
        (double) left->grouper.group.n_rows * (double) right->grouper.group.n_rows;
    gst_row_join_warn_of_tests (joiner, self->n_pairs);
    g_byte_array_set_size (self->right_marks, right->grouper.group.n_rows / 4 + 1);
    memset (self->right_marks->data, 0, self->right_marks->len);
    self->key_bits = 0;
    gst_row_group_cursor_start (&self->first_free, &right->grouper.group);
  } else if (!joiner->rules.gives_pairs) {
    start_sweep (self, joiner, joiner->sides[GST_ROW_RIGHT].gives_matched, TRUE);
    return;
  } else if (give_all_pairs (joiner, &left->grouper.group, &right->grouper.group)) {
    return;
  }
  start_pairing (self, STATE_PAIR);
}

static inline void
note_key (const Merge *self, GstRowJoiner *joiner, GstRowSide side, GstRowKeyState state)
{
  gst_row_near_misses_note (
      &joiner->near_misses, side, state, self->sides[side].grouper.group.records);
}

static inline GstRowStep
pass_group (Merge *self, GstRowJoiner *joiner, GstRowSide side)
{
  self->sides[side].needs_group = TRUE;
  start_sweep (self, joiner, side, FALSE);
  return GST_ROW_STEP_GO_ON;
}

static inline GstRowStep
pass_lesser (Merge *self, GstRowJoiner *joiner, int order)
{
  const GstRowSide behind = order < 0 ? GST_ROW_LEFT : GST_ROW_RIGHT;

  note_key (self, joiner, behind, GST_ROW_KEY_UNMATCHED);
  return pass_group (self, joiner, behind);
}

G_GNUC_NO_INLINE static GstRowStep
settle_order (Merge *self, GstRowJoiner *joiner, int order, GError **error)
{
  const GstRowGrouper *left = &self->sides[GST_ROW_LEFT].grouper,
                      *right = &self->sides[GST_ROW_RIGHT].grouper;
  GstRowStep step =
      gst_row_merge_settle_order (joiner, &left->group.key, &right->group.key,
          (const GstRowBatch *[]){
              gst_row_grouper_get_batch (left), gst_row_grouper_get_batch (right) },
          &order, error);

  if (step != GST_ROW_STEP_GO_ON)
    return step;
  if (order != GST_ROW_ORDERS_DIFFER)
    return pass_lesser (self, joiner, order);
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    joiner->sides[side].input =
        gst_row_grouper_put_back (&self->sides[side].grouper, joiner->sides[side].input);
    self->sides[side].needs_group = TRUE;
  }
  gst_row_merge_sort_rest (joiner, left->checks_order);
  return GST_ROW_STEP_GO_ON;
}

static inline GstRowStep
compare (Merge *self, GstRowJoiner *joiner, GError **error)
{
  Side *left = &self->sides[GST_ROW_LEFT], *right = &self->sides[GST_ROW_RIGHT];
  int order;

  if (G_UNLIKELY (left->has_ended || right->has_ended)) {
    const GstRowSide behind = left->has_ended ? GST_ROW_RIGHT : GST_ROW_LEFT;

    if (self->sides[behind].has_ended)
      return GST_ROW_STEP_END;
    note_key (self, joiner, behind, GST_ROW_KEY_UNMATCHED);
    return self->sides[behind].is_read_on || gst_row_merge_awaits_order (joiner, behind)
        ? pass_group (self, joiner, behind)
        : GST_ROW_STEP_END;
  }
  order = gst_row_key_compare (&left->grouper.group.key, &right->grouper.group.key);
  if (order == 0) {
    note_key (self, joiner, GST_ROW_LEFT, GST_ROW_KEY_MATCHED);
    start_match (self, joiner);
    return GST_ROW_STEP_GO_ON;
  }
  return gst_row_merge_doubts_order (
             joiner, &left->grouper.group.key, &right->grouper.group.key)
      ? settle_order (self, joiner, order, error)
      : pass_lesser (self, joiner, order);
}

static GstRowStep
feed (Merge *self, GstRowJoiner *joiner, GstRowSide side, GError **error)
{
  gboolean only_checks = self->checks_all && self->sides[!side].has_ended &&
      !joiner->sides[side].gives_unmatched;
  GstRowBatch *batch;
  GstRowStep step = gst_row_joiner_read (
      joiner, side, only_checks ? GST_ROW_BULK_DEMAND : joiner->demand, &batch, error);

  if (step == GST_ROW_STEP_GO_ON)
    gst_row_grouper_feed (&self->sides[side].grouper, batch);
  return step;
}

G_GNUC_NO_INLINE static GstRowStep
fail_on_repeat (
    const GstRowGrouper *grouper, GstRowJoiner *joiner, GstRowSide side, GError **error)
{
  const GstRowPlace places[2] = { gst_row_grouper_locate_group (grouper, 0),
    gst_row_grouper_locate_group (grouper, 1) };

  gst_row_joiner_fail_on_repeat (joiner, side, grouper->group.records, places, error);
  return GST_ROW_STEP_ERROR;
}

/* Leaves needs_group set if there is more to do first. */
static inline GstRowStep
take_group (Merge *self, GstRowJoiner *joiner, GstRowSide side, GError **error)
{
  Side *own = &self->sides[side];

  switch (gst_row_grouper_next (&own->grouper, error)) {
    case GST_ROW_GROUPER_GROUP:
      own->needs_group = FALSE;
      if (joiner->sides[side].must_be_unique &&
          own->grouper.n_before + own->grouper.group.n_rows > 1)
        return fail_on_repeat (&own->grouper, joiner, side, error);
      return GST_ROW_STEP_GO_ON;
    case GST_ROW_GROUPER_SKIPPED:
      gst_row_joiner_record_read (joiner, side, 0, own->grouper.group.n_rows);
      start_sweep (self, joiner, side, FALSE);
      /* A padded row needs the other side's columns. */
      return joiner->sides[side].gives_unmatched && !joiner->sides[!side].is_known
          ? feed (self, joiner, !side, error)
          : GST_ROW_STEP_GO_ON;
    case GST_ROW_GROUPER_NEEDS_INPUT:
      return feed (self, joiner, side, error);
    case GST_ROW_GROUPER_END:
      own->needs_group = FALSE;
      own->has_ended = TRUE;
      return GST_ROW_STEP_GO_ON;
    default:
      return GST_ROW_STEP_ERROR;
  }
}

/* The usual case where keys are unique: a run of rows that have one partner each. */
G_GNUC_NO_INLINE static void
pair_singles (Merge *self, GstRowJoiner *joiner)
{
  GstRowGrouper *left = &self->sides[GST_ROW_LEFT].grouper,
                *right = &self->sides[GST_ROW_RIGHT].grouper;
  guint rows[2] = { 0, 0 }, count = 0;
  guint most = gst_row_grouper_count_singles (left, MAX_SINGLES, &rows[0]);

  most = gst_row_grouper_count_singles (right, most, &rows[1]);
  if (most == 0)
    return;
  gst_row_joiner_pin (joiner, GST_ROW_LEFT, left->batch);
  gst_row_joiner_pin (joiner, GST_ROW_RIGHT, right->batch);
  for (most = MIN (most, joiner->output.room); count < most; count++) {
    const GstRowKey *key = &joiner->sides[GST_ROW_LEFT].keyer->keys[rows[0] + count];

    if (key->size <= 0 || key->is_skipped ||
        !gst_row_key_equal (
            key, &joiner->sides[GST_ROW_RIGHT].keyer->keys[rows[1] + count]))
      break;
    gst_row_joiner_give (joiner, &left->batch->records[rows[0] + count],
        &right->batch->records[rows[1] + count], GST_ROW_INDICATE_BOTH);
  }
  gst_row_grouper_skip_singles (left, count);
  gst_row_grouper_skip_singles (right, count);
  gst_row_joiner_record_unique_partners (joiner, GST_ROW_LEFT, count, count, 0);
}

static GstRowStep
take (Merge *self, GstRowJoiner *joiner, GError **error)
{
  while (self->state == STATE_TAKE) {
    GstRowStep step;

    if (self->expects_singles && self->sides[GST_ROW_LEFT].needs_group &&
        self->sides[GST_ROW_RIGHT].needs_group)
      pair_singles (self, joiner);
    if (joiner->output.room == 0)
      return GST_ROW_STEP_PAUSE;
    if (self->sides[GST_ROW_LEFT].needs_group &&
        ((step = take_group (self, joiner, GST_ROW_LEFT, error)) != GST_ROW_STEP_GO_ON ||
            self->sides[GST_ROW_LEFT].needs_group))
      return step;
    if (G_UNLIKELY (self->holds_right) && self->sides[GST_ROW_LEFT].grouper.n_before == 0)
      return release_right (self);
    if (self->sides[GST_ROW_RIGHT].needs_group &&
        ((step = take_group (self, joiner, GST_ROW_RIGHT, error)) != GST_ROW_STEP_GO_ON ||
            self->sides[GST_ROW_RIGHT].needs_group))
      return step;
    if ((step = compare (self, joiner, error)) != GST_ROW_STEP_GO_ON)
      return step;
  }
  return GST_ROW_STEP_GO_ON;
}

/* The key types are not known yet. */
static GstRowStep
start (Merge *self, GstRowJoiner *joiner, GError **error)
{
  self->state = STATE_TAKE;
  return gst_row_merge_settle_key_types (joiner, error) ? GST_ROW_STEP_GO_ON
                                                        : GST_ROW_STEP_ERROR;
}

static GstRowStep
merge_run (GstRowMatcher *matcher, GstRowJoiner *joiner, GError **error)
{
  static GstRowStep (*const states[]) (
      Merge *, GstRowJoiner *, GError **) = { [STATE_START] = start,
    [STATE_TAKE] = take,
    [STATE_PAIR] = pair,
    [STATE_ZIP] = zip,
    [STATE_SWEEP] = sweep };
  Merge *self = (Merge *) matcher;
  GstRowStep step;

  do
    step = states[self->state](self, joiner, error);
  while (step == GST_ROW_STEP_GO_ON);

  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++)
    gst_row_joiner_record_read (joiner, side,
        (gint64) (gst_row_grouper_count_used (&self->sides[side].grouper) -
            joiner->stats.sides[side].n_read),
        0);
  return step;
}

static void
merge_free (GstRowMatcher *matcher)
{
  Merge *self = (Merge *) matcher;

  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    gst_row_group_cursor_clear (&self->sides[side].cursor);
    gst_row_grouper_clear (&self->sides[side].grouper);
  }
  gst_row_group_cursor_clear (&self->first_free);
  g_byte_array_unref (self->right_marks);
  g_free (self);
}

static GstRowMatcher *
new_matcher (GstRowJoiner *joiner, const GstRowJoinOptions *options)
{
  const GstRowCheckOrder check_order = options->check_order;
  const GstRowJoinRules *rules = &joiner->rules;
  Merge *self;

  /* Only a group can be read again for each left row, or be checked for repeats. */
  if (rules->is_asof ||
      (rules->keeps_one_partner && !rules->counts_keys && joiner->condition == NULL))
    return gst_row_asof_merge_new (joiner, check_order,
        !rules->is_asof || options->asof.order == GST_ROW_ASOF_ORDER_KEY);

  self = g_new0 (Merge, 1);
  self->pairs_one_by_one = joiner->condition != NULL || joiner->rules.keeps_one_partner;
  self->expects_singles = joiner->rules.gives_pairs && !self->pairs_one_by_one &&
      (joiner->rules.pairs_in_order ||
          (joiner->sides[GST_ROW_LEFT].must_be_unique &&
              joiner->sides[GST_ROW_RIGHT].must_be_unique));
  self->parent = (GstRowMatcher){ merge_run, merge_free };
  self->state = joiner->awaits_key_types ? STATE_START : STATE_TAKE;
  self->checks_all = check_order == GST_ROW_CHECK_ORDER_ALL;
  self->right_marks = g_byte_array_new ();
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++) {
    GstRowJoinSide *given = &joiner->sides[side];

    gst_row_grouper_init (&self->sides[side].grouper, given->keyer, &given->order,
        gst_row_budget_divide (joiner->budget, 2),
        check_order != GST_ROW_CHECK_ORDER_NONE);
    self->sides[side].grouper.is_eager = !joiner->rules.pairs_in_order &&
        (joiner->sides[GST_ROW_RIGHT].must_be_unique ||
            (side == GST_ROW_LEFT && joiner->rules.keeps_one_partner));
    self->sides[side].needs_group = TRUE;
    self->sides[side].is_read_on =
        self->checks_all || given->wants_unmatched || given->must_be_unique;
  }
  return &self->parent;
}

GstRowStream *
gst_row_merge_join_new (GstRowStream *inputs[2], const GstRowJoinOptions *options,
    const GstRowJoinListener *listener, GError **error)
{
  GstRowJoiner *joiner;

  /* Without a key each input would be one group. A hash join gives the same order of
   * rows, and holds only the right input. */
  if (!gst_row_join_options_have_key (options) &&
      !gst_row_join_options_is_asof (options)) {
    GstRowJoinOptions streaming_left = *options;

    streaming_left.build = GST_ROW_RIGHT;
    return gst_row_hash_join_new (inputs, NULL, &streaming_left, listener, error);
  }

  joiner = gst_row_joiner_new (inputs, NULL, options, listener, error);
  if (joiner == NULL)
    return NULL;
  if (joiner->rules.pairs_closest) {
    gst_row_stream_free (&joiner->parent);
    gst_row_set_error (error, SETTINGS,
        "{match=once} with {asof} has to see all rows before it pairs any, which a merge does not.\n"
        "{unsorted:Use hashjoin}.");
    return NULL;
  }
  if (options->bad_rows == GST_ROW_BAD_ROWS_SKIP)
    gst_row_merge_skip_bad_rows (joiner, options);
  return gst_row_joiner_start (joiner, new_matcher (joiner, options));
}
