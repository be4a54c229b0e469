/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <gst/row/batch.h>

G_BEGIN_DECLS

/**
 * GstRowBatchBuilder:
 *
 * Makes the batches of one stream: add the columns, set the cells of each row, and
 * finish a batch whenever rows are to go out. One thread uses it at a time.
 *
 * After a mistake, such as an unknown column, it ignores all calls, and
 * gst_row_batch_builder_finish() gives the error.
 */
typedef struct _GstRowBatchBuilder GstRowBatchBuilder;

#define GST_TYPE_ROW_BATCH_BUILDER (gst_row_batch_builder_get_type ())

GType gst_row_batch_builder_get_type (void);

GstRowBatchBuilder *gst_row_batch_builder_new (void);
GstRowBatchBuilder *gst_row_batch_builder_ref (GstRowBatchBuilder *self);
void gst_row_batch_builder_unref (GstRowBatchBuilder *self);

void gst_row_batch_builder_add_column (
    GstRowBatchBuilder *self, const char *name, GstRowColumnType type);
void gst_row_batch_builder_add_columns (GstRowBatchBuilder *self, GstRowSchema *schema);

void gst_row_batch_builder_set_text (
    GstRowBatchBuilder *self, const char *column, const char *text, gssize length);
void gst_row_batch_builder_copy_cells (
    GstRowBatchBuilder *self, const GstRowBatch *batch, guint row);
void gst_row_batch_builder_end_row (GstRowBatchBuilder *self);

GstRowBatch *gst_row_batch_builder_finish (GstRowBatchBuilder *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowBatchBuilder, gst_row_batch_builder_unref)

G_END_DECLS
