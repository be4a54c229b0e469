/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/database-uri.h"
#include "db/backend.h"

typedef struct {
  const char *schemes;        /* a pattern */
  const GstRowDbClass *klass; /* NULL if it was not built */
  const char *title;
  const char *how_to_get;
} Backend;

#ifdef HAVE_POSTGRESQL
#define POSTGRESQL_CLASS (&gst_row_postgresql_class)
#else
#define POSTGRESQL_CLASS NULL
#endif
#ifdef HAVE_DUCKDB
#define DUCKDB_CLASS (&gst_row_duckdb_class)
#else
#define DUCKDB_CLASS NULL
#endif
#ifdef HAVE_CLICKHOUSE
#define CLICKHOUSE_CLASS (&gst_row_clickhouse_class)
#else
#define CLICKHOUSE_CLASS NULL
#endif
#ifdef HAVE_SQLITE
#define SQLITE_CLASS (&gst_row_sqlite_class)
#else
#define SQLITE_CLASS NULL
#endif

static const Backend backends[] = {
  { "^postgres(ql)?://", POSTGRESQL_CLASS, "PostgreSQL",
      "Install libpq (Debian: libpq-dev) and build with -Dpostgresql=enabled." },
  { "^duckdb:", DUCKDB_CLASS, "DuckDB", "Build with -Dduckdb=enabled." },
  { "^sqlite:", SQLITE_CLASS, "SQLite",
      "Install libsqlite3 (Debian: libsqlite3-dev) and build with -Dsqlite=enabled." },
  { "^clickhouses?://", CLICKHOUSE_CLASS, "ClickHouse",
      "Install libcurl (Debian: libcurl4-openssl-dev) and build with -Dclickhouse=enabled." },
};

static const GstRowDbClass *
find_class (const char *uri, GError **error)
{
  const char *scheme = g_uri_peek_scheme (uri);
  g_autofree char *quoted = NULL;

  for (const Backend *at = backends; at < backends + G_N_ELEMENTS (backends); at++) {
    if (!g_regex_match_simple (at->schemes, uri, G_REGEX_RAW, 0))
      continue;
    if (at->klass == NULL)
      gst_row_set_error (error, SETTINGS, "This rowjoin was built without %s.\n%s",
          at->title, at->how_to_get);
    return at->klass;
  }

  /* Only the scheme is shown: there is no telling where such a text has its password. */
  quoted = scheme != NULL ? gst_row_quote (uri, (gssize) strlen (scheme))
                          : g_strdup ("what was given is no URI");
  gst_row_set_error (error, SETTINGS,
      "Unsupported database backend for merge operation: %s.\n"
      "Use postgresql://, duckdb:, sqlite:, clickhouse:// or clickhouses://.",
      quoted);
  return NULL;
}

static GstRowDb *
open_db (
    const char *uri, GstRowDbAddress address, GCancellable *cancellable, GError **error)
{
  const GstRowDbClass *klass = find_class (uri, error);
  g_autofree char *bare = NULL, *password = NULL;
  g_autoptr (GstRowDb) self = NULL;

  if (klass == NULL ||
      !(bare = gst_row_database_uri_take_password (uri, &password, error)))
    return NULL;

  self = g_malloc0 (klass->size);
  g_atomic_ref_count_init (&self->ref_count);
  self->klass = klass;
  self->name = gst_row_database_uri_redact (uri);
  self->uri = g_strdup (uri);
  self->may_create = address.may_create;
  address.uri = bare;
  address.password = password;
  if (!klass->connect (self, &address, cancellable, error))
    return NULL;
  return g_steal_pointer (&self);
}

GstRowDb *
gst_row_db_connect (const char *uri, GCancellable *cancellable, GError **error)
{
  return open_db (uri, (GstRowDbAddress){ .may_create = TRUE }, cancellable, error);
}

GstRowDb *
gst_row_db_connect_existing (const char *uri, GCancellable *cancellable, GError **error)
{
  return open_db (uri, (GstRowDbAddress){ 0 }, cancellable, error);
}

GstRowDb *
gst_row_db_connect_read_only (const char *uri, GCancellable *cancellable, GError **error)
{
  return open_db (uri, (GstRowDbAddress){ .is_read_only = TRUE }, cancellable, error);
}

GstRowDb *
gst_row_db_ref (GstRowDb *self)
{
  g_atomic_ref_count_inc (&self->ref_count);
  return self;
}

void
gst_row_db_unref (GstRowDb *self)
{
  g_autoptr (GstRowDbPool) pool = NULL;

  if (!g_atomic_ref_count_dec (&self->ref_count))
    return;
  if ((pool = g_steal_pointer (&self->pool)) != NULL) {
    g_atomic_ref_count_init (&self->ref_count);
    gst_row_db_pool_keep (pool, self);
    return;
  }
  self->klass->clear (self);
  g_free (self->name);
  g_free (self->uri);
  g_free (self);
}

/* What a server says may quote a value, so it becomes one line that a terminal can show.
 */
static char *
tidy (const char *cause)
{
  g_autoptr (GRegex) gaps = g_regex_new ("[\\s\\p{Cc}]+", 0, 0, NULL);
  g_autofree char *valid = g_utf8_make_valid (cause, -1);

  return g_strstrip (g_regex_replace_literal (gaps, valid, -1, 0, " ", 0, NULL));
}

gboolean
gst_row_db_fail (const GstRowDb *self, const char *cause, GError **error)
{
  g_autofree char *line = tidy (cause);
  g_autofree char *key = NULL;
  const char *start = strstr (line, GST_ROW_DB_BAD_KEY "<");
  const char *end = start != NULL ? strchr (start, '>') : NULL;

  if (end == NULL) {
    gst_row_set_error (error, DATABASE, "{input:%s}: %s", self->name, line);
    return gst_row_error_add_value (error, line, -1);
  }

  start += strlen (GST_ROW_DB_BAD_KEY "<");
  key = gst_row_quote (start, end - start);
  return gst_row_fail (error, VALUE,
      "{input:%s}: the server cannot compare %s exactly as {key-type} asks.\n"
      "It takes plain numbers and ISO 8601 dates. {unsorted:Leave the sorting to rowsort}.",
      self->name, key);
}

gboolean
gst_row_db_fail_connecting (
    const GstRowDb *self, const char *cause, const char *way_out, GError **error)
{
  g_autofree char *line = tidy (cause);

  return gst_row_fail (
      error, DATABASE, "{input:%s}: cannot connect: %s\n%s", self->name, line, way_out);
}

gboolean
gst_row_db_execute (
    GstRowDb *self, const char *sql, GCancellable *cancellable, GError **error)
{
  return !g_cancellable_set_error_if_cancelled (cancellable, error) &&
      self->klass->execute (self, sql, cancellable, error);
}

gboolean
gst_row_db_executef (
    GstRowDb *self, GCancellable *cancellable, GError **error, const char *format, ...)
{
  g_autofree char *sql = NULL;
  va_list arguments;

  va_start (arguments, format);
  sql = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  return gst_row_db_execute (self, sql, cancellable, error);
}
