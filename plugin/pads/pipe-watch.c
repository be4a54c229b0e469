/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "pads/pipe-watch.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/ioctl.h>

#include "io/descriptor.h"
#include "io/file.h"

#define WARNING_DELAY_SECONDS 5

typedef struct {
  GstRowReader parent;
  GstRowReader *file;
  GstRowJob *job;
  GstRowWarnings warnings;
  GCancellable *ending; /* NULL unless an EOS may end it */
  gboolean is_in_line;
  gboolean is_ending;
  int n_due;           /* of the bytes that were in the pipe at the EOS */
  gboolean has_warned; /* lock; set in all pipes of the job at once */
} Pipe;

static GMutex lock;
static GList *open_pipes; /* lock */

/* Half counts, since a writer blocks when all pages are taken, however much they hold. */
static gboolean
is_full (const Pipe *self)
{
  int fd = gst_row_file_reader_get_fd (self->file), size;

  return ioctl (fd, FIONREAD, &size) == 0 && size >= fcntl (fd, F_GETPIPE_SZ) / 2;
}

/* The name of another pipe that is full, once a job, or NULL. */
static char *
find_full_pipe (Pipe *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
  const Pipe *full = NULL;

  for (GList *link = open_pipes; link != NULL && !self->has_warned; link = link->next) {
    const Pipe *other = link->data;

    if (other != self && other->job == self->job && is_full (other))
      full = other;
  }
  if (full == NULL)
    return NULL;
  for (GList *link = open_pipes; link != NULL; link = link->next)
    if (((Pipe *) link->data)->job == self->job)
      ((Pipe *) link->data)->has_warned = TRUE;
  return g_strdup (full->parent.name);
}

/* Waits for bytes, or for an EOS. That takes effect at the end of a line, after all that
 * has been written by then. */
static gboolean
is_ended (Pipe *self, GCancellable *cancellable)
{
  GPollFD polled[3] = { { gst_row_file_reader_get_fd (self->file), G_IO_IN } };

  if (self->is_ending)
    return self->n_due <= 0 && !self->is_in_line;
  if (self->ending == NULL || !g_cancellable_make_pollfd (self->ending, &polled[1]))
    return FALSE;
  if (g_cancellable_make_pollfd (cancellable, &polled[2])) {
    while (g_poll (polled, G_N_ELEMENTS (polled), -1) < 0 && errno == EINTR)
      continue;
    g_cancellable_release_fd (cancellable);
  }
  g_cancellable_release_fd (self->ending);
  self->is_ending = g_cancellable_is_cancelled (self->ending) &&
      ioctl (polled[0].fd, FIONREAD, &self->n_due) == 0;
  return self->is_ending && self->n_due == 0 && !self->is_in_line;
}

static gssize
pipe_read (GstRowReader *reader, char *buffer, gsize size, GCancellable *cancellable,
    GError **error)
{
  Pipe *self = (Pipe *) reader;
  GPollFD polled = { gst_row_file_reader_get_fd (self->file), G_IO_IN };
  gssize count;

  if (is_ended (self, cancellable))
    return 0;
  while (g_poll (&polled, 1, 0) == 0) {
    g_autofree char *full = NULL;

    if (!gst_row_descriptor_wait (
            polled.fd, G_IO_IN, WARNING_DELAY_SECONDS * 1000, cancellable, error))
      return -1;
    if (g_poll (&polled, 1, 0) == 0 && (full = find_full_pipe (self)) != NULL)
      gst_row_warn (&self->warnings,
          "still waiting for {input:%s}, while the pipe %s is full and has to wait its turn.\n"
          "If one program writes both, as tee does, neither can go on: "
          "save its output to a file, and read that twice.",
          reader->name, full);
  }
  if (self->is_ending)
    size = MIN (size, (gsize) MAX (self->n_due, 1));
  count = self->file->read (self->file, buffer, size, cancellable, error);
  if (self->n_due > 0 && count > 0)
    self->n_due -= (int) count;
  self->is_in_line = count > 0 && buffer[count - 1] != '\n';
  return count;
}

static void
forget (Pipe *self)
{
  g_mutex_lock (&lock);
  open_pipes = g_list_remove (open_pipes, self);
  g_mutex_unlock (&lock);
}

static void
pipe_close (GstRowReader *reader)
{
  forget ((Pipe *) reader);
  gst_row_reader_close (((Pipe *) reader)->file);
}

static void
pipe_free (GstRowReader *reader)
{
  forget ((Pipe *) reader);
  gst_row_reader_free (((Pipe *) reader)->file);
  g_free (reader);
}

GstRowReader *
gst_row_element_watch_pipe (GstRowElement *self, GstRowReader *file)
{
  Pipe *watched;

  if (fcntl (gst_row_file_reader_get_fd (file), F_GETPIPE_SZ) < 0)
    return file;
  watched = g_new (Pipe, 1);
  *watched = (Pipe){ { pipe_read, pipe_close, pipe_free, file->name }, file,
    gst_row_element_get_job (self), gst_row_element_get_warnings (self) };
  if (gst_row_element_may_end_early (self))
    watched->ending = gst_row_element_get_ending (self);
  g_mutex_lock (&lock);
  open_pipes = g_list_prepend (open_pipes, watched);
  g_mutex_unlock (&lock);
  return &watched->parent;
}
