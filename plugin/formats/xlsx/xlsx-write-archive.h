/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The parts of a workbook that is being written. It starts as an existing workbook, whose
 * parts are copied unless they are changed, or as one without sheets. */
#pragma once

#include "formats/xlsx/xlsx-write-part.h"
#include "formats/xlsx/xml-tree.h"
#include "io/zip-directory.h"

#define GST_ROW_XLSX_RELATION GST_ROW_XLSX_SCHEMAS "officeDocument/2006/relationships"
#define GST_ROW_XLSX_CONTENT \
  "application/vnd.openxmlformats-officedocument.spreadsheetml."

typedef struct {
  GstRowParts parent; /* gives the parts as they were at the start */
  GStrv paths;        /* of those */

  /*< private >*/
  GstRowReader *file; /* or NULL */
  GstRowZipDirectory *directory;
  GPtrArray *members; /* of GstRowReader, in the order of the new archive */
  GHashTable *trees;  /* from a path to its GstRowXmlTree */
} GstRowXlsxArchive;

/* @path is that of a regular file, or NULL for a workbook without sheets. */
GstRowXlsxArchive *gst_row_xlsx_archive_new (
    const char *path, GCancellable *cancellable, GError **error);
void gst_row_xlsx_archive_free (GstRowXlsxArchive *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowXlsxArchive, gst_row_xlsx_archive_free)

/* The archive's own spelling of @path, or NULL if it has no such part. */
const char *gst_row_xlsx_archive_find (const GstRowXlsxArchive *self, const char *path);

/* The root of a part, whose edits go into the new archive. */
GstRowXmlNode *gst_row_xlsx_archive_edit (
    GstRowXlsxArchive *self, const char *path, GCancellable *cancellable, GError **error);

/* Takes @part, which stands in for any part of its name. */
void gst_row_xlsx_archive_put (GstRowXlsxArchive *self, GstRowReader *part);

/* Adds a part that can then be edited. @xml is static. */
void gst_row_xlsx_archive_add (
    GstRowXlsxArchive *self, const char *path, const char *xml);

void gst_row_xlsx_archive_remove (GstRowXlsxArchive *self, const char *path);

/* The new archive's bytes. @self must outlive them, and is not changed afterwards. */
GstRowOutput *gst_row_xlsx_archive_pack (GstRowXlsxArchive *self, GError **error);
