/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "ops/join/spill/spilled-join.h"

#include "ops/join/joiner-stats.h"
#include "ops/join/spill/held-reader.h"
#include "ops/join/spill/replay.h"

/* Less memory would only make smaller partitions. */
#define MIN_LIMIT ((guint64) 128 << 10)

#define MIN_PARTITIONS 8
#define USUAL_PARTITIONS 32

/* An index of this size mostly stays in the cache. */
#define PARTITION_SIZE ((guint64) 8 << 20)

#define MIN_EXTENT_SIZE ((gsize) 4 << 10)
#define MAX_EXTENT_SIZE ((gsize) 128 << 10)

/* The stage of either side. */
typedef struct {
  GstRowStage parent;
  GstRowPartitionFormat format;
  guint n_partitions;
  GstRowTempFile *log; /* for the probe side */
} Splitter;

typedef struct {
  GstRowOwner owner;
  guint n_rows;
  guint32 n_blank_rows[2];
  GstRowScatter *scatter;
  GstRowLoggedRows logged;
} SplitRows;

struct _GstRowSpilledJoin {
  GstRowPartitionJoin join;
  guint n_partitions; /* the build side has one more, for the rows with skipped keys */
  GstRowStage *held_stage;
  GstRowPartitions *held;
  guint32 n_held, n_blank_rows[2];

  GstRowProbeLog log;
  gboolean has_probe_ended;
  GError *probe_error;
  GstRowFrames results[GST_ROW_MAX_PARTITIONS];

  GstRowJoinReplay *replay;
  GstRowHeldReader *reader;
  guint32 last_read;
};

/* Splitting */

