/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <glib-object.h>

G_BEGIN_DECLS

/**
 * GstRowColumnType:
 * @GST_ROW_COLUMN_TYPE_UNTYPED: nothing is known, as for every column of a file
 * @GST_ROW_COLUMN_TYPE_TEXT: text
 * @GST_ROW_COLUMN_TYPE_BOOLEAN: `true` or `false`
 * @GST_ROW_COLUMN_TYPE_INTEGER: a whole number that fits 64 signed bits
 * @GST_ROW_COLUMN_TYPE_FLOAT: a binary floating-point number
 * @GST_ROW_COLUMN_TYPE_DECIMAL: an exact number of any length
 * @GST_ROW_COLUMN_TYPE_DATE: a date, as `2025-03-31`
 * @GST_ROW_COLUMN_TYPE_TIMESTAMP: a date and time without a zone
 * @GST_ROW_COLUMN_TYPE_TIMESTAMP_TZ: a date and time with an offset from UTC
 * @GST_ROW_COLUMN_TYPE_BINARY: bytes, as `\x` and two hexadecimal digits for each
 * @GST_ROW_COLUMN_TYPE_JSON: a JSON document
 *
 * What a column's source says about its values. A type never changes a cell.
 */
typedef enum {
  GST_ROW_COLUMN_TYPE_UNTYPED,
  GST_ROW_COLUMN_TYPE_TEXT,
  GST_ROW_COLUMN_TYPE_BOOLEAN,
  GST_ROW_COLUMN_TYPE_INTEGER,
  GST_ROW_COLUMN_TYPE_FLOAT,
  GST_ROW_COLUMN_TYPE_DECIMAL,
  GST_ROW_COLUMN_TYPE_DATE,
  GST_ROW_COLUMN_TYPE_TIMESTAMP,
  GST_ROW_COLUMN_TYPE_TIMESTAMP_TZ,
  GST_ROW_COLUMN_TYPE_BINARY,
  GST_ROW_COLUMN_TYPE_JSON,
} GstRowColumnType;

/**
 * GstRowSchema:
 *
 * The columns of some rows. It is immutable. Within a stream, a later schema only ever
 * adds columns at the end.
 */
typedef struct _GstRowSchema GstRowSchema;

#define GST_TYPE_ROW_SCHEMA (gst_row_schema_get_type ())

GType gst_row_schema_get_type (void);

GstRowSchema *gst_row_schema_ref (GstRowSchema *self);
void gst_row_schema_unref (GstRowSchema *self);

guint gst_row_schema_get_n_columns (const GstRowSchema *self);
const char *gst_row_schema_get_column_name (const GstRowSchema *self, guint column);
GstRowColumnType gst_row_schema_get_column_type (const GstRowSchema *self, guint column);
char **gst_row_schema_dup_names (const GstRowSchema *self);
int gst_row_schema_find (const GstRowSchema *self, const char *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowSchema, gst_row_schema_unref)

G_END_DECLS
