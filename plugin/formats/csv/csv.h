/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The CSV parser and formatter. Under dialect=postgresql they are those of
 * formats/pgcopy. */
#pragma once

#include "base/warning.h"
#include "formats/csv-options.h"
#include "formats/decoder.h"
#include "formats/encoder.h"

/* The delimiters that are detected automatically. */
#define GST_ROW_CSV_DELIMITERS ",;\t|"

GstRowParser *gst_row_csv_parser_new (
    const GstRowCsvOptions *options, GstRowWarnings warnings, GError **error);
GstRowFormatter *gst_row_csv_formatter_new (
    const GstRowCsvOptions *options, GError **error);
