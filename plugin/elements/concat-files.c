/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Opens the files of a concatenation. */
#include "elements/concat-element.h"
#include "elements/needs.h"
#include "formats/rows/rows-file.h"
#include "io/file-stamp.h"
#include "io/file.h"
#include "io/location.h"
#include "io/remote/remote.h"
#include "spill/budget.h"
#include "spill/file-copy.h"
#include "stream/materialize.h"

/* Up to this many inputs stay open, and so are read only once. */
#define MAX_OPEN_INPUTS 32

/* Of all small remote files that are kept on disk between their two openings. */
#define MAX_COPIED_SIZE ((guint64) 1 << 30)

typedef struct {
  const GstRowFileSource *source; /* NULL for rows */
  char *location;
  gboolean was_opened;
  GstRowFileStamp stamp; /* of the first opening */
  char *version;         /* likewise, of a remote file */
  GstRowFileCopy copy;
} File;

typedef struct {
  GstRowElement *element;
  File *files;             /* for each input */
  GstRowConcatFile *kinds; /* likewise */
  guint count;
  GHashTable *types, *renames, *explodes; /* how many files have each such property */
  GstRowTempFile *copies;                 /* or NULL */
  guint64 copied_size;
} Files;

static guint
get_tally (GHashTable *counts, const char *text)
{
  return text != NULL ? GPOINTER_TO_UINT (g_hash_table_lookup (counts, text)) : 0;
}

static void
add_to_tally (GHashTable *counts, char *text)
{
  if (text != NULL)
    g_hash_table_insert (counts, text, GUINT_TO_POINTER (get_tally (counts, text) + 1));
}

static GstRowFileSource
describe (const Files *self, guint index)
{
  GstRowFileSource source = *self->files[index].source;

  source.file.location = self->files[index].location;
  source.n_files = get_tally (self->types, source.column_types);
  source.n_renamed_files = get_tally (self->renames, source.rename);
  source.n_exploded_files = get_tally (self->explodes, source.explode);
  source.is_reopened = self->files[index].was_opened;
  source.decoder.expects_no_rows = self->kinds[index].is_lazy && !source.is_reopened;
  /* rowfilesrc tells what it has found in its first file. */
  if (index > 0 || source.owner != self->element)
    source.decoder.findings = (GstRowFindings){ NULL };
  return source;
}

static gboolean
check_unchanged (File *file, GstRowReader *reader, GError **error)
{
  int fd = gst_row_file_reader_get_fd (reader);

  if (file->was_opened)
    return gst_row_file_stamp_check (&file->stamp, fd, reader->name, error);
  file->was_opened = TRUE;
  gst_row_file_stamp_init (&file->stamp, fd);
  return TRUE;
}

static GstRowStream *
open_file (gpointer data, guint index, GstRowWarnings warnings, GstRowReadHints *hints,
    GError **error)
{
  Files *self = data;
  GstRowConcatFile *kind = &self->kinds[index];
  const GstRowFileSource source = describe (self, index);
  g_autoptr (GstRowReader) reader = NULL;
  g_autofree char *name = NULL;
  GstRowStream *rows;

  /* Once rows flow, all outputs have made their claims, so old ones need not pile up. */
  if (kind->is_lazy)
    gst_row_job_release_files (gst_row_element_get_job (self->element), self->element);
  reader = gst_row_file_source_open (&source, self->element, error);
  if (reader == NULL ||
      (kind->is_lazy && !check_unchanged (&self->files[index], reader, error)))
    return NULL;
  gst_row_remote_reader_tie (reader, &self->files[index].version, &kind->size);
  if (kind->access == GST_ROW_CONCAT_ACCESS_COPIED)
    reader = gst_row_file_copy_open (&self->files[index].copy, reader);
  if (!source.is_reopened && kind->size == 0)
    kind->size = reader->file_size;
  rows = gst_row_file_source_decode (
      &source, self->element, g_steal_pointer (&reader), warnings, hints, error);
  /* Only stored rows may have a view. */
  if (rows == NULL ||
      g_object_get_data (G_OBJECT (source.owner), GST_ROW_ROWS_FILE_KEY) == NULL)
    return rows;
  name = g_strdup_printf ("input %u", index + 1);
  return gst_row_materialize_new (rows, name);
}

