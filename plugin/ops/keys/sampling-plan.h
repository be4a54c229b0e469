/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What is sampled of an input. That is settled by the first rows of both, their heads. */
#pragma once

#include "ops/keys/value-sample.h"
#include "row/batch.h"

#define GST_ROW_HEAD_ROWS 1024
#define GST_ROW_MAX_SURVEYED_COLUMNS 256
#define GST_ROW_MAX_PAIRED_COLUMNS 8
#define GST_ROW_MAX_SKETCHES \
  (GST_ROW_MAX_SURVEYED_COLUMNS + \
      GST_ROW_MAX_PAIRED_COLUMNS * GST_ROW_MAX_PAIRED_COLUMNS / 2)
#define GST_ROW_N_FREQUENT_SLOTS 4096

/* A value that is frequent in a head gets a hash below this, so that every sample has it.
 * To miss one would spoil an estimate. */
#define GST_ROW_CERTAIN_HASHES (G_GUINT64_CONSTANT (1) << 32)

#define GST_ROW_NOT_WATCHED G_MAXUINT32

/* An atomic reference-counted box, which stages share. */
typedef struct {
  guint paired[GST_ROW_MAX_PAIRED_COLUMNS]; /* ascending; each two make a sketch */
  guint n_paired;
  gboolean is_alone; /* there is one input, so a sketch may stop at its first repeat */
  guint head_clues[GST_ROW_MAX_SURVEYED_COLUMNS];
  guint64 frequent[GST_ROW_N_FREQUENT_SLOTS];

  /* The hashes that the other input has sampled, if it was read first. Looking for them
   * is what finds a small table's values in a huge one. */
  guint64 *watched; /* a hash table, or NULL */
  guint16 *ranks;   /* for each slot, one more than its first place in any sample, or 0 */
  gsize n_slots;
  guint8 *filter; /* a bit for the low bits of each */
  guint64 filter_mask;

  /* Atomic: each sketch's limit so far. A late reading only costs time. */
  guint64 limits[GST_ROW_MAX_SKETCHES];
} GstRowSamplingPlan;

/* @other_head is NULL if there is one input. */
GstRowSamplingPlan *gst_row_sampling_plan_new (
    const GstRowBatch *head, const GstRowBatch *other_head);
void gst_row_sampling_plan_unref (GstRowSamplingPlan *self);

/* Before any row: watches the values of finished @samples. */
void gst_row_sampling_plan_watch (GstRowSamplingPlan *self, const GPtrArray *samples);

guint32 gst_row_sampling_plan_find_rank (const GstRowSamplingPlan *self, guint64 hash);

static inline gboolean
gst_row_sampling_plan_may_watch (const GstRowSamplingPlan *self, guint64 hash)
{
  return self->filter[(hash & self->filter_mask) / 8] >> hash % 8 & 1;
}

static inline guint
gst_row_sampling_plan_count_pairs (const GstRowSamplingPlan *self)
{
  return self->n_paired * (self->n_paired - 1) / 2;
}

/* Whether a join with no settings takes @cell for a missing key. */
static inline gboolean
gst_row_column_lacks_key (const GstRowColumn *self, GstRowCell cell)
{
  return cell.size == 0 &&
      (gst_row_cell_is_null (cell) || (self->traits & GST_ROW_TRAIT_EMPTY_IS_MISSING));
}

/* Whether @name ends as those of keys often do. */
gboolean gst_row_name_suggests_key (const char *name);
