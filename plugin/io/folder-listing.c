/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lists a local folder and those below it. It follows symbolic links. */
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/error.h"
#include "io/file-set-private.h"

typedef struct _Folder Folder;
struct _Folder {
  const char *path; /* empty, or with a slash at its end */
  GstRowGlobState state;
  struct stat status;
  gboolean is_linked; /* there is a link on the way from the set's folder */
  const Folder *parent;
};

typedef struct {
  GstRowListing *listing;
  GPtrArray *linked; /* the paths of the files that are reached through a link */
} Walk;

static gboolean
fail_to_read (const char *path, GError **error)
{
  const int cause = errno;
  g_autofree char *name = g_filename_display_name (*path != '\0' ? path : "./");

  errno = cause;
  return gst_row_fail_errno (error, "Cannot read", name);
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (*(const char *const *) a, *(const char *const *) b);
}

/* Sorted, so that no error depends on the file system. NULL with errno on a failure. */
static GPtrArray *
read_names (const char *path)
{
  DIR *folder = opendir (*path != '\0' ? path : ".");
  const struct dirent *entry;
  GPtrArray *names;
  int cause;

  if (folder == NULL)
    return NULL;
  names = g_ptr_array_new_with_free_func (g_free);
  for (errno = 0; (entry = readdir (folder)) != NULL; errno = 0)
    if (!g_str_equal (entry->d_name, ".") && !g_str_equal (entry->d_name, ".."))
      g_ptr_array_add (names, g_strdup (entry->d_name));
  cause = errno;
  closedir (folder);
  g_ptr_array_sort (names, compare_names);
  if (cause != 0)
    g_clear_pointer (&names, g_ptr_array_unref);
  errno = cause;
  return names;
}

static void
look_for_table (GstRowListing *listing, const char *folder)
{
  for (const GstRowTableMarker *at = gst_row_table_markers; at->folder != NULL; at++) {
    g_autofree char *path = g_strconcat (folder, at->folder, NULL);
    g_autoptr (GPtrArray) names = *at->suffix != '\0' ? read_names (path) : NULL;
    gboolean is_table = *at->suffix == '\0' && g_file_test (path, G_FILE_TEST_IS_DIR);

    for (guint i = 0; names != NULL && i < names->len; i++)
      is_table |= g_str_has_suffix (names->pdata[i], at->suffix);
    if (is_table)
      g_hash_table_insert (listing->tables, g_strdup (folder), (gpointer) at->kind);
  }
}

static gboolean
check_no_loop (const Folder *folder, GError **error)
{
  for (const Folder *above = folder->parent; above != NULL; above = above->parent) {
    g_autofree char *name = NULL;

    if (above->status.st_dev != folder->status.st_dev ||
        above->status.st_ino != folder->status.st_ino)
      continue;
    name = g_filename_display_name (folder->path);
    return gst_row_fail (error, IO,
        "{input:%s} leads back to a folder that it lies in.\n"
        "Remove the link, or name the files with a pattern that leaves it out.",
        name);
  }
  return TRUE;
}

static gboolean walk_folder (Walk *self, const Folder *folder, GError **error);

static gboolean
add_file (Walk *self, const char *path, const Folder *found, GError **error)
{
  const struct stat *status = &found->status;
  GstRowListedFile file = { NULL, status->st_size,
    status->st_mtim.tv_sec * G_GINT64_CONSTANT (1000000000) + status->st_mtim.tv_nsec,
    status->st_dev, status->st_ino };

  if (!S_ISREG (status->st_mode)) {
    g_autofree char *name = g_filename_display_name (path);

    return gst_row_fail (error, IO,
        "{input:%s} is a pipe, a socket or a device, and not a file.\n"
        "Move it away, or name the files with a pattern that leaves it out.",
        name);
  }
  file.path = g_strdup (path);
  g_array_append_val (self->listing->set->files, file);
  if (found->is_linked)
    g_ptr_array_add (self->linked, file.path);
  return TRUE;
}

static gboolean
visit (Walk *self, const Folder *folder, const char *name, GError **error)
{
  const char *const *pattern = self->listing->pattern;
  const gboolean may_be_file =
      gst_row_glob_step (pattern, folder->state, name, FALSE) != 0;
  g_autofree char *path = g_strconcat (folder->path, name, NULL), *inside = NULL;
  Folder found = { .state = gst_row_glob_step (pattern, folder->state, name, TRUE),
    .is_linked = folder->is_linked,
    .parent = folder };

  if (found.state == 0)
    return TRUE;
  if (lstat (path, &found.status) != 0)
    return (errno == ENOENT && !may_be_file) || fail_to_read (path, error);
  if (S_ISLNK (found.status.st_mode)) {
    found.is_linked = TRUE;
    if (stat (path, &found.status) != 0)
      return (errno == ENOENT && !may_be_file) || fail_to_read (path, error);
  }
  if (!S_ISDIR (found.status.st_mode))
    return !may_be_file || add_file (self, path, &found, error);
  inside = g_strconcat (path, "/", NULL);
  found.path = inside;
  return check_no_loop (&found, error) && walk_folder (self, &found, error);
}

static gboolean
walk_folder (Walk *self, const Folder *folder, GError **error)
{
  g_autoptr (GPtrArray) names = read_names (folder->path);

  if (names == NULL)
    return fail_to_read (folder->path, error);
  if (g_cancellable_is_cancelled (self->listing->cancellable))
    return gst_row_fail_stopped (error);
  look_for_table (self->listing, folder->path);
  for (guint i = 0; i < names->len; i++) {
    const GArray *files = self->listing->set->files;

    if (self->listing->wants_sample && files->len > 0 &&
        g_array_index (files, GstRowListedFile, files->len - 1).size > 0)
      break;
    if (!visit (self, folder, names->pdata[i], error))
      return FALSE;
  }
  return TRUE;
}

/* As with latest.csv, a link to one of the other files. */
static gboolean
check_read_once (const Walk *self, GError **error)
{
  const GstRowFileSet *set = self->listing->set;
  g_autoptr (GHashTable) links =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree char *root = realpath (*set->folder != '\0' ? set->folder : ".", NULL);

  for (guint i = 0; i < self->linked->len; i++) {
    char *target = realpath (self->linked->pdata[i], NULL);

    if (target != NULL)
      g_hash_table_insert (links, target, self->linked->pdata[i]);
  }
  for (guint i = 0; root != NULL && i < set->files->len; i++) {
    const char *path = g_array_index (set->files, GstRowListedFile, i).path;
    g_autofree char *real = g_build_filename (root, path + strlen (set->folder), NULL);
    const char *link = g_hash_table_lookup (links, real);
    g_autofree char *one = NULL, *other = NULL;

    if (link == NULL)
      continue;
    one = g_filename_display_name (link);
    other = g_filename_display_name (path);
    return gst_row_fail (error, IO,
        "{input:%s} is a link to {input:%s}, whose rows would come twice.\n"
        "Name the files with a pattern that leaves one out.",
        one, other);
  }
  return TRUE;
}

gboolean
gst_row_list_folder (GstRowListing *self, GError **error)
{
  const char *path = self->set->folder;
  g_autofree char *table = g_strndup (path, gst_row_find_table_folder (path));
  g_autoptr (GPtrArray) linked = g_ptr_array_new ();
  Walk walk = { self, linked };
  Folder root = { path, gst_row_glob_start (self->pattern) };

  if (stat (*path != '\0' ? path : ".", &root.status) != 0)
    return fail_to_read (path, error);
  look_for_table (self, table);
  return walk_folder (&walk, &root, error) &&
      (linked->len == 0 || check_read_once (&walk, error));
}
