/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A file's columns together with those of its folders, and the copying of its rows into
 * that shape. The copies are flat and know their lines. */
#pragma once

#include "row/stage.h"

typedef struct {
  guint column;     /* of the file, or GST_ROW_NO_COLUMN */
  GstRowCell value; /* where the file has no cell; absent unless it is a partition's */
  const char *key;  /* of the folders, or NULL for any other column */
} GstRowPartitionPick;

/* A stage whose result is the copy. */
typedef struct {
  GstRowStage parent;
  GstRowSchema *schema;
  GstRowPartitionPick *picks; /* for each of its columns */
  guint n_before, n_added;    /* the added columns follow so many of the file's */
  gboolean only_appends; /* the file has none of the keys, and will have no new column */

  /*< private >*/
  GstRowBlock *values;
  gboolean ends_line; /* the added values are last, and none is null or needs quotes */
} GstRowPartitionLayout;

/* @values has a text or NULL for each of @keys. A key that is among the first @n_before
 * columns of @given is not added. The copies get the consumer's @stages. */
GstRowPartitionLayout *gst_row_partition_layout_new (const GstRowSchema *given,
    guint n_before, const char *const *keys, const char *const *values,
    GstRowStageList *stages, GError **error);

/* The copy of @batch, from its stage if that has run. */
GstRowBatch *gst_row_partition_layout_apply (
    GstRowPartitionLayout *self, const GstRowBatch *batch);

/* How many cells a record has, up to its last. */
guint gst_row_partition_count_cells (const GstRowRecord *record);
