/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "formats/format.h"
#include "formats/xlsx/parts.h"

GstRowStream *gst_row_xlsx_read (
    GstRowReader *bytes, const GstRowReadOptions *options, GError **error);

/* The same for a workbook that is no ZIP archive. Takes @parts, also on a failure. */
GstRowStream *gst_row_xlsx_read_parts (
    GstRowParts *parts, const GstRowReadOptions *options, GError **error);
