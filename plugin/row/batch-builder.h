/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes flat batches by copying cells. */
#pragma once

#include "row/batch.h"

typedef struct _GstRowBuilder GstRowBuilder;

GstRowBuilder *gst_row_builder_new (void);
void gst_row_builder_free (GstRowBuilder *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowBuilder, gst_row_builder_free)

/* Sets a cell of the row under way. Cells that are never set are absent. The caller
 * keeps a row within twice GST_ROW_MAX_ROW_SIZE. */
void gst_row_builder_set (GstRowBuilder *self, guint column, GstRowCell cell);
void gst_row_builder_end_row (GstRowBuilder *self);

/* Before a row: leaves a word free before its bounds (row/line-numbers.h). */
void gst_row_builder_leave_word (GstRowBuilder *self);

/* Adds a whole row, which is @parts seen through @view. CSV stays CSV if it can. */
void gst_row_builder_add_viewed (
    GstRowBuilder *self, const GstRowView *view, const GstRowRecord *parts);

guint gst_row_builder_count_rows (const GstRowBuilder *self);

/* Whether the rows take enough memory that they should go out. */
gboolean gst_row_builder_is_full (const GstRowBuilder *self);

/* The finished rows. A row under way is dropped, and the builder is empty again. */
GstRowBatch *gst_row_builder_finish (GstRowBuilder *self, GstRowSchema *schema);
