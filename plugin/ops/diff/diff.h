/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Comparing two inputs: an outer join, of whose rows only those that differ come out. The
 * left input is the old one. */
#pragma once

#include "base/warning.h"
#include "ops/join/join-options.h"
#include "stream/stream.h"

typedef enum {
  GST_ROW_DIFF_LAYOUT_ROWS,
  GST_ROW_DIFF_LAYOUT_CELLS,
} GstRowDiffLayout;

typedef enum {
  GST_ROW_REPEATS_ERROR,
  GST_ROW_REPEATS_PAIR,
} GstRowRepeats;

/* The last column of the layout cells, where null may differ from empty text. */
#define GST_ROW_DIFF_NULL_COLUMN "null_in"

/* In a workbook, the change of the row below a changed one that has its old values. */
#define GST_ROW_DIFF_OLD_VALUES "was"

/* Any string may be NULL. */
typedef struct {
  GstRowJoinOptions join; /* only its keys, notations and memory */
  gboolean is_sorted;
  GstRowDiffLayout layout;
  char *ignore;
  char *compare;
  char *compare_as;
  char *tolerance;
  GstRowRepeats repeats;
  gboolean has_limit;
  gint64 limit; /* on the rows that it gives; the others are still counted */
} GstRowDiffOptions;

typedef enum {
  GST_ROW_CHANGE_ADDED,
  GST_ROW_CHANGE_REMOVED,
  GST_ROW_CHANGE_CHANGED,
  GST_ROW_CHANGE_SAME,
  GST_ROW_N_CHANGES,
} GstRowChange;

extern const char *const gst_row_change_names[GST_ROW_N_CHANGES];

typedef struct {
  guint64 n_rows[GST_ROW_N_CHANGES];
  guint64 n_rows_out;
  gboolean is_complete; /* or else it was closed early, and these are the counts so far */
  /* These are NULL if neither input has a column. */
  GStrv compared;     /* the columns whose cells are compared */
  guint64 *n_changes; /* in each of those */
  GStrv alone[2];     /* the columns that only that side has */
} GstRowDiffStats;

/* Called on the thread that asks for rows. */
typedef struct {
  GstRowWarnings warnings;
  gpointer data;
  void (*report) (gpointer data, const GstRowDiffStats *stats); /* unless it fails */
} GstRowDiffListener;

/* Takes the @inputs, also on a failure. The strings of @options outlive the stream. */
GstRowStream *gst_row_diff_new (GstRowStream *inputs[2], const GstRowDiffOptions *options,
    const GstRowDiffListener *listener, GError **error);
