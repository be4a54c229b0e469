/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Rows that are on their way into a slab, and how they get there. */
#pragma once

#include "formats/parquet/slab.h"
#include "row/batch.h"

typedef struct {
  GstRowBatch *batch; /* has the file's columns */
  guint64 first;      /* how many rows come before it in the file */

  /*< private >*/
  GstRowPlace *places; /* if it is a copy: for each row, those of its records */
  GstRowView *view;    /* and how these were seen */
} GstRowParquetPortion;

/* Shows the rows of @batch from @start on through @view, or as they are without one. */
GstRowParquetPortion *gst_row_parquet_portion_new (
    GstRowBatch *batch, GstRowView *view, guint start, guint64 first);
void gst_row_parquet_portion_free (gpointer portion);

/* Copies the rows, so that a few of them do not keep a whole block of the input. */
void gst_row_parquet_portion_detach (GstRowParquetPortion *self);

/* How many of the rows should go into one slab: at least one, and no more once they take
 * @max_size. Adds what they take to *@size. */
guint gst_row_parquet_portion_measure (
    const GstRowParquetPortion *self, gsize max_size, gsize *size);

/* Takes the first @n_rows off @self, as a new portion. */
GstRowParquetPortion *gst_row_parquet_portion_split (
    GstRowParquetPortion *self, guint n_rows);

/* A slab of the portions in a list, which take about @size. Each column is read by its
 * convention. An error is about the first cell that does not fit, and names its place. */
GstRowParquetSlab *gst_row_parquet_portions_convert (const GList *portions, gsize size,
    const GstRowParquetLayout *layout, GstRowConvention *conventions, GError **error);
