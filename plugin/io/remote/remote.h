/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Files on a web server or in S3. libcurl is opened only when one is read. */
#pragma once

#include "base/byte-stream.h"
#include "base/url.h"

/* The bytes at @url, which has no #member. The first read makes the first request, and
 * only then are file_size and read_at set. The reader's name has no secret. */
GstRowReader *gst_row_remote_reader_new (const char *url, GError **error);

/* For a file that is opened more than once. The first read stores the file's version in
 * *@version if that is NULL, and else fails if it differs. It also sets *@size, if that
 * is 0. Does nothing to a reader that is not remote. */
void gst_row_remote_reader_tie (GstRowReader *reader, char **version, guint64 *size);

/* If the server marks the end only by hanging up, a last line without its end is then an
 * error. Does nothing to a reader that is not remote. */
void gst_row_remote_reader_expect_lines (GstRowReader *reader);

/* @url is s3://bucket/key. Returns FALSE to end the listing, with or without @error. */
typedef gboolean (*GstRowS3Visit) (
    const char *url, guint64 size, gpointer data, GError **error);

/* Visits each object whose URL starts with @prefix, at any depth, in the byte order of
 * the keys. It holds one page of the listing at a time. The empty objects that stand for
 * folders, whose keys end in a slash, are left out. Finding nothing is no error. */
gboolean gst_row_s3_list (const char *prefix, GstRowS3Visit visit, gpointer data,
    GCancellable *cancellable, GError **error);
