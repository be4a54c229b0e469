/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* parts of the archive -> workbook -> sheet-cells -> sheet-rows -> sheet-stream */
#include "formats/xlsx/xlsx-reader.h"

#include "formats/whole-file.h"
#include "formats/xlsx/sheet-stream.h"
#include "io/zip-reader.h"

typedef struct {
  GstRowParts parent;
  GstRowReader *file; /* NULL if copying it has failed */
  char *temp_dir;
  GstRowZipDirectory *directory;
} Archive;

static GStrv
archive_list (GstRowParts *parts, GCancellable *cancellable, GError **error)
{
  Archive *self = (Archive *) parts;

  self->file = gst_row_whole_file_new (self->file, self->temp_dir, cancellable, error);
  if (self->file != NULL)
    self->directory = gst_row_zip_directory_read (self->file, cancellable, error);
  return self->directory != NULL ? gst_row_zip_directory_list_names (self->directory)
                                 : NULL;
}

static GstRowReader *
archive_open (GstRowParts *parts, const char *path, GError **error)
{
  return gst_row_zip_open (((Archive *) parts)->directory, path, error);
}

static void
archive_close (GstRowParts *parts)
{
  Archive *self = (Archive *) parts;

  if (self->file != NULL)
    gst_row_reader_close (self->file);
}

static void
archive_free (GstRowParts *parts)
{
  Archive *self = (Archive *) parts;

  g_clear_pointer (&self->directory, gst_row_zip_directory_free);
  g_clear_pointer (&self->file, gst_row_reader_free);
  g_free (self->temp_dir);
  g_free ((char *) parts->name);
  g_free (self);
}

GstRowStream *
gst_row_xlsx_read (GstRowReader *bytes, const GstRowReadOptions *options, GError **error)
{
  Archive *self = g_new (Archive, 1);

  *self = (Archive){ { archive_list, archive_open, archive_close, archive_free,
                         g_strdup (bytes->name) },
    bytes, g_strdup (options->temp_dir) };
  return gst_row_sheet_stream_new (&self->parent, options, error);
}