static GstRowConcatElement *
as_concat (GstRowElement *element)
{
  return G_TYPE_CHECK_INSTANCE_TYPE (element, GST_TYPE_ROW_CONCAT_ELEMENT)
      ? GST_ROW_CONCAT_ELEMENT (element)
      : NULL;
}

static void
note_skipped (gpointer data, guint count)
{
  GstRowConcatElement *element = as_concat (((Files *) data)->element);

  if (element == NULL)
    return;
  GST_OBJECT_LOCK (element);
  element->n_skipped += count;
  GST_OBJECT_UNLOCK (element);
}

static void
files_free (gpointer data)
{
  Files *self = data;

  for (guint i = 0; i < self->count; i++) {
    g_free (self->files[i].location);
    g_free (self->files[i].version);
  }
  g_free (self->files);
  g_free (self->kinds);
  g_hash_table_unref (self->types);
  g_hash_table_unref (self->renames);
  g_hash_table_unref (self->explodes);
  g_clear_pointer (&self->copies, gst_row_temp_file_unref);
  g_free (self);
}

/* For a file that can be opened again. */
static GstRowConcatAccess
choose_access (Files *self, File *file, guint64 size, gboolean is_lazy)
{
  if (!gst_row_is_url (file->location))
    return GST_ROW_CONCAT_ACCESS_LOCAL;
  if (!is_lazy || size == 0 || size > GST_ROW_MAX_FILE_COPY_SIZE ||
      (self->copied_size += size) > MAX_COPIED_SIZE)
    return GST_ROW_CONCAT_ACCESS_REMOTE;
  if (self->copies == NULL)
    self->copies =
        gst_row_temp_file_new (gst_row_choose_temp_dir (file->source->temp_dir));
  file->copy = (GstRowFileCopy){ self->copies, size };
  return GST_ROW_CONCAT_ACCESS_COPIED;
}

static Files *
files_new (GstRowElement *element, const GstRowConcatInput *inputs, guint count,
    gboolean are_lazy)
{
  Files *self = g_new (Files, 1);

  *self = (Files){ element, g_new0 (File, count), g_new0 (GstRowConcatFile, count), count,
    g_hash_table_new (g_str_hash, g_str_equal),
    g_hash_table_new (g_str_hash, g_str_equal),
    g_hash_table_new (g_str_hash, g_str_equal) };
  for (guint i = 0; i < count; i++) {
    const GstRowConcatInput *input = &inputs[i];

    if (input->rows != NULL)
      continue;
    self->files[i] = (File){ input->source, g_strdup (input->location) };
    add_to_tally (self->types, input->source->column_types);
    add_to_tally (self->renames, input->source->rename);
    add_to_tally (self->explodes, input->source->explode);
    /* A FIFO's writer waits for its opening, and a missing file has to fail at once. */
    if (input->location != NULL && gst_row_location_can_reopen (input->location))
      self->kinds[i] = (GstRowConcatFile){ choose_access (self, &self->files[i],
                                               input->size, are_lazy),
        are_lazy, input->size };
  }
  return self;
}

GstRowStream *
gst_row_concat_element_stack (GstRowElement *element, const GstRowConcatOptions *options,
    const GstRowConcatInput *inputs, guint n_inputs, GError **error)
{
  const GstRowConcatElement *concat = as_concat (element);
  Files *files = files_new (element, inputs, n_inputs,
      n_inputs > MAX_OPEN_INPUTS && options->axis == GST_ROW_AXIS_ROWS);
  g_autofree GstRowStream **streams = g_new (GstRowStream *, n_inputs);
  GstRowConcatOpener opener = { open_file, note_skipped, files, files_free, files->kinds,
    gst_row_element_get_warnings (element) };

  /* Side by side, columns get other names, and each row's place counts. */
  if (concat == NULL || concat->options.axis == GST_ROW_AXIS_ROWS)
    opener.hints = gst_row_find_needs (element);
  for (guint i = 0; i < n_inputs; i++)
    streams[i] = inputs[i].rows;
  return gst_row_concat_new (streams, n_inputs, &opener, options, error);
}
