/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An as-of merge. match=last is one that looks backward, and match=first one that looks
 * forward, among values that are all the same. For each left row:
 *
 * take_left     on a new key, or at the end, let all waiting rows go
 * catch_up      make the right rows that are behind it wait, each in place of the last
 * choose_below  take the last of those that passes the condition
 * choose_above  try the rows ahead, and read on while one could be closer
 * give          give the pair, or the row alone
 *
 * Under a deadline the right may be late. The left row then chooses among the rows that
 * have come, and the next one catches up on the others.
 *
 * A step needs room for one row, and gives no more.
 */
#include "ops/join/merge/asof-merge.h"

#include "ops/join/joiner-output.h"
#include "ops/join/joiner-stats.h"
#include "ops/join/merge/merge-order.h"
#include "ops/join/merge/merge-start.h"
#include "ops/join/merge/ordered-input.h"
#include "ops/join/merge/waiting-rows.h"

/* So much may wait, whatever memory-limit is. */
#define MIN_WAITING_SIZE ((guint64) 16 << 20)

typedef struct _Merge Merge;
typedef GstRowStep Step (Merge *self, GstRowJoiner *joiner, GError **error);

struct _Merge {
  GstRowMatcher parent;
  GstRowAsof by_position; /* for match */
  GstRowOrderedInput left, right;
  Step *step;
  gboolean is_by_key; /* one queue then serves each key in turn */
  gboolean checks_all;
  gboolean is_right_late; /* for this left row */
  const GstRowAsof *asof;
  GstRowWaitingRows waiting;

  guint32
      untrimmed; /* a queue that may start with rows that no one can choose, or none */
  guint32 n_emptied;
  guint32 queue; /* of the left row's key */
  GstRowWaiting *chosen;
  GstRowWaiting *tried; /* the last row ahead that was tried */
};

static Step take_left, catch_up;

static GstRowStep
go_on (gboolean is_well)
{
  return is_well ? GST_ROW_STEP_GO_ON : GST_ROW_STEP_ERROR;
}

static gboolean
is_needed (const Merge *self, const GstRowJoiner *joiner, GstRowSide side)
{
  return self->checks_all || joiner->sides[side].wants_unmatched ||
      gst_row_merge_awaits_order (joiner, side);
}

typedef GstRowStep Read (
    GstRowOrderedInput *input, GstRowJoiner *joiner, guint demand, GError **error);

G_GNUC_NO_INLINE static GstRowStep
read_right_in_time (Merge *self, GstRowJoiner *joiner, Read *read, GError **error)
{
  GstRowStep step;

  joiner->deadline->is_armed = TRUE;
  step = read (&self->right, joiner, joiner->demand, error);
  self->is_right_late = !joiner->deadline->is_armed;
  joiner->deadline->is_armed = FALSE;
  return step;
}

static inline GstRowStep
read_right (Merge *self, GstRowJoiner *joiner, Read *read, GError **error)
{
  return G_LIKELY (joiner->deadline == NULL)
      ? read (&self->right, joiner, joiner->demand, error)
      : read_right_in_time (self, joiner, read, error);
}

static GstRowStep
advance_right (Merge *self, GstRowJoiner *joiner, GError **error)
{
  return read_right (self, joiner, gst_row_ordered_input_advance, error);
}

/* Whether the left row gets no more right rows. */
static inline gboolean
has_all_partners (const Merge *self)
{
  return self->right.has_ended || self->is_right_late;
}

static GstRowStep
pass_right (Merge *self, GstRowJoiner *joiner, GError **error)
{
  self->right.has_row = FALSE;
  return go_on (gst_row_joiner_emit_alone (
      joiner, GST_ROW_RIGHT, &self->right.record, FALSE, self->right.batch, error));
}

static guint32
find_queue (Merge *self, const GstRowKey *key, gboolean makes)
{
  return self->is_by_key ? 0 : gst_row_waiting_rows_find (&self->waiting, key, makes);
}

