/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/bad-row-filter.h"

#include "ops/join/order-error.h"
#include "row/key-order.h"
#include "spill/packed-row.h"

/* The keys after a bad row are made in vain, so few rows are tried while bad ones come
 * often. */
#define MIN_WINDOW 8
#define WINDOW_GROWTH 4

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
  GstRowStage *stage; /* follows the keyer's, and runs the join's */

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

static gpointer
run_stage (const GstRowStage *stage, const GstRowBatch *batch, gconstpointer keys)
{
  return gst_row_stage_list_run_on_twin (stage->results_list, batch);
}

/* Gives @rows, which the keyer has just read, the join's list in place of this one's. */
static void
pass_results_on (Filter *self, GstRowBatch *rows)
{
  g_autoptr (GstRowBatch) twin = NULL;

  if (!gst_row_batch_has_stage_list (rows))
    return;
  if ((twin = gst_row_keyer_take_result (self->keyer, rows, self->stage)) != NULL)
    gst_row_batch_adopt_results (rows, twin);
  else
    gst_row_stage_list_attach (self->stage->results_list, rows);
}

/* Whether a bad row gets no warning of its own. New columns may fail for other reasons.
 */
static gboolean
only_counts_faults (const Filter *self)
{
  return self->log != NULL && !gst_row_bad_row_log_wants_fault (self->log) &&
      self->keyer->schema == self->batch->schema;
}

static gboolean
read_keys (Filter *self, GstRowBatch *rows, GError **error)
{
  const gboolean only_counts = only_counts_faults (self);
  const GstRowOrigin origin = rows->origin;
  gboolean is_read;

  /* Finding a row's line takes long. */
  if (only_counts)
    rows->origin.text = NULL;
  gst_row_error_omit_words (only_counts);
  is_read = gst_row_keyer_read (self->keyer, rows, error);
  gst_row_error_omit_words (FALSE);
  rows->origin = origin;
  return is_read;
}

/* The good rows up to the next bad one. If that comes first, it is skipped, and the
 * result is NULL as for an error. */
static GstRowBatch *
take_rows (Filter *self, GError **error)
{
  GstRowBatch *batch = self->batch;
  g_autoptr (GstRowBatch) rows = gst_row_batch_slice (
      batch, self->row, MIN (self->window, batch->n_rows - self->row));
  guint n_good;

  gst_row_keyer_learn_from (self->memory, self->keyer);
  if (!read_keys (self, rows, error))
    return NULL;
  n_good = self->order == GST_ROW_REQUIRE_NO_ORDER ? self->keyer->n_good_rows
                                                   : count_in_order (self, rows);
  self->row += MAX (n_good, 1);
  if (n_good == rows->n_rows) {
    self->window = MAX (self->window, WINDOW_GROWTH * n_good);
    pass_results_on (self, rows);
    return g_steal_pointer (&rows);
  }

  if (n_good == 0 && self->log == NULL) {
    g_propagate_error (error, explain (self, rows));
    return NULL;
  }
  if (n_good == 0)
    gst_row_bad_row_log_add (self->log, *self->name,
        gst_row_bad_row_log_wants_fault (self->log) ? explain (self, rows) : NULL);
  self->window = MIN_WINDOW;
  gst_row_keyer_learn_from (self->keyer, self->memory);
  if (n_good == 0)
    return NULL;
  rows->n_rows = n_good;
  rows->staged = NULL;
  return gst_row_keyer_read (self->keyer, rows, error) ? g_steal_pointer (&rows) : NULL;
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
    if (self->batch == NULL)
      return NULL;
  }
  do
    rows = self->batch->n_rows > 0 ? take_rows (self, error) : NULL;
  while (rows == NULL && *error == NULL && self->row < self->batch->n_rows &&
      only_counts_faults (self));
  /* The join hears of the columns, and can give the rows that it has. */
  if (rows == NULL && *error == NULL) {
    rows = gst_row_batch_slice (self->batch, 0, 0);
    rows->staged = NULL;
  }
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
  gst_row_owner_unref (self->stage);
}

GstRowStream *
gst_row_bad_row_filter_new (GstRowStream *input, const GstRowKeyer *keyer,
    GstRowRequiredOrder order, GstRowBadRowLog *log, char *const *name)
{
  static const GstRowStreamClass klass = { filter_next, filter_close, filter_clear };
  Filter *self = gst_row_stream_new (&klass, sizeof *self);
  GstRowStageList *stages = gst_row_stage_list_new ();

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
  self->stage =
      gst_row_stage_new ((GstRowStage){ .run = run_stage, .results_list = stages },
          sizeof (GstRowStage), NULL);
  gst_row_owner_unref (stages);
  return &self->parent;
}
