/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Detects title lines above a CSV file's header. */
#pragma once

#include "formats/csv/csv-sample.h"

/* Sets the header and titles fields of @sample. */
void gst_row_csv_find_titles (GstRowCsvSample *sample);

/* Whether the row below the header has names just where a heading stands over several
 * columns, as merged cells leave it. */
gboolean gst_row_csv_has_subheadings (const GstRowCsvSample *sample);

/* Whether @row has the empty cells that a heading over several columns leaves. */
gboolean gst_row_csv_has_gaps (const GstRowCsvSampleRow *row);
