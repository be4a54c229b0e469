/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A DuckDB in memory that reads or writes one file. It loads no extension, and so cannot
 * reach a network. It starts no thread: with several, DuckDB holds any number of rows to
 * keep their order. */
#pragma once

#include "io/duckdb-library.h"

typedef struct {
  const GstRowDuckdbLibrary *duck;
  DuckConnection *connection;
  DuckResult result; /* of the last statement */

  /*< private >*/
  DuckDatabase *database;
  const char *input;
} GstRowParquetSession;

/* @input names the file that is read, or is NULL for writing. Clear @self also after a
 * failure. */
gboolean gst_row_parquet_session_open (
    GstRowParquetSession *self, const char *input, GError **error);
void gst_row_parquet_session_clear (GstRowParquetSession *self);

/* Starts a statement, whose rows are made as they are fetched. */
gboolean gst_row_parquet_session_run (
    GstRowParquetSession *self, const char *sql, GError **error);

/* NULL at the end, or on a failure. @error must not be NULL. */
DuckChunk *gst_row_parquet_session_fetch (GstRowParquetSession *self, GError **error);

/* The rows of a query whose columns are text, each as a GStrv with "" for null. */
GPtrArray *gst_row_parquet_session_list (
    GstRowParquetSession *self, const char *sql, GError **error);

/* An SQL string with a path for @fd. Unlike the file's own path, it is no glob, and has
 * no folder such as year=2025, which would add a column. */
char *gst_row_parquet_quote_path (int fd);
