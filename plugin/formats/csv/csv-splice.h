/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Writes CSV rows by copying runs of cells from the lines that they came in, and other
 * cells that need no quotes. */
#pragma once

#include "row/view.h"
#include "simd/simd.h"

/* Appends rows for as long as they fit, are not all empty, and have each run in a line
 * with this delimiter or in such cells. Returns how many. Every run of @view must have a
 * source. */
guint gst_row_csv_splice (const GstRowSimd *simd, const GstRowView *view,
    const GstRowRecord *parts, guint n_rows, char delimiter, gboolean has_null_text,
    GstRowBlock *out);
