/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Turns DuckDB's vectors into rows of text. */
#pragma once

#include "formats/parquet/parquet-fields.h"
#include "row/batch.h"

/* The rows of @chunk, which start at @origin, or NULL if one is too large. Any thread may
 * call this. */
GstRowBatch *gst_row_parquet_chunk_to_batch (const GstRowDuckdbLibrary *duck,
    DuckChunk *chunk, const GstRowParquetFields *fields, const GstRowOrigin *origin,
    GError **error);
