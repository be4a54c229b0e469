/* SPDX-License-Identifier: LGPL-2.1-or-later */
/* Rows with their keys, split over partitions in a temporary file. Each row keeps its
 * place in its input, as its frame's tag and an offset from that, so that what comes of
 * the partitions can be put back in the input's order.
 *
 * A frame has its number of rows, the steps between their offsets, and then the rows. */
#pragma once

#include "row/keyer.h"
#include "spill/compact-record.h"
#include "spill/frames.h"

#define GST_ROW_MAX_PARTITIONS 128

/* As a route: the row goes nowhere. */
#define GST_ROW_NO_PARTITION G_MAXUINT8

/* What is kept of each row, beside its key. */
typedef struct {
  gboolean has_records;
  gboolean has_offsets; /* else all are 0 */
  gboolean has_measures[2];
  gboolean measures_are_text[2];
  GArray *columns; /* for writing: NULL, or as for gst_row_record_narrow() */
} GstRowPartitionFormat;

typedef struct {
  GstRowFrames frames;
  guint64 n_rows;
  guint64 packed_size; /* as spill/packed-row.h would hold them */
} GstRowPartition;

typedef struct {
  GstRowPartitionFormat format;
  guint count;
  GstRowPartition each[];
} GstRowPartitions;

GstRowPartitions *gst_row_partitions_new (
    GstRowPartitionFormat format, guint count, GstRowTempFile *file, gsize extent_size);
void gst_row_partitions_free (GstRowPartitions *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (GstRowPartitions, gst_row_partitions_free)

/* Sets each row's route by its key's hash to a partition below @count, or to @skipped for
 * a skipped key. Each @depth, of a partition within partitions, has a hash of its own. */
void gst_row_route_by_hash (const GstRowKey *keys, guint n_rows, guint count, guint depth,
    guint8 skipped, guint8 *routes);

/* Some rows in the form of their partitions. Any thread may make one. A GstRowOwner. */
typedef struct _GstRowScatter GstRowScatter;

/* Without @offsets, each row's is its index. */
GstRowScatter *gst_row_scatter_new (const GstRowPartitionFormat *format, guint count,
    const GstRowRecord *records, const GstRowKeys *keys, const guint32 *offsets,
    const guint8 *routes);

gboolean gst_row_partitions_add (
    GstRowPartitions *self, guint64 tag, const GstRowScatter *scatter, GError **error);

/* Adds a frame of records that are not looked up again, and so have no keys. */
gboolean gst_row_partition_add_records (GstRowPartition *self,
    const GstRowPartitionFormat *format, guint64 tag, const GstRowRecord *records,
    const guint32 *offsets, guint n_rows, GError **error);

/* After the last rows. */
gboolean gst_row_partitions_flush (GstRowPartitions *self, GError **error);

/* The record of the row at *@from, which moves past the row. */
GstRowRecord gst_row_partition_take_record (
    const char **from, const GstRowPartitionFormat *format, GstRowBoundsRoom *room);

/* Rows that were read back. */
typedef struct {
  GstRowBatch *batch; /* holds all of this; without records, its rows are padding */
  GstRowKeys keys;
  guint64 *tags;
  guint32 *offsets;
} GstRowPartitionRows;

void gst_row_partition_rows_clear (GstRowPartitionRows *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GstRowPartitionRows, gst_row_partition_rows_clear)

/* Those of one of a partition's extents. Any thread may call this. */
gboolean gst_row_partition_read (const GstRowPartition *self,
    const GstRowPartitionFormat *format, guint extent, GstRowPartitionRows *rows,
    GError **error);
