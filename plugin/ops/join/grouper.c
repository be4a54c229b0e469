/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/grouper.h"

#include "ops/join/order-error.h"

void
gst_row_grouper_init (GstRowGrouper *self, const GstRowKeyer *keyer, GstRowBudget budget,
    gboolean checks_order)
{
  *self =
      (GstRowGrouper){ .keyer = keyer, .budget = budget, .checks_order = checks_order };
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

static guint
cut_plain_keys (GstRowGrouper *self, guint *starts)
{
  const GstRowKey *keys = self->keyer->keys;
  const int most = self->checks_order ? 0 : G_MAXINT;
  guint n_stretches = 1, row = 1;

  for (guint n_rows = self->keyer->n_good_rows; row < n_rows; row++) {
    int order = gst_row_key_compare (&keys[row - 1], &keys[row]);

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
      order = gst_row_key_compare (previous, &keys[row]);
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
    if (self->checks_order && !keys[0].is_skipped &&
        gst_row_key_compare (&gathered, keys) > 0)
      return;
  }
  end = self->keyer->has_skipped
      ? cut_keys_with_skipped (self, starts, self->is_gathering ? &gathered : NULL)
      : cut_plain_keys (self, starts);
  starts[self->n_stretches] = end;
}

guint64
gst_row_grouper_count_used (const GstRowGrouper *self)
{
  gboolean has_lookahead =
      self->stretch < self->n_stretches && !self->group.key.is_skipped;

  return self->n_earlier_rows + get_start (self, self->stretch) + has_lookahead;
}

GstRowPlace
gst_row_grouper_locate_group (const GstRowGrouper *self, guint row)
{
  if (self->group.batch != self->batch)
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
    self->n_gathered = 0;
    self->is_gathering = TRUE;
  }
  if (self->n_gathered == self->n_given) {
    g_clear_pointer (&self->spool, gst_row_spool_free);
    self->spool = gst_row_spool_new (self->budget);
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

static gboolean
has_rows_to_give (const GstRowGrouper *self)
{
  return self->is_gathering && self->n_gathered > self->n_given;
}

static void
close_group (GstRowGrouper *self)
{
  self->is_gathering = FALSE;
  self->n_before = self->n_given = 0;
}

/* The last part of an open group leaves it open too, so that the next answer takes the
 * slow way, which resets n_before. */
static GstRowGrouperAnswer
give_gathered (GstRowGrouper *self, gboolean is_complete, GError **error)
{
  const guint64 n_rows = self->n_gathered - self->n_given;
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
  self->group = (GstRowGroup){ gst_row_packed_key (get_first_gathered (self)), n_rows,
    piece->records, piece->n_rows, piece, piece->n_rows < n_rows ? self->spool : NULL,
    rest };
  self->n_before = self->n_given;
  self->n_given = self->n_gathered;
  if (is_complete && self->n_before == 0)
    close_group (self);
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

GstRowGrouperAnswer
gst_row_grouper_next_slowly (GstRowGrouper *self, GError **error)
{
  while (self->stretch < self->n_stretches) {
    const GstRowKey *key = get_key (self, self->stretch);
    gboolean is_followed_by_key = self->stretch + 1 < self->n_stretches &&
        !get_key (self, self->stretch + 1)->is_skipped;

    if (key->is_skipped || (is_followed_by_key && !self->is_gathering)) {
      gst_row_grouper_take_stretch (self);
      return key->is_skipped ? GST_ROW_GROUPER_SKIPPED : GST_ROW_GROUPER_GROUP;
    }
    if (self->is_gathering && ends_gathered_group (self, key)) {
      if (has_rows_to_give (self))
        return give_gathered (self, TRUE, error);
      close_group (self);
    } else if (!gather_stretch (self, error)) {
      return GST_ROW_GROUPER_ERROR;
    }
  }

  if (!check_rest (self, error))
    return GST_ROW_GROUPER_ERROR;
  if (has_rows_to_give (self) &&
      (self->is_at_end || (self->is_eager && !self->batch->never_waits)))
    return give_gathered (self, self->is_at_end, error);
  if (!self->is_at_end)
    return GST_ROW_GROUPER_HUNGRY;
  close_group (self);
  return GST_ROW_GROUPER_END;
}
