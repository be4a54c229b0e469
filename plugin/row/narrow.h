/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Copies a few cells of a wide record, so that keeping it takes less memory. */
#pragma once

#include "base/block.h"
#include "row/record.h"

/* A record with the same cells in @columns, which are ascending guint and at most
 * GST_ROW_MAX_SPARSE_CELLS. It lies in *@scratch, or is @record itself. */
GstRowRecord gst_row_record_narrow (
    const GstRowRecord *record, const GArray *columns, GstRowBlock **scratch);
