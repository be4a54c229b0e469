/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A delimited record stands for plain CSV, which a formatter may copy. Other lines become
 * span records: those with the null text, a bare CR, or another kind of quoting. */
#pragma once

#include "formats/csv/csv-lines.h"

typedef struct {
  GstRowQuoting quoting;
  const char *null_text; /* may be NULL */
  gboolean may_have_cr;
} GstRowCsvCellRules;

static inline gboolean
gst_row_csv_may_need_spans (const GstRowCsvCellRules *self)
{
  return self->quoting != GST_ROW_QUOTING_DOUBLED || self->null_text != NULL ||
      self->may_have_cr;
}

/* Converts those lines of @batch that need it. They lie in the first @size bytes of its
 * origin's text. */
void gst_row_csv_convert_to_spans (
    const GstRowCsvCellRules *self, GstRowBatch *batch, guint n_columns, gsize size);
