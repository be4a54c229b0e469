/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "io/remote/download.h"

#include "base/error.h"
#include "base/url.h"
#include "io/descriptor.h"
#include "io/remote/remote-errors.h"

#define MAX_REDIRECTS 10

/* For each so many bytes. The pauses double, up to an eighth of the timeout. */
#define MAX_RETRIES 5
#define RETRY_SPAN ((guint64) 1 << 20)

/* Of a response that is not the file. Reading it to its end keeps the connection. */
#define MAX_OTHER_BODY_SIZE ((gsize) 64 << 10)

void
gst_row_remote_file_clear (GstRowRemoteFile *self)
{
  g_clear_pointer (&self->address, gst_row_address_free);
  g_clear_pointer (&self->url, g_free);
  g_clear_pointer (&self->version, g_free);
}

void
gst_row_download_clear (GstRowDownload *self)
{
  g_clear_pointer (&self->request, gst_row_request_free);
}

static gboolean
is_success (long status)
{
  return status == 200 || status == 203 || status == 206;
}

/* Requests */

static char *
spell_range (const GstRowDownload *self)
{
  const guint64 end =
      self->file->url == NULL && self->first_end != 0 ? self->first_end : self->end;

  if (self->omits_range && self->offset == 0)
    return NULL;
  return end == GST_ROW_NO_END
      ? g_strdup_printf ("%" G_GUINT64_FORMAT "-", self->offset)
      : g_strdup_printf (
            "%" G_GUINT64_FORMAT "-%" G_GUINT64_FORMAT, self->offset, end - 1);
}

static gboolean
is_secure (const char *url)
{
  return g_ascii_strncasecmp (url, "https:", strlen ("https:")) == 0;
}

static gboolean
check_redirect (const GstRowAddress *address, const char *from, const char *to,
    guint n_before, GError **error)
{
  const char *fault = NULL;

  if (!gst_row_is_url (to) || gst_row_is_s3_url (to))
    fault = "to something other than HTTP or HTTPS";
  else if (is_secure (from) && !is_secure (to))
    fault = "from HTTPS to HTTP, which is not safe";
  else if (n_before == MAX_REDIRECTS)
    fault = "more than " G_STRINGIFY (MAX_REDIRECTS) " times";
  return fault == NULL ||
      gst_row_fail (error, IO,
          "Cannot read {input:%s}: the server redirects %s.\n"
          "Give the file's own URL, or download it first.",
          address->name, fault);
}

/* Leaves the last request, with its first bytes or at its end, and returns its URL. A
 * retry starts from the address, since what that redirected to may have expired. */
static char *
ask (GstRowDownload *self, GCancellable *cancellable, GError **error)
{
  const GstRowRemoteFile *file = self->file;
  g_autofree char *range = spell_range (self);
  g_autofree char *url = g_strdup (
      file->url != NULL && self->n_retries == 0 ? file->url : file->address->url);

  for (guint n_redirects = 0;; n_redirects++) {
    const char *next;

    gst_row_download_clear (self);
    self->request = gst_row_request_new (file->address, url, range, error);
    if (self->request == NULL ||
        !gst_row_request_wait (self->request, 1, cancellable, error) ||
        (!is_success (gst_row_request_get_status (self->request)) &&
            !gst_row_request_wait (
                self->request, MAX_OTHER_BODY_SIZE, cancellable, error)))
      return NULL;
    if ((next = gst_row_request_get_redirect (self->request)) == NULL)
      return g_steal_pointer (&url);
    if (!check_redirect (file->address, url, next, n_redirects, error))
      return NULL;
    g_free (url);
    url = g_strdup (next);
  }
}

/* Retries */

static gboolean
may_pass (const GstRowDownload *self)
{
  const long status = gst_row_request_get_status (self->request);

  switch (status) {
    case 0:
      break;
    case 408:
    case 429:
    case 500:
    case 502:
    case 503:
    case 504:
      return TRUE;
    default:
      return is_success (status) ||
          (self->n_retries == 0 && self->file->url != NULL &&
              !g_str_equal (self->file->url, self->file->address->url));
  }
  /* A server that has never answered is more likely misspelled than restarting. */
  return self->file->url != NULL || self->request->outcome == CURLE_GOT_NOTHING ||
      self->request->outcome == CURLE_RECV_ERROR ||
      self->request->outcome == CURLE_SEND_ERROR;
}

