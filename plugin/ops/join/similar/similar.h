/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The index by likeness. Both sides lie in partitions by their keys, or in one without a
 * key, and a row's number here is its place in its partition.
 *
 * 1. similar-index.c counts the terms of all rows, which gives their weights.
 * 2. candidates.c finds each left row's candidates, and how well they fit.
 * 3. partners.c scores those, chooses, and writes the results that the join replays.
 * 4. doubts.c puts the doubtful rows of all partitions in order, for a review. */
#pragma once

#include "ops/join/likeness/search.h"
#include "ops/join/review/review.h"
#include "ops/join/similar/reviewer.h"
#include "ops/join/spill/partition-join.h"
#include "stream/parallel-map.h"

/* A GstRowSearch's settings. */
typedef struct {
  GStrv names[2];
  guint min_score; /* in thousandths */
  GstRowReview *review;
  GstRowReviewer reviewer; /* the review's, once both sides are read */
} GstRowSimilarSettings;

/* @options have been checked. */
GstRowSimilarSettings *gst_row_similar_settings_new (
    const GstRowJoinOptions *options, const GstRowJoinListener *listener);
void gst_row_similar_settings_free (GstRowSimilarSettings *self);

/* What all partitions share. */
typedef struct {
  GstRowPartitionJoin *parent;
  const GstRowSimilarSettings *settings;
  GPtrArray *columns[2]; /* GstRowField: those that are compared */
  GstRowTermWeights *weights;
  GstRowListSizes *sizes;
} GstRowSimilarJoin;

typedef struct {
  guint64 offset; /* of its GstRowStoredRight in the join's file */
  guint32 size;
  guint16 best_fit; /* with any left row */
  guint8 is_taken;  /* under match=once */
} GstRowRightState;

/* The start of a right row that can be read by its number. The words are cut to their
 * size, and the record follows them. */
typedef struct {
  guint32 number;   /* in its input */
  guint32 identity; /* for the reviewer */
  GstRowWords words;
} GstRowStoredRight;

typedef enum {
  GST_ROW_LEFT_HAS_KEY = 1 << 0,     /* a right row has it too */
  GST_ROW_LEFT_IS_ACCEPTED = 1 << 1, /* by a decision, with its first candidate */
  GST_ROW_LEFT_FAILS = 1 << 2,       /* the condition cannot test its first candidate */
} GstRowLeftFlags;

typedef struct {
  guint32 candidates[GST_ROW_MAX_CANDIDATES];
  guint16 fits[GST_ROW_MAX_CANDIDATES];
  guint32 identity; /* for the reviewer */
  guint8 n_candidates;
  guint8 refused; /* a bit for each candidate that a decision refuses */
  guint8 flags;
} GstRowLeftState;

/* Where the states of an extent's left rows lie in the join's file. */
typedef struct {
  GstRowExtent extent;
  guint32 first; /* the first row's number */
} GstRowLeftStates;

typedef struct {
  const GstRowSimilarJoin *join;
  const GstRowPartition *rows[2];
  GstRowRightState *rights;
  GstRowLeftStates *lefts; /* for each extent */
} GstRowSimilarPartition;

static inline GstRowSearchRow
gst_row_search_row_make (const GstRowWords *words, const GstRowKey *key)
{
  /* No text has this byte. */
  return key->size < 0 ? (GstRowSearchRow){ words, "\xff", 1 }
                       : (GstRowSearchRow){ words, key->bytes, key->size };
}

/* In similar-rows.c */

typedef struct _GstRowExtentJob GstRowExtentJob;

/* The first member of the work on one extent of a side. */
typedef struct {
  GstRowTask task;
  const GstRowExtentJob *job;
  guint extent;
  GstRowPartitionRows rows;
  GstRowBlock *scratch;
  GstRowBlock *field_scratches[GST_ROW_MAX_SIMILAR_COLUMNS]; /* NULL until needed */
  GstRowBoundsRoom room;                                     /* for a right row */
  GError *error;
} GstRowExtentTask;

/* Each function is given a task, whose other members start as zeros. */
struct _GstRowExtentJob {
  const GstRowSimilarPartition *partition;
  GstRowSide side;
  gsize task_size;
  void (*prepare) (gpointer task); /* optional; before it goes to the pool */
  gboolean (*run) (gpointer task, GError **error);  /* there */
  gboolean (*take) (gpointer task, GError **error); /* optional; in order */
  void (*clear) (gpointer task);                    /* optional */
  gpointer data;
  guint next;       /* the extent to go on with */
  gboolean is_full; /* take() sets it to stop after its extent */
};

gboolean gst_row_extent_job_run (GstRowExtentJob *self, GError **error);

void gst_row_extent_task_read_words (
    GstRowExtentTask *self, guint row, GstRowWords *words);

/* Appends a right row to *@bytes. */
void gst_row_stored_right_put (
    GstRowBlock **bytes, const GstRowStoredRight *start, const GstRowRecord *record);

/* Reads a right row, on any thread. Its @record is optional, and lasts until the task's
 * scratch is used again. */
gboolean gst_row_extent_task_read_right (GstRowExtentTask *self, guint32 number,
    GstRowStoredRight *start, GstRowRecord *record, GError **error);

/* Steps 2 to 4. @doubts is NULL without a review. */

gboolean gst_row_similar_find_candidates (GstRowSimilarPartition *self, GError **error);

gboolean gst_row_similar_choose_partners (GstRowSimilarPartition *self,
    GstRowFrames *results, GstRowFrames *doubts, GError **error);

/* Adds the left @row with its @n_candidates, which have @numbers and @scores. */
gboolean gst_row_doubts_add (GstRowFrames *doubts, GstRowExtentTask *task, guint row,
    const guint32 *numbers, const guint *scores, guint n_candidates, GError **error);

gboolean gst_row_doubts_list (const GstRowSimilarJoin *join, const GstRowFrames *doubts,
    guint n_partitions, GError **error);
