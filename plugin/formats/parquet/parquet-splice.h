/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Makes one file of several that DuckDB wrote with the same columns. Their pages follow
 * each other as they are, and one footer lists all row groups. */
#pragma once

#include "base/block.h"

typedef struct {
  /*< private >*/
  GstRowBlock *head, *tail; /* what the first footer has around its rows */
  GstRowBlock *groups;
  guint64 n_groups, n_rows;
  guint64 size; /* of the output so far */
} GstRowParquetSplice;

/* Cuts the next @file down to the bytes that go out for it. */
void gst_row_parquet_splice_add (GstRowParquetSplice *self, GstRowBlock *file);

/* The last bytes, after at least one file. */
GstRowBlock *gst_row_parquet_splice_finish (const GstRowParquetSplice *self);

void gst_row_parquet_splice_clear (GstRowParquetSplice *self);
