/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finding the formulas of a workbook that refer to a sheet. */
#pragma once

#include "formats/xlsx/parts.h"

/* Sets *@is_found if the part @path, a sheet or the list of sheets, has a formula or a
 * defined name that may refer to the sheet @name. */
gboolean gst_row_sheet_find_reference (GstRowParts *parts, const char *path,
    const char *name, gboolean *is_found, GCancellable *cancellable, GError **error);
