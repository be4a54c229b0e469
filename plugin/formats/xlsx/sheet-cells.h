/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The cells of a sheet, in order, and what the sheet says about their layout. */
#pragma once

#include "formats/xlsx/cell-value.h"

/* Rows count from 1 and columns from 0. The ends are just past the range. */
typedef struct {
  guint first_row, end_row;
  guint first_column, end_column;
} GstRowSheetRange;

typedef struct {
  /* These are known from the first cell on. */
  GstRowSheetRange dimension; /* as declared, which is often wrong; or zeros */
  guint8 is_column_hidden[GST_ROW_SHEET_MAX_COLUMNS];

  GArray *merged;  /* of GstRowSheetRange; known at the end */
  guint whole_row; /* the latest row whose end tag was read */
} GstRowSheetLayout;

typedef struct {
  const GstRowSheetCell *next, *end;
  const char *text; /* of those that are not shared */
} GstRowSheetCellRun;

typedef struct _GstRowSheetCells GstRowSheetCells;

/* In the first @n_skipped rows, a cell that cannot be read is empty. @name is for
 * messages. It and @book must outlive the result. */
GstRowSheetCells *gst_row_sheet_cells_new (const GstRowWorkbook *book,
    const GstRowSheet *sheet, const char *name, gint64 n_skipped, GError **error);
void gst_row_sheet_cells_free (GstRowSheetCells *self);

/* Gives one cell or more, which last until the next call. Returns FALSE at the end and on
 * an error, which comes after the cells before it. */
gboolean gst_row_sheet_cells_next (GstRowSheetCells *self, GstRowSheetCellRun *run,
    GCancellable *cancellable, GError **error);

const GstRowSheetLayout *gst_row_sheet_cells_get_layout (const GstRowSheetCells *self);
