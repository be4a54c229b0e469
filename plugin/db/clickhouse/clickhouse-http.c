/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Requests to ClickHouse. libcurl runs only while something is wanted of it, so a
 * response that nobody reads holds the server back. */
#include "db/clickhouse/clickhouse.h"
#include "io/authorities.h"

#define KILL_SECONDS 5L
#define MAX_KILLS 5
#define KILL_INTERVAL_US (G_USEC_PER_SEC / 10)
#define USUAL_MAX_QUERY_SIZE ((gsize) 256 << 10)

#define WAY_OUT_OF_TLS "Add ?sslrootcert=FILE to the URI to name the server's authority."
#define WAY_OUT_OF_LOGIN \
  "Check the user and the password, which may also be in CLICKHOUSE_PASSWORD or ~/.netrc."
#define WAY_OUT "Check that the server runs, and that the URI has its HTTP port."

static size_t
take_bytes (char *bytes, size_t one, size_t size, void *data)
{
  GstRowClickhouse *self = data;

  if (gst_row_clickhouse_spool_is_sipping (self->spool))
    return gst_row_clickhouse_spool_put (self->spool, bytes, size);
  g_string_append_len (self->response, bytes, (gssize) size);
  return size;
}

static void
append_parameter (GString *url, const char *name, const char *value)
{
  g_string_append_uri_escaped (url, name, NULL, FALSE);
  g_string_append_c (url, '=');
  g_string_append_uri_escaped (url, value, NULL, FALSE);
  g_string_append_c (url, '&');
}

/* Parameters other than the client's own are settings, for the server. Only a user in the
 * URL is looked up in ~/.netrc. */
static char *
make_url (GUri *uri, const char *user, GHashTable *parameters)
{
  gboolean is_secure = g_str_equal (g_uri_get_scheme (uri), "clickhouses");
  int port = g_uri_get_port (uri) > 0 ? g_uri_get_port (uri) : is_secure ? 8443 : 8123;
  const char *host = *g_uri_get_host (uri) != '\0' ? g_uri_get_host (uri) : "localhost";
  g_autofree char *start = g_uri_join_with_user (G_URI_FLAGS_NONE,
      is_secure ? "https" : "http", user, NULL, NULL, host, port, "/", "", NULL);
  GString *url = g_string_new (start);
  GHashTableIter iter;
  gpointer name, value;

  if (strlen (g_uri_get_path (uri)) > 1)
    append_parameter (url, "database", g_uri_get_path (uri) + 1);
  for (g_hash_table_iter_init (&iter, parameters);
       g_hash_table_iter_next (&iter, &name, &value);)
    if (!g_str_equal (name, "user") && !g_str_equal (name, "sslrootcert"))
      append_parameter (url, name, value);
  return g_string_free (url, FALSE);
}

void
gst_row_clickhouse_set (GstRowClickhouse *self, const char *name, const char *value)
{
  g_autofree char *pattern = g_strdup_printf ("(?<=[?&])\\Q%s\\E=[^&]*&", name);
  g_autoptr (GRegex) given = g_regex_new (pattern, 0, 0, NULL);
  g_autofree char *rest = g_regex_replace_literal (given, self->url, -1, 0, "", 0, NULL);
  GString *url = g_string_new (rest);

  append_parameter (url, name, value);
  g_free (self->url);
  self->url = g_string_free (url, FALSE);
}

static const char *
choose_user (GUri *uri, GHashTable *parameters)
{
  const char *user = g_hash_table_lookup (parameters, "user");

  if (user == NULL)
    user = g_uri_get_userinfo (uri);
  if (user == NULL)
    user = g_getenv ("CLICKHOUSE_USER");
  return user != NULL && *user != '\0' ? user : "default";
}

static void
set_password (CURL *easy, const char *password)
{
  if (password == NULL)
    password = g_getenv ("CLICKHOUSE_PASSWORD");

  if (password != NULL)
    curl_easy_setopt (easy, CURLOPT_PASSWORD, password);
  else
    curl_easy_setopt (easy, CURLOPT_NETRC, (long) CURL_NETRC_OPTIONAL);
}

