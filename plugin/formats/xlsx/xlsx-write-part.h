/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A part of a workbook that is being written: one XML file in its archive. */
#pragma once

#include "base/byte-stream.h"
#include "spill/temp-file.h"

#define GST_ROW_XLSX_DECLARATION \
  "<?xml version=\"1.0\" encoding=\"UTF-8\" standalone=\"yes\"?>\n"
#define GST_ROW_XLSX_SCHEMAS "http://schemas.openxmlformats.org/"
#define GST_ROW_XLSX_MAIN GST_ROW_XLSX_SCHEMAS "spreadsheetml/2006/main"
#define GST_ROW_XLSX_MAIN_XMLNS "xmlns=\"" GST_ROW_XLSX_MAIN "\""

/* Reads as @xml. */
GstRowReader *gst_row_xlsx_part_new (const char *name, const char *xml);

/* Reads as @head, the first @body_size bytes of @body, and @tail. */
GstRowReader *gst_row_xlsx_part_new_around (const char *name, const char *head,
    GstRowTempFile *body, guint64 body_size, const char *tail);
