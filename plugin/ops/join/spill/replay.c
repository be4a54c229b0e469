/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Each batch is a task of the pool, and is given its frames of results beforehand. If
 * those are too many, the thread that orders the rows reads the others as it needs them,
 * and no later batch is started meanwhile. */
#include "ops/join/spill/replay.h"

#include "stream/parallel-map.h"

/* Of results, for one task and for one GstRowPairs. */
#define MAX_RESULT_BYTES ((gsize) 1 << 20)

/* Fewer bytes are not worth waking a thread. */
#define MIN_POOLED_BYTES ((gsize) 4 << 10)

/* A batch's results from one partition. */
typedef struct {
  const char *at, *end; /* in the latest frame */
  GstRowBlock *block;   /* that has it, or NULL */
  gconstpointer holder; /* that has the block already */
  guint next, last;     /* of the frames that were given */
  gboolean has_more;    /* in its reader */
} Cursor;

typedef struct {
  GstRowTask task;
  GstRowJoinReplay *replay;
  GstRowFrame frame; /* in the log */
  GArray *frames;    /* of results */
  gboolean is_whole; /* it was given all of them */
  GstRowLoggedBatch logged;
  guint row;
  gboolean is_row_begun;
  gboolean has_scores;
  GQueue ahead; /* of GstRowPairs */
  GError *error;
  Cursor cursors[];
} Task;

struct _GstRowJoinReplay {
  const GstRowPartitionJoin *join;
  const GstRowProbeLog *log;
  GstRowFrameReader batches;
  GstRowMap *map;
  Task *task; /* that is being given out, or NULL */
  gboolean is_started;
  gboolean is_halted; /* a task needs the readers */
  guint n_partitions;
  GstRowFrameReader readers[];
};

/* Holds the blocks that some partners lie in. Other pairs share those, so it weighs only
 * the frames. */
typedef struct {
  GstRowOwner owner;
  GPtrArray *blocks;
} Holder;

static void
free_holder (GstRowOwner *owner)
{
  g_ptr_array_unref (((Holder *) owner)->blocks);
  g_free (owner);
}

static Holder *
new_holder (void)
{
  Holder *self = g_new (Holder, 1);

  gst_row_owner_init (&self->owner, 0, free_holder);
  self->blocks = g_ptr_array_new_with_free_func (gst_row_owner_unref);
  return self;
}

/* Moves a cursor that is at its frame's end to the next frame, if there is one. Returns
 * FALSE on an error, and on the pool if that has to be read. */
G_GNUC_NO_INLINE static gboolean
advance (Task *self, Cursor *cursor, gboolean is_on_pool)
{
  GstRowFrameReader *reader = &self->replay->readers[cursor - self->cursors];
  const gboolean is_given = cursor->next < cursor->last;
  const GstRowFrame *frame = is_given
      ? &g_array_index (self->frames, GstRowFrame, cursor->next++)
      : &reader->frame;

  if (!is_given && (!cursor->has_more || is_on_pool))
    return !cursor->has_more;
  g_clear_pointer (&cursor->block, gst_row_owner_unref);
  cursor->block = gst_row_owner_ref (frame->block);
  cursor->holder = NULL;
  cursor->at = frame->start;
  cursor->end = frame->end;
  if (is_given)
    return TRUE;
  if (!gst_row_frame_reader_advance (reader, &self->error))
    return FALSE;
  cursor->has_more = gst_row_frame_reader_is_at (reader, self->frame.tag);
  return TRUE;
}

/* Adds the next outcome, or finds that a row has no more. Returns FALSE as advance()
 * does.
 */
