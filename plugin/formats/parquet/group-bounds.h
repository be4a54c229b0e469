/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include "formats/parquet/page-reader.h"

/* The two rows of formats/read-hints.h for @group, or NULL if it has none to give. */
GstRowBatch *gst_row_parquet_make_bounds (
    const GstRowParquetSource *source, const GstRowParquetRowGroup *group);
