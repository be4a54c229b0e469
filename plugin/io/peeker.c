/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "io/peeker.h"

#include "io/converter-stream.h"

static gboolean
peeker_read_at (GstRowReader *reader, guint64 offset, char *buffer, gsize size,
    GCancellable *cancellable, GError **error)
{
  GstRowReader *input = ((GstRowPeeker *) reader)->input;

  return input->read_at (input, offset, buffer, size, cancellable, error);
}

/* A remote file knows its size, and whether it has ranges, only once it is read. */
static gssize
read_input (GstRowPeeker *self, char *buffer, gsize size, GCancellable *cancellable,
    GError **error)
{
  const gssize count = self->input->read (self->input, buffer, size, cancellable, error);

  if (self->parent.file_size != self->input->file_size) {
    self->parent.file_size = self->input->file_size;
    self->parent.read_at = self->input->read_at != NULL ? peeker_read_at : NULL;
  }
  return count;
}

static gssize
peeker_read (GstRowReader *reader, char *buffer, gsize size, GCancellable *cancellable,
    GError **error)
{
  GstRowPeeker *self = (GstRowPeeker *) reader;

  if (self->head_size > 0 || self->has_ended)
    return gst_row_take_bytes (buffer, size, self->head, &self->head_size);
  return read_input (self, buffer, size, cancellable, error);
}

static void
peeker_close (GstRowReader *reader)
{
  gst_row_reader_close (((GstRowPeeker *) reader)->input);
}

static void
peeker_free (GstRowReader *reader)
{
  gst_row_reader_free (((GstRowPeeker *) reader)->input);
  g_free (reader);
}

static int
peeker_get_direct_fd (GstRowReader *reader)
{
  GstRowPeeker *self = (GstRowPeeker *) reader;

  return self->head_size == 0 && !self->has_ended
      ? gst_row_reader_get_direct_fd (self->input)
      : -1;
}

GstRowPeeker *
gst_row_peeker_new (GstRowReader *input)
{
  GstRowPeeker *self = g_new0 (GstRowPeeker, 1);

  self->parent = (GstRowReader){ peeker_read, peeker_close, peeker_free, input->name,
    input->never_waits, input->file_size, input->read_at != NULL ? peeker_read_at : NULL,
    peeker_get_direct_fd };
  self->input = input;
  return self;
}

/* As far as both go. */
static gboolean
agrees (GstRowMagic magic, const char *bytes, gsize size)
{
  for (gsize i = 0; i < MIN (size, magic.size); i++)
    if (magic.bytes[i] == '#' ? !g_ascii_isdigit (bytes[i]) : magic.bytes[i] != bytes[i])
      return FALSE;
  return TRUE;
}

gboolean
gst_row_magic_matches (GstRowMagic self, const char *bytes, gsize size)
{
  return self.size > 0 && size >= self.size && agrees (self, bytes, size);
}

static void
read_more (GstRowPeeker *self, GCancellable *cancellable, GError **error)
{
  gssize count = read_input (self, self->head + self->head_size,
      sizeof self->head - self->head_size, cancellable, error);

  self->head_size += MAX (count, 0);
  self->has_ended = count == 0;
}

gboolean
gst_row_peeker_starts_with (
    GstRowPeeker *self, GstRowMagic magic, GCancellable *cancellable, GError **error)
{
  while (*error == NULL && !self->has_ended && self->head_size < magic.size &&
      agrees (magic, self->head, self->head_size))
    read_more (self, cancellable, error);
  return *error == NULL && gst_row_magic_matches (magic, self->head, self->head_size);
}

int
gst_row_peeker_get_byte (
    GstRowPeeker *self, gsize index, GCancellable *cancellable, GError **error)
{
  while (*error == NULL && !self->has_ended && self->head_size <= index &&
      index < sizeof self->head)
    read_more (self, cancellable, error);
  return *error == NULL && index < self->head_size ? (guchar) self->head[index] : -1;
}

GstRowMagic
gst_row_peeker_get_head (GstRowPeeker *self, GCancellable *cancellable, GError **error)
{
  gst_row_peeker_get_byte (self, sizeof self->head - 1, cancellable, error);
  return (GstRowMagic){ self->head, self->head_size };
}

void
gst_row_peeker_skip (GstRowPeeker *self, GstRowMagic magic)
{
  char dropped[GST_ROW_MAX_MAGIC_SIZE];

  gst_row_take_bytes (dropped, magic.size, self->head, &self->head_size);
}
