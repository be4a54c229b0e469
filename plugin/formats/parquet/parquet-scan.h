/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* One row group as an Arrow stream, for DuckDB to scan. */
#pragma once

#include "formats/parquet/parquet-groups.h"
#include "formats/parquet/parquet-session.h"

typedef struct _GstRowParquetScan GstRowParquetScan;

/* Keeps the values that the columns of @groups have now. @groups outlives it. */
GstRowParquetScan *gst_row_parquet_scan_new (const GstRowParquetGroups *groups);
void gst_row_parquet_scan_free (GstRowParquetScan *self);

/* Runs @sql, in which the rows are the table "source". Any thread may call this, once. */
gboolean gst_row_parquet_scan_run (GstRowParquetScan *self, GstRowParquetSession *session,
    const char *sql, GError **error);
