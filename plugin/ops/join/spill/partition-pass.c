/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One pass: fills an index with held rows from disk, and runs probe rows from disk
 * through it. Each extent is a task of the pool. */
#include "ops/join/hash/probe.h"
#include "ops/join/spill/partition-join.h"
#include "stream/parallel-map.h"

#define PREFETCHED_OUTCOMES ((gsize) 16)

typedef struct {
  GstRowPartitionJoin *join;
  GstRowPartitionPair pair;
  GstRowResultFormat format;
  GstRowStage *packer;
  GstRowIndex *index;
  GArray *numbers;    /* in the input, by those in the index */
  GArray *values;     /* likewise, if the format has them */
  guint8 *is_matched; /* atomic; likewise */
  GstRowProber *prober;
  GstRowBlock *state;
  guint64 n_given;
  GPtrArray *paired; /* the cursor's, or NULL */
} Pass;

typedef struct {
  GstRowTask task;
  const Pass *pass;
  guint extent;
  GstRowPartitionRows rows;
  GError *error;

  GstRowHeldRows *held;

  GstRowProber *prober;
  GstRowProbe *probe;
  guint n_begun;  /* the rows that have a result */
  guint8 *paired; /* the extent's bits, or NULL */
  GstRowFrames results;
  guint64 n_tests, n_given;
} Task;

static void
free_task (GstRowTask *task)
{
  Task *self = (Task *) task;

  g_clear_pointer (&self->held, gst_row_owner_unref);
  g_clear_pointer (&self->probe, gst_row_owner_unref);
  g_clear_pointer (&self->prober, gst_row_owner_unref);
  gst_row_frames_clear (&self->results);
  gst_row_partition_rows_clear (&self->rows);
  g_clear_error (&self->error);
  g_free (self);
}

static void
free_taken (Task *self)
{
  free_task (&self->task);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Task, free_taken)

/* Keeps @map full with tasks for the extents from *@next on, and takes the oldest. */
static Task *
take_task (const Pass *self, GstRowMap *map, const GstRowPartition *partition,
    guint *next, void (*run) (GstRowTask *), GError **error)
{
  g_autoptr (Task) done = NULL;

  for (; *next < partition->frames.extents->len && gst_row_map_has_room (map); ++*next) {
    Task *task = g_new0 (Task, 1);

    /* Rows take several times more in memory than on disk. */
    task->task = (GstRowTask){ run, free_task,
      4 * g_array_index (partition->frames.extents, GstRowExtent, *next).size };
    task->pass = self;
    task->extent = *next;
    task->prober = self->prober != NULL ? gst_row_owner_ref (self->prober) : NULL;
    gst_row_map_add (map, &task->task);
  }
  done = gst_row_map_take (map);
  if (done != NULL && done->error != NULL) {
    g_propagate_error (error, g_steal_pointer (&done->error));
    return NULL;
  }
  return g_cancellable_set_error_if_cancelled (self->join->joiner->cancellable, error)
      ? NULL
      : g_steal_pointer (&done);
}

/* Building */

static void
pack_extent (GstRowTask *task)
{
  Task *self = (Task *) task;
  const Pass *pass = self->pass;

  if (gst_row_partition_read (pass->pair.held, &pass->join->formats[!pass->join->probe],
          self->extent, &self->rows, &self->error))
    self->held = pass->packer->run (pass->packer, self->rows.batch, &self->rows.keys);
}

static gboolean
add_held (Pass *self, Task *task, GError **error)
{
  GstRowCondition *test =
      gst_row_joiner_get_held_test (self->join->joiner, !self->join->probe);
  const GstRowPartitionRows *rows = &task->rows;
  const guint first = self->numbers->len;

  g_array_set_size (self->numbers, first + rows->keys.n_rows);
  for (guint row = 0; row < rows->keys.n_rows; row++)
    g_array_index (self->numbers, guint32, first + row) =
        rows->tags[row] + rows->offsets[row];
  for (guint row = 0; self->format.has_values && row < rows->keys.n_rows; row++)
    g_array_append_vals (self->values,
        &(GstRowMeasure){ gst_row_key_measure (&rows->keys.measures[0][row]) }, 1);
  if (test != NULL)
    gst_row_held_rows_exclude (task->held, test);
  return gst_row_index_add (self->index, task->held, &rows->keys, error);
}