/* Returns the row's queue, or GST_ROW_NO_KEY on an error. */
static guint32
make_right_wait (Merge *self, const GstRowJoiner *joiner, GError **error)
{
  guint32 number = find_queue (self, &self->right.key, TRUE);

  self->right.has_row = FALSE;
  gst_row_waiting_rows_push (&self->waiting,
      gst_row_waiting_rows_get (&self->waiting, number), &self->right.record,
      self->right.value);
  gst_row_waiting_rows_get (&self->waiting, number)->last->number =
      gst_row_ordered_input_get_number (&self->right);
  if (G_LIKELY (self->waiting.size <= MAX (joiner->budget.limit, MIN_WAITING_SIZE) ||
          self->waiting.n_rows <= 2))
    return number;
  gst_row_set_error (error, LIMIT,
      "the right rows that may still be chosen take more than {memory-limit}.\n"
      "Raise it, or set {tolerance}%s.",
      self->is_by_key ? "" : ", or join the rows as unsorted ones");
  return GST_ROW_NO_KEY;
}

static GstRowStep
let_first_go (
    Merge *self, GstRowJoiner *joiner, GstRowWaitingQueue *queue, GError **error)
{
  gboolean is_matched = queue->first->is_matched, is_well = TRUE;

  if (gst_row_joiner_wants (joiner, GST_ROW_RIGHT, is_matched)) {
    gpointer owner;
    GstRowRecord record =
        gst_row_waiting_rows_copy (&self->waiting, queue->first, &owner);

    is_well = gst_row_joiner_emit_alone (
        joiner, GST_ROW_RIGHT, &record, is_matched, owner, error);
  }
  gst_row_waiting_rows_drop_first (&self->waiting, queue);
  return go_on (is_well);
}

/* Whether neither this left row nor a later one can choose the queue's first row. */
static gboolean
starts_stale (const Merge *self, const GstRowJoiner *joiner, GstRowWaitingQueue *queue)
{
  const GstRowAsof *asof = self->asof;

  while (queue->ahead != NULL &&
      gst_row_asof_is_behind (asof, queue->ahead->value, self->left.value))
    queue->ahead = queue->ahead->next;
  if (queue->first == queue->ahead)
    return FALSE;
  if (asof->direction == GST_ROW_DIRECTION_FORWARD)
    return TRUE;
  return joiner->condition == NULL
      ? queue->first->next != queue->ahead
      : !gst_row_asof_is_within (asof, queue->first->value, self->left.value);
}

static gboolean
try_row (Merge *self, GstRowJoiner *joiner, GstRowWaiting *row, gboolean *passes,
    GError **error)
{
  GstRowRecord record;

  *passes = TRUE;
  if (joiner->condition != NULL) {
    record = gst_row_packed_record ((const GstRowPacked *) row->packed->data);
    if (!gst_row_joiner_test (joiner,
            (const GstRowRecord *[]){
                &self->left.batch->records[self->left.next_row - 1], &record },
            GST_ROW_LEFT, self->left.batch, passes, error))
      return FALSE;
  }
  if (*passes)
    self->chosen = row;
  return TRUE;
}

G_GNUC_NO_INLINE static gboolean
fail_on_reuse (const Merge *self, GstRowJoiner *joiner, GError **error)
{
  const GstRowJoinSide *left = &joiner->sides[GST_ROW_LEFT];
  const GstRowPlace places[] = {
    gst_row_line_map_locate (
        &self->right.lines, joiner->sides[GST_ROW_RIGHT].name, self->chosen->number),
    gst_row_line_map_locate (&self->left.lines, left->name, self->chosen->first_user),
    gst_row_line_map_locate (
        &self->left.lines, left->name, gst_row_ordered_input_get_number (&self->left)),
  };

  return gst_row_joiner_fail_on_reuse (
      joiner, &self->left.record, left->sorting_keyer == NULL ? places : NULL, error);
}