static inline gboolean
step (Task *self, GstRowPairWriter *writer, GstRowBoundsRoom *room, Holder *holder,
    gboolean is_on_pool)
{
  const GstRowRecord *own = &self->logged.batch->records[self->row];
  const guint8 route = self->logged.routes[self->row];
  Cursor *cursor = &self->cursors[route != GST_ROW_NO_PARTITION ? route : 0];
  GstRowResult result;

  if (G_UNLIKELY (route == GST_ROW_NO_PARTITION)) {
    gst_row_pair_writer_add (writer,
        (GstRowOutcome){ GST_ROW_OUTCOME_BEGINS_ROW | GST_ROW_OUTCOME_KEY_IS_SKIPPED },
        own, gst_row_padding);
    self->row++;
    return TRUE;
  }
  if (G_UNLIKELY (cursor->at == cursor->end)) {
    if (!advance (self, cursor, is_on_pool))
      return FALSE;
    if (cursor->at == cursor->end ||
        (self->is_row_begun && gst_row_result_begins_row (cursor->at))) {
      self->row++;
      self->is_row_begun = FALSE;
      return TRUE;
    }
  }
  if (G_UNLIKELY (cursor->holder != holder)) {
    cursor->holder = holder;
    g_ptr_array_add (holder->blocks, gst_row_owner_ref (cursor->block));
    holder->owner.weight += cursor->end - cursor->at;
  }
  result = gst_row_result_read (&cursor->at,
      (GstRowResultFormat){
          self->logged.layout->gives_pairs, .has_scores = self->has_scores },
      room);
  __builtin_prefetch (cursor->at + 64);
  gst_row_pair_writer_add (writer, result.outcome, own, result.partner);
  self->is_row_begun =
      cursor->at == cursor->end || !gst_row_result_begins_row (cursor->at);
  self->row += !self->is_row_begun;
  return TRUE;
}

/* NULL if there are no more, or none that the pool can make, or on an error. */
static GstRowPairs *
make_pairs (Task *self, gboolean is_on_pool)
{
  const guint n_rows = self->logged.batch->n_rows;
  GstRowPairWriter writer;
  GstRowBoundsRoom room = { NULL };
  GstRowPairs *pairs;
  Holder *holder;
  gsize most;

  if (self->row == n_rows)
    return NULL;
  /* Most rows have one outcome. */
  writer = gst_row_pair_writer_start (self->logged.layout, self->replay->join->probe,
      self->row == 0 && !self->is_row_begun
          ? MIN (n_rows + n_rows / 8, GST_ROW_MAX_OUTCOMES)
          : GST_ROW_MAX_OUTCOMES);
  room.keeper = writer.pairs->rows;
  holder = new_holder ();
  most =
      MAX_RESULT_BYTES + self->replay->n_partitions * self->replay->join->extent_size / 4;
  for (guint i = 0; i < self->replay->n_partitions; i++)
    self->cursors[i].holder = NULL;
  while (self->row < n_rows && writer.room > 0 && holder->owner.weight < most &&
      step (self, &writer, &room, holder, is_on_pool))
    continue;
  pairs = gst_row_pair_writer_finish (&writer, holder);
  gst_row_owner_unref (holder);
  if (pairs->n_outcomes == 0 &&
      (self->row == n_rows || is_on_pool || self->error != NULL))
    g_clear_pointer (&pairs, gst_row_owner_unref);
  return pairs;
}

static void
run_task (GstRowTask *task)
{
  Task *self = (Task *) task;
  GstRowPairs *pairs;

  if (!gst_row_probe_log_read (
          self->replay->log, &self->frame, &self->logged, &self->error))
    return;
  while (self->ahead.length < GST_ROW_MAX_PAIRS_AHEAD &&
      (pairs = make_pairs (self, TRUE)) != NULL) {
    gst_row_pairs_run_stages (pairs, self->logged.layout);
    g_queue_push_tail (&self->ahead, pairs);
    task->weight += pairs->owner.weight;
  }
}

static void
free_task (GstRowTask *task)
{
  Task *self = (Task *) task;

  for (guint i = 0; i < self->replay->n_partitions; i++)
    g_clear_pointer (&self->cursors[i].block, gst_row_owner_unref);
  gst_row_owner_unref (self->frame.block);
  g_array_unref (self->frames);
  g_clear_pointer (&self->logged.batch, gst_row_batch_unref);
  g_queue_clear_full (&self->ahead, gst_row_owner_unref);
  g_clear_error (&self->error);
  g_free (self);
}

