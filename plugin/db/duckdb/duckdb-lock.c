/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* DuckDB's lock on a file belongs to the process. So another copy of DuckDB here, such as
 * Python's module, could open the file too, and each would overwrite the other's rows.
 * This hands the first byte over to a lock of a descriptor, which keeps that copy out. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "db/duckdb/duckdb.h"

struct _GstRowDuckdbLock {
  char *path;
  int descriptor; /* one a file, since closing any ends DuckDB's own lock */
  pid_t owner;
  guint n_users;
};

static GSList *locks;

static void
lock_first_byte (int descriptor, int command, short type)
{
  fcntl (descriptor, command, &(struct flock){ .l_type = type, .l_len = 1 });
}

GstRowDuckdbLock *
gst_row_duckdb_lock_acquire (const char *path, gboolean writes)
{
  g_autofree char *whole = g_canonicalize_filename (path, NULL);
  GstRowDuckdbLock *self;
  int descriptor;

  for (const GSList *at = locks; at != NULL; at = at->next) {
    self = at->data;
    if (g_str_equal (self->path, whole)) {
      self->n_users++;
      return self;
    }
  }
  if ((descriptor = open (whole, (writes ? O_RDWR : O_RDONLY) | O_CLOEXEC)) < 0)
    return NULL;
  lock_first_byte (descriptor, F_SETLK, F_UNLCK);
  lock_first_byte (descriptor, F_OFD_SETLK, writes ? F_WRLCK : F_RDLCK);

  self = g_new (GstRowDuckdbLock, 1);
  *self = (GstRowDuckdbLock){ g_steal_pointer (&whole), descriptor, getpid (), 1 };
  locks = g_slist_prepend (locks, self);
  return self;
}

void
gst_row_duckdb_lock_release (GstRowDuckdbLock *self)
{
  if (--self->n_users > 0)
    return;
  locks = g_slist_remove (locks, self);
  /* A forked child shares the descriptor, so closing alone would not end the lock. */
  if (self->owner == getpid ())
    lock_first_byte (self->descriptor, F_OFD_SETLK, F_UNLCK);
  close (self->descriptor);
  g_free (self->path);
  g_free (self);
}

gboolean
gst_row_duckdb_lock_is_stale (const GstRowDuckdbLock *self)
{
  struct stat held, named;

  return self != NULL &&
      (self->owner != getpid () || fstat (self->descriptor, &held) != 0 ||
          stat (self->path, &named) != 0 || held.st_dev != named.st_dev ||
          held.st_ino != named.st_ino);
}
