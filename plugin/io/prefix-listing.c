/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Lists the objects under a prefix as if they lay in folders. */
#include "io/file-set-private.h"
#include "io/remote/remote.h"

/* Notes the table that @url is a marker of, if any. */
static void
look_for_table (GstRowListing *self, const char *url)
{
  for (const GstRowTableMarker *at = gst_row_table_markers; at->folder != NULL; at++) {
    const char *found = g_strrstr (url, at->folder);

    if (found != NULL && *at->suffix != '\0')
      found = g_strrstr_len (url, strrchr (url, '/') - url, at->folder);
    if (found != NULL && found > url && found[-1] == '/' &&
        found[strlen (at->folder)] == '/' && g_str_has_suffix (url, at->suffix))
      g_hash_table_insert (
          self->tables, g_strndup (url, found - url), (gpointer) at->kind);
  }
}

static gboolean
visit_marker (const char *url, guint64 size, gpointer data, GError **error)
{
  GstRowListing *self = data;

  look_for_table (self, url);
  return g_hash_table_size (self->tables) == 0;
}

/* For a listing that does not cover the markers. The keys in use may allow no more than
 * that listing, so a failure here counts for nothing. */
static void
ask_for_markers (GstRowListing *self, gsize folder_size)
{
  for (const GstRowTableMarker *at = gst_row_table_markers; at->folder != NULL; at++) {
    g_autofree char *prefix =
        g_strdup_printf ("%.*s%s/", (int) folder_size, self->set->folder, at->folder);
    g_autoptr (GError) ignored = NULL;

    gst_row_s3_list (prefix, visit_marker, self, self->cancellable, &ignored);
  }
}

/* Some programs mark a folder by an empty object of its name, without a slash. In the
 * order of the keys, only those that start with that name lie between the two. */
static void
drop_folder_markers (GArray *files)
{
  for (guint i = files->len; i-- > 0;) {
    const GstRowListedFile *file = &g_array_index (files, GstRowListedFile, i);
    const GstRowListedFile *end = &g_array_index (files, GstRowListedFile, files->len);

    for (const GstRowListedFile *later = file + 1;
         file->size == 0 && later < end && g_str_has_prefix (later->path, file->path);
         later++)
      if (later->path[strlen (file->path)] == '/') {
        g_array_remove_index (files, i);
        break;
      }
  }
}

static gboolean
visit (const char *url, guint64 size, gpointer data, GError **error)
{
  GstRowListing *self = data;
  GArray *files = self->set->files;
  const gboolean is_named = g_str_equal (url, self->set->name);

  look_for_table (self, url);
  if (!is_named && !gst_row_file_set_may_have (self->set, url))
    return TRUE;
  /* A key that looks like a glob stays that object. */
  if (is_named)
    g_array_set_size (files, 0);
  g_array_append_vals (files, &(GstRowListedFile){ g_strdup (url), size }, 1);
  return !is_named && !(self->wants_sample && size > 0);
}

gboolean
gst_row_list_s3_prefix (GstRowListing *self, GError **error)
{
  const char *folder = self->set->folder;
  const char *first = self->pattern[0] != NULL ? self->pattern[0] : "";
  g_autofree char *prefix =
      g_strdup_printf ("%s%.*s", folder, (int) strcspn (first, "*?["), first);
  const gsize table_size = MAX (gst_row_find_table_folder (folder),
      strlen ("s3://") + 1 + strcspn (folder + strlen ("s3://"), "/"));

  if (!gst_row_s3_list (prefix, visit, self, self->cancellable, error) && *error != NULL)
    return FALSE;
  drop_folder_markers (self->set->files);
  if (!self->wants_sample && self->set->files->len > 0 && table_size < strlen (prefix))
    ask_for_markers (self, table_size);
  return TRUE;
}
