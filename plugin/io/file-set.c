/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/database-uri.h"
#include "base/error.h"
#include "base/url.h"
#include "io/file-set-private.h"
#include "io/location.h"

const GstRowTableMarker gst_row_table_markers[] = {
  { "_delta_log", "", "a Delta" },
  { ".hoodie", "", "a Hudi" },
  { "metadata", ".metadata.json", "an Iceberg" },
  { NULL },
};

static gboolean
is_folder (const char *text, gsize size)
{
  g_autofree char *path = g_strndup (text, size);

  return g_file_test (path, G_FILE_TEST_IS_DIR);
}

static gboolean
names_one_file (const char *location)
{
  g_autofree char *path = gst_row_location_split (location, NULL);

  return gst_row_path_names_file (path);
}

/* The end of the folders at the start of @location that are meant literally. One that
 * exists is, whatever characters its name has. */
static const char *
skip_local_folders (const char *location)
{
  const char *at = location, *slash;

  if (is_folder (location, strlen (location)))
    return strchr (location, '\0');
  while ((slash = strchr (at, '/')) != NULL && is_folder (location, slash + 1 - location))
    at = slash + 1;
  slash = strchr (at, '#');
  return slash != NULL && slash > at && is_folder (location, slash - location) ? slash
                                                                               : at;
}

static const char *
skip_s3_folders (const char *url, const char *end)
{
  const char *at = url + strlen ("s3://"), *slash;

  if ((slash = memchr (at, '/', end - at)) == NULL)
    return end;
  do
    at = slash + 1;
  while ((slash = memchr (at, '/', end - at)) != NULL &&
      !gst_row_glob_has_wildcard (at, slash - at));
  return at;
}

/* A slash at the end asks for folders, and so for what is in them. */
static GStrv
split_pattern (const char *start, const char *end)
{
  g_autofree char *text = g_strndup (start, end - start);
  g_auto (GStrv) names = g_strsplit (text, "/", 0);
  g_autoptr (GStrvBuilder) pattern = g_strv_builder_new ();

  for (guint i = 0; names[i] != NULL; i++)
    if (*names[i] != '\0' || names[i + 1] == NULL)
      g_strv_builder_add (pattern, *names[i] != '\0' ? names[i] : "*");
  return g_strv_builder_end (pattern);
}

GstRowFileSet *
gst_row_file_set_new (const char *location)
{
  const char *rest, *end;
  GstRowFileSet *self;

  /* The reader refuses a malformed one, without showing its secrets. */
  if (gst_row_is_s3_url (location) && gst_row_url_check (location, NULL)) {
    if ((end = strstr (location, "/#")) != NULL)
      end++;
    else if ((end = gst_row_url_find_member (location)) == NULL)
      end = strchr (location, '\0');
    rest = skip_s3_folders (location, end);
  } else if (gst_row_is_url (location) || gst_row_is_database_uri (location) ||
      names_one_file (location)) {
    return NULL;
  } else {
    rest = skip_local_folders (location);
    end = gst_row_glob_find_end (rest);
  }
  if (end == location || (rest < end && !gst_row_glob_has_wildcard (rest, end - rest)))
    return NULL;

  self = g_new0 (GstRowFileSet, 1);
  self->folder = g_strdup_printf ("%.*s%s", (int) (rest - location), location,
      rest > location && rest[-1] != '/' ? "/" : "");
  self->pattern = split_pattern (rest, end);
  self->member = *end == '#' ? g_strdup (end + 1) : NULL;
  self->name = g_utf8_make_valid (location, end - location);
  return self;
}

void
gst_row_file_set_free (GstRowFileSet *self)
{
  g_free (self->name);
  g_free (self->folder);
  g_strfreev (self->pattern);
  g_free (self->member);
  g_clear_pointer (&self->files, g_array_unref);
  g_free (self);
}

gboolean
gst_row_is_file_set (const char *location)
{
  g_autoptr (GstRowFileSet) set =
      location != NULL ? gst_row_file_set_new (location) : NULL;

  return set != NULL;
}

gboolean
gst_row_file_set_may_have (const GstRowFileSet *self, const char *path)
{
  const char *const *pattern = (const char *const *) self->pattern;
  g_auto (GStrv) names = NULL;
  GstRowGlobState state;

  if (!g_str_has_prefix (path, self->folder) ||
      g_strv_length (self->pattern) > GST_ROW_MAX_GLOB_DEPTH)
    return FALSE;
  names = g_strsplit (path + strlen (self->folder), "/", 0);
  state = gst_row_glob_start (pattern);
  for (guint i = 0; names[i] != NULL; i++)
    state = gst_row_glob_step (pattern, state, names[i], names[i + 1] != NULL);
  return state != 0 && names[0] != NULL;
}

