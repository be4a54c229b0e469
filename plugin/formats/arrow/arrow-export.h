/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns batches of rows into Arrow's record batches, on the thread pool. */
#pragma once

#include "formats/arrow/arrow-type.h"
#include "row/batch.h"

typedef struct _GstRowArrowExport GstRowArrowExport;

/* Gives the next rows, or NULL at the end or on an error. */
typedef GstRowBatch *(*GstRowArrowPull) (gpointer data, GError **error);

/* @fields has a GstRowArrowField for each column. @input names the rows in errors. */
GstRowArrowExport *gst_row_arrow_export_new (
    GArray *fields, const char *input, GError **error);
void gst_row_arrow_export_free (GstRowArrowExport *self);

/* The schema and the record batches are the caller's, and may outlive the export. */
void gst_row_arrow_export_describe (const GstRowArrowExport *self, ArrowSchema *schema);

/* Returns FALSE at the end, or with an error after the record batches before it. */
gboolean gst_row_arrow_export_next (GstRowArrowExport *self, GstRowArrowPull pull,
    gpointer data, ArrowArray *array, GError **error);
