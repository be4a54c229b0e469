/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/url.h"

#include <string.h>

#include "base/error.h"

gboolean
gst_row_has_scheme (const char *text, const char *scheme)
{
  return g_ascii_strncasecmp (text, scheme, strlen (scheme)) == 0;
}

gboolean
gst_row_is_s3_url (const char *text)
{
  return gst_row_has_scheme (text, "s3:/");
}

gboolean
gst_row_is_url (const char *text)
{
  return gst_row_has_scheme (text, "http:/") || gst_row_has_scheme (text, "https:/") ||
      gst_row_is_s3_url (text);
}

/* The colon after @host, unless that is followed by a port, or NULL. */
static const char *
find_stray_colon (const char *url, const char *host)
{
  const char *end = host + strcspn (host, "/?#");
  const char *colon = *host != '[' ? memchr (host, ':', end - host) : NULL;

  return colon != NULL &&
          (gst_row_is_s3_url (url) || colon + 1 == end ||
              colon + 1 + strspn (colon + 1, G_CSET_DIGITS) != end)
      ? colon
      : NULL;
}

/* People paste passwords without escaping them. So if what follows the login is no host
 * and port, the login goes on to the last @. */
static const char *
find_host (const char *url, const char *login)
{
  const char *at = memrchr (login, '@', strcspn (login, "/?#"));
  const char *host = at != NULL ? at + 1 : login;

  return find_stray_colon (url, host) != NULL && (at = strrchr (host, '@')) != NULL
      ? at + 1
      : host;
}

static const char *
find_member (const char *url, const char *path)
{
  for (const char *mark = path; (mark = strchr (mark, '#')) != NULL; mark++) {
    const char *suffix = mark;

    while (suffix > path && g_ascii_isalnum (suffix[-1]))
      suffix--;
    if (!gst_row_is_s3_url (url) || (suffix < mark && suffix[-1] == '.'))
      return mark;
  }
  return path + strlen (path);
}

/* In S3 a ? is a glob's, unless it starts a parameter, as other programs take keys. */
static const char *
find_query (const char *url, const char *path, const char *end)
{
  for (const char *mark = path; (mark = memchr (mark, '?', end - mark)) != NULL; mark++) {
    const gsize size = strspn (mark + 1, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_-");

    if (!gst_row_is_s3_url (url) || (size > 4 && mark[1 + size] == '='))
      return mark;
  }
  return end;
}

GstRowUrlParts
gst_row_url_split (const char *url)
{
  const char *slashes = strchr (url, '/');
  GstRowUrlParts parts = { slashes + strspn (slashes, "/") };

  parts.host = find_host (url, parts.login);
  parts.path = parts.host + strcspn (parts.host, "/?#");
  parts.member = find_member (url, parts.path);
  parts.query = find_query (url, parts.path, parts.member);
  return parts;
}

const char *
gst_row_url_find_member (const char *url)
{
  const char *member = gst_row_url_split (url).member;

  return *member != '\0' ? member : NULL;
}

gboolean
gst_row_url_check (const char *url, GError **error)
{
  const GstRowUrlParts parts = gst_row_url_split (url);
  g_autofree char *shown = gst_row_url_redact (url);

  if (gst_row_is_s3_url (url) && (parts.login < parts.host || parts.query < parts.member))
    return gst_row_fail (error, SETTINGS,
        "{input:%s}: an S3 URL takes no login or parameters.\n"
        "Set AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_REGION instead.",
        shown);
  if (parts.login + strcspn (parts.login, "/?#") < parts.host)
    return gst_row_fail (error, SETTINGS,
        "a password has a character with a meaning in a URL.\n"
        "Write / as %%2F, ? as %%3F and # as %%23.");
  return (parts.login - strchr (url, '/') == 2 && parts.host < parts.path &&
             find_stray_colon (url, parts.host) == NULL) ||
      gst_row_fail (error, SETTINGS,
          "{input:%s}: the URL is malformed.\n"
          "Write https://host/path or s3://bucket/key, with two slashes.",
          shown);
}

char *
gst_row_url_redact (const char *url)
{
  GstRowUrlParts parts;
  GString *shown;

  if (!gst_row_is_url (url))
    return g_strdup (url);
  parts = gst_row_url_split (url);
  shown = g_string_new_len (url, parts.login - url);
  /* What is no host may be the start of a login. */
  if (find_stray_colon (url, parts.host) != NULL)
    return g_string_free (g_string_append (shown, "..."), FALSE);
  g_string_append_len (shown, parts.host, parts.query - parts.host);
  return g_string_free (g_string_append (shown, parts.member), FALSE);
}

static gboolean
redact_match (const GMatchInfo *match, GString *result, gpointer unused)
{
  g_autofree char *url = g_match_info_fetch (match, 0);
  g_autofree char *shown = gst_row_url_redact (url);

  g_string_append (result, shown);
  return FALSE;
}

/* A comma may be a password's or a query's, so only a backtick or a URL ends one. */
char *
gst_row_url_redact_list (const char *list)
{
  g_autoptr (GRegex) url =
      g_regex_new ("(?<![^,` ])(https?|s3):/.*?(?=`|,[ `]*(https?|s3):/|\\z)",
          G_REGEX_CASELESS | G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL);

  return g_regex_replace_eval (url, list, -1, 0, 0, redact_match, NULL, NULL);
}
