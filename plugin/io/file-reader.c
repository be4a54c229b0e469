/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "io/descriptor.h"
#include "io/file-stamp.h"
#include "io/file.h"
#include "io/remote/remote.h"

typedef struct {
  GstRowReader parent;
  int fd;
  GstRowFileStamp stamp;
  gboolean is_checked;
  GstRowWarnings failures;
} Reader;

/* Once, when no more is going to be read. */
static gboolean
check_unchanged (Reader *self, GError **error)
{
  if (self->is_checked)
    return TRUE;
  self->is_checked = TRUE;
  return gst_row_file_stamp_check (&self->stamp, self->fd, self->parent.name, error);
}

/* Polls before reading: read() on a FIFO that has had no writer yet returns 0, as at the
 * end, while poll() waits. */
static gssize
reader_read (GstRowReader *reader, char *buffer, gsize size, GCancellable *cancellable,
    GError **error)
{
  Reader *self = (Reader *) reader;
  gssize count;

  do {
    if (!reader->never_waits &&
        !gst_row_descriptor_wait (self->fd, G_IO_IN, -1, cancellable, error))
      return -1;
    count = read (self->fd, buffer, size);
  } while (count < 0 && (errno == EINTR || errno == EAGAIN));

  if (count < 0)
    gst_row_fail_errno (error, "Cannot read", reader->name);
  return count == 0 && !check_unchanged (self, error) ? -1 : count;
}

static gboolean
reader_read_at (GstRowReader *reader, guint64 offset, char *buffer, gsize size,
    GCancellable *cancellable, GError **error)
{
  return gst_row_descriptor_read_at (
      ((Reader *) reader)->fd, reader->name, offset, buffer, size, error);
}

static void
reader_close (GstRowReader *reader)
{
  Reader *self = (Reader *) reader;
  GError *error = NULL;

  if (!check_unchanged (self, &error))
    gst_row_warn_of (&self->failures, error);
  gst_row_descriptor_close (&self->fd);
}

static void
reader_free (GstRowReader *reader)
{
  gst_row_descriptor_close (&((Reader *) reader)->fd);
  g_free ((char *) reader->name);
  g_free (reader);
}

static GstRowReader *
open_local (const char *location, GstRowWarnings failures, GError **error)
{
  int inherited = gst_row_descriptor_from_name (location, STDIN_FILENO);
  Reader *self = g_new0 (Reader, 1);
  struct stat status;

  self->parent = (GstRowReader){ reader_read, reader_close, reader_free,
    g_filename_display_name (inherited == STDIN_FILENO ? "standard input" : location) };
  self->fd = inherited >= 0
      ? fcntl (inherited, F_DUPFD_CLOEXEC, 0)
      : open (location, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);

  if (self->fd < 0 || fstat (self->fd, &status) != 0) {
    gst_row_fail_errno (error, "Cannot read", self->parent.name);
    reader_free (&self->parent);
    return NULL;
  }
  self->parent.never_waits = S_ISREG (status.st_mode);
  self->parent.file_size = S_ISREG (status.st_mode) ? status.st_size : 0;
  if (S_ISREG (status.st_mode) && lseek (self->fd, 0, SEEK_CUR) == 0)
    self->parent.read_at = reader_read_at;
  if (S_ISREG (status.st_mode))
    self->parent.get_direct_fd = gst_row_file_reader_get_fd;
  self->failures = failures;
  gst_row_file_stamp_init (&self->stamp, self->fd);
  return &self->parent;
}

GstRowReader *
gst_row_file_reader_new (const char *location, GstRowWarnings failures, GError **error)
{
  return gst_row_is_url (location) ? gst_row_remote_reader_new (location, error)
                                   : open_local (location, failures, error);
}

int
gst_row_file_reader_get_fd (GstRowReader *reader)
{
  return reader->read == reader_read ? ((Reader *) reader)->fd : -1;
}
