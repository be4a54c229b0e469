/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* SQLite, within the process. It compares, sorts and prints values by rules of its own,
 * so it is only asked for the values themselves.
 *
 * A cell's spelling tells its storage class. A number is JSON, and text is TEXT. A blob
 * or an infinity is text too, but JSON_ESCAPED unless its column's type says what it is.
 */
#pragma once

#include <sqlite3.h>

#include "db/backend.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC (sqlite3_stmt, sqlite3_finalize)

typedef struct _GstRowSqliteConnection GstRowSqliteConnection;
typedef struct _GstRowSqliteWriter GstRowSqliteWriter;
typedef struct _GstRowSqliteBinder GstRowSqliteBinder;

typedef struct {
  GstRowDb parent;
  char *path;                         /* absolute */
  GstRowSqliteConnection *connection; /* during a load, the writer's */
  GstRowSqliteWriter *writer;         /* during a load */
  GstRowSqliteBinder *binder;
  sqlite3_stmt *insert;
} GstRowSqlite;

/* sqlite-connection.c */

/* Without a @path the database is empty and private. */
GstRowSqliteConnection *gst_row_sqlite_connect (
    const GstRowDb *db, const char *path, gboolean writes, GError **error);
void gst_row_sqlite_disconnect (GstRowSqliteConnection *self);

/* The handle, whose calls from now on end when @cancellable is cancelled. */
sqlite3 *gst_row_sqlite_use (GstRowSqlite *self, GCancellable *cancellable);

/* Sets the error of the handle's last call. Returns FALSE. */
gboolean gst_row_sqlite_fail (GstRowSqlite *self, GError **error);

/* Fails if the file was read without locks, and has changed meanwhile. */
gboolean gst_row_sqlite_check_unchanged (GstRowSqlite *self, GError **error);

/* sqlite-claim.c */

/* Before the file is opened. Fails if another copy of SQLite in this process uses it. */
gboolean gst_row_sqlite_claim (GstRowSqlite *self, GError **error);
void gst_row_sqlite_unclaim (GstRowSqlite *self);

/* sqlite.c */

/* @sql is one statement. */
sqlite3_stmt *gst_row_sqlite_prepare (
    GstRowSqlite *self, const char *sql, GCancellable *cancellable, GError **error);

/* The first cell of @sql, in which ?1 is the name of @table, or "". */
char *gst_row_sqlite_ask_about (GstRowSqlite *self, const GstRowDbTable *table,
    const char *sql, GCancellable *cancellable, GError **error);

/* sqlite-columns.c */

/* What a column converts its values to, where it can. */
typedef enum {
  GST_ROW_AFFINITY_NONE,
  GST_ROW_AFFINITY_TEXT,
  GST_ROW_AFFINITY_INTEGER,
  GST_ROW_AFFINITY_REAL,
  GST_ROW_AFFINITY_NUMERIC,
} GstRowAffinity;

/* The declared type that @column is created with, and the affinity of that. */
char *gst_row_sqlite_name_type (const GstRowColumn *column);
GstRowAffinity gst_row_sqlite_get_affinity (const GstRowColumn *column);

/* The columns of @statement, which reads @source, whose rows are also in @from. With
 * @is_for_reading, a column has the type that all its cells have. Otherwise it has the
 * type that it expects. */
GstRowSchema *gst_row_sqlite_describe (GstRowSqlite *self, const GstRowDbSource *source,
    const char *from, sqlite3_stmt *statement, gboolean is_for_reading,
    GCancellable *cancellable, GError **error);

/* sqlite-query.c */

/* Fails unless @query is one SELECT. @from is @query in brackets. */
sqlite3_stmt *gst_row_sqlite_query_prepare (GstRowSqlite *self, const char *query,
    const char *from, GCancellable *cancellable, GError **error);

/* Puts the rows of @query in this table, until the transaction is rolled back. */
#define GST_ROW_SQLITE_QUERY_ROWS "temp.rowjoin_query_rows"
gboolean gst_row_sqlite_query_store (
    GstRowSqlite *self, sqlite3_stmt *query, GCancellable *cancellable, GError **error);

/* sqlite-read.c */

GstRowStream *gst_row_sqlite_read (GstRowDb *db, const GstRowDbSource *source,
    const char *from, const char *name, GCancellable *cancellable, GError **error);

/* sqlite-bind.c */

GstRowSqliteBinder *gst_row_sqlite_binder_new (const GstRowDbLoad *load);
void gst_row_sqlite_binder_free (GstRowSqliteBinder *self);

/* Before the rows of a batch that has @schema. */
void gst_row_sqlite_binder_follow (GstRowSqliteBinder *self, GstRowSchema *schema);

/* Fails on a value that its column's affinity would change. */
gboolean gst_row_sqlite_bind_row (GstRowSqliteBinder *self, sqlite3_stmt *insert,
    const GstRowBatch *batch, guint row, GError **error);

/* sqlite-writer.c */

/* Puts the writer's connection in place of the load's own, until it leaves. */
gboolean gst_row_sqlite_writer_join (GstRowDbLoad *load, GError **error);
void gst_row_sqlite_writer_leave (GstRowDbLoad *load);

/* Held for any use of the connection. */
GMutex *gst_row_sqlite_writer_get_lock (GstRowDbLoad *load);

/* Locks the file, unless another load has. Returns its name as a schema. */
const char *gst_row_sqlite_writer_begin_locked (
    GstRowDbLoad *load, GCancellable *cancellable, GError **error);

/* Commits all the loads, unless another has. */
gboolean gst_row_sqlite_writer_commit (
    GstRowDbLoad *load, GCancellable *cancellable, GError **error);

/* sqlite-load.c */

extern const GstRowDbLoader gst_row_sqlite_loader;
