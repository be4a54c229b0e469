/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "io/file-stamp.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/hash.h"

#define N_SAMPLES 3
#define SAMPLE_SIZE 512

static gboolean
take_samples (GstRowFileStamp *self, int fd)
{
  char samples[N_SAMPLES][SAMPLE_SIZE] = { 0 };
  goffset size = MIN (self->size, SAMPLE_SIZE);

  for (guint i = 0; i < N_SAMPLES; i++)
    if (pread (fd, samples[i], size, (self->size - size) * i / (N_SAMPLES - 1)) != size)
      return FALSE;
  self->digest =
      gst_row_hash_bytes ((const char *) samples, sizeof samples, gst_row_hash_seed ());
  return TRUE;
}

void
gst_row_file_stamp_init (GstRowFileStamp *self, int fd)
{
  struct stat status;

  *self = (GstRowFileStamp){ 0 };
  if (fstat (fd, &status) != 0 || !S_ISREG (status.st_mode))
    return;
  self->size = status.st_size;
  self->modified = status.st_mtim;
  take_samples (self, fd);
}

static gboolean
is_intact (const GstRowFileStamp *self, int fd, const struct stat *status)
{
  GstRowFileStamp now = { self->size };

  if (status->st_size == self->size)
    return status->st_mtim.tv_sec == self->modified.tv_sec &&
        status->st_mtim.tv_nsec == self->modified.tv_nsec;
  /* Only the old bytes tell a longer export from an appended line. */
  return take_samples (&now, fd) && now.digest == self->digest;
}

gboolean
gst_row_file_stamp_check (
    const GstRowFileStamp *self, int fd, const char *name, GError **error)
{
  struct stat status;

  if (self->size == 0)
    return TRUE;
  if (fstat (fd, &status) != 0)
    return gst_row_fail_errno (error, "Cannot read", name);
  return is_intact (self, fd, &status) ||
      gst_row_fail (error, INCOMPLETE,
          "{input:%s} changed while it was read.\n"
          "Run this again once the program that writes it has finished.",
          name);
}
