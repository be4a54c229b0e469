/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Whether two cells have the same value. */
#pragma once

#include "ops/diff/column-pairs.h"

/* How one column's cells are read, on each side. */
typedef struct {
  GstRowComparison comparison;
  gboolean has_empty_for_null;
  GstRowNotation notations[2];
  GstRowConvention conventions[2];
  gboolean keeps_codes[2];
  const GstRowTolerance *tolerance; /* or NULL */
  gboolean tolerates_only_fractions;
} GstRowCellRule;

typedef struct {
  /*< private >*/
  GstRowDecimal numbers[2], scratch[2];
  GstRowBlock *texts[2], *keys[2];
} GstRowCellComparer;

void gst_row_cell_comparer_init (GstRowCellComparer *self);
void gst_row_cell_comparer_clear (GstRowCellComparer *self);

/* Whether the same text may be two values, since the sides' notations differ. */
gboolean gst_row_cell_rule_reads_sides_apart (const GstRowCellRule *self);

/* Whether it may read cells as numbers or dates. */
gboolean gst_row_cell_rule_reads_values (const GstRowCellRule *self);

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
