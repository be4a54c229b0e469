/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/merge/grouper.h"

#include "ops/join/order-error.h"
#include "stream/replay.h"

void
gst_row_grouper_init (GstRowGrouper *self, const GstRowKeyer *keyer,
    GstRowKeyOrder *order, GstRowBudget budget, gboolean checks_order)
{
  *self = (GstRowGrouper){
    .keyer = keyer, .order = order, .budget = budget, .checks_order = checks_order
  };
  self->starts = gst_row_block_new (sizeof (guint));
  self->first_gathered = gst_row_block_new (0);
  *(guint *) self->starts->data = 0;
}

void
gst_row_grouper_clear (GstRowGrouper *self)
{
  g_clear_pointer (&self->batch, gst_row_batch_unref);
  g_clear_pointer (&self->starts, gst_row_owner_unref);
  g_clear_pointer (&self->spool, gst_row_spool_free);
  g_clear_pointer (&self->first_gathered, gst_row_owner_unref);
  g_clear_pointer (&self->first_piece, gst_row_batch_unref);
  for (guint i = 0; i < G_N_ELEMENTS (self->sources); i++)
    g_clear_pointer (&self->sources[i], gst_row_batch_unref);
}

static const GstRowPacked *
get_first_gathered (const GstRowGrouper *self)
{
  return (const GstRowPacked *) self->first_gathered->data;
}

/* The row that @stretch starts with. For n_stretches, the first bad row or the end. */
static guint
get_start (const GstRowGrouper *self, guint stretch)
{
  return ((const guint *) self->starts->data)[stretch];
}

/* The two cut functions split the batch into stretches. They return the first row that is
 * bad or out of order, or else the number of rows. */

static inline guint
cut_plain_keys (GstRowGrouper *self, guint *starts, gboolean is_order_open)
{
  const GstRowKey *keys = self->keyer->keys;
  const int most = self->checks_order ? 0 : G_MAXINT;
  guint n_stretches = 1, row = 1;

  for (guint n_rows = self->keyer->n_good_rows; row < n_rows; row++) {
    int order = is_order_open
        ? gst_row_key_order_follow (self->order, &keys[row - 1], &keys[row])
        : gst_row_key_compare (&keys[row - 1], &keys[row]);

    if (G_UNLIKELY (order > most))
      break;
    starts[n_stretches] = row;
    n_stretches += order != 0;
  }
  self->n_stretches = n_stretches;
  self->n_whole_stretches = n_stretches - 1;
  return row;
}

static guint
cut_keys_with_skipped (GstRowGrouper *self, guint *starts, const GstRowKey *previous)
{
  const GstRowKey *keys = self->keyer->keys;
  guint row = 1;

  self->n_stretches = 1;
  for (; row < self->keyer->n_good_rows; row++) {
    int order = 0;

    if (!keys[row - 1].is_skipped)
      previous = &keys[row - 1];
    if (!keys[row].is_skipped && previous != NULL)
      order = gst_row_key_order_follow (self->order, previous, &keys[row]);
    if (order > 0 && self->checks_order)
      break;
    if (order != 0 || keys[row].is_skipped != keys[row - 1].is_skipped)
      starts[self->n_stretches++] = row;
  }
  return row;
}

