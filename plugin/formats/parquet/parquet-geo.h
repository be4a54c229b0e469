/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A geometry's coordinate system (CRS) and edges. A field has them as GeoArrow's
 * extension type, and a file as a logical type and as GeoParquet's metadata. */
#pragma once

#include "formats/parquet/parquet-schema.h"

#define GST_ROW_PARQUET_GEO_KEY "geo"

/* Does nothing for other logical types. */
void gst_row_parquet_geo_type_to_field (
    const GstRowLogicalType *logical, GstRowArrowField *field);

/* Returns the text that @logical points into. */
char *gst_row_parquet_geo_type_from_field (
    GstRowLogicalType *logical, const GstRowArrowField *field);

/* Adds what @key_values say to @columns, which are fields by name. */
void gst_row_parquet_geo_apply (GHashTable *key_values, GHashTable *columns);

/* GeoParquet's metadata, or NULL if it has nothing to say. */
char *gst_row_parquet_geo_describe (const GArray *fields);
