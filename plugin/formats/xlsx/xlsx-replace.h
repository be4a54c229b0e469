/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Whether a workbook, or one of its sheets, may be replaced. */
#pragma once

#include "formats/xlsx/parts.h"

/* Fails if the file at @path is a workbook of several sheets, and the new file, which can
 * be read from @new_fd, lacks a sheet of one of their names. @name is for messages. */
gboolean gst_row_xlsx_check_replacement (const char *path, const char *name, int new_fd,
    GCancellable *cancellable, GError **error);

/* Fails unless a sheet named @title may take the place of the one named @old_title, whose
 * cells are the part @path. That is NULL if it has none. */
gboolean gst_row_xlsx_check_sheet_replacement (GstRowParts *parts, const char *path,
    const char *old_title, const char *title, GCancellable *cancellable, GError **error);

/* Fails unless the sheet @title starts with @header, as an earlier summary does. */
gboolean gst_row_xlsx_check_summary_replacement (GstRowParts *parts, const char *title,
    GStrv header, GCancellable *cancellable, GError **error);
