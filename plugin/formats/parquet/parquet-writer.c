/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/parquet/parquet-writer.h"

GstRowOutput *
gst_row_parquet_write (
    GstRowStream *rows, const GstRowWriteOptions *options, GError **error)
{
  gst_row_stream_free (rows);
  gst_row_set_error (error, FORMAT, "this build has no parquet writer.");
  return NULL;
}
