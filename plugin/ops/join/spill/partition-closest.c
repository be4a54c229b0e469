/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* match=once with an as-of column: any row may take another's partner, so both sides of a
 * partition are loaded, sorted by key and value, and paired key by key. One key that is
 * too large for memory is loaded into a mapped file. */
#include "ops/join/closest-pairs.h"
#include "ops/join/joiner-stats.h"
#include "ops/join/spill/partition-join.h"
#include "spill/radix-sort.h"
#include "spill/scratch.h"

typedef struct {
  const GstRowPacked *packed; /* if it can have a partner, and the format has records */
  guint64 tag;                /* of a left row; a right row's number in its input */
  guint32 key;                /* its number, or none if the row can have no partner */
  guint32 partner;            /* of a left row: an index of the right rows */
  guint32 flags;              /* of a left row's outcome */
} Row;

typedef struct {
  const GstRowPartition *partition;
  Row *rows; /* in their input's order */
  guint32 n_rows;
  GstRowSortEntry *values; /* by row, and afterwards room for sorting */
  GstRowSortEntry *sorted; /* by key; each points to its Row */
  guint32 *ends;           /* in those, by key */
} Side;

typedef struct {
  GstRowPartitionJoin *join;
  Side sides[2];
  GstRowKeyTable keys;
  GstRowBudget budget;
  GstRowBlock *block; /* of the sides' arrays and the packed rows */
  char *free_space;
} Pairing;

#define ROW_SIZE (sizeof (Row) + 2 * sizeof (GstRowSortEntry))

/* A key, two slots of its table, and its ends. */
#define KEY_SIZE (sizeof (GstRowKey) + 4 * sizeof (guint32))

static guint64
measure_block (GstRowPartitionPair pair)
{
  return (pair.held->n_rows + pair.probes->n_rows) * ROW_SIZE + pair.held->packed_size +
      pair.probes->packed_size + GST_ROW_PADDING;
}

guint64
gst_row_partition_measure_closest (GstRowPartitionPair pair)
{
  return measure_block (pair) +
      (pair.held->n_rows + pair.probes->n_rows) * sizeof (GstRowPoint) +
      (pair.has_one_key ? 1 : pair.held->n_rows) * KEY_SIZE;
}

static gpointer
take_space (Pairing *self, gsize size)
{
  self->free_space += size;
  return self->free_space - size;
}

/* Loading */

/* A row that the test cannot decide stays, for the join's condition to report. */
static gboolean
passes_own_test (const GstRowJoiner *joiner, GstRowSide side, const GstRowRecord *record)
{
  GstRowCondition *test = joiner->sides[side].own_test;
  g_autoptr (GError) error = NULL;
  guint8 passes = TRUE;

  return test == NULL ||
      gst_row_condition_test_rows (test, record, 1, 1, &passes, &error) == 0 || passes;
}

static void
load_row (Pairing *self, GstRowSide side, const GstRowPartitionRows *rows, guint index)
{
  const GstRowJoiner *joiner = self->join->joiner;
  const GstRowKey *key = &rows->keys.keys[index], *value = &rows->keys.measures[0][index];
  const GstRowRecord *record = &rows->batch->records[index];
  Side *own = &self->sides[side];
  Row *row = &own->rows[own->n_rows];

  own->values[own->n_rows++] =
      (GstRowSortEntry){ { value->head[0], value->head[1] }, (const GstRowPacked *) row };
  *row = (Row){ NULL, rows->tags[index] + rows->offsets[index], GST_ROW_NO_KEY,
    .flags = GST_ROW_OUTCOME_BEGINS_ROW };
  if (value->is_skipped)
    return;
  if (side == GST_ROW_LEFT) {
    if ((row->key = gst_row_key_table_find (&self->keys, key)) == GST_ROW_NO_KEY)
      return;
    row->flags |= GST_ROW_OUTCOME_HAS_KEY |
        gst_row_joiner_is_blank_key (joiner, key) * GST_ROW_OUTCOME_KEY_IS_BLANK;
  }
  if (!passes_own_test (joiner, side, record)) {
    row->key = GST_ROW_NO_KEY;
    return;
  }
  if (side == GST_ROW_RIGHT)
    row->key = gst_row_key_table_add (&self->keys, key);
  if (self->join->formats[side].has_records) {
    const GstRowPacked plan = gst_row_packed_plan (record, NULL);
    GstRowPacked *packed = take_space (self, gst_row_packed_size (&plan));

    gst_row_packed_write (packed, plan, record, NULL);
    row->packed = packed;
  }
}