static void
free_split_rows (GstRowOwner *owner)
{
  SplitRows *self = (SplitRows *) owner;

  gst_row_owner_unref (self->scatter);
  g_clear_pointer (&self->logged.bytes, gst_row_owner_unref);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (SplitRows, gst_row_owner_unref)

static gpointer
split (const GstRowStage *stage, const GstRowBatch *batch, gconstpointer input)
{
  const Splitter *self = (const Splitter *) stage;
  const GstRowKeys *keys = input;
  const gboolean is_held = self->log == NULL;
  g_autofree guint8 *routes = g_malloc (keys->n_rows + 1);
  SplitRows *rows = g_new0 (SplitRows, 1);

  gst_row_route_by_hash (keys->keys, keys->n_rows, self->n_partitions, 0,
      is_held ? self->n_partitions : GST_ROW_NO_PARTITION, routes);
  rows->n_rows = keys->n_rows;
  rows->scatter = gst_row_scatter_new (
      &self->format, self->n_partitions + is_held, batch->records, keys, NULL, routes);
  for (guint row = 0; is_held && row < keys->n_rows; row++)
    if (G_UNLIKELY (keys->keys[row].size <= 0))
      rows->n_blank_rows[keys->keys[row].size < 0]++;
  if (!is_held)
    rows->logged = gst_row_probe_log_encode (self->log, batch, keys->n_rows, routes);
  gst_row_owner_init (
      &rows->owner, ((GstRowOwner *) rows->scatter)->weight, free_split_rows);
  return rows;
}

static void
clear_splitter (gpointer stage)
{
  Splitter *self = stage;

  g_clear_pointer (&self->format.columns, g_array_unref);
  g_clear_pointer (&self->log, gst_row_temp_file_unref);
}

static GstRowStage *
new_splitter (const GstRowSpilledJoin *self, GstRowSide side, GArray *columns)
{
  Splitter *splitter =
      gst_row_stage_new ((GstRowStage){ .run = split }, sizeof *splitter, clear_splitter);

  *splitter = (Splitter){ splitter->parent, self->join.formats[side], self->n_partitions,
    side == self->join.probe ? gst_row_temp_file_ref (self->log.frames.file) : NULL };
  splitter->format.columns = columns != NULL ? g_array_ref (columns) : NULL;
  return &splitter->parent;
}

static GstRowPartitionFormat
describe_side (const GstRowPartitionJoin *join, GstRowSide side)
{
  const GstRowJoiner *joiner = join->joiner;
  const gboolean is_whole = side != join->probe || joiner->rules.is_similar;
  const GstRowKeyer *keyer = joiner->sides[side].keyer;
  const GstRowKeys keys = gst_row_keyer_get_keys (keyer);

  return (GstRowPartitionFormat){ is_whole || joiner->condition != NULL, is_whole,
    { keyer->measure_keyers[0] != NULL, keyer->measure_keyers[1] != NULL },
    { keys.measures_are_text[0], keys.measures_are_text[1] } };
}

/* Half of the memory is for one partition's index. An eighth is for the partitions'
 * buffers, and twice that while they are read back. */
static void
plan (GstRowSpilledJoin *self, guint64 expected_size)
{
  GstRowPartitionJoin *join = &self->join;
  const guint64 limit = MAX (join->joiner->budget.limit, MIN_LIMIT);
  const guint64 most =
      CLAMP (limit / 8 / (4 * MIN_EXTENT_SIZE), MIN_PARTITIONS, GST_ROW_MAX_PARTITIONS);
  guint64 wanted = USUAL_PARTITIONS;

  join->index_limit = limit / 2;
  if (expected_size > 0)
    wanted = expected_size / MIN (join->index_limit / 2, PARTITION_SIZE);
  self->n_partitions = CLAMP (wanted, MIN_PARTITIONS, most);
  join->n_splits = MIN (most, USUAL_PARTITIONS);
  join->extent_size = (gsize) 1
      << (g_bit_storage (CLAMP (limit / 8 / MAX (self->n_partitions, join->n_splits),
              MIN_EXTENT_SIZE, MAX_EXTENT_SIZE)) -
             1);
  if (join->joiner->sides[GST_ROW_LEFT].keyer->n_keys == 0)
    self->n_partitions = 1;
}

/* A join that is here only to decide may fit in memory. */
static GstRowTempFile *
new_file (const GstRowPartitionJoin *join, guint n_parts)
{
  GstRowTempFile *file = gst_row_temp_file_new (join->joiner->budget.temp_dir);

  if (join->search->kind->decide != NULL)
    gst_row_temp_file_keep_in_memory (file, join->joiner->budget.limit / n_parts);
  return file;
}

GstRowSpilledJoin *
gst_row_spilled_join_new (GstRowJoiner *joiner, GstRowSide build,
    const GstRowSearch *search, guint64 expected_size, GArray *columns)
{
  GstRowSpilledJoin *self = g_new0 (GstRowSpilledJoin, 1);
  g_autoptr (GstRowTempFile) log = NULL;

  self->join = (GstRowPartitionJoin){ joiner, !build, search,
    .held_tags = g_array_new (FALSE, FALSE, sizeof (guint32)) };
  /* Threads that write to one file wait for each other, and a closed file frees its room.
   */
  self->join.file = new_file (&self->join, 8);
  log = new_file (&self->join, 16);
  for (GstRowSide side = GST_ROW_LEFT; side <= GST_ROW_RIGHT; side++)
    self->join.formats[side] = describe_side (&self->join, side);
  plan (self, expected_size);
  gst_row_temp_file_use_slots (self->join.file, self->join.extent_size);
  self->held = gst_row_partitions_new (self->join.formats[build], self->n_partitions + 1,
      self->join.file, self->join.extent_size);
  self->held_stage = new_splitter (self, build, columns);
  gst_row_probe_log_init (&self->log, log, self->join.extent_size);
  return self;
}

void
gst_row_spilled_join_free (GstRowSpilledJoin *self)
{
  g_clear_pointer (&self->replay, gst_row_join_replay_free);
  g_clear_pointer (&self->reader, gst_row_held_reader_free);
  for (guint i = 0; i < self->n_partitions; i++)
    gst_row_frames_clear (&self->results[i]);
  gst_row_probe_log_clear (&self->log);
  gst_row_partitions_free (self->held);
  gst_row_owner_unref (self->held_stage);
  gst_row_temp_file_unref (self->join.file);
  g_array_unref (self->join.held_tags);
  g_clear_pointer (&self->join.repeat.row, gst_row_owner_unref);
  g_clear_error (&self->join.first_failure);
  g_clear_error (&self->probe_error);
  g_free (self);
}

GstRowStage *
gst_row_spilled_join_get_stage (const GstRowSpilledJoin *self)
{
  return self->held_stage;
}

gboolean
gst_row_spilled_join_add (GstRowSpilledJoin *self, gconstpointer result, GError **error)
{
  const SplitRows *rows = result;

  if (!gst_row_index_check_count (self->n_held, rows->n_rows, error) ||
      !gst_row_partitions_add (self->held, self->n_held, rows->scatter, error))
    return FALSE;
  if (rows->n_rows > 0)
    g_array_append_val (self->join.held_tags, self->n_held);
  self->n_held += rows->n_rows;
  for (guint i = 0; i < G_N_ELEMENTS (self->n_blank_rows); i++)
    self->n_blank_rows[i] += rows->n_blank_rows[i];
  return TRUE;
}

guint32
gst_row_spilled_join_count (const GstRowSpilledJoin *self, guint32 n_blank_rows[2])
{
  memcpy (n_blank_rows, self->n_blank_rows, sizeof self->n_blank_rows);
  return self->n_held;
}

/* Probing */

static gboolean
log_batch (GstRowSpilledJoin *self, GstRowPartitions *probes, GstRowStage *stage,
    const GstRowBatch *batch, GError **error)
{
  const GstRowJoiner *joiner = self->join.joiner;
  g_autoptr (SplitRows) rows =
      gst_row_keyer_run_stage (joiner->sides[self->join.probe].keyer, batch, stage);

  self->join.n_probe_rows += rows->n_rows;
  return rows->n_rows == 0 ||
      (gst_row_partitions_add (probes, self->log.n_batches, rows->scatter, error) &&
          gst_row_probe_log_add (&self->log, batch, rows->n_rows, &rows->logged,
              joiner->output.layout, error));
}

/* The joiner learns of the input's end, or its error, only when all rows before are
 * given.
 */
static gboolean
log_probe_side (GstRowSpilledJoin *self, GstRowPartitions *probes, GstRowBatch *first,
    GstRowLineMap *lines, GError **error)
{
  GstRowJoiner *joiner = self->join.joiner;
  const GstRowJoinSide *own = &joiner->sides[self->join.probe];
  g_autoptr (GstRowStage) stage = new_splitter (self, self->join.probe, NULL);
  g_autoptr (GstRowBatch) batch = first != NULL ? gst_row_batch_ref (first) : NULL;

  self->has_probe_ended = first == NULL;
  while (batch != NULL) {
    if (lines != NULL)
      gst_row_line_map_add (lines, batch);
    if (g_cancellable_set_error_if_cancelled (joiner->cancellable, error) ||
        !log_batch (self, probes, stage, batch, error))
      return FALSE;
    if (!gst_row_keyer_check_rows (own->keyer, &self->probe_error))
      break;
    gst_row_batch_unref (batch);
    batch = gst_row_stream_next (
        own->input, GST_ROW_BULK_DEMAND, joiner->cancellable, &self->probe_error);
    if (batch != NULL &&
        !gst_row_joiner_accept (joiner, self->join.probe, batch, &self->probe_error))
      break;
  }
  return gst_row_partitions_flush (probes, error) &&
      gst_row_frames_flush (&self->log.frames, error);
}

/* No row's partner is known without the rows after it, so an error cannot wait. */
static gboolean
decide (GstRowSpilledJoin *self, const GstRowSplitSides *sides, GError **error)
{
  GstRowPartitionJoin *join = &self->join;

  if (self->probe_error != NULL) {
    g_propagate_error (error, g_steal_pointer (&self->probe_error));
    return FALSE;
  }
  if (!self->has_probe_ended &&
      !gst_row_joiner_accept (join->joiner, join->probe, NULL, error))
    return FALSE;
  self->has_probe_ended = TRUE;
  if (!join->search->kind->decide (sides, error))
    return FALSE;
  if (gst_row_temp_file_get_fd (join->file) >= 0 ||
      gst_row_temp_file_get_fd (self->log.frames.file) >= 0)
    gst_row_joiner_record_spill (join->joiner);
  return TRUE;
}

gboolean
gst_row_spilled_join_run (
    GstRowSpilledJoin *self, GstRowBatch *first, GstRowLineMap *lines, GError **error)
{
  GstRowPartitionJoin *join = &self->join;
  g_autoptr (GstRowTempFile) file = new_file (join, 16);
  g_autoptr (GstRowPartitions) probes =
      gst_row_partitions_new (join->formats[join->probe], self->n_partitions, file,
          gst_row_partition_join_get_probe_extent_size (join));
  GstRowSplitSides sides = { join, self->n_partitions, .results = self->results };

  sides.rows[join->probe] = probes;
  sides.rows[!join->probe] = self->held;
  if (!gst_row_partitions_flush (self->held, error) ||
      !log_probe_side (self, probes, first, lines, error))
    return FALSE;
  for (guint i = 0; i < self->n_partitions; i++)
    gst_row_frames_init (&self->results[i], join->file, join->extent_size);
  if (!(join->search->kind->decide != NULL
              ? decide (self, &sides, error)
              : gst_row_partition_join_run_each (&sides, error)))
    return FALSE;
  self->replay =
      gst_row_join_replay_new (join, &self->log, self->results, self->n_partitions);
  return TRUE;
}

const GstRowRepeat *
gst_row_spilled_join_get_repeat (const GstRowSpilledJoin *self)
{
  return &self->join.repeat;
}

/* Reading back */

/* The pair fails again, unless the condition has learned from later rows what it lacked.
 */
static void
explain_failure (GstRowSpilledJoin *self, GstRowPairs *pairs)
{
  const GstRowRecord *const pair[] = { &pairs->untested[0], &pairs->untested[1] };
  gboolean passes;

  if (gst_row_condition_test (self->join.joiner->condition, pair, &passes, &pairs->error))
    pairs->error = g_error_copy (self->join.first_failure);
}

GstRowPairs *
gst_row_spilled_join_next (GstRowSpilledJoin *self, GstRowBatch **batch, GError **error)
{
  GstRowPairs *pairs = gst_row_join_replay_next (self->replay, batch, error);

  if (pairs != NULL && pairs->n_outcomes > 0 &&
      (pairs->outcomes[pairs->n_outcomes - 1].flags & GST_ROW_OUTCOME_FAILS))
    explain_failure (self, pairs);
  if (pairs != NULL || *error != NULL)
    return pairs;
  if (self->probe_error != NULL)
    g_propagate_error (error, g_steal_pointer (&self->probe_error));
  else if (!self->has_probe_ended)
    gst_row_joiner_accept (self->join.joiner, self->join.probe, NULL, error);
  return NULL;
}

gboolean
gst_row_spilled_join_find_first_row (
    gpointer data, guint32 key, guint64 *number, GError **error)
{
  GstRowSpilledJoin *self = data;
  g_autoptr (GstRowJoinReplay) replay = gst_row_join_replay_new (
      &self->join, &self->log, self->results, self->n_partitions);

  for (*number = 0;;) {
    GstRowBatch *batch;
    g_autoptr (GstRowPairs) pairs = gst_row_join_replay_next (replay, &batch, error);

    if (pairs == NULL)
      return FALSE;
    for (guint i = 0; i < pairs->n_outcomes; i++) {
      if ((pairs->outcomes[i].flags & GST_ROW_OUTCOME_HAS_KEY) &&
          pairs->outcomes[i].key == key)
        return TRUE;
      *number += (pairs->outcomes[i].flags & GST_ROW_OUTCOME_BEGINS_ROW) != 0;
    }
  }
}

gboolean
gst_row_spilled_join_read_held (GstRowSpilledJoin *self, guint32 number,
    GstRowRecord *record, gpointer *owner, GError **error)
{
  if (number <= self->last_read)
    g_clear_pointer (&self->reader, gst_row_held_reader_free);
  if (self->reader == NULL)
    self->reader = gst_row_held_reader_new (self->held);
  self->last_read = number;
  return gst_row_held_reader_read (self->reader, number, record, owner, error);
}
