/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The rows that a diff gives. They point to the inputs' records, and to a third one that
 * says what has changed. */
#pragma once

#include "ops/diff/column-pairs.h"

typedef struct _GstRowDiffOutput GstRowDiffOutput;

/* @columns outlives the result. */
GstRowDiffOutput *gst_row_diff_output_new (const GstRowColumnPairs *columns,
    GstRowDiffLayout layout, const GstRowWarnings *warnings, GError **error);
void gst_row_diff_output_free (GstRowDiffOutput *self);

/* Adds a row, or one for each changed cell. @changed has the indices of the pairs that
 * differ, as guint. */
void gst_row_diff_output_add (GstRowDiffOutput *self, const GstRowRecord records[2],
    GstRowChange change, const GArray *changed);

guint gst_row_diff_output_count (const GstRowDiffOutput *self);

/* The rows since the last call. @source has their records, or is NULL if there are none.
 */
GstRowBatch *gst_row_diff_output_take (GstRowDiffOutput *self, GstRowBatch *source);

/* The @stats as a small table. */
GstRowBatch *gst_row_diff_summarize (
    const GstRowDiffStats *stats, const GstRowColumnPairs *columns);
