/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/write.h"
#include "io/atomic-file.h"
#include "io/descriptor.h"
#include "io/file.h"

/* No event says that a FIFO has got a reader, so opening is retried at this interval. */
#define FIFO_RETRY_MILLISECONDS 10

struct _GstRowFileWriter {
  char *location;
  char *name; /* for messages */
  int fd;     /* -1 while a FIFO has no reader */
  gboolean may_block;
  GstRowAtomicFile atomic_file; /* without a target if the output is written directly */
};

static gboolean
fail (const GstRowFileWriter *self, GError **error)
{
  if (errno == EBUSY && self->atomic_file.target != NULL)
    return gst_row_fail (error, IO,
        "Cannot replace %s: it is a mount point.\n"
        "Mount its folder instead, or redirect standard output to it.",
        self->name);
  if (errno != EPIPE)
    return gst_row_fail_errno (error, "Cannot write", self->name);
  g_set_error (error, G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE,
      "Cannot write %s: its reader has closed it.", self->name);
  return FALSE;
}

static int
open_directly (const char *path)
{
  return open (path, O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
}

/* O_NONBLOCK on an inherited pipe would affect the other programs that share it, so it is
 * opened anew. */
static gboolean
open_inherited (GstRowFileWriter *self, int inherited)
{
  g_autofree char *path = g_strdup_printf ("/proc/self/fd/%d", inherited);
  struct stat status;

  if (fstat (inherited, &status) != 0)
    return FALSE;
  if (S_ISFIFO (status.st_mode) && (fcntl (inherited, F_GETFL) & O_ACCMODE) != O_RDONLY)
    self->fd = open_directly (path);
  if (self->fd < 0) {
    self->fd = fcntl (inherited, F_DUPFD_CLOEXEC, 0);
    self->may_block =
        S_ISFIFO (status.st_mode) || S_ISSOCK (status.st_mode) || isatty (inherited);
  }
  return self->fd >= 0;
}

static gboolean
open_path (GstRowFileWriter *self)
{
  struct stat status;

  if (stat (self->location, &status) != 0 || S_ISREG (status.st_mode)) {
    self->fd = gst_row_atomic_file_open (&self->atomic_file, self->location);
    return self->fd >= 0;
  }
  self->fd = open_directly (self->location);
  return self->fd >= 0 || (errno == ENXIO && S_ISFIFO (status.st_mode));
}

GstRowFileWriter *
gst_row_file_writer_new (const char *location, GError **error)
{
  GstRowFileWriter *self = g_new0 (GstRowFileWriter, 1);
  int inherited = gst_row_descriptor_from_name (location, STDOUT_FILENO);

  self->location = g_strdup (location);
  self->name =
      g_filename_display_name (inherited == STDOUT_FILENO ? "standard output" : location);
  self->fd = -1;
  if (inherited >= 0 ? open_inherited (self, inherited) : open_path (self))
    return self;
  fail (self, error);
  gst_row_file_writer_free (self);
  return NULL;
}

gboolean
gst_row_file_writer_is_direct (const GstRowFileWriter *self)
{
  return self->atomic_file.target == NULL;
}

int
gst_row_file_writer_get_direct_fd (const GstRowFileWriter *self)
{
  return gst_row_file_writer_is_direct (self) ? self->fd : -1;
}

int
gst_row_file_writer_get_new_fd (const GstRowFileWriter *self)
{
  return self->fd;
}

const char *
gst_row_file_writer_get_replaced (const GstRowFileWriter *self)
{
  return gst_row_atomic_file_replaces (&self->atomic_file) ? self->name : NULL;
}

char *
gst_row_file_writer_identify (const GstRowFileWriter *self)
{
  const char *target = self->atomic_file.target;
  g_autofree char *folder = NULL, *real_folder = NULL, *name = NULL;
  struct stat status;

  if (stat (self->location, &status) == 0 &&
      (target != NULL ? status.st_nlink == 1 : S_ISFIFO (status.st_mode)))
    return g_strdup_printf (
        "%ju:%ju", (uintmax_t) status.st_dev, (uintmax_t) status.st_ino);
  if (target == NULL)
    return NULL;
  folder = g_path_get_dirname (target);
  real_folder = realpath (folder, NULL);
  name = g_path_get_basename (target);
  return g_build_filename (real_folder != NULL ? real_folder : folder, name, NULL);
}

static gboolean
wait_for_reader (GstRowFileWriter *self, GCancellable *cancellable, GError **error)
{
  while (self->fd < 0 && (self->fd = open_directly (self->location)) < 0) {
    if (errno != ENXIO)
      return fail (self, error);
    if (!gst_row_descriptor_wait (-1, 0, FIFO_RETRY_MILLISECONDS, cancellable, error))
      return FALSE;
  }
  return TRUE;
}

static gboolean
write_block (GstRowFileWriter *self, const GstRowBlock *block, GCancellable *cancellable,
    GError **error)
{
  /* A blocking descriptor that polls as ready takes this much without blocking. */
  gsize most = self->may_block ? PIPE_BUF : G_MAXSIZE;
  gboolean must_wait = self->may_block;

  for (gsize done = 0; done < block->size;) {
    gssize count;

    if (must_wait &&
        !gst_row_descriptor_wait (self->fd, G_IO_OUT, -1, cancellable, error))
      return FALSE;
    count = gst_row_write_unsignalled (
        self->fd, block->data + done, MIN (block->size - done, most), -1);
    if (count < 0 && errno != EAGAIN && errno != EINTR)
      return fail (self, error);
    done += MAX (count, 0);
    must_wait = TRUE;
  }
  return TRUE;
}

gboolean
gst_row_file_writer_write (GstRowFileWriter *self, GstRowOutput *output,
    GCancellable *cancellable, GError **error)
{
  if (!wait_for_reader (self, cancellable, error))
    return FALSE;

  for (;;) {
    g_autoptr (GstRowBlock) block = output->next (output, cancellable, error);

    if (block == NULL)
      return *error == NULL &&
          (gst_row_atomic_file_sync (&self->atomic_file, self->fd) || fail (self, error));
    if (!write_block (self, block, cancellable, error))
      return FALSE;
  }
}

gboolean
gst_row_file_writer_prepare (GstRowFileWriter *self, GError **error)
{
  gboolean is_done = self->atomic_file.target != NULL
      ? gst_row_atomic_file_prepare (&self->atomic_file, &self->fd)
      : gst_row_descriptor_close (&self->fd);

  return is_done || fail (self, error);
}

gboolean
gst_row_file_writer_commit (GstRowFileWriter *self, GError **error)
{
  return self->atomic_file.target == NULL ||
      gst_row_atomic_file_commit (&self->atomic_file) || fail (self, error);
}

void
gst_row_file_writer_free (GstRowFileWriter *self)
{
  gst_row_descriptor_close (&self->fd);
  gst_row_atomic_file_clear (&self->atomic_file);
  g_free (self->location);
  g_free (self->name);
  g_free (self);
}
