/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/csv/csv-file.h"

#include "io/encoding.h"

GstRowStream *
gst_row_csv_read (GstRowReader *bytes, const GstRowReadOptions *options, GError **error)
{
  return gst_row_decoder_new (bytes,
      gst_row_csv_parser_new (&options->csv, options->warnings, error), &options->decoder,
      error);
}

GstRowOutput *
gst_row_csv_write (GstRowStream *rows, const GstRowWriteOptions *options, GError **error)
{
  GstRowCsvOptions csv = options->csv;

  /* A byte order mark is there for Excel, which runs formulas. */
  csv.refuses_formulas = !csv.is_escape_formulas_set &&
      gst_row_encoding_writes_mark (options->encoder.encoding, options->encoder.bom);
  return gst_row_encode (
      rows, gst_row_csv_formatter_new (&csv, error), &options->encoder, error);
}

GstRowStream *
gst_row_tsv_read (GstRowReader *bytes, const GstRowReadOptions *options, GError **error)
{
  GstRowReadOptions tabbed = *options;

  /* A .tsv name only suggests tabs: the header may show another delimiter. */
  tabbed.csv.expects_tabs = options->is_guessed && options->csv.header;
  if (tabbed.csv.delimiter == NULL && !tabbed.csv.expects_tabs)
    tabbed.csv.delimiter = "tab";
  return gst_row_csv_read (bytes, &tabbed, error);
}

GstRowOutput *
gst_row_tsv_write (GstRowStream *rows, const GstRowWriteOptions *options, GError **error)
{
  GstRowWriteOptions tabbed = *options;

  if (tabbed.csv.delimiter == NULL)
    tabbed.csv.delimiter = "tab";
  return gst_row_csv_write (rows, &tabbed, error);
}
