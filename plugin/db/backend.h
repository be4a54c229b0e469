/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What each database implements, and what it can use. Functions that give SQL return a
 * new string, and those with a cancellable return promptly when it is cancelled. */
#pragma once

#include "base/error.h"
#include "db/load-notation.h"
#include "db/pool.h"
#include "row/native-type.h"

/* How a database writes things. A parameter called value, text or from is SQL. */
typedef struct {
  char *(*quote_name) (const char *name);
  char *(*quote_text) (const char *string);

  /* A query with a row if the table exists. */
  char *(*find_table) (const GstRowDb *db, const GstRowDbTable *table);
  /* Optional: what follows a subquery, so that its columns have the names of @schema. */
  char *(*name_columns) (const GstRowSchema *schema);
  /* The type to create @column with. */
  char *(*name_type) (const GstRowColumn *column);

  /* The rest is not needed with read_source(). */

  /* As gst_row_db_spell(). */
  char *(*spell) (const char *value, const GstRowColumn *column);
  /* Optional: a value that arrives as that text, at less cost. */
  char *(*select) (const char *value, const GstRowColumn *column);
  /* Optional: JSON for an array or a struct. NULL if @column cannot be one. */
  char *(*spell_json) (const char *value, const GstRowColumn *column);

  /* The steps of a key. Each keeps null. */
  char *(*trim) (const GstRowDb *db, const char *text, const char *spaces);
  char *(*fold) (const GstRowDb *db, const char *text); /* only for as_bytes() */
  char *(*as_bytes) (const GstRowDb *db, const char *text);
  /* NULL if the key has to be parsed from the text of @value. */
  char *(*convert) (const char *value, const GstRowColumn *column, GstRowKeyType type);
  /* Fails the statement with GST_ROW_DB_BAD_KEY on text that it cannot read exactly. */
  char *(*parse) (const char *text, GstRowKeyType type);
  /* The terms of ORDER BY for null first and NaN last. */
  char *(*order) (const char *key);
} GstRowDbDialect;

/* What upsert.c needs of a database. */
typedef struct {
  /* A query for the names of the columns. */
  char *(*list_primary_key) (const GstRowDbLoad *load);
  /* Optional: a select list on @staging, of values that the table's columns hold
   * unchanged. Without it, the staged columns are such values. */
  char *(*list_values) (
      GstRowDbLoad *load, const char *staging, GCancellable *cancellable, GError **error);
  /* Optional, if a copy of the table's @column lacks its collation: " COLLATE name". */
  char *(*write_collation) (const GstRowDbLoad *load, const char *column);
  /* Optional, before the table is compared with @changes by their columns @keys. */
  gboolean (*prepare) (GstRowDbLoad *load, const char *changes, const char *keys,
      GCancellable *cancellable, GError **error);
  /* Runs a statement that has to update or insert @n_rows. */
  gboolean (*change_rows) (GstRowDbLoad *load, const char *sql, guint64 n_rows,
      GCancellable *cancellable, GError **error);
  const char *insert_options; /* what comes before the SELECT */
  const char *truncate;       /* what comes before a table to empty it */
} GstRowDbUpserter;

/* The steps of a load, in this order. From add_columns to end_rows they are repeated
 * whenever the rows gain columns. */
typedef struct {
  /* Whether a column with has_untyped_cells is staged as text, and cast afterwards. */
  gboolean stages_text;
  const GstRowDbUpserter *upserter; /* NULL if it cannot do a whole upsert */
  /* Optional, for a table that is replaced: what a new one would lack, in words, or "".
   * If there is anything, the rows go to the table's own columns. */
  char *(*list_dependents) (
      GstRowDbLoad *load, GCancellable *cancellable, GError **error);
  gboolean (*begin) (GstRowDbLoad *load, GCancellable *cancellable, GError **error);
  gboolean (*add_columns) (
      GstRowDbLoad *load, guint first, GCancellable *cancellable, GError **error);
  gboolean (*start_rows) (GstRowDbLoad *load, GCancellable *cancellable, GError **error);
  gboolean (*put_rows) (
      GstRowDbLoad *load, GstRowBatch *batch, GCancellable *cancellable, GError **error);
  gboolean (*end_rows) (GstRowDbLoad *load, GCancellable *cancellable, GError **error);
  /* In place of the last three: takes the rows of the load's derived table, which has
   * @columns, by way of their text. */
  gboolean (*copy_rows) (GstRowDbLoad *load, const GstRowSchema *columns,
      GCancellable *cancellable, GError **error);
  /* Optional. */
  gboolean (*finish) (GstRowDbLoad *load, GCancellable *cancellable, GError **error);
  /* Optional to call. Ends the comment of the staging table in @text. */
  gboolean (*comment) (
      GstRowDbLoad *load, const char *text, GCancellable *cancellable, GError **error);
  /* Optional, once the run has read all its inputs: takes the staged rows to the table,
   * an upsert's too, short of the commit. */
  gboolean (*apply) (GstRowDbLoad *load, GCancellable *cancellable, GError **error);
  gboolean (*commit) (GstRowDbLoad *load, GCancellable *cancellable, GError **error);
  /* After any step, the commit included. */
  void (*clean_up) (GstRowDbLoad *load);
} GstRowDbLoader;

