/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "io/descriptor.h"

#include <errno.h>
#include <unistd.h>

#include "base/error.h"

int
gst_row_descriptor_from_name (const char *location, int standard)
{
  static const char *const streams[] = { "/dev/stdin", "/dev/stdout", "/dev/stderr" };
  static const char *const folders[] = { "/dev/fd/", "/proc/self/fd/" };
  guint64 number;

  for (guint i = 0; i < G_N_ELEMENTS (streams); i++)
    if (g_str_equal (location, streams[i]))
      return i;
  for (guint i = 0; i < G_N_ELEMENTS (folders); i++)
    if (g_str_has_prefix (location, folders[i]) &&
        g_ascii_string_to_unsigned (
            location + strlen (folders[i]), 10, 0, G_MAXINT, &number, NULL))
      return number;
  return g_str_equal (location, "-") ? standard : -1;
}

gboolean
gst_row_descriptor_wait (int fd, GIOCondition condition, int timeout,
    GCancellable *cancellable, GError **error)
{
  GPollFD polled[2] = { { fd, condition } };
  gboolean can_cancel = g_cancellable_make_pollfd (cancellable, &polled[1]);

  while (g_poll (polled, can_cancel ? 2 : 1, timeout) < 0 && errno == EINTR)
    continue;
  if (can_cancel)
    g_cancellable_release_fd (cancellable);
  return !g_cancellable_set_error_if_cancelled (cancellable, error);
}

gboolean
gst_row_descriptor_read_at (
    int fd, const char *name, guint64 offset, char *buffer, gsize size, GError **error)
{
  for (gsize done = 0; done < size;) {
    const gssize count = pread (fd, buffer + done, size - done, (off_t) (offset + done));

    if (count == 0)
      return gst_row_fail (error, IO,
          "{input:%s} became shorter while it was read.\nWait until it is complete.",
          name);
    if (count < 0 && errno != EINTR)
      return gst_row_fail_errno (error, "Cannot read", name);
    done += MAX (count, 0);
  }
  return TRUE;
}

gboolean
gst_row_descriptor_close (int *fd)
{
  gboolean is_fine = *fd < 0 || close (*fd) == 0;

  *fd = -1;
  return is_fine;
}
