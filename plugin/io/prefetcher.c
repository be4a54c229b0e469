/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Half of the memory that may be in flight is for the blocks that are being read, one for
 * each range of a round, and half for those that are fetched ahead. */
#include "io/prefetcher.h"

#include "base/wait.h"
#include "stream/parallel-map.h"

#define N_THREADS 4
#define MIN_BLOCK_SIZE ((gsize) 64 << 10)
#define MAX_BLOCK_SIZE ((gsize) 8 << 20)
/* A block spans a gap if the range after it is this many times as long. */
#define GAP_RATIO 16

typedef enum {
  PLANNED,
  FETCHING,
  FETCHED,
} State;

/* What one request fetches. */
typedef struct {
  guint64 offset, end;
  double due; /* the round that first needs it, and how far into that */

  /* Under the lock. */
  State state;
  gint64 n_needed;   /* bytes that have not been released */
  gboolean is_ahead; /* it counts in size_ahead */
  char *bytes;
  GError *error;
} Block;

struct _GstRowPrefetcher {
  GstRowReader *file;
  GArray *blocks;      /* by offset */
  GPtrArray *schedule; /* the same, by when they are due */
  gsize max_ahead;
  GCancellable *stopping;
  GThread *threads[N_THREADS]; /* started by the first read */

  GMutex lock;
  GCond changed;
  guint next; /* in the schedule */
  gsize size_ahead;
  /* A round after the first has been reached. Until then no later one is fetched, since
   * many readers want only the first rows. */
  gboolean is_under_way;
};

/* Planning */

static int
compare_offsets (gconstpointer a, gconstpointer b)
{
  const GstRowByteRange *first = a, *second = b;

  return (first->offset > second->offset) - (first->offset < second->offset);
}

/* The sort is stable, so blocks that are due together stay in the file's order. */
static int
compare_dues (gconstpointer a, gconstpointer b)
{
  const Block *first = *(Block *const *) a, *second = *(Block *const *) b;

  return (first->due > second->due) - (first->due < second->due);
}

/* Adds @range to the last block if it fits, and else cuts it into blocks of equal size.
 */
static void
plan_range (GArray *blocks, GstRowByteRange range, gsize block_size)
{
  Block *last = blocks->len > 0 ? &g_array_index (blocks, Block, blocks->len - 1) : NULL;
  guint64 size, step;

  /* Ranges overlap only in a damaged file. */
  if (last != NULL)
    range.offset = MAX (range.offset, last->end);
  if (range.offset >= range.end)
    return;
  size = range.end - range.offset;
  if (last != NULL && range.end - last->offset <= block_size &&
      range.offset - last->end <= size / GAP_RATIO) {
    last->end = range.end;
    last->due = MIN (last->due, range.round);
    last->n_needed += (gint64) size;
    return;
  }
  step = (size - 1) / ((size - 1) / block_size + 1) + 1;
  for (guint64 done = 0; done < size; done += step) {
    const guint64 count = MIN (step, size - done);
    const Block block = { range.offset + done, range.offset + done + count,
      range.round + (double) done / (double) size, PLANNED, (gint64) count };

    g_array_append_val (blocks, block);
  }
}

static void
plan (GstRowPrefetcher *self, GstRowByteRange *ranges, guint n_ranges, guint n_abreast)
{
  gsize block_size;

  /* Sets up the pool, whose size decides what may be in flight. */
  gst_row_count_threads ();
  self->max_ahead = gst_row_get_max_in_flight () / 2;
  block_size = self->max_ahead / MAX (n_abreast, N_THREADS);
  block_size = CLAMP (block_size, MIN_BLOCK_SIZE, MAX_BLOCK_SIZE);
  qsort (ranges, n_ranges, sizeof *ranges, compare_offsets);
  for (guint i = 0; i < n_ranges; i++)
    plan_range (self->blocks, ranges[i], block_size);
  for (guint i = 0; i < self->blocks->len; i++)
    g_ptr_array_add (self->schedule, &g_array_index (self->blocks, Block, i));
  g_ptr_array_sort (self->schedule, compare_dues);
}

/* The first block that ends after @offset, or NULL. */
static Block *
find_block (const GstRowPrefetcher *self, guint64 offset)
{
  guint low = 0, high = self->blocks->len;

  while (low < high) {
    const guint middle = low + (high - low) / 2;

    if (g_array_index (self->blocks, Block, middle).end <= offset)
      low = middle + 1;
    else
      high = middle;
  }
  return low < self->blocks->len ? &g_array_index (self->blocks, Block, low) : NULL;
}

/* Fetching */

/* Gives up the lock meanwhile. */
static void
fetch_locked (GstRowPrefetcher *self, Block *block, GCancellable *cancellable)
{
  const gsize size = block->end - block->offset;
  g_autofree char *bytes = NULL;
  GError *error = NULL;

  block->state = FETCHING;
  g_mutex_unlock (&self->lock);
  bytes = g_malloc (size);
  self->file->read_at (self->file, block->offset, bytes, size, cancellable, &error);
  g_mutex_lock (&self->lock);
  block->state = FETCHED;
  block->error = error;
  if (error != NULL)
    self->next = self->schedule->len;
  else if (block->n_needed > 0)
    block->bytes = g_steal_pointer (&bytes);
  g_cond_broadcast (&self->changed);
}

