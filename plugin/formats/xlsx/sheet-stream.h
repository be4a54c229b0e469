/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The table on one sheet of a workbook, as a stream. */
#pragma once

#include "formats/format.h"
#include "formats/xlsx/parts.h"

/* Takes @parts, also on a failure, and reads nothing before the first request. */
GstRowStream *gst_row_sheet_stream_new (
    GstRowParts *parts, const GstRowReadOptions *options, GError **error);
