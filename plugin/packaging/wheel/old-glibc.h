/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What rowjoin uses of Linux on x86-64, and glibc 2.17 does not declare. make-wheel puts
 * it before every file. */
#pragma once

#ifdef _GNU_SOURCE /* not in meson's checks of the compiler */

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <sys/stat.h>
#include <unistd.h>

#define F_OFD_SETLK 37
#define O_TMPFILE (020000000 | O_DIRECTORY)

#define STATX_SYSCALL 332
#define STATX_TYPE 0x1
#define STATX_UID 0x8
#define STATX_ATTR_APPEND 0x20
#define STATX_ATTR_MOUNT_ROOT 0x2000

struct statx {
  uint32_t stx_mask, stx_blksize;
  uint64_t stx_attributes;
  uint32_t stx_nlink, stx_uid, stx_gid;
  uint16_t stx_mode;
  uint64_t unused[28];
};

/* Like glibc's own, it uses fstatat() on a kernel before 4.11. */
static inline int
statx (int folder, const char *path, int flags, unsigned mask, struct statx *result)
{
  struct stat status;

  if (syscall (STATX_SYSCALL, folder, path, flags, mask, result) == 0)
    return 0;
  if (errno != ENOSYS || fstatat (folder, path, &status, flags) != 0)
    return -1;
  *result = (struct statx){ .stx_uid = status.st_uid, .stx_mode = status.st_mode };
  return 0;
}

#endif
