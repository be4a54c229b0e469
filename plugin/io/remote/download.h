/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A run of a remote file's bytes, by as many requests as it takes: it follows redirects,
 * tries again, resumes, and sees that all responses are of one version of the file. */
#pragma once

#include "io/remote/request.h"

#define GST_ROW_NO_END G_MAXUINT64

/* The first response fills this in. From then on it is constant, so threads share it. */
typedef struct {
  GstRowAddress *address;
  char *url;     /* after redirects; NULL until the first response */
  char *version; /* NULL if the server gives no validator */
  guint64 size;  /* or GST_ROW_NO_END */
  gboolean has_ranges;
  gboolean is_labelled_html;
  gboolean is_chunked;
} GstRowRemoteFile;

void gst_row_remote_file_clear (GstRowRemoteFile *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstRowRemoteFile, gst_row_remote_file_clear)

typedef struct {
  GstRowRemoteFile *file;
  guint64 offset;    /* of the next byte */
  guint64 end;       /* or GST_ROW_NO_END */
  guint64 first_end; /* unless 0, the file's first request asks for no more than this */
  gboolean omits_range;
  gboolean may_restart; /* without a validator, a break sets the offset back to 0 */

  /*< private >*/
  GstRowRequest *request;
  guint64 position;     /* of the response's next byte; the offset at most */
  guint64 response_end; /* or GST_ROW_NO_END */
  guint n_retries;
  guint64 retried_offset; /* where those began */
  gboolean has_stalled;   /* since then */
} GstRowDownload;

/* As GstRowReader's read(). */
gssize gst_row_download_read (GstRowDownload *self, char *buffer, gsize size,
    GCancellable *cancellable, GError **error);

/* Ends its request. */
void gst_row_download_clear (GstRowDownload *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstRowDownload, gst_row_download_clear)
