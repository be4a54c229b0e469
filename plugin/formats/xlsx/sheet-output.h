/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An output that goes into a workbook. The outputs of a job that name one file share it:
 * each writes its rows on its own thread, and none waits for another. The last to finish
 * packs the sheets of all, and only its file is committed. */
#pragma once

#include "formats/xlsx/xlsx-write-package.h"

typedef struct _GstRowSheetOutput GstRowSheetOutput;

typedef struct {
  const char *path;
  const char *sheet; /* NULL to replace the whole file */
  gconstpointer job;
  const char *identity; /* equal for all names of the file; NULL if it is never shared */
  guint rank;           /* the lower, the earlier its sheet */
  GstRowWarnings warnings;
} GstRowSheetOutputOptions;

/* Fails if another output of the job has that sheet, or either has the whole file. */
GstRowSheetOutput *gst_row_sheet_output_new (
    const GstRowSheetOutputOptions *options, GError **error);
void gst_row_sheet_output_free (GstRowSheetOutput *self);

/* NULL if it replaces the whole file. */
const char *gst_row_sheet_output_get_sheet (const GstRowSheetOutput *self);

/* Before the first row: fails if the workbook that is there cannot take the sheet. Sets
 * *@replaces if it has one of that name. */
gboolean gst_row_sheet_output_check (const GstRowSheetOutput *self, gboolean *replaces,
    GCancellable *cancellable, GError **error);

/* Keeps a reference to @tabs, which are finished. Returns the workbook's bytes, which
 * belong to @self, or NULL without an error if another output is yet to finish. */
GstRowOutput *gst_row_sheet_output_finish (
    GstRowSheetOutput *self, GPtrArray *tabs, GCancellable *cancellable, GError **error);

/* Once all have finished: whether its bytes are the ones to commit. */
gboolean gst_row_sheet_output_has_packed (const GstRowSheetOutput *self);

/* Before the commit: fails if the workbook whose sheets it has kept was changed since, or
 * another run is committing it. Other runs then fail until it is released. */
gboolean gst_row_sheet_output_reserve (GstRowSheetOutput *self, GError **error);
void gst_row_sheet_output_release (GstRowSheetOutput *self);
