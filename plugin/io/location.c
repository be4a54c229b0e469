/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "io/location.h"

#include <sys/stat.h>

#include "base/database-uri.h"
#include "base/error.h"
#include "base/url.h"
#include "io/descriptor.h"

gboolean
gst_row_path_names_file (const char *path)
{
  struct stat status;

  return gst_row_descriptor_from_name (path, 0) >= 0 ||
      (stat (path, &status) == 0 && !S_ISDIR (status.st_mode));
}

gboolean
gst_row_path_is_regular_file (const char *path)
{
  return gst_row_descriptor_from_name (path, 0) < 0 &&
      g_file_test (path, G_FILE_TEST_IS_REGULAR);
}

char *
gst_row_location_split (const char *location, const char **member)
{
  char *path = g_strdup (location), *mark = NULL;

  if (gst_row_is_url (location) && (mark = (char *) gst_row_url_find_member (path)))
    *mark = '\0';
  while (!gst_row_is_url (location) && strchr (location, '#') != NULL &&
      !gst_row_path_names_file (path)) {
    if ((mark = strrchr (path, '#')) == NULL) {
      g_free (path);
      path = g_strdup (location);
      break;
    }
    *mark = '\0';
  }
  if (member != NULL)
    *member = mark != NULL ? location + strlen (path) + 1 : NULL;
  return path;
}

gboolean
gst_row_location_can_reopen (const char *location)
{
  g_autofree char *path = gst_row_location_split (location, NULL);

  return gst_row_is_url (path) || gst_row_path_is_regular_file (path);
}

/* Shows the redacted @uri up to the first of @ends. */
static gboolean
refuse_uri (const char *uri, const char *ends, GError **error)
{
  g_autofree char *shown = gst_row_database_uri_redact (uri);
  g_autofree char *quoted = gst_row_quote (shown, (gssize) strcspn (shown, ends));

  return gst_row_fail (error, SETTINGS,
      "%s is a URI, where a path is needed.\n"
      "Name a local file or an https:// or s3:// URL, or use sqlsrc or sqlsink for a database.",
      quoted);
}

gboolean
gst_row_location_check (const char *location, GError **error)
{
  if (gst_row_is_url (location))
    return gst_row_url_check (location, error);
  return !gst_row_is_database_uri (location) || refuse_uri (location, "", error);
}

gboolean
gst_row_location_check_output (const char *location, GError **error)
{
  g_autofree char *shown = gst_row_url_redact (location);
  g_autofree char *quoted = gst_row_quote (shown, -1);

  return !gst_row_is_url (location) ||
      gst_row_fail (error, SETTINGS,
          "%s is a URL, which rowjoin reads but does not write to.\n"
          "Write to a local file, and then upload it, as with %s.",
          quoted, gst_row_is_s3_url (location) ? "aws s3 cp" : "curl --upload-file");
}

/* What follows the comma may be the rest of a password or a query, which would be shown
 * as the name of a file. */
static gboolean
check_unquoted_url (const char *item, GError **error)
{
  const char *end = item + strcspn (item, ",");
  g_autofree char *url = g_strndup (item, end - item);
  g_autofree char *shown = gst_row_url_redact (url);
  const GstRowUrlParts parts = gst_row_url_split (url);

  return *end == '\0' || gst_row_is_url (end + strspn (end, ", `")) ||
      (*parts.path != '\0' && (parts.query == parts.member || *parts.member != '\0')) ||
      gst_row_fail (error, SETTINGS,
          "it is unclear whether a comma ends the URL %s.\nPut the URL in backticks.",
          *parts.path != '\0' ? shown : "before it");
}

gboolean
gst_row_location_check_list (const char *list, GError **error)
{
  for (const char *at = list; *at != '\0'; at += strcspn (at, ",")) {
    at += strspn (at, ", `");
    if (gst_row_is_database_uri (at))
      return refuse_uri (at, ",`", error);
    if (!gst_row_is_url (at))
      continue;
    if (at > list && at[-1] == '`')
      at += strcspn (at, "`");
    else if (!check_unquoted_url (at, error))
      return FALSE;
  }
  return TRUE;
}
