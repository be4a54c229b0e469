/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the formulas of a workbook refer to. They are searched rather than parsed, so a
 * doubt counts as a reference. */
#pragma once

#include "formats/xlsx/workbook.h"

/* How a formula's element ends, with any prefix, and how deep it lies in a sheet. */
#define GST_ROW_FORMULA_END "f>"
#define GST_ROW_FORMULA_DEPTH 5

/* Whether a defined @name only holds a sheet's filter or what it prints. */
gboolean gst_row_sheet_is_layout_name (const char *name);

/* Sets *@is_found if the part @path, a sheet or the list of sheets, has a formula or a
 * defined name that may refer to the sheet @name. */
gboolean gst_row_sheet_find_reference (GstRowParts *parts, const char *path,
    const char *name, gboolean *is_found, GCancellable *cancellable, GError **error);

/* Fails if @sheet has a formula that may refer to another, in a workbook that was not
 * computed after a sheet was replaced. */
gboolean gst_row_sheet_check_up_to_date (const GstRowWorkbook *book,
    const GstRowSheet *sheet, GCancellable *cancellable, GError **error);
