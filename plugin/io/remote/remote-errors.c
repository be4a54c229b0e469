/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "io/remote/remote-errors.h"

#include "base/error.h"

#define TRY_LATER "Run this again later."
#define CHECK_KEYS \
  "Check AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_SESSION_TOKEN, and " \
  "AWS_ENDPOINT_URL if the store is not Amazon's."

static gboolean
fail (
    const GstRowAddress *address, const char *cause, const char *way_out, GError **error)
{
  return gst_row_fail (
      error, IO, "Cannot read {input:%s}: %s.\n%s", address->name, cause, way_out);
}

gboolean
gst_row_fail_on_transfer (
    const GstRowAddress *address, const GstRowRequest *request, GError **error)
{
  const char *detail = gst_row_request_describe (request);

  switch (request->outcome) {
    case CURLE_OPERATION_TIMEDOUT:
      return gst_row_fail (error, INCOMPLETE,
          "{input:%s}: the server has sent nothing for %g s.\n"
          "Run this again later, or allow it more seconds in " GST_ROW_TIMEOUT_VARIABLE
          ".",
          address->name, (double) address->timeout / G_USEC_PER_SEC);
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CACERT_BADFILE:
      return fail (address, detail,
          "Check the host's name. To trust an authority of your own, name its "
          "certificate in SSL_CERT_FILE.",
          error);
    case CURLE_COULDNT_RESOLVE_PROXY: /* whose detail may have the proxy's password */
      return fail (address, "the proxy cannot be found",
          "Check the variables https_proxy, http_proxy and all_proxy.", error);
    case CURLE_URL_MALFORMAT: /* whose detail may have the URL */
      return fail (address, "the URL is malformed", "Check its host and port.", error);
    default:
      if (gst_row_request_get_status (request) != 0)
        return gst_row_fail (error, INCOMPLETE,
            "{input:%s} was cut off: %s.\nRun this again, or download the file first.",
            address->name,
            request->outcome == CURLE_OK ? "the server ended it early" : detail);
      return fail (address, detail,
          address->region != NULL
              ? "Check the network, and AWS_REGION or AWS_ENDPOINT_URL."
              : "Check the URL and the network.",
          error);
  }
}

/* The text of an element of S3's error document, if it is a plain word. */
static char *
find_word (const GstRowRequest *request, const char *element)
{
  g_autofree char *tag = g_strdup_printf ("<%s>", element);
  const char *start = strstr (request->body->str, tag);
  gsize size;

  if (start == NULL)
    return NULL;
  start += strlen (tag);
  size = strspn (start, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-");
  return size > 0 && size < 64 && start[size] == '<' ? g_strndup (start, size) : NULL;
}

static char *
find_region (const GstRowRequest *request)
{
  const char *header = gst_row_request_get_header (request, "x-amz-bucket-region");

  return header != NULL && g_regex_match_simple ("^[-\\w]{1,63}$", header, G_REGEX_RAW, 0)
      ? g_strdup (header)
      : find_word (request, "Region");
}

static gboolean
fail_in_s3 (const GstRowAddress *address, const GstRowRequest *request, const char *code,
    GError **error)
{
  static const struct {
    const char *codes, *cause, *way_out;
  } known[] = {
    { "NoSuchKey", "there is no such object",
        "Check the key. To read all objects under a prefix, end it with a slash." },
    { "NoSuchBucket|InvalidBucketName", "there is no such bucket",
        "Check its name, and AWS_ENDPOINT_URL if the store is not Amazon's." },
    { "InvalidAccessKeyId", "the store does not know the access key", CHECK_KEYS },
    { "SignatureDoesNotMatch", "the secret key is wrong", CHECK_KEYS },
    { "ExpiredToken|InvalidToken(Id)?|TokenRefreshRequired",
        "the session's token is wrong or has expired",
        "Log in again, and set AWS_SESSION_TOKEN and both keys anew." },
    { "RequestTimeTooSkewed", "this computer's clock is wrong", "Set the clock." },
    { "InvalidObjectState", "the object is archived", "Restore it first." },
    { "PermanentRedirect|AuthorizationHeaderMalformed|IllegalLocationConstraint\\w*",
        "the bucket is in another region", "Set AWS_REGION to the bucket's." },
    { "AccessDenied", "the keys do not allow it",
        "Check the key's name, and that they have s3:GetObject and s3:ListBucket there." },
  };
  const long status = gst_row_request_get_status (request);
  g_autofree char *region = find_region (request);

  if ((status == 301 || status == 400) && region != NULL &&
      !g_str_equal (region, address->region))
    return gst_row_fail (error, IO,
        "Cannot read {input:%s}: the bucket is in the region %s, not %s.\n"
        "Set AWS_REGION=%s.",
        address->name, region, address->region, region);
  if (status == 403 && address->user == NULL)
    return fail (address, "it is not public, and no keys are set",
        "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY. For a profile's keys, run "
        "eval \"$(aws configure export-credentials --format env)\".",
        error);
  for (guint i = 0; i < G_N_ELEMENTS (known); i++) {
    g_autofree char *pattern = g_strdup_printf ("^(%s)$", known[i].codes);

    if (g_regex_match_simple (pattern, code, 0, 0))
      return fail (address, known[i].cause, known[i].way_out, error);
  }
  return gst_row_fail (error, IO,
      "Cannot read {input:%s}: the store answers %ld, %s.\n%s", address->name, status,
      code, status >= 500 || status == 429 ? TRY_LATER : CHECK_KEYS);
}

gboolean
gst_row_fail_on_status (
    const GstRowAddress *address, const GstRowRequest *request, GError **error)
{
  const long status = gst_row_request_get_status (request);
  g_autofree char *code = address->region != NULL ? find_word (request, "Code") : NULL;
  const char *meaning = "", *way_out = "Check the URL.";

  if (code != NULL)
    return fail_in_s3 (address, request, code, error);
  if (status == 429 || status >= 500) {
    meaning = status == 429 ? " (too many requests)" : " (a fault of its own)";
    way_out = TRY_LATER;
  } else if (address->region != NULL) {
    way_out = "Check that AWS_ENDPOINT_URL names an S3 server.";
  } else if (status == 401) {
    meaning = " (a login is needed)";
    way_out = address->user != NULL
        ? "Check the user and the password. They follow no redirect to another server."
        : "Write https://user:password@host/path.";
  } else if (status == 403) {
    meaning = " (forbidden)";
    way_out =
        "Check the URL, and put it in quotes. If it is signed, it may have expired.";
  } else if (status == 404 || status == 410) {
    meaning = " (not found)";
  }
  return gst_row_fail (error, IO, "Cannot read {input:%s}: the server answers %ld%s.\n%s",
      address->name, status, meaning, way_out);
}

gboolean
gst_row_fail_on_change (const GstRowAddress *address, GError **error)
{
  return gst_row_fail (error, INCOMPLETE,
      "{input:%s} changed while it was read.\n"
      "Run this again. If the server makes it anew each time, download it first.",
      address->name);
}
