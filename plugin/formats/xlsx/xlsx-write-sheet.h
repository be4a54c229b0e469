/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A sheet that is being written. Its rows wait in a temporary file, since the columns'
 * names and widths stand before them and are known only after the last. */
#pragma once

#include "base/byte-stream.h"
#include "formats/xlsx/xlsx-write-styles.h"
#include "row/view.h"

typedef struct _GstRowSheetWriter GstRowSheetWriter;

/* @temp_dir may be NULL. */
GstRowSheetWriter *gst_row_sheet_writer_new (gboolean has_header, const char *temp_dir);
void gst_row_sheet_writer_free (GstRowSheetWriter *self);

/* Adds rows that are seen through @view, which may have more columns than the last. A
 * row whose highlights have old values is followed by a row of those. Fails at what a
 * sheet cannot hold. */
gboolean gst_row_sheet_writer_add (GstRowSheetWriter *self, GstRowView *view,
    const GstRowRecord *records, guint n_rows, GError **error);

/* After the last row. It does not change afterwards, so any thread may open it. */
gboolean gst_row_sheet_writer_finish (GstRowSheetWriter *self, GError **error);

/* The finished sheet as the part @name, which @self must outlive. Its styles are added to
 * @styles. */
GstRowReader *gst_row_sheet_writer_open (const GstRowSheetWriter *self, const char *name,
    GstRowXlsxStyleSheet *styles, GCancellable *cancellable, GError **error);
