/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "io/remote/address.h"

#include "base/error.h"
#include "base/url.h"

#define DEFAULT_TIMEOUT_SECONDS 30
#define MAX_TIMEOUT_SECONDS 1e6
#define DEFAULT_REGION "us-east-1"

static gboolean
matches (const char *pattern, const char *text)
{
  return g_regex_match_simple (pattern, text, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0);
}

/* An empty variable counts as unset. A line end would start another header. */
static const char *
get_variable (const char *name, const char *pattern, GError **error)
{
  const char *value = g_getenv (name);

  if (value == NULL || *value == '\0' || *error != NULL)
    return NULL;
  if (matches (pattern, value))
    return value;
  gst_row_set_error (error, SETTINGS,
      "the variable %s is malformed.\nSet it to %s, without spaces or a line end.", name,
      g_str_has_prefix (name, "AWS_ENDPOINT") ? "a URL such as https://host:9000"
          : g_str_equal (name, GST_ROW_TIMEOUT_VARIABLE) ? "a number of seconds above 0"
                                                         : "its value alone");
  return NULL;
}

static const char *
get_either (const char *name, const char *other, const char *pattern, GError **error)
{
  const char *value = get_variable (name, pattern, error);

  return value != NULL ? value : get_variable (other, pattern, error);
}

static GstRowAddress *
address_new (const char *url, GError **error)
{
  g_autoptr (GstRowAddress) self = g_new0 (GstRowAddress, 1);
  g_autofree char *shown = gst_row_url_redact (url);
  const char *timeout =
      get_variable (GST_ROW_TIMEOUT_VARIABLE, "^(?=.*[1-9])\\d+(\\.\\d+)?$", error);
  const double seconds =
      timeout != NULL ? g_ascii_strtod (timeout, NULL) : DEFAULT_TIMEOUT_SECONDS;

  self->name = g_utf8_make_valid (shown, -1);
  self->timeout = (gint64) (MIN (seconds, MAX_TIMEOUT_SECONDS) * G_USEC_PER_SEC);
  return *error == NULL && gst_row_url_check (url, error) ? g_steal_pointer (&self)
                                                          : NULL;
}

/* The web */

/* A % that starts no escape stands for itself. */
static char *
unescape (const char *start, const char *end)
{
  char *text = g_uri_unescape_segment (start, end, NULL);

  return text != NULL ? text : g_strndup (start, end - start);
}

static void
set_web_url (GstRowAddress *self, const char *url)
{
  const GstRowUrlParts parts = gst_row_url_split (url);
  GString *bare = g_string_new_len (url, parts.login - url);

  if (parts.login < parts.host) {
    const char *at = parts.host - 1;
    const char *colon = memchr (parts.login, ':', at - parts.login);

    self->user = unescape (parts.login, colon != NULL ? colon : at);
    self->password = unescape (colon != NULL ? colon + 1 : at, at);
  }
  g_string_append_len (bare, parts.host, parts.member - parts.host);
  self->url = g_string_free (bare, FALSE);
}

/* S3 */

static gboolean
set_keys (GstRowAddress *self, GError **error)
{
  static const char word[] = "^[!-~]+$";
  const char *region =
      get_either ("AWS_REGION", "AWS_DEFAULT_REGION", "^[-\\w]+$", error);

  self->region = g_strdup (region != NULL ? region : DEFAULT_REGION);
  self->user = g_strdup (get_variable ("AWS_ACCESS_KEY_ID", word, error));
  self->password = g_strdup (get_variable ("AWS_SECRET_ACCESS_KEY", word, error));
  self->token = g_strdup (get_variable ("AWS_SESSION_TOKEN", word, error));
  return *error == NULL &&
      ((self->user == NULL) == (self->password == NULL) ||
          gst_row_fail (error, SETTINGS,
              "only one of AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY is set.\n"
              "Set both, or neither for a public bucket."));
}

