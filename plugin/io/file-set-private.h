/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The two ways to list a set. Each adds its files in any order. */
#pragma once

#include "io/file-set.h"
#include "io/glob.h"

typedef struct {
  GstRowFileSet *set;
  const char *const *pattern;
  gboolean wants_sample; /* one file with any bytes is enough */
  GHashTable *tables;    /* for each table's folder, with its slash, the kind of table */
  GCancellable *cancellable;
} GstRowListing;

gboolean gst_row_list_folder (GstRowListing *self, GError **error);
gboolean gst_row_list_s3_prefix (GstRowListing *self, GError **error);

/* The subfolders that may mark a table's folder. */
typedef struct {
  const char *folder;
  const char *suffix; /* of a name in it that proves it */
  const char *kind;
} GstRowTableMarker;

extern const GstRowTableMarker gst_row_table_markers[];

/* The size of the start of @folder that would be its table's folder: all but the
 * partitions' folders, and Iceberg's data/. */
gsize gst_row_find_table_folder (const char *folder);
