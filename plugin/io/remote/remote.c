/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "io/remote/remote.h"

#include "base/error.h"

GstRowReader *
gst_row_remote_reader_new (const char *url, GError **error)
{
  gst_row_set_error (error, IO, "URLs cannot be read yet.");
  return NULL;
}

gboolean
gst_row_s3_list (const char *prefix, GstRowS3Visit visit, gpointer data,
    GCancellable *cancellable, GError **error)
{
  return gst_row_fail (error, IO, "S3 cannot be listed yet.");
}
