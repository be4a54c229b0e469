/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "formats/format.h"

GstRowOutput *gst_row_xlsx_write (
    GstRowStream *rows, const GstRowWriteOptions *options, GError **error);

/* The sheets of rows that come with a summary. */
#define GST_ROW_XLSX_CHANGES_SHEET "Changes"
#define GST_ROW_XLSX_SUMMARY_SHEET "Summary"
