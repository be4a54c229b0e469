/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/database-file.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/database-uri.h"
#include "base/error.h"
#include "io/location.h"
#include "row/native-type.h"

#define SUFFIXES "\\.(duckdb|ddb|sqlite3?|db3?)"
#define SQLITE_MAGIC ((GstRowMagic) GST_ROW_MAGIC ("SQLite format 3\0"))

/* After a checksum. The version's number follows. */
#define DUCKDB_MAGIC ((GstRowMagic) GST_ROW_MAGIC ("DUCK"))
#define DUCKDB_MAGIC_OFFSET 8

/* The start of the URI of a file that starts with @head, or NULL. */
static const char *
find_prefix (const char *head, gsize size)
{
  if (size < GST_ROW_MAX_MAGIC_SIZE || head[GST_ROW_MAX_MAGIC_SIZE - 1] != '\0')
    return NULL;
  if (gst_row_magic_matches (SQLITE_MAGIC, head, size))
    return GST_ROW_SQLITE_PREFIX;
  return gst_row_magic_matches (
             DUCKDB_MAGIC, head + DUCKDB_MAGIC_OFFSET, size - DUCKDB_MAGIC_OFFSET)
      ? GST_ROW_DUCKDB_PREFIX
      : NULL;
}

static const char *
find_file_prefix (const char *path)
{
  char head[GST_ROW_MAX_MAGIC_SIZE];
  gssize size;
  int fd;

  if (!gst_row_path_is_regular_file (path) ||
      (fd = open (path, O_RDONLY | O_CLOEXEC)) < 0)
    return NULL;
  size = read (fd, head, sizeof head);
  close (fd);
  return find_prefix (head, MAX (size, 0));
}

char *
gst_row_database_file_find_uri (const char *path)
{
  const char *prefix = find_file_prefix (path);

  return prefix != NULL ? g_strconcat (prefix, path, NULL) : NULL;
}

static gboolean
matches (const char *pattern, const char *name)
{
  return g_regex_match_simple (pattern, name, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* A pipe's first row may be shorter than the head, so only a name is reason to wait. */
gboolean
gst_row_database_file_refuse_input (
    GstRowPeeker *input, const char *path, GCancellable *cancellable, GError **error)
{
  const char *prefix, *name = input->parent.name;
  GstRowMagic head;
  gboolean is_local;

  if (!gst_row_peeker_starts_with (input, SQLITE_MAGIC, cancellable, error) &&
      (*error != NULL || strrchr (path, '.') == NULL ||
          strcasestr (strrchr (path, '.'), "db") == NULL))
    return *error == NULL;
  head = gst_row_peeker_get_head (input, cancellable, error);
  if (*error != NULL || (prefix = find_prefix (head.bytes, head.size)) == NULL)
    return *error == NULL;
  is_local = find_file_prefix (path) != NULL;
  return gst_row_fail (error, FORMAT,
      "{input:%s} is a %s database.\n%s a table by its URI, as in '%s%s#table'.", name,
      g_str_equal (prefix, GST_ROW_SQLITE_PREFIX) ? "SQLite" : "DuckDB",
      is_local ? "Name" : "Save it as a plain file on this machine, and name", prefix,
      is_local ? name : "FILE");
}

gboolean
gst_row_database_file_refuse_output (
    const char *location, gboolean gives_format, GError **error)
{
  g_autofree char *path = NULL, *table = NULL, *name = NULL;
  const char *prefix;

  if (!matches (SUFFIXES "(#[^/]*)?$", location))
    return TRUE;
  name = g_filename_display_name (location);
  path = gst_row_database_uri_split (location, &table);
  if ((prefix = find_file_prefix (path)) == NULL && gives_format)
    return TRUE;
  if (prefix == NULL)
    prefix =
        matches ("\\.(duck|d)db$", path) ? GST_ROW_DUCKDB_PREFIX : GST_ROW_SQLITE_PREFIX;
  return gst_row_fail (error, SETTINGS,
      "%s names a database.\nName a table by its URI, as in '%s%s%s'.", name, prefix,
      name, table != NULL ? "" : "#table");
}
