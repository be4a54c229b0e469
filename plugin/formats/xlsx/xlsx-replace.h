/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What a file that replaces a workbook must have. */
#pragma once

#include <gio/gio.h>

/* Fails if the file at @path is a workbook of several sheets, and the new file, which can
 * be read from @new_fd, lacks a sheet of one of their names. @name is for messages. */
gboolean gst_row_xlsx_check_replacement (const char *path, const char *name, int new_fd,
    GCancellable *cancellable, GError **error);
