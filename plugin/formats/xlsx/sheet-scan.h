/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The scanner of xml-pieces.h for a sheet. It gives GstRowSheetCell, of rows that say
 * their numbers and ascend. */
#pragma once

#include "formats/xlsx/xml-pieces.h"

gboolean gst_row_sheet_scan (const char *at, const char *end, gconstpointer book,
    GString *scratch, GstRowXmlItems *out);
