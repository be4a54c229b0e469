/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A stable sort within a budget: rows are sorted in runs, on the pool. Past the budget
 * the runs go to one temporary file. They are merged, in several passes if there are
 * many. */
#pragma once

#include "spill/arena.h"
#include "spill/budget.h"
#include "stream/stream.h"

typedef struct _GstRowSorter GstRowSorter;

GstRowSorter *gst_row_sorter_new (GstRowBudget budget);
void gst_row_sorter_free (GstRowSorter *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowSorter, gst_row_sorter_free)

gboolean gst_row_sorter_add (GstRowSorter *self, const GstRowRecord *records,
    const GstRowKey *keys, guint n_rows, GCancellable *cancellable, GError **error);

/* Before the rows are read into another sorter with the same budget: moves them to disk,
 * unless two copies fit. */
gboolean gst_row_sorter_make_room (
    GstRowSorter *self, GCancellable *cancellable, GError **error);

/* The next rows in order, or NULL at the end, or NULL with @error set on a failure.
 * Nothing can be added afterwards. */
GstRowBatch *gst_row_sorter_read (GstRowSorter *self, GstRowSchema *schema,
    guint max_rows, GCancellable *cancellable, GError **error);
