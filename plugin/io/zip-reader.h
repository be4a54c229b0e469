/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The members of a ZIP archive. @archive is a reader that has read_at(), and
 * must outlive the members that are opened. */
#pragma once

#include "base/byte-stream.h"

typedef struct {
  char *name; /* in UTF-8, with composed accents */
  gboolean is_empty;
} GstRowZipEntry;

/* A GstRowZipEntry for each file in it, in order. */
GPtrArray *gst_row_zip_list_entries (GstRowReader *archive, GError **error);

/* Only their names. */
GStrv gst_row_zip_list (GstRowReader *archive, GError **error);

/* The bytes of the member that the list calls @name. A wrong checksum is an error at
 * their end. */
GstRowReader *gst_row_zip_open (GstRowReader *archive, const char *name, GError **error);
