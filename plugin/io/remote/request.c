/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "io/remote/request.h"

#include <unistd.h>

#include "base/error.h"
#include "base/url.h"
#include "io/authorities.h"

/* libcurl may fill it 100 times before it returns, and all of that is held. */
#define BUFFER_SIZE (8L << 10)
#define MAX_IDLE_HANDLES 16
#define SHA256_OF_NOTHING \
  "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"

/* A multi handle keeps its connections open, and serves one request at a time. */
static struct {
  GMutex lock;
  CURLM *handles[MAX_IDLE_HANDLES];
  guint count;
  pid_t process;
} idle;

static CURLM *
take_handle (const GstRowCurlLibrary *curl)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&idle.lock);

  /* After a fork the connections are the parent's, and even closing them would write. */
  if (idle.process != getpid ())
    idle.count = 0;
  idle.process = getpid ();
  return idle.count > 0 ? idle.handles[--idle.count] : curl->multi_init ();
}

static gboolean
keep_handle (CURLM *multi)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&idle.lock);

  if (idle.count == MAX_IDLE_HANDLES)
    return FALSE;
  idle.handles[idle.count++] = multi;
  return TRUE;
}

static size_t
add_bytes (char *bytes, size_t one, size_t size, void *body)
{
  g_string_append_len (body, bytes, (gssize) size);
  return size;
}

static void
add_header (GstRowRequest *self, const char *name, const char *value)
{
  g_autofree char *line = g_strconcat (name, ": ", value, NULL);

  self->headers = self->curl->slist_append (self->headers, line);
}

#define SET(option, value) self->curl->easy_setopt (self->easy, CURLOPT_##option, value)

static void
log_in (GstRowRequest *self, const GstRowAddress *address)
{
  g_autofree char *scope = NULL;

  SET (USERNAME, address->user);
  SET (PASSWORD, address->password);
  if (address->region == NULL)
    return;
  scope = g_strdup_printf ("aws:amz:%s:s3", address->region);
  SET (AWS_SIGV4, scope);
  add_header (self, "x-amz-content-sha256", SHA256_OF_NOTHING);
  if (address->token != NULL)
    add_header (self, "x-amz-security-token", address->token);
}

static void
set_options (GstRowRequest *self)
{
  const char *authorities = gst_row_find_authorities ();

  SET (PROTOCOLS_STR, "http,https");
  /* HTTP/2 would buffer its whole window. */
  SET (HTTP_VERSION, (long) CURL_HTTP_VERSION_1_1);
  SET (USERAGENT, PACKAGE "/" VERSION);
  SET (WRITEFUNCTION, add_bytes);
  SET (WRITEDATA, self->body);
  SET (ERRORBUFFER, self->detail);
  SET (BUFFERSIZE, BUFFER_SIZE);
  SET (NOSIGNAL, 1L);
  SET (QUICK_EXIT, 1L); /* or else cancelling waits for a name to be resolved */
  SET (TCP_KEEPALIVE, 1L);
  if (authorities != NULL) {
    SET (CAINFO, authorities);
    SET (CAPATH, NULL);
  }
  /* What a server compresses as it goes has no ranges, and so cannot be resumed. */
  add_header (self, "Accept-Encoding", "identity");
}

/* Escapes no more than a browser does, since a signature may cover the spelling. */
static void
set_url (GstRowRequest *self, const char *url)
{
  const char *path = gst_row_url_split (url).path;
  g_autoptr (GString) escaped = g_string_new_len (url, path - url);

  for (const char *at = path; *at != '\0'; at++)
    if (g_ascii_isgraph (*at))
      g_string_append_c (escaped, *at);
    else
      g_string_append_printf (escaped, "%%%02X", (guchar) *at);
  SET (URL, escaped->str);
}

