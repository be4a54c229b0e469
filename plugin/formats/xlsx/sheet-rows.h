/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The rows of a sheet, one at a time, each as a line of CSV. */
#pragma once

#include "base/warning.h"
#include "formats/xlsx/workbook.h"

typedef struct _GstRowSheetRows GstRowSheetRows;

typedef struct {
  guint number;      /* from 1; they ascend, with gaps where rows have no cells */
  guint n_cells;     /* up to the last that is not empty */
  GstRowBlock *line; /* without a line end */
} GstRowSheetRow;

/* The first @n_skipped rows come without their cells. @name is for messages. It and @book
 * must outlive the result. */
GstRowSheetRows *gst_row_sheet_rows_new (const GstRowWorkbook *book,
    const GstRowSheet *sheet, const char *name, gint64 n_skipped, GstRowWarnings warnings,
    GError **error);
void gst_row_sheet_rows_free (GstRowSheetRows *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowSheetRows, gst_row_sheet_rows_free)

/* The row lasts until the next call. Returns NULL at the end and on an error. */
const GstRowSheetRow *gst_row_sheet_rows_next (
    GstRowSheetRows *self, GCancellable *cancellable, GError **error);
