/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The text and the kind of a cell, from what the sheet stores for it. */
#pragma once

#include "formats/xlsx/workbook.h"

#define GST_ROW_SHEET_MAX_COLUMNS 16384
/* Rows may go on past Excel's last one, but not after a gap. */
#define GST_ROW_SHEET_MAX_ROWS 1048576

typedef enum {
  GST_ROW_CELL_TYPE_NUMBER,
  GST_ROW_CELL_TYPE_SHARED,
  GST_ROW_CELL_TYPE_INLINE,
  GST_ROW_CELL_TYPE_TEXT,
  GST_ROW_CELL_TYPE_BOOLEAN,
  GST_ROW_CELL_TYPE_ERROR,
  GST_ROW_CELL_TYPE_DATE,
  GST_ROW_CELL_TYPE_UNKNOWN,
} GstRowCellType;

typedef struct {
  GString *stored;
  GstRowCellType type;
  guint style;
  guint metadata; /* the attribute vm, or 0 */
  gboolean has_value;
  gboolean has_formula;
} GstRowCellValue;

typedef struct {
  guint32 row; /* from 1 */
  guint32 start, size;
  guint16 column; /* from 0 */
  guint8 spelling;
  guint8 is_shared : 1; /* its text lies in the shared strings */
  guint8 is_in_hidden_row : 1;
} GstRowSheetCell;

/* From a cell's attribute t. */
GstRowCellType gst_row_cell_type_parse (const char *name, gsize size);

/* Gives @cell its spelling and its text, which is appended to *@text. A shared cell only
 * gets its string's number. Any thread may call it. The caller adds the place to an
 * error. */
gboolean gst_row_cell_value_convert (GstRowCellValue *self, const GstRowWorkbook *book,
    GstRowBlock **text, GstRowSheetCell *cell, GError **error);

/* Completes the shared ones among converted cells. */
void gst_row_sheet_cells_look_up (
    GstRowSheetCell *cells, gsize count, const GstRowWorkbook *book);

/* The column, from 1, of the letters that *@at is moved past. 0 if there are none. */
static inline guint
gst_row_sheet_read_column (const char **at)
{
  guint column = 0;

  for (guint letter; (letter = (guchar) (**at | 0x20) - 'a') < 26 &&
       column <= GST_ROW_SHEET_MAX_COLUMNS;
       ++*at)
    column = 26 * column + letter + 1;
  return column;
}
