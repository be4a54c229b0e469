/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* A row group in the footer. */
#pragma once

#include "formats/parquet/parquet-layout.h"
#include "formats/parquet/thrift.h"

/* Which of a leaf's statistics are in the order of its type. */
typedef enum {
  GST_ROW_PARQUET_NO_BOUNDS = 0,
  GST_ROW_PARQUET_OLD_BOUNDS = 1 << 0, /* min and max, which were compared with sign */
  GST_ROW_PARQUET_NEW_BOUNDS = 1 << 1, /* min_value and max_value */
} GstRowParquetBoundKinds;

typedef struct {
  const GstRowParquetLayout *layout;
  guint8 *bound_kinds; /* for each leaf */
  guint64 data_end;    /* where the footer starts in the file */
  const char *footer;
} GstRowParquetGroupReader;

/* Damage makes these return FALSE without an @error. */

/* Checks a group, and notes where in the footer each leaf's chunk starts. */
gboolean gst_row_parquet_row_group_read (const GstRowParquetGroupReader *self,
    GstRowThrift *thrift, guint64 *n_rows, guint32 *starts, GError **error);

gboolean gst_row_parquet_chunk_read (const GstRowParquetGroupReader *self, guint leaf,
    GstRowThrift *thrift, GstRowParquetChunk *chunk, GError **error);
