/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "spill/file-copy.h"

#include "base/error.h"

typedef struct {
  GstRowReader parent;
  GstRowFileCopy *copy;
  GstRowReader *file;
  guint64 offset;
} Reader;

static gboolean
make_copy (Reader *self, GCancellable *cancellable, GError **error)
{
  GstRowFileCopy *copy = self->copy;
  const gsize room = copy->size + 1;
  g_autoptr (GstRowBlock) block = gst_row_block_new (room);
  gssize count;

  do {
    count = self->file->read (
        self->file, block->data + block->size, room - block->size, cancellable, error);
    if (count < 0)
      return FALSE;
    block->size += count;
  } while (count > 0 && block->size < room);
  gst_row_reader_close (self->file);
  if (block->size != copy->size)
    return gst_row_fail (error, INCOMPLETE,
        "{input:%s} changed after it was listed.\n"
        "Run this again once the program that writes it has finished.",
        self->parent.name);
  return copy->is_made =
             gst_row_temp_file_extend (copy->store, copy->size, &copy->offset, error) &&
      gst_row_temp_file_write (copy->store, copy->offset, block->data, copy->size, error);
}

static gboolean
reader_read_at (GstRowReader *reader, guint64 offset, char *buffer, gsize size,
    GCancellable *cancellable, GError **error)
{
  Reader *self = (Reader *) reader;
  const GstRowFileCopy *copy = self->copy;

  return (copy->is_made || make_copy (self, cancellable, error)) &&
      gst_row_temp_file_read (copy->store, copy->offset + offset, buffer, size, error);
}

static gssize
reader_read (GstRowReader *reader, char *buffer, gsize size, GCancellable *cancellable,
    GError **error)
{
  Reader *self = (Reader *) reader;

  size = MIN (size, reader->file_size - self->offset);
  if (!reader_read_at (reader, self->offset, buffer, size, cancellable, error))
    return -1;
  self->offset += size;
  return (gssize) size;
}

static void
reader_free (GstRowReader *reader)
{
  gst_row_reader_free (((Reader *) reader)->file);
  g_free (reader);
}

GstRowReader *
gst_row_file_copy_open (GstRowFileCopy *self, GstRowReader *file)
{
  Reader *reader = g_new (Reader, 1);

  *reader = (Reader){ { reader_read, NULL, reader_free, file->name, TRUE, self->size,
                          reader_read_at },
    self, file };
  return &reader->parent;
}
