/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Finds a leaf's pages, and loads them. Finding is in order, and reads only headers.
 * Loading reads, checks and unpacks a page, and any thread may do that ahead. The pool
 * must not wait for a remote file, so there finding reads the whole page. */
#pragma once

#include "formats/arrow/arrow-rows.h"
#include "formats/parquet/page-spares.h"
#include "formats/parquet/value-decoder.h"
#include "io/prefetcher.h"

/* A file that is being read. It does not change, and outlives all that is read of it. */
typedef struct {
  GstRowPrefetcher *bytes;
  gboolean is_remote;
  GCancellable *cancellable; /* of the present request, if it is remote */
  guint64 size;
  char *name; /* a GRefString */
  GstRowParquetFile *file;
  GstRowArrowRows *rows;
  gboolean *needs_column, *needs_group; /* for each */
  GstRowParquetSpares *spares;
} GstRowParquetSource;

/* A leaf of it, and the column that this is part of. */
typedef struct {
  const GstRowParquetSource *source;
  const GstRowParquetLeaf *leaf;
  guint column;
} GstRowParquetPath;

/* A GstRowOwner, which weighs what it will once it is loaded. */
typedef struct _GstRowParquetPage GstRowParquetPage;
struct _GstRowParquetPage {
  GstRowOwner owner;
  GstRowParquetPage *next; /* for a queue of the finder's caller */
  GstRowParquetPath path;
  GstRowParquetPageHeader header;
  GstRowParquetCodec codec;
  guint64 offset;      /* after the header */
  gboolean is_spelled; /* a dictionary that is worth spelling at once */

  GMutex lock; /* for loading, which sets the rest */
  gboolean is_loaded;
  GError *error;
  GstRowBlock *stored; /* its bytes in the file, until it is loaded */
  GstRowBlock *bytes;  /* of a data page: its levels and its values */
  GstRowParquetDictionary dictionary;
  GstRowArrowSpellings *spellings; /* or NULL */
  GstRowParquetScratch scratch;
};

/* It starts as zeros. */
typedef struct {
  guint next_group;
  GstRowParquetCodec codec;
  guint64 offset, end;
  guint64 stated_end; /* which may fall a little short */
  guint64 n_entries;  /* that are left in the chunk */
} GstRowParquetPageFinder;

/* Sets bytes, to fetch the chunks of the columns and row groups that are needed. */
void gst_row_parquet_source_open (GstRowParquetSource *self, GstRowReader *input);

/* The next dictionary, or data page with entries, of the row groups that are needed. NULL
 * at the end. A failure gives a last page, which has the error. */
GstRowParquetPage *gst_row_parquet_find_page (
    GstRowParquetPageFinder *self, const GstRowParquetPath *path);

/* Does nothing the second time, but wait for the first to end. */
void gst_row_parquet_page_load (GstRowParquetPage *self);
