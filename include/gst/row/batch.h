/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <gst/row/schema.h>

G_BEGIN_DECLS

/**
 * GstRowCellKind:
 * @GST_ROW_CELL_KIND_ABSENT: the row has no such field
 * @GST_ROW_CELL_KIND_NULL: a JSON or SQL null, or an outer join's padding
 * @GST_ROW_CELL_KIND_JSON: a JSON number, boolean, array or object, as it was written
 * @GST_ROW_CELL_KIND_TEXT: text
 *
 * What a cell holds.
 */
typedef enum {
  GST_ROW_CELL_KIND_ABSENT,
  GST_ROW_CELL_KIND_NULL,
  GST_ROW_CELL_KIND_JSON,
  GST_ROW_CELL_KIND_TEXT,
} GstRowCellKind;

/**
 * GstRowBatch:
 *
 * An immutable run of rows with one schema. A batch of no rows carries the columns of
 * an input that has only a header.
 */
typedef struct _GstRowBatch GstRowBatch;

#define GST_TYPE_ROW_BATCH (gst_row_batch_get_type ())

GType gst_row_batch_get_type (void);

GstRowBatch *gst_row_batch_ref (GstRowBatch *self);
void gst_row_batch_unref (GstRowBatch *self);

GstRowSchema *gst_row_batch_get_schema (const GstRowBatch *self);
guint gst_row_batch_get_n_rows (const GstRowBatch *self);

GstRowCellKind gst_row_batch_get_kind (const GstRowBatch *self, guint row, guint column);
char *gst_row_batch_dup_text (const GstRowBatch *self, guint row, guint column);
GBytes *gst_row_batch_dup_bytes (const GstRowBatch *self, guint row, guint column);
char **gst_row_batch_dup_row (const GstRowBatch *self, guint row, guint *n_cells);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowBatch, gst_row_batch_unref)

G_END_DECLS