static gboolean
is_in_first_round (const GstRowPrefetcher *self, const Block *block)
{
  return block->due < ((const Block *) self->schedule->pdata[0])->due + 1;
}

static gpointer
fetch_ahead (gpointer data)
{
  GstRowPrefetcher *self = data;

  g_mutex_lock (&self->lock);
  while (self->next < self->schedule->len) {
    Block *block = self->schedule->pdata[self->next];
    const gsize size = block->end - block->offset;

    if (block->state != PLANNED || block->n_needed <= 0) {
      self->next++;
    } else if (self->size_ahead + size > self->max_ahead ||
        (!self->is_under_way && !is_in_first_round (self, block))) {
      g_cond_wait (&self->changed, &self->lock);
    } else {
      block->is_ahead = TRUE;
      self->size_ahead += size;
      fetch_locked (self, block, self->stopping);
    }
  }
  g_mutex_unlock (&self->lock);
  return NULL;
}

/* Without threads, each block is fetched when it is read. */
static void
start_threads (GstRowPrefetcher *self)
{
  self->stopping = g_cancellable_new ();
  for (guint i = 0; i < MIN (N_THREADS, self->blocks->len - 1); i++)
    self->threads[i] = g_thread_try_new ("row-prefetch", fetch_ahead, self, NULL);
}

static void
reach_locked (GstRowPrefetcher *self, Block *block)
{
  if (!block->is_ahead)
    return;
  block->is_ahead = FALSE;
  self->size_ahead -= block->end - block->offset;
  g_cond_broadcast (&self->changed);
}

static gboolean
is_fetched (gpointer block)
{
  return ((const Block *) block)->state == FETCHED;
}

/* NULL on an error. Only this thread frees the bytes. */
static const char *
await_block (
    GstRowPrefetcher *self, Block *block, GCancellable *cancellable, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (self->stopping == NULL)
    start_threads (self);
  if (!self->is_under_way && !is_in_first_round (self, block)) {
    self->is_under_way = TRUE;
    g_cond_broadcast (&self->changed);
  }
  reach_locked (self, block);
  if (block->state == PLANNED)
    fetch_locked (self, block, cancellable);
  if (!gst_row_wait_locked (
          &self->changed, &self->lock, is_fetched, block, cancellable, error))
    return NULL;
  if (block->error != NULL)
    g_propagate_error (error, g_error_copy (block->error));
  return block->bytes;
}

gboolean
gst_row_prefetcher_read (GstRowPrefetcher *self, guint64 offset, char *buffer, gsize size,
    GCancellable *cancellable, GError **error)
{
  while (size > 0) {
    Block *block = find_block (self, offset);
    const char *bytes;
    gsize count;

    if (block == NULL || block->offset > offset || block->n_needed <= 0)
      return self->file->read_at (self->file, offset, buffer, size, cancellable, error);
    if ((bytes = await_block (self, block, cancellable, error)) == NULL)
      return FALSE;
    count = MIN (size, block->end - offset);
    memcpy (buffer, bytes + (offset - block->offset), count);
    offset += count;
    buffer += count;
    size -= count;
  }
  return TRUE;
}

void
gst_row_prefetcher_release (GstRowPrefetcher *self, guint64 offset, guint64 end)
{
  Block *block;

  while (offset < end && (block = find_block (self, offset)) != NULL &&
      block->offset < end) {
    g_mutex_lock (&self->lock);
    block->n_needed -= (gint64) (MIN (end, block->end) - MAX (offset, block->offset));
    if (block->n_needed <= 0) {
      reach_locked (self, block);
      g_clear_pointer (&block->bytes, g_free);
    }
    g_mutex_unlock (&self->lock);
    offset = block->end;
  }
}

static void
clear_block (gpointer data)
{
  Block *block = data;

  g_free (block->bytes);
  g_clear_error (&block->error);
}

GstRowPrefetcher *
gst_row_prefetcher_new (
    GstRowReader *file, GstRowByteRange *ranges, guint n_ranges, guint n_abreast)
{
  GstRowPrefetcher *self = g_new0 (GstRowPrefetcher, 1);

  self->file = file;
  self->blocks = g_array_new (FALSE, FALSE, sizeof (Block));
  g_array_set_clear_func (self->blocks, clear_block);
  self->schedule = g_ptr_array_new ();
  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);
  if (!file->never_waits && n_ranges > 0)
    plan (self, ranges, n_ranges, n_abreast);
  return self;
}

void
gst_row_prefetcher_free (GstRowPrefetcher *self)
{
  g_mutex_lock (&self->lock);
  self->next = self->schedule->len;
  g_cond_broadcast (&self->changed);
  g_mutex_unlock (&self->lock);
  g_cancellable_cancel (self->stopping);
  for (guint i = 0; i < N_THREADS; i++)
    if (self->threads[i] != NULL)
      g_thread_join (self->threads[i]);
  g_clear_object (&self->stopping);
  g_ptr_array_unref (self->schedule);
  g_array_unref (self->blocks);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->changed);
  g_free (self);
}
