/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Parquet's schema as Arrow's fields, and the reverse. */
#pragma once

#include "formats/parquet/parquet-element.h"
#include "formats/parquet/parquet-layout.h"

/* A field adds up to two to a level, which is a byte. */
#define GST_ROW_PARQUET_MAX_DEPTH 100
#define GST_ROW_PARQUET_MAX_ELEMENTS 250000

/* In a field's metadata, for a logical type that is read as plain text, bytes or struct.
 */
#define GST_ROW_PARQUET_LOGICAL_KEY "PARQUET:logical_type"

typedef struct {
  GArray *fields; /* of GstRowArrowField */
  GArray *leaves; /* of GstRowParquetElement */
} GstRowParquetSchema;

/* Reads a list of elements. Damage is a failure of @thrift, and sets no @error. */
gboolean gst_row_parquet_schema_read (
    GstRowParquetSchema *self, GstRowThrift *thrift, GError **error);
void gst_row_parquet_schema_clear (GstRowParquetSchema *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstRowParquetSchema, gst_row_parquet_schema_clear)

void gst_row_parquet_schema_write (
    const GstRowParquetLayout *layout, GstRowThriftStruct *footer, guint id);

/* Of the repeated group between a list and its item, as it is written. */
#define GST_ROW_PARQUET_LIST_NAME "list"

/* Both set only what belongs to the type, and the first takes no list or map. The second
 * returns FALSE for a format that no layout has, and leaves out a geometry's logical
 * type. */
gboolean gst_row_parquet_type_to_field (
    const GstRowParquetElement *element, GstRowArrowField *field, GError **error);
gboolean gst_row_parquet_type_from_field (
    GstRowParquetElement *element, const GstRowArrowField *field);

/* A field after the last of the leaves is pandas' index. */
GstRowParquetLayout *gst_row_parquet_layout_new_for_schema (
    const GstRowParquetSchema *schema);