static gboolean
load_side (Pairing *self, GstRowSide side, GError **error)
{
  const GstRowPartition *partition = self->sides[side].partition;

  for (guint extent = 0; extent < partition->frames.extents->len; extent++) {
    g_auto (GstRowPartitionRows) rows = { NULL };

    if (g_cancellable_set_error_if_cancelled (self->join->joiner->cancellable, error) ||
        !gst_row_partition_read (
            partition, &self->join->formats[side], extent, &rows, error))
      return FALSE;
    for (guint i = 0; i < rows.keys.n_rows; i++)
      load_row (self, side, &rows, i);
  }
  return TRUE;
}

/* A counting sort, which keeps the input's order. Returns the most rows of one key. */
static guint32
sort_by_key (Side *self, guint n_keys)
{
  guint32 start = 0, most = 0;

  self->ends = g_new0 (guint32, n_keys + 1);
  for (guint32 i = 0; i < self->n_rows; i++)
    if (self->rows[i].key != GST_ROW_NO_KEY)
      self->ends[self->rows[i].key]++;
  for (guint key = 0; key < n_keys; key++) {
    const guint32 count = self->ends[key];

    self->ends[key] = start;
    start += count;
    most = MAX (most, count);
  }
  for (guint32 i = 0; i < self->n_rows; i++)
    if (self->rows[i].key != GST_ROW_NO_KEY)
      self->sorted[self->ends[self->rows[i].key]++] = self->values[i];
  return most;
}

/* Pairing */

static GstRowPairVerdict
test_pair (gpointer data, const guint32 numbers[2])
{
  const Pairing *self = data;
  const GstRowRecord left = gst_row_packed_record (
                         self->sides[GST_ROW_LEFT].rows[numbers[GST_ROW_LEFT]].packed),
                     right = gst_row_packed_record (
                         self->sides[GST_ROW_RIGHT].rows[numbers[GST_ROW_RIGHT]].packed);
  GstRowPartitionJoin *join = self->join;
  gboolean passes;

  gst_row_join_warn_of_tests (join->joiner, (double) ++join->n_tests);
  if (!gst_row_partition_join_test (join, &left, &right, &passes))
    return GST_ROW_PAIR_IS_UNTESTED;
  return passes ? GST_ROW_PAIR_PASSES : GST_ROW_PAIR_IS_REJECTED;
}

/* Returns their number. */
static guint32
list_points (const Side *self, guint32 key, GstRowPoint *points)
{
  const guint32 start = key > 0 ? self->ends[key - 1] : 0,
                count = self->ends[key] - start;
  GstRowSortEntry *entries = self->sorted + start;

  gst_row_radix_sort_digits (entries, self->values, count);
  for (guint32 i = 0; i < count; i++)
    points[i] =
        (GstRowPoint){ (GstRowMeasure) entries[i].digits[0] << 64 | entries[i].digits[1],
          (const Row *) entries[i].row - self->rows };
  return count;
}

