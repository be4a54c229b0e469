/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Joins one partition of the build side with the probe rows that have its keys. */
#pragma once

#include "ops/join/index/index.h"
#include "ops/join/joiner.h"
#include "ops/join/spill/results.h"
#include "spill/partitions.h"

/* The first build row whose key came before. */
typedef struct {
  GstRowBlock *row;   /* a GstRowPacked, or NULL if there is none */
  guint32 numbers[2]; /* of the row before it with its key, and its own */
} GstRowRepeat;

/* What all partitions of a join share. */
typedef struct {
  GstRowJoiner *joiner;
  GstRowSide probe;
  const GstRowSearch *search;
  GstRowPartitionFormat formats[2];
  GstRowTempFile *file; /* for held rows, results and further partitions */
  GArray *held_tags;    /* guint32: the number of each build batch's first row */
  guint64 index_limit;
  guint n_splits; /* of a partition that is too large */
  gsize extent_size;
  guint64 n_probe_rows;

  GstRowRepeat
      repeat; /* only if validate forbids it, and then the results are unfinished */
  GError *first_failure; /* of the condition, or NULL */
  guint64 n_tests, n_probed;
} GstRowPartitionJoin;

/* For GstRowIndexKind's decide(). By likeness, the probe rows have their records and
 * offsets. */
struct _GstRowSplitSides {
  GstRowPartitionJoin *join;
  guint n_partitions;
  GstRowPartitions *rows[2]; /* by side */
  GstRowFrames *results;     /* for each partition, to be filled and flushed */
};

/* A part of the work. */
typedef struct {
  GstRowPartition *held;
  const GstRowPartition *probes;
  guint depth;
  gboolean has_one_key;
} GstRowPartitionPair;

static inline GstRowResultFormat
gst_row_partition_join_get_format (const GstRowPartitionJoin *self)
{
  return (GstRowResultFormat){ self->joiner->rules.gives_pairs,
    .has_scores = self->joiner->rules.is_similar };
}

/* Keys alone are small, and an extent should not have too many rows for one task. */
static inline gsize
gst_row_partition_join_get_probe_extent_size (const GstRowPartitionJoin *self)
{
  return self->extent_size / (self->formats[self->probe].has_records ? 1 : 4);
}

/* Adds the outcomes of all the probe rows to @results, and flushes those. */
gboolean gst_row_partition_join_run (GstRowPartitionJoin *self, GstRowPartitionPair pair,
    GstRowFrames *results, GError **error);

/* The same for each partition. */
gboolean gst_row_partition_join_run_each (const GstRowSplitSides *sides, GError **error);

/* On the thread that orders the rows. Returns FALSE if the condition cannot test the
 * pair, which then passes, and keeps the first such error. */
gboolean gst_row_partition_join_test (GstRowPartitionJoin *self, const GstRowRecord *left,
    const GstRowRecord *right, gboolean *passes);

/* In partition-pass.c */

/* How far the held rows have been taken, from zero. */
typedef struct {
  guint extent;
  guint32 n_rows;
  /* For match=once, else NULL: for each extent of the probe rows, NULL or a bit a row,
   * which is set once the row has a partner. */
  GPtrArray *paired;
} GstRowPassCursor;

/* Joins the probe rows with as many of the held ones as fit, from @cursor on, or with all
 * if that is NULL. */
gboolean gst_row_partition_join_pass (GstRowPartitionJoin *join, GstRowPartitionPair pair,
    GstRowPassCursor *cursor, GstRowResultFormat format, GstRowFrames *results,
    GError **error);

/* In partition-closest.c */

/* As gst_row_partition_join_run(), for match=once with an as-of column. */
gboolean gst_row_partition_join_closest (GstRowPartitionJoin *join,
    GstRowPartitionPair pair, GstRowFrames *results, GError **error);

/* The memory that that takes. */
guint64 gst_row_partition_measure_closest (GstRowPartitionPair pair);

/* In partition-trim.c */

/* Once all probe rows have been through the @index of @held: drops the rows that the join
 * will not read again, so that results can take their room. @numbers and @is_matched go
 * by the numbers in the index. */
gboolean gst_row_partition_trim (const GstRowPartitionJoin *join, GstRowPartition *held,
    const GstRowIndex *index, const guint32 *numbers, const guint8 *is_matched,
    GError **error);

/* In partition-split.c */

/* A rule that splits a pair into n_splits smaller ones. */
typedef struct _GstRowSplit GstRowSplit;

/* Looks at the held rows. *@split is NULL if they cannot be split. */
gboolean gst_row_split_choose (const GstRowPartitionJoin *join, GstRowPartitionPair pair,
    GstRowSplit **split, GError **error);
void gst_row_split_free (GstRowSplit *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowSplit, gst_row_split_free)

/* Splits the rows of @side. */
GstRowPartitions *gst_row_split_apply (
    const GstRowSplit *self, GstRowSide side, GError **error);

/* Where probe rows go. */
void gst_row_split_route (
    const GstRowSplit *self, const GstRowKeys *keys, guint8 *routes);

gboolean gst_row_split_leaves_one_key (const GstRowSplit *self, guint part);

/* In results-merge.c */

/* Puts @n_parts results of the same @probes together. With a @split each part has the
 * rows that it routes there. Without one each has all rows, for a later run of one key's
 * rows.
 */
gboolean gst_row_results_merge (const GstRowPartitionJoin *join,
    const GstRowPartition *probes, const GstRowSplit *split, const GstRowFrames *parts,
    guint n_parts, GstRowResultFormat from, GstRowResultFormat to, GstRowFrames *results,
    GError **error);
