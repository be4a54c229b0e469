/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "io/zip-reader.h"

#include <unistd.h>

#include "base/error.h"
#include "io/archive-library.h"

typedef struct {
  GstRowReader parent;
  const GstRowReader *file;
  const GstRowArchiveLibrary *library;
  struct archive *archive;
  gint64 offset; /* its own, so that several members can be open */
  char buffer[64 << 10];
} Member;

static la_ssize_t
read_file (struct archive *archive, void *data, const void **buffer)
{
  Member *self = data;
  gssize count =
      pread (*self->file->file_fd, self->buffer, sizeof self->buffer, self->offset);

  self->offset += MAX (count, 0);
  *buffer = self->buffer;
  return count;
}

static la_int64_t
seek_file (struct archive *archive, void *data, la_int64_t offset, int whence)
{
  Member *self = data;

  if (whence != SEEK_SET)
    offset += whence == SEEK_CUR ? self->offset : (gint64) self->file->file_size;
  return offset < 0 ? ARCHIVE_FATAL : (self->offset = offset);
}

static gboolean
fail (const Member *self, GError **error)
{
  const char *cause = self->library->error_string (self->archive);

  return gst_row_fail (error, FORMAT,
      "{input:%s} is damaged or cut off: %s.\nCopy or export it again.", self->file->name,
      cause != NULL ? cause : "it cannot be unpacked");
}

static gssize
member_read (GstRowReader *reader, char *buffer, gsize size, GCancellable *cancellable,
    GError **error)
{
  Member *self = (Member *) reader;
  gssize count = self->library->read_data (self->archive, buffer, size);

  if (count < 0)
    fail (self, error);
  return MAX (count, -1);
}

static void
member_free (GstRowReader *reader)
{
  Member *self = (Member *) reader;

  self->library->read_free (self->archive);
  g_free ((char *) reader->name);
  g_free (self);
}

/* Stands before the first member. */
static GstRowReader *
open_archive (const GstRowReader *file, GError **error)
{
  const GstRowArchiveLibrary *library = gst_row_archive_library_get (error);
  Member *self;

  if (library == NULL)
    return NULL;
  self = g_new0 (Member, 1);
  self->parent =
      (GstRowReader){ member_read, NULL, member_free, NULL, TRUE, file->file_size };
  self->file = file;
  self->library = library;
  self->archive = library->read_new ();
  library->read_support_format_zip_seekable (self->archive);
  library->read_set_seek_callback (self->archive, seek_file);
  if (library->read_open (self->archive, self, NULL, read_file, NULL) == ARCHIVE_OK)
    return &self->parent;
  fail (self, error);
  member_free (&self->parent);
  return NULL;
}

/* Moves to the next file, and gives its name. NULL at the end and on an error. */
static const char *
next_member (Member *self, GError **error)
{
  struct archive_entry *entry;
  int status;

  while ((status = self->library->read_next_header (self->archive, &entry)) >=
          ARCHIVE_WARN &&
      status != ARCHIVE_EOF)
    if (self->library->entry_filetype (entry) == AE_IFREG &&
        self->library->entry_pathname (entry) != NULL)
      return self->library->entry_pathname (entry);
  if (status != ARCHIVE_EOF)
    fail (self, error);
  return NULL;
}

GStrv
gst_row_zip_list (const GstRowReader *archive, GError **error)
{
  g_autoptr (GstRowReader) reader = open_archive (archive, error);
  g_autoptr (GStrvBuilder) names = g_strv_builder_new ();
  const char *name;

  while (reader != NULL && (name = next_member ((Member *) reader, error)) != NULL)
    g_strv_builder_add (names, name);
  return *error == NULL ? g_strv_builder_end (names) : NULL;
}

GstRowReader *
gst_row_zip_open (const GstRowReader *archive, const char *name, GError **error)
{
  g_autoptr (GstRowReader) reader = open_archive (archive, error);
  const char *found;

  while (reader != NULL && (found = next_member ((Member *) reader, error)) != NULL)
    if (g_str_equal (found, name)) {
      reader->name = g_strconcat (archive->name, "#", name, NULL);
      return g_steal_pointer (&reader);
    }
  if (*error == NULL)
    gst_row_set_error (
        error, FORMAT, "{input:%s} has no member %s.", archive->name, name);
  return NULL;
}
