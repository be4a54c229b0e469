/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Puts sheets into a workbook, a new one or one whose other sheets stay as they are. What
 * cannot be kept exactly is refused. */
#pragma once

#include "base/warning.h"
#include "formats/xlsx/xlsx-write-sheet.h"

typedef struct {
  char *title;
  GstRowSheetWriter *writer;
  GStrv summary_header; /* of a summary, whose title the user has not given; else NULL */
} GstRowXlsxTab;

typedef struct _GstRowXlsxPackage GstRowXlsxPackage;

/* @path is that of the workbook to add to, or NULL for a new one. */
GstRowXlsxPackage *gst_row_xlsx_package_new (
    const char *path, GCancellable *cancellable, GError **error);
void gst_row_xlsx_package_free (GstRowXlsxPackage *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowXlsxPackage, gst_row_xlsx_package_free)

/* Fails if it cannot take a sheet named @title. Sets *@replaces if it has one. */
gboolean gst_row_xlsx_package_check (GstRowXlsxPackage *self, const char *title,
    gboolean *replaces, GCancellable *cancellable, GError **error);

/* The workbook's bytes with @tabs, which are finished, each in the place of the sheet of
 * its title or else at the end. @self and the tabs must outlive the result. */
GstRowOutput *gst_row_xlsx_package_pack (GstRowXlsxPackage *self, const GPtrArray *tabs,
    const GstRowWarnings *warnings, GCancellable *cancellable, GError **error);
