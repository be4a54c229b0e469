/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Logins, TLS, and servers that are not there. No message shows a password. */
#include <glib/gstdio.h>

#include "servers.h"

#define PASSWORD "s3cret-of-the-tests"
#define LOGIN ":" PASSWORD "@"

/* The server's URI is changed by replacing a pattern. Where a parameter names FILE, that
 * is the test authority; a variable is set for the time of the test. */
typedef struct { /* NOLINT(clang-analyzer-optin.performance.Padding) */
  const char *name;
  guint kinds;
  const char *pattern, *replacement;
  const char *parameter;
  const char *variable, *value;
  GstRowError code;
  const char *message;
} Case;

#define FAILS(error_code, text) .code = GST_ROW_ERROR_##error_code, .message = text

static const Case cases[] = {
  { "wrong-password", ON_SERVERS, LOGIN, ":s3cret-wrong@", FAILS (DATABASE, "password") },
  { "no-password", ON_SERVERS, LOGIN, "@", FAILS (DATABASE, "cannot connect") },
  { "unknown-user", ON_SERVERS, "//\\w+", "//stranger", FAILS (DATABASE, "stranger") },
  { "encoded-password", ON_SERVERS, "s3cret-", "s3cret%2D" },
  { "password-parameter", ON_SERVERS, LOGIN, "@", "password=" PASSWORD },
  { "wrong-password-parameter", ON_SERVERS, LOGIN, "@", "password=s3cret-wrong",
      FAILS (DATABASE, "cannot connect") },
  { "at-in-password", ON_SERVERS, LOGIN, ":x@s3cret@",
      FAILS (DATABASE, "cannot connect") },
  { "slash-in-password", ON_SERVERS, LOGIN, ":s3cret/s3cret#s3cret@",
      FAILS (SETTINGS, "%2F") },
  { "percent-in-password", ON_SERVERS, LOGIN, ":s3cret%zz@", FAILS (SETTINGS, "%25") },
  { "malformed", ON_SERVERS, "@", "@[", FAILS (SETTINGS, "malformed") },
  { "variable", ON_POSTGRESQL, LOGIN, "@", NULL, "PGPASSWORD", PASSWORD },
  { "variable", ON_CLICKHOUSE, LOGIN, "@", NULL, "CLICKHOUSE_PASSWORD", PASSWORD },
  { "file", ON_SERVERS, LOGIN, "@", NULL, "HOME", "home" },
  { "tls", ON_POSTGRESQL, NULL, NULL, "sslmode=require&sslrootcert=FILE" },
  { "tls", ON_CLICKHOUSE, NULL, NULL, "sslrootcert=FILE" },
  { "tls-unverified", ON_POSTGRESQL, NULL, NULL, "sslmode=require",
      FAILS (DATABASE, "certificate verify failed") },
  { "tls-unverified", ON_CLICKHOUSE, FAILS (DATABASE, "SSL certificate problem") },
  { "tls-other-name", ON_POSTGRESQL, "127.0.0.1", "localhost",
      "sslmode=require&sslrootcert=FILE", FAILS (DATABASE, "does not match host name") },
  { "tls-other-name", ON_CLICKHOUSE, "127.0.0.1", "localhost", "sslrootcert=FILE",
      FAILS (DATABASE, "host name 'localhost'") },
  { "unknown-scheme", ON_SERVERS, "^\\w+", "mysql",
      FAILS (SETTINGS, "Unsupported database backend for merge operation: \"mysql\"") },
  { "scheme-in-capitals", ON_POSTGRESQL, "^\\w+", "PostgreSQL",
      FAILS (
          SETTINGS, "Unsupported database backend for merge operation: \"PostgreSQL\"") },
  { "no-scheme", ON_POSTGRESQL, "^.*", "host=127.0.0.1 password=s3cret",
      FAILS (SETTINGS, "Unsupported database backend for merge operation") },
  { "missing-file", ON_DUCKDB, ":", ":missing-", FAILS (DATABASE, "no such file") },
};

