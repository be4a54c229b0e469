/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Applying changes to a base. The changes to each key become one edit, and an outer join
 * that holds the edits brings them to the base's rows. The left input is the base. */
#pragma once

#include "base/warning.h"
#include "ops/join/join-options.h"
#include "row/blanks.h"
#include "stream/stream.h"

typedef enum {
  GST_ROW_EXTRA_COLUMNS_ERROR,
  GST_ROW_EXTRA_COLUMNS_ADD,
  GST_ROW_EXTRA_COLUMNS_IGNORE,
} GstRowExtraColumns;

/* Any string may be NULL. */
typedef struct {
  GstRowJoinOptions join; /* only its keys, notations and memory */
  char *latest;
  char *delete_where;
  GstRowBlanks blanks;
  GstRowExtraColumns extra_columns;
} GstRowApplyOptions;

/* What has become of a key. */
typedef enum {
  GST_ROW_EFFECT_UPDATED,
  GST_ROW_EFFECT_ADDED,
  GST_ROW_EFFECT_DELETED,
  GST_ROW_EFFECT_SAME,
  GST_ROW_EFFECT_STALE, /* also counted as the same: the row is newer than its changes */
  GST_ROW_EFFECT_MISSING, /* there was no row to delete */
  GST_ROW_N_EFFECTS,
} GstRowEffect;

extern const char *const gst_row_effect_names[GST_ROW_N_EFFECTS];

typedef struct {
  guint64 n_rows[GST_ROW_N_EFFECTS];
  guint64 n_rows_out;
  gboolean is_complete; /* or else it was closed early, and these are the counts so far */
} GstRowApplyStats;

/* Called on the thread that asks for rows. */
typedef struct {
  GstRowWarnings warnings;
  gpointer data;
  void (*report) (gpointer data, const GstRowApplyStats *stats); /* unless it fails */
} GstRowApplyListener;

/* Takes the @inputs, also on a failure. The strings of @options outlive the stream. */
GstRowStream *gst_row_apply_new (GstRowStream *inputs[2],
    const GstRowApplyOptions *options, const GstRowApplyListener *listener,
    GError **error);
