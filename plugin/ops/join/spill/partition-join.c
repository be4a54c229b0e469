/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A partition that does not fit an index is split again. What is left of one key then
 * takes several passes, each with a run of its rows. */
#include "ops/join/spill/partition-join.h"

static gboolean
fits (const GstRowPartitionJoin *self, const GstRowPartition *held)
{
  return held->packed_size +
      held->n_rows * (sizeof (GstRowIndexEntry) + self->search->kind->row_size) <=
      self->index_limit;
}

static GArray *
new_parts (void)
{
  GArray *parts = g_array_new (FALSE, FALSE, sizeof (GstRowFrames));

  g_array_set_clear_func (parts, (GDestroyNotify) gst_row_frames_clear);
  return parts;
}

static GstRowFrames *
add_part (const GstRowPartitionJoin *self, GArray *parts)
{
  GstRowFrames *part = &g_array_index (
      g_array_set_size (parts, parts->len + 1), GstRowFrames, parts->len - 1);

  gst_row_frames_init (part, self->file, self->extent_size);
  return part;
}

static gboolean
join_in_passes (GstRowPartitionJoin *self, GstRowPartitionPair pair,
    GstRowFrames *results, GError **error)
{
  const GstRowResultFormat last = gst_row_partition_join_get_format (self),
                           format = { last.has_partners,
                             self->search->kind->prefers_later != NULL };
  g_autoptr (GArray) parts = new_parts ();
  g_autoptr (GPtrArray) paired = g_ptr_array_new_with_free_func (g_free);
  GstRowPassCursor cursor = { 0 };

  if (self->search->match == GST_ROW_MATCH_ONCE)
    g_ptr_array_set_size (cursor.paired = paired, (int) pair.probes->frames.extents->len);
  while (cursor.n_rows < pair.held->n_rows && self->repeat.row == NULL) {
    if (parts->len == self->n_splits) {
      g_autoptr (GArray) earlier = parts;

      parts = new_parts ();
      if (!gst_row_results_merge (self, pair.probes, NULL, (GstRowFrames *) earlier->data,
              earlier->len, format, format, add_part (self, parts), error))
        return FALSE;
    }
    if (!gst_row_partition_join_pass (
            self, pair, &cursor, format, add_part (self, parts), error))
      return FALSE;
  }
  /* Only the first pass can have this key's first repeat. */
  if (self->repeat.row != NULL)
    return cursor.n_rows > 0 ||
        gst_row_partition_join_pass (self, pair, &cursor, format, results, error);
  return gst_row_results_merge (self, pair.probes, NULL, (GstRowFrames *) parts->data,
      parts->len, format, last, results, error);
}

static gboolean
join_parts (GstRowPartitionJoin *self, GstRowPartitionPair pair, const GstRowSplit *split,
    GstRowFrames *results, GError **error)
{
  const GstRowResultFormat format = gst_row_partition_join_get_format (self);
  g_autoptr (GstRowPartitions) held = gst_row_split_apply (split, !self->probe, error);
  g_autoptr (GstRowPartitions) probes =
      held != NULL ? gst_row_split_apply (split, self->probe, error) : NULL;
  g_autoptr (GArray) parts = new_parts ();

  if (probes == NULL)
    return FALSE;
  for (guint i = 0; i < held->count; i++)
    if (!gst_row_partition_join_run (self,
            (GstRowPartitionPair){ &held->each[i], &probes->each[i], pair.depth + 1,
                gst_row_split_leaves_one_key (split, i) },
            add_part (self, parts), error))
      return FALSE;
  return self->repeat.row != NULL ||
      gst_row_results_merge (self, pair.probes, split, (GstRowFrames *) parts->data,
          parts->len, format, format, results, error);
}

static gboolean
join_closest (GstRowPartitionJoin *self, GstRowPartitionPair pair, GstRowFrames *results,
    GError **error)
{
  g_autoptr (GstRowSplit) split = NULL;

  if (pair.has_one_key || pair.held->n_rows == 0 ||
      gst_row_partition_measure_closest (pair) <= self->index_limit)
    return gst_row_partition_join_closest (self, pair, results, error);
  return gst_row_split_choose (self, pair, &split, error) &&
      join_parts (self, pair, split, results, error);
}

gboolean
gst_row_partition_join_run (GstRowPartitionJoin *self, GstRowPartitionPair pair,
    GstRowFrames *results, GError **error)
{
  g_autoptr (GstRowSplit) split = NULL;

  if (pair.probes->n_rows == 0 && !self->joiner->sides[!self->probe].must_be_unique)
    return TRUE;
  if (self->joiner->rules.pairs_closest)
    return join_closest (self, pair, results, error);
  if (pair.held->frames.extents->len <= 1 || fits (self, pair.held))
    return gst_row_partition_join_pass (
        self, pair, NULL, gst_row_partition_join_get_format (self), results, error);
  if (!gst_row_split_choose (self, pair, &split, error))
    return FALSE;
  return split != NULL ? join_parts (self, pair, split, results, error)
                       : join_in_passes (self, pair, results, error);
}

gboolean
gst_row_partition_join_run_each (const GstRowSplitSides *sides, GError **error)
{
  const GstRowSide probe = sides->join->probe;

  for (guint i = 0; i < sides->n_partitions; i++)
    if (!gst_row_partition_join_run (sides->join,
            (GstRowPartitionPair){ &sides->rows[!probe]->each[i],
                &sides->rows[probe]->each[i], 0, sides->n_partitions == 1 },
            &sides->results[i], error))
      return FALSE;
  return TRUE;
}

gboolean
gst_row_partition_join_test (GstRowPartitionJoin *self, const GstRowRecord *left,
    const GstRowRecord *right, gboolean *passes)
{
  g_autoptr (GError) error = NULL;

  if (gst_row_condition_test (self->joiner->condition,
          (const GstRowRecord *[]){ left, right }, passes, &error))
    return TRUE;
  if (self->first_failure == NULL)
    self->first_failure = g_steal_pointer (&error);
  *passes = TRUE;
  return FALSE;
}
