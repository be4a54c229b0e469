/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The words for requests that failed. Nothing of a response's body is repeated but S3's
 * code and region, since a server may echo the request. All return FALSE. */
#pragma once

#include "io/remote/request.h"

/* @request ended without a usable response, or in the middle of its body. */
gboolean gst_row_fail_on_transfer (
    const GstRowAddress *address, const GstRowRequest *request, GError **error);

/* The server answered with another status than the file's. */
gboolean gst_row_fail_on_status (
    const GstRowAddress *address, const GstRowRequest *request, GError **error);

gboolean gst_row_fail_on_change (const GstRowAddress *address, GError **error);