static gboolean
give_up (const GstRowDownload *self, GError **error)
{
  const long status = gst_row_request_get_status (self->request);

  if (status == 0 || is_success (status))
    return gst_row_fail_on_transfer (self->file->address, self->request, error);
  if (self->file->url != NULL && (status == 404 || status == 416))
    return gst_row_fail_on_change (self->file->address, error);
  return gst_row_fail_on_status (self->file->address, self->request, error);
}

/* After a request has failed: pauses before the next, or gives up. */
static gboolean
prepare_retry (GstRowDownload *self, GCancellable *cancellable, GError **error)
{
  GstRowRemoteFile *file = self->file;
  const gint64 timeout = file->address->timeout;
  const gint64 asked = gst_row_request_get_retry_seconds (self->request);
  const gboolean has_stalled = self->request->outcome == CURLE_OPERATION_TIMEDOUT;
  const gboolean is_untied = file->url != NULL && file->version == NULL;
  gint64 pause;

  if (self->offset >= self->retried_offset + RETRY_SPAN && !is_untied) {
    self->retried_offset = self->offset;
    self->n_retries = 0;
    self->has_stalled = FALSE;
  }
  if (!may_pass (self) || self->n_retries == MAX_RETRIES ||
      asked > timeout / G_USEC_PER_SEC || (has_stalled && self->has_stalled) ||
      (is_untied && !self->may_restart))
    return give_up (self, error);
  if (is_untied) {
    g_clear_pointer (&file->url, g_free);
    self->offset = 0;
  }
  self->has_stalled |= has_stalled;
  pause = MAX (asked * G_USEC_PER_SEC, timeout / 4 >> (MAX_RETRIES - self->n_retries));
  self->n_retries++;
  gst_row_download_clear (self);
  return gst_row_descriptor_wait (-1, 0, (int) (pause / 1000), cancellable, error);
}

/* Responses */

typedef struct {
  guint64 start, end, file_size; /* the last two may be GST_ROW_NO_END */
  gboolean is_range;
} Extent;

/* Reads the number at *@text, which may be NULL, and steps past it and one more byte. */
static guint64
take_number (const char **text)
{
  char *end;
  guint64 number;

  if (*text == NULL || !g_ascii_isdigit (**text))
    return GST_ROW_NO_END;
  number = g_ascii_strtoull (*text, &end, 10);
  *text = end + (*end != '\0');
  return number;
}

static Extent
find_extent (const GstRowRequest *request)
{
  const char *text = gst_row_request_get_header (request, "Content-Range");
  Extent extent = { 0, GST_ROW_NO_END, GST_ROW_NO_END,
    text != NULL || gst_row_request_get_status (request) == 206 };

  if (extent.is_range) {
    text = text != NULL ? strpbrk (text, G_CSET_DIGITS "*") : NULL;
    extent.start = take_number (&text);
    extent.end = take_number (&text) + 1;
    extent.file_size = take_number (&text);
  } else if (gst_row_request_get_header (request, "Transfer-Encoding") == NULL) {
    text = gst_row_request_get_header (request, "Content-Length");
    extent.end = extent.file_size = take_number (&text);
  }
  return extent;
}