static gboolean
count_use (const Merge *self, GstRowJoiner *joiner, GError **error)
{
  GstRowWaiting *chosen = self->chosen;

  if (!chosen->is_matched)
    chosen->first_user = gst_row_ordered_input_get_number (&self->left);
  if (!chosen->is_matched || chosen->is_reused)
    return TRUE;
  chosen->is_reused = TRUE;
  return gst_row_joiner_record_reuse (joiner) || fail_on_reuse (self, joiner, error);
}

static GstRowStep
give (Merge *self, GstRowJoiner *joiner, GError **error)
{
  GstRowWaiting *chosen = self->chosen;
  GstRowRecord partner;
  gpointer owner;

  self->left.has_row = self->is_right_late = FALSE;
  self->step = take_left;
  if (chosen != NULL) {
    if (!count_use (self, joiner, error))
      return GST_ROW_STEP_ERROR;
    gst_row_joiner_record_pair (joiner, GST_ROW_LEFT, (GstRowPartners){ .n_rows = 1 },
        (GstRowPartners){ .n_rows = 1, chosen->is_matched },
        gst_row_joiner_is_blank_key (joiner, &self->left.key), &(guint8){ 0 });
    chosen->is_matched = TRUE;
  } else {
    gst_row_near_misses_note (
        &joiner->near_misses, GST_ROW_LEFT, GST_ROW_KEY_UNMATCHED, &self->left.record);
  }
  if (chosen == NULL || !joiner->rules.gives_pairs)
    return go_on (gst_row_joiner_emit_alone (joiner, GST_ROW_LEFT, &self->left.record,
        chosen != NULL, self->left.batch, error));

  partner = gst_row_waiting_rows_copy (&self->waiting, chosen, &owner);
  gst_row_joiner_pin (joiner, GST_ROW_LEFT, self->left.batch);
  gst_row_joiner_pin (joiner, GST_ROW_RIGHT, owner);
  gst_row_joiner_give (joiner, &self->left.record, &partner, GST_ROW_INDICATE_BOTH);
  return GST_ROW_STEP_GO_ON;
}

/* Whether a row ahead with @value would be near enough, and nearer than the chosen one.
 */
static gboolean
could_be_chosen (const Merge *self, const GstRowAsof *asof, GstRowMeasure value)
{
  return gst_row_asof_is_within (asof, self->left.value, value) &&
      (self->chosen == NULL ||
          !gst_row_asof_prefers_below (
              asof, self->chosen->value, self->left.value, value));
}

static GstRowStep
choose_above (Merge *self, GstRowJoiner *joiner, GError **error)
{
  GstRowWaiting *row = self->tried != NULL
      ? self->tried->next
      : gst_row_waiting_rows_get (&self->waiting, self->queue)->ahead;
  gboolean passes = FALSE;

  if (row == NULL) {
    if (!self->right.has_row && !has_all_partners (self))
      return advance_right (self, joiner, error);
    if (has_all_partners (self) ||
        (self->is_by_key && !gst_row_key_equal (&self->right.key, &self->left.key)) ||
        !could_be_chosen (self, self->asof, self->right.value))
      return give (self, joiner, error);
    return go_on (make_right_wait (self, joiner, error) != GST_ROW_NO_KEY);
  }

  self->tried = row;
  if (!self->asof->exact_matches && row->value == self->left.value)
    return GST_ROW_STEP_GO_ON;
  if (!could_be_chosen (self, self->asof, row->value))
    return give (self, joiner, error);
  if (!try_row (self, joiner, row, &passes, error))
    return GST_ROW_STEP_ERROR;
  return passes ? give (self, joiner, error) : GST_ROW_STEP_GO_ON;
}

