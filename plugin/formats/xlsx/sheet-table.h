/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds the table on a sheet: its header by the rules for CSV, and its columns. */
#pragma once

#include "formats/format.h"
#include "formats/xlsx/sheet-rows.h"

typedef struct {
  guint header_row;               /* 0 if there is none */
  guint first_row;                /* below the header */
  guint first_column, end_column; /* equal if no cell is filled */
  gboolean has_titles;
  GArray *merged; /* of GstRowSheetRange, if they were asked for; the caller frees it */
} GstRowSheetTable;

/* Reads the first rows, and all of them if those and the sheet's declared size disagree
 * about the columns, or if it @wants_merged ranges. */
gboolean gst_row_sheet_find_table (const GstRowSheetSource *source,
    const GstRowCsvOptions *options, gboolean wants_merged, GstRowSheetTable *table,
    GCancellable *cancellable, GError **error);
