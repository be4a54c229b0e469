/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "io/archive-decompressor.h"

#include "base/error.h"
#include "io/archive-library.h"

typedef struct {
  GstRowReader parent;
  GstRowReader *input;
  const GstRowArchiveLibrary *library;
  struct archive *archive; /* from the first read on, since opening it reads */
  gboolean has_ended;

  GCancellable *cancellable; /* of the read that is going on */
  GError *input_error;
  gint64 input_size; /* so far */
  char buffer[64 << 10];
} Reader;

static la_ssize_t
read_input (struct archive *archive, void *data, const void **buffer)
{
  Reader *self = data;
  gssize count = -1;

  if (self->input_error == NULL &&
      !g_cancellable_set_error_if_cancelled (self->cancellable, &self->input_error))
    count = self->input->read (self->input, self->buffer, sizeof self->buffer,
        self->cancellable, &self->input_error);
  self->input_size += MAX (count, 0);
  *buffer = self->buffer;
  return count;
}

/* @cause is for when libarchive gives none. */
static gboolean
fail (const Reader *self, const char *cause, GError **error)
{
  const char *given = self->library->error_string (self->archive);

  if (self->input_error != NULL) {
    g_propagate_error (error, g_error_copy (self->input_error));
    return FALSE;
  }
  return gst_row_fail (error, FORMAT,
      "{input:%s} is damaged or cut off, or is not bzip2 data: %s.\n"
      "Copy or export it again.",
      self->parent.name, given != NULL ? given : cause);
}

static gboolean
start (Reader *self, GError **error)
{
  const GstRowArchiveLibrary *library = gst_row_archive_library_get (error);
  struct archive_entry *entry;
  int status;

  if (library == NULL)
    return FALSE;
  self->library = library;
  self->archive = library->read_new ();
  library->read_support_filter_bzip2 (self->archive);
  library->read_support_format_empty (self->archive);
  library->read_support_format_raw (self->archive);
  if (library->read_open (self->archive, self, NULL, read_input, NULL) != ARCHIVE_OK ||
      library->filter_code (self->archive, 0) == ARCHIVE_FILTER_NONE ||
      (status = library->read_next_header (self->archive, &entry)) < ARCHIVE_OK)
    return fail (self, "its header is wrong", error);
  self->has_ended = status == ARCHIVE_EOF;
  return TRUE;
}

/* libarchive takes a bzip2 stream whose header is damaged or cut for the end. */
static gboolean
check_all_used (Reader *self, GError **error)
{
  return (self->input_error == NULL &&
             self->library->filter_bytes (self->archive, -1) == self->input_size) ||
      fail (self, "other bytes follow a stream", error);
}

static gssize
reader_read (GstRowReader *reader, char *buffer, gsize size, GCancellable *cancellable,
    GError **error)
{
  Reader *self = (Reader *) reader;
  gssize count;

  self->cancellable = cancellable;
  if (self->archive == NULL && !start (self, error))
    return -1;
  count = self->has_ended ? 0 : self->library->read_data (self->archive, buffer, size);
  self->has_ended = count == 0;
  if (count < 0)
    fail (self, "it cannot be unpacked", error);
  return count < 0 || (self->has_ended && !check_all_used (self, error)) ? -1 : count;
}

static void
reader_close (GstRowReader *reader)
{
  gst_row_reader_close (((Reader *) reader)->input);
}

static void
reader_free (GstRowReader *reader)
{
  Reader *self = (Reader *) reader;

  if (self->archive != NULL)
    self->library->read_free (self->archive);
  gst_row_reader_free (self->input);
  g_clear_error (&self->input_error);
  g_free (self);
}

GstRowReader *
gst_row_bzip2_reader_new (GstRowReader *input)
{
  Reader *self = g_new0 (Reader, 1);

  self->parent = (GstRowReader){ reader_read, reader_close, reader_free, input->name,
    input->never_waits, input->file_size };
  self->input = input;
  return &self->parent;
}
