/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The text of a cell, from what the sheet stores for it. */
#pragma once

#include "formats/xlsx/workbook.h"

typedef struct {
  char type; /* see gst_row_cell_value_parse_type() */
  guint style;
  GString *stored;
  gboolean has_value;
  gboolean has_formula;
} GstRowCellValue;

/* From a cell's attribute t, which may be NULL. */
char gst_row_cell_value_parse_type (const char *name);

/* Gives the text, which lies in the workbook, in @self or in *@scratch. The caller adds
 * the place to an error. */
gboolean gst_row_cell_value_get_text (GstRowCellValue *self, const GstRowWorkbook *book,
    GstRowBlock **scratch, GstRowCell *text, GError **error);

/* Whether it has the result that some writers store for any formula. */
gboolean gst_row_cell_value_may_be_placeholder (
    const GstRowCellValue *self, const GstRowWorkbook *book);