static GstRowStep
choose_below (Merge *self, GstRowJoiner *joiner, GError **error)
{
  GstRowWaitingQueue *queue = gst_row_waiting_rows_get (&self->waiting, self->queue);
  gboolean passes = FALSE;

  if (starts_stale (self, joiner, queue))
    return let_first_go (self, joiner, queue, error);
  for (GstRowWaiting *row = queue->ahead != NULL ? queue->ahead->previous : queue->last;
       row != NULL && !passes &&
       gst_row_asof_is_within (self->asof, row->value, self->left.value);
       row = row->previous)
    if (!try_row (self, joiner, row, &passes, error))
      return GST_ROW_STEP_ERROR;
  if (self->asof->direction == GST_ROW_DIRECTION_BACKWARD)
    return give (self, joiner, error);
  self->step = choose_above;
  return GST_ROW_STEP_GO_ON;
}

static GstRowStep
start_choosing (Merge *self, GstRowJoiner *joiner, GError **error)
{
  self->chosen = self->tried = NULL;
  self->queue = find_queue (
      self, &self->left.key, self->asof->direction != GST_ROW_DIRECTION_BACKWARD);
  self->step = self->queue != GST_ROW_NO_KEY ? choose_below : give;
  return self->step (self, joiner, error);
}

static GstRowStep
sort_rest (Merge *self, GstRowJoiner *joiner)
{
  gst_row_ordered_input_put_back (&self->left, joiner);
  gst_row_ordered_input_put_back (&self->right, joiner);
  gst_row_merge_sort_rest (joiner, self->left.checks_order);
  self->step = take_left;
  return GST_ROW_STEP_GO_ON;
}

static GstRowStep
catch_up (Merge *self, GstRowJoiner *joiner, GError **error)
{
  GstRowStep step;
  int order = 0;

  if (self->untrimmed != GST_ROW_NO_KEY) {
    GstRowWaitingQueue *queue =
        gst_row_waiting_rows_get (&self->waiting, self->untrimmed);

    if (starts_stale (self, joiner, queue))
      return let_first_go (self, joiner, queue, error);
    self->untrimmed = GST_ROW_NO_KEY;
  }
  if (has_all_partners (self))
    return start_choosing (self, joiner, error);
  /* A first partner stays the first, so no row after it has to be seen. */
  if (!self->right.has_row)
    return joiner->rules.match == GST_ROW_MATCH_FIRST && self->waiting.n_rows > 0
        ? start_choosing (self, joiner, error)
        : advance_right (self, joiner, error);

  /* Rows that wait have the left's key, so another one comes after that in any order. */
  if (self->is_by_key && self->waiting.n_rows > 0)
    order = -!gst_row_key_equal (&self->left.key, &self->right.key);
  else if (self->is_by_key &&
      (order = gst_row_key_compare (&self->left.key, &self->right.key)) != 0 &&
      gst_row_merge_doubts_order (joiner, &self->left.key, &self->right.key) &&
      (step = gst_row_merge_settle_order (joiner, &self->left.key, &self->right.key,
           (const GstRowBatch *[]){ self->left.batch, self->right.batch }, &order,
           error)) != GST_ROW_STEP_GO_ON)
    return step;
  if (G_UNLIKELY (order == GST_ROW_ORDERS_DIFFER))
    return sort_rest (self, joiner);
  if (order > 0)
    return pass_right (self, joiner, error);
  if (order < 0 ||
      !gst_row_asof_is_behind (self->asof, self->right.value, self->left.value))
    return start_choosing (self, joiner, error);
  self->untrimmed = make_right_wait (self, joiner, error);
  return go_on (self->untrimmed != GST_ROW_NO_KEY);
}

static GstRowStep
let_all_go (Merge *self, GstRowJoiner *joiner, GError **error)
{
  while (gst_row_waiting_rows_get (&self->waiting, self->n_emptied)->first == NULL)
    self->n_emptied++;
  return let_first_go (
      self, joiner, gst_row_waiting_rows_get (&self->waiting, self->n_emptied), error);
}

