/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/xlsx/xlsx-writer.h"

GstRowOutput *
gst_row_xlsx_write (GstRowStream *rows, const GstRowWriteOptions *options, GError **error)
{
  gst_row_stream_free (rows);
  gst_row_set_error (error, FORMAT, "this build has no xlsx writer.");
  return NULL;
}
