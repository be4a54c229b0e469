/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "formats/whole-file.h"

#include "io/peeker.h"
#include "spill/budget.h"
#include "spill/temp-file.h"

#define COPY_SIZE ((gsize) 256 << 10)

/* Enough for the longest end of a ZIP archive, and for most footers. */
#define TAIL_SIZE ((gsize) 65 << 10)

/* A remote file */

typedef struct {
  GstRowReader parent;
  GstRowReader *input;
  gsize size;
  char bytes[];
} Tail;

static gssize
tail_read (GstRowReader *reader, char *buffer, gsize size, GCancellable *cancellable,
    GError **error)
{
  GstRowReader *input = ((Tail *) reader)->input;

  return input->read (input, buffer, size, cancellable, error);
}

static gboolean
tail_read_at (GstRowReader *reader, guint64 offset, char *buffer, gsize size,
    GCancellable *cancellable, GError **error)
{
  const Tail *self = (Tail *) reader;
  const guint64 start = reader->file_size - self->size;
  const gsize before = offset < start ? MIN (size, start - offset) : 0;

  if (before < size)
    memcpy (buffer + before, self->bytes + (offset + before - start), size - before);
  return before == 0 ||
      self->input->read_at (self->input, offset, buffer, before, cancellable, error);
}

static void
tail_close (GstRowReader *reader)
{
  gst_row_reader_close (((Tail *) reader)->input);
}

static void
tail_free (GstRowReader *reader)
{
  gst_row_reader_free (((Tail *) reader)->input);
  g_free (reader);
}

static GstRowReader *
keep_tail (GstRowReader *input, GCancellable *cancellable, GError **error)
{
  const gsize size = MIN (input->file_size, TAIL_SIZE);
  Tail *self = g_malloc (sizeof *self + size);

  *self = (Tail){ { tail_read, tail_close, tail_free, input->name, FALSE,
                      input->file_size, tail_read_at },
    input, size };
  if (size == 0 ||
      input->read_at (
          input, input->file_size - size, self->bytes, size, cancellable, error))
    return &self->parent;
  tail_free (&self->parent);
  return NULL;
}

/* A pipe */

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

  /* A remote file knows whether it has ranges only once it is read. */
  if (input->read_at == NULL) {
    GstRowPeeker *peeker = gst_row_peeker_new (input);

    input = &peeker->parent;
    gst_row_peeker_get_head (peeker, cancellable, error);
  }
  if (*error != NULL) {
    gst_row_reader_free (input);
    return NULL;
  }
  if (input->read_at != NULL)
    return input->never_waits ? input : keep_tail (input, cancellable, error);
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
