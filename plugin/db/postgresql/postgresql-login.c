/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Connecting to PostgreSQL. By itself libpq encrypts without checking whom it talks to.
 * Here TLS is either off or verified, and off by default only on this machine. */
#include <errno.h>

#include "db/postgresql/postgresql.h"
#include "io/authorities.h"

#define WAY_OUT \
  "Check that the server runs, and the URI. The password may also be in PGPASSWORD or " \
  "~/.pgpass."
#define WAY_OUT_OF_TLS \
  "Add ?sslrootcert=FILE to the URI to name the server's authority, or ?sslmode=disable " \
  "to go without TLS."

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PQconninfoOption, PQconninfoFree)

static const char *
find_option (const PQconninfoOption *options, const char *keyword, const char *variable)
{
  for (; options->keyword != NULL; options++)
    if (g_str_equal (options->keyword, keyword) && options->val != NULL)
      return options->val;
  return g_getenv (variable);
}

static gboolean
is_local (const PQconninfoOption *options)
{
  const char *host = find_option (options, "hostaddr", "PGHOSTADDR");
  g_autoptr (GInetAddress) address = NULL;

  if (host == NULL)
    host = find_option (options, "host", "PGHOST");
  if (host == NULL)
    return FALSE; /* a service, or a Unix socket, on which libpq never uses TLS */
  address = g_inet_address_new_from_string (host);
  return address != NULL ? g_inet_address_get_is_loopback (address)
                         : g_str_equal (host, "localhost");
}

static const char *
choose_ssl_mode (const PQconninfoOption *options)
{
  static const char *const unverified[] = { "allow", "prefer", "require", NULL };
  const char *mode = find_option (options, "sslmode", "PGSSLMODE");

  if (mode == NULL)
    return is_local (options) ? "disable" : "verify-full";
  return g_strv_contains (unverified, mode) ? "verify-full" : mode;
}

/* NULL leaves the choice to libpq. */
static const char *
choose_authorities (const PQconninfoOption *options)
{
  g_autofree char *usual =
      g_build_filename (g_get_home_dir (), ".postgresql", "root.crt", NULL);

  return find_option (options, "sslrootcert", "PGSSLROOTCERT") != NULL ||
          find_option (options, "service", "PGSERVICE") != NULL ||
          g_file_test (usual, G_FILE_TEST_EXISTS)
      ? NULL
      : gst_row_find_authorities ();
}

/* libpq keeps no time when it connects without blocking. */
static gint64
choose_timeout (const PQconninfoOption *options)
{
  const char *text = find_option (options, "connect_timeout", "PGCONNECT_TIMEOUT");
  gint64 seconds =
      text != NULL ? g_ascii_strtoll (text, NULL, 10) : GST_ROW_DB_CONNECT_SECONDS;

  return seconds > 0 ? MIN (seconds, G_MAXINT / 1000) * G_USEC_PER_SEC : -1;
}

gboolean
gst_row_postgresql_wait (GstRowPostgresql *self, GIOCondition condition,
    gint64 timeout_us, GCancellable *cancellable, GError **error)
{
  GPollFD fds[2] = { { PQsocket (self->connection), condition } };
  gboolean can_cancel;
  int n_ready;

  if (fds[0].fd < 0)
    return TRUE; /* libpq's next call reports it */

  can_cancel = g_cancellable_make_pollfd (cancellable, &fds[1]);
  do
    n_ready =
        g_poll (fds, 1 + can_cancel, timeout_us < 0 ? -1 : (int) (timeout_us / 1000));
  while (n_ready < 0 && errno == EINTR);
  if (can_cancel)
    g_cancellable_release_fd (cancellable);

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return FALSE;
  return n_ready != 0 ||
      gst_row_db_fail_connecting (
          &self->parent, "the server does not answer.", WAY_OUT, error);
}

static void
ignore_notice (void *data, const char *message)
{
}

static gboolean
do_handshake (
    GstRowPostgresql *self, gint64 timeout_us, GCancellable *cancellable, GError **error)
{
  PostgresPollingStatusType status = PGRES_POLLING_WRITING;
  const char *cause;

  PQsetNoticeProcessor (self->connection, ignore_notice, NULL);
  while (
      status != PGRES_POLLING_FAILED && PQstatus (self->connection) != CONNECTION_BAD) {
    if (status == PGRES_POLLING_OK)
      return PQsetnonblocking (self->connection, TRUE) == 0 ||
          gst_row_db_fail (&self->parent, PQerrorMessage (self->connection), error);
    if (!gst_row_postgresql_wait (self,
            status == PGRES_POLLING_READING ? G_IO_IN : G_IO_OUT, timeout_us, cancellable,
            error))
      return FALSE;
    status = PQconnectPoll (self->connection);
  }

  cause = PQerrorMessage (self->connection);
  return gst_row_db_fail_connecting (&self->parent, cause,
      strstr (cause, "SSL") || strstr (cause, "certificate") ? WAY_OUT_OF_TLS : WAY_OUT,
      error);
}

gboolean
gst_row_postgresql_log_in (GstRowPostgresql *self, const GstRowDbAddress *address,
    GCancellable *cancellable, GError **error)
{
  static const char *const keywords[] = { "dbname", "password", "sslmode", "sslrootcert",
    "client_encoding", "fallback_application_name", NULL };
  /* libpq's account of a malformed URI is not asked for, since it quotes the URI. */
  g_autoptr (PQconninfoOption) options = PQconninfoParse (address->uri, NULL);

  if (options == NULL)
    return gst_row_fail (error, SETTINGS,
        "{input:%s}: the URI is malformed, or has an unknown parameter.\n"
        "Write postgresql://user@host:5432/database?name=value.",
        self->parent.name);

  self->connection = PQconnectStartParams (keywords,
      (const char *const[]){ address->uri, address->password, choose_ssl_mode (options),
          choose_authorities (options), "UTF8", PACKAGE, NULL },
      TRUE);
  return do_handshake (self, choose_timeout (options), cancellable, error);
}
