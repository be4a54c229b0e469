/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "elements/codec-options.h"

#include "elements/join-properties.h"

static GType gst_row_late_columns_get_type (void);

G_DEFINE_ENUM_TYPE (GstRowLateColumns, gst_row_late_columns,
    GST_ROW_ENUM_VALUE (GST_ROW_LATE_COLUMNS_ERROR, "error", "A late column is an error"),
    GST_ROW_ENUM_VALUE (GST_ROW_LATE_COLUMNS_SPOOL, "spool",
        "Keep the rows on disk until all columns are known"))

static GType gst_row_dialect_get_type (void);

G_DEFINE_ENUM_TYPE (GstRowDialect, gst_row_dialect,
    GST_ROW_ENUM_VALUE (GST_ROW_DIALECT_CSV, "csv", "Delimiters and quotes"),
    GST_ROW_ENUM_VALUE (
        GST_ROW_DIALECT_POSTGRESQL, "postgresql", "The text format of PostgreSQL's COPY"))

static GType gst_row_quote_get_type (void);

G_DEFINE_ENUM_TYPE (GstRowQuote, gst_row_quote,
    GST_ROW_ENUM_VALUE (GST_ROW_QUOTE_DOUBLE, "double", "Double quotes enclose cells"),
    GST_ROW_ENUM_VALUE (GST_ROW_QUOTE_NONE, "none", "Quotes are plain text"))

static GType gst_row_escape_get_type (void);

G_DEFINE_ENUM_TYPE (GstRowEscape, gst_row_escape,
    GST_ROW_ENUM_VALUE (
        GST_ROW_ESCAPE_DOUBLE, "double", "A quote within quotes is doubled"),
    GST_ROW_ENUM_VALUE (GST_ROW_ESCAPE_BACKSLASH, "backslash",
        "A quote within quotes may follow a backslash"))

static GType gst_row_empty_rows_get_type (void);

G_DEFINE_ENUM_TYPE (GstRowEmptyRows, gst_row_empty_rows,
    GST_ROW_ENUM_VALUE (GST_ROW_EMPTY_ROWS_SKIP, "skip", "Skip and count them"),
    GST_ROW_ENUM_VALUE (GST_ROW_EMPTY_ROWS_KEEP, "keep", "Read each as a row"))

static GType gst_row_line_end_get_type (void);

G_DEFINE_ENUM_TYPE (GstRowLineEnd, gst_row_line_end,
    GST_ROW_ENUM_VALUE (GST_ROW_LINE_END_LF, "lf", "A line feed"),
    GST_ROW_ENUM_VALUE (
        GST_ROW_LINE_END_CRLF, "crlf", "A carriage return and a line feed"),
    GST_ROW_ENUM_VALUE (GST_ROW_LINE_END_CR, "cr", "A carriage return"))

static GType gst_row_merged_cells_get_type (void);

G_DEFINE_ENUM_TYPE (GstRowMergedCells, gst_row_merged_cells,
    GST_ROW_ENUM_VALUE (
        GST_ROW_MERGED_CELLS_FIRST, "first", "Only the first has the value"),
    GST_ROW_ENUM_VALUE (GST_ROW_MERGED_CELLS_FILL, "fill", "Each has the value"))

static GType gst_row_uncomputed_formulas_get_type (void);

G_DEFINE_ENUM_TYPE (GstRowUncomputedFormulas, gst_row_uncomputed_formulas,
    GST_ROW_ENUM_VALUE (
        GST_ROW_UNCOMPUTED_FORMULAS_ERROR, "error", "Such a value is an error"),
    GST_ROW_ENUM_VALUE (GST_ROW_UNCOMPUTED_FORMULAS_SAVED, "saved", "Read it as it is"))

#define DIALECT_OPTION \
  GST_ROW_OPTION_ENUM ("dialect", GstRowCsvOptions, dialect, gst_row_dialect_get_type, \
      GST_ROW_DIALECT_CSV, \
      "Quotes as in CSV, or the tabs and backslashes of PostgreSQL's COPY")

const GstRowOption gst_row_decoder_options[] = {
  GST_ROW_OPTION_STRING ("encoding", GstRowDecoderOptions, encoding, NULL,
      "Character encoding; unset: UTF-8, or what a byte order mark declares"),
  GST_ROW_OPTION_STRING ("max-row-size", GstRowDecoderOptions, max_row_size,
      GST_ROW_DEFAULT_MAX_ROW_SIZE, "Size past which a row is an error, up to 256M"),
  GST_ROW_OPTION_ENUM ("bad-rows", GstRowDecoderOptions, bad_rows,
      gst_row_bad_rows_get_type, GST_ROW_BAD_ROWS_ERROR,
      "What to do with a row of CSV or JSON Lines that cannot be read"),
  { NULL },
};

const GstRowOption gst_row_encoder_options[] = {
  GST_ROW_OPTION_INT64 ("batch-size", GstRowEncoderOptions, batch_size,
      GST_ROW_BULK_DEMAND, "Rows to ask upstream for at a time"),
  { NULL },
};

const GstRowOption gst_row_output_encoding_options[] = {
  GST_ROW_OPTION_STRING ("encoding", GstRowEncoderOptions, encoding, NULL,
      "Character encoding; unset: UTF-8"),
  GST_ROW_OPTION_BOOLEAN ("bom", GstRowEncoderOptions, bom, FALSE,
      "Start CSV with a byte order mark, by which Excel knows UTF-8"),
  { NULL },
};