/* Returns their size. */
static gsize
give_frames (GstRowJoinReplay *self, Task *task)
{
  gsize size = 0;

  for (guint i = 0; i < self->n_partitions; i++) {
    GstRowFrameReader *reader = &self->readers[i];
    Cursor *cursor = &task->cursors[i];

    cursor->next = task->frames->len;
    while ((cursor->has_more = gst_row_frame_reader_is_at (reader, task->frame.tag)) &&
        size < MAX_RESULT_BYTES) {
      size += reader->frame.end - reader->frame.start;
      if (!gst_row_frame_reader_take (reader, task->frames, &task->error))
        return size;
    }
    cursor->last = task->frames->len;
    task->is_whole &= !cursor->has_more;
  }
  return size;
}

static gboolean
add_task (GstRowJoinReplay *self, GError **error)
{
  Task *task = g_malloc0 (sizeof *task + self->n_partitions * sizeof *task->cursors);
  gsize size;

  task->replay = self;
  task->frame = self->batches.frame;
  gst_row_owner_ref (task->frame.block);
  task->frames = gst_row_frame_list_new ();
  task->is_whole = TRUE;
  task->has_scores = gst_row_partition_join_get_format (self->join).has_scores;
  size = give_frames (self, task) + gst_row_probe_log_measure (&task->frame);
  /* The rows come on top of what is read. */
  task->task =
      (GstRowTask){ size >= MIN_POOLED_BYTES ? run_task : NULL, free_task, 2 * size };
  if (task->error != NULL) {
    g_propagate_error (error, g_steal_pointer (&task->error));
    free_task (&task->task);
    return FALSE;
  }
  self->is_halted = !task->is_whole;
  gst_row_map_add (self->map, &task->task);
  return gst_row_frame_reader_advance (&self->batches, error);
}

static gboolean
start (GstRowJoinReplay *self, GError **error)
{
  self->is_started = TRUE;
  for (guint i = 0; i < self->n_partitions; i++)
    if (!gst_row_frame_reader_advance (&self->readers[i], error))
      return FALSE;
  return gst_row_frame_reader_advance (&self->batches, error);
}

/* Leaves no task at the end. */
static gboolean
take_task (GstRowJoinReplay *self, GError **error)
{
  if (self->task != NULL) {
    self->is_halted &= self->task->is_whole;
    free_task (&g_steal_pointer (&self->task)->task);
  }
  while (self->batches.frame.block != NULL && !self->is_halted &&
      gst_row_map_has_room (self->map))
    if (!add_task (self, error))
      return FALSE;
  self->task = gst_row_map_take (self->map);
  if (self->task != NULL && self->task->task.run == NULL)
    run_task (&self->task->task);
  return TRUE;
}

GstRowPairs *
gst_row_join_replay_next (GstRowJoinReplay *self, GstRowBatch **batch, GError **error)
{
  if (!self->is_started && !start (self, error))
    return NULL;
  do {
    Task *task = self->task;
    GstRowPairs *pairs;

    if (task == NULL)
      continue;
    pairs = g_queue_pop_head (&task->ahead);
    if (pairs == NULL && task->error == NULL)
      pairs = make_pairs (task, FALSE);
    *batch = task->logged.batch;
    if (pairs != NULL)
      return pairs;
    if (task->error != NULL) {
      g_propagate_error (error, g_steal_pointer (&task->error));
      return NULL;
    }
  } while (take_task (self, error) && self->task != NULL);
  return NULL;
}

GstRowJoinReplay *
gst_row_join_replay_new (const GstRowPartitionJoin *join, const GstRowProbeLog *log,
    const GstRowFrames *results, guint n_partitions)
{
  GstRowJoinReplay *self =
      g_malloc0 (sizeof *self + n_partitions * sizeof *self->readers);

  self->join = join;
  self->log = log;
  self->batches.frames = &log->frames;
  self->map = gst_row_map_new ();
  self->n_partitions = n_partitions;
  for (guint i = 0; i < n_partitions; i++)
    self->readers[i].frames = &results[i];
  return self;
}

void
gst_row_join_replay_free (GstRowJoinReplay *self)
{
  gst_row_map_free (self->map);
  if (self->task != NULL)
    free_task (&self->task->task);
  gst_row_frame_reader_clear (&self->batches);
  for (guint i = 0; i < self->n_partitions; i++)
    gst_row_frame_reader_clear (&self->readers[i]);
  g_free (self);
}
