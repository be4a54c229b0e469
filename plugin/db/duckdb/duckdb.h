/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "db/backend.h"

extern const GstRowDbDialect gst_row_duckdb_dialect;

/* SQL for the text @cell as a value of one of the load's columns. It fails the statement
 * where the column's type would change the value. */
char *gst_row_duckdb_cast (
    const GstRowDbLoad *load, const char *cell, const GstRowColumn *column);

/* A test for the rows of information_schema that are about @table. */
char *gst_row_duckdb_match_table (const GstRowDbTable *table);

/* duckdb-lock.c: one thread at a time may acquire or release. */

typedef struct _GstRowDuckdbLock GstRowDuckdbLock;

/* For a file that DuckDB has opened. NULL if there is none. */
GstRowDuckdbLock *gst_row_duckdb_lock_acquire (const char *path, gboolean writes);
void gst_row_duckdb_lock_release (GstRowDuckdbLock *self);

/* Whether the file was deleted or replaced, or is that of the parent process. */
gboolean gst_row_duckdb_lock_is_stale (const GstRowDuckdbLock *self);

/* duckdb-replace.c */

char *gst_row_duckdb_list_dependents (
    GstRowDbLoad *load, GCancellable *cancellable, GError **error);
gboolean gst_row_duckdb_empty_kept_table (
    GstRowDbLoad *load, GCancellable *cancellable, GError **error);

/* duckdb-upsert.c */

extern const GstRowDbUpserter gst_row_duckdb_upserter;

/* Before an upsert's transaction, and after any load's. */
gboolean gst_row_duckdb_await_turn (
    GstRowDbLoad *load, GCancellable *cancellable, GError **error);
void gst_row_duckdb_end_turn (GstRowDbLoad *load);

/* duckdb-decimals.c */

#define GST_ROW_DUCKDB_DECIMAL_COMMENT "'rowjoin:decimal'"

gboolean gst_row_duckdb_is_varchar (const GstRowColumn *column);

/* Comments on the columns of a new table that hold decimals as text. */
gboolean gst_row_duckdb_note_decimals (
    GstRowDbLoad *load, GCancellable *cancellable, GError **error);

/* Gives those columns of @table their type back. */
gboolean gst_row_duckdb_find_decimals (GstRowDb *db, const GstRowDbTable *table,
    GstRowSchema *schema, GCancellable *cancellable, GError **error);

/* The type of a column for which DESCRIBE gives @name. */
GstRowColumnType gst_row_duckdb_find_type (const char *name);