static gboolean
fill_index (Pass *self, GstRowPassCursor *cursor, GError **error)
{
  g_autoptr (GstRowMap) map = gst_row_map_new ();
  guint next = cursor != NULL ? cursor->extent : 0;

  /* Two rows are enough to show that their key repeats. */
  while (cursor == NULL || self->numbers->len < 2 ||
      gst_row_index_measure (self->index) + self->values->len * sizeof (GstRowMeasure) <
          self->join->index_limit) {
    g_autoptr (Task) task =
        take_task (self, map, self->pair.held, &next, pack_extent, error);

    if (task == NULL)
      break;
    if (!add_held (self, task, error))
      return FALSE;
    if (cursor != NULL)
      *cursor = (GstRowPassCursor){ task->extent + 1,
        cursor->n_rows + task->rows.keys.n_rows, cursor->paired };
  }
  return *error == NULL;
}

static guint32
get_number (const Pass *self, guint32 in_index)
{
  return g_array_index (self->numbers, guint32, in_index);
}

static void
note_repeat (const Pass *self)
{
  const GstRowIndexEntry *entry = self->index->repeat;
  GstRowRepeat *repeat = &self->join->repeat;
  GstRowRecord record;

  if (entry == NULL ||
      (repeat->row != NULL && repeat->numbers[1] < get_number (self, entry->number)))
    return;
  g_clear_pointer (&repeat->row, gst_row_owner_unref);
  *repeat = (GstRowRepeat){ gst_row_block_new (0),
    { get_number (self, self->index->repeated_number),
        get_number (self, entry->number) } };
  record = gst_row_packed_record (&entry->row);
  gst_row_pack (&repeat->row, &record, NULL);
}

/* Probing */

/* Takes @pairs. */
static gboolean
write_pairs (Task *self, GstRowPairs *taken, GError **error)
{
  g_autoptr (GstRowPairs) pairs = taken;
  const Pass *pass = self->pass;
  const guint n_parts = pairs->rows->view->n_parts;
  const GstRowRecord *partner = pairs->rows->records + !pass->join->probe,
                     *end = pairs->rows->records + (gsize) pairs->rows->n_rows * n_parts;

  self->n_tests += pairs->n_tests;
  self->n_given += pairs->rows->n_rows;
  for (guint i = 0; i < pairs->n_outcomes; i++) {
    GstRowResult result = { pairs->outcomes[i], gst_row_padding };
    GstRowOutcome *outcome = &result.outcome;

    if (i + PREFETCHED_OUTCOMES < pairs->n_outcomes)
      __builtin_prefetch ((guint32 *) pass->numbers->data +
          pairs->outcomes[i + PREFETCHED_OUTCOMES].partner);
    if (partner + PREFETCHED_OUTCOMES * n_parts < end)
      gst_row_record_prefetch (partner + PREFETCHED_OUTCOMES * n_parts);
    self->n_begun += (outcome->flags & GST_ROW_OUTCOME_BEGINS_ROW) != 0;
    if (outcome->flags & GST_ROW_OUTCOME_IS_GIVEN) {
      result.partner = *partner;
      partner += n_parts;
    } else if (outcome->flags & GST_ROW_OUTCOME_FAILS) {
      result.partner = pairs->untested[!pass->join->probe];
    }
    if (outcome->flags & GST_ROW_OUTCOME_HAS_PARTNER)
      __atomic_store_n (&pass->is_matched[outcome->partner], TRUE, __ATOMIC_RELAXED);
    if (self->paired != NULL && (outcome->flags & GST_ROW_OUTCOME_NAMES_PARTNER))
      self->paired[(self->n_begun - 1) / 8] |= 1 << (self->n_begun - 1) % 8;
    if (outcome->flags & GST_ROW_OUTCOME_HAS_KEY) {
      if (pass->format.has_values)
        result.value = g_array_index (pass->values, GstRowMeasure, outcome->partner);
      outcome->key = get_number (pass, outcome->key);
      outcome->partner = get_number (pass, outcome->partner);
    }
    if (!gst_row_result_write (&result, pass->format, self->rows.tags[self->n_begun - 1],
            &self->results, error))
      return FALSE;
  }
  return TRUE;
}

/* A row that an earlier pass has paired takes no other partner. */
static void
skip_paired_rows (Task *self)
{
  gpointer *bits = &self->pass->paired->pdata[self->extent];
  GstRowKey *keys = (GstRowKey *) self->rows.keys.keys;

  if (*bits == NULL)
    *bits = g_malloc0 (self->rows.keys.n_rows / 8 + 1);
  self->paired = *bits;
  for (guint row = 0; row < self->rows.keys.n_rows; row++)
    keys[row].is_skipped |= self->paired[row / 8] >> row % 8 & 1;
}