/* The bucket's URL, which ends in a slash. */
static GString *
locate_bucket (const GstRowAddress *self, const char *bucket, GError **error)
{
  const char *endpoint = get_either (
      "AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL", "^(?i)https?://(?!/)[^\\s?#@]+$", error);
  const char *domain =
      g_str_has_prefix (self->region, "cn-") ? "amazonaws.com.cn" : "amazonaws.com";
  GString *url;

  if (*error != NULL)
    return NULL;
  url = g_string_new (endpoint);
  if (endpoint != NULL)
    g_string_append_printf (
        url, "%s%s/", g_str_has_suffix (endpoint, "/") ? "" : "/", bucket);
  else if (matches ("^[-a-z0-9]+$", bucket))
    g_string_printf (url, "https://%s.s3.%s.%s/", bucket, self->region, domain);
  else /* Amazon's certificate does not cover a name with a dot. */
    g_string_printf (url, "https://s3.%s.%s/%s/", self->region, domain, bucket);
  return url;
}

/* Everything is escaped and ordered as the signature needs it, which old versions of
 * libcurl leave to their caller. */
static gboolean
set_s3_url (GstRowAddress *self, const char *location, gboolean is_listing,
    const char *page, GError **error)
{
  const GstRowUrlParts parts = gst_row_url_split (location);
  const char *key = parts.path + (*parts.path == '/');
  g_autofree char *bucket = g_strndup (parts.host, parts.path - parts.host);
  GString *url;

  if (!matches ("^\\w[-.\\w]*$", bucket) || (*key == '\0' && !is_listing))
    return gst_row_fail (error, SETTINGS,
        "{input:%s} does not name a bucket and a key.\n"
        "Write s3://bucket/key, or s3://bucket/prefix/ for all objects there.",
        self->name);
  /* libcurl would take those out, and so ask for another object. */
  if (!is_listing && matches ("(^|/)\\.\\.?(/|$)", key))
    return gst_row_fail (error, SETTINGS,
        "{input:%s} has . or .. in its key, where S3 takes them literally.\n"
        "Write the key without them, or download the object first.",
        self->name);
  if (!set_keys (self, error) || (url = locate_bucket (self, bucket, error)) == NULL)
    return FALSE;
  if (is_listing) {
    g_string_append (url, page != NULL ? "?continuation-token=" : "?");
    if (page != NULL)
      g_string_append_c (g_string_append_uri_escaped (url, page, NULL, FALSE), '&');
    g_string_append (url, "encoding-type=url&list-type=2");
    g_string_append (url, *key != '\0' ? "&prefix=" : "");
  }
  g_string_append_uri_escaped (url, key, is_listing ? NULL : "/", FALSE);
  self->url = g_string_free (url, FALSE);
  return TRUE;
}

static GstRowAddress *
locate (const char *url, gboolean is_listing, const char *page, GError **error)
{
  GError *failure = NULL;
  GstRowAddress *self = address_new (url, &failure);

  if (self != NULL && !gst_row_is_s3_url (url))
    set_web_url (self, url);
  else if (self != NULL && !set_s3_url (self, url, is_listing, page, &failure))
    g_clear_pointer (&self, gst_row_address_free);
  if (self == NULL)
    g_propagate_error (error, failure);
  return self;
}

GstRowAddress *
gst_row_address_new (const char *url, GError **error)
{
  return locate (url, FALSE, NULL, error);
}

GstRowAddress *
gst_row_address_new_for_listing (const char *prefix, const char *page, GError **error)
{
  return locate (prefix, TRUE, page, error);
}

void
gst_row_address_free (GstRowAddress *self)
{
  g_free (self->name);
  g_free (self->url);
  g_free (self->user);
  g_free (self->password);
  g_free (self->token);
  g_free (self->region);
  g_free (self);
}

/* By their spelling, so that no parser can disagree with libcurl's. */
gboolean
gst_row_address_has_origin_of (const GstRowAddress *self, const char *url)
{
  const gsize size = gst_row_url_split (self->url).path - self->url;

  return g_ascii_strncasecmp (self->url, url, size) == 0 &&
      strchr ("/?", url[size]) != NULL;
}
