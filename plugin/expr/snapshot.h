/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Programs with copies of what they have learned so far, for other threads to evaluate
 * tentatively. It never changes. */
#pragma once

#include "expr/evaluation.h"

typedef struct _GstRowSnapshot {
  GstRowOwner owner;
  guint n_items;
  GstRowEvaluable items[];
} GstRowSnapshot;

/* Makes *@held, which may be NULL, a snapshot of @items, unless it still is one. */
void gst_row_snapshot_update (
    GstRowSnapshot **held, const GstRowEvaluable *items, guint n_items);
