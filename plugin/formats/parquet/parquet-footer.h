/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* DuckDB keeps nanoseconds only in timestamps without a zone. Zoned ones and times of day
 * are stored in the same way, so they pass through it under that label. */
#pragma once

#include "spill/temp-file.h"

#define GST_ROW_PARQUET_ZONED_NANOSECONDS "parquet:TIMESTAMP_NS WITH TIME ZONE"

/* Labels the times and timestamps with nanoseconds in @file as timestamps. @have_zones
 * has a gboolean for each, in the order of the columns. */
gboolean gst_row_parquet_relabel_nanoseconds (
    GstRowTempFile *file, guint64 size, const GArray *have_zones, GError **error);
