/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which lists a left row reads: that of its group if the group is small, and otherwise
 * its shortest ones. It follows from the sizes among all right rows, and not from the
 * table. */
#pragma once

#include "ops/join/likeness/inverted-table.h"

typedef struct {
  guint32 lists[GST_ROW_MAX_ROW_LISTS];
  guint n_first;  /* those of the first round; 0 if there is only one round */
  guint n_lists;  /* those that are read whole */
  guint32 n_more; /* the postings to read of the next one */
} GstRowListPlan;

void gst_row_list_plan_init (
    GstRowListPlan *self, const GstRowInvertedTable *table, const GstRowListedRow *left);
