/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Recognising the files of SQLite and DuckDB, which are read and written by a URI. */
#pragma once

#include "io/peeker.h"

/* The URI of the database in the local file at @path, or NULL if it holds none. */
char *gst_row_database_file_find_uri (const char *path);

/* These fail on a database, and tell its URI. For an output the name is enough, unless
 * the user @gives_format. */
gboolean gst_row_database_file_refuse_input (
    GstRowPeeker *input, const char *path, GCancellable *cancellable, GError **error);
gboolean gst_row_database_file_refuse_output (
    const char *location, gboolean gives_format, GError **error);
