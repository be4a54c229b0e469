/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Stacking inputs, or laying them side by side. */
#pragma once

#include "base/warning.h"
#include "formats/read-hints.h"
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
  gboolean is_one_input; /* no property: it stacks the files of a folder or glob */
} GstRowConcatOptions;

gboolean gst_row_concat_options_check (
    const GstRowConcatOptions *self, guint n_inputs, GError **error);

/* Sets *@names to those of source-names, which is set. They may be set on failure too. */
gboolean gst_row_concat_options_read_source_names (
    const GstRowConcatOptions *self, guint n_inputs, GStrv *names, GError **error);

/* Checks source-column, and sets *@names to those of source-names, if it is set. */
gboolean gst_row_concat_options_read_sources (
    const GstRowConcatOptions *self, guint n_inputs, GStrv *names, GError **error);

typedef enum {
  GST_ROW_CONCAT_ACCESS_IN_TURN, /* a pipe, or no file */
  GST_ROW_CONCAT_ACCESS_LOCAL,
  GST_ROW_CONCAT_ACCESS_REMOTE,
  GST_ROW_CONCAT_ACCESS_COPIED, /* remote, but local once it has shown its columns */
} GstRowConcatAccess;

typedef struct {
  GstRowConcatAccess access;
  /* It is closed again once it has shown its columns, so any number of such files takes
   * the descriptors and the memory of a few. Others are opened at once. */
  gboolean is_lazy;
  guint64 size; /* or 0 if unknown */
} GstRowConcatFile;

/* Opens files when they are needed. The stream owns @data, and frees it last. */
typedef struct {
  /* Gives flat batches that know their origin, from the input's first row. It may set
   * the input's size in @files. Unless that is read in turn, any thread calls this and
   * uses the stream. @hints may be NULL, and outlive the stream. */
  GstRowStream *(*open) (gpointer data, guint input, GstRowWarnings warnings,
      GstRowReadHints *hints, GError **error);
  /* Counts the empty rows that any input has skipped. */
  void (*note_skipped) (gpointer data, guint count);
  gpointer data;
  GDestroyNotify free;
  GstRowConcatFile *files; /* for each input */
  GstRowWarnings warnings;
  GstRowReadHints *hints; /* about the output, or NULL */
} GstRowConcatOpener;

/* Takes each of @inputs, also when it fails. One that is NULL is opened by @opener, which
 * may otherwise be NULL. */
GstRowStream *gst_row_concat_new (GstRowStream *const *inputs, guint n_inputs,
    const GstRowConcatOpener *opener, const GstRowConcatOptions *options, GError **error);
