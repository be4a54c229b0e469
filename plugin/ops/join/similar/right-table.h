/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Fills a table with as many right rows as fit, for one pass of candidates.c. */
#pragma once

#include "ops/join/similar/similar.h"

/* The right rows that have one identity, and so one key. */
typedef struct {
  GBytes *key;
  GArray *numbers;
} GstRowDecidedRights;

/* One table of right rows. */
typedef struct {
  GstRowExtentJob right, left;
  GstRowSimilarPartition *partition;
  GstRowInvertedTable *table;
  GstRowKeyTable keys;
  guint32 first, end; /* the numbers of its rows */
  guint32 n_searched;
  gboolean is_last;
  guint64 max_size;

  /* Only with a condition. */
  GArray *records;
  GPtrArray *batches;
  gsize weight;

  GHashTable *decided; /* for each identity, the GstRowDecidedRights so far */
} GstRowSimilarPass;

/* The job that adds the next right rows to the table of @self. */
GstRowExtentJob gst_row_similar_pass_make_filling (GstRowSimilarPass *self);

/* A row's identity in the decisions, or GST_ROW_UNDECIDED. */
guint32 gst_row_extent_task_identify (const GstRowExtentTask *task, guint row);

GBytes *gst_row_similar_copy_key (const GstRowKey *key);
