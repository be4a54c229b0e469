/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/xlsx/xlsx-reader.h"

GstRowStream *
gst_row_xlsx_read (GstRowReader *bytes, const GstRowReadOptions *options, GError **error)
{
  gst_row_reader_free (bytes);
  gst_row_set_error (error, FORMAT, "this build has no xlsx reader.");
  return NULL;
}