const GstRowOption gst_row_late_column_options[] = {
  GST_ROW_OPTION_ENUM ("late-columns", GstRowEncoderOptions, late_columns,
      gst_row_late_columns_get_type, GST_ROW_LATE_COLUMNS_ERROR,
      "Whether a column that appears after the header is an error, or rows wait on disk"),
  GST_ROW_OPTION_STRING ("temp-dir", GstRowEncoderOptions, temp_dir, NULL,
      "Folder for rows that wait; unset: $TMPDIR, else /var/tmp"),
  { NULL },
};

const GstRowOption gst_row_csv_reading_options[] = {
  DIALECT_OPTION,
  GST_ROW_OPTION_STRING ("delimiter", GstRowCsvOptions, delimiter, NULL,
      "A character, or \"tab\"; unset: found from the file"),
  GST_ROW_OPTION_BOOLEAN ("header", GstRowCsvOptions, header, TRUE,
      "Whether the first row names the columns"),
  GST_ROW_OPTION_STRING ("columns", GstRowCsvOptions, columns, NULL,
      "Names for the columns, comma-separated, in place of the header's"),
  GST_ROW_OPTION_STRING (
      "null-text", GstRowCsvOptions, null_text, NULL, "Unquoted text that reads as null"),
  GST_ROW_OPTION_INT64 ("skip-lines", GstRowCsvOptions, skip_lines,
      GST_ROW_SKIP_LINES_AUTO, "Lines above the header; -1: skip plain titles"),
  GST_ROW_OPTION_ENUM ("quote", GstRowCsvOptions, quote, gst_row_quote_get_type,
      GST_ROW_QUOTE_DOUBLE, "Whether double quotes enclose cells, or are plain text"),
  GST_ROW_OPTION_ENUM ("escape", GstRowCsvOptions, escape, gst_row_escape_get_type,
      GST_ROW_ESCAPE_DOUBLE,
      "Whether a quote within quotes is doubled, or may follow a backslash"),
  GST_ROW_OPTION_ENUM ("empty-rows", GstRowCsvOptions, empty_rows,
      gst_row_empty_rows_get_type, GST_ROW_EMPTY_ROWS_SKIP,
      "What to do with blank lines and rows of only delimiters"),
  { NULL },
};

GstRowCsvOptions
gst_row_csv_options_settle (const GstRowCsvOptions *options, GstRowElement *element)
{
  GstRowCsvOptions settled = *options;

  settled.is_quote_set = gst_row_element_was_set (element, "quote") ||
      options->escape == GST_ROW_ESCAPE_BACKSLASH;
  settled.is_empty_rows_set = gst_row_element_was_set (element, "empty-rows");
  return settled;
}

const GstRowOption gst_row_csv_writing_options[] = {
  DIALECT_OPTION,
  GST_ROW_OPTION_STRING ("delimiter", GstRowCsvOptions, delimiter, NULL,
      "A character, or \"tab\"; unset: a comma"),
  GST_ROW_OPTION_BOOLEAN ("header", GstRowCsvOptions, header, TRUE,
      "Whether to start with the columns' names"),
  GST_ROW_OPTION_STRING ("columns", GstRowCsvOptions, columns, NULL,
      "The columns to write, comma-separated; unset: all"),
  GST_ROW_OPTION_STRING ("null-text", GstRowCsvOptions, null_text, NULL,
      "Text to write for null; unset: nothing"),
  GST_ROW_OPTION_BOOLEAN ("escape-formulas", GstRowCsvOptions, escape_formulas, FALSE,
      "Put an apostrophe before cells that a spreadsheet would take for formulas"),
  GST_ROW_OPTION_ENUM ("line-end", GstRowCsvOptions, line_end, gst_row_line_end_get_type,
      GST_ROW_LINE_END_LF, "What ends a line of CSV"),
  { NULL },
};

GstRowCsvOptions
gst_row_csv_writing_options_settle (
    const GstRowCsvOptions *options, GstRowElement *element)
{
  GstRowCsvOptions settled = *options;

  settled.is_escape_formulas_set = gst_row_element_was_set (element, "escape-formulas");
  return settled;
}

const GstRowOption gst_row_sheet_reading_options[] = {
  GST_ROW_OPTION_ENUM ("merged-cells", GstRowSheetOptions, merged_cells,
      gst_row_merged_cells_get_type, GST_ROW_MERGED_CELLS_FIRST,
      "Which cells of a merged range in a workbook have its value"),
  GST_ROW_OPTION_ENUM ("uncomputed-formulas", GstRowSheetOptions, uncomputed_formulas,
      gst_row_uncomputed_formulas_get_type, GST_ROW_UNCOMPUTED_FORMULAS_ERROR,
      "What to do with a formula's saved value that may be a stand-in 0 or out of date"),
  { NULL },
};

const GstRowOption gst_row_jsonl_reading_options[] = {
  GST_ROW_OPTION_STRING ("columns", GstRowJsonlOptions, columns, NULL,
      "The first columns, comma-separated; other fields follow as they appear"),
  GST_ROW_OPTION_STRING ("member", GstRowJsonlOptions, member, NULL,
      "The path of the list that holds the rows, as in data.items"),
  { NULL },
};