gsize
gst_row_find_table_folder (const char *folder)
{
  gsize size = strlen (folder);

  while (size > 1) {
    const char *slash = g_strrstr_len (folder, (gssize) size - 1, "/");
    const char *name = slash != NULL ? slash + 1 : folder;

    if (g_str_has_prefix (name, "data/"))
      return name - folder;
    if (memchr (name, '=', folder + size - name) == NULL)
      break;
    size = name - folder;
  }
  return size;
}

/* Such a table keeps the files of its earlier versions. */
static gboolean
check_no_table (const GstRowListing *self, const char *path, GError **error)
{
  for (const char *at = path; at != NULL; at = strchr (at + 1, '/')) {
    g_autofree char *folder = g_strndup (path, at - path + (*at == '/'));
    const char *kind = g_hash_table_lookup (self->tables, folder);
    g_autofree char *name = NULL;

    if (kind == NULL)
      continue;
    name = g_filename_display_name (*folder != '\0' ? folder : "./");
    return gst_row_fail (error, FORMAT,
        "{input:%s} is %s table, whose files also hold rows that were since changed or "
        "deleted.\nExport it to Parquet with a program that reads such tables.",
        name, kind);
  }
  return TRUE;
}

static int
compare_paths (gconstpointer a, gconstpointer b)
{
  return strcmp (
      ((const GstRowListedFile *) a)->path, ((const GstRowListedFile *) b)->path);
}

static void
clear_file (gpointer file)
{
  g_free (((GstRowListedFile *) file)->path);
}

static gboolean
list (
    GstRowFileSet *self, gboolean wants_sample, GCancellable *cancellable, GError **error)
{
  g_autoptr (GHashTable) tables =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  GstRowListing listing = { self, (const char *const *) self->pattern, wants_sample,
    tables, cancellable };

  self->files = g_array_new (FALSE, FALSE, sizeof (GstRowListedFile));
  g_array_set_clear_func (self->files, clear_file);
  if (g_strv_length (self->pattern) > GST_ROW_MAX_GLOB_DEPTH)
    return gst_row_fail (error, LIMIT, "{input:%s} has more than %d levels of folders.",
        self->name, GST_ROW_MAX_GLOB_DEPTH);
  if (!(gst_row_is_s3_url (self->folder) ? gst_row_list_s3_prefix : gst_row_list_folder) (
          &listing, error))
    return FALSE;
  g_array_sort (self->files, compare_paths);
  for (guint i = 0; g_hash_table_size (tables) > 0 && i < self->files->len; i++)
    if (!check_no_table (
            &listing, g_array_index (self->files, GstRowListedFile, i).path, error))
      return FALSE;
  return TRUE;
}

gboolean
gst_row_file_set_list (GstRowFileSet *self, GCancellable *cancellable, GError **error)
{
  if (!list (self, FALSE, cancellable, error))
    return FALSE;
  if (self->files->len > 0)
    return TRUE;
  if (self->pattern[0] == NULL)
    return gst_row_fail (error, IO,
        "{input:%s} has no files to read.\n"
        "Check the name. Names that start with . or _ are left out.",
        self->name);
  return gst_row_fail (error, IO,
      "no file matches {input:%s}.\n"
      "Check the pattern. A * stays within one name, and **/ stands for any folders.",
      self->name);
}

char *
gst_row_file_set_locate (const GstRowFileSet *self, const char *path)
{
  /* "-" is the standard input. */
  return g_strjoin ("#", g_str_equal (path, "-") ? "./-" : path, self->member, NULL);
}

char *
gst_row_file_set_find_sample (const char *location)
{
  g_autoptr (GstRowFileSet) self = gst_row_file_set_new (location);
  g_autoptr (GError) later = NULL;

  if (self == NULL || !list (self, TRUE, NULL, &later))
    return g_strdup (location);
  for (guint i = 0; i < self->files->len; i++) {
    const GstRowListedFile *file = &g_array_index (self->files, GstRowListedFile, i);

    if (file->size > 0)
      return gst_row_file_set_locate (self, file->path);
  }
  return g_strdup (location);
}
