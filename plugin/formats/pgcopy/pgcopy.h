/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The text form of PostgreSQL's COPY, which ClickHouse calls TabSeparated: a row a line,
 * tabs between cells, backslash escapes instead of quotes, and \N for null. */
#pragma once

#include "base/warning.h"
#include "formats/csv-options.h"
#include "formats/decoder.h"
#include "formats/encoder.h"

/* For a file. */
GstRowParser *gst_row_pgcopy_parser_new (
    const GstRowCsvOptions *options, GstRowWarnings warnings, GError **error);

/* For what a server sends: no header, and \0 is a NUL byte whatever follows it. Numbers,
 * booleans and documents become raw JSON as far as JSON can spell them, so NaN stays text
 * and t becomes true. The documents are taken to be valid. Refs @schema. */
GstRowParser *gst_row_pgcopy_parser_new_typed (GstRowSchema *schema);

/* With zeroed @options, it writes what PostgreSQL and ClickHouse both read. */
GstRowFormatter *gst_row_pgcopy_formatter_new (
    const GstRowCsvOptions *options, GError **error);

#define GST_ROW_PGCOPY_NULL_TEXT "\\N"

/* The delimiter that @options give, a tab by default. */
gboolean gst_row_pgcopy_parse_delimiter (
    const GstRowCsvOptions *options, char *delimiter, GError **error);