/* How a database derives a table from others: see plan.h. */
typedef struct _GstRowDbPlanner GstRowDbPlanner;

typedef struct {
  const char *uri; /* without the password */
  const char *password;
  gboolean may_create;
  gboolean is_read_only;
} GstRowDbAddress;

typedef struct {
  GstRowDbKind kind;
  gsize size;
  const GstRowDbDialect *dialect;
  const GstRowDbLoader *loader;
  const GstRowDbPlanner *planner; /* NULL if it derives no tables, and has no registry */

  gboolean (*connect) (GstRowDb *self, const GstRowDbAddress *address,
      GCancellable *cancellable, GError **error);
  /* Optional: readies it for another user, whatever the last one did. FALSE if it is
   * spoilt. */
  gboolean (*resume) (GstRowDb *self, GCancellable *cancellable);
  /* Also after a connect that failed. */
  void (*clear) (GstRowDb *self);

  gboolean (*execute) (
      GstRowDb *self, const char *sql, GCancellable *cancellable, GError **error);
  /* Adds the columns of @from, a table or a query in brackets. */
  gboolean (*describe) (GstRowDb *self, const char *from, GstRowSchema *schema,
      GCancellable *cancellable, GError **error);

  /* Optional: corrects the types in @schema, which describes @table. */
  gboolean (*refine) (GstRowDb *self, const GstRowDbTable *table, GstRowSchema *schema,
      GCancellable *cancellable, GError **error);

  /* Starts SELECT @columns @rest. */
  gboolean (*start_query) (GstRowDb *self, const char *columns, const char *rest,
      GCancellable *cancellable, GError **error);
  /* Appends rows in the form of formats/pgcopy/pgcopy.h. It appends none only at the end.
   */
  gboolean (*read_rows) (
      GstRowDb *self, GstRowBlock **out, GCancellable *cancellable, GError **error);
  /* Once for each query that was started. Cancels it if it still runs. */
  void (*stop_query) (GstRowDb *self);

  /* In place of the last five. @from is @source as SQL, and @name is for messages. The
   * rows keep to its limit, but not to its order. */
  GstRowSchema *(*describe_source) (GstRowDb *self, const GstRowDbSource *source,
      const char *from, GCancellable *cancellable, GError **error);
  GstRowStream *(*read_source) (GstRowDb *self, const GstRowDbSource *source,
      const char *from, const char *name, GCancellable *cancellable, GError **error);
} GstRowDbClass;

struct _GstRowDb {
  const GstRowDbClass *klass;
  gatomicrefcount ref_count;
  char *name; /* the URI without its password */
  char *uri;
  gboolean may_create;
  const char *in_order; /* what ends a SELECT that is to keep a table's order, or NULL */
  GstRowDbPool *pool;   /* which gets it after its last user, or NULL */
};

