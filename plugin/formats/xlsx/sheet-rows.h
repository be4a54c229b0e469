/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The rows of a sheet, one at a time. */
#pragma once

#include "formats/xlsx/sheet-cells.h"
#include "row/record.h"

typedef struct {
  guint number;  /* from 1 */
  guint n_cells; /* from column A to the last that is not empty */
  gboolean is_hidden;
  GstRowBlock *text;
  GstRowBlock *spans;
} GstRowSheetRow;

void gst_row_sheet_row_init (GstRowSheetRow *self);
void gst_row_sheet_row_clear (GstRowSheetRow *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstRowSheetRow, gst_row_sheet_row_clear)

/* Makes it the empty row with this number. */
void gst_row_sheet_row_reset (GstRowSheetRow *self, guint number);

/* Adds empty cells until it has @n_cells. */
void gst_row_sheet_row_widen (GstRowSheetRow *self, guint n_cells);

/* Copies @cell, which lies elsewhere. */
void gst_row_sheet_row_set (GstRowSheetRow *self, guint column, GstRowCell cell);

static inline GstRowCell
gst_row_sheet_row_get (const GstRowSheetRow *self, guint column)
{
  if (column >= self->n_cells)
    return (GstRowCell){ gst_row_no_bytes, 0, GST_ROW_SPELLING_TEXT };
  return gst_row_span_get (
      self->text->data, (const guint32 *) self->spans->data + 2 * column);
}

/* The columns from the first to the last cell that has more than spaces and tabs. Returns
 * FALSE if the row is blank. */
gboolean gst_row_sheet_row_find_filled (
    const GstRowSheetRow *self, guint *first, guint *end);

typedef struct {
  const GstRowWorkbook *book;
  const GstRowSheet *sheet;
  const char *name; /* for messages */
  gint64 n_skipped; /* in these first rows, a cell that cannot be read is empty */
  guint64 max_row_size;
} GstRowSheetSource;

/* Sets the error for a row that is past max_row_size. Returns FALSE. */
gboolean gst_row_sheet_fail_on_size (
    const GstRowSheetSource *source, guint row, GError **error);

typedef struct _GstRowSheetRows GstRowSheetRows;

/* What @source points to must outlive the result. */
GstRowSheetRows *gst_row_sheet_rows_new (const GstRowSheetSource *source, GError **error);
void gst_row_sheet_rows_free (GstRowSheetRows *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowSheetRows, gst_row_sheet_rows_free)

/* Reads the next row that has a cell, if only an empty one. Returns FALSE at the end and
 * on an error. */
gboolean gst_row_sheet_rows_next (GstRowSheetRows *self, GstRowSheetRow *row,
    GCancellable *cancellable, GError **error);

/* It is complete when the last row has been given. */
const GstRowSheetLayout *gst_row_sheet_rows_get_layout (const GstRowSheetRows *self);