static GstRowStep
take_left (Merge *self, GstRowJoiner *joiner, GError **error)
{
  GstRowOrderedInput *left = &self->left;

  if (!left->has_row && !left->has_ended) {
    if (self->right.has_ended && self->waiting.n_rows == 0 &&
        !is_needed (self, joiner, GST_ROW_LEFT))
      return GST_ROW_STEP_END;
    return gst_row_ordered_input_advance (left, joiner, joiner->demand, error);
  }
  if ((left->has_ended || left->starts_key) && self->waiting.n_rows > 0)
    return let_all_go (self, joiner, error);
  if (left->has_row) {
    self->step = catch_up;
    return catch_up (self, joiner, error);
  }

  if (self->right.has_ended || !is_needed (self, joiner, GST_ROW_RIGHT))
    return GST_ROW_STEP_END;
  if (self->right.has_row)
    return pass_right (self, joiner, error);
  return gst_row_ordered_input_advance (&self->right, joiner,
      joiner->sides[GST_ROW_RIGHT].gives_unmatched ? joiner->demand : GST_ROW_BULK_DEMAND,
      error);
}

/* A padded row needs both sides' columns, and so do the keys' types. */
static GstRowStep
start (Merge *self, GstRowJoiner *joiner, GError **error)
{
  GstRowKeyer *keyer = joiner->sides[GST_ROW_LEFT].keyer;

  self->step = take_left;
  if (self->is_by_key && joiner->awaits_key_types && keyer->n_keys > 0)
    return go_on (gst_row_merge_settle_key_types (joiner, error));
  /* The time for the right's columns counts from the left's first row. */
  do
    if (gst_row_ordered_input_feed (&self->left, joiner, joiner->demand, error) !=
        GST_ROW_STEP_GO_ON)
      return GST_ROW_STEP_ERROR;
  while (
      joiner->deadline != NULL && !self->left.has_ended && self->left.batch->n_rows == 0);
  return go_on (read_right (self, joiner, gst_row_ordered_input_feed, error) ==
          GST_ROW_STEP_GO_ON &&
      (self->left.batch == NULL || !keyer->types_are_implied ||
          gst_row_joiner_read_again (joiner, GST_ROW_LEFT, self->left.batch, error)));
}

static GstRowStep
merge_run (GstRowMatcher *matcher, GstRowJoiner *joiner, GError **error)
{
  Merge *self = (Merge *) matcher;
  GstRowStep step = GST_ROW_STEP_GO_ON;

  while (step == GST_ROW_STEP_GO_ON)
    step =
        joiner->output.room > 0 ? self->step (self, joiner, error) : GST_ROW_STEP_PAUSE;
  gst_row_waiting_rows_part_copies (&self->waiting);
  return step;
}

static void
merge_free (GstRowMatcher *matcher)
{
  Merge *self = (Merge *) matcher;

  gst_row_ordered_input_clear (&self->left);
  gst_row_ordered_input_clear (&self->right);
  gst_row_waiting_rows_clear (&self->waiting);
  g_free (self);
}

GstRowMatcher *
gst_row_asof_merge_new (
    GstRowJoiner *joiner, GstRowCheckOrder check_order, gboolean is_by_key)
{
  Merge *self = g_new0 (Merge, 1);

  self->parent = (GstRowMatcher){ merge_run, merge_free };
  self->step = start;
  self->left = self->right = (GstRowOrderedInput){ .is_by_key = is_by_key,
    .checks_order = check_order != GST_ROW_CHECK_ORDER_NONE };
  self->right.side = GST_ROW_RIGHT;
  self->is_by_key = is_by_key;
  self->checks_all = check_order == GST_ROW_CHECK_ORDER_ALL;
  self->untrimmed = GST_ROW_NO_KEY;
  gst_row_waiting_rows_init (&self->waiting);
  g_array_set_size (self->waiting.queues, is_by_key);
  self->asof = joiner->rules.is_asof ? &joiner->asof : &self->by_position;
  self->by_position = (GstRowAsof){ joiner->rules.match == GST_ROW_MATCH_FIRST
        ? GST_ROW_DIRECTION_FORWARD
        : GST_ROW_DIRECTION_BACKWARD,
    TRUE };
  return &self->parent;
}
