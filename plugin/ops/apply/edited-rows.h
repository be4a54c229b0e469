/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Adds edited rows to a batch of the base's. A cell that has not changed is copied as it
 * came, and a line of CSV stays a line, with the quotes that it had. */
#pragma once

#include "row/batch.h"

typedef struct _GstRowEditedRows GstRowEditedRows;

/* @view shows the flat @batch unchanged. With @is_json, 5 differs from "5". */
GstRowEditedRows *gst_row_edited_rows_new (
    GstRowBatch *batch, const GstRowView *view, gboolean is_json);

/* Whether putting @after in place of @before would change nothing. */
gboolean gst_row_edited_rows_are_same (
    GstRowEditedRows *self, guint column, GstRowCell before, GstRowCell after);

/* Adds the row that has @cells, in place of @base, which may be padding. Returns whether
 * they differ. */
gboolean gst_row_edited_rows_add (
    GstRowEditedRows *self, const GstRowRecord *base, const GstRowCell *cells);

/* Fills in the batch's records for these rows, and frees @self. */
void gst_row_edited_rows_finish (GstRowEditedRows *self);
