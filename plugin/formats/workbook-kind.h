/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Telling an xlsx workbook from the other files that spreadsheets save, which are refused
 * by their format's name. */
#pragma once

#include "io/peeker.h"
#include "io/zip-directory.h"

/* Whether the ZIP archive @archive is xlsx. Sets @error if it is
 * xlsb or ods. */
gboolean gst_row_workbook_is_xlsx (const GstRowZipDirectory *archive, GError **error);

/* Fails for xls and for an encrypted workbook, and for HTML or XML in a file whose @name
 * is that of a workbook. */
gboolean gst_row_workbook_refuse_others (
    GstRowPeeker *input, const char *name, GCancellable *cancellable, GError **error);
