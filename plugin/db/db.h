/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A connection to a database, whichever it is.
 *
 * One thread uses a connection at a time, and it does one thing at a time: while a stream
 * is neither at its end nor closed, or a load is under way, only the functions that build
 * SQL may be called. After a cancelled call or a stream that was closed early, it is good
 * for nothing more. Sessions run in UTC. Errors start with the URI, without its password.
 */
#pragma once

#include "row/blanks.h"
#include "row/keyer.h"
#include "stream/stream.h"

typedef struct _GstRowDb GstRowDb;

typedef enum {
  GST_ROW_DB_POSTGRESQL,
  GST_ROW_DB_DUCKDB,
  GST_ROW_DB_CLICKHOUSE,
  GST_ROW_DB_SQLITE,
} GstRowDbKind;

GstRowDb *gst_row_db_connect (const char *uri, GCancellable *cancellable, GError **error);
/* The same, but it fails if the database is a file that is missing. */
GstRowDb *gst_row_db_connect_existing (
    const char *uri, GCancellable *cancellable, GError **error);
/* The same, and other processes can read a DuckDB file meanwhile. This one cannot write
 * it, unless it had it open for that before. */
GstRowDb *gst_row_db_connect_read_only (
    const char *uri, GCancellable *cancellable, GError **error);
GstRowDb *gst_row_db_ref (GstRowDb *self);
void gst_row_db_unref (GstRowDb *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowDb, gst_row_db_unref)

/* Names and values */

typedef struct {
  char *schema; /* on ClickHouse, the database; NULL for the connection's own */
  char *name;
} GstRowDbTable;

/* Reads `name` or `schema.name`. Backticks quote an odd name. */
GstRowDbTable *gst_row_db_table_parse (const char *text, GError **error);
void gst_row_db_table_free (GstRowDbTable *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowDbTable, gst_row_db_table_free)

char *gst_row_db_quote_name (const GstRowDb *self, const char *name);
char *gst_row_db_quote_table (const GstRowDb *self, const GstRowDbTable *table);
char *gst_row_db_quote_text (const GstRowDb *self, const char *text);

/* SQL for the text of the cells that @value gives, which is SQL of @column's type. */
char *gst_row_db_spell (
    const GstRowDb *self, const char *value, const GstRowColumn *column);

/* SQL whose order and equality are those of a GstRowKeyer's key of @value, and that is
 * null where that key is. It follows trim, ignore_case and empty_keys of @options. A
 * value that the server cannot compare exactly fails the statement.
 *
 * Keys of two columns can be compared with each other, except number keys of columns of
 * different types: make those from gst_row_db_spell(), with a column of type text. */
char *gst_row_db_key (const GstRowDb *self, const char *value, const GstRowColumn *column,
    GstRowKeyType type, const GstRowKeyOptions *options);

/* Statements */

/* Runs one statement, and drops its rows if it has any. */
gboolean gst_row_db_execute (
    GstRowDb *self, const char *sql, GCancellable *cancellable, GError **error);

/* Views count as tables. */
gboolean gst_row_db_has_table (GstRowDb *self, const GstRowDbTable *table,
    gboolean *exists, GCancellable *cancellable, GError **error);

gboolean gst_row_db_has_rows (GstRowDb *self, const GstRowDbTable *table,
    gboolean *has_rows, GCancellable *cancellable, GError **error);

/* Whether @column of @from, which is SQL, has a cell that is LIKE one of @patterns and
 * none of @exceptions. Those may be NULL. Null counts as empty. */
gboolean gst_row_db_find_cell (GstRowDb *self, const char *from,
    const GstRowColumn *column, const char *const *patterns,
    const char *const *exceptions, gboolean *exists, GCancellable *cancellable,
    GError **error);

/* Whether the times in @column are ZONED, ZONELESS or both. A type says so; text is
 * searched, in the spellings that gst_row_db_key() takes. */
gboolean gst_row_db_find_time_forms (GstRowDb *self, const char *from,
    const GstRowColumn *column, guint *forms, GCancellable *cancellable, GError **error);

/* Whether @zone is the one in which a session reads times that name none. */
gboolean gst_row_db_is_own_zone (GTimeZone *zone);

