/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/merge/ordered-input.h"

#include "ops/join/joiner-output.h"
#include "ops/join/joiner-stats.h"
#include "ops/join/order-error.h"
#include "spill/packed-row.h"
#include "stream/replay.h"

#define PREFETCHED_ROWS 16

void
gst_row_ordered_input_clear (GstRowOrderedInput *self)
{
  g_clear_pointer (&self->batch, gst_row_batch_unref);
  g_clear_pointer (&self->kept, gst_row_owner_unref);
  gst_row_line_map_clear (&self->lines);
  self->lines = (GstRowLineMap){ 0 };
}

void
gst_row_ordered_input_put_back (GstRowOrderedInput *self, GstRowJoiner *joiner)
{
  const guint row = self->next_row - 1;

  joiner->sides[self->side].input = gst_row_replay_rows (
      self->batch, row, self->batch->n_rows - row, joiner->sides[self->side].input);
  gst_row_joiner_record_read (joiner, self->side, -1, 0);
  gst_row_ordered_input_clear (self);
  self->has_row = self->has_had_row = FALSE;
}

static void
keep_row (GstRowOrderedInput *self)
{
  GstRowBlock *kept = gst_row_block_new (0);
  const GstRowPacked *packed = gst_row_pack (&kept, &self->record, &self->key);

  self->record = gst_row_packed_record (packed);
  self->key = gst_row_packed_key (packed);
  g_clear_pointer (&self->kept, gst_row_owner_unref);
  self->kept = kept;
}

GstRowStep
gst_row_ordered_input_feed (
    GstRowOrderedInput *self, GstRowJoiner *joiner, guint demand, GError **error)
{
  GstRowBatch *batch;
  GstRowStep step;

  if (self->has_had_row)
    keep_row (self);
  if ((step = gst_row_joiner_read (joiner, self->side, demand, &batch, error)) !=
      GST_ROW_STEP_GO_ON)
    return step;
  g_clear_pointer (&self->batch, gst_row_batch_unref);
  self->batch = batch;
  self->next_row = 0;
  self->has_ended = batch == NULL;
  if (batch != NULL && joiner->rules.forbids_reuse)
    gst_row_line_map_add (&self->lines, batch);
  return GST_ROW_STEP_GO_ON;
}

G_GNUC_NO_INLINE static GstRowStep
fail_on_value (
    const GstRowOrderedInput *self, const GstRowKeyer *keyer, guint row, GError **error)
{
  gst_row_fail_on_disorder (
      keyer->measure_keyers[0], &self->record, self->batch, row, error);
  gst_row_error_advise (error,
      !self->is_by_key && keyer->n_keys > 0
          ? "If the rows are sorted by the key first, set {asof-order=key}. {any-order:Otherwise sort with rowsort, or use hashjoin, which takes any order}."
          : "{any-order:Sort with rowsort, or use hashjoin, which takes any order}.");
  return GST_ROW_STEP_ERROR;
}

static inline void
prefetch_row (const GstRowOrderedInput *self, const GstRowKeyer *keyer, guint row)
{
  __builtin_prefetch (&self->batch->records[row]);
  __builtin_prefetch (&keyer->keys[row]);
  if (keyer->measure_keyers[0] != NULL)
    __builtin_prefetch (&keyer->measure_keyers[0]->keys[row]);
}

GstRowStep
gst_row_ordered_input_advance (
    GstRowOrderedInput *self, GstRowJoiner *joiner, guint demand, GError **error)
{
  const GstRowKeyer *keyer = joiner->sides[self->side].keyer;
  const guint row = self->next_row;
  const GstRowKey *key, *measure;
  GstRowMeasure value;
  int order = 0;

  if (self->batch == NULL || row == keyer->n_good_rows)
    return self->batch == NULL || gst_row_keyer_check_rows (keyer, error)
        ? gst_row_ordered_input_feed (self, joiner, demand, error)
        : GST_ROW_STEP_ERROR;

  /* Another core has made all this. */
  if (row + PREFETCHED_ROWS < keyer->n_good_rows)
    prefetch_row (self, keyer, row + PREFETCHED_ROWS);
  self->next_row++;
  key = &keyer->keys[row];
  gst_row_joiner_record_read (joiner, self->side, 1, key->is_skipped);
  measure = joiner->rules.is_asof ? &keyer->measure_keyers[0]->keys[row] : NULL;
  if (G_UNLIKELY (key->is_skipped || (measure != NULL && measure->is_skipped)))
    return gst_row_joiner_emit_alone (
               joiner, self->side, &self->batch->records[row], FALSE, self->batch, error)
        ? GST_ROW_STEP_GO_ON
        : GST_ROW_STEP_ERROR;

  value = measure != NULL ? gst_row_key_measure (measure) : 0;
  if (self->is_by_key)
    order = self->has_had_row
        ? gst_row_key_order_follow (&joiner->sides[self->side].order, &self->key, key)
        : -1;
  if (G_UNLIKELY (order > 0) && self->checks_order) {
    gst_row_fail_on_disorder (keyer, &self->record, self->batch, row, error);
    return GST_ROW_STEP_ERROR;
  }
  if (G_UNLIKELY (order == 0 && value < self->value) && self->checks_order)
    return fail_on_value (self, keyer, row, error);

  if (self->side == GST_ROW_RIGHT)
    gst_row_near_misses_note (&joiner->near_misses, GST_ROW_RIGHT, GST_ROW_KEY_UNTRIED,
        &self->batch->records[row]);
  self->has_row = self->has_had_row = TRUE;
  self->record = self->batch->records[row];
  self->key = *key;
  self->value = value;
  self->starts_key = order != 0;
  return GST_ROW_STEP_GO_ON;
}
