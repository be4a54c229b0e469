/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* What the name of a column's native type tells, whichever database it is from. */
#pragma once

#include "row/schema.h"

#define GST_ROW_MAX_NATIVE_DIGITS 38

/* Starts DuckDB's URIs too. */
#define GST_ROW_DUCKDB_PREFIX "duckdb:"

/* See formats/arrow/arrow-native.h. */
#define GST_ROW_ARROW_PREFIX "arrow:"

/* The native type of a column with cells of both, or NULL. It lasts as long as they do.
 */
const char *gst_row_native_type_merge (const char *one, const char *other);

/* The same, but Arrow's types that differ in width, digits or unit give the wider. */
const char *gst_row_native_type_widen (const char *one, const char *other);

/* If either has Arrow's type of nulls, it borrows the types of the other. */
void gst_row_columns_fill_null_type (GstRowColumn *one, GstRowColumn *other);

/* DuckDB's name for a native type that is its own or Arrow's, or NULL if it has none. */
char *gst_row_native_type_to_duckdb (const char *native_type);

/* The reverse, without the prefix, for the types of DuckDB whose names have no size. */
const char *gst_row_native_type_to_arrow (const char *native_type);

/* FALSE unless the native type is known to fit a decimal of that many digits. */
gboolean gst_row_column_get_decimal_size (
    const GstRowColumn *column, guint *precision, guint *scale);

/* Whether the native type is a timestamp with more than microseconds. */
gboolean gst_row_column_has_nanoseconds (const GstRowColumn *column);

/* A row of a table that ends with the type for all other names and no pattern. */
typedef struct {
  const char *pattern;
  GstRowColumnType type;
} GstRowTypeName;

GstRowColumnType gst_row_find_type (const GstRowTypeName *names, const char *name);
