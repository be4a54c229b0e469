/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "base/write.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

gssize
gst_row_write_unsignalled (int fd, const char *bytes, gsize size, goffset offset)
{
  sigset_t signals, blocked;
  gssize count;
  int cause;

  sigemptyset (&signals);
  sigaddset (&signals, SIGPIPE);
  sigaddset (&signals, SIGXFSZ);
  pthread_sigmask (SIG_BLOCK, &signals, &blocked);
  count = offset < 0 ? write (fd, bytes, size) : pwrite (fd, bytes, size, offset);
  cause = errno;
  if (count < (gssize) size)
    sigtimedwait (&signals, NULL, &(struct timespec){ 0 });
  pthread_sigmask (SIG_SETMASK, &blocked, NULL);
  errno = cause;
  return count;
}
