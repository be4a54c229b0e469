/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a URL and the environment say about where to send requests, and as whom. */
#pragma once

#include <glib.h>

#define GST_ROW_TIMEOUT_VARIABLE "GST_ROW_NETWORK_TIMEOUT"

typedef struct {
  char *name;     /* for messages */
  char *url;      /* of HTTP or HTTPS, without a login */
  char *user;     /* or S3's access key; NULL for anonymous requests */
  char *password; /* or S3's secret key */
  char *token;    /* of an S3 session, or NULL */
  char *region;   /* NULL unless it is in S3 */
  gint64 timeout; /* the microseconds for which the server may be silent */
} GstRowAddress;

/* Of the file at @url. */
GstRowAddress *gst_row_address_new (const char *url, GError **error);

/* Of a page of the listing of s3://bucket/prefix. @page is NULL for the first, and else
 * the token that the page before it gave. */
GstRowAddress *gst_row_address_new_for_listing (
    const char *prefix, const char *page, GError **error);

void gst_row_address_free (GstRowAddress *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowAddress, gst_row_address_free)

/* Whether @url has the address's scheme, host and port, and so may be sent its login. */
gboolean gst_row_address_has_origin_of (const GstRowAddress *self, const char *url);
