/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "io/atomic-file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/descriptor.h"
#include "io/file-access.h"

/* The headers before Linux 5.8, which conda builds with, lack it. */
#ifndef STATX_ATTR_MOUNT_ROOT
#define STATX_ATTR_MOUNT_ROOT 0x2000
#endif

#define MAX_LINKS 40

/* Unlike realpath(), it also follows a link to a file that is not there yet. */
static char *
follow_links (const char *path)
{
  g_autofree char *folder = g_get_current_dir ();
  g_autofree char *link = g_strdup (path);
  char *target = NULL;

  for (guint i = 0; link != NULL && i < MAX_LINKS; i++) {
    g_free (target);
    target = g_build_filename (g_path_is_absolute (link) ? "/" : folder, link, NULL);
    g_free (folder);
    folder = g_path_get_dirname (target);
    g_free (link);
    link = g_file_read_link (target, NULL);
  }
  return target;
}

static char *
make_temporary_name (const char *target)
{
  g_autofree char *folder = g_path_get_dirname (target);
  g_autofree char *id = g_uuid_string_random ();

  return g_strdup_printf ("%s/.rowjoin-%s", folder, id);
}

/* A file without a name vanishes however the process ends. NFS and FAT lack O_TMPFILE,
 * and get a hidden temporary name. */
static int
create (GstRowAtomicFile *self, mode_t mode)
{
  g_autofree char *folder = g_path_get_dirname (self->target);
  int fd = open (folder, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);

  if (fd >= 0 || errno != EOPNOTSUPP)
    return fd;
  self->temporary = make_temporary_name (self->target);
  return open (self->temporary, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
}

/* In a folder such as /tmp, only a file's owner or the folder's may replace it. */
static gboolean
is_held_by_sticky_folder (const char *target, uid_t owner)
{
  g_autofree char *path = g_path_get_dirname (target);
  uid_t user = geteuid ();
  struct stat folder;

  return user != 0 && user != owner && stat (path, &folder) == 0 &&
      (folder.st_mode & S_ISVTX) && user != folder.st_uid;
}

/* Fails with the error that the rename would give, or with ENOENT if there is no old
 * file. */
static gboolean
check_replaceable (const char *target)
{
  struct statx old;

  if (statx (AT_FDCWD, target, 0, STATX_TYPE | STATX_UID, &old) != 0)
    return FALSE;
  if (S_ISDIR (old.stx_mode))
    errno = EISDIR;
  else if (old.stx_attributes & STATX_ATTR_MOUNT_ROOT)
    errno = EBUSY;
  else if ((old.stx_attributes & STATX_ATTR_APPEND) ||
      is_held_by_sticky_folder (target, old.stx_uid))
    errno = EPERM;
  else
    return faccessat (AT_FDCWD, target, W_OK, AT_EACCESS) == 0;
  return FALSE;
}

int
gst_row_atomic_file_open (GstRowAtomicFile *self, const char *path)
{
  int fd;

  self->target = follow_links (path);
  self->old_fd = -1;
  if (!check_replaceable (self->target))
    return errno == ENOENT ? create (self, DEFFILEMODE) : -1;

  fd = create (self, S_IRUSR | S_IWUSR);
  if (fd >= 0)
    gst_row_file_copy_access (fd, self->target);
  return fd;
}

gboolean
gst_row_atomic_file_replaces (const GstRowAtomicFile *self)
{
  struct stat old;

  return self->target != NULL && stat (self->target, &old) == 0 && old.st_size > 0;
}

gboolean
gst_row_atomic_file_sync (const GstRowAtomicFile *self, int fd)
{
  /* EINVAL: the file system cannot sync. */
  return self->target == NULL || access (self->target, F_OK) != 0 || fsync (fd) == 0 ||
      errno == EINVAL;
}

gboolean
gst_row_atomic_file_prepare (GstRowAtomicFile *self, int *fd)
{
  if (!check_replaceable (self->target) && errno != ENOENT)
    return FALSE;
  /* Freeing a large file takes long. Held open, it is not freed within the rename, while
   * other outputs wait under their temporary names. */
  self->old_fd = open (self->target, O_PATH | O_CLOEXEC);

  if (self->temporary == NULL) {
    g_autofree char *nameless = g_strdup_printf ("/proc/self/fd/%d", *fd);

    self->temporary = make_temporary_name (self->target);
    if (linkat (AT_FDCWD, nameless, AT_FDCWD, self->temporary, AT_SYMLINK_FOLLOW) != 0)
      return FALSE;
  }
  return gst_row_descriptor_close (fd) && access (self->temporary, F_OK) == 0;
}

gboolean
gst_row_atomic_file_commit (GstRowAtomicFile *self)
{
  if (rename (self->temporary, self->target) != 0)
    return FALSE;
  g_clear_pointer (&self->temporary, g_free);
  return TRUE;
}

void
gst_row_atomic_file_clear (GstRowAtomicFile *self)
{
  if (self->target != NULL)
    gst_row_descriptor_close (&self->old_fd);
  if (self->temporary != NULL)
    unlink (self->temporary);
  g_clear_pointer (&self->temporary, g_free);
  g_clear_pointer (&self->target, g_free);
}