static gboolean
has_header (const GstRowRequest *request, const char *name, const char *pattern)
{
  const char *value = gst_row_request_get_header (request, name);

  return value != NULL &&
      g_regex_match_simple (pattern, value, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* A weak ETag does not promise the same bytes, so alone it is no validator. */
static char *
find_version (const GstRowRequest *request)
{
  const gboolean is_strong = has_header (request, "ETag", "^(?!W/).");
  const char *const names[] = { "ETag", "Content-Encoding", "Last-Modified" };
  GString *version;

  if (!is_strong && gst_row_request_get_header (request, "Last-Modified") == NULL)
    return NULL;
  version = g_string_new (NULL);
  for (guint i = 0; i < G_N_ELEMENTS (names) - is_strong; i++) {
    const char *value = gst_row_request_get_header (request, names[i]);

    g_string_append_printf (version, "%s\n", value != NULL ? value : "");
  }
  return g_string_free (version, FALSE);
}

/* gzip and zstd are found from the bytes, and unpacked as a file's are. */
static gboolean
check_encoding (const GstRowDownload *self, GError **error)
{
  return !has_header (self->request, "Content-Encoding", "\\b(br|deflate|compress)\\b") ||
      gst_row_fail (error, FORMAT,
          "the server sends {input:%s} compressed, and neither with gzip nor with zstd.\n"
          "Download it first, as with curl --compressed.",
          self->file->address->name);
}

/* Takes the response, or drops it to ask for the whole file. */
static gboolean
accept_response (GstRowDownload *self, const char *url, GError **error)
{
  GstRowRemoteFile *file = self->file;
  const Extent extent = find_extent (self->request);
  g_autofree char *version = find_version (self->request);
  const gboolean can_tie = version != NULL && extent.file_size != GST_ROW_NO_END;
  const gboolean is_usable = extent.start <= self->offset &&
      (!extent.is_range || (extent.end > self->offset && extent.end <= extent.file_size));

  if (file->url != NULL &&
      (g_strcmp0 (version, file->version) != 0 || extent.file_size < self->offset ||
          (can_tie && file->size != GST_ROW_NO_END && extent.file_size != file->size)))
    return gst_row_fail_on_change (file->address, error);
  if (!is_usable || (file->url == NULL && !can_tie && extent.end != extent.file_size)) {
    if (file->url != NULL || self->omits_range)
      return gst_row_fail (error, IO,
          "Cannot read {input:%s}: the server sends another part than is asked for.\n"
          "Download it first.",
          file->address->name);
    self->omits_range = TRUE;
    gst_row_download_clear (self);
    return TRUE;
  }
  self->position = extent.start;
  self->response_end = extent.end;
  if (file->url != NULL) {
    /* Only the download of a file without a size can learn it here. */
    if (file->size == GST_ROW_NO_END)
      file->size = extent.file_size;
    return TRUE;
  }
  *file = (GstRowRemoteFile){ file->address, g_strdup (url), g_steal_pointer (&version),
    extent.file_size, extent.is_range && can_tie,
    has_header (self->request, "Content-Type", "^\\s*(text/|application/x)html"),
    has_header (self->request, "Transfer-Encoding", "chunked") };
  return check_encoding (self, error);
}

/* Leaves no request if another has to be made. */
static gboolean
start (GstRowDownload *self, GCancellable *cancellable, GError **error)
{
  g_autofree char *url = ask (self, cancellable, error);
  long status;

  if (url == NULL)
    return FALSE;
  status = gst_row_request_get_status (self->request);
  if (is_success (status) &&
      (self->request->body->len > 0 || self->request->outcome == CURLE_OK))
    return accept_response (self, url, error);
  /* An empty file has no first byte. */
  if ((status == 416 || status == 501) && self->file->url == NULL && !self->omits_range) {
    self->omits_range = TRUE;
    gst_row_download_clear (self);
    return TRUE;
  }
  return prepare_retry (self, cancellable, error);
}

/* A server that ignores ranges starts before the offset. */
static gsize
take_bytes (GstRowDownload *self, char *buffer, gsize size)
{
  GstRowRequest *request = self->request;
  const gsize n_held = request->body->len - request->n_taken;
  const gsize n_skipped = MIN (n_held, self->offset - self->position);

  size = MIN (size, n_held - n_skipped);
  size = MIN (size, MIN (self->end, self->response_end) - self->offset);
  memcpy (buffer, request->body->str + request->n_taken + n_skipped, size);
  request->n_taken += n_skipped + size;
  self->position += n_skipped + size;
  self->offset += size;
  return size;
}

gssize
gst_row_download_read (GstRowDownload *self, char *buffer, gsize size,
    GCancellable *cancellable, GError **error)
{
  while (size > 0 && self->offset < self->end &&
      (self->file->url == NULL || self->offset < self->file->size)) {
    gsize count;

    if (self->request == NULL) {
      if (start (self, cancellable, error))
        continue;
      gst_row_download_clear (self);
      return -1;
    }
    if (!gst_row_request_wait (self->request, 1, cancellable, error))
      return -1;
    count = take_bytes (self, buffer, size);
    /* A server may give less of a range than is asked for. */
    if (self->offset == self->response_end || self->offset == self->end)
      gst_row_download_clear (self);
    if (count > 0)
      return (gssize) count;
    if (self->request == NULL || !self->request->has_ended ||
        self->request->n_taken < self->request->body->len)
      continue;
    if (self->request->outcome == CURLE_OK && self->position == self->offset &&
        self->response_end == GST_ROW_NO_END && self->file->size == GST_ROW_NO_END)
      break;
    if (!prepare_retry (self, cancellable, error))
      return -1;
  }
  return 0;
}