static gboolean
pair_keys (Pairing *self, GError **error)
{
  const GstRowJoiner *joiner = self->join->joiner;
  const guint n_keys = self->keys.n_keys;
  const gsize most_left = sort_by_key (&self->sides[GST_ROW_LEFT], n_keys),
              most_right = sort_by_key (&self->sides[GST_ROW_RIGHT], n_keys);
  g_autoptr (GstRowBlock) block = gst_row_scratch_new (
      (most_left + most_right) * sizeof (GstRowPoint), self->budget, error);
  GstRowClosestPairs group = { &joiner->asof,
    .test = joiner->condition != NULL ? test_pair : NULL, self, joiner->cancellable };

  if (block == NULL)
    return FALSE;
  group.points[GST_ROW_LEFT] = (GstRowPoint *) block->data;
  group.points[GST_ROW_RIGHT] = group.points[GST_ROW_LEFT] + most_left;
  for (guint key = 0; key < n_keys; key++) {
    for (guint side = 0; side < 2; side++)
      group.counts[side] = list_points (&self->sides[side], key, group.points[side]);
    if (!gst_row_closest_pairs_find (&group, error))
      return FALSE;
    for (guint32 i = 0; i < group.counts[GST_ROW_LEFT]; i++) {
      const GstRowPoint *point = &group.points[GST_ROW_LEFT][i];
      Row *row = &self->sides[GST_ROW_LEFT].rows[point->number];

      if (point->partner == GST_ROW_NO_POINT)
        continue;
      row->partner = group.points[GST_ROW_RIGHT][point->partner].number;
      row->flags |=
          point->is_untested ? GST_ROW_OUTCOME_FAILS : GST_ROW_OUTCOME_HAS_PARTNER;
    }
  }
  return TRUE;
}

static gboolean
write_results (const Pairing *self, GstRowFrames *results, GError **error)
{
  const GstRowResultFormat format = gst_row_partition_join_get_format (self->join);
  const Side *left = &self->sides[GST_ROW_LEFT];

  for (const Row *row = left->rows; row < left->rows + left->n_rows; row++) {
    GstRowResult result = { { row->flags }, gst_row_padding };

    if (row->flags & GST_ROW_OUTCOME_NAMES_PARTNER) {
      const Row *partner = &self->sides[GST_ROW_RIGHT].rows[row->partner];

      result.outcome.key = result.outcome.partner = partner->tag;
      result.partner = gst_row_packed_record (partner->packed);
    }
    if (!gst_row_result_write (&result, format, row->tag, results, error))
      return FALSE;
  }
  return gst_row_frames_flush (results, error);
}

static void
clear_pairing (Pairing *self)
{
  gst_row_key_table_clear (&self->keys);
  g_clear_pointer (&self->block, gst_row_owner_unref);
  g_free (self->sides[GST_ROW_LEFT].ends);
  g_free (self->sides[GST_ROW_RIGHT].ends);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Pairing, clear_pairing)

gboolean
gst_row_partition_join_closest (GstRowPartitionJoin *join, GstRowPartitionPair pair,
    GstRowFrames *results, GError **error)
{
  g_auto (Pairing) self = { join, { { pair.probes }, { pair.held } },
    .budget = join->joiner->budget };

  gst_row_key_table_init (&self.keys);
  if (pair.probes->n_rows >= GST_ROW_NO_POINT)
    return gst_row_fail (error, LIMIT,
        "{match=once} with {asof} takes at most %u left rows with one key.",
        GST_ROW_NO_POINT - 1);
  if (gst_row_partition_measure_closest (pair) > join->index_limit) {
    gst_row_joiner_record_spill (join->joiner);
    self.budget.limit = 0;
  }
  if ((self.block = gst_row_scratch_new (measure_block (pair), self.budget, error)) ==
      NULL)
    return FALSE;
  self.free_space = self.block->data;
  for (Side *side = self.sides; side < self.sides + 2; side++) {
    const gsize count = side->partition->n_rows;

    side->rows = take_space (&self, count * sizeof *side->rows);
    side->values = take_space (&self, count * sizeof *side->values);
    side->sorted = take_space (&self, count * sizeof *side->sorted);
  }
  return load_side (&self, GST_ROW_RIGHT, error) &&
      load_side (&self, GST_ROW_LEFT, error) && pair_keys (&self, error) &&
      write_results (&self, results, error);
}

static gboolean
fits (GstRowSearch *search, const GstRowIndexRequest *request)
{
  return request->is_asof && search->match == GST_ROW_MATCH_ONCE;
}

const GstRowIndexKind gst_row_closest_index = {
  .fits = fits,
  .decide = gst_row_partition_join_run_each,
};