struct _GstRowDbLoad {
  GstRowDb *db;
  GstRowDbTable table;
  GstRowDbTable staging;  /* an unused name beside the table */
  GstRowDbTable derived;  /* another, for rows that the server makes and then copies */
  gboolean replaces;      /* a table that exists */
  GstRowSchema *old;      /* the table's columns, if it exists */
  GstRowSchema *existing; /* the same, if the rows go to those very columns */
  char *dependents;       /* why a table that is replaced is kept, in words, or NULL */
  /* Where each column of the rows goes. With has_untyped_cells, the loader has to refuse
   * a value that the type would change. */
  GstRowSchema *columns;
  GstRowDbRespeller *respeller;
  guint64 n_rows; /* that were written */
  GStrv key;      /* of an upsert, and otherwise NULL */
  GstRowBlanks blanks;
  GstRowWarnings warnings;
  gconstpointer run;
  guint64 n_updated, n_added;
  gboolean is_unordered; /* the server made the rows */
  gboolean is_taking_rows;
  gboolean is_finished;
  gboolean is_prepared;
  gboolean is_committed;
};

extern const GstRowDbClass gst_row_postgresql_class;
extern const GstRowDbClass gst_row_duckdb_class;
extern const GstRowDbClass gst_row_clickhouse_class;
extern const GstRowDbClass gst_row_sqlite_class;

extern const GstRowDbPlanner gst_row_db_standard_planner;

#define GST_ROW_DB_STAGING_PREFIX "rowjoin_staging_"

/* Starts the last part of a table's comment, which is its mark. */
#define GST_ROW_DB_MARK "rowjoin-mark:"

/* read_rows() need not go on past this many bytes. */
#define GST_ROW_DB_READ_SIZE ((gsize) 120 << 10)

#define GST_ROW_DB_CONNECT_SECONDS 10

/* db.c */

/* Each sets a DATABASE error from what the server or its client says, which is also the
 * error's value. Returns FALSE. */
gboolean gst_row_db_fail (const GstRowDb *self, const char *cause, GError **error);
gboolean gst_row_db_fail_connecting (
    const GstRowDb *self, const char *cause, const char *way_out, GError **error);

G_GNUC_PRINTF (4, 5)
gboolean gst_row_db_executef (
    GstRowDb *self, GCancellable *cancellable, GError **error, const char *format, ...);

/* read.c */

/* A small result, as a GStrv for each row. Null is "". */
GPtrArray *gst_row_db_fetch (
    GstRowDb *self, const char *query, GCancellable *cancellable, GError **error);

/* local-sort.c */

/* @rows, which it takes, in the order of @names: the first *@limit, or all if NULL. */
GstRowStream *gst_row_db_sort_locally (GstRowStream *rows, const char *const *names,
    const GstRowKeyOptions *options, const gint64 *limit, GError **error);

/* quoting.c */

/* Whether a column of the one could be created with the very type of the other. */
gboolean gst_row_db_have_one_type (
    const GstRowDb *self, const GstRowColumn *one, const GstRowColumn *other);

/* @string between @marks. Each of @doubled in it is written twice. */
char *gst_row_db_enclose (const char *string, char mark, const char *doubled);

/* @sql with each $name replaced by its value, in brackets. The names and values
 * alternate.
 */
G_GNUC_NULL_TERMINATED
char *gst_row_db_fill_in (const char *sql, ...);

/* In double quotes, as the standard has it. */
char *gst_row_db_quote_standard_name (const char *name);

/* The names of @schema, quoted by @quote, with commas between them. */
char *gst_row_db_list_names (const GstRowSchema *schema, char *(*quote) (const char *) );

/* The column's native type if it starts with @prefix, without that; otherwise NULL. */
const char *gst_row_db_get_native_type (const GstRowColumn *column, const char *prefix);

/* "DECIMAL(p,s)" if the native type is known to fit one of 38 digits, otherwise NULL. */
char *gst_row_db_name_decimal (const GstRowColumn *column);

/* key-sql.c */

/* Starts the message of the error that a dialect's parse() provokes. */
#define GST_ROW_DB_BAD_KEY "cannot compare the key "

/* Patterns of what every server reads as a GstRowKeyer does. */
#define GST_ROW_DB_DAY "^[0-9]{4}-[0-9]{2}-[0-9]{2}"
#define GST_ROW_DB_DATE GST_ROW_DB_DAY "([T ][0-9]{2}:[0-9]{2}[-+:.0-9Z]*)?$"
#define GST_ROW_DB_TIMESTAMP \
  GST_ROW_DB_DAY "([T ][0-9]{2}:[0-9]{2}(:[0-5][0-9]([.][0-9]{1,6}0*)?)?" \
                 "(Z|[-+][0-9]{2}(:?[0-9]{2})?)?)?$"
