/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Tells the lines above a header from the header itself. */
#pragma once

#include "formats/csv/csv-sample.h"

/* Sets the header and the titles of @sample, if it has titles or may have. */
void gst_row_csv_find_titles (GstRowCsvSample *sample);

/* Whether @row has the empty cells that a heading over several columns leaves. */
gboolean gst_row_csv_has_gaps (const GstRowCsvSampleRow *row);
