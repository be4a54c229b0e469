/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a cell becomes in a sheet. One from a sheet keeps its kind. Any other is text
 * unless Excel can show a number, a date or a boolean that reads back the same. */
#pragma once

#include "base/cell.h"
#include "formats/xlsx/xlsx-write-styles.h"
#include "row/schema.h"

typedef enum {
  GST_ROW_XLSX_STORE_NOTHING,
  GST_ROW_XLSX_STORE_TEXT,
  GST_ROW_XLSX_STORE_NUMBER, /* with the cell's own digits */
  GST_ROW_XLSX_STORE_BOOLEAN,
  GST_ROW_XLSX_STORE_DATE, /* or a time */
  GST_ROW_XLSX_STORE_ERROR,
} GstRowXlsxStore;

typedef struct {
  GstRowXlsxStore store;
  GstRowXlsxShow show;
  double days; /* of a date, as Excel counts them */
} GstRowXlsxStored;

/* @cell is not null, and may have escapes. */
GstRowXlsxStored gst_row_xlsx_choose_storage (
    GstRowCell cell, const GstRowColumn *column);
