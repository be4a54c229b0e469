/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Sorted runs, in memory or on disk, and merging them. */
#pragma once

#include "spill/radix-sort.h"
#include "spill/spool.h"

typedef struct {
  const GstRowPacked *row; /* the current one, or NULL at the end */
  GstRowKey key;
  gpointer owner; /* the GstRowOwner that keeps the row alive */
  guint rank;     /* among the runs of a merge: the earlier wins a tie */

  /*< private >*/
  GstRowArena *arena;
  GstRowBlock *entries;
  gsize position; /* bytes into the entries, or into the spool's block */

  GstRowSpool *spool;
  GstRowSpoolCursor cursor;
  GstRowBlock *block;
} GstRowSortedRun;

/* Sorts the @n_rows rows of @arena, which it takes. */
GstRowSortedRun *gst_row_sorted_run_new (GstRowArena *arena, gsize n_rows);
void gst_row_sorted_run_free (gpointer run);

/* A merge is a tournament of runs that it does not own. */
typedef struct {
  GstRowSortedRun **tree; /* the winner, and then the loser of each match */
  guint n_runs;
  guint count; /* of the runs that have rows left */
} GstRowRunMerge;

gboolean gst_row_run_merge_init (
    GstRowRunMerge *self, GstRowSortedRun *const *runs, guint count, GError **error);
void gst_row_run_merge_clear (GstRowRunMerge *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstRowRunMerge, gst_row_run_merge_clear)

/* The run whose row is next, or NULL at the end. */
static inline GstRowSortedRun *
gst_row_run_merge_peek (const GstRowRunMerge *self)
{
  return self->count > 0 ? self->tree[0] : NULL;
}

gboolean gst_row_run_merge_advance (GstRowRunMerge *self, GError **error);

/* Merges runs into one in @file, written through a buffer of about @budget. This uses the
 * runs up. */
GstRowSortedRun *gst_row_sorted_run_write (GstRowSortedRun *const *runs, guint count,
    GstRowTempFile *file, GstRowBudget budget, GCancellable *cancellable, GError **error);
