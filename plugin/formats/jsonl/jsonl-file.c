/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/jsonl/jsonl-file.h"

#include "formats/jsonl/jsonl.h"

GstRowStream *
gst_row_jsonl_read (GstRowReader *bytes, const GstRowReadOptions *options, GError **error)
{
  return gst_row_decoder_new (bytes,
      gst_row_jsonl_parser_new (&(GstRowJsonlOptions){ options->csv.columns }, error),
      &options->decoder, error);
}

GstRowOutput *
gst_row_jsonl_write (
    GstRowStream *rows, const GstRowWriteOptions *options, GError **error)
{
  GstRowEncoderOptions encoder = options->encoder;

  if (options->csv.columns != NULL) {
    gst_row_set_error (error, SETTINGS,
        "{columns} does not apply when writing JSON Lines.\n"
        "Leave it out.[ Pick the columns with {select}, in a join.]");
    gst_row_stream_free (rows);
    return NULL;
  }
  /* JSON Lines has no header, so a late column is harmless and nothing is spooled. */
  encoder.late_columns = GST_ROW_LATE_COLUMNS_ERROR;
  encoder.bom = FALSE;
  return gst_row_encode (rows, gst_row_jsonl_formatter_new (), &encoder, error);
}