/* Reading */

typedef struct {
  const GstRowDbTable *table; /* or NULL, and then */
  const char *query;

  /* Optional: the columns to sort by, in the order that mergejoin needs. */
  const char *const *order_by;
  const GstRowKeyOptions *keys;

  const gint64 *limit;     /* or NULL for all rows */
  gboolean needs_no_types; /* so they are not worth a look at the rows */

  /* Optional: columns that are to come as JSON, if they are the database's own arrays or
   * structs. */
  const char *const *as_json;
} GstRowDbSource;

/* The columns, each with a type and mostly a native type. Reads no rows. */
GstRowSchema *gst_row_db_describe (GstRowDb *self, const GstRowDbSource *source,
    GCancellable *cancellable, GError **error);

/* Starts the query. The stream holds a reference to @self, takes rows from the server as
 * they are asked for, and cancels the query if it is closed or freed before its end. */
GstRowStream *gst_row_db_read (GstRowDb *self, const GstRowDbSource *source,
    GCancellable *cancellable, GError **error);

/* Loading */

typedef enum {
  GST_ROW_IF_EXISTS_FAIL,
  GST_ROW_IF_EXISTS_APPEND,
  GST_ROW_IF_EXISTS_REPLACE,
  GST_ROW_IF_EXISTS_UPSERT,
} GstRowIfExists;

typedef struct {
  GstRowIfExists if_exists;
  char *key; /* of an upsert: names, or NULL for the primary key */
  GstRowBlanks blanks;
  GstRowWarnings warnings;
  /* Loads of one run into one SQLite file share a transaction: prepare them all before
   * any commits. May be NULL. */
  gconstpointer run;
} GstRowDbLoadOptions;

typedef struct _GstRowDbLoad GstRowDbLoad;

/* The table stays as it is until the commit. The load holds a reference to @db. */
GstRowDbLoad *gst_row_db_load_begin (GstRowDb *db, const GstRowDbTable *table,
    const GstRowDbLoadOptions *options, GCancellable *cancellable, GError **error);

/* Before the first batch: how to read numbers, and times without a zone. */
gboolean gst_row_db_load_set_notation (
    GstRowDbLoad *self, GstRowNotation notation, GError **error);

/* Takes flat batches and others. Later ones may have more columns. */
gboolean gst_row_db_load_write (
    GstRowDbLoad *self, GstRowBatch *batch, GCancellable *cancellable, GError **error);

/* After the last batch: does all that is slow or can be refused, short of the commit. */
gboolean gst_row_db_load_finish (
    GstRowDbLoad *self, GCancellable *cancellable, GError **error);

/* After that, if the table is a new one: puts @mark in its comment, for db/registry.h. */
gboolean gst_row_db_load_mark (
    GstRowDbLoad *self, const char *mark, GCancellable *cancellable, GError **error);

/* Of the rows that it has taken, with their traits. */
GstRowSchema *gst_row_db_load_get_columns (const GstRowDbLoad *self);

GstRowDb *gst_row_db_load_get_db (const GstRowDbLoad *self);
guint64 gst_row_db_load_count_rows (const GstRowDbLoad *self);

/* After gst_row_db_load_prepare(): the table's rows that an upsert has updated and added.
 */
void gst_row_db_load_count_changes (
    const GstRowDbLoad *self, guint64 *n_updated, guint64 *n_added);

/* Whether the commit would drop a table that exists, or its rows. */
gboolean gst_row_db_load_replaces (const GstRowDbLoad *self);

/* Whether the next function has more to do than gst_row_db_load_finish() has. */
gboolean gst_row_db_load_needs_preparing (const GstRowDbLoad *self);

/* Finishes the load, and does what has to wait until the run has read all its inputs. */
gboolean gst_row_db_load_prepare (
    GstRowDbLoad *self, GCancellable *cancellable, GError **error);

/* Prepares the load if that was not done, and changes the table. */
gboolean gst_row_db_load_commit (
    GstRowDbLoad *self, GCancellable *cancellable, GError **error);

/* Aborts the load unless it was committed. */
void gst_row_db_load_free (GstRowDbLoad *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowDbLoad, gst_row_db_load_free)
