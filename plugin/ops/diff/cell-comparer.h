/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Whether two cells have the same value. */
#pragma once

#include "ops/diff/column-pairs.h"
#include "value/decimal.h"

/* How one column's cells are read, on each side. */
typedef struct {
  GstRowComparison comparison;
  gboolean has_empty_for_null;
  GstRowNotation notations[2];
  GstRowConvention conventions[2];
} GstRowCellRule;

typedef struct {
  /*< private >*/
  GstRowDecimal tolerance;
  GstRowDecimal numbers[2], distance;
  GstRowBlock *texts[2], *keys[2];
} GstRowCellComparer;

/* @tolerance may be NULL. Clear the comparer also after a failure. */
gboolean gst_row_cell_comparer_init (
    GstRowCellComparer *self, const char *tolerance, GError **error);
void gst_row_cell_comparer_clear (GstRowCellComparer *self);

static inline gboolean
gst_row_cell_comparer_has_tolerance (const GstRowCellComparer *self)
{
  return self->tolerance.kind != GST_ROW_NUMBER_ZERO;
}

/* Whether the same text may be two values, since the sides' notations differ. */
gboolean gst_row_cell_rule_reads_sides_apart (const GstRowCellRule *self);

/* A cell that is no value of its type equals only the same text. One that could be two
 * values is an error, for which *@bad_side is set. */
gboolean gst_row_cell_comparer_are_equal (GstRowCellComparer *self, GstRowCellRule *rule,
    const GstRowCell given[2], GstRowSide *bad_side, GError **error);

static inline gboolean
gst_row_cells_are_identical (GstRowCell one, GstRowCell other)
{
  return one.size == other.size && one.spelling == other.spelling &&
      memcmp (one.bytes, other.bytes, one.size) == 0;
}