#define GST_ROW_DB_TIME "^[0-9]{1,2}:[0-9]{2}(:[0-5][0-9]([.][0-9]{1,6}0*)?)?$"
/* Programs print a double with up to 17 digits, where fewer may be enough. */
#define GST_ROW_DB_17_DIGITS "^[-+]?[0.]*([0-9][.]?){1,17}0*([eE].*)?$"
#define GST_ROW_DB_DECIMAL_38_12 \
  "^[-+]?(0*[0-9]{1,26}([.][0-9]{0,12}0*)?|[.][0-9]{1,12}0*)$"

/* Every character that ignore-case changes, and what it becomes. */
typedef struct {
  GStrv from;
  GStrv to;
} GstRowDbFoldings;

const GstRowDbFoldings *gst_row_db_get_foldings (void);

/* For dialects that follow the standard. The first needs translate(). */
char *gst_row_db_fold_standard (const char *text);
char *gst_row_db_convert_standard (
    const char *value, const GstRowColumn *column, GstRowKeyType type);
char *gst_row_db_order_standard (const char *key);

/* load.c */

/* Whether an empty cell is to be stored as null in one of a load's columns. */
gboolean gst_row_db_takes_empty_for_null (const GstRowColumn *column);

/* The same, and an upsert takes it for null in every column that is not a string. */
gboolean gst_row_db_load_takes_empty_for_null (
    const GstRowDbLoad *self, const GstRowColumn *column);

/* Whether the rows go straight to the table's own columns, and not to the staging table.
 */
gboolean gst_row_db_load_is_direct (const GstRowDbLoad *self);

/* A file and a schema have many spellings, so only the tables' names count. */
int gst_row_db_load_compare_tables (gconstpointer one, gconstpointer other);

/* Starts the message for a value that @column would change. */
char *gst_row_db_load_describe_change (
    const GstRowDbLoad *self, const GstRowColumn *column);

/* Gives the way out of an error about rows that the table refuses. Returns FALSE. */
gboolean gst_row_db_load_advise (const GstRowDbLoad *self, GError **error);

/* For rows that the server makes, in place of gst_row_db_load_write(). The first sets
 * *@can_copy to whether the server alone stores cells of @schema as a pipeline would. The
 * second takes them from the derived table, which has @columns. */
gboolean gst_row_db_load_prepare_copy (
    GstRowDbLoad *self, const GstRowSchema *schema, gboolean *can_copy, GError **error);
gboolean gst_row_db_load_copy (GstRowDbLoad *self, const GstRowSchema *columns,
    GCancellable *cancellable, GError **error);

/* SQL for the text of a table's @column. */
char *gst_row_db_spell_column (const GstRowDb *db, const GstRowColumn *column);

/* Appends the rows in the form of formats/pgcopy/pgcopy.h. */
gboolean gst_row_db_format_rows (GstRowBatch *batch, GstRowBlock **out, GError **error);

/* upsert.c */

/* Sets the load's key to @names, or without them to the primary key. */
gboolean gst_row_db_upsert_find_key (
    GstRowDbLoad *load, const char *names, GCancellable *cancellable, GError **error);

/* Applies the staged rows, within the load's transaction. */
gboolean gst_row_db_upsert (
    GstRowDbLoad *load, GCancellable *cancellable, GError **error);

/* transaction.c: steps of a load, for databases that can roll back what they create. */

gboolean gst_row_db_transaction_begin (
    GstRowDbLoad *load, GCancellable *cancellable, GError **error);
gboolean gst_row_db_transaction_add_columns (
    GstRowDbLoad *load, guint first, GCancellable *cancellable, GError **error);
gboolean gst_row_db_transaction_comment (
    GstRowDbLoad *load, const char *text, GCancellable *cancellable, GError **error);
gboolean gst_row_db_transaction_commit (
    GstRowDbLoad *load, GCancellable *cancellable, GError **error);

/* The type that @column of a load has until its values are checked. */
char *gst_row_db_transaction_name_type (
    const GstRowDbLoad *load, const GstRowColumn *column);

/* The load's columns from @first up to @end, as in CREATE TABLE. */
char *gst_row_db_transaction_define_columns (
    const GstRowDbLoad *load, guint first, guint end);

/* The table that takes the rows and their columns, as after INSERT INTO. */
char *gst_row_db_transaction_name_target (const GstRowDbLoad *load);
