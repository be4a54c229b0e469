/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Reading a file as rows, for rowfilesrc and the concatenations. */
#pragma once

#include "elements/codec-options.h"
#include "elements/file-options.h"
#include "ops/concat/partition-columns.h"

typedef struct {
  GstRowElement
      *owner; /* whose properties these are; another element may read the file */
  GstRowFileOptions file;
  GstRowCsvOptions csv;
  GstRowDecoderOptions decoder;
  GstRowSheetOptions sheet;
  char *column_types;
  char *rename;
  char *explode;
  char *max_window_size;
  char *member;
  char *temp_dir;
  gboolean allow_empty;
  /* The files that a concatenation reads with these column_types, or 0 in rowfilesrc. */
  guint n_files;
  guint n_renamed_files;                  /* likewise with this rename */
  guint n_exploded_files;                 /* and with this explode */
  const GstRowPartitioning *partitioning; /* of a stack with partition columns, or NULL */
  gboolean wants_only_columns;            /* with that: a filter has ruled out its rows */
  gboolean is_reopened;                   /* by a stack, which has had its columns */
} GstRowFileSource;

/* Adds all properties but location. The struct lies at @offset in the instance. */
void gst_row_file_source_add_options (GstRowElementClass *klass, gsize offset);

/* Opens the file for the job of @element. */
GstRowReader *gst_row_file_source_open (
    const GstRowFileSource *self, GstRowElement *element, GError **error);

/* The rows of @file, which it takes, also on a failure. @hints may be NULL. */
GstRowStream *gst_row_file_source_decode (const GstRowFileSource *self,
    GstRowElement *element, GstRowReader *file, GstRowWarnings warnings,
    GstRowReadHints *hints, GError **error);

/* In rowfilesrc.c. NULL if @element is no rowfilesrc. */
const GstRowFileSource *gst_row_file_src_get_source (GstElement *element);
