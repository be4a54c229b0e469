/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A column that is being written: its type, and its cells as values in Arrow's layout. */
#pragma once

#include "row/schema.h"
#include "value/value-key.h"

typedef struct {
  GstRowColumnType type;
  char format[16];  /* as Arrow names the type */
  const char *cast; /* the type that DuckDB makes of the text, or NULL */
  gboolean has_nanoseconds;

  /* The values so far. Text and bytes have their offsets in @values. */
  GstRowBlock *validity, *values, *bytes;
  guint n_rows, n_nulls;

  /*< private >*/
  char *title; /* of the type, for messages */
  guint width; /* of a value, in bytes */
  gboolean is_unsigned;
  guint precision, scale;
  gboolean needs_scale;
  GstRowConvention convention;
  GstRowBlock *scratch;
} GstRowParquetColumn;

void gst_row_parquet_column_init (GstRowParquetColumn *self, const GstRowColumn *column);
void gst_row_parquet_column_clear (GstRowParquetColumn *self);

/* Shows it one of the first cells, which give a decimal of unknown size its places. */
void gst_row_parquet_column_sample (GstRowParquetColumn *self, GstRowCell cell);

/* Starts new blocks, for at most @capacity values. */
void gst_row_parquet_column_start (GstRowParquetColumn *self, guint capacity);

/* @cell has no escapes. The error does not name the place. */
gboolean gst_row_parquet_column_add (
    GstRowParquetColumn *self, GstRowCell cell, GError **error);
