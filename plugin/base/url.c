/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/url.h"

#include <string.h>

static gboolean
has_scheme (const char *text, const char *scheme)
{
  return g_ascii_strncasecmp (text, scheme, strlen (scheme)) == 0;
}

gboolean
gst_row_is_s3_url (const char *text)
{
  return has_scheme (text, "s3://");
}

gboolean
gst_row_is_url (const char *text)
{
  return has_scheme (text, "http://") || has_scheme (text, "https://") ||
      gst_row_is_s3_url (text);
}

/* People paste passwords without encoding them. So if the first part is no host and port,
 * the login goes on to the last @. */
static const char *
find_host (const char *url)
{
  const char *start = strstr (url, "//") + 2;
  const char *end = start + strcspn (start, "/?#");
  const char *at = memrchr (start, '@', end - start);
  const char *host = at != NULL ? at + 1 : start;
  const char *colon = *host != '[' ? memchr (host, ':', end - host) : NULL;

  if (colon != NULL && colon + 1 + strspn (colon + 1, "0123456789") != end &&
      (at = strrchr (end, '@')) != NULL)
    return at + 1;
  return host;
}

const char *
gst_row_url_find_member (const char *url)
{
  const char *host = find_host (url);

  for (const char *mark = host; (mark = strchr (mark, '#')) != NULL; mark++) {
    const char *suffix = mark;

    while (suffix > host && g_ascii_isalnum (suffix[-1]))
      suffix--;
    if (!gst_row_is_s3_url (url) || (suffix < mark && suffix[-1] == '.'))
      return mark;
  }
  return NULL;
}

/* In S3 a ? is a glob's, unless it starts a parameter, as other programs take keys. */
static const char *
find_query (const char *url, const char *host, const char *end)
{
  for (const char *mark = host; (mark = memchr (mark, '?', end - mark)) != NULL; mark++) {
    const char *after = mark + 1;

    while (g_ascii_isalnum (*after) || *after == '_' || *after == '-')
      after++;
    if (!gst_row_is_s3_url (url) || (after - mark > 3 && *after == '='))
      return mark;
  }
  return end;
}

char *
gst_row_url_redact (const char *url)
{
  const char *host, *member;
  GString *shown;

  if (!gst_row_is_url (url))
    return g_strdup (url);
  host = find_host (url);
  if ((member = gst_row_url_find_member (url)) == NULL)
    member = host + strlen (host);
  shown = g_string_new_len (url, strstr (url, "//") + 2 - url);
  g_string_append_len (shown, host, find_query (url, host, member) - host);
  return g_string_free (g_string_append (shown, member), FALSE);
}
