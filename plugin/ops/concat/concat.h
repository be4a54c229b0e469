/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stacking inputs, or laying them side by side. */
#pragma once

#include "stream/stream.h"

enum {
  GST_ROW_AXIS_ROWS,
  GST_ROW_AXIS_COLUMNS,
};

typedef enum {
  GST_ROW_CONCAT_JOIN_OUTER,
  GST_ROW_CONCAT_JOIN_INNER,
} GstRowConcatJoin;

typedef enum {
  GST_ROW_MATCH_NAMES_EXACT,
  GST_ROW_MATCH_NAMES_LOOSE,
} GstRowMatchNames;

/* The properties of rowconcat. */
typedef struct {
  gint64 axis;
  GstRowConcatJoin join;
  gboolean ignore_index;
  GstRowMatchNames match_names;
  char *source_column;
  char *source_names;
} GstRowConcatOptions;

gboolean gst_row_concat_options_check (
    const GstRowConcatOptions *self, guint n_inputs, GError **error);

/* Opens inputs when they are needed. The stream owns @data, and frees it last. */
typedef struct {
  /* Gives flat batches that know their origin, from the input's first row. */
  GstRowStream *(*open) (gpointer data, guint input, GError **error);
  /* Counts the empty rows that any input has skipped. */
  void (*note_skipped) (gpointer data, guint count);
  gpointer data;
  GDestroyNotify free;
} GstRowConcatOpener;

/* Takes each of @inputs, also when it fails. One that is NULL is opened by @opener, which
 * may otherwise be NULL. When stacking, such an input is closed again once it has shown
 * its columns, so any number of those takes one descriptor and one input's memory. */
GstRowStream *gst_row_concat_new (GstRowStream *const *inputs, guint n_inputs,
    const GstRowConcatOpener *opener, const GstRowConcatOptions *options, GError **error);
