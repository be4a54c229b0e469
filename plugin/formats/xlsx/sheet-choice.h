/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Which sheet of a workbook is read. */
#pragma once

#include "base/findings.h"
#include "formats/xlsx/workbook.h"

/* The sheet called @name, or without one the only visible sheet that has rows. */
const GstRowSheet *gst_row_sheet_choose (const GstRowWorkbook *book, const char *name,
    const GstRowFindings *findings, GCancellable *cancellable, GError **error);
