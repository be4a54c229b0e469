/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The folders of a path that are named key=value, as Hive writes them. */
#pragma once

#include "row/schema.h"

typedef struct {
  char *key;
  char *value;  /* NULL for null */
  gsize offset; /* of the folder's name in the path */
} GstRowPartition;

/* An array of GstRowPartition, outermost first. Its texts may not be UTF-8. */
GArray *gst_row_partitions_parse (const char *path);

/* The innermost with that @key, in any letter case as in Hive, or NULL. */
const GstRowPartition *gst_row_partitions_find (
    const GArray *partitions, const char *key);

/* How a file's own column may spell a folder's @value: 01 as 1, True as true, and null as
 * an empty text. It is static, or lies within @value. */
const char *gst_row_partition_respell (const char *value);

/* Where the key=value folders at the end of @folder start, or else its size. */
gsize gst_row_partitions_find_start (const char *folder);

typedef struct {
  const char *path;
  gsize start; /* from this offset on, its folders are columns even if all paths agree */
} GstRowPartitionedPath;

/* Sets *@keys to the columns of a stack of these files, unless there are none. Any key in
 * which the paths differ is one. */
gboolean gst_row_partitions_find_keys (
    const GstRowPartitionedPath *paths, guint count, GStrv *keys, GError **error);

/* Its cells are untyped text, like those of a CSV file that can spell null. */
static inline GstRowColumn
gst_row_partition_column (const char *key)
{
  return (GstRowColumn){ key, .traits = GST_ROW_TRAIT_EMPTY_IS_MISSING };
}
