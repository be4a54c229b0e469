/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Gives the cells that a sheet writer has written the workbook's numbers for their
 * styles.
 * @numbers has a guint for each of the sheet's own. */
#pragma once

#include <gio/gio.h>

#include "spill/temp-file.h"

/* Appends @xml, in which no tag is cut off. */
void gst_row_xlsx_restyle (
    const char *xml, gsize size, const GArray *numbers, GString *out);

/* The same for the first *@size bytes of @file. The result is @file if no number changes,
 * and otherwise a new one in @temp_dir, whose size is then in *@size. */
GstRowTempFile *gst_row_xlsx_restyle_file (GstRowTempFile *file, guint64 *size,
    const GArray *numbers, const char *temp_dir, GCancellable *cancellable,
    GError **error);