static void
make_handles (GstRowClickhouse *self)
{
  self->multi = curl_multi_init ();
  self->easy = curl_easy_init ();
  self->headers = curl_slist_append (NULL, "Expect:");
  self->headers = curl_slist_append (self->headers, "Content-Type: text/plain");
  self->response = g_string_new (NULL);

  curl_easy_setopt (self->easy, CURLOPT_HTTPHEADER, self->headers);
  curl_easy_setopt (self->easy, CURLOPT_USERAGENT, PACKAGE "/" VERSION);
  curl_easy_setopt (self->easy, CURLOPT_WRITEFUNCTION, take_bytes);
  curl_easy_setopt (self->easy, CURLOPT_WRITEDATA, self);
  curl_easy_setopt (self->easy, CURLOPT_ERRORBUFFER, self->curl_error);
  curl_easy_setopt (self->easy, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt (self->easy, CURLOPT_TCP_KEEPALIVE, 1L);
  curl_easy_setopt (
      self->easy, CURLOPT_CONNECTTIMEOUT, (long) GST_ROW_DB_CONNECT_SECONDS);
  /* libcurl repeats a request when a kept connection dies, which could insert twice. */
  curl_easy_setopt (self->easy, CURLOPT_FORBID_REUSE, 1L);
}

gboolean
gst_row_clickhouse_http_init (
    GstRowClickhouse *self, const GstRowDbAddress *address, GError **error)
{
  g_autoptr (GUri) uri = g_uri_parse (address->uri, G_URI_FLAGS_ENCODED_QUERY, NULL);
  const char *query = uri != NULL && g_uri_get_query (uri) ? g_uri_get_query (uri) : "";
  g_autoptr (GHashTable) parameters = g_uri_parse_params (query, -1, "&", 0, NULL);
  const char *authority;

  if (uri == NULL || parameters == NULL || g_uri_get_fragment (uri) != NULL)
    return gst_row_fail (error, SETTINGS,
        "{input:%s}: the URI is malformed.\nWrite clickhouse://user@host:8123/database?name=value.",
        self->parent.name);

  make_handles (self);
  self->url = make_url (uri, choose_user (uri, parameters), parameters);
  set_password (self->easy, address->password);
  authority = g_hash_table_lookup (parameters, "sslrootcert");
  if (authority == NULL)
    authority = gst_row_find_authorities ();
  if (authority != NULL) {
    curl_easy_setopt (self->easy, CURLOPT_CAINFO, authority);
    curl_easy_setopt (self->easy, CURLOPT_CAPATH, NULL);
  }
  return TRUE;
}

void
gst_row_clickhouse_http_clear (GstRowClickhouse *self)
{
  if (self->response == NULL)
    return;
  gst_row_clickhouse_abandon (self);
  curl_easy_cleanup (self->easy);
  curl_multi_cleanup (self->multi);
  curl_slist_free_all (self->headers);
  g_string_free (self->response, TRUE);
  g_free (self->url);
}

static void
set_request (GstRowClickhouse *self, const char *url, const char *body, gsize size)
{
  g_string_truncate (self->response, 0);
  curl_easy_setopt (self->easy, CURLOPT_URL, url);
  curl_easy_setopt (self->easy, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t) size);
  curl_easy_setopt (self->easy, CURLOPT_COPYPOSTFIELDS, body);
}

void
gst_row_clickhouse_post (
    GstRowClickhouse *self, const char *body, gsize size, GstRowClickhouseRequest kind)
{
  g_autoptr (GString) url = g_string_new (self->url);

  self->query_id = g_uuid_string_random ();
  self->outcome = CURLE_OK;
  self->code = 0;
  g_string_append_printf (url, "query_id=%s", self->query_id);
  if (kind != GST_ROW_CLICKHOUSE_STREAM)
    g_string_append (url, "&wait_end_of_query=1");
  if (kind != GST_ROW_CLICKHOUSE_INSERT && size >= USUAL_MAX_QUERY_SIZE && self->may_set)
    g_string_append_printf (url, "&max_query_size=%zu", size + 1);
  set_request (self, url->str, body, size);
  curl_multi_add_handle (self->multi, self->easy);
}

static void
end_request (GstRowClickhouse *self)
{
  curl_multi_remove_handle (self->multi, self->easy);
  g_clear_pointer (&self->query_id, g_free);
}

static long
get_status (const GstRowClickhouse *self)
{
  long status = 0;

  curl_easy_getinfo (self->easy, CURLINFO_RESPONSE_CODE, &status);
  return status;
}

void
gst_row_clickhouse_abandon (GstRowClickhouse *self)
{
  g_autofree char *kill = NULL;
  long n_sent = 0;
  guint n_kills;

  if (self->query_id == NULL)
    return;
  kill = g_strdup_printf ("KILL QUERY WHERE query_id = '%s' ASYNC", self->query_id);
  curl_easy_getinfo (self->easy, CURLINFO_REQUEST_SIZE, &n_sent);
  /* A KILL can overtake a query that has no answer yet. It then lists nothing. */
  n_kills = get_status (self) == 0 ? MAX_KILLS : 1;
  end_request (self);
  if (n_sent == 0)
    return;

  /* The server notices a closed connection only when it has something to send. */
  set_request (self, self->url, kill, strlen (kill));
  curl_easy_setopt (self->easy, CURLOPT_TIMEOUT, KILL_SECONDS);
  while (curl_easy_perform (self->easy) == CURLE_OK && self->response->len == 0 &&
      --n_kills > 0)
    g_usleep (KILL_INTERVAL_US);
  curl_easy_setopt (self->easy, CURLOPT_TIMEOUT, 0L);
}

