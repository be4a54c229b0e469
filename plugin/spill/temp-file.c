/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "spill/temp-file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/database-uri.h"
#include "base/error.h"
#include "base/write.h"

#define CHUNK_SIZE ((gsize) 64 << 10)
#define MAX_CHUNKS (1 << 20)

struct _GstRowTempFile {
  const char *folder;
  GMutex lock;
  int fd;              /* or -1; set once, under the lock */
  guint64 size;        /* lock */
  gsize slot_size;     /* or 0 */
  GArray *free_slots;  /* lock; their offsets */
  guint64 memory_size; /* of the start that is kept in chunks */
  char **chunks;       /* each is set once, under the lock */
  gsize n_chunks;      /* lock */
};

GstRowTempFile *
gst_row_temp_file_new (const char *folder)
{
  GstRowTempFile *self = g_atomic_rc_box_new0 (GstRowTempFile);

  self->folder = folder;
  self->fd = -1;
  self->free_slots = g_array_new (FALSE, FALSE, sizeof (guint64));
  g_mutex_init (&self->lock);
  return self;
}

GstRowTempFile *
gst_row_temp_file_ref (GstRowTempFile *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  GstRowTempFile *self = data;

  if (self->fd >= 0)
    close (self->fd);
  g_array_unref (self->free_slots);
  for (gsize i = 0; i < self->n_chunks; i++)
    g_free (self->chunks[i]);
  g_free (self->chunks);
  g_mutex_clear (&self->lock);
}

void
gst_row_temp_file_unref (GstRowTempFile *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

void
gst_row_temp_file_keep_in_memory (GstRowTempFile *self, guint64 size)
{
  self->memory_size = MIN (size / CHUNK_SIZE, MAX_CHUNKS) * CHUNK_SIZE;
  self->chunks = g_new0 (char *, self->memory_size / CHUNK_SIZE);
}

int
gst_row_temp_file_get_fd (const GstRowTempFile *self)
{
  return self->fd;
}

static gboolean
fail (const GstRowTempFile *self, const char *doing, GError **error)
{
  int cause = errno;
  g_autofree char *shown = gst_row_redact_location (self->folder);

  gst_row_set_error (error, IO,
      "cannot %s a temporary file in %s: %s.\n"
      "Set {temp-dir} to a folder with room[, or raise {memory-limit}].",
      doing, shown, g_strerror (cause));
  if (cause == EFBIG)
    return gst_row_error_advise (error,
        "Raise the limit on a file's size (ulimit -f)"
        "[, or set {temp-dir} to a disk that takes larger files].");
  return gst_row_error_advise_on_ulimit (error, cause);
}

static int
open_nameless (const char *folder)
{
  g_autofree char *path = NULL;
  int file = open (folder, O_TMPFILE | O_RDWR | O_EXCL | O_CLOEXEC, 0600);

  if (file >= 0 || errno != EOPNOTSUPP)
    return file;

  /* Network file systems cannot make a file without a name. */
  path = g_build_filename (folder, "rowjoin-XXXXXX", NULL);
  file = g_mkstemp_full (path, O_RDWR | O_CLOEXEC, 0600);
  if (file >= 0)
    g_unlink (path);
  return file;
}

void
gst_row_temp_file_use_slots (GstRowTempFile *self, gsize size)
{
  self->slot_size = size;
}

static gboolean
takes_slot (const GstRowTempFile *self, gsize size)
{
  return size > self->slot_size / 4 * 3 && size <= self->slot_size;
}

void
gst_row_temp_file_release (GstRowTempFile *self, guint64 offset, gsize size)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  if (takes_slot (self, size))
    g_array_append_val (self->free_slots, offset);
}

gboolean
gst_row_temp_file_extend (
    GstRowTempFile *self, gsize size, guint64 *offset, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  *offset = self->size;
  if (!takes_slot (self, size)) {
    self->size += size;
  } else if (self->free_slots->len == 0) {
    self->size += self->slot_size;
  } else {
    *offset = g_array_index (self->free_slots, guint64, self->free_slots->len - 1);
    g_array_set_size (self->free_slots, self->free_slots->len - 1);
  }
  while (self->n_chunks * CHUNK_SIZE < MIN (self->size, self->memory_size))
    self->chunks[self->n_chunks++] = g_malloc (CHUNK_SIZE);
  return self->size < self->memory_size || self->fd >= 0 ||
      (self->fd = open_nameless (self->folder)) >= 0 || fail (self, "make", error);
}

/* Copies those of the bytes that are kept in memory, and returns their number. */
static gsize
copy_chunks (
    GstRowTempFile *self, guint64 offset, char *bytes, gsize size, gboolean writes)
{
  gsize done = 0;

  while (done < size && offset + done < self->memory_size) {
    const gsize start = (offset + done) % CHUNK_SIZE,
                count = MIN (size - done, CHUNK_SIZE - start);
    char *kept = self->chunks[(offset + done) / CHUNK_SIZE] + start;

    memcpy (writes ? kept : bytes + done, writes ? bytes + done : kept, count);
    done += count;
  }
  return done;
}

/* Only the write after a short one says why. */
gboolean
gst_row_temp_file_write (
    GstRowTempFile *self, guint64 offset, const void *bytes, gsize size, GError **error)
{
  for (gsize done = copy_chunks (self, offset, (char *) bytes, size, TRUE);
       done < size;) {
    gssize count = gst_row_write_unsignalled (
        self->fd, (const char *) bytes + done, size - done, offset + done);

    if (count < 0 && errno != EINTR)
      return fail (self, "write", error);
    done += MAX (count, 0);
  }
  return TRUE;
}

gboolean
gst_row_temp_file_read (
    GstRowTempFile *self, guint64 offset, void *bytes, gsize size, GError **error)
{
  const gsize done = copy_chunks (self, offset, bytes, size, FALSE);

  errno = EIO;
  return done == size ||
      pread (self->fd, (char *) bytes + done, size - done, offset + done) ==
      (gssize) (size - done) ||
      fail (self, "read", error);
}

char *
gst_row_temp_file_map (GstRowTempFile *self, gsize size, GError **error)
{
  static const char zeros[4096];
  guint64 start;
  char *data;

  if (!gst_row_temp_file_extend (self, size, &start, error))
    return NULL;
  /* A full disk is then an error here, and no signal when a page is touched. */
  for (gsize at = 0; at < size; at += sizeof zeros)
    if (!gst_row_temp_file_write (self, at, zeros, sizeof zeros, error))
      return NULL;
  data = mmap (NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, self->fd, 0);
  return data != MAP_FAILED || fail (self, "map", error) ? data : NULL;
}

void
gst_row_temp_file_discard (GstRowTempFile *self, guint64 offset, guint64 size)
{
  fallocate (self->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset, size);
}
