/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Recognising, splitting and redacting the URLs of files, without any network library. */
#pragma once

#include <glib.h>

/* Whether @text starts with @scheme, in any letter case. */
gboolean gst_row_has_scheme (const char *text, const char *scheme);

/* Whether @text starts with http://, https:// or s3://. One whose slashes were normalised
 * like a path's counts too, or it would appear in messages with its secrets. */
gboolean gst_row_is_url (const char *text);

/* Only these can be prefixes and globs. Their keys are literal, without %-escapes. */
gboolean gst_row_is_s3_url (const char *text);

/* Where the parts start. Each ends where the next starts, and may be empty. */
typedef struct {
  const char *login; /* with its @ */
  const char *host;  /* with the port */
  const char *path;
  const char *query;  /* with its ? */
  const char *member; /* with its # */
} GstRowUrlParts;

GstRowUrlParts gst_row_url_split (const char *url);

/* The "#" before the member, or NULL. An S3 key may have the character itself, so there
 * it counts only after a suffix, as in book.xlsx#Sheet. */
const char *gst_row_url_find_member (const char *url);

/* Fails if it is unclear which host or key is meant. */
gboolean gst_row_url_check (const char *url, GError **error);

/* @url without its user, password and query, but with its #member. Any other text comes
 * back as it is. */
char *gst_row_url_redact (const char *url);

/* The same for each URL in a comma-separated list. */
char *gst_row_url_redact_list (const char *list);
