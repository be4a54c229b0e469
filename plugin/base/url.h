/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Recognising, splitting and redacting the URLs of files, without any network library. */
#pragma once

#include <glib.h>

/* Whether @text starts with http://, https:// or s3://. */
gboolean gst_row_is_url (const char *text);

/* Only these can be prefixes and globs. Their keys are literal, without %-escapes. */
gboolean gst_row_is_s3_url (const char *text);

/* The "#" before the member, or NULL. An S3 key may have the character itself, so there
 * it counts only after a suffix, as in book.xlsx#Sheet. */
const char *gst_row_url_find_member (const char *url);

/* @url without its user, password and query, but with its #member. Any other text comes
 * back as it is. */
char *gst_row_url_redact (const char *url);
