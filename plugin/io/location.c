/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "io/location.h"

#include <sys/stat.h>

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
