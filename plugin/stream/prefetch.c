/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "stream/prefetch.h"

#define CELL_WEIGHT 4
#define MAX_STAGED_WEIGHT (4 * GST_ROW_PREFETCH_SIZE)

/* One of the two. */
typedef struct {
  GstRowBatch *batch;
  GError *warning;
} Item;

typedef struct {
  GstRowStream parent;
  GstRowPrefetchOpen open;
  gpointer data;
  GstRowWarnings warnings;
  GstRowStream *input; /* NULL before it is opened, and once it is freed */
  gboolean is_ahead;   /* so warnings wait for their turn */
  gboolean has_given_rows;
  gboolean has_ended;
  GQueue items;
  GError *error; /* follows them */
} Prefetch;

static _Thread_local guint n_prefetches; /* that this thread is in */

gboolean
gst_row_may_read_ahead (guint max_rows)
{
  return max_rows >= GST_ROW_READ_AHEAD_DEMAND && n_prefetches == 0;
}

static void
add_item (Prefetch *self, Item item)
{
  g_queue_push_tail (&self->items, g_memdup2 (&item, sizeof item));
}

static void
free_item (gpointer data)
{
  Item *item = data;

  g_clear_pointer (&item->batch, gst_row_batch_unref);
  g_clear_error (&item->warning);
  g_free (item);
}

static void
warn (gpointer data, const GError *warning)
{
  Prefetch *self = data;

  if (self->is_ahead)
    add_item (self, (Item){ .warning = g_error_copy (warning) });
  else if (self->warnings.warn != NULL)
    self->warnings.warn (self->warnings.data, warning);
}

gboolean
gst_row_prefetch_open (GstRowStream *stream, GError **error)
{
  Prefetch *self = (Prefetch *) stream;

  if (self->input == NULL)
    self->input = self->open (self->data, (GstRowWarnings){ warn, self }, error);
  return self->input != NULL;
}

static GstRowBatch *
read_batch (Prefetch *self, guint max_rows, GCancellable *cancellable)
{
  GstRowBatch *batch = NULL;

  if (!self->has_ended && gst_row_prefetch_open (&self->parent, &self->error))
    batch = gst_row_stream_next (self->input, max_rows, cancellable, &self->error);
  self->has_ended = batch == NULL;
  return batch;
}

/* It keeps no block alive. */
static GstRowBatch *
copy_without_rows (const GstRowBatch *batch)
{
  GstRowBatch *copy = gst_row_batch_new (batch->schema, NULL, 0);

  gst_row_batch_set_origin (copy, &(GstRowOrigin){ batch->origin.name });
  return copy;
}

void
gst_row_prefetch_columns (
    GstRowStream *stream, gboolean stays_open, GCancellable *cancellable)
{
  Prefetch *self = (Prefetch *) stream;

  self->is_ahead = TRUE;
  for (gboolean is_shown = FALSE; !is_shown;) {
    g_autoptr (GstRowBatch) batch = read_batch (self, 1, cancellable);

    if (batch == NULL)
      break;
    is_shown = gst_row_batch_shows_columns (batch);
    add_item (self,
        (Item){ stays_open ? g_steal_pointer (&batch) : copy_without_rows (batch) });
  }
  if (!stays_open) {
    g_clear_pointer (&self->input, gst_row_stream_free);
    self->has_ended = TRUE;
  }
  self->is_ahead = FALSE;
}

/* A batch's own weight counts a whole block for each of its slices. */
static gsize
measure_rows (const GstRowBatch *batch)
{
  gsize total = sizeof *batch, size;

  for (guint row = 0; row < batch->n_rows; row++) {
    gst_row_record_extent (&batch->records[row], &size);
    total += size + (gsize) CELL_WEIGHT * batch->records[row].shape.n_cells;
  }
  return total;
}

/* Where it stops depends on the rows alone, and not on the stage's results. */
gsize
gst_row_prefetch_rows (
    GstRowStream *stream, GstRowStage *stage, GCancellable *cancellable)
{
  Prefetch *self = (Prefetch *) stream;
  GstRowStageList *stages = gst_row_stage_list_new ();
  gsize size = 0, staged_weight = 0;

  if (stage != NULL)
    gst_row_stage_list_set_first (stages, stage);
  self->is_ahead = TRUE;
  n_prefetches++;
  while (size < GST_ROW_PREFETCH_SIZE) {
    g_autoptr (GstRowBatch) given = read_batch (self, GST_ROW_BULK_DEMAND, cancellable);
    GstRowBatch *batch;

    if (given == NULL)
      break;
    size += measure_rows (given);
    batch = gst_row_batch_slice (given, 0, given->n_rows);
    /* For the rows that the input makes on the pool after its turn has come. */
    if (stage != NULL)
      gst_row_batch_add_stage (given, NULL, stage);
    if (stage != NULL && batch->n_rows > 0 && staged_weight < MAX_STAGED_WEIGHT) {
      gst_row_stage_list_run (stages, batch);
      staged_weight += batch->owner.weight - given->owner.weight;
    }
    add_item (self, (Item){ batch });
  }
  n_prefetches--;
  self->is_ahead = FALSE;
  gst_row_owner_unref (stages);
  /* Blocks are about half used. Counting that keeps what is in flight nearer the cache.
   */
  return 2 * (size + staged_weight);
}

/* Passes on the warnings before it. NULL if there is none. */
static GstRowBatch *
pop_batch (Prefetch *self)
{
  GstRowBatch *batch = NULL;

  while (batch == NULL && self->items.length > 0) {
    Item *item = g_queue_pop_head (&self->items);

    if (item->warning != NULL)
      warn (self, item->warning);
    batch = g_steal_pointer (&item->batch);
    free_item (item);
  }
  return batch;
}

static GstRowBatch *
prefetch_next (
    GstRowStream *stream, guint max_rows, GCancellable *cancellable, GError **error)
{
  Prefetch *self = (Prefetch *) stream;
  GstRowBatch *batch = pop_batch (self);

  if (batch == NULL && (batch = read_batch (self, max_rows, cancellable)) == NULL &&
      self->error != NULL)
    g_propagate_error (error, g_steal_pointer (&self->error));
  self->has_given_rows |= batch != NULL && batch->n_rows > 0;
  return batch;
}

/* A later warning may sum up rows that have gone out. If none have, the input is as if
 * it had not been read. */
static void
prefetch_close (GstRowStream *stream)
{
  Prefetch *self = (Prefetch *) stream;
  GstRowBatch *batch;

  while (self->has_given_rows && (batch = pop_batch (self)) != NULL)
    gst_row_batch_unref (batch);
  self->is_ahead = !self->has_given_rows;
  if (self->input != NULL)
    gst_row_stream_close (self->input);
  g_queue_clear_full (&self->items, free_item);
}

static void
prefetch_clear (GstRowStream *stream)
{
  Prefetch *self = (Prefetch *) stream;

  g_clear_pointer (&self->input, gst_row_stream_free);
  g_queue_clear_full (&self->items, free_item);
  g_clear_error (&self->error);
}

GstRowStream *
gst_row_prefetch_new (GstRowPrefetchOpen open, gpointer data, GstRowWarnings warnings)
{
  static const GstRowStreamClass klass = { prefetch_next, prefetch_close,
    prefetch_clear };
  Prefetch *self = gst_row_stream_new (&klass, sizeof *self);

  self->open = open;
  self->data = data;
  self->warnings = warnings;
  return &self->parent;
}
