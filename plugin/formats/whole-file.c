/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/whole-file.h"

#include "spill/budget.h"
#include "spill/temp-file.h"

#define COPY_SIZE ((gsize) 256 << 10)

typedef struct {
  GstRowReader parent;
  GstRowReader *input;
  GstRowTempFile *file;
  guint64 offset;
} Copy;

static gssize
copy_read (GstRowReader *reader, char *buffer, gsize size, GCancellable *cancellable,
    GError **error)
{
  Copy *self = (Copy *) reader;

  size = MIN (size, reader->file_size - self->offset);
  if (!gst_row_temp_file_read (self->file, self->offset, buffer, size, error))
    return -1;
  self->offset += size;
  return (gssize) size;
}

static gboolean
copy_read_at (GstRowReader *reader, guint64 offset, char *buffer, gsize size,
    GCancellable *cancellable, GError **error)
{
  return gst_row_temp_file_read (((Copy *) reader)->file, offset, buffer, size, error);
}

static void
copy_close (GstRowReader *reader)
{
  gst_row_reader_close (((Copy *) reader)->input);
}

static void
copy_free (GstRowReader *reader)
{
  Copy *self = (Copy *) reader;

  gst_row_reader_free (self->input);
  gst_row_temp_file_unref (self->file);
  g_free (self);
}

static gboolean
fill (Copy *self, GCancellable *cancellable, GError **error)
{
  g_autofree char *buffer = g_malloc (COPY_SIZE);
  gssize count;
  guint64 offset;

  do {
    count = self->input->read (self->input, buffer, COPY_SIZE, cancellable, error);
    if (count < 0 || g_cancellable_set_error_if_cancelled (cancellable, error) ||
        !gst_row_temp_file_extend (self->file, count, &offset, error) ||
        !gst_row_temp_file_write (self->file, offset, buffer, count, error))
      return FALSE;
    self->parent.file_size += count;
  } while (count > 0);
  return TRUE;
}

GstRowReader *
gst_row_whole_file_new (
    GstRowReader *input, const char *temp_dir, GCancellable *cancellable, GError **error)
{
  Copy *self;

  if (input->read_at != NULL)
    return input;
  self = g_new0 (Copy, 1);
  self->parent = (GstRowReader){ copy_read, copy_close, copy_free, input->name, TRUE, 0,
    copy_read_at };
  self->input = input;
  self->file = gst_row_temp_file_new (gst_row_choose_temp_dir (temp_dir));
  if (fill (self, cancellable, error))
    return &self->parent;
  copy_free (&self->parent);
  return NULL;
}
