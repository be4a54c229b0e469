/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What xlsx-write-tabs.c needs of an open workbook. */
#pragma once

#include "formats/xlsx/xlsx-write-archive.h"
#include "formats/xlsx/xlsx-write-package.h"

struct _GstRowXlsxPackage {
  GstRowXlsxArchive *archive;
  GstRowParts *parts;
  char *path;            /* of the part that lists the sheets */
  GHashTable *relations; /* of that part, as they were */
  GstRowXmlNode *types, *links, *book, *sheets;
  GstRowXlsxStyleSheet *styles;
  guint last_link, last_sheet; /* numbers that ids have */
};

/* The path of the relations of the part @path. */
char *gst_row_xlsx_find_links (const char *path);

/* Lists a new part of this @kind, and returns its path: @stem and the first number that
 * is free. The id of its link has the number last_link. */
char *gst_row_xlsx_package_list_part (
    GstRowXlsxPackage *self, const char *kind, const char *stem, guint number);

void gst_row_xlsx_package_remove_type (GstRowXlsxPackage *self, const char *path);

/* Whether the workbook's element @name has this @attribute turned on. */
gboolean gst_row_xlsx_package_is_set (
    const GstRowXlsxPackage *self, const char *name, const char *attribute);

/* Adds to @error that no sheet can be added, and the way out. */
gboolean gst_row_xlsx_fail_to_add (GError **error);
