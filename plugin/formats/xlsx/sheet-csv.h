/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A sheet as the CSV that a spreadsheet program would save: with commas, a line for each
 * row from the first, and short rows filled up with empty cells. */
#pragma once

#include "formats/format.h"
#include "formats/xlsx/parts.h"

/* Takes @parts, and does not use them before the first read. */
GstRowReader *gst_row_sheet_csv_new (
    GstRowParts *parts, const GstRowReadOptions *options);
