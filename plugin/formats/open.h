/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading a file of any kind: unpacking it, and finding its format. */
#pragma once

#include "formats/format.h"

typedef struct {
  const char *path;     /* whose suffixes count where the content says nothing */
  GstRowFileKind given; /* what is AUTO is found */
  guint64 max_window_size;
  GstRowReadOptions reading;
} GstRowOpenOptions;

/* The rows of @file, which it takes, also on a failure. Nothing is read before the first
 * request. */
GstRowStream *gst_row_open_rows (
    GstRowReader *file, const GstRowOpenOptions *options, GError **error);

/* The format that the location @given is read in by default. Only a regular file is
 * looked into, and of a folder or a glob only the first. */
int gst_row_find_format (const char *given);
