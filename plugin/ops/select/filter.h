/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Keeps the rows for which a condition is true. */
#pragma once

#include "expr/condition.h"

typedef struct _GstRowFilter GstRowFilter;

/* @condition has one side, and outlives the filter. */
GstRowFilter *gst_row_filter_new (GstRowCondition *condition);
void gst_row_filter_free (GstRowFilter *self);

/* The rows that pass, up to the first that cannot be tested, for which @error is set. The
 * condition is bound to the schema and the view of @batch. */
GstRowBatch *gst_row_filter_apply (
    GstRowFilter *self, GstRowBatch *batch, GError **error);
