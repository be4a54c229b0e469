/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* The meaning that Arrow, pandas, GeoParquet and Spark put in the footer's metadata. */
#pragma once

#include "formats/parquet/parquet-schema.h"

/* Values by key. Damage is a failure of @thrift, and sets no @error. */
GHashTable *gst_row_parquet_key_values_read (GstRowThrift *thrift, GError **error);

/* The layout of a file with @n_rows, after adding to @schema's fields what @self says. */
GstRowParquetLayout *gst_row_parquet_key_values_make_layout (
    GHashTable *self, GstRowParquetSchema *schema, gint64 n_rows, GError **error);

void gst_row_parquet_key_values_write (
    const GstRowParquetLayout *layout, GstRowThriftStruct *footer, guint id);
