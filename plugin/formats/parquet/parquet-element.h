/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* An element of a Parquet schema, which lists its tree from the root down. */
#pragma once

#include "formats/parquet/parquet-metadata.h"
#include "formats/parquet/thrift.h"

typedef enum {
  GST_ROW_PARQUET_REQUIRED,
  GST_ROW_PARQUET_OPTIONAL,
  GST_ROW_PARQUET_REPEATED,
} GstRowParquetRepetition;

/* The fields of the union LogicalType. */
typedef enum {
  GST_ROW_LOGICAL_NONE,
  GST_ROW_LOGICAL_STRING,
  GST_ROW_LOGICAL_MAP,
  GST_ROW_LOGICAL_LIST,
  GST_ROW_LOGICAL_ENUM,
  GST_ROW_LOGICAL_DECIMAL,
  GST_ROW_LOGICAL_DATE,
  GST_ROW_LOGICAL_TIME,
  GST_ROW_LOGICAL_TIMESTAMP,
  GST_ROW_LOGICAL_INTERVAL, /* only a converted type */
  GST_ROW_LOGICAL_INTEGER,
  GST_ROW_LOGICAL_NULL,
  GST_ROW_LOGICAL_JSON,
  GST_ROW_LOGICAL_BSON,
  GST_ROW_LOGICAL_UUID,
  GST_ROW_LOGICAL_FLOAT16,
  GST_ROW_LOGICAL_VARIANT,
  GST_ROW_LOGICAL_GEOMETRY,
  GST_ROW_LOGICAL_GEOGRAPHY,
  GST_ROW_LOGICAL_UNKNOWN, /* any later one */
} GstRowLogicalKind;

enum {
  GST_ROW_PARQUET_MILLIS = 1,
  GST_ROW_PARQUET_MICROS,
  GST_ROW_PARQUET_NANOS,
};

typedef struct {
  GstRowLogicalKind kind;
  /* The unit of a time or a timestamp. The bits of an integer, negative if it is signed.
   * The algorithm for a geography's edges. */
  int detail;
  gboolean is_utc;
  int precision, scale;
  GstRowThriftBytes crs;
} GstRowLogicalType;

typedef struct {
  GstRowThriftBytes name;
  GstRowParquetType type;
  guint length;
  GstRowParquetRepetition repetition;
  guint n_children;
  GstRowLogicalType logical; /* also for a converted type */
} GstRowParquetElement;

void gst_row_parquet_element_read (GstRowParquetElement *self, GstRowThrift *thrift);
void gst_row_parquet_element_write (const GstRowParquetElement *self, GstRowBlock **out);
