/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A new regular file that takes the place of the old one in one step, or not at all.
 * The functions fail as system calls do, with errno set. */
#pragma once

#include <glib.h>

typedef struct {
  char *target;    /* with its symbolic links followed */
  char *temporary; /* the new file's name, while it has one of its own */
  int old_fd;      /* from prepare on: the file that is replaced, or -1 */
} GstRowAtomicFile;

/* Returns the descriptor to write to, or -1. EBUSY says that @path is a mount point. */
int gst_row_atomic_file_open (GstRowAtomicFile *self, const char *path);

/* Whether there is an old file, and it has bytes to lose. */
gboolean gst_row_atomic_file_replaces (const GstRowAtomicFile *self);

/* After the last write. Syncs a file that replaces another, so that a power cut cannot
 * take both. */
gboolean gst_row_atomic_file_sync (const GstRowAtomicFile *self, int fd);

/* Closes *@fd and gives the file a temporary name, which leaves only the rename to do. */
gboolean gst_row_atomic_file_prepare (GstRowAtomicFile *self, int *fd);

gboolean gst_row_atomic_file_commit (GstRowAtomicFile *self);

void gst_row_atomic_file_clear (GstRowAtomicFile *self);
