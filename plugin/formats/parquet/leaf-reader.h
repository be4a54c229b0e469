/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Decodes one leaf's levels and values, some rows at a time. Those rows lie in one page,
 * unless they are a single one. */
#pragma once

#include "formats/parquet/page-reader.h"

/* It starts as zeros, but for the first two. */
typedef struct {
  GstRowParquetPath path;
  gsize *weight_ahead; /* of the pages that this reader and others have found ahead */

  GstRowParquetPageFinder finder;
  GstRowParquetPage *first_ahead, *last_ahead;
  guint64 n_entries_ahead;

  GstRowParquetPage *dictionary; /* or NULL */
  GstRowBlock *page;             /* the bytes of the data page, or NULL */
  guint64 n_in_chunk;            /* entries that are left after this page */
  guint n_in_page;               /* and in it */
  GstRowRleDecoder repetitions, definitions;
  GstRowParquetDecoder values;
} GstRowParquetLeafReader;

void gst_row_parquet_leaf_reader_clear (GstRowParquetLeafReader *self);

/* Starts the next row group that is needed. */
void gst_row_parquet_leaf_reader_start (
    GstRowParquetLeafReader *self, const GstRowParquetRowGroup *group);

/* After a group's last row: fails if entries are left. */
gboolean gst_row_parquet_leaf_reader_finish (
    GstRowParquetLeafReader *self, GError **error);

/* Opens the page of the next row, and adds the rough size of an entry to *@size. */
gboolean gst_row_parquet_leaf_reader_prepare (
    GstRowParquetLeafReader *self, gsize *size, GError **error);

/* Then: how many of @n_rows to read at once, from 1 on, for about @max_size bytes. */
guint gst_row_parquet_leaf_reader_limit (
    const GstRowParquetLeafReader *self, guint n_rows, gsize max_size);

/* Then: reads at most that many. What lists take is subtracted from *@room. */
gboolean gst_row_parquet_leaf_reader_read (GstRowParquetLeafReader *self, guint n_rows,
    GstRowParquetValues *out, GstRowParquetScratch *scratch, gssize *room,
    GError **error);

/* The first *@room for some rows. */
#define GST_ROW_PARQUET_MAX_LISTS_MIB 256

/* Finds a further page, unless @n_entries are at hand or there is none. */
GstRowParquetPage *gst_row_parquet_leaf_reader_look_ahead (
    GstRowParquetLeafReader *self, guint n_entries);
