/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* All of a workbook but its sheets' cells. */
#pragma once

#include "formats/xlsx/cell-number.h"
#include "formats/xlsx/rich-values.h"
#include "formats/xlsx/shared-strings.h"
#include "formats/xlsx/styles.h"

typedef struct {
  char *name;
  char *path; /* of its part; NULL if it has no cells, as a chart sheet */
  gboolean is_hidden;
} GstRowSheet;

typedef struct {
  GstRowParts *parts;
  char *path;     /* of the part that lists the sheets */
  GArray *sheets; /* of GstRowSheet */
  GstRowStyles styles;
  GstRowSharedStrings strings;
  GPtrArray *rich_values;
  GstRowDayCount day_count;
  gboolean omits_empty_text; /* its writer saves no value for a formula that gives "" */
  gboolean trusts_saved_values; /* set by the caller: uncomputed-formulas=saved */
  gboolean wants_computing;     /* its writer asks for formulas to be computed */
  gboolean is_out_of_date; /* and says that cells have changed since they last were */
} GstRowWorkbook;

/* @parts must outlive the result. */
GstRowWorkbook *gst_row_workbook_read (
    GstRowParts *parts, GCancellable *cancellable, GError **error);
void gst_row_workbook_free (GstRowWorkbook *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowWorkbook, gst_row_workbook_free)
