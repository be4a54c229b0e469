/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Recognising, splitting and redacting database URIs, without any database library. */
#pragma once

#include <glib.h>

/* Starts the native types of SQLite's columns too. */
#define GST_ROW_SQLITE_PREFIX "sqlite:"

/* Whether @text is a URI, of a known database or not, rather than a file's name or URL.
 */
gboolean gst_row_is_database_uri (const char *text);

/* Whether @text is the URI of a database that is a local file. */
gboolean gst_row_is_database_file_uri (const char *text);

/* Splits `URI#table` and returns the URI. *@table is what follows the #, or NULL. */
char *gst_row_database_uri_split (const char *text, char **table);

/* @text without its passwords and tokens, for showing. It may be malformed, and may have
 * a #table. */
char *gst_row_database_uri_redact (const char *text);

/* @location for showing, be it a database's URI, a URL or a path. */
char *gst_row_redact_location (const char *location);

/* Returns @uri without its password. *@password is the decoded password, or NULL. Fails
 * if it is unclear where the password ends. */
char *gst_row_database_uri_take_password (
    const char *uri, char **password, GError **error);
