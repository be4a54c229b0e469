/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The rows that a diff gives. They point to the inputs' records, and to a third one that
 * says what has changed. */
#pragma once

#include "ops/diff/column-pairs.h"

typedef struct _GstRowDiffOutput GstRowDiffOutput;

/* Keeps a reference to @columns. */
GstRowDiffOutput *gst_row_diff_output_new (GstRowColumnPairs *columns,
    GstRowDiffLayout layout, const GstRowWarnings *warnings, GError **error);

/* Without the rows. Any thread may copy a copy. */
GstRowDiffOutput *gst_row_diff_output_copy (const GstRowDiffOutput *self);
void gst_row_diff_output_free (GstRowDiffOutput *self);

/* Adds a row, or one for each changed cell. @changed has the indices of the pairs that
 * differ, as guint. */
void gst_row_diff_output_add (GstRowDiffOutput *self, const GstRowRecord records[2],
    GstRowChange change, const GArray *changed);

/* The rows since the last call. They do not pin the inputs' records. */
GstRowBatch *gst_row_diff_output_take (GstRowDiffOutput *self);

/* The @stats as a small table. */
GstRowBatch *gst_row_diff_summarize (
    const GstRowDiffStats *stats, const GstRowColumnPairs *columns);
