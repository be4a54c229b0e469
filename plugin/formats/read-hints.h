/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the elements downstream will need of an input. A format may leave out the rest. */
#pragma once

#include "row/batch.h"

typedef struct _GstRowReadHints GstRowReadHints;
struct _GstRowReadHints {
  /* Both are for the thread that asks for rows, from its first request on. */
  gboolean (*needs_column) (GstRowReadHints *self, const char *name);
  /* Whether a filter may keep some rows of a part of the input. @bounds has two rows,
   * with each column's least and greatest value there, or nulls where that is unknown.
   * Or it has one row and an open schema, with the cells that all rows there share. */
  gboolean (*needs_rows) (GstRowReadHints *self, const GstRowBatch *bounds);
  gboolean has_ruled_out_rows; /* set by the format, on that thread */
};