GstRowRequest *
gst_row_request_new (
    const GstRowAddress *address, const char *url, const char *range, GError **error)
{
  const GstRowCurlLibrary *curl = gst_row_curl_library_get (error);
  GstRowRequest *self;

  if (curl == NULL)
    return NULL;
  self = g_new (GstRowRequest, 1);
  *self = (GstRowRequest){ g_string_new (NULL), .curl = curl, .easy = curl->easy_init (),
    .timeout = address->timeout };
  self->multi = take_handle (curl);
  set_options (self);
  if (address->user != NULL && gst_row_address_has_origin_of (address, url))
    log_in (self, address);
  set_url (self, url);
  SET (RANGE, range);
  SET (HTTPHEADER, self->headers);
  if (curl->multi_add_handle (self->multi, self->easy) == CURLM_OK)
    return self;
  gst_row_request_free (self);
  gst_row_set_error (error, IO, "libcurl cannot start a request.");
  return NULL;
}

/* The connection is free for another request before the body has been taken. */
static void
end (GstRowRequest *self, CURLcode outcome)
{
  self->outcome = outcome;
  self->has_ended = TRUE;
  self->curl->multi_remove_handle (self->multi, self->easy);
  if (self->multi != NULL && !keep_handle (self->multi))
    self->curl->multi_cleanup (self->multi);
}

void
gst_row_request_free (GstRowRequest *self)
{
  if (!self->has_ended)
    end (self, CURLE_ABORTED_BY_CALLBACK);
  self->curl->easy_cleanup (self->easy);
  self->curl->slist_free_all (self->headers);
  g_string_free (self->body, TRUE);
  g_free (self);
}

static void
perform (GstRowRequest *self)
{
  int count = 0;
  const CURLMsg *message;

  if (self->curl->multi_perform (self->multi, &count) == CURLM_OK && count > 0)
    return;
  message = self->curl->multi_info_read (self->multi, &count);
  end (self, message != NULL ? message->data.result : CURLE_RECV_ERROR);
}

static void
poll_sockets (GstRowRequest *self, gint64 microseconds, GCancellable *cancellable)
{
  struct curl_waitfd cancelled = { g_cancellable_get_fd (cancellable), CURL_WAIT_POLLIN };

  self->curl->multi_poll (
      self->multi, &cancelled, cancelled.fd >= 0, (int) (microseconds / 1000) + 1, NULL);
  if (cancelled.fd >= 0)
    g_cancellable_release_fd (cancellable);
}

gboolean
gst_row_request_wait (
    GstRowRequest *self, gsize size, GCancellable *cancellable, GError **error)
{
  const gint64 start = g_get_monotonic_time ();

  if (self->body->len - self->n_taken >= size)
    return TRUE;
  g_string_erase (self->body, 0, (gssize) self->n_taken);
  self->n_taken = 0;
  while (!g_cancellable_set_error_if_cancelled (cancellable, error)) {
    /* Before looking at the socket, since the process may be suspended at any time. */
    const gint64 remaining = start + self->timeout - g_get_monotonic_time ();

    if (!self->has_ended)
      perform (self);
    if (self->has_ended || self->body->len >= size)
      return TRUE;
    if (remaining <= 0) {
      end (self, CURLE_OPERATION_TIMEDOUT);
      return TRUE;
    }
    poll_sockets (self, remaining, cancellable);
  }
  return FALSE;
}

long
gst_row_request_get_status (const GstRowRequest *self)
{
  long status = 0;

  self->curl->easy_getinfo (self->easy, CURLINFO_RESPONSE_CODE, &status);
  return status;
}

const char *
gst_row_request_get_header (const GstRowRequest *self, const char *name)
{
  struct curl_header *header = NULL;

  return self->curl->easy_header (self->easy, name, 0, CURLH_HEADER, -1, &header) ==
          CURLHE_OK
      ? header->value
      : NULL;
}

const char *
gst_row_request_get_redirect (const GstRowRequest *self)
{
  char *url = NULL;

  self->curl->easy_getinfo (self->easy, CURLINFO_REDIRECT_URL, &url);
  return url;
}

gint64
gst_row_request_get_retry_seconds (const GstRowRequest *self)
{
  curl_off_t seconds = 0;

  self->curl->easy_getinfo (self->easy, CURLINFO_RETRY_AFTER, &seconds);
  return seconds;
}

const char *
gst_row_request_describe (const GstRowRequest *self)
{
  return *self->detail != '\0' ? self->detail : self->curl->easy_strerror (self->outcome);
}
