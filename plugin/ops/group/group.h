/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The operator that gives one row for each key: one of the key's rows, or their totals.
 */
#pragma once

#include "row/keyer.h"
#include "spill/budget.h"
#include "stream/stream.h"

typedef enum {
  GST_ROW_KEEP_FIRST,
  GST_ROW_KEEP_LAST,
} GstRowKeep;

/* Any string may be NULL. With @group_by or @select it gives totals. */
typedef struct {
  char *on;
  GstRowKeep keep;
  char *latest;
  char *group_by;
  char *select;
  gboolean is_sorted;
  GstRowKeyOptions key; /* key_type is NULL unless the user has set it */
  gboolean null_keys_was_set;
  GstRowMemoryOptions memory;
} GstRowGroupOptions;

static inline gboolean
gst_row_group_options_give_totals (const GstRowGroupOptions *self)
{
  return self->group_by != NULL || self->select != NULL;
}

typedef struct {
  guint64 n_read;
  guint64 n_rows_out;
  guint64 n_dropped;
  guint64 n_blank_keys;
  gboolean has_spilled;
} GstRowGroupStats;

typedef struct {
  GstRowWarnings warnings;
  gpointer data;
  /* Once the stream has ended well, or is no longer needed. */
  void (*report) (gpointer data, const GstRowGroupStats *stats);
  /* Takes @batch. NULL if nobody wants the dropped rows. */
  gboolean (*drop) (gpointer data, GstRowBatch *batch, GError **error);
} GstRowGroupListener;

/* Both take @input, even if they fail. */
GstRowStream *gst_row_unique_new (GstRowStream *input, const GstRowGroupOptions *options,
    const GstRowGroupListener *listener, GError **error);
GstRowStream *gst_row_totals_new (GstRowStream *input, const GstRowGroupOptions *options,
    const GstRowGroupListener *listener, GError **error);