static void
probe_extent (GstRowTask *task)
{
  Task *self = (Task *) task;
  const GstRowPartitionJoin *join = self->pass->join;
  GstRowPairs *pairs;

  if (!gst_row_partition_read (self->pass->pair.probes, &join->formats[join->probe],
          self->extent, &self->rows, &self->error))
    return;
  if (self->pass->paired != NULL)
    skip_paired_rows (self);
  gst_row_frames_init (&self->results, join->file, join->extent_size);
  self->probe =
      gst_row_probe_new (self->prober, self->rows.batch->records, &self->rows.keys);
  for (guint i = 0;
       i < GST_ROW_MAX_PAIRS_AHEAD + self->rows.keys.n_rows / GST_ROW_MAX_OUTCOMES &&
       (pairs = gst_row_probe_try (self->probe)) != NULL;
       i++)
    if (!write_pairs (self, pairs, &self->error))
      return;
  gst_row_frames_flush (&self->results, &self->error);
}

/* Whether the join's limit is reached before any further result of these rows. In an anti
 * join, another pass may take back what this one gives. */
static gboolean
has_enough (const Pass *self, const Task *task, gboolean is_only_pass)
{
  const GstRowJoiner *joiner = self->join->joiner;

  return joiner->rules.limit != GST_ROW_NO_LIMIT &&
      (is_only_pass || joiner->rules.gives_pairs ||
          !joiner->sides[self->join->probe].gives_unmatched) &&
      self->n_given + task->n_given > (guint64) joiner->rules.limit;
}

static gboolean
probe_all (Pass *self, gboolean is_only_pass, GstRowFrames *results, GError **error)
{
  GstRowPartitionJoin *join = self->join;
  GstRowJoiner *joiner = join->joiner;
  g_autoptr (GstRowMap) map = gst_row_map_new ();

  for (guint next = 0;;) {
    g_autoptr (Task) task = NULL;
    GstRowPairs *pairs;

    gst_row_prober_update (&self->prober, joiner, join->probe, self->index, join->search);
    if ((task = take_task (self, map, self->pair.probes, &next, probe_extent, error)) ==
        NULL)
      return *error == NULL;
    while (!has_enough (self, task, is_only_pass) &&
        (pairs = gst_row_probe_next (task->probe, joiner, &self->state, G_MAXUINT)) !=
            NULL) {
      if (join->first_failure == NULL)
        join->first_failure = g_steal_pointer (&pairs->error);
      if (!write_pairs (task, pairs, error) ||
          g_cancellable_set_error_if_cancelled (joiner->cancellable, error))
        return FALSE;
      gst_row_join_estimate_tests (joiner, join->n_tests + task->n_tests,
          join->n_probed + task->n_begun, join->n_probe_rows);
    }
    if (!gst_row_frames_flush (&task->results, error) ||
        !gst_row_frames_append (results, &task->results, error))
      return FALSE;
    if (has_enough (self, task, is_only_pass))
      return TRUE;
    self->n_given += task->n_given;
    gst_row_join_estimate_tests (joiner, join->n_tests += task->n_tests,
        join->n_probed += task->n_begun, join->n_probe_rows);
  }
}

static void
clear_pass (Pass *self)
{
  gst_row_owner_unref (self->packer);
  gst_row_owner_unref (self->index);
  g_array_unref (self->numbers);
  g_array_unref (self->values);
  g_free (self->is_matched);
  g_clear_pointer (&self->prober, gst_row_owner_unref);
  g_clear_pointer (&self->state, gst_row_owner_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Pass, clear_pass)

gboolean
gst_row_partition_join_pass (GstRowPartitionJoin *join, GstRowPartitionPair pair,
    GstRowPassCursor *cursor, GstRowResultFormat format, GstRowFrames *results,
    GError **error)
{
  g_auto (Pass) self = { join, pair, format, gst_row_packer_new (join->index_limit, NULL),
    gst_row_index_start (join->search), g_array_new (FALSE, FALSE, sizeof (guint32)),
    g_array_new (FALSE, FALSE, sizeof (GstRowMeasure)) };

  self.paired = cursor != NULL ? cursor->paired : NULL;
  if (!fill_index (&self, cursor, error) ||
      !gst_row_index_finish (self.index, join->joiner->cancellable, error))
    return FALSE;
  if (join->joiner->sides[!join->probe].must_be_unique)
    note_repeat (&self);
  if (join->repeat.row != NULL)
    return TRUE;
  self.is_matched = g_malloc0 (self.numbers->len);
  return probe_all (&self, cursor == NULL, results, error) &&
      (cursor != NULL || pair.depth > 0 ||
          gst_row_partition_trim (join, pair.held, self.index,
              (const guint32 *) self.numbers->data, self.is_matched, error));
}
