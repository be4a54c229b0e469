/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A column that is being written: its type, and its cells as values in Arrow's layout. */
#pragma once

#include "formats/arrow/arrow-parse.h"

typedef struct {
  GstRowColumnType type;
  char *format;     /* as Arrow names the type */
  const char *cast; /* the type that DuckDB makes of the text, or NULL */
  gboolean has_nanoseconds;

  /* The values so far. Text and bytes have their offsets in @values. */
  GstRowBlock *validity, *values, *bytes;
  guint n_rows, n_nulls;

  /*< private >*/
  GstRowArrowType arrow;
  GstRowArrowDigits sampled;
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

/* The rarer part of gst_row_parquet_column_add(). */
gboolean gst_row_parquet_column_add_other (
    GstRowParquetColumn *self, GstRowCell cell, GError **error);

/* @cell has no escapes. The error does not name the place. */
static inline gboolean
gst_row_parquet_column_add (GstRowParquetColumn *self, GstRowCell cell, GError **error)
{
  char *to;

  if (self->type != GST_ROW_COLUMN_TYPE_TEXT || gst_row_cell_is_null (cell))
    return gst_row_parquet_column_add_other (self, cell, error);
  to = gst_row_block_reserve (&self->bytes, cell.size);
  self->bytes->size += cell.size;
  ((gint64 *) self->values->data)[++self->n_rows] = (gint64) self->bytes->size;
  if (cell.size <= 32)
    memcpy (to, cell.bytes, 32);
  else
    gst_row_copy_padded (to, cell.bytes, cell.size);
  return TRUE;
}
