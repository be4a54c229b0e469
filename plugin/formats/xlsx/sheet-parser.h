/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The CSV parser, for the text of sheet-csv.h. Its line numbers are the sheet's row
 * numbers, whatever line breaks the cells have. */
#pragma once

#include "formats/format.h"

GstRowParser *gst_row_sheet_parser_new (const GstRowReadOptions *options, GError **error);
