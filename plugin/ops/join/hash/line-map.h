/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Remembers on which line each row of an input began, for messages about rows whose
 * batches are gone. It stores only the rows that are not on the line after the last. */
#pragma once

#include "row/batch.h"

/* All zeros is an empty map. */
typedef struct {
  guint64 n_rows;

  /*< private >*/
  GArray *jumps;
  GArray *files; /* several if the input is a stack */
  guint64 n_mapped;
  GstRowBatch *batch;   /* the latest */
  const char *counted;  /* how far its text has been counted */
  guint64 line;         /* of the latest row */
  gboolean has_repeats; /* rows share a line, so their count may not be the file's */
} GstRowLineMap;

void gst_row_line_map_clear (GstRowLineMap *self);

/* Adds the input's next rows. */
void gst_row_line_map_add (GstRowLineMap *self, GstRowBatch *batch);

/* The file and line of @row, which counts from 0, or else its number in @input, which
 * may be unknown. The place lasts as long as the map. */
GstRowPlace gst_row_line_map_locate (
    const GstRowLineMap *self, const char *input, guint64 row);
