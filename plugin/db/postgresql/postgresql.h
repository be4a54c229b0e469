/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <libpq-fe.h>

#include "db/backend.h"

#define GST_ROW_POSTGRESQL_PREFIX "postgresql:"

/* Longer names are cut short by the server, without an error. */
#define GST_ROW_POSTGRESQL_MAX_NAME_SIZE 63

typedef enum {
  GST_ROW_POSTGRESQL_IDLE,
  GST_ROW_POSTGRESQL_ASKED, /* a statement runs */
  GST_ROW_POSTGRESQL_COPYING,
} GstRowPostgresqlState;

typedef struct {
  GstRowDb parent;
  PGconn *connection; /* it does not block; NULL once a statement has been abandoned */
  GstRowPostgresqlState state;
  gboolean is_utf8; /* what the server stores */
  gboolean can_check_client;
  gboolean is_reading; /* in a transaction that was begun for that alone */

  /* Of a load. */
  guint64 n_inserted;      /* into its table, as the server counts */
  char *refill;            /* the INSERT of a replace that keeps the table */
  GPtrArray *after_refill; /* statements */
} GstRowPostgresql;

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PGresult, PQclear)

extern const GstRowDbDialect gst_row_postgresql_dialect;
extern const GstRowDbUpserter gst_row_postgresql_upserter;

/* For a database that is not UTF-8. The second gives hex digits, which sort as the text.
 */
char *gst_row_postgresql_trim_in_hex (const char *text, const char *spaces);
char *gst_row_postgresql_fold_in_hex (const char *text);

/* SQL for whether @stored, which was cast from @text, is the same value in another
 * spelling. @type is the name of its type, or of a domain's base, without a size. */
char *gst_row_postgresql_is_respelling (
    const char *type, const char *text, const char *stored);

/* Sets the connection. */
gboolean gst_row_postgresql_log_in (GstRowPostgresql *self,
    const GstRowDbAddress *address, GCancellable *cancellable, GError **error);

/* Waits for @condition on the connection. A time-out of -1 is none. */
gboolean gst_row_postgresql_wait (GstRowPostgresql *self, GIOCondition condition,
    gint64 timeout_us, GCancellable *cancellable, GError **error);

/* Runs an INSERT or UPDATE on a load's table, and adds to n_inserted. */
gboolean gst_row_postgresql_insert (
    GstRowPostgresql *self, const char *sql, GCancellable *cancellable, GError **error);

/* Fails unless the table has taken @expected rows. */
gboolean gst_row_postgresql_check_count (
    GstRowDbLoad *load, guint64 expected, GCancellable *cancellable, GError **error);

/* postgresql-casts.c. These fail if a cast would change a value. @staging is quoted. */

/* Is told the SQL for the values of a column that counts with @sequence. */
typedef void (*GstRowPostgresqlSequenceFunc) (
    GstRowDbLoad *load, const char *staging, const char *value, const char *sequence);

/* The statement that copies the staged rows to the load's table. */
char *gst_row_postgresql_plan_insert (GstRowDbLoad *load, const char *staging,
    GstRowPostgresqlSequenceFunc on_sequence, GCancellable *cancellable, GError **error);

/* The select list of that statement. */
char *gst_row_postgresql_list_values (
    GstRowDbLoad *load, const char *staging, GCancellable *cancellable, GError **error);

/* Gives the columns that were staged as text their types. */
gboolean gst_row_postgresql_cast_staged (
    GstRowDbLoad *load, const char *staging, GCancellable *cancellable, GError **error);

/* Before the rows of a replace: sets the load's dependents, if the table has any. */
gboolean gst_row_postgresql_find_dependents (
    GstRowDbLoad *load, GCancellable *cancellable, GError **error);

/* The last two steps of a load. */
gboolean gst_row_postgresql_finish (
    GstRowDbLoad *load, GCancellable *cancellable, GError **error);
gboolean gst_row_postgresql_commit (
    GstRowDbLoad *load, GCancellable *cancellable, GError **error);