void
gst_row_grouper_feed (GstRowGrouper *self, GstRowBatch *batch)
{
  const GstRowKey *keys = self->keyer->keys;
  GstRowKey gathered;
  guint *starts, end;

  if (batch == NULL) {
    self->is_at_end = TRUE;
    return;
  }

  if (self->batch == NULL && batch->never_waits)
    self->is_eager = FALSE;
  self->n_earlier_rows += get_start (self, self->n_stretches);
  g_clear_pointer (&self->batch, gst_row_batch_unref);
  self->batch = batch;
  self->stretch = self->n_stretches = self->n_whole_stretches = 0;
  starts = (guint *) gst_row_block_reserve (
      &self->starts, (batch->n_rows + 1) * sizeof (guint));
  starts[0] = 0;

  if (self->keyer->n_good_rows == 0)
    return;
  if (self->is_gathering) {
    gathered = gst_row_packed_key (get_first_gathered (self));
    if (!keys[0].is_skipped &&
        gst_row_key_order_follow (self->order, &gathered, keys) > 0 && self->checks_order)
      return;
  }
  if (self->keyer->has_skipped)
    end = cut_keys_with_skipped (self, starts, self->is_gathering ? &gathered : NULL);
  else if (self->order->is_open)
    end = cut_plain_keys (self, starts, TRUE);
  else
    end = cut_plain_keys (self, starts, FALSE);
  starts[self->n_stretches] = end;
  if (self->is_eager)
    self->n_whole_stretches = 0;
}

GstRowStream *
gst_row_grouper_put_back (GstRowGrouper *self, GstRowStream *input)
{
  const GstRowGroup *group = &self->group;
  const guint next = get_start (self, self->stretch) + self->n_taken;
  GstRowGrouper old = *self;

  input = gst_row_replay_rows (self->batch, next, self->batch->n_rows - next, input);
  if (group->spool != NULL)
    input = gst_row_spool_stream_new (
        g_steal_pointer (&old.spool), group->rest, self->batch->schema, input);
  input = gst_row_replay_rows (
      group->batch, group->records - group->batch->records, group->n_records, input);
  gst_row_grouper_init (self, old.keyer, old.order, old.budget, old.checks_order);
  self->is_eager = old.is_eager;
  self->n_earlier_rows = old.n_earlier_rows + next - old.group.n_rows;
  gst_row_grouper_clear (&old);
  return input;
}

guint64
gst_row_grouper_count_used (const GstRowGrouper *self)
{
  gboolean has_lookahead =
      self->stretch < self->n_stretches && !self->group.key.is_skipped;

  return self->n_earlier_rows + get_start (self, self->stretch) +
      (self->is_eager ? self->n_taken : (guint) has_lookahead);
}

GstRowPlace
gst_row_grouper_locate_group (const GstRowGrouper *self, guint row)
{
  if (self->group.batch != self->batch || self->is_eager)
    return gst_row_batch_locate (self->sources[row], self->source_rows[row]);
  return gst_row_batch_locate (
      self->batch, self->group.records - self->batch->records + row);
}

static gboolean
gather_stretch (GstRowGrouper *self, GError **error)
{
  const GstRowGroup *stretch = &self->group;

  gst_row_grouper_take_stretch (self);
  if (!self->is_gathering) {
    gst_row_pack (&self->first_gathered, stretch->records, &stretch->key);
    g_clear_pointer (&self->spool, gst_row_spool_free);
    self->spool = gst_row_spool_new (self->budget);
    self->n_gathered = 0;
    self->is_gathering = TRUE;
  }
  for (guint64 i = self->n_gathered; i < MIN (2, self->n_gathered + stretch->n_records);
       i++) {
    g_clear_pointer (&self->sources[i], gst_row_batch_unref);
    self->sources[i] = gst_row_batch_ref (self->batch);
    self->source_rows[i] =
        stretch->records - self->batch->records + (i - self->n_gathered);
  }
  self->n_gathered += stretch->n_records;
  return gst_row_spool_add (self->spool, stretch->records, stretch->n_records, error);
}

static GstRowGrouperAnswer
give_gathered (GstRowGrouper *self, GError **error)
{
  GstRowSpoolCursor rest = { 0 };
  GstRowBatch *piece =
      gst_row_spool_read (self->spool, &rest, self->batch->schema, error);

  if (piece == NULL)
    return GST_ROW_GROUPER_ERROR;

  g_clear_pointer (&self->first_piece, gst_row_batch_unref);
  self->first_piece = piece;
  /* For gst_row_batch_trace(). */
  gst_row_batch_pin (piece, self->sources[0]);
  if (self->batch != self->sources[0])
    gst_row_batch_pin (piece, self->batch);
  self->group = (GstRowGroup){ gst_row_packed_key (get_first_gathered (self)),
    self->n_gathered, piece->records, piece->n_rows, piece,
    piece->n_rows < self->n_gathered ? self->spool : NULL, rest };
  self->is_gathering = FALSE;
  return GST_ROW_GROUPER_GROUP;
}

