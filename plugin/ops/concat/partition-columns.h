/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gives a file's rows the columns that its key=value folders stand for. */
#pragma once

#include "base/warning.h"
#include "formats/read-hints.h"
#include "stream/stream.h"

/* What the files of a stack share. */
typedef struct {
  GStrv keys;
  gboolean has_skipped_files; /* a filter has ruled some out by their folders */
} GstRowPartitioning;

/* Takes @rows, which are flat, or NULL. A key that @path lacks is null. A column that the
 * file has itself keeps its cells. @partitioning and @hints, which may be NULL, outlive
 * the stream. */
GstRowStream *gst_row_partition_columns_new (GstRowStream *rows, const char *path,
    const GstRowPartitioning *partitioning, gboolean wants_only_columns,
    GstRowReadHints *hints, GstRowWarnings warnings);
