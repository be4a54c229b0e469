/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "elements/set-files.h"

#include <sys/stat.h>

#include "io/location.h"

#define MAX_SUFFIX_SIZE 8

/* The job has no claim from a sink such as filesink, or from one that writes a sheet. */
static void
add_sink_file (const GValue *item, gpointer files)
{
  GObject *element = g_value_get_object (item);
  const GParamSpec *spec =
      g_object_class_find_property (G_OBJECT_GET_CLASS (element), "location");
  g_autofree char *location = NULL, *path = NULL;
  struct stat status;

  if (GST_OBJECT_FLAG_IS_SET (element, GST_ELEMENT_FLAG_SINK) && spec != NULL &&
      spec->value_type == G_TYPE_STRING && (spec->flags & G_PARAM_READABLE))
    g_object_get (element, "location", &location, NULL);
  if (location != NULL)
    path = gst_row_location_split (location, NULL);
  if (path != NULL && !g_str_equal (path, "-") && stat (path, &status) == 0)
    g_array_append_val ((GArray *) files, status);
}

static GArray *
list_sink_files (GstRowElement *element)
{
  g_autoptr (GstObject) top = gst_row_find_top (GST_ELEMENT (element));
  g_autoptr (GstIterator) elements =
      GST_IS_BIN (top) ? gst_bin_iterate_recurse (GST_BIN (top)) : NULL;
  GArray *files = g_array_new (FALSE, FALSE, sizeof (struct stat));

  while (elements != NULL &&
      gst_iterator_foreach (elements, add_sink_file, files) == GST_ITERATOR_RESYNC)
    gst_iterator_resync (elements);
  return files;
}

static gboolean
is_among (const GstRowListedFile *file, const GArray *files)
{
  for (guint i = 0; i < files->len; i++)
    if (g_array_index (files, struct stat, i).st_dev == file->device &&
        g_array_index (files, struct stat, i).st_ino == file->inode)
      return TRUE;
  return FALSE;
}

static void
leave_out_outputs (GstRowFileSet *set, GstRowElement *element)
{
  const GstRowWarnings warnings = gst_row_element_get_warnings (element);
  GstRowJob *job = gst_row_element_get_job (element);
  g_autoptr (GArray) sink_files = list_sink_files (element);

  for (guint i = 0; i < set->files->len;) {
    const GstRowListedFile *file = &g_array_index (set->files, GstRowListedFile, i);
    g_autofree char *name = NULL;

    if (!gst_row_job_leave_out_output (job, file->device, file->inode, set->name) &&
        !is_among (file, sink_files)) {
      i++;
      continue;
    }
    name = g_filename_display_name (file->path);
    if (file->size > 0)
      gst_row_warn (&warnings,
          "%s is an output, so it is not read as a part of {input:%s}.\n"
          "If it holds data, write to another file.",
          name, set->name);
    g_array_remove_index (set->files, i);
  }
}

/* The suffix before any compression's, in lower case. Hive's 000000_0 has none, and
 * neither has a name that ends in a dot and a number. */
static char *
find_suffix (const char *path)
{
  g_autofree char *name = g_path_get_basename (path);
  gsize size;
  const char *dot;

  if (gst_row_file_kind_from_name (name, &size).format != GST_ROW_FORMAT_AUTO)
    return g_ascii_strdown (name + size, 1 + (gssize) strcspn (name + size + 1, "."));
  name[size] = '\0';
  dot = strrchr (name, '.');
  return dot != NULL && g_ascii_isalpha (dot[1]) && strlen (dot) <= MAX_SUFFIX_SIZE
      ? g_ascii_strdown (dot, -1)
      : g_strdup ("");
}

static gboolean
names_format (const char *suffix)
{
  return gst_row_file_kind_from_name (suffix, NULL).format != GST_ROW_FORMAT_AUTO;
}

/* The suffix that most files have, and of a format's if there is one. */
static char *
find_usual_suffix (const GstRowFileSet *set)
{
  g_autoptr (GHashTable) counts =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  char *usual = NULL;
  guint64 most = 0;

  for (guint i = 0; i < set->files->len; i++) {
    char *suffix = find_suffix (gst_row_file_set_get_path (set, i));
    const guint count = GPOINTER_TO_UINT (g_hash_table_lookup (counts, suffix)) + 1;
    const guint64 rank = (guint64) names_format (suffix) << 32 | count;

    if (rank > most) {
      most = rank;
      g_free (usual);
      usual = g_strdup (suffix);
    }
    g_hash_table_insert (counts, suffix, GUINT_TO_POINTER (count));
  }
  return usual;
}

/* Notes or a second copy in another format would become rows. A pattern may take several
 * formats, and with a format that is set, any names. */
static gboolean
check_kinds (const GstRowFileSet *set, gboolean has_format, GError **error)
{
  const gboolean is_pattern = set->pattern[0] != NULL;
  g_autofree char *usual = NULL;

  if (is_pattern && has_format)
    return TRUE;
  usual = find_usual_suffix (set);
  for (guint i = 0; i < set->files->len; i++) {
    g_autofree char *suffix = find_suffix (gst_row_file_set_get_path (set, i));
    g_autofree char *name = NULL, *folder = NULL;

    if (g_str_equal (suffix, usual) || (is_pattern && names_format (suffix)))
      continue;
    name = g_filename_display_name (gst_row_file_set_get_path (set, i));
    folder = g_filename_display_name (set->folder);
    if (*usual == '\0' || !g_utf8_validate (usual, -1, NULL))
      return gst_row_fail (error, FORMAT,
          "{input:%s} is of another kind than the other files in {input:%s}.\n"
          "Move it away, or name the files with a pattern that leaves it out.",
          name, set->name);
    return gst_row_fail (error, FORMAT,
        "{input:%s} is of another kind than the %s files in {input:%s}.\n"
        "Move it away, or name the files with a pattern, such as '%s**/*%s*'.",
        name, usual, set->name, folder, usual);
  }
  return TRUE;
}

gboolean
gst_row_set_files_list (GstRowFileSet *set, GstRowElement *element,
    const GstRowFileSource *source, GCancellable *cancellable, GError **error)
{
  if (!gst_row_file_set_list (set, cancellable, error))
    return FALSE;
  leave_out_outputs (set, element);
  if (set->files->len == 0)
    return gst_row_fail (error, SETTINGS,
        "{input:%s} has no files but the output, which is left out.\n"
        "Write to another folder, or name that file itself as the input.",
        set->name);
  return check_kinds (set, source->file.kind.format != GST_ROW_FORMAT_AUTO, error);
}
