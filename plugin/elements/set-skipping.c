/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "elements/set-skipping.h"

#include "elements/needs.h"
#include "ops/concat/partition-filter.h"
#include "ops/concat/partition-path.h"
#include "pads/input-rename.h"

static gboolean
is_in_same_folder (const char *one, const char *other)
{
  const char *slash = strrchr (one, '/');
  const gsize size = slash != NULL ? slash + 1 - one : 0;

  return strncmp (one, other, size) == 0 && strchr (other + size, '/') == NULL;
}

static void
mark_needed (const GstRowFileSet *set, GstRowElement *element,
    const GstRowFileSource *source, GStrv keys, gboolean *is_needed)
{
  GstRowReadHints *hints = gst_row_find_needs (element);
  g_autoptr (GError) later = NULL;
  GstRowInputRename *rename = source->rename != NULL
      ? gst_row_input_rename_new (element, source->rename, NULL, 0, &later)
      : NULL;

  if (rename != NULL)
    hints = gst_row_input_rename_translate (rename, hints);
  for (guint i = 0; i < set->files->len; i++) {
    g_autoptr (GArray) partitions = NULL;

    if (i > 0 &&
        is_in_same_folder (
            gst_row_file_set_get_path (set, i - 1), gst_row_file_set_get_path (set, i))) {
      is_needed[i] = is_needed[i - 1];
    } else {
      partitions = gst_row_partitions_parse (gst_row_file_set_get_path (set, i));
      is_needed[i] = gst_row_partitions_are_needed (
          partitions, (const char *const *) keys, source->column_types != NULL, hints);
    }
  }
  gst_row_input_rename_wrap (rename, NULL);
}

/* The first file with any bytes, or else the last. */
static guint
find_file_with_columns (const GArray *files)
{
  guint index = 0;

  while (
      index + 1 < files->len && g_array_index (files, GstRowListedFile, index).size == 0)
    index++;
  return index;
}

void
gst_row_set_skip_files (GstRowFileSet *set, GstRowElement *element,
    GstRowFileSource *source, GstRowPartitioning *partitioning)
{
  GArray *files = set->files;
  g_autofree gboolean *is_needed = g_new0 (gboolean, files->len);
  gboolean needs_bytes = FALSE;
  guint n_kept = 0;

  mark_needed (set, element, source, partitioning->keys, is_needed);
  for (guint i = 0; i < files->len; i++) {
    partitioning->has_skipped_files |= !is_needed[i];
    needs_bytes |= is_needed[i] && g_array_index (files, GstRowListedFile, i).size > 0;
  }
  source->wants_only_columns = !needs_bytes;
  is_needed[find_file_with_columns (files)] |= !needs_bytes;
  for (guint i = 0; i < files->len; i++) {
    GstRowListedFile *file = &g_array_index (files, GstRowListedFile, i);
    const GstRowListedFile kept = *file;

    if (!is_needed[i])
      continue;
    *file = g_array_index (files, GstRowListedFile, n_kept);
    g_array_index (files, GstRowListedFile, n_kept++) = kept;
  }
  g_array_set_size (files, n_kept);
}
