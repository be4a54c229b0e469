/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "io/file-access.h"

#include <errno.h>
#include <glib.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#define ACCESS_LIST "system.posix_acl_access"

static gboolean
copy_attribute (int fd, const char *path, const char *name)
{
  g_autofree char *value = g_malloc (XATTR_SIZE_MAX);
  gssize size = getxattr (path, name, value, XATTR_SIZE_MAX);

  if (size < 0)
    return errno == ENODATA || errno == ENOTSUP;
  return fsetxattr (fd, name, value, size, 0) == 0;
}

static void
copy_other_attributes (int fd, const char *path)
{
  /* The last three vouch for the old contents. */
  static const char *const skipped[] = { ACCESS_LIST, "security.capability",
    "security.evm", "security.ima", NULL };
  g_autofree char *names = g_malloc (XATTR_LIST_MAX);
  gssize size = listxattr (path, names, XATTR_LIST_MAX);

  for (gssize at = 0; at < size; at += strlen (names + at) + 1)
    if (!g_strv_contains (skipped, names + at))
      copy_attribute (fd, path, names + at);
}

void
gst_row_file_copy_access (int fd, const char *path)
{
  gboolean keeps_group_bits;
  struct stat old;

  if (stat (path, &old) != 0)
    return;
  copy_other_attributes (fd, path);
  /* The folder may have handed down a list that the old file lacks. */
  fremovexattr (fd, ACCESS_LIST);

  /* The group bits are safe only with the old group, and with the old list, whose mask
   * they are. */
  keeps_group_bits =
      (fchown (fd, old.st_uid, old.st_gid) == 0 || fchown (fd, -1, old.st_gid) == 0) &&
      copy_attribute (fd, path, ACCESS_LIST);
  fchmod (fd, old.st_mode & (keeps_group_bits ? ACCESSPERMS : S_IRWXU | S_IRWXO));
}
