/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gives columns their evidence (value/evidence.h), and collects it from the rows that
 * pass. */
#pragma once

#include "stream/stream.h"

typedef enum {
  GST_ROW_WATCH_NONE,
  /* The column's reader sees each cell, and so needs the evidence only for ambiguous
   * cells that come before the others. The watch ends unless the first rows have one. */
  GST_ROW_WATCH_START,
  GST_ROW_WATCH_ALL,
} GstRowWatch;

/* Asked once for each column, and for each field of those that are named. */
typedef GstRowWatch (*GstRowWatchFunc) (gpointer data, const GstRowColumn *column);

/* Takes @input, and @data if there is a @destroy. It watches the columns that @wants. At
 * a column's first ambiguous cell it looks some way ahead for one that is not, unless the
 * input may wait. A cell that contradicts how an earlier one has been read is an error.
 */
GstRowStream *gst_row_evidence_watch_new (
    GstRowStream *input, GstRowWatchFunc wants, gpointer data, GDestroyNotify destroy);

/* The names with a dot that readers use. It is first asked when the first batch is there.
 */
typedef const GPtrArray *(*GstRowFieldNamesFunc) (gpointer data);

/* For a new watch: the fields among those names get evidence too, which also tells
 * whether any row has them. A column whose first value is an object gets a sample. */
void gst_row_evidence_watch_follow_fields (
    GstRowStream *watch, GstRowFieldNamesFunc list);
