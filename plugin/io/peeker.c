/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "io/peeker.h"

#include "io/converter-stream.h"

static gssize
peeker_read (GstRowReader *reader, char *buffer, gsize size, GCancellable *cancellable,
    GError **error)
{
  GstRowPeeker *self = (GstRowPeeker *) reader;

  if (self->head_size > 0 || self->has_ended)
    return gst_row_take_bytes (buffer, size, self->head, &self->head_size);
  return self->input->read (self->input, buffer, size, cancellable, error);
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

GstRowPeeker *
gst_row_peeker_new (GstRowReader *input)
{
  GstRowPeeker *self = g_new0 (GstRowPeeker, 1);

  self->parent = (GstRowReader){ peeker_read, peeker_close, peeker_free, input->name,
    input->never_waits, input->file_size, input->file_fd };
  self->input = input;
  return self;
}

gboolean
gst_row_peeker_starts_with (
    GstRowPeeker *self, GstRowMagic magic, GCancellable *cancellable, GError **error)
{
  while (*error == NULL && magic.size > 0 &&
      memcmp (self->head, magic.bytes, MIN (self->head_size, magic.size)) == 0) {
    gssize count;

    if (self->head_size >= magic.size)
      return TRUE;
    if (self->has_ended)
      break;
    count = self->input->read (self->input, self->head + self->head_size,
        sizeof self->head - self->head_size, cancellable, error);
    self->head_size += MAX (count, 0);
    self->has_ended = count == 0;
  }
  return FALSE;
}

void
gst_row_peeker_skip (GstRowPeeker *self, GstRowMagic magic)
{
  char dropped[GST_ROW_MAX_MAGIC_SIZE];

  gst_row_take_bytes (dropped, magic.size, self->head, &self->head_size);
}
