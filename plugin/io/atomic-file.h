/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A new regular file that takes the place of the old one in one step, or not at all.
 * The functions fail as system calls do, with errno set. */
#pragma once

#include <glib.h>

typedef struct {
  char *target;    /* with its symbolic links followed */
  char *temporary; /* the new file's name, while it has one of its own */
} GstRowAtomicFile;

/* Returns the descriptor to write to, or -1. */
int gst_row_atomic_file_open (GstRowAtomicFile *self, const char *path);

/* Closes *@fd and puts the file in its place. */
gboolean gst_row_atomic_file_commit (GstRowAtomicFile *self, int *fd);

void gst_row_atomic_file_clear (GstRowAtomicFile *self);