static void
wait_for_network (GstRowClickhouse *self, GCancellable *cancellable)
{
  struct curl_waitfd cancelled = { g_cancellable_get_fd (cancellable), CURL_WAIT_POLLIN };

  curl_multi_poll (self->multi, &cancelled, cancelled.fd >= 0, G_MAXINT, NULL);
  if (cancelled.fd >= 0)
    g_cancellable_release_fd (cancellable);
}

gboolean
gst_row_clickhouse_receive (
    GstRowClickhouse *self, GCancellable *cancellable, GError **error)
{
  gsize size = self->response->len;
  int failure = self->spool != NULL
      ? gst_row_clickhouse_spool_take (self->spool, self->response)
      : 0;

  if (failure != 0)
    return gst_row_fail (error, DATABASE,
        "{input:%s}: cannot keep rows in %s while their reader pauses: %s.\n"
        "Make room there, or name another folder in TMPDIR.",
        self->parent.name, g_get_tmp_dir (), g_strerror (failure));
  while (self->query_id != NULL && self->response->len == size) {
    const CURLMsg *message;
    int count = 0;

    if (g_cancellable_set_error_if_cancelled (cancellable, error)) {
      gst_row_clickhouse_abandon (self);
      return FALSE;
    }
    curl_multi_perform (self->multi, &count);
    if (count == 0) {
      message = curl_multi_info_read (self->multi, &count);
      self->outcome = message != NULL ? message->data.result : CURLE_RECV_ERROR;
      end_request (self);
    } else if (self->response->len == size) {
      wait_for_network (self, cancellable);
    }
  }
  return TRUE;
}

gboolean
gst_row_clickhouse_complete (
    GstRowClickhouse *self, GCancellable *cancellable, GError **error)
{
  while (self->query_id != NULL)
    if (!gst_row_clickhouse_receive (self, cancellable, error))
      return FALSE;
  return (self->outcome == CURLE_OK && get_status (self) == 200) ||
      gst_row_clickhouse_fail (self, error);
}

/* The exception in the response without its trimmings, or NULL. */
static char *
find_exception (const GString *response, guint64 *code)
{
  g_autoptr (GRegex) form = g_regex_new (
      "Code: (\\d+)[.,].*?Exception: (.{1,2000}?)(?:, e\\.what\\(\\)|: while | *\\z|(?<=.{2000}))",
      G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  g_autofree char *digits = NULL;

  if (!g_regex_match_full (
          form, response->str, (gssize) response->len, 0, 0, &match, NULL))
    return NULL;
  digits = g_match_info_fetch (match, 1);
  *code = g_ascii_strtoull (digits, NULL, 10);
  return g_match_info_fetch (match, 2);
}

static GstRowReason
find_reason (guint64 code)
{
  switch (code) {
    case 60: /* UNKNOWN_TABLE */
    case 81: /* UNKNOWN_DATABASE */
      return GST_ROW_REASON_NO_SUCH_TABLE;
    case 69:  /* ARGUMENT_OUT_OF_BOUND */
    case 321: /* VALUE_IS_OUT_OF_RANGE_OF_DATA_TYPE */
    case 407: /* DECIMAL_OVERFLOW */
      return GST_ROW_REASON_SERVER_VALUE;
    case 164: /* READONLY */
    case 452: /* SETTING_CONSTRAINT_VIOLATION */
    case 497: /* ACCESS_DENIED */
      return GST_ROW_REASON_DENIED;
    default:
      return GST_ROW_REASON_OTHER;
  }
}

gboolean
gst_row_clickhouse_fail (GstRowClickhouse *self, GError **error)
{
  GstRowDb *db = &self->parent;
  const char *detail =
      *self->curl_error != '\0' ? self->curl_error : curl_easy_strerror (self->outcome);
  g_autofree char *cause = find_exception (self->response, &self->code);
  long status = get_status (self);
  GstRowReason reason = find_reason (self->code);

  if (cause != NULL && (status == 401 || status == 403) &&
      reason != GST_ROW_REASON_DENIED)
    return gst_row_db_fail_connecting (db, cause, WAY_OUT_OF_LOGIN, error);
  if (cause != NULL) {
    gst_row_db_fail (db, cause, error);
    return gst_row_error_set_reason (error, reason);
  }
  /* An empty line parts them from the rows. */
  if (status == 200 && *self->response->str == '\n')
    return gst_row_fail (error, DATABASE,
        "{input:%s}: the result ends in totals or extremes, which are not among its rows.\n"
        "Leave out WITH TOTALS and the setting extremes, or add such rows with UNION ALL.",
        db->name);

  switch (self->outcome) {
    case CURLE_OK:
      cause = g_strdup_printf ("the answer, of status %ld, is not ClickHouse's.", status);
      return gst_row_db_fail_connecting (db, cause, WAY_OUT, error);
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
      return gst_row_db_fail_connecting (db, detail, WAY_OUT_OF_TLS, error);
    default:
      if (status == 0)
        return gst_row_db_fail_connecting (db, detail, WAY_OUT, error);
      cause =
          g_strconcat ("the server closed the connection unexpectedly: ", detail, NULL);
      return gst_row_db_fail (db, cause, error);
  }
}
