/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Detects title lines above the header of a CSV file or a sheet. */
#pragma once

#include "base/warning.h"
#include "formats/csv/csv-sample.h"

/* Whether the first two rows show that there are no titles. */
gboolean gst_row_csv_starts_with_header (const GstRowCsvSample *sample);

/* Sets the header and titles fields of @sample. */
void gst_row_csv_find_titles (GstRowCsvSample *sample);

/* Whether the row below the header has names just where a heading stands over several
 * columns, as merged cells leave it. */
gboolean gst_row_csv_has_subheadings (const GstRowCsvSample *sample);

/* For GST_ROW_TITLES_PLAIN. */
void gst_row_csv_warn_of_titles (
    const GstRowWarnings *warnings, const char *input, guint64 header_line);

/* For GST_ROW_TITLES_UNSURE. Returns FALSE. */
gboolean gst_row_csv_fail_on_titles (
    GstRowPlace first, guint64 header_line, GError **error);
