/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/database-uri.h"

#include <string.h>

#include "base/error.h"
#include "base/url.h"

/* How the name of a parameter ends if its value is a secret. sslkey names a file. */
#define SECRET_NAME "(pass(word|wd|phrase)?|pwd|token|secret|(?<!ssl)key)"

/* Offsets into a URI. */
typedef struct {
  gsize password; /* of the colon before it; equal to end if there is none */
  gsize end;      /* of the @ after the login, or 0 */
  gboolean is_unclear;
} Login;

gboolean
gst_row_is_database_file_uri (const char *text)
{
  return gst_row_has_scheme (text, "duckdb:") ||
      gst_row_has_scheme (text, GST_ROW_SQLITE_PREFIX);
}

/* JDBC URIs count too, and so do URIs whose "//" was normalised to "/" like a path. Taken
 * for file names, they would appear in messages with their passwords. */
gboolean
gst_row_is_database_uri (const char *text)
{
  /* Compiling the expression takes longer than opening a file. */
  return strchr (text, ':') != NULL && !gst_row_is_url (text) &&
      g_regex_match_simple (
          "^(duckdb:|sqlite:|(postgres(ql)?|clickhouses?):/|(jdbc:)?(?!file:)[a-z][a-z0-9+]+://)",
          text, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* People paste passwords without encoding them. So an @ past the host is taken for the
 * end of the password, unless it follows a well-formed host and path, in a parameter or
 * table. */
static Login
find_login (const char *text)
{
  const char *slashes = strstr (text, ":/"), *start, *at, *colon;
  gboolean is_unclear;

  if (slashes == NULL || gst_row_is_database_file_uri (text))
    return (Login){ 0 };

  start = slashes + strlen (g_str_has_prefix (slashes, "://") ? "://" : ":/");
  is_unclear = strchr (start + strcspn (start, "/?#"), '@') != NULL &&
      !g_regex_match_simple (
          "^([^/?#]*@)?((\\[[^]]*]|[^:/?#@,[]*+)(:\\d+)?,?)*+/[^@?#]*[?#]", start, 0, 0);
  at = memrchr (start, '@', is_unclear ? strlen (start) : strcspn (start, "/?#"));
  if (at == NULL)
    return (Login){ 0 };
  colon = memchr (start, ':', at - start);
  return (Login){ (colon != NULL ? colon : at) - text, at - text,
    is_unclear && colon != NULL };
}

char *
gst_row_database_uri_split (const char *text, char **table)
{
  Login login = find_login (text);
  const char *mark = strchr (text + (login.password < login.end ? login.end : 0), '#');

  *table = mark != NULL ? g_strdup (mark + 1) : NULL;
  return mark != NULL ? g_strndup (text, mark - text) : g_strdup (text);
}

/* Cuts the parameters that @name matches from @uri. Returns the last one's value. */
static char *
cut_parameters (GString *uri, const char *name)
{
  gsize at = strcspn (uri->str, "?#");
  char *value = NULL;

  while (uri->str[at] == '?' || uri->str[at] == '&') {
    const char *start = uri->str + at + 1;
    gsize size = strcspn (start, "&#"), name_size = strcspn (start, "=&#");
    g_autofree char *found = g_uri_unescape_segment (start, start + name_size, NULL);

    if (found == NULL || name_size == size ||
        !g_regex_match_simple (name, found, G_REGEX_CASELESS, 0)) {
      at += size + 1;
      continue;
    }
    g_free (value);
    value = g_strndup (start + name_size + 1, size - name_size - 1);
    g_string_erase (uri, start[size] == '&' ? at + 1 : at, size + 1);
  }
  return value;
}

/* Replaces all that follows the first match of @pattern. */
static char *
hide_after (const char *text, const char *pattern)
{
  g_autofree char *whole = g_strconcat (pattern, "\\K.+", NULL);
  g_autoptr (GRegex) regex =
      g_regex_new (whole, G_REGEX_CASELESS | G_REGEX_DOTALL | G_REGEX_RAW, 0, NULL);

  return g_regex_replace_literal (regex, text, -1, 0, "...", 0, NULL);
}

char *
gst_row_database_uri_redact (const char *text)
{
  Login login = find_login (text);
  const char *colon = strchr (text, ':');
  g_autoptr (GString) uri = NULL;

  if (gst_row_is_url (text))
    return gst_row_url_redact (text);
  /* Somebody may name a database's file by its URL. */
  if (colon != NULL && gst_row_is_url (colon + 1)) {
    g_autofree char *shown = gst_row_url_redact (colon + 1);

    return g_strdup_printf ("%.*s:%s", (int) (colon - text), text, shown);
  }
  uri = g_string_new (text);
  g_string_erase (uri, login.password, login.end - login.password);
  g_free (cut_parameters (uri, SECRET_NAME "$"));
  /* Somebody may give another form, such as libpq's host=... password=... or JDBC's with
   * semicolons. Each quotes in its own way, so all that follows is hidden. */
  return hide_after (uri->str,
      gst_row_is_database_uri (text) ? "[;?&][\\w -]*" SECRET_NAME " *="
                                     : "(password|" SECRET_NAME "[\"' ]*[=:])");
}

char *
gst_row_redact_location (const char *location)
{
  return gst_row_is_database_uri (location) ? gst_row_database_uri_redact (location)
                                            : gst_row_url_redact (location);
}

char *
gst_row_database_uri_take_password (const char *uri, char **password, GError **error)
{
  Login login = find_login (uri);
  g_autoptr (GString) bare = g_string_new (uri);
  g_autofree char *encoded = NULL, *shown = NULL;

  g_string_erase (bare, login.password, login.end - login.password);
  encoded = cut_parameters (bare, "^password$");
  if (encoded == NULL && login.password < login.end)
    encoded = g_strndup (uri + login.password + 1, login.end - login.password - 1);

  *password = login.is_unclear ? NULL : g_uri_unescape_string (encoded, NULL);
  if (encoded == NULL || *password != NULL)
    return g_string_free (g_steal_pointer (&bare), FALSE);

  shown = gst_row_database_uri_redact (uri);
  gst_row_set_error (error, SETTINGS,
      "{input:%s}: the password has a character with a meaning in a URI.\n"
      "Write %% as %%25, / as %%2F, ? as %%3F, # as %%23 and @ as %%40.",
      shown);
  return NULL;
}
