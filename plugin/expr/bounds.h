/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The comparisons of a join's condition that an index can answer. Each side has a start
 * and an end, and a pair can pass only if each side's start is at most the other side's
 * end. A point has the same start and end. */
#pragma once

#include "expr/condition.h"
#include "row/keyer.h"
#include "row/side.h"

typedef struct {
  /* Makes one key of each of its side's rows. It warns of nothing, and a value that
   * cannot be read or computed gives a misfit instead of an error. NULL if there is no
   * such bound. */
  GstRowKeyer *keyer;
  /* The comparison is "... is null or ...". Otherwise a null fails it. */
  gboolean null_is_open;
} GstRowBound;

/* @start, of one side, is less than @end, of the other, or equal unless @is_strict. */
typedef struct {
  GstRowBound start, end;
  gboolean is_strict;
} GstRowComparison;

typedef struct {
  GstRowComparison by_start[2]; /* by the side that has the start */
  /* The condition says no more than these, which compare no texts. */
  gboolean is_whole;
} GstRowBounds;

/* For a condition that is bound to both sides. FALSE if it has no such comparison. The
 * caller frees the keyers. */
gboolean gst_row_condition_find_bounds (
    const GstRowCondition *self, GstRowBounds *bounds);

/* Gives the bounds that have no type that of the cells in the first @batch of @side.
 * Other cells are then misfits, so a wrong guess only costs time. */
void gst_row_bounds_guess_types (
    GstRowBounds *self, GstRowSide side, const GstRowBatch *batch);
