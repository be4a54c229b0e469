/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The central directory at the end of a ZIP archive. libarchive would list an archive by
 * visiting each member, which over a network is a request for each. */
#pragma once

#include "base/byte-stream.h"

typedef struct {
  char *name;   /* in UTF-8, with composed accents */
  guint64 size; /* unpacked */
  gboolean is_encrypted;
  guint64 offset, end;   /* of its header and bytes in the file */
  guint64 stated_offset; /* which leaves out what was put before the archive */
  const char *record;    /* in the directory */
  gsize record_size;
} GstRowZipEntry;

typedef struct {
  GstRowReader *file;
  GPtrArray *entries; /* a GstRowZipEntry for each file in it, in order */
  char *records;
} GstRowZipDirectory;

/* @file has read_at(), and must outlive the directory. */
GstRowZipDirectory *gst_row_zip_directory_read (
    GstRowReader *file, GCancellable *cancellable, GError **error);

void gst_row_zip_directory_free (GstRowZipDirectory *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowZipDirectory, gst_row_zip_directory_free)

GStrv gst_row_zip_directory_list_names (const GstRowZipDirectory *self);

/* What ends an archive whose only member is @entry, if it is put at @offset. */
GBytes *gst_row_zip_directory_write (const GstRowZipEntry *entry, guint64 offset);
