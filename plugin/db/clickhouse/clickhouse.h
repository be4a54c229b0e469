/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <curl/curl.h>

#include "db/backend.h"

#define GST_ROW_CLICKHOUSE_PREFIX "clickhouse:"

/* Starts a column's comment that says what it holds where its type does not. */
#define GST_ROW_CLICKHOUSE_COMMENT "rowjoin:"

/* Old servers have no boolean, and this one reads and writes like one. */
#define GST_ROW_CLICKHOUSE_BOOLEAN "Enum8('false' = 0, 'true' = 1)"

typedef struct _GstRowClickhouseSpool GstRowClickhouseSpool;

typedef struct {
  GstRowDb parent;
  gboolean is_in_utc; /* the server, and so a DateTime without a zone */
  gboolean may_set;   /* this user may change settings */

  /* The request, of which there is one at a time. */
  CURLM *multi;
  CURL *easy;
  struct curl_slist *headers;
  char *url;         /* ends where another parameter can follow */
  char *query_id;    /* NULL unless it is under way */
  GString *response; /* what has arrived and was not taken */
  CURLcode outcome;
  guint64 code; /* of the server's last exception */
  char curl_error[CURL_ERROR_SIZE];

  /* Of the running query. */
  char *row_end; /* what ends each row */
  GstRowClickhouseSpool *spool;

  GstRowBlock *insert; /* a load's statement, and the rows that wait to go with it */
  gsize insert_start;  /* where those rows start */
  char *append;        /* the statement that commits a load, if it appends */
} GstRowClickhouse;

extern const GstRowDbDialect gst_row_clickhouse_dialect;
extern const GstRowDbLoader gst_row_clickhouse_loader;
extern const GstRowDbPlanner gst_row_clickhouse_planner;

/* clickhouse-http.c */

gboolean gst_row_clickhouse_http_init (
    GstRowClickhouse *self, const GstRowDbAddress *address, GError **error);
void gst_row_clickhouse_http_clear (GstRowClickhouse *self);

/* For all later requests, in place of the URI's value. */
void gst_row_clickhouse_set (GstRowClickhouse *self, const char *name, const char *value);

typedef enum {
  GST_ROW_CLICKHOUSE_STATEMENT,
  GST_ROW_CLICKHOUSE_INSERT, /* with rows after it */
  GST_ROW_CLICKHOUSE_STREAM,
} GstRowClickhouseRequest;

/* Starts a request. Except for a stream, the server answers only when it has finished,
 * and so its status can be trusted. */
void gst_row_clickhouse_post (
    GstRowClickhouse *self, const char *body, gsize size, GstRowClickhouseRequest kind);

/* Waits until the response grows or the request is over. Fails if cancelled, or if the
 * spool does. */
gboolean gst_row_clickhouse_receive (
    GstRowClickhouse *self, GCancellable *cancellable, GError **error);

/* Receives the rest. Fails unless it is whole and has the status 200. */
gboolean gst_row_clickhouse_complete (
    GstRowClickhouse *self, GCancellable *cancellable, GError **error);

/* Sets the error that the response has, or that it shows. Returns FALSE. */
gboolean gst_row_clickhouse_fail (GstRowClickhouse *self, GError **error);

/* Ends the request and its query, if they are under way. */
void gst_row_clickhouse_abandon (GstRowClickhouse *self);

/* clickhouse-spool.c */

GstRowClickhouseSpool *gst_row_clickhouse_spool_new (CURLM *multi);
void gst_row_clickhouse_spool_free (GstRowClickhouseSpool *self);

/* The reader holds the spool while it uses the request. */
void gst_row_clickhouse_spool_hold (GstRowClickhouseSpool *self);
void gst_row_clickhouse_spool_release (GstRowClickhouseSpool *self);

/* Whether what arrives now is to be put in the spool, which may be NULL. */
gboolean gst_row_clickhouse_spool_is_sipping (const GstRowClickhouseSpool *self);
/* Returns @size, or 0 on a failure. */
gsize gst_row_clickhouse_spool_put (
    GstRowClickhouseSpool *self, const char *bytes, gsize size);
/* Appends some of what waits, if anything does. Returns an errno, or 0. */
int gst_row_clickhouse_spool_take (GstRowClickhouseSpool *self, GString *response);

/* clickhouse.c */

/* A small result, as a GStrv for each row. */
GPtrArray *gst_row_clickhouse_fetch (
    GstRowClickhouse *self, const char *sql, GCancellable *cancellable, GError **error);

/* clickhouse-limits.c */

/* Makes each later query give all its rows or an error. Fails if this user cannot. */
gboolean gst_row_clickhouse_demand_all_rows (
    GstRowClickhouse *self, GCancellable *cancellable, GError **error);

/* clickhouse-replace.c */

char *gst_row_clickhouse_list_dependents (
    GstRowDbLoad *load, GCancellable *cancellable, GError **error);

/* clickhouse-sql.c */

/* SQL for the name of the database that has @table. */
char *gst_row_clickhouse_name_database (const GstRowDbTable *table);

/* The column's native type without Nullable() and the like, or "" if it has none. */
char *gst_row_clickhouse_get_base_type (const GstRowColumn *column);

/* What follows GST_ROW_CLICKHOUSE_COMMENT for each GstRowColumnType, and then NULL. */
extern const char *const gst_row_clickhouse_comments[];

/* clickhouse-column-types.c */

gboolean gst_row_clickhouse_can_be_null (const char *base);

/* Whether the type @base does not tell what @column holds. */
gboolean gst_row_clickhouse_needs_comment (const GstRowColumn *column, const char *base);

/* How staged texts become a column. */
typedef struct {
  char *cast;
  char *definition; /* for CREATE TABLE */
  char *misfit;     /* instead of those: a value that would not survive, for a message */
} GstRowClickhouseFit;

/* Tries the column c<@index> of the table @texts on the type of @column. If that @is_new,
 * it goes on to wider types, and at last to String. */
gboolean gst_row_clickhouse_fit (GstRowClickhouseFit *fit, GstRowClickhouse *db,
    const char *texts, guint index, const GstRowColumn *column, gboolean is_new,
    GCancellable *cancellable, GError **error);
void gst_row_clickhouse_fit_clear (GstRowClickhouseFit *fit);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstRowClickhouseFit, gst_row_clickhouse_fit_clear)
