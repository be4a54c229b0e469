/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "io/atomic-file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/descriptor.h"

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
  int fd = open (folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);

  if (fd >= 0 || errno != EOPNOTSUPP)
    return fd;
  self->temporary = make_temporary_name (self->target);
  return open (self->temporary, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode);
}

/* If the old group cannot be kept, drop the group bits, so that no other group gains
 * them. */
static void
copy_permissions (int fd, const struct stat *old)
{
  gboolean has_group =
      fchown (fd, old->st_uid, old->st_gid) == 0 || fchown (fd, -1, old->st_gid) == 0;

  fchmod (fd, old->st_mode & (has_group ? ACCESSPERMS : S_IRWXU | S_IRWXO));
}

int
gst_row_atomic_file_open (GstRowAtomicFile *self, const char *path)
{
  struct stat old;
  int fd;

  self->target = follow_links (path);
  if (stat (self->target, &old) != 0)
    return errno == ENOENT ? create (self, DEFFILEMODE) : -1;
  if (faccessat (AT_FDCWD, self->target, W_OK, AT_EACCESS) != 0)
    return -1;

  fd = create (self, S_IRUSR | S_IWUSR);
  if (fd >= 0)
    copy_permissions (fd, &old);
  return fd;
}

gboolean
gst_row_atomic_file_commit (GstRowAtomicFile *self, int *fd)
{
  if (self->temporary == NULL) {
    g_autofree char *nameless = g_strdup_printf ("/proc/self/fd/%d", *fd);

    self->temporary = make_temporary_name (self->target);
    if (linkat (AT_FDCWD, nameless, AT_FDCWD, self->temporary, AT_SYMLINK_FOLLOW) != 0)
      return FALSE;
  }
  if (!gst_row_descriptor_close (fd) || rename (self->temporary, self->target) != 0)
    return FALSE;
  g_clear_pointer (&self->temporary, g_free);
  return TRUE;
}

void
gst_row_atomic_file_clear (GstRowAtomicFile *self)
{
  if (self->temporary != NULL)
    unlink (self->temporary);
  g_clear_pointer (&self->temporary, g_free);
  g_clear_pointer (&self->target, g_free);
}
