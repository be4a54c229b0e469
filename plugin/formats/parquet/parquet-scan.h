/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Row groups as an Arrow stream. Unlike a table function, DuckDB scans one on several
 * threads and still keeps the order. */
#pragma once

#include "formats/parquet/parquet-groups.h"
#include "formats/parquet/parquet-session.h"

/* Runs @sql, in which the started @groups are the table "source". Then ends the session,
 * so that no thread is left with them. */
gboolean gst_row_parquet_scan (GstRowParquetSession *session, GstRowParquetGroups *groups,
    const char *sql, GCancellable *cancellable, GError **error);
