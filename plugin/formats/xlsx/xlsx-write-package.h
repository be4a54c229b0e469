/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Packing sheets into a workbook, with the parts that list them. */
#pragma once

#include "formats/xlsx/xlsx-write-sheet.h"

typedef struct {
  const char *title;
  GstRowSheetWriter *writer;
} GstRowXlsxTab;

/* Finishes the sheets, which have all their rows, and gives the workbook's bytes. */
GstRowOutput *gst_row_xlsx_pack (const GstRowXlsxTab *tabs, guint n_tabs,
    const GstRowXlsxStyleTable *styles, GError **error);