/* The stretches are used up, so any row that is left is a bad one, and comes right after
 * the group that is being gathered. */
static gboolean
check_rest (GstRowGrouper *self, GError **error)
{
  guint row = get_start (self, self->n_stretches);
  GstRowRecord previous;

  if (self->batch == NULL || row == self->batch->n_rows)
    return TRUE;
  if (row == self->keyer->n_good_rows)
    return gst_row_keyer_check_rows (self->keyer, error);
  previous = gst_row_packed_record (get_first_gathered (self));
  return gst_row_fail_on_disorder (self->keyer, &previous, self->batch, row, error);
}

static const GstRowKey *
get_key (const GstRowGrouper *self, guint stretch)
{
  return &self->keyer->keys[get_start (self, stretch)];
}

static gboolean
ends_gathered_group (const GstRowGrouper *self, const GstRowKey *key)
{
  GstRowKey gathered = gst_row_packed_key (get_first_gathered (self));

  return !gst_row_key_equal (&gathered, key);
}

/* Only the key's first row is gathered, to tell when the key changes. */
static void
take_row (GstRowGrouper *self)
{
  const guint row = get_start (self, self->stretch) + self->n_taken;
  const GstRowKey *key = &self->keyer->keys[row];

  self->group = (GstRowGroup){ *key, 1, &self->batch->records[row], 1, self->batch };
  if (self->n_taken == 0 && (!self->is_gathering || ends_gathered_group (self, key))) {
    gst_row_pack (&self->first_gathered, self->group.records, key);
    self->is_gathering = TRUE;
    self->n_gathered = 0;
  }
  self->n_before = self->n_gathered++;
  if (self->n_before < G_N_ELEMENTS (self->sources)) {
    if (self->sources[self->n_before] != self->batch) {
      g_clear_pointer (&self->sources[self->n_before], gst_row_batch_unref);
      self->sources[self->n_before] = gst_row_batch_ref (self->batch);
    }
    self->source_rows[self->n_before] = row;
  }
  self->n_taken = row + 1 < get_start (self, self->stretch + 1) ? self->n_taken + 1 : 0;
  self->stretch += self->n_taken == 0;
}

GstRowGrouperAnswer
gst_row_grouper_next_slowly (GstRowGrouper *self, GError **error)
{
  while (self->stretch < self->n_stretches) {
    const GstRowKey *key = get_key (self, self->stretch);
    gboolean is_followed_by_key = self->stretch + 1 < self->n_stretches &&
        !get_key (self, self->stretch + 1)->is_skipped;

    if (self->is_eager && !key->is_skipped) {
      take_row (self);
      return GST_ROW_GROUPER_GROUP;
    }
    if (key->is_skipped || (is_followed_by_key && !self->is_gathering)) {
      gst_row_grouper_take_stretch (self);
      return key->is_skipped ? GST_ROW_GROUPER_SKIPPED : GST_ROW_GROUPER_GROUP;
    }
    if (self->is_gathering && ends_gathered_group (self, key))
      return give_gathered (self, error);
    if (!gather_stretch (self, error))
      return GST_ROW_GROUPER_ERROR;
  }

  if (!check_rest (self, error))
    return GST_ROW_GROUPER_ERROR;
  if (!self->is_at_end)
    return GST_ROW_GROUPER_NEEDS_INPUT;
  self->n_before = 0;
  return self->is_gathering && !self->is_eager ? give_gathered (self, error)
                                               : GST_ROW_GROUPER_END;
}
