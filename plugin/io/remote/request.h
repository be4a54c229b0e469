/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One GET. libcurl runs only while its caller waits, so a response that nobody reads
 * holds the server back, and cannot time out. Connections are kept for later requests. */
#pragma once

#include <gio/gio.h>

#include "io/remote/address.h"
#include "io/remote/curl-library.h"

typedef struct {
  GString *body; /* what has arrived, of which the first n_taken bytes are used up */
  gsize n_taken;
  gboolean has_ended;
  CURLcode outcome; /* CURLE_OPERATION_TIMEDOUT if the server was silent for too long */

  /*< private >*/
  const GstRowCurlLibrary *curl;
  CURLM *multi;
  CURL *easy;
  struct curl_slist *headers;
  gint64 timeout;
  char detail[CURL_ERROR_SIZE];
} GstRowRequest;

/* @url is the address's own, or one that it redirects to. @range is as in "0-99", or
 * NULL. It follows no redirect. */
GstRowRequest *gst_row_request_new (
    const GstRowAddress *address, const char *url, const char *range, GError **error);
void gst_row_request_free (GstRowRequest *self);

/* Waits until @size bytes are there to take, or it has ended. Fails only if it is
 * cancelled. */
gboolean gst_row_request_wait (
    GstRowRequest *self, gsize size, GCancellable *cancellable, GError **error);

/* These are known after the first wait. The status is 0 if no response came, and the
 * texts may be NULL. A header lives until the next call. */
long gst_row_request_get_status (const GstRowRequest *self);
const char *gst_row_request_get_header (const GstRowRequest *self, const char *name);
const char *gst_row_request_get_redirect (const GstRowRequest *self);
gint64 gst_row_request_get_retry_seconds (const GstRowRequest *self);

/* libcurl's words for the outcome. */
const char *gst_row_request_describe (const GstRowRequest *self);
