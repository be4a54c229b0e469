/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* SQLite's locks belong to the process. So two copies of the library in one do not see
 * each other's: one would delete the log that the other still writes to. The wheel
 * carries a copy, and Python's sqlite3 module uses another. */
#include <fcntl.h>
#include <sys/stat.h>

#include "db/sqlite/sqlite.h"

#ifdef BUNDLE_PREFIX
#define IS_OWN_COPY TRUE
#else
#define IS_OWN_COPY FALSE
#endif

static GMutex claims_lock;
static GSList *claims; /* of GstRowSqlite */

static gboolean
is_same_file (const char *path, const struct stat *file)
{
  struct stat status;

  return stat (path, &status) == 0 && status.st_dev == file->st_dev &&
      status.st_ino == file->st_ino;
}

/* It asks through the other's descriptor, since closing a new one would end the locks. */
static gboolean
is_locked_in_process (const struct stat *file)
{
  g_autoptr (GDir) descriptors = g_dir_open ("/proc/self/fd", 0, NULL);
  const char *name;

  while (descriptors != NULL && (name = g_dir_read_name (descriptors)) != NULL) {
    g_autofree char *path = g_strconcat ("/proc/self/fd/", name, NULL);
    struct flock lock = { .l_type = F_WRLCK };

    if (is_same_file (path, file) &&
        fcntl ((int) g_ascii_strtoll (name, NULL, 10), F_OFD_GETLK, &lock) == 0 &&
        lock.l_type != F_UNLCK)
      return TRUE;
  }
  return FALSE;
}

gboolean
gst_row_sqlite_claim (GstRowSqlite *self, GError **error)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&claims_lock);
  struct stat file;
  gboolean may_clash = IS_OWN_COPY && stat (self->path, &file) == 0;

  for (const GSList *at = claims; may_clash && at != NULL; at = at->next)
    may_clash = !is_same_file (((const GstRowSqlite *) at->data)->path, &file);
  if (may_clash && is_locked_in_process (&file))
    return gst_row_db_fail_connecting (&self->parent,
        "this process uses the file through another copy of SQLite, such as Python's sqlite3.",
        "Close that connection first.", error);
  claims = g_slist_prepend (claims, self);
  return TRUE;
}

void
gst_row_sqlite_unclaim (GstRowSqlite *self)
{
  G_GNUC_UNUSED g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&claims_lock);

  claims = g_slist_remove (claims, self);
}