static char *
make_uri (const TestServer *server, const Case *test)
{
  const char *start =
      server->kind == GST_ROW_DB_CLICKHOUSE && g_str_has_prefix (test->name, "tls")
      ? g_getenv ("ROWJOIN_TEST_CLICKHOUSE_TLS")
      : server->uri;
  g_autofree char *changed = test->pattern
      ? test_replace (start, test->pattern, test->replacement)
      : g_strdup (start);
  GString *uri = g_string_new (changed);

  if (test->parameter != NULL) {
    g_string_append_printf (
        uri, "%c%s", strchr (changed, '?') ? '&' : '?', test->parameter);
    g_string_replace (uri, "FILE", g_getenv ("ROWJOIN_TEST_CA"), 1);
  }
  return g_string_free (uri, FALSE);
}

static void
write_password_files (void)
{
  g_assert_no_errno (g_mkdir ("home", 0700));
  test_write_file (
      "home/.netrc", "machine 127.0.0.1 login default password " PASSWORD "\n");
  test_write_file ("home/.pgpass", "127.0.0.1:*:*:rowjoin:" PASSWORD "\n");
  g_assert_no_errno (g_chmod ("home/.pgpass", 0600));
}

static void
query_once (const char *uri, GError **error)
{
  g_autoptr (TestPipeline) pipeline = test_parse (
      "sqlsrc name=src query=\"SELECT 1 AS a\" ! rowfilesink location=out.csv");
  g_autofree char *shown = NULL, *output = NULL;

  g_object_set (test_get (pipeline, "src"), "uri", uri, NULL);
  g_object_get (test_get (pipeline, "src"), "uri", &shown, NULL);
  g_assert_null (strstr (shown, "s3cret"));

  if (test_play (pipeline, error)) {
    output = test_read_file ("out.csv");
    g_assert_cmpstr (output, ==, "a\n1\n");
  } else {
    g_assert_null (strstr ((*error)->message, "s3cret"));
  }
}

static void
test_case (const TestServer *server, gconstpointer data)
{
  const Case *test = data;
  g_autofree char *uri = make_uri (server, test);
  g_autofree char *before = test->variable ? g_strdup (g_getenv (test->variable)) : NULL;
  g_autoptr (GError) error = NULL;

  write_password_files ();
  if (test->variable != NULL)
    g_setenv (test->variable, test->value, TRUE);
  query_once (uri, &error);
  if (before != NULL)
    g_setenv (test->variable, before, TRUE);
  else if (test->variable != NULL)
    g_unsetenv (test->variable);

  if (test->message != NULL) {
    g_assert_error (error, GST_ROW_ERROR, (int) test->code);
    test_assert_contains (error->message, test->message);
  } else {
    g_assert_no_error (error);
  }
}

/* The port is the test's own, and nothing listens on it. */
static void
test_server_down (const TestServer *server, gconstpointer data)
{
  g_autoptr (GSocket) socket =
      g_socket_new (G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, 0, NULL);
  g_autoptr (GSocketAddress) any = g_inet_socket_address_new_from_string ("127.0.0.1", 0);
  g_autoptr (GSocketAddress) bound = NULL;
  g_autofree char *port = NULL, *uri = NULL;
  g_autoptr (GError) error = NULL;

  g_assert_true (g_socket_bind (socket, any, FALSE, NULL));
  bound = g_socket_get_local_address (socket, NULL);
  port = g_strdup_printf (
      ":%u/", g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (bound)));
  uri = test_replace (server->uri, ":\\d+/", port);
  query_once (uri, &error);
  test_assert_error (error, DATABASE, "Check that the server runs");
  test_assert_contains (error->message, port);
}

int
main (int argc, char **argv)
{
  test_pipelines_init (&argc, &argv);
  test_add_cases ("connect", cases, test_case);
  test_add_on (ON_SERVERS, "connect", "server-down", NULL, test_server_down);
  return g_test_run ();
}
