/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The files of a folder, a glob, or a prefix or glob in S3. */
#pragma once

#include <gio/gio.h>

typedef struct {
  char *path;
  guint64 size;
  /* The others are 0 in S3. */
  gint64 modified; /* in nanoseconds */
  guint64 device, inode;
} GstRowListedFile;

typedef struct {
  char *name;    /* for messages */
  char *folder;  /* that all paths start with: empty, or with a slash at its end */
  GStrv pattern; /* the names below it; none for a whole folder */
  char *member;  /* what follows "#", or NULL */
  GArray *files; /* of GstRowListedFile, in the byte order of their paths, once listed */
} GstRowFileSet;

static inline const char *
gst_row_file_set_get_path (const GstRowFileSet *self, guint index)
{
  return g_array_index (self->files, GstRowListedFile, index).path;
}

/* NULL if @location is one file, as it is whenever a file has that very name. It lists
 * nothing, and makes no request. */
GstRowFileSet *gst_row_file_set_new (const char *location);
void gst_row_file_set_free (GstRowFileSet *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowFileSet, gst_row_file_set_free)

gboolean gst_row_is_file_set (const char *location);

/* Whether @path fits the folder and the pattern. */
gboolean gst_row_file_set_may_have (const GstRowFileSet *self, const char *path);

/* Finding no file is an error. */
gboolean gst_row_file_set_list (
    GstRowFileSet *self, GCancellable *cancellable, GError **error);

/* The location of one of the files, with the member. */
char *gst_row_file_set_locate (const GstRowFileSet *self, const char *path);

/* A location that tells the format of @location: that of a set's first file with any
 * bytes, or else @location itself. */
char *gst_row_file_set_find_sample (const char *location);
