/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Notices that a column's changes are mostly other spellings of the same values. */
#pragma once

#include "ops/diff/cell-comparer.h"

#define GST_ROW_N_RESPELLINGS 6

/* What a column's first changes have shown. All zeros is nothing yet. */
typedef struct {
  guint n_examined;
  guint n_explained[GST_ROW_N_RESPELLINGS];
  char *examples[GST_ROW_N_RESPELLINGS];
  gboolean has_time_of_day;
  gboolean has_codes; /* whose changes a comparison as numbers would hide */
} GstRowRespellings;

void gst_row_respellings_clear (GstRowRespellings *self);

gboolean gst_row_respellings_want_cells (
    const GstRowRespellings *self, const GstRowCellRule *rule);

/* While it wants them: notes two @cells that differ by @rule. */
void gst_row_respellings_examine (GstRowRespellings *self, GstRowCellComparer *comparer,
    const GstRowCellRule *rule, const GstRowCell cells[2]);

/* Warns once for all @columns, which @names names. @compare_as is the setting so far, or
 * NULL. */
void gst_row_respellings_warn (const GstRowRespellings *columns, GStrv names,
    const char *compare_as, const GstRowWarnings *warnings);
