/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A sheet that is being written. Its rows wait in a temporary file, since the columns'
 * names and widths stand before them and are known only after the last. */
#pragma once

#include "base/byte-stream.h"
#include "formats/xlsx/xlsx-write-styles.h"
#include "row/view.h"

typedef struct _GstRowSheetWriter GstRowSheetWriter;

/* @styles is shared by a workbook's sheets, and outlives them. @temp_dir may be NULL. */
GstRowSheetWriter *gst_row_sheet_writer_new (
    GstRowXlsxStyleTable *styles, gboolean has_header, const char *temp_dir);
void gst_row_sheet_writer_free (GstRowSheetWriter *self);

/* Adds rows that are seen through @view, which may have more columns than the last. A
 * row whose highlights have old values is followed by a row of those. Fails at what a
 * sheet cannot hold. */
gboolean gst_row_sheet_writer_add (GstRowSheetWriter *self, GstRowView *view,
    const GstRowRecord *records, guint n_rows, GError **error);

/* The sheet, as the part @name. No row can be added afterwards. */
GstRowReader *gst_row_sheet_writer_finish (
    GstRowSheetWriter *self, const char *name, GError **error);
