/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "io/location.h"

#include <sys/stat.h>

#include "base/database-uri.h"
#include "base/error.h"
#include "io/descriptor.h"

static gboolean
names_file (const char *path)
{
  struct stat status;

  return gst_row_descriptor_from_name (path, 0) >= 0 ||
      (stat (path, &status) == 0 && !S_ISDIR (status.st_mode));
}

char *
gst_row_location_split (const char *location, const char **member)
{
  char *path = g_strdup (location), *mark = NULL;

  while (strchr (location, '#') != NULL && !names_file (path)) {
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

/* Shows the redacted @uri up to the first of @ends. */
static gboolean
refuse_uri (const char *uri, const char *ends, GError **error)
{
  g_autofree char *shown = gst_row_database_uri_redact (uri);
  g_autofree char *quoted = gst_row_quote (shown, (gssize) strcspn (shown, ends));

  return gst_row_fail (error, SETTINGS,
      "%s is a URI, where a path is needed.\n"
      "Name a local file, or use sqlsrc or sqlsink for a database.",
      quoted);
}

gboolean
gst_row_location_check (const char *location, GError **error)
{
  return !gst_row_is_database_uri (location) || refuse_uri (location, "", error);
}

gboolean
gst_row_location_check_list (const char *list, GError **error)
{
  for (const char *at = list; *at != '\0'; at += strcspn (at, ",")) {
    at += strspn (at, ", `");
    if (gst_row_is_database_uri (at))
      return refuse_uri (at, ",`", error);
  }
  return TRUE;
}
