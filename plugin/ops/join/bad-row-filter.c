/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/bad-row-filter.h"

#include "ops/join/order-error.h"
#include "row/key-order.h"
#include "spill/packed-row.h"

/* The keys after a bad row are made in vain, so few rows are tried while bad ones come
 * often. */
#define MIN_WINDOW 8

typedef struct {
  GstRowStream parent;
  GstRowStream *input;
  GstRowRequiredOrder order;
  GstRowBadRowLog *log;
  char *const *name;
  GstRowKeyer *keyer;
  GstRowKeyer *memory; /* has learned from good rows only, as the join's own keyer does */
  GstRowKeyOrder key_order;

  GstRowBatch *batch; /* or NULL */
  guint row;          /* its next */
  guint window;

  gboolean has_last;
  GstRowBlock *last; /* a GstRowPacked of the last row that had a place in the order */
  GstRowMeasure last_value;
} Filter;

static const GstRowPacked *
get_last (const Filter *self)
{
  return (const GstRowPacked *) self->last->data;
}

/* How many of the keyer's good rows are in order. Keeps the last of them. */
static guint
count_in_order (Filter *self, const GstRowBatch *rows)
{
  const GstRowKeyer *keyer = self->keyer, *asof = keyer->measure_keyers[0];
  const GstRowKey *previous = NULL;
  GstRowKey kept;
  guint row = 0;

  if (self->has_last) {
    kept = gst_row_packed_key (get_last (self));
    previous = &kept;
  }
  for (; row < keyer->n_good_rows; row++) {
    const GstRowKey *key = &keyer->keys[row];
    GstRowMeasure value = asof != NULL ? gst_row_key_measure (&asof->keys[row]) : 0;
    int order = -1;

    if (key->is_skipped || (asof != NULL && asof->keys[row].is_skipped))
      continue;
    if (previous != NULL)
      order = self->order == GST_ROW_REQUIRE_KEY_ORDER
          ? gst_row_key_order_follow (&self->key_order, previous, key)
          : 0;
    if (order > 0 || (order == 0 && value < self->last_value))
      break;
    previous = key;
    self->last_value = value;
  }
  if (previous != NULL && previous != &kept) {
    self->has_last = TRUE;
    gst_row_pack (&self->last, &rows->records[previous - keyer->keys], previous);
  }
  return row;
}

/* The error of the first of @rows, which the keyer has just read. */
static GError *
explain (const Filter *self, const GstRowBatch *rows)
{
  const GstRowKeyer *keyer = self->keyer;
  GError *fault = NULL;
  GstRowRecord last;
  GstRowKey last_key;

  if (keyer->n_good_rows == 0)
    return g_error_copy (keyer->error);
  last = gst_row_packed_record (get_last (self));
  last_key = gst_row_packed_key (get_last (self));
  if (self->order == GST_ROW_REQUIRE_ASOF_ORDER ||
      gst_row_key_equal (&last_key, keyer->keys))
    keyer = keyer->measure_keyers[0];
  gst_row_fail_on_disorder (keyer, &last, rows, 0, &fault);
  return fault;
}

/* The good rows up to the next bad one, or else no rows in place of that. */
static GstRowBatch *
take_rows (Filter *self, GError **error)
{
  GstRowBatch *batch = self->batch;
  g_autoptr (GstRowBatch) tried = gst_row_batch_slice (
      batch, self->row, MIN (self->window, batch->n_rows - self->row));
  g_autoptr (GstRowBatch) good = NULL;
  guint n_good;

  tried->staged = NULL; /* The stages are the join's. */
  gst_row_keyer_learn_from (self->memory, self->keyer);
  if (!gst_row_keyer_read (self->keyer, tried, error))
    return NULL;
  n_good = self->order == GST_ROW_REQUIRE_NO_ORDER ? self->keyer->n_good_rows
                                                   : count_in_order (self, tried);
  good = n_good == batch->n_rows ? gst_row_batch_ref (batch)
                                 : gst_row_batch_slice (batch, self->row, n_good);
  self->row += MAX (n_good, 1);
  if (n_good == tried->n_rows) {
    self->window = MAX (self->window, 2 * n_good);
    return g_steal_pointer (&good);
  }

  if (n_good == 0 && self->log == NULL) {
    g_propagate_error (error, explain (self, tried));
    return NULL;
  }
  if (n_good == 0)
    gst_row_bad_row_log_add (self->log, *self->name,
        gst_row_bad_row_log_wants_fault (self->log) ? explain (self, tried) : NULL);
  self->window = MIN_WINDOW;
  gst_row_keyer_learn_from (self->keyer, self->memory);
  return gst_row_keyer_read (self->keyer, good, error) ? g_steal_pointer (&good) : NULL;
}

static GstRowBatch *
filter_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Filter *self = (Filter *) stream;
  GstRowBatch *rows;

  if (self->batch == NULL) {
    self->batch = gst_row_stream_next (self->input, max_rows, cancellable, error);
    self->row = 0;
    if (self->batch == NULL || self->batch->n_rows == 0)
      return g_steal_pointer (&self->batch);
  }
  rows = take_rows (self, error);
  if (self->row == self->batch->n_rows)
    g_clear_pointer (&self->batch, gst_row_batch_unref);
  return rows;
}

static void
filter_close (GstRowStream *stream)
{
  gst_row_stream_close (((Filter *) stream)->input);
}

static void
filter_clear (GstRowStream *stream)
{
  Filter *self = (Filter *) stream;

  gst_row_stream_free (self->input);
  gst_row_key_order_clear (&self->key_order);
  gst_row_keyer_free (self->keyer);
  gst_row_keyer_free (self->memory);
  g_clear_pointer (&self->batch, gst_row_batch_unref);
  gst_row_owner_unref (self->last);
}

GstRowStream *
gst_row_bad_row_filter_new (GstRowStream *input, const GstRowKeyer *keyer,
    GstRowRequiredOrder order, GstRowBadRowLog *log, char *const *name)
{
  static const GstRowStreamClass klass = { filter_next, filter_close, filter_clear };
  Filter *self = gst_row_stream_new (&klass, sizeof *self);

  self->input = input;
  self->order = order;
  self->log = log;
  self->name = name;
  self->keyer = gst_row_keyer_copy (keyer);
  self->keyer->compares_numbers_as_text = keyer->compares_numbers_as_text;
  if (keyer->compares_numbers_as_text)
    gst_row_key_order_open (&self->key_order, self->keyer);
  self->memory = gst_row_keyer_copy (keyer);
  self->window = GST_ROW_BULK_DEMAND;
  self->last = gst_row_block_new (0);
  return &self->parent;
}
